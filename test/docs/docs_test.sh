#!/usr/bin/env bash
# Checks the examples in the manual, and that a bad one would be noticed.

# shellcheck source=../script_test.sh
source "$(dirname "$0")/../script_test.sh"

check_examples() { bash "$SOURCE_DIR/test/docs/check_examples.sh" "$@"; }

# Writes page.md, with the given code at line 3.
write_page() { printf '%s\n' '# Title' '```cpp' "$1" '```' >page.md; }

test_EveryExampleCompilesAndRuns() {
  shopt -s nullglob
  check_examples "$SOURCE_DIR"/*.md "$SOURCE_DIR"/docs/*.md
}

test_AnExampleThatDoesNotCompileIsReportedAtItsLine() {
  write_page 'int x = undeclared;'
  expect_status 1 check_examples "$WORK/page.md"
  expect_in err page.md:3:
}

test_AnExampleThatFailsWhenRunIsReported() {
  write_page 'int main() { return 1; }'
  expect_status 1 check_examples "$WORK/page.md"
  expect_in err "FAILED: the example at line 3"
}

"$1"

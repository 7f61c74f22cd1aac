#!/usr/bin/env bash
# check_examples.sh PAGE...
#
# Compiles each ```cpp fence of the Markdown pages as a translation unit, and
# links and runs those with a main(). Errors point into the page.
# Environment: CXX; INCLUDES, folders joined by ':'; LIBRARY, libstrata.so.

# shellcheck source=../script_test.sh
source "$(dirname "$0")/../script_test.sh"

IFS=: read -ra folders <<<"$INCLUDES"
compile=("$CXX" -std=c++20 -Wall -Wextra -Werror "${folders[@]/#/-I}")

awk '
  FNR == 1 { example = "" }
  example && /^ *```/ { close(example); example = ""; next }
  example { print >example }
  /^ *```(cpp|c\+\+) *$/ {
    example = sprintf("example%03d.cc", ++count)
    printf "#line %d \"%s\"\n", FNR + 1, FILENAME >example
  }' "$@"

check() {
  if grep -Eq '\bint +main *\(' "$1"; then
    "${compile[@]}" "$1" "$LIBRARY" -pthread -Wl,-rpath,"${LIBRARY%/*}" \
      -o example && ./example </dev/null
  else
    "${compile[@]}" -c "$1" -o example.o
  fi
}

[[ -f example001.cc ]] || fail "there is no example in $*"
failures=0
for example in example*.cc; do
  read -r _ line page <"$example"
  if check "$example" >log 2>&1; then
    echo "ok: the example at line $line of $page"
  else
    echo "FAILED: the example at line $line of $page" >&2
    cat log >&2
    failures=$((failures + 1))
  fi
done
((failures == 0))

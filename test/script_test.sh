# Sourced by the tests that are shell scripts. It moves to an empty folder
# outside the checkout, which is removed at exit.
# shellcheck shell=bash
set -euo pipefail
unset STRATA

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_in FILE TEXT
expect_in() {
  grep -qF -- "$2" "$1" || fail "'$2' is not in $1:"$'\n'"$(cat "$1")"
}

# expect_not_in FILE TEXT
expect_not_in() {
  [[ -f $1 ]] || fail "there is no file $1"
  ! grep -qF -- "$2" "$1" || fail "'$2' is in $1:"$'\n'"$(cat "$1")"
}

# expect_status STATUS COMMAND...: leaves its output in the files out and err.
expect_status() {
  local expected=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  ((status == expected)) ||
    fail "$* gave status $status, not $expected:"$'\n'"$(cat out err)"
}

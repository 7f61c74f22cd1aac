#!/usr/bin/env bash
# Runs ./dev with a PATH of fakes, so that nothing is installed or built.

# shellcheck source=../script_test.sh
source "$(dirname "$0")/../script_test.sh"

# fake NAME [CODE]: a program that logs its call to `calls`, then runs CODE.
fake() {
  printf '#!%s\necho "%s $*" >>"%s/calls"\n%s\n' \
    "$BASH" "$1" "$WORK" "${2:-}" >"bin/$1"
  chmod +x "bin/$1"
}

# debian USER_ID [MISSING PACKAGE...]
debian() {
  fake id "echo $1"
  shift
  fake apt-get
  fake dpkg-query "[[ ' $* ' != *\" \$4 \"* ]] && echo install ok installed"
}

dev() { PATH=$WORK/bin "$BASH" "$SOURCE_DIR/dev" "$@"; }

mkdir bin
touch calls
for tool in cat dirname env getconf; do ln -s "$(command -v $tool)" bin; done
fake cmake
fake ctest

test_InstallsOnlyWhatIsMissingAndSaysSo() {
  debian 0 libabsl-dev valgrind
  expect_status 0 dev test
  expect_in err "installing libabsl-dev valgrind"
  grep -q '^apt-get .* --no-install-recommends libabsl-dev valgrind$' calls ||
    fail "$(cat calls)"
}

test_LeavesAptAloneWhenNothingIsMissing() {
  debian 1000
  expect_status 0 dev test -R Loader
  expect_not_in calls apt-get
  expect_in calls "--preset release -R Loader"
}

test_UsesSudoWhenNotRoot() {
  debian 1000 cmake
  fake sudo
  expect_status 0 dev test
  grep -q '^sudo .* install .* cmake$' calls || fail "$(cat calls)"
}

test_GivesTheCommandWhenThereIsNoSudo() {
  debian 1000 cmake
  expect_status 1 dev test
  expect_in err "as root, run: apt-get install cmake"
}

test_StopsWhenTheInstallationFails() {
  debian 0 cmake
  fake apt-get "exit 100"
  expect_status 1 dev test
  expect_in err "the installation failed"
  expect_not_in calls --preset
}

test_NamesThePackagesOnAnotherSystemAndGoesOn() {
  expect_status 0 dev test
  expect_in err "not Debian or Ubuntu"
  expect_in err libabsl-dev
  expect_in calls ctest
}

test_DoesNotTestAFailedBuild() {
  fake cmake "[[ \$1 != --build ]]"
  expect_status 1 dev test
  expect_not_in calls ctest
}

test_FailsWhenATestFails() {
  fake ctest "exit 8"
  expect_status 8 dev test
}

test_RefusesAnUnknownCommand() {
  expect_status 2 dev tset
  expect_in err "no command 'tset'"
  expect_in err "Usage:"
}

"$1"

#!/usr/bin/env bash
# Builds a program outside the checkout in each way that the manual offers.

# shellcheck source=../script_test.sh
source "$(dirname "$0")/../script_test.sh"
cp -R "$SOURCE_DIR/test/package/consumer" consumer
export CMAKE_GENERATOR=$GENERATOR

# Installs to one place and moves the result to prefix/.
install_and_move() {
  "$CMAKE" --install "$BUILD_DIR" --prefix "$WORK/first place"
  mv "first place" prefix
}

expect_records() {
  expect_status 0 "$1"
  expect_in out "ran 3 steps"
  [[ ! -s err ]] || fail "it printed a report without STRATA: $(cat err)"
  STRATA=tree expect_status 0 "$1"
  expect_in err consumer_step
  expect_in err consumer_layer
}

test_FindPackageWorksFromAMovedPrefixWithoutAbseil() {
  install_and_move
  "$CMAKE" -S consumer -B build -DCMAKE_PREFIX_PATH="$WORK/prefix" \
    -DWANTED_VERSION="$VERSION" -DCMAKE_DISABLE_FIND_PACKAGE_absl=ON
  expect_in build/CMakeCache.txt "strata_DIR:PATH=$WORK/prefix/"
  "$CMAKE" --build build
  expect_records build/consumer
}

test_FindPackageRefusesAnIncompatibleVersion() {
  install_and_move
  expect_status 1 "$CMAKE" -S consumer -B build \
    -DCMAKE_PREFIX_PATH="$WORK/prefix" -DWANTED_VERSION=0.0
  expect_in err "version: $VERSION"
}

test_PkgConfigAndTheStrataProgramWorkFromAMovedPrefix() {
  install_and_move
  export PKG_CONFIG_LIBDIR=$WORK/prefix/$LIBDIR/pkgconfig
  pkg-config --exact-version="$VERSION" strata
  local flags
  read -ra flags < <(pkg-config --cflags --libs strata)
  "$CXX" -std=c++20 consumer/main.cc "${flags[@]}" -o program \
    -Wl,-rpath,"$(pkg-config --variable=libdir strata)"
  expect_records ./program
  [[ $WITH_CLI == 1 ]] || return 0
  expect_status 0 prefix/bin/strata run -- ./program
  expect_in err consumer_layer
}

test_FetchContentBuildsOnlyTheLibrary() {
  # A repository of the files as they are now, committed or not.
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  mkdir origin
  cp -R "$SOURCE_DIR"/{CMakeLists.txt,profiler,instruments,listeners,bench,test} \
    origin
  git -C origin init --quiet --initial-branch=main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid \
    commit --quiet --message=test

  "$CMAKE" -S consumer -B build -DSTRATA_URL="file://$WORK/origin"
  "$CMAKE" --build build
  expect_records build/consumer
  expect_in build/CMakeCache.txt STRATA_BUILD_CLI:BOOL=OFF
  expect_in build/CMakeCache.txt STRATA_BUILD_TESTS:BOOL=OFF
  expect_in build/CMakeCache.txt STRATA_BUILD_BENCH:BOOL=OFF
  "$CMAKE" --install build --prefix prefix
  [[ $(find prefix ! -type d) == prefix/bin/consumer ]] ||
    fail "the parent installed more than its own program: $(find prefix)"
}

test_PlainCMakeNeedsOnlyAbseilAndZstd() {
  expect_status 0 "$CMAKE" -S "$SOURCE_DIR" -B build \
    -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,Eigen3,ZLIB,CLI11,RapidJSON}=ON
  expect_in out "Leaving out the strata program: CLI11 is missing"
  expect_in out "Leaving out the tests: GTest is missing"
  expect_in out "Leaving out the benchmarks and the demo"
}

test_AskingForTheProgramWithoutItsPackagesNamesThem() {
  expect_status 1 "$CMAKE" -S "$SOURCE_DIR" -B build -DSTRATA_BUILD_CLI=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,RapidJSON}=ON
  expect_in err "The strata program needs"
}

test_DisabledProgramNeedsNoLibrary() {
  install_and_move
  rm -r "prefix/${LIBDIR:?}"
  "$CXX" -std=c++20 -Wall -Wextra -Werror -DSTRATA_DISABLED -Iprefix/include \
    consumer/main.cc -o program
  STRATA=tree expect_status 0 ./program
  expect_in out "ran 3 steps"
  expect_not_in err consumer_step
}

test_EachInstalledHeaderCompilesAloneWithoutAbseil() {
  install_and_move
  ! grep -rn '#include.*absl/' prefix/include || fail "a header includes Abseil"
  local header
  for header in prefix/include/strata/*.h; do
    "$CXX" -std=c++20 -fsyntax-only -Iprefix/include -x c++ - \
      <<<"#include <strata/${header##*/}>"
  done
}

"$1"

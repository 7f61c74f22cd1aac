# A user's program cannot load a sanitized library.
if(STRATA_SANITIZE)
  return()
endif()

strata_add_script_test(DevTest dev_test.sh)

if(STRATA_INSTALL)
  strata_add_script_test(
    PackageTest package_test.sh CMAKE=${CMAKE_COMMAND}
    GENERATOR=${CMAKE_GENERATOR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
    VERSION=${PROJECT_VERSION} WITH_CLI=$<BOOL:${STRATA_BUILD_CLI}>)
endif()

# Puts the program in the compilation database, for clang-tidy.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cc)
target_link_libraries(package_consumer PRIVATE strata::strata)

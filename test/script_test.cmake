# strata_add_script_test(suite script [environment...]): each function
# `test_Name` in a bash script becomes the test suite.Name. The script is run
# with that function's name, and with SOURCE_DIR, BUILD_DIR and CXX set.
function(strata_add_script_test suite script)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  set(environment SOURCE_DIR=${PROJECT_SOURCE_DIR}
                  BUILD_DIR=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER})
  file(STRINGS ${script} definitions REGEX "^test_[A-Za-z0-9]+\\(\\) {$")
  foreach(definition IN LISTS definitions)
    string(REGEX REPLACE "^test_([A-Za-z0-9]+).*" "\\1" name "${definition}")
    add_test(NAME ${suite}.${name} COMMAND bash ${script} test_${name})
    set_tests_properties(
      ${suite}.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                                              "${environment};${ARGN}")
  endforeach()
endfunction()

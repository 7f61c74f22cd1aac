find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
include(script_test.cmake)

# strata_add_test(name sources...): a GoogleTest program on the shared library.
function(strata_add_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE strata::strata GTest::gmock_main
                                        Threads::Threads)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endfunction()

add_subdirectory(profiler)
add_subdirectory(trace)
add_subdirectory(fuzz)
add_subdirectory(instruments)
add_subdirectory(docs)
add_subdirectory(package)
add_subdirectory(workloads)

add_subdirectory(cost)
add_subdirectory(listeners)
add_subdirectory(process)

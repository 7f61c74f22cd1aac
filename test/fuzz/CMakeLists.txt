# Any compiler checks the source, and only a clang build with ASan runs it.
add_library(trace_fuzzer_objects OBJECT trace_fuzzer.cc
                                        ${PROJECT_SOURCE_DIR}/profiler/trace/block.cc)
target_include_directories(trace_fuzzer_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trace_fuzzer_objects PUBLIC strata::strata GTest::gtest
                                                  ${STRATA_ZSTD_LIBRARY})
set(fixtures ${PROJECT_SOURCE_DIR}/test/trace/fixtures)
target_compile_definitions(trace_fuzzer_objects
                           PRIVATE STRATA_FIXTURES="${fixtures}")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT STRATA_SANITIZE MATCHES
                                                 "address")
  return()
endif()

target_compile_options(strata PRIVATE -fsanitize=fuzzer-no-link)
add_executable(trace_fuzzer)
target_link_libraries(trace_fuzzer PRIVATE trace_fuzzer_objects)
target_link_options(trace_fuzzer PRIVATE -fsanitize=fuzzer)

file(GLOB seeds ${fixtures}/*.strata)
list(JOIN seeds "," seeds)
add_test(NAME TraceFuzzer.ShortSeededRun
         COMMAND trace_fuzzer -seed=1 -runs=5000 -max_len=16384 -timeout=10
                 -rss_limit_mb=1024 -verbosity=0 -seed_inputs=${seeds})
set_tests_properties(TraceFuzzer.ShortSeededRun PROPERTIES TIMEOUT 300)

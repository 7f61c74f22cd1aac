strata_add_test(trace_test damage_test.cc flight_recorder_test.cc replay_test.cc)
target_compile_definitions(
  trace_test PRIVATE STRATA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

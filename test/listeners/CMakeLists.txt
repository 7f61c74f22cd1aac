strata_add_test(report_test flat_view_test.cc memory_view_test.cc text_test.cc
                tree_view_test.cc)
strata_add_test(stock_listeners_test memory_log_test.cc stock_listeners_test.cc)

add_executable(startup_host_program host_program.cc)
target_link_libraries(startup_host_program PRIVATE strata::strata)
strata_add_test(startup_test child_process.cc startup_test.cc)
add_dependencies(startup_test startup_host_program)
target_compile_definitions(
  startup_test
  PRIVATE STRATA_HOST_PROGRAM="$<TARGET_FILE:startup_host_program>")
if(STRATA_BUILD_CLI)
  target_sources(
    startup_test PRIVATE memory_command_test.cc report_command_test.cc
                         run_command_test.cc shell_test.cc)
  add_dependencies(startup_test strata_cli)
  target_compile_definitions(
    startup_test PRIVATE STRATA_PROGRAM="$<TARGET_FILE:strata_cli>")
endif()
# Where openpty() is before glibc 2.34.
target_link_libraries(startup_test PRIVATE util)

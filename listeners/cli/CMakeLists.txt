foreach(package CLI11 RapidJSON)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(
      FATAL_ERROR
        "The strata program needs ${package}. Install it (on Debian, "
        "libcli11-dev and rapidjson-dev), or pass -DSTRATA_BUILD_CLI=OFF to "
        "build the library alone.")
  endif()
endforeach()

add_executable(
  strata_cli
  ../analysis/row_selection.cc
  ../render/csv_renderer.cc
  ../render/json_renderer.cc
  ../render/records.cc
  child.cc
  main.cc
  output.cc
  process_report.cc
  progress_bar.cc
  report_command.cc
  run_command.cc
  trace_files.cc)
target_compile_definitions(strata_cli
                           PRIVATE STRATA_VERSION_TEXT="${PROJECT_VERSION}")
# RapidJSON 1.1.0 and its later sources spell the variable differently.
target_include_directories(strata_cli SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIRS}
                                                     ${RapidJSON_INCLUDE_DIRS})
target_link_libraries(strata_cli PRIVATE strata::strata strata_reporting
                                         CLI11::CLI11)
set_target_properties(
  strata_cli PROPERTIES OUTPUT_NAME strata RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR})
# Optimizing CLI11 takes long and gains nothing.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)

if(STRATA_SANITIZE)
  # RapidJSON 1.1.0 adds to a null pointer before its stack's first allocation.
  set_source_files_properties(
    ../render/json_renderer.cc PROPERTIES COMPILE_OPTIONS
                                          -fno-sanitize=pointer-overflow)
endif()

if(STRATA_INSTALL)
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR}
       ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(
    strata_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${to_library}"
                          INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS strata_cli)
endif()

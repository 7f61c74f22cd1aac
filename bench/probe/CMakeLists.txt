# The measured code and the program that runs it, shared by the benchmark and
# test/cost/. Whichever comes first adds this folder.

set(STRATA_TRACY_PREFIX
    ""
    CACHE PATH "Where Tracy's shared client is installed, for the benchmark")

# Every subject is compiled alike, whatever the build type. Aligned functions
# keep the luck of placement out of differences of a nanosecond.
add_compile_options(-O2 -falign-functions=64)
include_directories(${PROJECT_SOURCE_DIR})

add_library(strata_sessions STATIC model.cc pool_shapes.cc reference_session.cc
                                   strata_session.cc strata_workloads.cc)
target_link_libraries(strata_sessions PUBLIC strata::strata Threads::Threads)

add_executable(strata_probe main.cc tracy_loader.cc)
target_link_libraries(strata_probe PRIVATE strata_sessions ${CMAKE_DL_LIBS})

add_library(strata_probe_client STATIC client.cc process.cc scratch_trace.cc)
target_link_libraries(
  strata_probe_client
  PUBLIC absl::statusor
  PRIVATE absl::cleanup absl::strings)
target_compile_definitions(strata_probe_client
                           PRIVATE STRATA_PROBE="$<TARGET_FILE:strata_probe>")
add_dependencies(strata_probe_client strata_probe)

# Link Tracy to this module and to nothing else: see tracy_loader.cc.
set(tracy_module "")
if(STRATA_TRACY_PREFIX)
  find_library(
    tracy_client TracyClient
    PATHS ${STRATA_TRACY_PREFIX}
    PATH_SUFFIXES lib lib64 NO_CACHE REQUIRED
    NO_DEFAULT_PATH)
  add_library(strata_tracy MODULE model.cc tracy/module.cc tracy/sink.cc)
  target_include_directories(strata_tracy SYSTEM
                             PRIVATE ${STRATA_TRACY_PREFIX}/include/tracy)
  target_compile_definitions(strata_tracy PRIVATE TRACY_ENABLE TRACY_IMPORTS)
  target_link_libraries(strata_tracy PRIVATE strata::strata ${tracy_client}
                                             Threads::Threads)
  set_target_properties(strata_tracy PROPERTIES CXX_VISIBILITY_PRESET hidden)
  add_dependencies(strata_probe strata_tracy)
  set(tracy_module $<TARGET_FILE:strata_tracy>)
endif()
set_source_files_properties(
  tracy_loader.cc PROPERTIES COMPILE_DEFINITIONS
                             STRATA_TRACY_MODULE="${tracy_module}")

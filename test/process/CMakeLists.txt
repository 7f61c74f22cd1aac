include_directories(${PROJECT_SOURCE_DIR})

foreach(part Alpha Omega)
  add_library(process_${part} SHARED hosts/part.cc)
  target_compile_definitions(process_${part} PRIVATE PART=${part})
  target_link_libraries(process_${part} PRIVATE strata::strata)
  set_target_properties(process_${part} PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                   VISIBILITY_INLINES_HIDDEN ON)
endforeach()
set(parts STRATA_ALPHA="$<TARGET_FILE:process_Alpha>"
          STRATA_OMEGA="$<TARGET_FILE:process_Omega>")

add_executable(process_host hosts/host.cc)
target_link_libraries(process_host PRIVATE process_Alpha process_Omega
                                           strata::strata Threads::Threads)

add_executable(process_allocator_host hosts/allocator_host.cc)
target_link_libraries(process_allocator_host PRIVATE strata::strata
                                                     Threads::Threads)

add_executable(process_plugin_host hosts/plugin_host.cc)
target_link_libraries(process_plugin_host PRIVATE Threads::Threads
                                                  ${CMAKE_DL_LIBS})
target_compile_definitions(
  process_plugin_host PRIVATE ${parts} STRATA_LIBRARY="$<TARGET_FILE:strata>")

strata_add_test(process_test ../listeners/child_process.cc crash_test.cc
                endurance_test.cc file_test.cc harness.cc lifetime_test.cc)
add_dependencies(process_test process_host process_allocator_host
                 process_plugin_host)
# Where timer_create() and openpty() are before glibc 2.34.
target_link_libraries(process_test PRIVATE rt util ${CMAKE_DL_LIBS})
target_compile_definitions(
  process_test
  PRIVATE ${parts} STRATA_HOST_PROGRAM="$<TARGET_FILE:process_host>"
          STRATA_ALLOCATOR_HOST="$<TARGET_FILE:process_allocator_host>"
          STRATA_PLUGIN_HOST="$<TARGET_FILE:process_plugin_host>")

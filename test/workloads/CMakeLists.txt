if(NOT TARGET strata_workloads)
  return()
endif()

strata_add_test(workloads_test dataset_test.cc layer_test.cc loader_test.cc
                memory_test.cc progress_bar_test.cc trainer_test.cc)
find_package(ZLIB REQUIRED)
target_link_libraries(workloads_test PRIVATE strata_workloads ZLIB::ZLIB)

strata_add_script_test(DemoTest demo_test.sh DEMO=$<TARGET_FILE:strata_demo>)

find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

add_library(
  strata_workloads STATIC
  conv.cc
  dataset.cc
  dense.cc
  idx_file.cc
  layer.cc
  loader.cc
  loss.cc
  matrix.cc
  max_pool.cc
  network.cc
  progress_bar.cc
  storage.cc
  tensor_pool.cc
  trainer.cc)
target_include_directories(strata_workloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(
  strata_workloads
  PUBLIC strata::strata absl::status absl::statusor absl::str_format
         absl::strings Threads::Threads
  PRIVATE Eigen3::Eigen ZLIB::ZLIB)

add_executable(strata_demo strata_demo.cc)
target_link_libraries(strata_demo PRIVATE strata_workloads absl::flags
                                          absl::flags_parse absl::flags_usage)

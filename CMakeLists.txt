cmake_minimum_required(VERSION 3.22)
project(
  strata
  VERSION 0.1.0
  DESCRIPTION "A scoped-event profiler for machine-learning runtimes"
  LANGUAGES CXX)

option(STRATA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STRATA_BUILD_BENCH "Build the benchmarks and the demo"
       ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT
                                                     CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)

# One library. Each folder adds its sources and public headers to it.
add_library(strata SHARED)
add_library(strata::strata ALIAS strata)
target_compile_features(strata PUBLIC cxx_std_20)
target_include_directories(strata PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(strata PRIVATE Threads::Threads)
# Threads keep pointers into the library, so it is never unloaded.
target_link_options(strata PRIVATE LINKER:-z,nodelete
                    LINKER:-Bsymbolic-functions)
set_target_properties(
  strata
  PROPERTIES CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Makes the calling folder's include/ public.
function(strata_public_headers)
  target_include_directories(
    strata PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  install(DIRECTORY include/ TYPE INCLUDE)
endfunction()

add_subdirectory(profiler)
add_subdirectory(instruments/cpu_time)
add_subdirectory(listeners)

if(STRATA_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(STRATA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

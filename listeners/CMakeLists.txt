strata_public_headers()

# What the library and the strata program share, and neither exports.
add_library(
  strata_reporting OBJECT
  analysis/counter_view.cc
  analysis/event_sequence.cc
  analysis/figure_columns.cc
  analysis/flat_view.cc
  analysis/folding.cc
  analysis/memory_log.cc
  analysis/memory_owners.cc
  analysis/memory_pools.cc
  analysis/memory_view.cc
  analysis/metric_columns.cc
  analysis/open_scopes_view.cc
  analysis/summary.cc
  analysis/tree_view.cc
  analysis/wording.cc
  render/cell_text.cc
  render/display_text.cc
  render/terminal.cc
  render/text_layout.cc
  render/text_renderer.cc
  report_tables.cc
  startup/settings.cc
  startup/standard_error.cc)
set(abseil absl::flat_hash_map absl::str_format absl::strings)
target_include_directories(strata_reporting
                           PUBLIC $<TARGET_PROPERTY:strata,INCLUDE_DIRECTORIES>)
target_link_libraries(strata_reporting PUBLIC ${abseil})
target_compile_options(strata_reporting PUBLIC -fwrapv) # As for the library.
set_target_properties(
  strata_reporting
  PROPERTIES CXX_VISIBILITY_PRESET hidden
             POSITION_INDEPENDENT_CODE ON
             VISIBILITY_INLINES_HIDDEN ON)

target_sources(
  strata PRIVATE analysis/name_timings.cc listeners.cc report.cc
                 startup/startup.cc $<TARGET_OBJECTS:strata_reporting>)
target_link_libraries(strata PRIVATE ${abseil})

if(STRATA_BUILD_CLI)
  add_subdirectory(cli)
endif()

strata_public_headers()
target_sources(
  strata
  PRIVATE analysis/counter_view.cc
          analysis/event_sequence.cc
          analysis/figure_columns.cc
          analysis/flat_view.cc
          analysis/folding.cc
          analysis/metric_columns.cc
          analysis/name_timings.cc
          analysis/summary.cc
          analysis/tree_view.cc
          analysis/wording.cc
          listeners.cc
          render/cell_text.cc
          render/display_text.cc
          render/terminal.cc
          render/text_layout.cc
          render/text_renderer.cc
          report.cc
          report_tables.cc
          startup/settings.cc
          startup/standard_error.cc
          startup/startup.cc)
target_link_libraries(strata PRIVATE absl::flat_hash_map absl::str_format
                                     absl::strings)

strata_public_headers()
target_sources(
  strata
  PRIVATE base/doorbell.cc
          base/library_lock.cc
          clock/calibrator.cc
          clock/tick_source.cc
          collector/collector.cc
          collector/drain.cc
          collector/subscriptions.cc
          profiler.cc
          recorder/channel.cc
          recorder/chunk_pool.cc
          recorder/context.cc
          recorder/interning.cc
          recorder/ring.cc
          recorder/scopes.cc
          recorder/stream.cc
          recorder/switches.cc
          recorder/this_thread.cc
          recorder/values.cc
          symbols/symbols.cc
          symbols/variant_encoding.cc
          tree/assemble.cc
          tree/diagnostics.cc
          tree/event_tree.cc
          tree/histogram.cc
          tree/stream_folder.cc
          tree/stream_records.cc
          tree/links.cc
          tree/tally.cc
          tree/threads.cc
          tree/tree_builder.cc
          tree/tree_state.cc)
target_link_libraries(strata PRIVATE absl::flat_hash_map absl::flat_hash_set
                                     absl::str_format absl::strings)

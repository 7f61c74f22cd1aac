strata_public_headers()
target_sources(strata PRIVATE resident_memory.cc)

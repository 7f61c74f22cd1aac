strata_public_headers()
target_sources(strata PRIVATE memory.cc)

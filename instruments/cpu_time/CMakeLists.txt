strata_public_headers()
target_sources(strata PRIVATE cpu_time.cc)

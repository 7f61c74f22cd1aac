strata_public_headers()

# A second run compiles nothing, on any backend, and a damaged cache changes no result.
step tests/rigs/check_cache cpu hip-gfx1100 ze

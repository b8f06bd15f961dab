# The page of PTX coverage says what the cases say.
step cargo run --quiet --release --package zluda_ptx_cases -- coverage --check

# The interpreter of AMD GPU code, against kernels that clang compiles.
step cargo test --release --workspace --quiet --test clang_kernels

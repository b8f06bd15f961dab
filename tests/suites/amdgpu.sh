# The interpreter of AMD GPU code against kernels that clang compiles, and our code against native HIP.
step cargo test --release --workspace --quiet --test clang_kernels
step benches/amdgpu/run

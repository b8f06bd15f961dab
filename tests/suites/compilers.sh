# PTX from compilers other than nvcc: Triton, NVRTC through cuda-core, and clang.
# The suite `clients` runs the first two on the CPU.
step env TRITON_OVERRIDE_ARCH=sm120 tests/clients/run.py --show failed triton
step tests/clients/run.py --show failed --rig vulkan cuda-core
for rig in vulkan hip-gfx1100 ze; do
    step tests/clients/run.py --show failed --rig "$rig" 'triton:*::test_'{add,softmax,'matmul[float16*'}
done
for build in clang clang-debug; do
    step tests/programs/run.py --rig cpu --build "$build" barriers. calls. recursion. sorting.
done

# PTX from compilers other than nvcc.
for rig in "${rigs[@]}"; do step tests/rigs/run "$rig" tests/compilers/run; done
for build in clang clang-debug; do
    step tests/programs/run.py --rig cpu --build "$build" barriers. calls. recursion. sorting.
done

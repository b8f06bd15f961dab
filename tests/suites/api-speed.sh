# Each case of the benchmark of calls runs and gives the right result; the times mean nothing here.
for rig in cpu vulkan; do
    step tests/rigs/run "$rig" "$built/api-speed" --library "$RIG_LIBRARY_DIR/libcuda.so" --no-peer --rounds 0
done

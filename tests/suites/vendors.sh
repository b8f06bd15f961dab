# A warm launch allocates nothing on the vendors' backends either. Their other tests are conformance cases.
for rig in hip-gfx1100 ze; do
    step env RIG_LIBRARY_DIR= tests/rigs/run "$rig" cargo test --release --workspace --lib --quiet warm_launch
done

# The launcher, the tracer and the packages. packages/test-clean also installs those in a fresh system.
step python3 -m unittest discover --start-directory zluda_cli/tests
step python3 packages/test_packages.py

# Those tests use the CPU backend. The others replay NVIDIA's recording, and compile its kernels ahead.
kernel_cache=$(mktemp -d)
for rig in vulkan hip-gfx1100 ze; do
    for action in precompile replay; do
        step env RIG_CACHE_DIR="$kernel_cache" tests/rigs/run "$rig" "$built/zluda" "$action" zluda_cli/tests/sample-1
    done
done
rm -r "$kernel_cache"

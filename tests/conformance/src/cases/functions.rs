//! Functions' attributes and occupancy.

use super::*;
use CUfunction_attribute as A;

fn value(function: CUfunction, attribute: A) -> i32 {
    get(|value| cuFuncGetAttribute(value, attribute, function))
}

fn active_blocks(function: CUfunction, block_size: i32, shared: usize) -> i32 {
    get(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, shared))
}

/// The blocks for each multiprocessor, and their size.
fn best_block(
    function: CUfunction,
    shared_for: CUoccupancyB2DSize,
    shared: usize,
    limit: i32,
) -> (i32, i32) {
    let (grid, block) = get2::<i32, i32>(|grid, block| {
        cuOccupancyMaxPotentialBlockSize(grid, block, function, shared_for, shared, limit)
    });
    (
        grid / attribute(CUdevice_attribute::MULTIPROCESSOR_COUNT),
        block,
    )
}

cases!(
    // These are the sizes that ptxas reports.
    fn static_shared_size_is_rounded_only_beside_dynamic_shared_memory() {
        for (dynamic, size) in [
            ("", 36),
            (".extern .shared .align 4 .b8 more[];", 48),
            (".extern .shared .align 64 .b8 more[];", 64),
        ] {
            let module = module_of(&format!(
                ".version 8.0\n.target sm_80\n.address_size 64\n{dynamic}
                .visible .entry k() {{
                    .shared .align 4 .b8 fixed[36];
                    st.volatile.shared.u32 [fixed], 1;
                }}"
            ));
            is(value(function(module, c"k"), A::SHARED_SIZE_BYTES), size);
        }
    }

    fn attributes_follow_the_ptx() {
        let shared = kernel(c"shared_memory");
        is(
            [
                A::SHARED_SIZE_BYTES,
                A::CONST_SIZE_BYTES,
                A::LOCAL_SIZE_BYTES,
            ]
            .map(|which| value(shared, which)),
            [1024, 12, 0],
        );
        is(value(shared, A::PTX_VERSION), 70);
        is(value(shared, A::MAX_THREADS_PER_BLOCK), 1024);
        is(value(kernel(c"at_most_128"), A::MAX_THREADS_PER_BLOCK), 128);
        is(
            value(kernel(c"exactly_32x2"), A::MAX_THREADS_PER_BLOCK),
            1024,
        );
    }

    fn attributes_follow_the_device() {
        use CUdevice_attribute as D;
        let shared = kernel(c"shared_memory");
        is(
            value(shared, A::BINARY_VERSION),
            10 * attribute(D::COMPUTE_CAPABILITY_MAJOR) + attribute(D::COMPUTE_CAPABILITY_MINOR),
        );
        is(
            value(shared, A::MAX_DYNAMIC_SHARED_SIZE_BYTES),
            attribute(D::MAX_SHARED_MEMORY_PER_BLOCK) - 1024,
        );
        holds((1..=255).contains(&value(shared, A::NUM_REGS)));
    }

    fn the_carveout_is_kept_for_one_function() {
        let module = module();
        let [empty, store] = [c"empty", c"store"].map(|name| function(module, name));
        ok(cuFuncSetAttribute(
            empty,
            A::PREFERRED_SHARED_MEMORY_CARVEOUT,
            33,
        ));
        is(
            [empty, store].map(|function| value(function, A::PREFERRED_SHARED_MEMORY_CARVEOUT)),
            [33, -1],
        );
    }

    fn bad_attributes_and_values_are_refused() {
        let empty = kernel(c"empty");
        is(cuFuncGetAttribute(ANY, A(99), empty), E::INVALID_VALUE);
        is(
            cuFuncGetAttribute(NULL, A::NUM_REGS, empty),
            E::INVALID_VALUE,
        );
        is(
            cuFuncGetAttribute(ANY, A::NUM_REGS, NULL),
            E::INVALID_HANDLE,
        );
        is(
            cuFuncSetAttribute(empty, A::MAX_THREADS_PER_BLOCK, 1),
            E::INVALID_VALUE,
        );
        is(
            cuFuncSetAttribute(empty, A::MAX_DYNAMIC_SHARED_SIZE_BYTES, -1),
            E::INVALID_VALUE,
        );
        is(
            cuFuncSetAttribute(empty, A::PREFERRED_SHARED_MEMORY_CARVEOUT, 101),
            E::INVALID_VALUE,
        );
        is(
            cuFuncSetAttribute(empty, A::PREFERRED_SHARED_MEMORY_CARVEOUT, -2),
            E::INVALID_VALUE,
        );
    }

    fn cache_and_bank_preferences_are_checked() {
        let empty = kernel(c"empty");
        ok(cuFuncSetCacheConfig(empty, CUfunc_cache::EQUAL));
        is(
            cuFuncSetCacheConfig(empty, CUfunc_cache(4)),
            E::INVALID_VALUE,
        );
        ok(cuFuncSetSharedMemConfig(
            empty,
            CUsharedconfig::EIGHT_BYTE_BANK_SIZE,
        ));
        is(
            cuFuncSetSharedMemConfig(empty, CUsharedconfig(3)),
            E::INVALID_VALUE,
        );
    }

    fn a_function_knows_its_name_and_module() {
        let module = module();
        let store = function(module, c"store");
        is(
            text(get(|name| cuFuncGetName(name, store))).as_str(),
            "store",
        );
        is(
            get::<CUmodule>(|module| cuFuncGetModule(module, store)),
            module,
        );
        is(
            get(|state| cuFuncIsLoaded(state, store)),
            CUfunctionLoadingState::LOADED,
        );
        is(cuFuncGetName(ANY, NULL), E::INVALID_VALUE);
        is(cuFuncGetModule(ANY, NULL), E::INVALID_VALUE);
        is(cuFuncLoad(NULL), E::INVALID_HANDLE);
    }

    fn attributes_need_no_current_context_but_occupancy_does() {
        let empty = kernel(c"empty");
        elsewhere(|| {
            is(value(empty, A::MAX_THREADS_PER_BLOCK), 1024);
            is(
                cuOccupancyMaxActiveBlocksPerMultiprocessor(ANY, empty, 32, 0),
                E::INVALID_CONTEXT,
            );
        });
    }

    fn occupancy_is_limited_by_warps_and_blocks() {
        let store = kernel(c"store");
        let threads = attribute(CUdevice_attribute::MAX_THREADS_PER_MULTIPROCESSOR);
        let blocks = attribute(CUdevice_attribute::MAX_BLOCKS_PER_MULTIPROCESSOR);
        is(
            [1, 65, 1024, 1025].map(|size| active_blocks(store, size, 0)),
            [blocks, blocks.min(threads / 96), threads / 1024, 0],
        );
    }

    fn occupancy_is_limited_by_shared_memory() {
        let store = kernel(c"store");
        let shared = attribute(CUdevice_attribute::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
        is(active_blocks(store, 32, 15 << 10), shared / (16 << 10));
        is(active_blocks(store, 32, 49153), 0);
    }

    fn occupancy_checks_its_arguments() {
        let store = kernel(c"store");
        is(
            cuOccupancyMaxActiveBlocksPerMultiprocessor(ANY, store, 0, 0),
            E::INVALID_VALUE,
        );
        is(
            cuOccupancyMaxActiveBlocksPerMultiprocessor(NULL, store, 32, 0),
            E::INVALID_VALUE,
        );
        is(
            cuOccupancyMaxActiveBlocksPerMultiprocessor(ANY, NULL, 32, 0),
            E::INVALID_HANDLE,
        );
        is(
            cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(ANY, store, 32, 0, 2),
            E::INVALID_VALUE,
        );
        is(
            cuOccupancyMaxPotentialBlockSize(ANY, ANY, store, None, 0, -1),
            E::INVALID_VALUE,
        );
        is(
            cuOccupancyAvailableDynamicSMemPerBlock(ANY, store, 99, 32),
            E::INVALID_VALUE,
        );
    }

    fn the_best_block_is_the_largest_that_fills_a_multiprocessor() {
        let store = kernel(c"store");
        is(best_block(store, None, 0, 0), (2, 1024));
        is(best_block(store, None, 0, 100), (32, 64));
        is(best_block(kernel(c"at_most_128"), None, 0, 0), (16, 128));
        is(best_block(store, None, 1 << 20, 0), (0, 0));
    }

    fn the_best_block_asks_for_its_shared_memory() {
        extern "C" fn too_much_above_256(size: i32) -> usize {
            if size > 256 { 1 << 20 } else { 0 }
        }
        is(
            best_block(kernel(c"store"), Some(too_much_above_256), 0, 0),
            (8, 256),
        );
    }

    fn one_block_can_have_all_its_dynamic_shared_memory() {
        let shared = kernel(c"shared_memory");
        let available =
            get::<usize>(|size| cuOccupancyAvailableDynamicSMemPerBlock(size, shared, 1, 32));
        is(
            available as i32,
            value(shared, A::MAX_DYNAMIC_SHARED_SIZE_BYTES),
        );
    }
);

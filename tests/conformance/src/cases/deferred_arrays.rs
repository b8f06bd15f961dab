//! Arrays that get their memory after they are made.

use super::{arrays::*, graphs::zeros, textures::*, virtual_memory::*, *};
use CUmemOperationType as Operation;

const DEFERRED: u32 = 0x80;
const TILE: u64 = 64 << 10;

fn tile_pool() -> u64 {
    let mut properties = properties(CUmemLocationType::DEVICE, 0);
    properties.allocFlags.usage = 1;
    create_with(1, properties)
}

fn step(array: CUarray, pool: u64, offset: u64) -> CUarrayMapInfo {
    let mut step = CUarrayMapInfo {
        memOperationType: if pool == 0 {
            Operation::UNMAP
        } else {
            Operation::MAP
        },
        offset,
        deviceBitMask: 1,
        ..zeros()
    };
    (step.resource.array, step.memHandle.memHandle) = (array, pool);
    step
}

fn take(mut step: CUarrayMapInfo) -> CUresult {
    cuMemMapArrayAsync(&mut step, 1, NULL)
}

fn set_second(array: CUarray, value: u32) {
    ok(cuMemcpyHtoA_v2(array, 4, address(&value), 4));
    ok(cuCtxSynchronize());
}

cases!(
    fn such_an_array_says_what_it_needs() {
        is(
            attribute(CUdevice_attribute::DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED),
            1,
        );
        let needs: CUDA_ARRAY_MEMORY_REQUIREMENTS =
            get(|needs| cuArrayGetMemoryRequirements(needs, array([512, 512, 0], DEFERRED), 0));
        is((needs.size, needs.alignment), (1 << 20, TILE as usize));
        let mipmap = mipmap([512, 512, 0], DEFERRED, 10);
        let needs: CUDA_ARRAY_MEMORY_REQUIREMENTS =
            get(|needs| cuMipmappedArrayGetMemoryRequirements(needs, mipmap, 0));
        is(needs.size, 0x160000);
        let level: CUarray = get(|level| cuMipmappedArrayGetLevel(level, mipmap, 0));
        is(
            cuArrayGetMemoryRequirements(ANY, level, 0),
            E::INVALID_VALUE,
        );
        is(
            cuMipmappedArrayGetSparseProperties(ANY, mipmap),
            E::INVALID_VALUE,
        );
    }

    fn bad_mappings_are_refused() {
        let (late, pool) = (array([512, 512, 0], DEFERRED), tile_pool());
        let good = step(late, pool, 0);
        for bad in [
            step(array([8, 8, 0], 0), pool, 0),
            step(late, pool, 512),
            step(late, pool, STEP - TILE),
            CUarrayMapInfo {
                deviceBitMask: 2,
                ..good
            },
            CUarrayMapInfo { flags: 1, ..good },
            CUarrayMapInfo {
                memOperationType: Operation(0),
                ..good
            },
        ] {
            is(take(bad), E::INVALID_VALUE);
        }
        is(cuMemMapArrayAsync(ANY, 0, NULL), E::INVALID_VALUE);
        ok(take(good));
    }

    fn a_texture_follows_its_arrays_memory() {
        let ([first, second], pool) = ([0; 2].map(|_| array([16, 1, 0], DEFERRED)), tile_pool());
        let (kernel, object) = (from_object(), texture(over(first)));
        ok(take(step(first, pool, 0)));
        ok(take(step(second, pool, TILE)));
        set_second(first, 5);
        set_second(second, 6);
        is(fetch(kernel, object), 5);
        ok(take(step(first, 0, 0)));
        ok(take(step(first, pool, TILE)));
        ok(cuMemRelease(pool));
        is(fetch(kernel, object), 6);
        ok(cuArrayDestroy(first));
    }

    fn a_mipmap_is_mapped_whole() {
        let mipmap = mipmap([16, 1, 0], DEFERRED, 2);
        let whole = step(mipmap.cast(), tile_pool(), TILE);
        ok(take(CUarrayMapInfo {
            resourceType: CUresourcetype::MIPMAPPED_ARRAY,
            ..whole
        }));
        let levels = [0, 1]
            .map(|index| get::<CUarray>(|level| cuMipmappedArrayGetLevel(level, mipmap, index)));
        (1..)
            .zip(levels)
            .for_each(|(value, level)| set_second(level, value));
        is(
            levels.map(|level| fetch(from_object(), texture(over(level)))),
            [1, 2],
        );
    }
);

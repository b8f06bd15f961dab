//! Memory pools.

use super::{graphs::zeros, *};
use CUmemAccess_flags as Access;
use CUmemLocationType as Place;
use CUmemPool_attribute as A;

pub fn location(type_: Place, id: i32) -> CUmemLocation {
    let mut location = CUmemLocation { type_, ..zeros() };
    location.__bindgen_anon_1.id = id;
    location
}

pub fn device_properties() -> CUmemPoolProps {
    CUmemPoolProps {
        allocType: CUmemAllocationType::PINNED,
        location: location(Place::DEVICE, 0),
        ..zeros()
    }
}

pub fn pool_with(properties: CUmemPoolProps) -> CUmemoryPool {
    get(|pool| cuMemPoolCreate(pool, &properties))
}

fn pool() -> CUmemoryPool {
    pool_with(device_properties())
}

#[track_caller]
pub fn allocate(pool: CUmemoryPool, size: usize) -> u64 {
    get(|address| cuMemAllocFromPoolAsync(address, size, pool, NULL))
}

#[track_caller]
fn free(address: u64) {
    ok(cuMemFreeAsync(address, NULL));
    ok(cuStreamSynchronize(NULL));
}

#[track_caller]
fn value(pool: CUmemoryPool, attribute: A) -> u64 {
    get::<u64>(|value| cuMemPoolGetAttribute(pool, attribute, value.cast()))
}

fn set(pool: CUmemoryPool, attribute: A, value: u64) -> CUresult {
    cuMemPoolSetAttribute(pool, attribute, address(&value))
}

fn pool_of(address: u64) -> CUmemoryPool {
    get::<CUmemoryPool>(|pool| {
        cuPointerGetAttribute(pool.cast(), CUpointer_attribute::MEMPOOL_HANDLE, address)
    })
}

cases!(
    fn a_pool_counts_what_is_used_and_reserved() {
        is(attribute(CUdevice_attribute::MEMORY_POOLS_SUPPORTED), 1);
        let pool = pool();
        let counts = || [A::USED_MEM_CURRENT, A::USED_MEM_HIGH].map(|count| value(pool, count));
        let [first, second] = [1000, 24].map(|size| allocate(pool, size));
        free(first);
        is(counts(), [24, 1024]);
        holds(value(pool, A::RESERVED_MEM_CURRENT) >= 24);
        free(second);
        ok(set(pool, A::USED_MEM_HIGH, 0));
        is(
            (counts(), value(pool, A::RESERVED_MEM_CURRENT)),
            ([0, 0], 0),
        );
        holds(value(pool, A::RESERVED_MEM_HIGH) >= 1024);
    }

    fn a_threshold_keeps_memory_until_it_is_trimmed() {
        let pool = pool();
        ok(set(pool, A::RELEASE_THRESHOLD, u64::MAX));
        free(allocate(pool, 5 << 20));
        holds(value(pool, A::RESERVED_MEM_CURRENT) >= 5 << 20);
        ok(cuMemPoolTrimTo(pool, 0));
        is(value(pool, A::RESERVED_MEM_CURRENT), 0);
    }

    fn attributes_are_checked() {
        let pool = pool();
        is(value(pool, A::REUSE_ALLOW_OPPORTUNISTIC), 1);
        ok(set(pool, A::REUSE_ALLOW_OPPORTUNISTIC, 0));
        is(value(pool, A::REUSE_ALLOW_OPPORTUNISTIC), 0);
        for (attribute, value) in [
            (A::USED_MEM_CURRENT, 0),
            (A::RESERVED_MEM_HIGH, 5),
            (A(0), 0),
        ] {
            is(set(pool, attribute, value), E::INVALID_VALUE);
        }
        is(cuMemPoolGetAttribute(pool, A(99), ANY), E::INVALID_VALUE);
    }

    fn bad_pools_are_refused() {
        let good = device_properties();
        for bad in [
            CUmemPoolProps {
                allocType: CUmemAllocationType::INVALID,
                ..good
            },
            CUmemPoolProps {
                location: location(Place::INVALID, 0),
                ..good
            },
            CUmemPoolProps {
                location: location(Place::DEVICE, 77),
                ..good
            },
        ] {
            is(cuMemPoolCreate(ANY, &bad), E::INVALID_VALUE);
        }
        is(cuMemPoolDestroy(NULL), E::INVALID_VALUE);
        is(
            cuMemAllocFromPoolAsync(ANY, 4, NULL, NULL),
            E::INVALID_VALUE,
        );
        is(cuDeviceGetDefaultMemPool(ANY, 77), E::INVALID_DEVICE);
    }

    fn a_pool_may_have_a_limit() {
        let pool = pool_with(CUmemPoolProps {
            maxSize: 4 << 20,
            ..device_properties()
        });
        let address = allocate(pool, 3 << 20);
        is(
            cuMemAllocFromPoolAsync(ANY, 30 << 20, pool, NULL),
            E::OUT_OF_MEMORY,
        );
        free(address);
    }

    fn a_devices_pool_can_be_replaced_until_that_is_destroyed() {
        let (default, own): (CUmemoryPool, _) =
            (get(|pool| cuDeviceGetDefaultMemPool(pool, 0)), pool());
        let (mut place, pinned) = (location(Place::DEVICE, 0), CUmemAllocationType::PINNED);
        is(
            get(|pool| cuMemGetDefaultMemPool(pool, &mut place, pinned)),
            default,
        );
        is(cuMemPoolDestroy(default), E::INVALID_VALUE);
        ok(cuMemSetMemPool(&mut place, pinned, default));
        ok(cuDeviceSetMemPool(0, own));
        is(get(|pool| cuMemGetMemPool(pool, &mut place, pinned)), own);
        let address: u64 = get(|address| cuMemAllocAsync(address, 4, NULL));
        is(pool_of(address), own);
        ok(cuMemPoolDestroy(own));
        is(get(|pool| cuDeviceGetMemPool(pool, 0)), default);
        write(address, &[3u32]);
        is(word(address), 3);
        free(address);
    }

    fn pooled_memory_outlives_its_context() {
        let (context, address) = Context::with(0, || {
            get::<u64>(|address| cuMemAllocAsync(address, 4, NULL))
        });
        drop(context);
        is(
            get::<u64>(|owner| {
                cuPointerGetAttribute(owner.cast(), CUpointer_attribute::CONTEXT, address)
            }),
            0,
        );
        write(address, &[3u32]);
        is(word(address), 3);
        ok(cuMemFree_v2(address));
    }

    fn a_device_always_has_access_to_its_pool() {
        let (pool, mut place) = (pool(), location(Place::DEVICE, 0));
        is(
            get(|access| cuMemPoolGetAccess(access, pool, &mut place)),
            Access::READWRITE,
        );
        let grant = |flags| {
            cuMemPoolSetAccess(
                pool,
                &CUmemAccessDesc {
                    location: place,
                    flags,
                },
                1,
            )
        };
        let results = [Access::READWRITE, Access::NONE, Access::READ, Access(7)].map(grant);
        is(
            results,
            [
                E::SUCCESS,
                E::INVALID_DEVICE,
                E::NOT_SUPPORTED,
                E::INVALID_VALUE,
            ],
        );
    }

    fn pools_of_host_and_managed_memory_serve_both_sides() {
        let host = CUmemPoolProps {
            location: location(Place::HOST_NUMA, 0),
            ..device_properties()
        };
        let managed = CUmemPoolProps {
            allocType: CUmemAllocationType::MANAGED,
            ..device_properties()
        };
        let [host, managed] = [host, managed].map(pool_with);
        let grant = CUmemAccessDesc {
            location: location(Place::DEVICE, 0),
            flags: Access::READWRITE,
        };
        ok(cuMemPoolSetAccess(host, &grant, 1));
        is(cuDeviceSetMemPool(0, host), E::INVALID_VALUE);
        for address in [host, managed].map(|pool| allocate(pool, 4)) {
            ok(launch(kernel(c"store")).with(&[address, 8]));
            ok(cuStreamSynchronize(NULL));
            is(peek(address), 8);
            free(address);
        }
    }
);

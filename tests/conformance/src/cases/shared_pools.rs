//! Pools that two processes share.

use super::{pools::*, sharing::DESCRIPTOR, virtual_memory::*, *};
use crate::harness::partner::pair;
use CUmemAllocationHandleType as Types;
use CUmemLocationType as Place;
use CUpointer_attribute as A;

fn pool_of_types(place: Place, types: Types) -> CUmemPoolProps {
    CUmemPoolProps {
        handleTypes: types,
        location: location(place, 0),
        ..device_properties()
    }
}

#[track_caller]
fn export_pool(pool: CUmemoryPool) -> c_int {
    get::<c_int>(|place| cuMemPoolExportToShareableHandle(place.cast(), pool, DESCRIPTOR, 0))
}

#[track_caller]
fn import_pool(descriptor: u64) -> CUmemoryPool {
    get(|pool| cuMemPoolImportFromShareableHandle(pool, descriptor, DESCRIPTOR, 0))
}

fn allow_device(pool: CUmemoryPool) {
    let (location, flags) = (location(Place::DEVICE, 0), CUmemAccess_flags::READWRITE);
    ok(cuMemPoolSetAccess(
        pool,
        &CUmemAccessDesc { location, flags },
        1,
    ));
}

fn share_a_pool(place: Place) {
    pair(
        |line| {
            let pool = pool_with(pool_of_types(place, DESCRIPTOR));
            allow_device(pool);
            line.send_descriptor(export_pool(pool));
            let address = [SIZE; 2].map(|size| allocate(pool, size))[1];
            store(address, 5);
            line.send::<CUmemPoolPtrExportData>(get(|data| cuMemPoolExportPointer(data, address)));
            line.meet();
            is(word(address + 4), 6);
        },
        |line| {
            let pool = import_pool(line.receive_descriptor());
            allow_device(pool);
            let mut data: CUmemPoolPtrExportData = line.receive();
            let mut import =
                || get::<u64>(|address| cuMemPoolImportPointer(address, pool, &mut data));
            let address = import();
            if place == Place::DEVICE {
                is(import(), address);
            }
            is(word(address), 5);
            is(
                (ask(A::RANGE_SIZE, address), ask(A::MEMPOOL_HANDLE, address)),
                (SIZE as u64, pool as u64),
            );
            store(address + 4, 6);
            is(cuMemPoolExportPointer(ANY, address), E::INVALID_VALUE);
            ok(cuMemFreeAsync(address, NULL));
            ok(cuCtxSynchronize());
            is(cuMemFree_v2(address), E::INVALID_VALUE);
            ok(cuMemFree_v2(import()));
            ok(cuMemPoolDestroy(pool));
            line.meet();
        },
    );
}

cases!(
    fn only_a_pool_that_asked_for_it_is_exported() {
        is(
            attribute(CUdevice_attribute::MEMPOOL_SUPPORTED_HANDLE_TYPES) & 1,
            1,
        );
        for (place, types) in [(Place::DEVICE, Types::WIN32), (Place::HOST, DESCRIPTOR)] {
            is(
                cuMemPoolCreate(ANY, &pool_of_types(place, types)),
                E::INVALID_VALUE,
            );
        }
        let [plain, pool, other] = [Types::NONE, DESCRIPTOR, DESCRIPTOR]
            .map(|types| pool_with(pool_of_types(Place::DEVICE, types)));
        is(
            cuMemPoolExportToShareableHandle(ANY, plain, DESCRIPTOR, 0),
            E::INVALID_VALUE,
        );
        let address = allocate(pool, SIZE);
        is(ask(A::ALLOWED_HANDLE_TYPES, address), 1);
        is(cuMemPoolExportPointer(ANY, address), E::INVALID_VALUE);
        let descriptor = export_pool(pool) as u64;
        for address in [address + 8, allocate(plain, SIZE), device()] {
            is(cuMemPoolExportPointer(ANY, address), E::INVALID_VALUE);
        }
        is(
            cuMemImportFromShareableHandle(ANY, descriptor, DESCRIPTOR),
            E::NOT_SUPPORTED,
        );
        let imported = import_pool(descriptor);
        is(
            cuMemAllocFromPoolAsync(ANY, 4, imported, NULL),
            E::INVALID_VALUE,
        );
        is(cuDeviceSetMemPool(0, imported), E::INVALID_VALUE);
        is(cuMemPoolTrimTo(imported, 0), E::INVALID_VALUE);
        is(
            cuMemPoolGetAttribute(imported, CUmemPool_attribute::USED_MEM_CURRENT, ANY),
            E::INVALID_VALUE,
        );
        let mut data: CUmemPoolPtrExportData = get(|data| cuMemPoolExportPointer(data, address));
        for wrong in [pool, import_pool(export_pool(other) as u64)] {
            is(
                cuMemPoolImportPointer(ANY, wrong, &mut data),
                E::INVALID_VALUE,
            );
        }
        store(address, 9);
        is(
            word(get(|address| {
                cuMemPoolImportPointer(address, imported, &mut data)
            })),
            9,
        );
    }

    #[unstarted]
    fn a_pool_shares_its_allocations() {
        share_a_pool(Place::DEVICE);
    }

    #[unstarted]
    fn a_pool_on_the_host_shares_its_allocations() {
        share_a_pool(Place::HOST_NUMA);
    }
);

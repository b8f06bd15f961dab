//! Reserved addresses, memory without an address, and the rules for mapping it.

use super::{graphs::zeros, pools::location, *};
use CUmemAccess_flags as Access;
use CUmemAllocationHandleType as Types;
use CUmemLocationType as Place;
use CUpointer_attribute as A;

/// NVIDIA's granularity, and ours.
pub const G: usize = 2 << 20;
pub const STEP: u64 = G as u64;

pub fn properties(place: Place, id: i32) -> CUmemAllocationProp {
    CUmemAllocationProp {
        type_: CUmemAllocationType::PINNED,
        location: location(place, id),
        ..zeros()
    }
}

pub fn shareable(place: Place) -> CUmemAllocationProp {
    CUmemAllocationProp {
        requestedHandleTypes: Types::POSIX_FILE_DESCRIPTOR,
        ..properties(place, 0)
    }
}

#[track_caller]
pub fn create_with(granules: usize, properties: CUmemAllocationProp) -> u64 {
    get(|handle| cuMemCreate(handle, granules * G, &properties, 0))
}

#[track_caller]
pub fn create(granules: usize) -> u64 {
    create_with(granules, properties(Place::DEVICE, 0))
}

#[track_caller]
pub fn reserve(granules: usize) -> u64 {
    get(|start| cuMemAddressReserve(start, granules * G, 0, 0, 0))
}

pub fn grant(start: u64, granules: usize, location: CUmemLocation, flags: Access) -> CUresult {
    cuMemSetAccess(start, granules * G, &CUmemAccessDesc { location, flags }, 1)
}

fn allow(start: u64, granules: usize, flags: Access) -> CUresult {
    grant(start, granules, location(Place::DEVICE, 0), flags)
}

#[track_caller]
pub fn map(start: u64, granules: usize, handle: u64) -> u64 {
    ok(cuMemMap(start, granules * G, 0, handle, 0));
    ok(allow(start, granules, Access::READWRITE));
    start
}

#[track_caller]
fn access(address: u64, place: Place) -> Access {
    Access(get::<u64>(|flags| cuMemGetAccess(flags, &location(place, 0), address)) as u32)
}

#[track_caller]
pub fn ask(attribute: A, address: u64) -> u64 {
    get::<u64>(|value| cuPointerGetAttribute(value.cast(), attribute, address))
}

#[track_caller]
pub fn store(address: u64, value: u64) {
    ok(launch(kernel(c"store")).with(&[address, value]));
    ok(cuCtxSynchronize());
}

/// Three granules in a row, from two allocations.
pub fn two_mappings() -> u64 {
    let start = map(reserve(4), 1, create(1));
    map(start + STEP, 2, create(2));
    start
}

cases!(
    #[no_context]
    fn none_of_it_needs_a_context() {
        let granularity = |size, option| {
            let option = CUmemAllocationGranularity_flags(option);
            cuMemGetAllocationGranularity(size, &properties(Place::DEVICE, 0), option)
        };
        is(
            [0, 1].map(|option| get(|size| granularity(size, option))),
            [G; 2],
        );
        is(granularity(&mut 0, 2), E::INVALID_VALUE);
        let (start, handle) = (reserve(1), create(1));
        map(start, 1, handle);
        is(access(start, Place::DEVICE), Access::READWRITE);
        ok(cuMemUnmap(start, G));
        ok(cuMemRelease(handle));
        ok(cuMemAddressFree(start, G));
    }

    fn reservations_are_whole_granules() {
        let bad = [
            (0, 0, 0, 0),
            (4096, 0, 0, 0),
            (G, 3, 0, 0),
            (G, 0, 4096, 0),
            (G, 0, 0, 1),
        ];
        for (size, alignment, hint, flags) in bad {
            is(
                cuMemAddressReserve(ANY, size, alignment, hint, flags),
                E::INVALID_VALUE,
            );
        }
        is(cuMemAddressReserve(NULL, G, 0, 0, 0), E::INVALID_VALUE);
        is(cuMemAddressReserve(ANY, 1 << 50, 0, 0, 0), E::OUT_OF_MEMORY);
        let start: u64 = get(|start| cuMemAddressReserve(start, 2 * G, 16 * G, 0, 0));
        is(start % (16 * STEP), 0);
        for (start, size) in [
            (start, G),
            (start + STEP, G),
            (start, 4 * G),
            (0, 0),
            (device(), G),
        ] {
            is(cuMemAddressFree(start, size), E::INVALID_VALUE);
        }
        ok(cuMemAddressFree(start, 2 * G));
        is(cuMemAddressFree(start, 2 * G), E::INVALID_VALUE);
    }

    fn a_reservation_may_be_larger_than_the_memory() {
        const GRANULES: usize = 32 * 512;
        is(
            attribute(CUdevice_attribute::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
            1,
        );
        let start = reserve(GRANULES);
        let last = map(start + (GRANULES as u64 - 1) * STEP, 1, create(1));
        store(last, 5);
        is(word(last), 5);
        ok(cuMemUnmap(last, G));
        ok(cuMemAddressFree(start, GRANULES * G));
    }

    fn bad_allocations_are_refused() {
        let good = properties(Place::DEVICE, 0);
        for (size, flags) in [(0, 0), (4096, 0), (G, 1)] {
            is(cuMemCreate(ANY, size, &good, flags), E::INVALID_VALUE);
        }
        is(cuMemCreate(ANY, 1 << 44, &good, 0), E::OUT_OF_MEMORY);
        is(
            cuMemCreate(ANY, G, &properties(Place::DEVICE, 77), 0),
            E::INVALID_DEVICE,
        );
        for bad in [
            properties(Place::INVALID, 0),
            properties(Place::HOST_NUMA, 77),
            properties(Place::HOST_NUMA_CURRENT, 0),
            shareable(Place::HOST),
            CUmemAllocationProp {
                type_: CUmemAllocationType::MANAGED,
                ..good
            },
            CUmemAllocationProp {
                requestedHandleTypes: Types::WIN32,
                ..good
            },
        ] {
            is(cuMemCreate(ANY, G, &bad, 0), E::INVALID_VALUE);
        }
        is(cuMemCreate(NULL, G, &good, 0), E::INVALID_VALUE);
        is(cuMemRelease(0), E::INVALID_VALUE);
    }

    fn only_all_of_an_allocation_is_mapped_at_vacant_addresses() {
        let (start, handle) = (reserve(8), create(2));
        for (size, offset) in [(G, 0), (3 * G, 0), (G, G), (4096, 0)] {
            is(cuMemMap(start, size, offset, handle, 0), E::NOT_SUPPORTED);
        }
        map(start + 4 * STEP, 2, handle);
        for address in [
            0,
            start + 4096,
            start + 3 * STEP,
            start + 5 * STEP,
            device_of(2 * G),
        ] {
            is(cuMemMap(address, 2 * G, 0, handle, 0), E::INVALID_VALUE);
        }
        is(cuMemMap(start, 2 * G, 0, handle, 1), E::INVALID_VALUE);
        is(cuMemMap(start, 2 * G, 0, 0, 0), E::INVALID_VALUE);
    }

    fn only_whole_mappings_are_unmapped() {
        let start = two_mappings();
        for (start, size) in [
            (start, 0),
            (start, 4096),
            (start, 2 * G),
            (start + 2 * STEP, G),
        ] {
            is(cuMemUnmap(start, size), E::INVALID_VALUE);
        }
        is(cuMemUnmap(device_of(G), G), E::INVALID_VALUE);
        is(cuMemFree_v2(start), E::INVALID_VALUE);
        is(cuMemFreeAsync(start, NULL), E::INVALID_VALUE);
        is(cuMemAddressFree(start, 4 * G), E::INVALID_VALUE);
        ok(cuMemUnmap(start + 3 * STEP, G));
        ok(cuMemUnmap(start, 3 * G));
        is(cuMemsetD8_v2(start, 0, 4), E::INVALID_VALUE);
        ok(cuMemAddressFree(start, 4 * G));
    }

    fn a_new_mapping_is_closed_until_access_is_given() {
        let start = reserve(3);
        is(
            cuMemGetAccess(ANY, &location(Place::DEVICE, 0), start),
            E::INVALID_VALUE,
        );
        ok(cuMemMap(start, 2 * G, 0, create(2), 0));
        is(access(start, Place::DEVICE), Access::NONE);
        is(cuMemsetD8_v2(start, 0, 4), E::INVALID_VALUE);
        is(cuMemcpyDtoH_v2(ANY, start, 4), E::INVALID_VALUE);
        is(
            cuPointerGetAttribute(ANY, A::DEVICE_POINTER, start),
            E::INVALID_VALUE,
        );
        is(cuMemGetAddressRange_v2(ANY, ANY, start), E::NOT_FOUND);
        for granules in [0, 1, 3] {
            is(allow(start, granules, Access::READWRITE), E::INVALID_VALUE);
        }
        is(allow(start, 2, Access(2)), E::INVALID_VALUE);
        let give_to = |place, id| grant(start, 2, location(place, id), Access::READWRITE);
        is(give_to(Place::DEVICE, 77), E::INVALID_VALUE);
        is(give_to(Place::HOST_NUMA, 0), E::NOT_SUPPORTED);
        is(cuMemSetAccess(start, 2 * G, NULL, 0), E::INVALID_VALUE);
        ok(give_to(Place::DEVICE, 0));
        is(access(start + STEP + 5, Place::DEVICE), Access::READWRITE);
        is(access(start, Place::HOST_NUMA), Access::NONE);
        is(
            cuMemGetAccess(ANY, &location(Place::DEVICE, 77), start),
            E::INVALID_DEVICE,
        );
    }

    #[alone]
    fn access_can_be_narrowed_and_the_contents_stay() {
        let start = map(reserve(1), 1, create(1));
        store(start, 6);
        ok(allow(start, 1, Access::READ));
        is((word(start), ask(A::ACCESS_FLAGS, start)), (6, 1));
        is(cuMemsetD8_v2(start, 0, 4), E::INVALID_VALUE);
        is(cuMemcpyHtoD_v2(start, pageable(), 4), E::INVALID_VALUE);
        ok(allow(start, 1, Access::NONE));
        is(cuMemcpyDtoH_v2(ANY, start, 4), E::INVALID_VALUE);
        ok(allow(start, 1, Access::READWRITE));
        is(word(start), 6);
    }
);

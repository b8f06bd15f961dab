//! Using mapped memory.

use super::{pools::location, virtual_memory::*, *};
use CUmemAccess_flags as Access;
use CUmemAllocationHandleType as Types;
use CUmemLocationType as Place;
use CUpointer_attribute as A;

cases!(
    fn copies_sets_and_kernels_span_mappings() {
        let (start, bytes) = (two_mappings(), pattern(70_000));
        let across = start + STEP - 30_001;
        write(across, &bytes);
        holds(read::<u8>(across, bytes.len()) == bytes);
        let (other, pinned) = (device_of(bytes.len()), pinned_of(bytes.len()));
        ok(cuMemcpyDtoD_v2(other, across, bytes.len()));
        ok(cuMemcpyDtoHAsync_v2(pinned, across, bytes.len(), NULL));
        holds([other, pinned].map(|copy| read::<u8>(copy, bytes.len()) == bytes) == [true; 2]);
        ok(cuMemsetD32_v2(start + STEP - 8, 0, 7));
        ok(Launch {
            block: [5, 3, 2],
            grid: [2, 1, 1],
            ..launch(kernel(c"census"))
        }
        .with(&[start + STEP - 8]));
        is(read::<u32>(start + STEP - 8, 5), vec![60, 4, 2, 1, 1]);
        ok(cuMemsetD2D32_v2(start + 8, G, 9, 2, 3));
        is([0, 1, 2].map(|row| word(start + 12 + row * STEP)), [9; 3]);
        is(cuMemsetD8_v2(start + 3 * STEP - 4, 0, 5), E::INVALID_VALUE);
        is(
            cuMemcpyDtoH_v2(ANY, start + 3 * STEP - 4, 5),
            E::INVALID_VALUE,
        );
    }

    fn a_program_can_grow_its_reservation() {
        let first = map(reserve(1), 1, create(1));
        store(first, 3);
        let handle: u64 = get(|handle| cuMemRetainAllocationHandle(handle, first));
        let mut start = first;
        // The hint need not be followed, and then the memory has to move.
        if get::<u64>(|next| cuMemAddressReserve(next, G, 0, first + STEP, 0)) != first + STEP {
            ok(cuMemUnmap(first, G));
            start = map(reserve(2), 1, handle);
        }
        map(start + STEP, 1, create(1));
        ok(cuMemsetD32_v2(start + STEP - 4, 8, 2));
        is((word(start), word(start + STEP)), (3, 8));
    }

    fn one_allocation_shows_at_several_addresses() {
        let (start, handle) = (reserve(2), create(1));
        let places = [start, start + STEP, reserve(1)].map(|place| map(place, 1, handle));
        for (value, place) in (1..).zip(places) {
            store(place + 64, value);
            is(places.map(|place| word(place + 64)), [value as u32; 3]);
        }
        ok(cuMemUnmap(start, G));
        is(word(places[1] + 64), 3);
        map(start, 1, create(1));
        store(start + 64, 4);
        is(places.map(|place| word(place + 64)), [4, 3, 3]);
    }

    fn a_mapping_keeps_memory_that_has_been_released() {
        let handle = create_with(1, shareable(Place::DEVICE));
        let start = map(reserve(1), 1, handle);
        ok(cuMemRelease(handle));
        store(start, 2);
        is(
            get::<u64>(|handle| cuMemRetainAllocationHandle(handle, start + 9)),
            handle,
        );
        let found: CUmemAllocationProp =
            get(|found| cuMemGetAllocationPropertiesFromHandle(found, handle));
        is(
            (
                found.type_,
                found.location.type_,
                found.requestedHandleTypes,
            ),
            (
                CUmemAllocationType::PINNED,
                Place::DEVICE,
                Types::POSIX_FILE_DESCRIPTOR,
            ),
        );
        ok(cuMemUnmap(start, G));
        is(cuMemRetainAllocationHandle(ANY, start), E::INVALID_VALUE);
        is(cuMemRetainAllocationHandle(ANY, device()), E::INVALID_VALUE);
        is(word(map(start, 1, handle)), 2);
        ok(cuMemRelease(handle));
    }

    fn attributes_tell_the_mapping_from_the_reservation() {
        let start = two_mappings();
        let inside = start + 2 * STEP + 8;
        for (attribute, value) in [
            (A::CONTEXT, 0),
            (A::MEMORY_TYPE, CUmemorytype::DEVICE.0.into()),
            (A::DEVICE_POINTER, inside),
            (A::IS_LEGACY_CUDA_IPC_CAPABLE, 0),
            (A::RANGE_START_ADDR, start),
            (A::RANGE_SIZE, 4 * STEP),
            (A::MAPPING_BASE_ADDR, start + STEP),
            (A::MAPPING_SIZE, 2 * STEP),
            (A::ACCESS_FLAGS, 3),
            (A::ALLOWED_HANDLE_TYPES, 0),
        ] {
            is((attribute, ask(attribute, inside)), (attribute, value));
        }
        is(
            get2(|base, size| cuMemGetAddressRange_v2(base, size, inside)),
            (start + STEP, 2 * G),
        );
        let vacant = start + 3 * STEP;
        is(
            cuPointerGetAttribute(ANY, A::MAPPED, vacant),
            E::INVALID_VALUE,
        );
        is(cuMemHostRegister_v2(vacant, 4096, 0), E::INVALID_VALUE);
        let mut values = [0u64; 2];
        let mut places = values
            .each_mut()
            .map(|value| address_mut(value) as *mut c_void);
        let mut asked = [A::MAPPED, A::RANGE_START_ADDR];
        ok(cuPointerGetAttributes(
            2,
            asked.as_mut_ptr(),
            places.as_mut_ptr(),
            vacant,
        ));
        is(values, [0, start]);
    }

    fn a_mapping_outlives_the_context_that_made_it() {
        let (context, start) = Context::with(0, || {
            let start = map(reserve(1), 1, create(1));
            store(start, 4);
            start
        });
        drop(context);
        is(word(start), 4);
    }

    #[ours]
    #[alone]
    fn unmapping_waits_for_work() {
        let (start, stream) = (map(reserve(1), 1, create(1)), non_blocking());
        let gate = Gate::on(stream);
        ok(cuMemsetD8Async(start, 1, 4, stream));
        gate.blocks(|| cuMemUnmap(start, G));
    }

    #[alone]
    fn none_of_it_disturbs_a_capture() {
        let stream = stream();
        ok(cuStreamBeginCapture_v2(stream, CUstreamCaptureMode::GLOBAL));
        let (start, handle) = (reserve(1), create(1));
        map(start, 1, handle);
        ok(cuMemUnmap(start, G));
        ok(cuMemRelease(handle));
        ok(cuStreamEndCapture(stream, ANY));
    }

    #[ours]
    #[alone]
    fn memory_is_counted_until_its_last_use() {
        let free = || get2::<usize, usize>(cuMemGetInfo_v2).0;
        let (before, handle) = (free(), create(4));
        let start = map(reserve(4), 4, handle);
        ok(cuMemRelease(handle));
        is(cuMemRelease(handle), E::INVALID_VALUE);
        is(before - free(), 4 * G);
        ok(cuMemUnmap(start, 4 * G));
        is(free(), before);
        is(cuMemMap(start, 4 * G, 0, handle, 0), E::INVALID_VALUE);
    }

    fn memory_on_the_host_serves_both_sides() {
        is(
            attribute(CUdevice_attribute::HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED),
            1,
        );
        for place in [Place::HOST, Place::HOST_NUMA] {
            let handle = create_with(1, properties(place, 0));
            let start = map(reserve(1), 1, handle);
            is(
                cuPointerGetAttribute(ANY, A::HOST_POINTER, start),
                E::INVALID_VALUE,
            );
            ok(grant(start, 1, location(place, 0), Access::READWRITE));
            store(start, 7);
            poke(start + 4, 8);
            is((peek(start), word(start + 4)), (7, 8));
            is(ask(A::MEMORY_TYPE, start), CUmemorytype::HOST.0.into());
            is(ask(A::HOST_POINTER, start), start);
            is(cuMemFreeHost(start), E::INVALID_VALUE);
            let found: CUmemAllocationProp =
                get(|found| cuMemGetAllocationPropertiesFromHandle(found, handle));
            is(found.location.type_, Place::HOST_NUMA);
        }
    }

    #[peers]
    fn a_peer_is_given_access_by_itself() {
        let start = map(reserve(1), 1, create(1));
        ok(grant(
            start,
            1,
            location(Place::DEVICE, 1),
            Access::READWRITE,
        ));
        drop(Context::with(1, || store(start, 5)));
        is(word(start), 5);
    }

    #[two_devices]
    fn another_device_copies_without_access() {
        let start = map(reserve(1), 1, create(1));
        store(start, 5);
        let _context = Context::on(1);
        let copy = device();
        ok(cuMemcpy(copy, start, 4));
        is(word(copy), 5);
    }
);

//! Allocating and freeing device and managed memory.

use super::*;
use CUmem_advise as Advice;

fn free_memory() -> usize {
    get(|free| cuMemGetInfo_v2(free, NULL))
}

fn location(kind: CUmemLocationType, id: i32) -> CUmemLocation {
    CUmemLocation {
        type_: kind,
        __bindgen_anon_1: CUmemLocation_st__bindgen_ty_1 { id },
    }
}

cases!(
    fn an_empty_allocation_is_invalid_and_leaves_null() {
        let mut address = 1u64;
        is(
            cuMemAlloc_v2(address_mut(&mut address), 0),
            E::INVALID_VALUE,
        );
        is(address, 0);
        is(cuMemAlloc_v2(NULL, 4), E::INVALID_VALUE);
    }

    fn too_much_is_out_of_memory_and_does_not_stick() {
        let total = get::<usize>(|total| cuDeviceTotalMem_v2(total, 0));
        for size in [total + (1 << 30), 1 << 50, usize::MAX] {
            is(cuMemAlloc_v2(ANY, size), E::OUT_OF_MEMORY);
        }
        is(word(device()), 0);
    }

    fn allocations_are_aligned_to_512_bytes() {
        is(
            [1, 3, 513, 100_000].map(|size| device_of(size) % 512),
            [0; 4],
        );
    }

    fn allocations_never_overlap_however_they_come_and_go() {
        let (mut live, mut seed) = (Vec::new(), 1u32);
        for tag in 0..400 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let size = 1 + (seed as usize >> 10 >> (seed % 17));
            let address = get::<u64>(|address| cuMemAlloc_v2(address, size));
            ok(cuMemsetD8_v2(address, tag as u8, size));
            live.push((address, size as u64, tag as u8));
            if live.len() > 20 {
                let (address, size, tag) = live.swap_remove(seed as usize % live.len());
                is(
                    [0, size / 2, size - 1].map(|offset| read::<u8>(address + offset, 1)[0]),
                    [tag; 3],
                );
                ok(cuMemFree_v2(address));
            }
        }
    }

    fn a_large_allocation_works_at_both_ends() {
        const LARGE: usize = 300 << 20;
        let (store, address) = (
            launch(kernel(c"store")),
            get::<u64>(|address| cuMemAlloc_v2(address, LARGE)),
        );
        for end in [address, address + LARGE as u64 - 4] {
            ok(store.with(&[end, 5]));
            is(word(end), 5);
        }
        ok(cuMemFree_v2(address));
    }

    fn freeing_null_succeeds_even_without_a_context() {
        elsewhere(|| ok(cuMemFree_v2(0)));
    }

    fn only_the_start_of_a_live_allocation_can_be_freed() {
        let memory = device();
        for wrong in [
            memory + 4,
            pinned(),
            pageable(),
            global(module(), c"counter").0,
        ] {
            is(cuMemFree_v2(wrong), E::INVALID_VALUE);
        }
        ok(cuMemFree_v2(memory));
        is(cuMemFree_v2(memory), E::INVALID_VALUE);
    }

    fn memory_can_be_freed_from_any_context_or_none() {
        let (_other, foreign) = Context::with(0, device);
        ok(cuMemFree_v2(foreign));
        let own = device();
        elsewhere(|| ok(cuMemFree_v2(own)));
    }

    fn freeing_waits_for_every_stream_and_allocating_does_not() {
        let memory = device();
        let gate = Gate::on(non_blocking());
        ok(cuMemAlloc_v2(ANY, 16));
        gate.blocks(|| cuMemFree_v2(memory));
    }

    fn freeing_does_not_wait_for_another_context() {
        let (memory, host, shared) = (device(), pinned(), managed());
        let (_other, _gate) = Context::with(0, || Gate::on(NULL));
        ok(cuMemFree_v2(memory));
        ok(cuMemFreeHost(host));
        ok(cuMemFree_v2(shared));
    }

    fn memory_freed_in_a_stream_lasts_until_its_work_is_done() {
        let (store, results, held, other) =
            (kernel(c"store"), device(), non_blocking(), non_blocking());
        let allocate = |stream: CUstream| get::<u64>(|address| cuMemAllocAsync(address, 4, stream));
        let (first, gate) = (allocate(held), Gate::on(held));
        ok(cuMemFreeAsync(first, held));
        for index in 0..3 {
            let memory = allocate(held);
            ok(launch(store).on(held).with(&[memory, index + 1]));
            ok(cuMemcpyDtoDAsync_v2(results + 4 * index, memory, 4, held));
            ok(cuMemFreeAsync(memory, held));
            holds(allocate(other) != memory);
        }
        gate.holds_up(held);
        is(read::<u32>(results, 3), vec![1, 2, 3]);
    }

    fn a_stream_reuses_what_it_has_freed_before_its_work_is_done() {
        const LARGE: usize = 256 << 20;
        let stream = non_blocking();
        let cycle = || {
            ok(cuMemFreeAsync(
                get::<u64>(|address| cuMemAllocAsync(address, LARGE, stream)),
                stream,
            ))
        };
        cycle();
        let gate = Gate::on(stream);
        (0..1000).for_each(|_| cycle());
        gate.holds_up(stream);
    }

    fn either_kind_of_free_takes_either_kind_of_allocation() {
        ok(cuMemFree_v2(get::<u64>(|address| {
            cuMemAllocAsync(address, 4, NULL)
        })));
        ok(cuMemFreeAsync(device(), NULL));
    }

    fn stream_ordered_allocation_checks_its_arguments() {
        is(get::<u64>(|address| cuMemAllocAsync(address, 0, NULL)), 0);
        is(cuMemAllocAsync(NULL, 4, NULL), E::INVALID_VALUE);
        is(cuMemAllocAsync(ANY, 1 << 50, NULL), E::OUT_OF_MEMORY);
        ok(cuMemFreeAsync(0, NULL));
        is(cuMemFreeAsync(pageable(), NULL), E::INVALID_VALUE);
    }

    fn memory_info_agrees_with_the_device() {
        let (free, total) = get2::<usize, usize>(cuMemGetInfo_v2);
        is(total, get(|total| cuDeviceTotalMem_v2(total, 0)));
        holds(0 < free && free <= total);
        ok(cuMemGetInfo_v2(NULL, NULL));
    }

    #[ours]
    fn free_memory_follows_allocations() {
        let before = free_memory();
        let memory = get::<u64>(|address| cuMemAlloc_v2(address, 64 << 20));
        is(free_memory(), before - (64 << 20));
        ok(cuMemFree_v2(memory));
        is(free_memory(), before);
    }

    fn a_pitch_is_a_multiple_of_512() {
        for (width, pitch) in [(1, 512), (512, 512), (513, 1024)] {
            let (address, found) = get2::<u64, usize>(|address, pitch| {
                cuMemAllocPitch_v2(address, pitch, width, 3, 4)
            });
            is(found, pitch);
            is(
                get::<usize>(|size| cuMemGetAddressRange_v2(NULL, size, address)),
                3 * pitch,
            );
        }
    }

    fn pitched_allocation_checks_its_arguments() {
        for (width, height, element) in [
            (0, 1, 4),
            (1, 0, 4),
            (1, 1, 1),
            (1, 1, 12),
            (1 << 40, 1 << 40, 4),
        ] {
            is(
                cuMemAllocPitch_v2(ANY, ANY, width, height, element),
                E::INVALID_VALUE,
            );
        }
        is(cuMemAllocPitch_v2(ANY, NULL, 1, 1, 4), E::INVALID_VALUE);
    }

    fn managed_allocation_checks_its_arguments() {
        for (size, flags) in [(0, 1), (4, 0), (4, 3), (4, 4)] {
            is(cuMemAllocManaged(ANY, size, flags), E::INVALID_VALUE);
        }
        ok(cuMemFree_v2(get::<u64>(|address| {
            cuMemAllocManaged(address, 4, 2)
        })));
    }

    fn the_host_and_kernels_take_turns_on_managed_memory() {
        let log = Log::at(managed());
        poke(log.address, 1);
        log.append(NULL, 2);
        ok(cuCtxSynchronize());
        poke(log.address, peek(log.address) * 10 + 3);
        log.append(NULL, 4);
        is(log.digits(), 1234);
    }

    fn prefetching_keeps_the_contents() {
        let (memory, stream) = (managed(), stream());
        poke(memory, 9);
        ok(cuMemPrefetchAsync(memory, SIZE, 0, stream));
        ok(cuMemPrefetchAsync_v2(
            memory,
            SIZE,
            location(CUmemLocationType::HOST, 0),
            0,
            stream,
        ));
        ok(cuStreamSynchronize(stream));
        is(peek(memory), 9);
    }

    fn prefetching_checks_its_arguments() {
        let memory = managed();
        for (address, size) in [
            (memory, 0),
            (memory, SIZE + 1),
            (device(), 4),
            (pageable(), 4),
        ] {
            is(cuMemPrefetchAsync(address, size, 0, NULL), E::INVALID_VALUE);
        }
        is(cuMemPrefetchAsync(memory, 4, 99, NULL), E::INVALID_DEVICE);
        is(
            cuMemPrefetchAsync_v2(memory, 4, location(CUmemLocationType::INVALID, 0), 0, NULL),
            E::INVALID_VALUE,
        );
        is(
            cuMemPrefetchAsync_v2(memory, 4, location(CUmemLocationType::DEVICE, 0), 1, NULL),
            E::INVALID_VALUE,
        );
    }

    fn advice_is_checked() {
        let memory = managed();
        ok(cuMemAdvise(memory, SIZE, Advice::UNSET_READ_MOSTLY, 99));
        ok(cuMemAdvise_v2(
            memory,
            SIZE,
            Advice::SET_ACCESSED_BY,
            location(CUmemLocationType::DEVICE, 0),
        ));
        is(
            cuMemAdvise(memory, SIZE, Advice::SET_PREFERRED_LOCATION, 99),
            E::INVALID_DEVICE,
        );
        is(cuMemAdvise(memory, SIZE, Advice(7), 0), E::INVALID_VALUE);
        is(
            cuMemAdvise(device(), 4, Advice::SET_READ_MOSTLY, 0),
            E::INVALID_VALUE,
        );
    }

    fn only_whole_managed_allocations_attach_to_streams() {
        let (memory, stream) = (managed(), stream());
        ok(cuStreamAttachMemAsync(
            stream,
            memory,
            0,
            CUmemAttach_flags::SINGLE.0,
        ));
        ok(cuStreamAttachMemAsync(
            stream,
            memory,
            SIZE,
            CUmemAttach_flags::GLOBAL.0,
        ));
        is(
            cuStreamAttachMemAsync(NULL, memory, 0, CUmemAttach_flags::SINGLE.0),
            E::INVALID_VALUE,
        );
        for (address, size, flags) in [
            (memory, 4, 1),
            (memory + 4, 0, 1),
            (device(), 0, 1),
            (memory, 0, 3),
        ] {
            is(
                cuStreamAttachMemAsync(stream, address, size, flags),
                E::INVALID_VALUE,
            );
        }
    }
);

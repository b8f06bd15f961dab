//! Pinned and registered host memory.

use super::*;

fn flags_of(address: u64) -> u32 {
    get(|flags| cuMemHostGetFlags(flags, address))
}

fn device_pointer(address: u64) -> u64 {
    get(|pointer| cuMemHostGetDevicePointer_v2(pointer, address, 0))
}

cases!(
    fn an_empty_pinned_allocation_is_null() {
        let mut address = std::ptr::dangling_mut();
        ok(cuMemAllocHost_v2(&mut address, 0));
        holds(address.is_null());
        ok(cuMemFreeHost(NULL));
    }

    fn pinned_allocation_checks_its_arguments() {
        is(cuMemAllocHost_v2(NULL, 4), E::INVALID_VALUE);
        is(cuMemHostAlloc(ANY, 4, 8), E::INVALID_VALUE);
    }

    fn pinned_memory_is_always_mapped() {
        let with = |flags: u32| {
            flags_of(get::<*mut c_void>(|address| cuMemHostAlloc(address, 9, flags)) as u64)
        };
        is([0, 1, 2, 4, 7].map(with), [2, 2, 2, 6, 6]);
    }

    fn pinned_memory_has_one_address_on_both_sides() {
        let log = Log::at(pinned() + 4);
        is(device_pointer(log.address), log.address);
        poke(log.address, 1);
        log.append(NULL, 2);
        ok(cuCtxSynchronize());
        is(peek(log.address), 12);
    }

    fn host_queries_refuse_other_memory() {
        for address in [device(), pageable()] {
            is(cuMemHostGetFlags(ANY, address), E::INVALID_VALUE);
            is(
                cuMemHostGetDevicePointer_v2(ANY, address, 0),
                E::INVALID_VALUE,
            );
        }
        is(
            cuMemHostGetDevicePointer_v2(ANY, managed(), 0),
            E::INVALID_VALUE,
        );
        is(
            cuMemHostGetDevicePointer_v2(ANY, pinned(), 1),
            E::INVALID_VALUE,
        );
    }

    fn only_the_start_of_pinned_memory_can_be_freed() {
        let memory = pinned();
        for wrong in [
            memory + 4,
            device(),
            managed(),
            pageable(),
            registered_of(SIZE),
        ] {
            is(cuMemFreeHost(wrong), E::INVALID_VALUE);
        }
        ok(cuMemFreeHost(memory));
        is(cuMemFreeHost(memory), E::INVALID_VALUE);
    }

    fn freeing_pinned_memory_waits() {
        let memory = pinned();
        Gate::on(non_blocking()).blocks(|| cuMemFreeHost(memory));
    }

    fn registration_checks_its_arguments() {
        for (address, size, flags) in [
            (pageable(), 0, 0),
            (0, 4, 0),
            (pageable(), 4, 16),
            (pinned(), 4, 0),
            (device(), 4, 0),
        ] {
            is(cuMemHostRegister_v2(address, size, flags), E::INVALID_VALUE);
        }
    }

    fn registrations_cannot_overlap() {
        let start = registered_of(100);
        is(
            cuMemHostRegister_v2(start, 100, 0),
            E::HOST_MEMORY_ALREADY_REGISTERED,
        );
        is(
            cuMemHostRegister_v2(start + 50, 100, 0),
            E::HOST_MEMORY_ALREADY_REGISTERED,
        );
        ok(cuMemHostRegister_v2(start + 200, 100, 0));
    }

    fn only_the_start_of_a_registration_can_be_unregistered() {
        let start = registered_of(100);
        is(flags_of(start), CU_MEMHOSTALLOC_DEVICEMAP);
        for wrong in [start + 1, 0, pinned(), device()] {
            is(cuMemHostUnregister(wrong), E::INVALID_VALUE);
        }
        ok(cuMemHostUnregister(start));
        is(cuMemHostUnregister(start), E::HOST_MEMORY_NOT_REGISTERED);
    }

    fn copies_of_registered_memory_are_asynchronous() {
        let (log, host, stream) = (Log::new(), registered_of(SIZE), stream());
        let gate = Gate::on(stream);
        ok(cuMemcpyHtoDAsync_v2(log.address, host, 4, stream));
        log.append(stream, 2);
        ok(cuMemcpyDtoHAsync_v2(host + 4, log.address, 4, stream));
        ok(cuMemsetD16Async(host + 8, 0x0102, 2, stream));
        poke(host, 1);
        gate.holds_up(stream);
        is([peek(host + 4), peek(host + 8)], [12, 0x0102_0102]);
    }

    fn kernels_reach_registered_memory() {
        let host = registered_of(SIZE);
        ok(launch(kernel(c"store")).with(&[device_pointer(host), 6]));
        ok(cuCtxSynchronize());
        is(peek(host), 6);
    }
);

//! Memory that two processes share.

use super::{graphs::zeros, virtual_memory::*, *};
use crate::harness::partner::pair;
use CUmemAllocationHandleType as Types;
use CUmemLocationType as Place;
use CUpointer_attribute as A;
use std::{
    os::fd::IntoRawFd,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};

pub const DESCRIPTOR: Types = Types::POSIX_FILE_DESCRIPTOR;

#[track_caller]
fn export(address: u64) -> CUipcMemHandle {
    get(|handle| cuIpcGetMemHandle(handle, address))
}

#[track_caller]
fn open(handle: CUipcMemHandle) -> u64 {
    get(|address| cuIpcOpenMemHandle_v2(address, handle, 1))
}

#[track_caller]
fn export_pages(handle: u64) -> c_int {
    get::<c_int>(|place| cuMemExportToShareableHandle(place.cast(), handle, DESCRIPTOR, 0))
}

#[track_caller]
fn import_pages(descriptor: u64) -> u64 {
    get(|handle| cuMemImportFromShareableHandle(handle, descriptor, DESCRIPTOR))
}

cases!(
    fn only_plain_device_memory_has_a_handle() {
        let own = device();
        is(ask(A::IS_LEGACY_CUDA_IPC_CAPABLE, own), 1);
        is(export(own).reserved, export(own + 8).reserved);
        holds(export(own).reserved != export(device()).reserved);
        let pooled: u64 = get(|address| cuMemAllocAsync(address, 4, NULL));
        for address in [0, pageable(), pinned(), managed(), pooled] {
            is(cuIpcGetMemHandle(ANY, address), E::INVALID_VALUE);
        }
        is(cuIpcGetMemHandle(NULL, own), E::INVALID_VALUE);
        is(
            cuIpcOpenMemHandle_v2(ANY, export(own), 1),
            E::INVALID_CONTEXT,
        );
        is(
            cuIpcOpenMemHandle_v2(ANY, zeros::<CUipcMemHandle>(), 1),
            E::INVALID_VALUE,
        );
        is(cuIpcCloseMemHandle(own), E::INVALID_VALUE);
        elsewhere(|| is(cuIpcGetMemHandle(ANY, own), E::INVALID_CONTEXT));
    }

    #[unstarted]
    fn both_processes_see_each_others_writes() {
        const LARGE: usize = 5 << 20;
        pair(
            |line| {
                let [small, neighbour, large] = [SIZE, SIZE, LARGE].map(device_of);
                write(neighbour, &pattern(SIZE));
                store(large + LARGE as u64 - 4, 1);
                line.send([neighbour, large].map(export));
                line.meet();
                is([small, neighbour + 4, large].map(word), [0, 2, 3]);
                store(large, 4);
                line.meet();
                line.meet();
            },
            |line| {
                let [small, large] = line.receive::<[CUipcMemHandle; 2]>().map(open);
                holds(read::<u8>(small, SIZE) == pattern(SIZE));
                is(word(large + LARGE as u64 - 4), 1);
                store(small + 4, 2);
                write(large, &[3u32]);
                line.meet();
                line.meet();
                is(word(large), 4);
                ok(cuIpcCloseMemHandle(large));
                line.meet();
            },
        );
    }

    #[unstarted]
    fn a_handle_is_closed_as_often_as_it_was_opened() {
        pair(
            |line| {
                line.send(export(device()));
                line.meet();
            },
            |line| {
                let handle: CUipcMemHandle = line.receive();
                is(cuIpcOpenMemHandle_v2(ANY, handle, 0), E::INVALID_VALUE);
                let address = open(handle);
                is(open(handle), address);
                is(cuIpcOpenMemHandle(ANY, handle, 1), E::ALREADY_MAPPED);
                is(
                    get2(|base, size| cuMemGetAddressRange_v2(base, size, address + 8)),
                    (address, SIZE),
                );
                is(ask(A::CONTEXT, address), current() as u64);
                is(cuIpcGetMemHandle(ANY, address), E::INVALID_VALUE);
                is(cuMemFree_v2(address), E::INVALID_VALUE);
                is(cuIpcCloseMemHandle(address + 8), E::INVALID_VALUE);
                drop(Context::with(0, || {
                    is(cuIpcOpenMemHandle_v2(ANY, handle, 1), E::INVALID_HANDLE)
                }));
                is(
                    [address; 3].map(cuIpcCloseMemHandle),
                    [E::SUCCESS, E::SUCCESS, E::INVALID_VALUE],
                );
                drop(Context::with(0, || open(handle)));
                is(word(open(handle)), 0);
                line.meet();
            },
        );
    }

    #[unstarted]
    fn open_memory_outlives_its_exporter() {
        pair(
            |line| {
                let handle: CUipcMemHandle = line.receive();
                let address = open(handle);
                line.meet();
                line.wait_for_the_end();
                store(address + 4, 2);
                is(read::<u32>(address, 2), vec![1, 2]);
            },
            |line| {
                let address = device();
                store(address, 1);
                line.send(export(address));
                line.meet();
                line.vanish();
            },
        );
    }

    #[ours]
    #[unstarted]
    fn a_handle_dies_with_its_memory_or_its_process() {
        pair(
            |line| {
                let [freed, kept]: [CUipcMemHandle; 2] = line.receive();
                is(cuIpcOpenMemHandle_v2(ANY, freed, 1), E::INVALID_HANDLE);
                line.meet();
                line.wait_for_the_end();
                is(cuIpcOpenMemHandle_v2(ANY, kept, 1), E::INVALID_HANDLE);
            },
            |line| {
                let first = device();
                let freed = export(first);
                ok(cuMemFree_v2(first));
                line.send([freed, export(device())]);
                line.meet();
                line.vanish();
            },
        );
    }

    #[ours]
    #[unstarted]
    fn memory_that_is_used_again_opens_beside_its_stale_handle() {
        pair(
            |line| {
                for value in [1, 2] {
                    let address = device();
                    write(address, &[value]);
                    line.send(export(address));
                    line.meet();
                    ok(cuMemFree_v2(address));
                }
            },
            |line| {
                for value in [1, 2] {
                    is(word(open(line.receive())), value);
                    line.meet();
                }
            },
        );
    }

    #[alone]
    fn exporting_loses_no_write_of_running_work() {
        let counters = [G; 8].map(device_of);
        let (census, context, is_done) = (
            kernel(c"census") as u64,
            current() as u64,
            AtomicBool::new(false),
        );
        let count = || {
            ok(cuCtxSetCurrent(context));
            let census = Launch {
                grid: [4, 1, 1],
                block: [32, 1, 1],
                ..launch(census as _)
            };
            let mut rounds = 0;
            while rounds == 0 || !is_done.load(SeqCst) {
                counters
                    .iter()
                    .for_each(|&counter| ok(census.with(&[counter])));
                ok(cuCtxSynchronize());
                rounds += 1;
            }
            rounds
        };
        let rounds: u32 = std::thread::scope(|scope| {
            let counting = scope.spawn(count);
            while word(counters[0]) == 0 {}
            counters.iter().for_each(|&counter| _ = export(counter));
            is_done.store(true, SeqCst);
            counting.join().unwrap()
        });
        is(counters.map(word), [rounds * 128; 8]);
    }

    fn exporting_waits_for_no_stream() {
        let (address, stream) = (device(), stream());
        let gate = Gate::on(stream);
        export(address);
        gate.holds_up(stream);
    }

    fn only_memory_that_asked_for_it_gets_a_descriptor() {
        is(
            attribute(CUdevice_attribute::HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED),
            1,
        );
        let [plain, handle] =
            [properties(Place::DEVICE, 0), shareable(Place::DEVICE)].map(|it| create_with(1, it));
        for (handle, kind, flags) in [
            (plain, DESCRIPTOR, 0),
            (handle, Types::NONE, 0),
            (handle, DESCRIPTOR, 1),
        ] {
            is(
                cuMemExportToShareableHandle(ANY, handle, kind, flags),
                E::INVALID_VALUE,
            );
        }
        let own = map(reserve(1), 1, handle);
        store(own, 3);
        is(ask(A::ALLOWED_HANDLE_TYPES, own), 1);
        let descriptor = export_pages(handle) as u64;
        let imported = [descriptor; 2].map(import_pages);
        let copies = imported.map(|handle| map(reserve(1), 1, handle));
        store(own + 4, 4);
        is(
            copies.map(|copy| read::<u32>(copy, 2)),
            [vec![3, 4], vec![3, 4]],
        );
        is(
            cuMemExportToShareableHandle(ANY, imported[0], DESCRIPTOR, 0),
            E::INVALID_VALUE,
        );
        is(
            cuMemImportFromShareableHandle(ANY, descriptor, Types::NONE),
            E::INVALID_VALUE,
        );
        let file = std::fs::File::open("/dev/null").unwrap().into_raw_fd();
        for descriptor in [file as u64, u64::MAX] {
            is(
                cuMemImportFromShareableHandle(ANY, descriptor, DESCRIPTOR),
                E::UNKNOWN,
            );
        }
    }

    #[unstarted]
    fn a_descriptor_keeps_memory_by_itself() {
        pair(
            |line| {
                let descriptor = line.receive_descriptor();
                line.wait_for_the_end();
                let address = map(reserve(2), 2, import_pages(descriptor));
                // SAFETY: the descriptor is the case's.
                is(unsafe { libc::close(descriptor as c_int) }, 0);
                store(address, 8);
                is([address, address + STEP].map(word), [8, 7]);
            },
            |line| {
                let handle = create_with(2, shareable(Place::DEVICE));
                line.send_descriptor(export_pages(handle));
                let address = map(reserve(2), 2, handle);
                store(address + STEP, 7);
                ok(cuMemUnmap(address, 2 * G));
                ok(cuMemRelease(handle));
            },
        );
    }
);

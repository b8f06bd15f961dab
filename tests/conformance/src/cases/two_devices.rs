//! Two devices at once. These follow CUDA's manual: they have not run on two NVIDIA GPUs.

use super::{boxes::check_rectangle, libraries::*, *};

fn uuid(device: CUdevice) -> [c_char; 16] {
    get::<CUuuid>(|uuid| cuDeviceGetUuid_v2(uuid, device)).bytes
}

/// Makes something in the second device's primary context.
fn on_second<T>(make: impl FnOnce() -> T) -> T {
    ok(cuCtxPushCurrent_v2(get::<CUcontext>(|context| {
        cuDevicePrimaryCtxRetain(context, 1)
    })));
    let made = make();
    ok(cuCtxPopCurrent_v2(NULL));
    made
}

fn second_device_of(size: usize) -> u64 {
    on_second(|| device_of(size))
}

cases!(
    #[two_devices]
    fn devices_have_their_own_identities() {
        holds(uuid(0) != uuid(1));
        let mut address = [0; 16];
        ok(cuDeviceGetPCIBusId(address.as_mut_ptr(), 16, 1));
        is(
            get::<i32>(|device| cuDeviceGetByPCIBusId(device, address.as_ptr())),
            1,
        );
    }

    #[two_devices]
    fn objects_know_their_device() {
        let (stream, memory, device) =
            on_second(|| (stream(), device(), get::<i32>(cuCtxGetDevice)));
        let of_memory = get(|device: *mut i32| {
            cuPointerGetAttribute(device as u64, CUpointer_attribute::DEVICE_ORDINAL, memory)
        });
        is(
            [
                device,
                get(|device| cuStreamGetDevice(stream, device)),
                of_memory,
            ],
            [1; 3],
        );
    }

    #[two_devices]
    #[env("CUDA_VISIBLE_DEVICES", "1")]
    fn a_device_list_renumbers_the_devices() {
        is(get::<i32>(cuDeviceGetCount), 1);
        is(word(device()), 0);
    }

    #[two_devices]
    #[unstarted]
    fn a_device_can_be_chosen_by_uuid() {
        let [other, chosen] = [0, 1].map(|ordinal| {
            in_child(|| {
                ok(cuInit(0));
                uuid(ordinal)
            })
        });
        // AMD's and Intel's UUIDs start alike for like GPUs.
        let differing = (0..16).find(|&index| chosen[index] != other[index]);
        let prefix: String = chosen[..=differing.unwrap().max(3)]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        // SAFETY: no other thread of the worker reads the environment now.
        unsafe { std::env::set_var("CUDA_VISIBLE_DEVICES", format!("GPU-{prefix},0")) };
        ok(cuInit(0));
        is((get::<i32>(cuDeviceGetCount), uuid(0)), (2, chosen));
    }

    #[two_devices]
    fn a_stream_waits_for_another_devices_event_without_blocking_the_host() {
        let (log, waiter) = (Log::new(), non_blocking());
        let (foreign, stream, event) = on_second(|| (Log::new(), non_blocking(), event()));
        let gate = Gate::on(stream);
        foreign.append(stream, 1);
        ok(cuEventRecord(event, stream));
        ok(cuStreamWaitEvent(waiter, event, 0));
        ok(cuMemcpyAsync(log.address, foreign.address, 4, waiter));
        log.append(waiter, 2);
        gate.holds_up(waiter);
        is(log.digits(), 12);
    }

    #[two_devices]
    fn devices_can_take_turns() {
        let shared = pinned();
        let side = || (Log::new(), non_blocking(), untimed_event());
        let sides = [side(), on_second(side)];
        for digit in 1..=8 {
            let ((log, stream, done), (.., other_done)) =
                (&sides[digit % 2], &sides[1 - digit % 2]);
            ok(cuStreamWaitEvent(*stream, *other_done, 0));
            ok(cuMemcpyAsync(log.address, shared, 4, *stream));
            log.append(*stream, digit as u64);
            ok(cuMemcpyAsync(shared, log.address, 4, *stream));
            ok(cuEventRecord(*done, *stream));
        }
        ok(cuEventSynchronize(sides[0].2));
        is(peek(shared), 12_345_678);
    }

    #[two_devices]
    fn events_stay_on_their_device() {
        let (own, foreign) = (recorded(NULL), on_second(|| recorded(NULL)));
        is(cuEventRecord(foreign, NULL), E::INVALID_HANDLE);
        ok(cuEventSynchronize(foreign));
        ok(cuEventSynchronize(own));
        is(cuEventElapsedTime_v2(ANY, own, foreign), E::INVALID_HANDLE);
    }

    #[two_devices]
    fn one_devices_work_does_not_hold_the_other() {
        let log = Log::new();
        let _gate = on_second(|| Gate::on(NULL));
        log.append(NULL, 1);
        is(log.digits(), 1);
    }

    #[two_devices]
    fn copies_reach_the_other_device_from_and_to_anywhere() {
        for other in copies::KINDS.into_iter().chain([second_device_of as _]) {
            for (width, height) in [(7, 5), (1 << 20, 2)] {
                check_rectangle([second_device_of, other], width, height, |copy| {
                    cuMemcpy2D_v2(copy)
                });
                check_rectangle([other, second_device_of], width, height, |copy| {
                    cuMemcpy2D_v2(copy)
                });
            }
        }
    }

    #[two_devices]
    fn sets_reach_the_other_device() {
        let foreign = second_device_of(SIZE);
        ok(cuMemsetD32Async(foreign + 4, 9, 2, stream()));
        is(read::<u32>(foreign, 4), vec![0, 9, 9, 0]);
    }

    #[two_devices]
    fn a_library_has_globals_on_each_device() {
        let ptx = KERNELS.replace(".attribute(.managed)", "");
        let library =
            get(|library| cuLibraryLoadData(library, c_text(&ptx), NULL, NULL, 0, NULL, NULL, 0));
        on_second(|| ok(launch(kernel_of(library, c"bump").cast()).with(&[])));
        is([counter(library), on_second(|| counter(library))], [5, 25]);
    }

    #[two_devices]
    fn kernels_reach_the_other_devices_pinned_and_managed_memory() {
        for address in on_second(|| [pinned(), managed()]) {
            let log = Log::at(address);
            log.append(NULL, 3);
            is(log.digits(), 3);
        }
    }

    #[peers]
    fn kernels_reach_a_peers_memory() {
        let (peer, log) = (on_second(current), Log::at(second_device_of(SIZE)));
        assert_eq!(get::<i32>(|can| cuDeviceCanAccessPeer(can, 0, 1)), 1);
        ok(cuCtxEnablePeerAccess(peer, 0));
        is(
            cuCtxEnablePeerAccess(peer, 0),
            E::PEER_ACCESS_ALREADY_ENABLED,
        );
        log.append(NULL, 4);
        is(log.digits(), 4);
        ok(cuCtxDisablePeerAccess(peer));
        is(cuCtxDisablePeerAccess(peer), E::PEER_ACCESS_NOT_ENABLED);
    }

    #[two_devices]
    #[alone]
    fn a_reset_leaves_the_other_device_alone() {
        let log = Log::new();
        log.append(NULL, 1);
        on_second(device);
        ok(cuDevicePrimaryCtxReset_v2(1));
        log.append(NULL, 2);
        is(log.digits(), 12);
    }
);

/// Asks a forked child, so that this process can still start the driver another way.
fn in_child(ask: impl FnOnce() -> [c_char; 16]) -> [c_char; 16] {
    use std::io::{Read, Write};
    let (mut reader, mut writer) = std::io::pipe().unwrap();
    // SAFETY: the worker's other thread holds no lock that the child needs.
    unsafe {
        if libc::fork() == 0 {
            writer.write_all(&ask().map(|byte| byte as u8)).unwrap();
            libc::_exit(0);
        }
    }
    drop(writer);
    let mut answer = [0; 16];
    reader.read_exact(&mut answer).unwrap();
    answer.map(|byte| byte as c_char)
}

//! Memory that the vendors' runtimes treat specially.

use super::*;

const PAGE: u64 = 4096;

fn device_pointer(host: u64) -> u64 {
    get(|pointer| cuMemHostGetDevicePointer_v2(pointer, host, 0))
}

/// Copies rows from device 1 to device 0 and back, and sets device 0's pinned memory from device 1.
pub fn exchange_between_two_devices() {
    const BYTES: usize = 3000;
    let (near, near_host, bytes) = (device_of(BYTES), pinned(), pattern(BYTES));
    use_device(1);
    let (far, back) = (device_of(BYTES), device_of(BYTES));
    write(far, &bytes);
    ok(cuMemsetD2D16_v2(near_host + 2, 8, 0x0102, 1, 2));
    is([peek(near_host), peek(near_host + 8)], [0x0102_0000; 2]);
    use_device(0);
    ok(cuMemcpy(near, far, BYTES));
    is(read::<u8>(near, BYTES), bytes.clone());
    let rows = CUDA_MEMCPY2D {
        srcMemoryType: CUmemorytype::DEVICE,
        srcDevice: near,
        srcPitch: 100,
        dstMemoryType: CUmemorytype::DEVICE,
        dstDevice: back,
        dstPitch: 100,
        WidthInBytes: 33,
        Height: 30,
        // SAFETY: it is plain data.
        ..unsafe { std::mem::zeroed() }
    };
    ok(cuMemcpy2D_v2(&raw const rows));
    let in_rows = |(index, &byte): (usize, &u8)| if index % 100 < 33 { byte } else { 0 };
    is(
        read::<u8>(back, BYTES),
        bytes.iter().enumerate().map(in_rows).collect(),
    );
}

/// Has device 0 write to memory that device 1 made before it was a peer, and after.
pub fn use_a_peers_old_and_new_memory() {
    use_device(1);
    let (peer, old) = (current(), device());
    use_device(0);
    ok(cuCtxEnablePeerAccess(peer, 0));
    use_device(1);
    let new = get(|address| cuMemAlloc_v2(address, 100 << 20));
    use_device(0);
    for (memory, value) in [(old, 1), (new, 2)] {
        ok(launch(kernel(c"store")).with(&[memory, value]));
        is(word(memory), value as u32);
    }
    exchange_between_two_devices();
}

cases!(
    #[backend("hip ze")]
    #[two_devices]
    fn devices_exchange_rows() {
        exchange_between_two_devices();
    }

    #[backend("hip ze")]
    #[peers]
    fn kernels_and_copies_reach_all_of_a_peers_memory() {
        use_a_peers_old_and_new_memory();
    }

    #[backend("hip ze")]
    fn registered_ranges_can_share_a_page() {
        let pages = pageable_of(5 * PAGE as usize).next_multiple_of(PAGE);
        let ranges = [(pages + 100, 2 * PAGE), (pages + 2 * PAGE + 200, 400)];
        let register = |(start, size)| {
            let mapped = CU_MEMHOSTREGISTER_DEVICEMAP;
            ok(cuMemHostRegister_v2(start, size as usize, mapped));
        };
        ranges.into_iter().for_each(register);
        for (start, size) in ranges {
            let (mapped, bytes) = (device_pointer(start), pattern(size as usize));
            let source = device_of(bytes.len());
            write(source, &bytes);
            ok(cuMemcpyDtoD_v2(mapped, source, bytes.len()));
            is(read::<u8>(start, bytes.len()), bytes);
            ok(launch(kernel(c"store")).with(&[mapped + size - 4, 9]));
            ok(cuMemHostUnregister(start));
            is(peek(start + size - 4), 9);
        }
    }

    #[rig("hip ze")]
    #[two_devices]
    #[alone]
    fn an_allocation_can_exceed_4_gib() {
        const BYTES: u64 = 5 << 30;
        // The Level Zero rig's second GPU has to be asked for this.
        use_device(1);
        let memory = get::<u64>(|address| cuMemAlloc_v2(address, BYTES as usize));
        let last = memory + BYTES - 8;
        ok(launch(kernel(c"store")).with(&[last, 1]));
        ok(cuMemsetD32_v2(last + 4, 2, 1));
        is(read::<u32>(last, 2), vec![1, 2]);
        ok(cuMemFree_v2(memory));
    }

    #[rig("hip ze")]
    #[two_devices]
    #[env("ZLUDA_LOG", "zluda_core=warn")]
    fn the_log_says_what_a_misused_pointer_is() {
        let (unknown, host) = (pageable(), pinned());
        let free = |address| is(cuMemFree_v2(address), E::INVALID_VALUE);
        says(&["unknown to the driver"], || free(unknown));
        says(&["unknown to the driver"], || {
            is(cuMemsetD8_v2(unknown, 0, 1), E::INVALID_VALUE);
        });
        says(&["not device memory"], || free(host));
        use_device(1);
        let foreign = device();
        use_device(0);
        let store = launch(kernel(c"store"));
        says(&["argument 0", "memory of another device"], || {
            ok(store.with(&[foreign, 1]));
        });
    }
);

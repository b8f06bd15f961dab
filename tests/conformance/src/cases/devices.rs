//! Devices and their attributes.

use super::*;
use CUdevice_attribute as A;

const ABSENT: CUdevice = 99;

cases!(
    fn atomic_capabilities_are_asked_by_operation() {
        let ask = |operation, count, device| {
            cuDeviceGetHostAtomicCapabilities(ANY, &CUatomicOperation(operation), count, device)
        };
        is(
            [ask(0, 1, 0), ask(13, 1, 0), ask(0, 0, 0), ask(0, 1, 99)],
            [
                E::SUCCESS,
                E::INVALID_VALUE,
                E::INVALID_VALUE,
                E::INVALID_DEVICE,
            ],
        );
        is(
            cuDeviceGetP2PAtomicCapabilities(ANY, &CUatomicOperation(0), 1, 0, 0),
            E::INVALID_DEVICE,
        );
    }

    fn ordinals_outside_the_count_are_invalid() {
        is(get::<i32>(|device| cuDeviceGet(device, 0)), 0);
        is(cuDeviceGet(ANY, -1), E::INVALID_DEVICE);
        is(
            cuDeviceGet(ANY, get::<i32>(cuDeviceGetCount)),
            E::INVALID_DEVICE,
        );
    }

    fn queries_refuse_an_absent_device() {
        is(cuDeviceGetName(ANY, 16, ABSENT), E::INVALID_DEVICE);
        is(cuDeviceGetUuid_v2(ANY, ABSENT), E::INVALID_DEVICE);
        is(cuDeviceTotalMem_v2(ANY, ABSENT), E::INVALID_DEVICE);
        is(
            cuDeviceGetAttribute(ANY, A::WARP_SIZE, ABSENT),
            E::INVALID_DEVICE,
        );
        is(
            cuDeviceComputeCapability(ANY, ANY, ABSENT),
            E::INVALID_DEVICE,
        );
        is(cuDeviceGetPCIBusId(ANY, 16, ABSENT), E::INVALID_DEVICE);
        is(cuDeviceCanAccessPeer(ANY, 0, ABSENT), E::INVALID_DEVICE);
    }

    fn queries_refuse_a_null_result() {
        is(cuDeviceGetCount(NULL), E::INVALID_VALUE);
        is(cuDeviceGet(NULL, 0), E::INVALID_VALUE);
        is(cuDeviceGetName(NULL, 16, 0), E::INVALID_VALUE);
        is(cuDeviceGetUuid_v2(NULL, 0), E::INVALID_VALUE);
        is(cuDeviceTotalMem_v2(NULL, 0), E::INVALID_VALUE);
        is(
            cuDeviceGetAttribute(NULL, A::WARP_SIZE, ABSENT),
            E::INVALID_VALUE,
        );
    }

    fn a_name_is_cut_to_its_buffer() {
        let mut short = [1; 6];
        ok(cuDeviceGetName(short.as_mut_ptr(), 4, 0));
        is(text(short.as_ptr()).as_str(), &device_name(0)[..3]);
        is(short[4], 1);
    }

    fn every_attribute_of_cuda_13_answers() {
        for id in 1..=A::ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED.0 {
            is((id, cuDeviceGetAttribute(ANY, A(id), 0)), (id, E::SUCCESS));
        }
    }

    fn unknown_attributes_are_invalid() {
        is(cuDeviceGetAttribute(ANY, A(0), 0), E::INVALID_VALUE);
        is(cuDeviceGetAttribute(ANY, A(999), 0), E::INVALID_VALUE);
    }

    fn launch_limits_are_those_of_every_recent_gpu() {
        is(
            [A::WARP_SIZE, A::MAX_THREADS_PER_BLOCK].map(attribute),
            [32, 1024],
        );
        is(
            [A::MAX_BLOCK_DIM_X, A::MAX_BLOCK_DIM_Y, A::MAX_BLOCK_DIM_Z].map(attribute),
            [1024, 1024, 64],
        );
        is(
            [A::MAX_GRID_DIM_X, A::MAX_GRID_DIM_Y, A::MAX_GRID_DIM_Z].map(attribute),
            [i32::MAX, 65535, 65535],
        );
        is(
            [A::TOTAL_CONSTANT_MEMORY, A::MAX_REGISTERS_PER_BLOCK].map(attribute),
            [65536; 2],
        );
    }

    fn a_block_can_have_48_kib_of_shared_memory() {
        is(attribute(A::MAX_SHARED_MEMORY_PER_BLOCK), 48 << 10);
    }

    fn everyday_features_are_present() {
        let features = [
            A::UNIFIED_ADDRESSING,
            A::CAN_MAP_HOST_MEMORY,
            A::MANAGED_MEMORY,
            A::CONCURRENT_KERNELS,
        ];
        is(features.map(attribute), [1; 4]);
        holds(
            [A::MULTIPROCESSOR_COUNT, A::CLOCK_RATE, A::L2_CACHE_SIZE]
                .map(attribute)
                .iter()
                .all(|&value| value > 0),
        );
    }

    fn the_old_queries_agree_with_the_attributes() {
        let capability =
            get2::<i32, i32>(|major, minor| cuDeviceComputeCapability(major, minor, 0));
        is(
            capability,
            (
                attribute(A::COMPUTE_CAPABILITY_MAJOR),
                attribute(A::COMPUTE_CAPABILITY_MINOR),
            ),
        );
        let properties: CUdevprop = get(|properties| cuDeviceGetProperties(properties, 0));
        is(properties.maxThreadsDim, [1024, 1024, 64]);
        is(
            properties.sharedMemPerBlock,
            attribute(A::MAX_SHARED_MEMORY_PER_BLOCK),
        );
        is(properties.clockRate, attribute(A::CLOCK_RATE));
    }

    fn both_uuid_queries_agree() {
        let uuid = get::<CUuuid>(|uuid| cuDeviceGetUuid_v2(uuid, 0)).bytes;
        is(get::<CUuuid>(|uuid| cuDeviceGetUuid(uuid, 0)).bytes, uuid);
        holds(uuid != [0; 16]);
    }

    fn a_pci_address_leads_back_to_its_device() {
        let mut buffer = [0; 16];
        ok(cuDeviceGetPCIBusId(buffer.as_mut_ptr(), 16, 0));
        let full = text(buffer.as_ptr());
        let [domain, bus, device] =
            [A::PCI_DOMAIN_ID, A::PCI_BUS_ID, A::PCI_DEVICE_ID].map(attribute);
        is(
            full.to_lowercase(),
            format!("{domain:04x}:{bus:02x}:{device:02x}.0"),
        );
        for form in [&full, full.trim_end_matches(".0")] {
            is(
                get::<i32>(|device| cuDeviceGetByPCIBusId(device, c_text(form))),
                0,
            );
        }
    }

    fn bad_pci_addresses_are_refused() {
        is(
            cuDeviceGetByPCIBusId(ANY, c"0000:ee:1f.0"),
            E::INVALID_DEVICE,
        );
        is(cuDeviceGetByPCIBusId(ANY, c"junk"), E::INVALID_VALUE);
        is(cuDeviceGetPCIBusId(ANY, 5, 0), E::INVALID_VALUE);
    }

    fn a_device_is_not_its_own_peer() {
        is(get::<i32>(|can| cuDeviceCanAccessPeer(can, 0, 0)), 0);
        is(
            cuDeviceGetP2PAttribute(ANY, CUdevice_P2PAttribute::ACCESS_SUPPORTED, 0, 0),
            E::INVALID_DEVICE,
        );
    }
);

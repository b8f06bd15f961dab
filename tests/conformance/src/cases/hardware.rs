//! Questions about parts of hardware, and launches on several devices.

use super::{graphs::*, pools::location, *};

const SM: CUdevResourceType = CUdevResourceType::SM;

#[track_caller]
fn multiprocessors(ask: impl FnOnce(*mut CUdevResource) -> CUresult) -> i32 {
    // SAFETY: the resource is of that type.
    unsafe { get(ask).__bindgen_anon_1.sm.smCount as i32 }
}

fn one_thread() -> CUlaunchConfig {
    let one = 1;
    CUlaunchConfig {
        gridDimX: one,
        gridDimY: one,
        gridDimZ: one,
        blockDimX: one,
        blockDimY: one,
        blockDimZ: one,
        ..zeros()
    }
}

/// Appends a digit, in the current context.
fn part(stream: CUstream, log: u64, digit: u64) -> CUDA_LAUNCH_PARAMS {
    let node = kernel_params(kernel(c"append"), &[log, digit]);
    CUDA_LAUNCH_PARAMS {
        function: node.func,
        gridDimX: 1,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: 1,
        blockDimY: 1,
        blockDimZ: 1,
        sharedMemBytes: 0,
        hStream: stream,
        kernelParams: node.kernelParams,
    }
}

fn launch_all(parts: &[CUDA_LAUNCH_PARAMS], flags: u32) -> CUresult {
    cuLaunchCooperativeKernelMultiDevice(address(parts), parts.len() as u32, flags)
}

cases!(
    fn a_device_lists_its_multiprocessors() {
        let count = attribute(CUdevice_attribute::MULTIPROCESSOR_COUNT);
        is(
            multiprocessors(|resource| cuDeviceGetDevResource(0, resource, SM)),
            count,
        );
        is(cuDeviceGetDevResource(77, ANY, SM), E::INVALID_DEVICE);
        is(cuDeviceGetDevResource(0, NULL, SM), E::INVALID_VALUE);
        is(
            cuDeviceGetDevResource(0, ANY, CUdevResourceType::INVALID),
            E::INVALID_RESOURCE_TYPE,
        );
    }

    #[ours]
    fn a_stream_has_all_multiprocessors() {
        let count = attribute(CUdevice_attribute::MULTIPROCESSOR_COUNT);
        is(
            multiprocessors(|resource| cuStreamGetDevResource(stream(), resource, SM)),
            count,
        );
    }

    fn linux_has_no_luid() {
        is(cuDeviceGetLuid(ANY, ANY, 0), E::NOT_SUPPORTED);
        is(cuDeviceGetLuid(ANY, ANY, 77), E::INVALID_DEVICE);
        is(cuDeviceGetLuid(NULL, ANY, 0), E::INVALID_VALUE);
        is(
            cuProfilerInitialize(c"in", c"out", zeros::<CUoutput_mode>()),
            E::NOT_SUPPORTED,
        );
    }

    #[ours]
    fn a_device_is_in_no_clique() {
        is(get::<usize>(|count| cuDeviceGetCliqueCount(count, 0)), 0);
        let mut count = 4;
        ok(cuDeviceGetCliqueInfo(ANY, &mut count, 0));
        is(count, 0);
    }

    fn a_flush_of_remote_writes_checks_its_scope() {
        let flush = |(target, scope)| {
            cuFlushGPUDirectRDMAWrites(
                CUflushGPUDirectRDMAWritesTarget(target),
                CUflushGPUDirectRDMAWritesScope(scope),
            )
        };
        is([(0, 100), (0, 200)].map(flush), [E::SUCCESS; 2]);
        is([(0, 0), (1, 100)].map(flush), [E::INVALID_VALUE; 2]);
    }

    fn a_plain_function_is_not_unified() {
        let library: CUlibrary = get(|library| {
            cuLibraryLoadData(library, c_text(KERNELS), NULL, NULL, 0, NULL, NULL, 0)
        });
        holds(matches!(
            cuLibraryGetUnifiedFunction(ANY, library, c"helper"),
            E::NOT_FOUND | E::INVALID_VALUE
        ));
        is(
            cuLibraryGetUnifiedFunction(ANY, library, NULL),
            E::INVALID_VALUE,
        );
        is(
            cuLibraryGetUnifiedFunction(ANY, NULL, c"helper"),
            E::INVALID_HANDLE,
        );
    }

    fn clusters_are_as_large_as_the_device_says() {
        let (function, mut config) = (kernel(c"empty"), one_thread());
        let largest: i32 = get(|size| cuOccupancyMaxPotentialClusterSize(size, function, &config));
        is(
            largest > 1,
            attribute(CUdevice_attribute::CLUSTER_LAUNCH) == 1,
        );
        is(
            get::<i32>(|count| cuOccupancyMaxActiveClusters(count, function, &config)),
            0,
        );
        let mut size = CUlaunchAttribute {
            id: CUlaunchAttributeID::CLUSTER_DIMENSION,
            ..zeros()
        };
        (
            size.value.clusterDim.x,
            size.value.clusterDim.y,
            size.value.clusterDim.z,
        ) = (1, 1, 1);
        (config.attrs, config.numAttrs) = (&raw mut size, 1);
        holds(get::<i32>(|count| cuOccupancyMaxActiveClusters(count, function, &config)) > 0);
    }

    #[ours]
    fn managed_memory_is_where_it_was_prefetched_to() {
        use CUmemLocationType as Place;
        let (start, half) = (managed_of(2 << 16), 1 << 16);
        ok(cuMemPrefetchAsync_v2(
            start + half as u64,
            half,
            location(Place::DEVICE, 0),
            0,
            NULL,
        ));
        let places: [CUmemLocation; 2] = get(|places: *mut [_; 2]| {
            cuMemGetLocationInfo(start, 2 * half, half, 0, places.cast())
        });
        is(
            places.map(|place| place.type_),
            [Place::HOST, Place::DEVICE],
        );
        for (start, summary, sampling) in [(start, 0, 0), (start, 8, 16), (device(), 8, 0)] {
            is(
                cuMemGetLocationInfo(start, 64, summary, sampling, ANY),
                E::INVALID_VALUE,
            );
        }
    }

    fn a_launch_on_several_devices_may_have_one() {
        is(
            attribute(CUdevice_attribute::COOPERATIVE_MULTI_DEVICE_LAUNCH),
            1,
        );
        let log = Log::new();
        let good = part(stream(), log.address, 4);
        for (parts, flags) in [(&[][..], 0), (&[good], 4), (&[good, good], 0)] {
            is(launch_all(parts, flags), E::INVALID_VALUE);
        }
        is(
            launch_all(
                &[CUDA_LAUNCH_PARAMS {
                    hStream: PER_THREAD,
                    ..good
                }],
                0,
            ),
            E::INVALID_HANDLE,
        );
        ok(launch_all(&[good], 0));
        ok(launch_all(&[good], 3));
        is(log.digits(), 44);
    }

    #[two_devices]
    fn a_launch_on_several_devices_waits_for_all_their_streams() {
        let (own, log) = (stream(), Log::new());
        let (_context, other) = Context::with(1, || part(stream(), device(), 2));
        let parts = [part(own, log.address, 1), other];
        let gate = Gate::on(other.hStream);
        ok(launch_all(&parts, 0));
        gate.holds_up(own);
        is(log.digits(), 1);
    }
);

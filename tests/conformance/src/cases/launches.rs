//! Grids, blocks, shared memory and launch attributes.

use super::*;
use CUfunction_attribute as A;
use CUlaunchAttributeID as Id;

#[track_caller]
fn check_census(grid: [u32; 3], block: [u32; 3]) {
    let memory = device();
    ok(Launch {
        grid,
        block,
        ..launch(kernel(c"census"))
    }
    .with(&[memory]));
    let sizes = [block, grid].concat();
    let highest = sizes.iter().map(|size| size - 1);
    is(
        read::<u32>(memory, 7),
        [sizes.iter().product()]
            .into_iter()
            .chain(highest)
            .collect(),
    );
}

#[track_caller]
fn check_shared_memory(function: CUfunction, shared: u32) {
    let memory = device();
    ok(Launch {
        shared,
        ..launch(function)
    }
    .with(&[memory]));
    is(read::<u32>(memory, 3), vec![1, 2, shared]);
}

pub fn extended(launch: Launch, attributes: &[(Id, u64)], arguments: &[u64]) -> CUresult {
    let attribute = |&(id, value): &(Id, u64)| [id.0.into(), value, 0, 0, 0, 0, 0, 0, 0];
    let attributes: Vec<[u64; 9]> = attributes.iter().map(attribute).collect();
    let config = CUlaunchConfig {
        gridDimX: launch.grid[0],
        gridDimY: launch.grid[1],
        gridDimZ: launch.grid[2],
        blockDimX: launch.block[0],
        blockDimY: launch.block[1],
        blockDimZ: launch.block[2],
        sharedMemBytes: launch.shared,
        hStream: launch.stream,
        attrs: address(&attributes[..]) as _,
        numAttrs: attributes.len() as u32,
    };
    let pointers: Vec<_> = arguments.iter().map(address).collect();
    cuLaunchKernelEx(&config, launch.function, address(&pointers[..]), NULL)
}

cases!(
    fn one_thread_runs() {
        check_census([1, 1, 1], [1, 1, 1]);
    }

    fn every_thread_of_three_dimensions_runs() {
        check_census([3, 4, 5], [7, 3, 2]);
    }

    fn the_largest_blocks_run() {
        for block in [[1024, 1, 1], [1, 1024, 1], [4, 4, 64]] {
            check_census([2, 1, 1], block);
        }
    }

    fn the_longest_grids_run() {
        for grid in [[200_000, 1, 1], [1, 65535, 1], [1, 1, 65535]] {
            check_census(grid, [1, 1, 1]);
        }
    }

    fn empty_and_oversized_grids_are_refused() {
        let empty = launch(kernel(c"empty"));
        for grid in [
            [0, 1, 1],
            [1, 0, 1],
            [1, 1, 0],
            [1 << 31, 1, 1],
            [1, 65536, 1],
            [1, 1, 65536],
        ] {
            is(Launch { grid, ..empty }.with(&[]), E::INVALID_VALUE);
        }
        ok(cuCtxSynchronize());
    }

    fn empty_and_oversized_blocks_are_refused() {
        let empty = launch(kernel(c"empty"));
        for block in [
            [0, 1, 1],
            [1, 1, 0],
            [1025, 1, 1],
            [1, 1, 65],
            [32, 33, 1],
            [65536, 65536, 1],
        ] {
            is(Launch { block, ..empty }.with(&[]), E::INVALID_VALUE);
        }
    }

    fn a_kernels_bound_limits_the_threads_not_the_shape() {
        let bounded = launch(kernel(c"at_most_128"));
        ok(Launch {
            block: [1, 128, 1],
            ..bounded
        }
        .with(&[]));
        is(
            Launch {
                block: [129, 1, 1],
                ..bounded
            }
            .with(&[]),
            E::INVALID_VALUE,
        );
    }

    fn a_required_shape_must_be_matched() {
        let (exact, memory) = (launch(kernel(c"exactly_32x2")), device());
        ok(Launch {
            block: [32, 2, 1],
            ..exact
        }
        .with(&[memory]));
        is(
            Launch {
                block: [64, 1, 1],
                ..exact
            }
            .with(&[memory]),
            E::INVALID_VALUE,
        );
        is(word(memory), 64);
    }

    fn a_block_of_one_stands_for_the_required_shape() {
        let memory = device();
        ok(launch(kernel(c"exactly_32x2")).with(&[memory]));
        is(word(memory), 64);
    }

    fn a_null_function_is_an_invalid_handle() {
        is(
            Launch {
                grid: [0; 3],
                ..launch(std::ptr::null_mut())
            }
            .with(&[]),
            E::INVALID_HANDLE,
        );
    }

    fn a_function_runs_only_on_streams_of_its_context() {
        let (_other, (foreign, foreign_stream)) = Context::with(0, || (kernel(c"empty"), stream()));
        is(launch(foreign).with(&[]), E::INVALID_HANDLE);
        is(
            launch(kernel(c"empty")).on(foreign_stream).with(&[]),
            E::INVALID_HANDLE,
        );
        ok(launch(foreign).on(foreign_stream).with(&[]));
    }

    fn a_launch_returns_before_its_kernel_runs() {
        let (log, stream) = (Log::at(pinned()), stream());
        let gate = Gate::on(stream);
        log.append(stream, 1);
        settle();
        is(peek(log.address), 0);
        drop(gate);
        is(log.digits(), 1);
    }

    fn a_kernel_starts_without_any_further_call() {
        let log = Log::at(pinned());
        log.append(stream(), 1);
        while peek(log.address) == 0 {}
        is(log.digits(), 1);
    }

    fn thousands_of_launches_can_be_queued() {
        let (census, memory) = (launch(kernel(c"census")).on(stream()), device());
        (0..5000).for_each(|_| ok(census.with(&[memory])));
        is(word(memory), 5000);
    }

    fn dynamic_shared_memory_follows_static() {
        let function = kernel(c"shared_memory");
        for size in [4, 1000, 16 << 10, 4] {
            check_shared_memory(function, size);
        }
    }

    fn static_and_dynamic_shared_memory_share_the_default_limit() {
        let function = kernel(c"shared_memory");
        let room = attribute(CUdevice_attribute::MAX_SHARED_MEMORY_PER_BLOCK) as u32 - 1024;
        check_shared_memory(function, room);
        is(
            Launch {
                shared: room + 1,
                ..launch(function)
            }
            .with(&[device()]),
            E::INVALID_VALUE,
        );
        is(
            Launch {
                shared: u32::MAX,
                ..launch(function)
            }
            .with(&[device()]),
            E::INVALID_VALUE,
        );
    }

    fn a_kernel_can_opt_in_to_all_shared_memory() {
        let function = kernel(c"shared_memory");
        let room = attribute(CUdevice_attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - 1024;
        is(
            cuFuncSetAttribute(function, A::MAX_DYNAMIC_SHARED_SIZE_BYTES, room + 1),
            E::INVALID_VALUE,
        );
        ok(cuFuncSetAttribute(
            function,
            A::MAX_DYNAMIC_SHARED_SIZE_BYTES,
            room,
        ));
        check_shared_memory(function, room as u32);
    }

    fn a_kernel_can_lower_its_shared_memory_limit() {
        let function = kernel(c"shared_memory");
        ok(cuFuncSetAttribute(
            function,
            A::MAX_DYNAMIC_SHARED_SIZE_BYTES,
            100,
        ));
        check_shared_memory(function, 100);
        is(
            Launch {
                shared: 104,
                ..launch(function)
            }
            .with(&[device()]),
            E::INVALID_VALUE,
        );
    }

    fn an_extended_launch_takes_its_shape_and_stream_from_the_config() {
        let (census, memory, stream) = (launch(kernel(c"census")), device(), non_blocking());
        let gate = Gate::on(stream);
        ok(extended(
            Launch {
                grid: [2, 3, 4],
                block: [5, 6, 7],
                stream,
                ..census
            },
            &[],
            &[memory],
        ));
        is(word(memory), 0);
        gate.holds_up(stream);
        is(read::<u32>(memory, 7), vec![5040, 4, 5, 6, 1, 2, 3]);
    }

    fn an_extended_launch_accepts_hints() {
        let (store, memory) = (launch(kernel(c"store")), device());
        let hints = [
            (Id::IGNORE, 99),
            (Id::COOPERATIVE, 0),
            (Id::PRIORITY, u64::MAX),
            (Id::PROGRAMMATIC_STREAM_SERIALIZATION, 1),
            (Id::PREFERRED_SHARED_MEMORY_CARVEOUT, 50),
        ];
        ok(extended(store, &hints, &[memory, 3]));
        is(word(memory), 3);
    }

    fn an_extended_launch_refuses_bad_attributes() {
        let empty = launch(kernel(c"empty"));
        is(
            cuLaunchKernelEx(NULL, empty.function, NULL, NULL),
            E::INVALID_VALUE,
        );
        for bad in [
            (Id(99), 0),
            (Id::SYNCHRONIZATION_POLICY, 1),
            (Id::PREFERRED_SHARED_MEMORY_CARVEOUT, 500),
        ] {
            is(extended(empty, &[bad], &[]), E::INVALID_VALUE);
        }
        is(
            extended(empty, &[(Id::LAUNCH_COMPLETION_EVENT, 0)], &[]),
            E::INVALID_HANDLE,
        );
    }

    fn an_extended_launch_records_its_completion_event() {
        let (empty, event) = (launch(kernel(c"empty")).on(stream()), untimed_event());
        let gate = Gate::on(empty.stream);
        ok(extended(
            empty,
            &[(Id::LAUNCH_COMPLETION_EVENT, event as u64)],
            &[],
        ));
        gate.blocks(|| cuEventSynchronize(event));
    }
);

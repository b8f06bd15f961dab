//! Blocks that wait for each other.

use super::{launches::extended, *};
use CUdevice_attribute as A;

pub fn cooperating(name: &std::ffi::CStr) -> Launch {
    launch(function(module_of(include_str!("cooperation.ptx")), name))
}

fn cooperatively(launch: Launch, argument: u64) -> CUresult {
    let (
        Launch {
            function,
            shared,
            stream,
            ..
        },
        [gx, gy, gz],
        [bx, by, bz],
    ) = (launch, launch.grid, launch.block);
    let params = [address(&argument)];
    cuLaunchCooperativeKernel(
        function,
        gx,
        gy,
        gz,
        bx,
        by,
        bz,
        shared,
        stream,
        address(&params),
    )
}

/// The launch with as many blocks as occupancy promises.
pub fn filling(launch: Launch, threads: u32, shared: u32) -> Launch {
    let each: i32 = get(|blocks| {
        cuOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks,
            launch.function,
            threads as i32,
            shared as usize,
        )
    });
    assert!(each > 0);
    Launch {
        grid: [(each * attribute(A::MULTIPROCESSOR_COUNT)) as u32, 1, 1],
        block: [threads, 1, 1],
        shared,
        ..launch
    }
}

#[track_caller]
pub fn check_met(
    memory: u64,
    Launch {
        grid: [blocks, ..], ..
    }: Launch,
) {
    is(
        read::<u32>(memory, 2),
        vec![3 * blocks, 6 * blocks * blocks],
    );
}

cases!(
    fn only_a_cooperative_launch_brings_a_workspace() {
        let _context = Context::on(0);
        is(attribute(A::COOPERATIVE_LAUNCH), 1);
        let (workspace, memory) = (cooperating(c"workspace"), device());
        ok(workspace.with(&[memory]));
        is(read::<u64>(memory, 1), vec![0]);
        ok(cooperatively(workspace, memory));
        holds(read::<u64>(memory, 1) != [0]);
    }

    fn the_grid_that_occupancy_promises_meets_and_no_larger_one_starts() {
        let meet = cooperating(c"meet");
        for (threads, shared) in [(32, 0), (256, 0), (256, 48 << 10), (1024, 0)] {
            let (mut full, memory) = (filling(meet, threads, shared), device());
            ok(cooperatively(full, memory));
            check_met(memory, full);
            full.grid[0] += 1;
            is(cooperatively(full, memory), E::COOPERATIVE_LAUNCH_TOO_LARGE);
        }
    }

    fn the_limit_holds_for_any_kernel_and_any_axis() {
        let (mut full, memory) = (filling(cooperating(c"workspace"), 1024, 0), device());
        ok(cooperatively(full, memory));
        full.grid[2] = 2;
        is(cooperatively(full, memory), E::COOPERATIVE_LAUNCH_TOO_LARGE);
        full.block[0] = 1025;
        is(cooperatively(full, memory), E::INVALID_VALUE);
    }

    fn an_attribute_makes_a_launch_cooperative() {
        let (mut full, memory) = (filling(cooperating(c"meet"), 512, 0), device());
        let attributes = [(CUlaunchAttributeID::COOPERATIVE, 1)];
        ok(extended(full, &attributes, &[memory]));
        check_met(memory, full);
        full.grid[0] += 1;
        is(
            extended(full, &attributes, &[memory]),
            E::COOPERATIVE_LAUNCH_TOO_LARGE,
        );
    }

    fn full_grids_in_several_streams_all_end() {
        let full = filling(cooperating(c"meet"), 512, 0);
        let runs = [(); 3].map(|()| (stream(), device()));
        for (stream, memory) in runs {
            ok(cooperatively(full.on(stream), memory));
        }
        for (_, memory) in runs {
            check_met(memory, full);
        }
    }

    #[ours]
    fn the_device_runtimes_barrier_is_built_in() {
        let module = module_of(&format!(
            "{PTX_HEADER}.extern .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope);
            .extern .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags);
            .visible .entry count(.param .u64 out) {{
                .reg .b64 at, handle;
                .reg .b32 seen;
                ld.param.u64 at, [out];
                red.add.u32 [at], 1;
                call (handle), cudaCGGetIntrinsicHandle, (1);
                call (seen), cudaCGSynchronize, (handle, 0);
                ld.u32 seen, [at];
                red.add.u32 [at+4], seen;
            }}"
        ));
        let (full, memory) = (filling(launch(function(module, c"count")), 64, 0), device());
        ok(cooperatively(full, memory));
        let threads = 64 * full.grid[0];
        is(
            read::<u32>(memory, 2),
            vec![threads, threads.wrapping_mul(threads)],
        );
    }

    fn a_block_may_wait_for_the_one_before() {
        const BLOCKS: u32 = 6000;
        let memory = device_of(4 * (BLOCKS as usize + 1));
        write(memory, &[1u32]);
        let relay = Launch {
            grid: [BLOCKS / 3, 3, 1],
            block: [32, 1, 1],
            ..cooperating(c"relay")
        };
        ok(relay.with(&[memory]));
        is(word(memory + 4 * u64::from(BLOCKS)), BLOCKS + 1);
    }
);

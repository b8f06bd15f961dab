//! Shows that a warm launch makes no heap allocation, from the exported function to the queue.
//! It runs on the backend that the environment chooses.

use crate::entry::*;
use cuda_types::*;
use std::ptr::null_mut;

/// Has a hidden parameter for its variable, and more arguments than fit in push constants.
const PTX: &std::ffi::CStr = c"
    .version 7.0 .target sm_70 .address_size 64
    .global .u32 total;
    .entry add(.param .u32 amount, .param .align 4 .b8 ballast[2000]) {
        .reg .u32 r;
        ld.param.u32 r, [amount];
        red.global.add.u32 [total], r;
    }";

const LAUNCHES_PER_ROUND: u32 = 100;

fn ok(result: CUresult) {
    assert_eq!(result, CUresult::SUCCESS);
}

fn made<T: Default>(make: impl FnOnce(*mut T) -> CUresult) -> T {
    let mut value = T::default();
    ok(make(&mut value));
    value
}

/// The allocations that launches make while a host function holds their stream, so that the queue
/// gets equally deep in each round.
unsafe fn allocations_in_a_round(stream: CUstream, launch: &dyn Fn(CUstream) -> CUresult) -> u64 {
    static GATE: std::sync::Mutex<()> = std::sync::Mutex::new(());
    extern "C" fn pass_the_gate(_: *mut c_void) {
        drop(GATE.lock());
    }
    let closed = GATE.lock();
    // SAFETY: the function takes no data.
    ok(unsafe { cuLaunchHostFunc(stream, Some(pass_the_gate), null_mut()) });
    let round = || (0..LAUNCHES_PER_ROUND).for_each(|_| ok(launch(stream)));
    let count = allocation_counter::measure(round).count_total;
    drop(closed);
    // SAFETY: it takes no arguments.
    ok(unsafe { cuCtxSynchronize() });
    count
}

#[test]
fn a_warm_launch_allocates_nothing() {
    let mut arguments = [1u32; 501];
    let mut size = size_of_val(&arguments);
    let start = arguments.as_mut_ptr().cast::<c_void>();
    let mut pointers = [start, start.wrapping_byte_add(4)];
    let mut extra = [
        CU_LAUNCH_PARAM_BUFFER_POINTER as _,
        start,
        CU_LAUNCH_PARAM_BUFFER_SIZE as _,
        (&raw mut size).cast(),
        null_mut(),
    ];
    let (pointers, extra) = (pointers.as_mut_ptr(), extra.as_mut_ptr());

    // SAFETY: the calls follow CUDA's manual.
    unsafe {
        ok(cuInit(0));
        made(|context| cuCtxCreate_v2(context, 0, 0));
        let library = made(|library| {
            cuLibraryLoadData(
                library,
                PTX.as_ptr().cast(),
                null_mut(),
                null_mut(),
                0,
                null_mut(),
                null_mut(),
                0,
            )
        });
        let kernel = made(|kernel| cuLibraryGetKernel(kernel, library, c"add".as_ptr()));
        let function = made(|function| cuKernelGetFunction(function, kernel));
        let [blocking, non_blocking] =
            [0, 1].map(|flags| made(|stream| cuStreamCreate(stream, flags)));
        let config = |stream| CUlaunchConfig {
            gridDimX: 1,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: 1,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 64,
            hStream: stream,
            attrs: null_mut(),
            numAttrs: 0,
        };
        let forms: [&dyn Fn(CUstream) -> CUresult; 3] = [
            &|stream| cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, pointers, null_mut()),
            &|stream| {
                cuLaunchKernel(
                    kernel.cast(),
                    1,
                    1,
                    1,
                    1,
                    1,
                    1,
                    0,
                    stream,
                    null_mut(),
                    extra,
                )
            },
            &|stream| cuLaunchKernelEx(&config(stream), kernel.cast(), pointers, null_mut()),
        ];
        assert!(
            allocations_in_a_round(null_mut(), forms[0]) > 0,
            "a first launch is counted"
        );

        let mut rounds = 1;
        for stream in [
            null_mut(),
            CU_STREAM_PER_THREAD as _,
            blocking,
            non_blocking,
        ] {
            for launch in forms {
                allocations_in_a_round(stream, launch);
                assert_eq!(allocations_in_a_round(stream, launch), 0);
                // These go straight to the device, where the backend allows that.
                let unheld = || {
                    let round = || (0..LAUNCHES_PER_ROUND).for_each(|_| ok(launch(stream)));
                    let count = allocation_counter::measure(round).count_total;
                    ok(cuCtxSynchronize());
                    count
                };
                unheld();
                assert_eq!(unheld(), 0);
                rounds += 4;
            }
        }
        let total = made(|total| cuLibraryGetGlobal(total, null_mut(), library, c"total".as_ptr()));
        assert_eq!(
            made(|sum: *mut u32| cuMemcpyDtoH_v2(sum.cast(), total, 4)),
            rounds * LAUNCHES_PER_ROUND
        );
    }
}

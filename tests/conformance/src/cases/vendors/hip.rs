//! The HIP backend.

use super::*;

const LAUNCH: &str = "hipModuleLaunchKernel";
const SET_DEVICE: &str = "hipSetDevice";
const ROCM_7: &str = "libamdhip64.so.7";

/// Puts `hip_7.c` in front of the rig's runtime.
fn install_rocm_7() -> Installation {
    let folder = format!("{}/lib", env::var("ROCM_PATH").unwrap());
    let options = [
        "-Wl,--no-as-needed".into(),
        format!("{folder}/libamdhip64.so.6"),
        format!("-Wl,-rpath,{folder}"),
    ];
    let installation = Installation::of(ROCM_7, include_str!("hip_7.c"), &options);
    set_variable("ROCM_PATH", &installation.0);
    installation
}

fn start_rocm_7() {
    let _installation = install_rocm_7();
    start();
}

fn answer(function: &str, code: u32) {
    set_variable("HIP_ANSWER", format!("{function}={code}"));
}

fn device_0_is_the_rigs_second() -> bool {
    attribute(CUdevice_attribute::PCI_BUS_ID) == 2
}

/// A log on each of two devices, with its context.
fn warm_logs() -> [(CUcontext, Log); 2] {
    [0, 1].map(|ordinal| {
        use_device(ordinal);
        let log = Log::new();
        log.append(NULL, 1);
        (current(), log)
    })
}

cases!(
    #[backend("hip")]
    #[two_devices]
    #[env("ZLUDA_LOG", "zluda_hip=trace")]
    fn a_warm_launch_is_one_call_on_any_device_and_stream() {
        for ordinal in 0..2 {
            use_device(ordinal);
            let log = Log::new();
            for stream in [LEGACY, PER_THREAD, stream(), non_blocking()] {
                log.append(stream, 0);
                let calls = calls_of(|| (0..100).for_each(|_| log.append(stream, 0)));
                is(calls, vec![LAUNCH.to_owned(); 100]);
            }
        }
    }

    #[rig("hip")]
    #[env("ZLUDA_LOG", "zluda_hip=trace")]
    fn one_device_setting_serves_all_objects_of_two_devices() {
        let calls = calls_of(memory::exchange_between_two_devices);
        is(count(&calls, SET_DEVICE), 1);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_LOG", "zluda_hip=trace")]
    fn rocm_7_has_its_device_set_only_when_a_launch_needs_another() {
        start_rocm_7();
        let logs = warm_logs();
        for (context, log) in &logs {
            ok(cuCtxSetCurrent(*context));
            is(count(&calls_of(|| log.append(NULL, 2)), SET_DEVICE), 1);
            is(calls_of(|| log.append(NULL, 3)), vec![LAUNCH.to_owned()]);
            is(log.digits(), 123);
        }
    }

    #[rig("hip")]
    #[unstarted]
    fn a_program_that_uses_hip_itself_keeps_its_current_device() {
        let hip = install_rocm_7().load(ROCM_7);
        type Set = extern "C" fn(c_int) -> c_int;
        type Get = extern "C" fn(&mut c_int) -> c_int;
        // SAFETY: these are the functions' types.
        let (set, get, last_error) = unsafe {
            (
                hip.get::<Set>(b"hipSetDevice").unwrap(),
                hip.get::<Get>(b"hipGetDevice").unwrap(),
                hip.get::<extern "C" fn() -> c_int>(b"hipGetLastError")
                    .unwrap(),
            )
        };
        ok(cuInit(0));
        for programs in [1, 0] {
            is(set(programs), 0);
            for (context, log) in warm_logs() {
                ok(cuCtxSetCurrent(context));
                is(log.digits(), 1);
                let mut device = -1;
                is([get(&mut device), device, last_error()], [0, programs, 0]);
            }
        }
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_LOG", "zluda_hip=trace")]
    fn a_grid_of_2_to_the_32_threads_is_launched_in_pieces() {
        start_rocm_7();
        let huge = Launch {
            grid: [1 << 22, 1, 1],
            block: [1024, 1, 1],
            ..launch(kernel(c"empty"))
        };
        // The rig would take days to run it.
        answer(LAUNCH, 0);
        is(count(&calls_of(|| ok(huge.with(&[]))), LAUNCH), 2);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_LOG", "zluda_hip=warn")]
    fn errors_become_cudas_and_keep_their_names_in_the_log() {
        start_rocm_7();
        let log = Log::new();
        let store = launch(kernel(c"store"));
        // It takes the one queue that the context has spare.
        non_blocking();
        let calls: [(&str, &dyn Fn() -> CUresult); 4] = [
            ("hipMalloc", &|| cuMemAlloc_v2(ANY, 1 << 30)),
            ("hipStreamCreateWithFlags", &|| cuStreamCreate(ANY, 0)),
            ("hipModuleLoadData", &|| store.with(&[log.address, 0])),
            (LAUNCH, &|| store.with(&[log.address, 0])),
        ];
        for (function, call) in calls {
            for (code, name, expected) in [
                (2, "hipErrorOutOfMemory", E::OUT_OF_MEMORY),
                (9, "hipErrorInvalidConfiguration", E::INVALID_VALUE),
                (209, "hipErrorNoBinaryForGpu", E::INVALID_PTX),
                (
                    701,
                    "hipErrorLaunchOutOfResources",
                    E::LAUNCH_OUT_OF_RESOURCES,
                ),
                (709, "hipErrorContextIsDestroyed", E::INVALID_HANDLE),
                (801, "hipErrorNotSupported", E::NOT_SUPPORTED),
                (4321, "4321", E::UNKNOWN),
            ] {
                answer(function, code);
                let output = stderr_of(|| is(call(), expected));
                holds(output.contains(function) && output.contains(name));
            }
        }
        // None of them has done lasting harm.
        answer("nothing", 0);
        log.append(NULL, 5);
        is(log.digits(), 5);
    }

    #[rig("hip")]
    #[unstarted]
    fn a_launch_that_is_refused_after_its_call_returned_shows_at_the_next_wait() {
        start_rocm_7();
        let log = Log::new();
        let gate = Gate::on(NULL);
        log.append(NULL, 1);
        answer(LAUNCH, 701);
        drop(gate);
        is(cuCtxSynchronize(), E::LAUNCH_OUT_OF_RESOURCES);
    }

    #[rig("hip")]
    #[unstarted]
    fn a_fault_that_rocm_7_reports_sticks() {
        start_rocm_7();
        Log::new().append(NULL, 1);
        answer("hipEventQuery", 700);
        is(cuCtxSynchronize(), E::ILLEGAL_ADDRESS);
        answer("nothing", 0);
        is(cuMemAlloc_v2(ANY, 4), E::ILLEGAL_ADDRESS);
    }

    #[rig("hip")]
    #[env("CUDA_VISIBLE_DEVICES", "1")]
    fn a_plain_device_list_is_applied_once() {
        holds(device_0_is_the_rigs_second());
    }

    #[rig("hip")]
    #[env("CUDA_VISIBLE_DEVICES", " 1, 0")]
    fn a_device_list_that_hip_would_misread_is_applied_once() {
        is(get::<i32>(cuDeviceGetCount), 2);
        holds(device_0_is_the_rigs_second());
        is(env::var("CUDA_VISIBLE_DEVICES"), Ok(" 1, 0".into()));
    }

    #[rig("hip")]
    #[env("CUDA_VISIBLE_DEVICES", "1")]
    #[env("HIP_VISIBLE_DEVICES", "1")]
    fn hips_own_device_list_takes_the_place_of_cudas() {
        holds(device_0_is_the_rigs_second());
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_BACKEND", "auto")]
    #[env("ZLUDA_LOG", "info")]
    #[env("KFD_GPUS", "gfx803,gfx1100")]
    fn auto_takes_the_gpus_that_are_supported() {
        holds(stderr_of(start).contains("on the hip backend"));
        is(get::<i32>(cuDeviceGetCount), 1);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_BACKEND", "auto")]
    #[env("KFD_DENY", "1")]
    fn auto_says_why_it_passes_over_a_gpu() {
        says(&["hip backend", "permission"], start);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ROCM_PATH", "/nowhere")]
    fn says_that_rocm_is_missing() {
        cannot_start(&["not found", "install ROCm 6 or 7"]);
    }

    #[rig("hip")]
    #[unstarted]
    fn says_that_rocm_5_is_too_old() {
        let source = "int hipRuntimeGetVersion(int *version) { *version = 50731921; return 0; }";
        let installation = Installation::of("libamdhip64.so.5", source, &[]);
        set_variable("ROCM_PATH", &installation.0);
        cannot_start(&["ROCm 5.7 is too old", "install ROCm 6 or 7"]);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("KFD_GPUS", "gfx803,gfx803")]
    fn says_that_a_gpu_is_unsupported() {
        cannot_start(&["supports", "ZLUDA_BACKEND=vulkan"]);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("KFD_DENY", "1")]
    fn says_that_the_user_lacks_permission() {
        cannot_start(&["no permission to open /dev/kfd", "usermod -aG render"]);
    }

    #[rig("hip")]
    #[unstarted]
    #[env("ZLUDA_LLVM", "/nowhere/libLLVM.so")]
    fn says_that_llvm_is_missing() {
        cannot_start(&["LLVM", "ZLUDA_LLVM"]);
    }
);

//! Retaining, releasing and resetting a device's primary context.

use super::*;

fn retain() -> CUcontext {
    get(|context| cuDevicePrimaryCtxRetain(context, 0))
}

/// The flags, and whether the context is active.
fn state() -> (u32, i32) {
    get2(|flags, active| cuDevicePrimaryCtxGetState(0, flags, active))
}

cases!(
    #[alone]
    #[no_context]
    fn it_is_active_from_the_first_retain_to_the_last_release() {
        is(state(), (0, 0));
        is(retain(), retain());
        is(current(), std::ptr::null_mut());
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is(state(), (0, 1));
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is(state(), (0, 0));
    }

    #[alone]
    #[no_context]
    fn only_the_old_release_forgives_one_too_many() {
        is(cuDevicePrimaryCtxRelease_v2(0), E::INVALID_CONTEXT);
        ok(cuDevicePrimaryCtxRelease(0));
        ok(cuDevicePrimaryCtxReset_v2(0));
    }

    fn bad_arguments_are_refused() {
        is(cuDevicePrimaryCtxRetain(NULL, 0), E::INVALID_VALUE);
        is(cuDevicePrimaryCtxRetain(ANY, 99), E::INVALID_DEVICE);
        is(cuDevicePrimaryCtxRelease_v2(99), E::INVALID_DEVICE);
        is(cuDevicePrimaryCtxReset_v2(99), E::INVALID_DEVICE);
        is(cuDevicePrimaryCtxSetFlags_v2(99, 0), E::INVALID_DEVICE);
        is(cuDevicePrimaryCtxGetState(99, ANY, ANY), E::INVALID_DEVICE);
        is(cuDevicePrimaryCtxGetState(0, NULL, ANY), E::INVALID_VALUE);
        is(cuDevicePrimaryCtxGetState(0, ANY, NULL), E::INVALID_VALUE);
    }

    fn bad_flags_are_refused() {
        for flags in [3, CUctx_flags::MAP_HOST.0, 0x100] {
            is(cuDevicePrimaryCtxSetFlags_v2(0, flags), E::INVALID_VALUE);
        }
    }

    fn it_cannot_be_destroyed() {
        is(cuCtxDestroy_v2(current()), E::INVALID_CONTEXT);
        is(current(), retain());
    }

    #[alone]
    #[no_context]
    fn flags_set_beforehand_apply_once_it_is_active() {
        ok(cuDevicePrimaryCtxSetFlags(0, 4));
        is(state(), (4, 0));
        ok(cuCtxPushCurrent_v2(retain()));
        is(state(), (4, 1));
        is(get::<u32>(cuCtxGetFlags), 4 | CUctx_flags::MAP_HOST.0);
    }

    #[alone]
    fn only_the_new_function_sets_flags_while_it_is_active() {
        is(cuDevicePrimaryCtxSetFlags(0, 1), E::PRIMARY_CONTEXT_ACTIVE);
        ok(cuDevicePrimaryCtxSetFlags_v2(0, 2));
        is(state(), (2, 1));
        is(get::<u32>(cuCtxGetFlags), 2 | CUctx_flags::MAP_HOST.0);
    }

    #[alone]
    fn setting_the_contexts_flags_leaves_the_devices_state() {
        ok(cuDevicePrimaryCtxSetFlags_v2(0, 1));
        ok(cuCtxSetFlags(2));
        is(get::<u32>(cuCtxGetFlags), 2 | CUctx_flags::MAP_HOST.0);
        is(state(), (1, 1));
    }

    #[alone]
    fn the_last_release_clears_flags_and_memory() {
        let (context, memory) = (current(), device());
        ok(cuDevicePrimaryCtxSetFlags_v2(0, 4));
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is((state(), current()), ((0, 0), context));
        is(cuMemAlloc_v2(ANY, 4), E::CONTEXT_IS_DESTROYED);
        is(retain(), context);
        is(cuMemFree_v2(memory), E::INVALID_VALUE);
    }

    #[alone]
    fn after_a_reset_it_stays_current_but_cannot_be_used() {
        let context = current();
        ok(cuDevicePrimaryCtxReset_v2(0));
        is((state(), current()), ((0, 0), context));
        is(cuCtxSynchronize(), E::CONTEXT_IS_DESTROYED);
        is(cuCtxGetId(context, ANY), E::CONTEXT_IS_DESTROYED);
        is(cuCtxGetApiVersion(context, ANY), E::INVALID_CONTEXT);
        is(get::<u32>(cuCtxGetFlags), 0);
        ok(cuCtxPushCurrent_v2(context));
    }

    #[alone]
    fn a_retain_after_a_reset_starts_afresh_under_the_same_handle() {
        let (context, id) = (current(), get::<u64>(|id| cuCtxGetId(NULL, id)));
        ok(cuCtxSetLimit(CUlimit::STACK_SIZE, 2048));
        ok(cuStreamSynchronize(PER_THREAD));
        ok(cuDevicePrimaryCtxReset_v2(0));
        is(retain(), context);
        holds(get::<u64>(|id| cuCtxGetId(NULL, id)) != id);
        is(
            get::<usize>(|value| cuCtxGetLimit(value, CUlimit::STACK_SIZE)),
            1024,
        );
        let log = Log::new();
        log.append(PER_THREAD, 4);
        is(log.digits(), 4);
    }

    #[alone]
    fn a_reset_keeps_the_count_of_retains() {
        ok(cuDevicePrimaryCtxReset_v2(0));
        retain();
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is(state(), (0, 1));
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is(state(), (0, 0));
    }

    #[alone]
    fn the_old_reset_drops_one_retain() {
        retain();
        retain();
        ok(cuDevicePrimaryCtxReset(0));
        is(state(), (0, 0));
        retain();
        let releases = (0..9).take_while(|_| cuDevicePrimaryCtxRelease_v2(0) == E::SUCCESS);
        is(releases.count(), 3);
    }

    #[alone]
    fn a_reset_leaves_created_contexts_alone() {
        let _created = Context::on(0);
        let log = Log::new();
        ok(cuDevicePrimaryCtxReset_v2(0));
        log.append(NULL, 3);
        is(log.digits(), 3);
    }

    #[alone]
    #[no_context]
    fn threads_can_race_to_retain_and_release() {
        retain();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    for _ in 0..100 {
                        retain();
                        ok(cuDevicePrimaryCtxRelease_v2(0));
                    }
                });
            }
        });
        ok(cuDevicePrimaryCtxRelease_v2(0));
        is(state(), (0, 0));
    }
);

//! Created contexts, and the stack of each thread.

use super::*;
use std::ptr::null_mut;

fn pop() -> CUcontext {
    get(cuCtxPopCurrent_v2)
}

/// Makes a context that is current here and has been destroyed by another thread.
fn destroyed_elsewhere() -> CUcontext {
    let context = Context::on(0).into_handle();
    elsewhere(|| ok(cuCtxDestroy_v2(context)));
    context
}

cases!(
    #[no_context]
    fn a_new_thread_has_no_context() {
        is(current(), null_mut());
        is(cuCtxPopCurrent_v2(ANY), E::INVALID_CONTEXT);
        ok(cuCtxSetCurrent(NULL));
    }

    #[no_context]
    fn context_queries_need_a_context() {
        is(cuCtxGetDevice(ANY), E::INVALID_CONTEXT);
        is(cuCtxGetFlags(ANY), E::INVALID_CONTEXT);
        is(cuCtxSetFlags(0), E::INVALID_CONTEXT);
        is(cuCtxSynchronize(), E::INVALID_CONTEXT);
        is(cuCtxSynchronize_v2(NULL), E::INVALID_CONTEXT);
        is(cuCtxGetApiVersion(NULL, ANY), E::INVALID_CONTEXT);
        is(cuCtxGetId(NULL, ANY), E::INVALID_CONTEXT);
        is(cuCtxGetLimit(ANY, CUlimit::STACK_SIZE), E::INVALID_CONTEXT);
        is(cuCtxGetStreamPriorityRange(ANY, ANY), E::INVALID_CONTEXT);
        is(cuCtxGetCacheConfig(ANY), E::INVALID_CONTEXT);
        is(cuCtxAttach(ANY, 0), E::INVALID_CONTEXT);
    }

    #[no_context]
    fn resources_need_a_context() {
        is(cuMemAlloc_v2(ANY, 1), E::INVALID_CONTEXT);
        is(cuMemAlloc_v2(NULL, 0), E::INVALID_CONTEXT);
        is(cuMemAllocHost_v2(ANY, 1), E::INVALID_CONTEXT);
        is(cuMemGetInfo_v2(ANY, ANY), E::INVALID_CONTEXT);
        is(cuStreamCreate(ANY, 0), E::INVALID_CONTEXT);
        is(cuEventCreate(ANY, 0), E::INVALID_CONTEXT);
        is(cuModuleLoadData(ANY, c_text(KERNELS)), E::INVALID_CONTEXT);
    }

    #[no_context]
    fn default_streams_need_a_context() {
        is(cuStreamQuery(NULL), E::INVALID_CONTEXT);
        is(cuStreamSynchronize(PER_THREAD), E::INVALID_CONTEXT);
        is(cuMemcpyHtoD_v2(0, NULL, 0), E::INVALID_CONTEXT);
        is(cuMemsetD8_v2(0, 0, 0), E::INVALID_CONTEXT);
        is(launch(null_mut()).with(&[]), E::INVALID_CONTEXT);
    }

    fn null_contexts_and_results_are_invalid() {
        is(cuCtxPushCurrent_v2(NULL), E::INVALID_VALUE);
        is(cuCtxDestroy_v2(NULL), E::INVALID_VALUE);
        is(cuCtxCreate_v2(NULL, 0, 0), E::INVALID_VALUE);
        is(cuCtxGetCurrent(NULL), E::INVALID_VALUE);
        is(cuCtxGetDevice(NULL), E::INVALID_VALUE);
        is(cuCtxGetFlags(NULL), E::INVALID_VALUE);
        is(cuCtxGetApiVersion(current(), NULL), E::INVALID_VALUE);
        is(cuCtxGetId(current(), NULL), E::INVALID_VALUE);
        is(cuCtxGetLimit(NULL, CUlimit::STACK_SIZE), E::INVALID_VALUE);
    }

    fn creation_refuses_bad_flags_and_devices() {
        let before = current();
        for flags in [3, 5, 7, 0x100] {
            is(cuCtxCreate_v2(ANY, flags, 0), E::INVALID_VALUE);
        }
        is(cuCtxCreate_v2(ANY, 0, 99), E::INVALID_DEVICE);
        is(current(), before);
    }

    fn creation_pushes_and_destruction_pops() {
        let below = current();
        let context = Context::on(0);
        is(current(), context.0);
        drop(context);
        is(current(), below);
    }

    fn the_later_creation_functions_work() {
        let third = Context(get(|context| cuCtxCreate_v3(context, NULL, 0, 0, 0)));
        is(current(), third.0);
        let fourth = Context(get(|context| cuCtxCreate_v4(context, NULL, 0, 0)));
        is(current(), fourth.0);
        is(word(device()), 0);
    }

    fn execution_affinity_cannot_be_limited() {
        let mut affinity: CUexecAffinityParam =
            get(|out| cuCtxGetExecAffinity(out, CUexecAffinityType::SM_COUNT));
        // SAFETY: the union has one member.
        let count = unsafe { affinity.param.smCount.val };
        is(
            count as i32,
            attribute(CUdevice_attribute::MULTIPROCESSOR_COUNT),
        );
        is(
            cuCtxCreate_v3(ANY, &mut affinity, 1, 0, 0),
            E::UNSUPPORTED_EXEC_AFFINITY,
        );
        is(
            cuCtxGetExecAffinity(ANY, CUexecAffinityType(1)),
            E::UNSUPPORTED_EXEC_AFFINITY,
        );
    }

    fn a_context_describes_itself() {
        let primary_id = get::<u64>(|id| cuCtxGetId(NULL, id));
        let (context, id) = Context::with(0, || get::<u64>(|id| cuCtxGetId(NULL, id)));
        holds(id != primary_id);
        elsewhere(|| {
            is(get::<u64>(|id| cuCtxGetId(context.0, id)), id);
            is(
                get::<u32>(|version| cuCtxGetApiVersion(context.0, version)),
                3020,
            );
            is(get::<i32>(|device| cuCtxGetDevice_v2(device, context.0)), 0);
            ok(cuCtxSynchronize_v2(context.0));
        });
    }

    fn the_stack_pops_in_reverse_order() {
        let (first, second) = (current(), Context::on(0));
        ok(cuCtxPushCurrent_v2(first));
        ok(cuCtxPushCurrent_v2(first));
        is(
            [pop(), pop(), pop(), pop()],
            [first, first, second.0, first],
        );
        is(current(), null_mut());
    }

    fn the_stack_can_be_deep() {
        let context = current();
        (0..1000).for_each(|_| ok(cuCtxPushCurrent_v2(context)));
        (0..1001).for_each(|_| ok(cuCtxPopCurrent_v2(NULL)));
        is(cuCtxPopCurrent_v2(NULL), E::INVALID_CONTEXT);
    }

    fn set_current_replaces_the_top() {
        let (bottom, other) = (current(), Context::on(0));
        ok(cuCtxSetCurrent(bottom));
        is([pop(), pop(), current()], [bottom, bottom, null_mut()]);
        ok(cuCtxSetCurrent(other.0));
        is([pop(), current()], [other.0, null_mut()]);
    }

    fn setting_null_pops() {
        let (bottom, _top) = (current(), Context::on(0));
        ok(cuCtxSetCurrent(NULL));
        is(current(), bottom);
    }

    fn a_context_can_be_current_on_two_threads() {
        let (context, memory) = (current(), device());
        elsewhere(|| {
            is(current(), null_mut());
            ok(cuCtxPushCurrent_v2(context));
            write(memory, &[7u32]);
        });
        is(word(memory), 7);
    }

    fn destroying_another_context_leaves_the_stack() {
        let before = current();
        drop(Context::with(0, || ()));
        is(current(), before);
    }

    fn destruction_pops_one_entry_only() {
        let context = Context::on(0).into_handle();
        ok(cuCtxPushCurrent_v2(context));
        ok(cuCtxDestroy_v2(context));
        is(current(), context);
        is(cuCtxSynchronize(), E::CONTEXT_IS_DESTROYED);
    }

    fn a_context_destroyed_below_the_top_stays_in_the_stack() {
        let lower = Context::on(0).into_handle();
        let upper = Context::on(0);
        ok(cuCtxDestroy_v2(lower));
        is([pop(), current()], [upper.0, lower]);
        is(cuMemAlloc_v2(ANY, 4), E::CONTEXT_IS_DESTROYED);
    }

    fn a_context_destroyed_elsewhere_stays_current() {
        let (below, context) = (current(), destroyed_elsewhere());
        is(current(), context);
        is(get::<i32>(cuCtxGetDevice), 0);
        is(get::<u32>(cuCtxGetFlags), 0);
        is([pop(), current()], [context, below]);
    }

    fn a_context_destroyed_elsewhere_cannot_be_used() {
        let context = destroyed_elsewhere();
        is(cuCtxSynchronize(), E::CONTEXT_IS_DESTROYED);
        is(cuMemAlloc_v2(ANY, 4), E::CONTEXT_IS_DESTROYED);
        is(cuStreamQuery(NULL), E::CONTEXT_IS_DESTROYED);
        is(cuStreamCreate(ANY, 0), E::CONTEXT_IS_DESTROYED);
        is(cuEventCreate(ANY, 0), E::CONTEXT_IS_DESTROYED);
        is(cuCtxGetId(NULL, ANY), E::CONTEXT_IS_DESTROYED);
        is(cuCtxGetApiVersion(NULL, ANY), E::CONTEXT_IS_DESTROYED);
        is(cuCtxGetApiVersion(context, ANY), E::INVALID_CONTEXT);
        is(cuCtxDestroy_v2(context), E::CONTEXT_IS_DESTROYED);
    }

    fn a_destroyed_context_that_is_current_can_be_pushed_again() {
        let context = destroyed_elsewhere();
        ok(cuCtxPushCurrent_v2(context));
        ok(cuCtxSetCurrent(context));
        is([pop(), pop()], [context; 2]);
    }

    fn destruction_frees_the_contexts_memory() {
        let (context, addresses) = Context::with(0, || [device(), pinned(), managed()]);
        drop(context);
        for address in addresses {
            is(
                cuPointerGetAttribute(ANY, CUpointer_attribute::MEMORY_TYPE, address),
                E::INVALID_VALUE,
            );
        }
    }

    #[ours]
    fn streams_and_events_die_with_their_context() {
        let (context, (stream, event)) = Context::with(0, || (stream(), event()));
        drop(context);
        is(cuStreamQuery(stream), E::CONTEXT_IS_DESTROYED);
        is(cuEventQuery(event), E::CONTEXT_IS_DESTROYED);
        is(cuStreamDestroy_v2(stream), E::CONTEXT_IS_DESTROYED);
        is(cuEventDestroy_v2(event), E::CONTEXT_IS_DESTROYED);
    }

    fn destruction_waits_for_the_contexts_work() {
        let context = Context::on(0).into_handle();
        Gate::on(non_blocking()).blocks(|| cuCtxDestroy_v2(context));
    }

    fn synchronizing_waits_for_every_stream() {
        for stream in [LEGACY, PER_THREAD, stream(), non_blocking()] {
            Gate::on(stream).blocks(cuCtxSynchronize);
        }
    }

    fn synchronizing_does_not_wait_for_another_context() {
        let (_other, _gate) = Context::with(0, || Gate::on(NULL));
        ok(cuCtxSynchronize());
    }

    fn threads_can_make_use_and_destroy_everything_at_once() {
        let shared = current() as u64;
        let round = |digit| {
            let (module, memory, first, second) = (module(), device(), stream(), non_blocking());
            let append = launch(function(module, c"append"));
            ok(append.on(first).with(&[memory, digit]));
            let event = recorded(first);
            ok(cuStreamWaitEvent(second, event, 0));
            ok(cuEventDestroy_v2(event));
            ok(cuStreamDestroy_v2(first));
            ok(append.on(second).with(&[memory, 9]));
            ok(cuStreamDestroy_v2(second));
            ok(cuModuleUnload(module));
            is(u64::from(word(memory)), 10 * digit + 9);
            ok(cuMemFree_v2(memory));
        };
        std::thread::scope(|scope| {
            for digit in 1..=6 {
                scope.spawn(move || {
                    ok(cuCtxSetCurrent(shared));
                    (0..4).for_each(|_| round(digit));
                    drop(Context::with(0, || round(digit)));
                });
            }
        });
    }

    fn the_last_detach_destroys() {
        let (below, context) = (current(), Context::on(0).into_handle());
        is(cuCtxAttach(ANY, 1), E::INVALID_VALUE);
        is(get::<CUcontext>(|context| cuCtxAttach(context, 0)), context);
        ok(cuCtxDetach(context));
        is(current(), context);
        is(cuCtxDetach(below), E::INVALID_CONTEXT);
        ok(cuCtxDetach(context));
        is(current(), below);
    }

    fn contexts_of_one_device_are_not_peers() {
        let (other, ()) = Context::with(0, || ());
        is(
            cuCtxEnablePeerAccess(other.0, 0),
            E::PEER_ACCESS_UNSUPPORTED,
        );
        is(cuCtxEnablePeerAccess(other.0, 1), E::INVALID_VALUE);
        is(cuCtxEnablePeerAccess(NULL, 0), E::INVALID_CONTEXT);
        is(cuCtxDisablePeerAccess(other.0), E::PEER_ACCESS_NOT_ENABLED);
    }

    fn a_context_describes_its_multiprocessors() {
        let resource: CUdevResource =
            get(|resource| cuCtxGetDevResource(current(), resource, CUdevResourceType::SM));
        is(resource.type_, CUdevResourceType::SM);
        is(
            cuCtxGetDevResource(current(), ANY, CUdevResourceType(0)),
            E::INVALID_RESOURCE_TYPE,
        );
        // SAFETY: the type says which member is set.
        let count = unsafe { resource.__bindgen_anon_1.sm.smCount };
        is(
            count as i32,
            attribute(CUdevice_attribute::MULTIPROCESSOR_COUNT),
        );
    }
);

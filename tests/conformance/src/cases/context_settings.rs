//! A context's flags, limits and preferences.

use super::*;

fn limit_after_setting(limit: CUlimit, value: usize) -> usize {
    ok(cuCtxSetLimit(limit, value));
    get(|value| cuCtxGetLimit(value, limit))
}

cases!(
    fn flags_are_kept() {
        let _context = Context(get(|context| cuCtxCreate_v2(context, 0x94, 0)));
        is(get::<u32>(cuCtxGetFlags), 0x94);
        for flags in [0, 1, 2, 4, 0x10, 0x80] {
            ok(cuCtxSetFlags(flags));
            is(get::<u32>(cuCtxGetFlags), flags);
        }
    }

    fn map_host_shows_only_when_given_at_creation() {
        let _context = Context(get(|context| cuCtxCreate_v2(context, 8, 0)));
        is(get::<u32>(cuCtxGetFlags), 8);
        ok(cuCtxSetFlags(1));
        is(get::<u32>(cuCtxGetFlags), 9);
        let _plain = Context::on(0);
        ok(cuCtxSetFlags(8));
        is(get::<u32>(cuCtxGetFlags), 0);
    }

    fn bad_flags_are_refused() {
        is(cuCtxSetFlags(3), E::INVALID_VALUE);
        is(cuCtxSetFlags(0x100), E::INVALID_VALUE);
    }

    fn limits_have_defaults() {
        let limit = |limit| get::<usize>(|value| cuCtxGetLimit(value, limit));
        is(limit(CUlimit::STACK_SIZE), 1024);
        is(limit(CUlimit::MALLOC_HEAP_SIZE), 8 << 20);
        is(limit(CUlimit::DEV_RUNTIME_PENDING_LAUNCH_COUNT), 2048);
        is(limit(CUlimit::MAX_L2_FETCH_GRANULARITY), 64);
        holds(limit(CUlimit::PRINTF_FIFO_SIZE) >= 1 << 20);
    }

    fn limits_are_rounded_up_and_belong_to_one_context() {
        let context = Context::on(0);
        is(
            [0, 1, 2001].map(|size| limit_after_setting(CUlimit::STACK_SIZE, size)),
            [0, 16, 2016],
        );
        is(
            [0, 2_000_001].map(|size| limit_after_setting(CUlimit::PRINTF_FIFO_SIZE, size)),
            [512 << 10, 2_000_128],
        );
        is(
            [0, 20_000_001].map(|size| limit_after_setting(CUlimit::MALLOC_HEAP_SIZE, size)),
            [4 << 20, 20_054_016],
        );
        is(
            limit_after_setting(CUlimit::DEV_RUNTIME_PENDING_LAUNCH_COUNT, 10),
            32,
        );
        drop(context);
        is(
            get::<usize>(|value| cuCtxGetLimit(value, CUlimit::STACK_SIZE)),
            1024,
        );
    }

    fn bad_limits_are_refused() {
        is(
            cuCtxSetLimit(CUlimit::STACK_SIZE, 1 << 20),
            E::INVALID_VALUE,
        );
        is(
            cuCtxSetLimit(CUlimit::MAX_L2_FETCH_GRANULARITY, 129),
            E::INVALID_VALUE,
        );
        is(cuCtxSetLimit(CUlimit::SHMEM_SIZE, 1), E::NOT_PERMITTED);
        is(cuCtxSetLimit(CUlimit(99), 1), E::INVALID_VALUE);
        is(cuCtxGetLimit(ANY, CUlimit(99)), E::INVALID_VALUE);
        is(
            cuCtxGetLimit(ANY, CUlimit::CIG_SHMEM_FALLBACK_ENABLED),
            E::UNSUPPORTED_LIMIT,
        );
    }

    fn the_cache_preference_is_kept() {
        let _context = Context::on(0);
        is(get::<CUfunc_cache>(cuCtxGetCacheConfig), CUfunc_cache::NONE);
        ok(cuCtxSetCacheConfig(CUfunc_cache::EQUAL));
        is(cuCtxSetCacheConfig(CUfunc_cache(4)), E::INVALID_VALUE);
        is(
            get::<CUfunc_cache>(cuCtxGetCacheConfig),
            CUfunc_cache::EQUAL,
        );
        ok(cuCtxResetPersistingL2Cache());
    }

    fn shared_memory_banks_stay_four_bytes_wide() {
        ok(cuCtxSetSharedMemConfig(
            CUsharedconfig::EIGHT_BYTE_BANK_SIZE,
        ));
        is(cuCtxSetSharedMemConfig(CUsharedconfig(3)), E::INVALID_VALUE);
        is(
            get::<CUsharedconfig>(cuCtxGetSharedMemConfig),
            CUsharedconfig::FOUR_BYTE_BANK_SIZE,
        );
    }
);

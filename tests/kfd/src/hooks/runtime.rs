//! Calls from HIP to the runtime below it. They pass through, and tell us what hardware would
//! notice by itself.

use super::original;
use crate::{dispatch::NAMES, queues};
use std::ffi::{CStr, c_void};

const RUNTIME: Option<&CStr> = Some(c"libhsa-runtime64.so.1");

/// Hooks functions that take only integers and pointers.
macro_rules! watch {
    ($($name:ident($($argument:ident),*) $(before $before:expr)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: u64),*) -> u64 {
            $($before;)?
            // SAFETY: as for the original.
            let result = unsafe {
                original!(RUNTIME, $name: unsafe extern "C" fn($($argument: u64),*) -> u64)($($argument),*)
            };
            queues::nudge();
            result
        }
    )*};
}

watch! {
    hsa_signal_store_relaxed(signal, value);
    hsa_signal_store_screlease(signal, value);
    hsa_signal_subtract_relaxed(signal, value);
    hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, count, after, done);
    hsa_amd_memory_async_copy_on_engine(to, to_agent, from, from_agent, size, count, after, done, engine, force);
    // These submit work and spin until it is done.
    hsa_memory_copy(to, from, size) before queues::expect_work();
    hsa_executable_freeze(executable, options) before queues::expect_work();
    hsa_executable_destroy(executable) before queues::expect_work();
    hsa_queue_create(agent, size, kind, callback, data, scratch, lds, queue) before queues::expect_work();
}

/// HIP spins while it waits, which would take a core from the interpreter.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_signal_wait_scacquire(
    signal: u64,
    condition: u32,
    value: i64,
    timeout: u64,
    _manner: u32,
) -> i64 {
    const BLOCKED: u32 = 0;
    type Wait = unsafe extern "C" fn(u64, u32, i64, u64, u32) -> i64;
    queues::nudge();
    // SAFETY: as for the original.
    unsafe {
        original!(RUNTIME, hsa_signal_wait_scacquire: Wait)(
            signal, condition, value, timeout, BLOCKED,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_executable_symbol_get_info(
    symbol: u64,
    attribute: u32,
    value: *mut c_void,
) -> u32 {
    const NAME_LENGTH: u32 = 1;
    const NAME: u32 = 2;
    const KERNEL_OBJECT: u32 = 22;
    type GetInfo = unsafe extern "C" fn(u64, u32, *mut c_void) -> u32;
    // SAFETY: as for the original, and each attribute gets room for its value.
    unsafe {
        let get = original!(RUNTIME, hsa_executable_symbol_get_info: GetInfo);
        let status = get(symbol, attribute, value);
        if status == 0 && attribute == KERNEL_OBJECT {
            let mut length = 0u32;
            get(symbol, NAME_LENGTH, (&raw mut length).cast());
            let mut name = vec![0u8; length as usize];
            get(symbol, NAME, name.as_mut_ptr().cast());
            NAMES
                .lock()
                .insert(*value.cast(), String::from_utf8_lossy(&name).into());
        }
        status
    }
}

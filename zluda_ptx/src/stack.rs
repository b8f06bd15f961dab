//! Compilers recurse and fold floating-point constants, so they cannot borrow a thread whose
//! stack size and rounding mode the host program chose.

use std::{ffi::c_int, panic::resume_unwind, thread};

/// Only the pages that get touched cost memory.
const STACK_SIZE: usize = 256 << 20;
const FE_DFL_ENV: isize = -1;

unsafe extern "C" {
    fn fesetenv(environment: isize) -> c_int;
}

/// Runs `work` on a thread with a large stack and the default floating-point mode.
pub fn with_compiler_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let work = || {
        // SAFETY: `FE_DFL_ENV` is the C library's stand-in pointer for the default environment.
        unsafe { fesetenv(FE_DFL_ENV) };
        work()
    };
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("zluda-compile".into());
        let thread = builder.stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread.expect("the compiler's thread starts");
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

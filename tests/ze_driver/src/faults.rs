//! Turns a kernel's wild access into a lost device.

use crate::{devices::Device, exit, progress};
use libc::{c_int, c_void, siginfo_t};
use parking_lot::Mutex;
use std::sync::{Arc, Once, OnceLock, atomic::Ordering};
use std::{mem, ptr, thread};

/// The device of each kernel that is running.
static RUNNING: Mutex<Vec<Arc<Device>>> = Mutex::new(Vec::new());
static EARLIER_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

pub fn guard(device: &Arc<Device>, run_kernel: impl FnOnce()) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(install);
    RUNNING.lock().push(device.clone());
    exit::watch();
    run_kernel();
    exit::watch();
    let mut running = RUNNING.lock();
    if let Some(index) = running.iter().position(|each| Arc::ptr_eq(each, device)) {
        running.swap_remove(index);
    }
}

fn install() {
    // SAFETY: the handler has the form that the flags ask for, and zeros are a valid action.
    unsafe {
        let [mut action, mut earlier]: [libc::sigaction; 2] = mem::zeroed();
        action.sa_sigaction = on_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGSEGV, &action, &mut earlier);
        EARLIER_ACTION.get_or_init(|| earlier);
    }
}

/// A kernel's thread holds none of this driver's locks, so the handler may take them.
extern "C" fn on_fault(signal: c_int, _: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes the thread's context, and zeros are a valid `Dl_info`.
    let in_a_file = unsafe {
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        libc::dladdr(registers[libc::REG_RIP as usize] as _, &mut mem::zeroed()) != 0
    };
    if in_a_file {
        let earlier = EARLIER_ACTION.get().map_or(ptr::null(), ptr::from_ref);
        // SAFETY: this puts the program's action back, for the fault to happen again.
        unsafe { libc::sigaction(signal, earlier, ptr::null_mut()) };
        return;
    }
    progress::change(|| {
        for device in RUNNING.lock().iter() {
            device.lost.store(true, Ordering::Relaxed);
        }
    });
    loop {
        thread::park();
    }
}

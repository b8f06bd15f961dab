//! Turns a kernel's bad memory access into an error code, and passes every other fault on.

use super::memory::Reservation;
use crate::abi::Entry;
use libc::{c_int, c_void, siginfo_t};
use std::{cell::Cell, mem::zeroed, ptr::null_mut, sync::OnceLock};
use zluda_hal::{Error, Fault, Result};

const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];
const SIGNAL_STACK_SIZE: usize = 256 << 10;

struct Installed {
    /// Finds a thread's `Landing`. Rust's thread-locals may allocate, which a handler must not.
    key: libc::pthread_key_t,
    previous: [libc::sigaction; SIGNALS.len()],
}

static INSTALLED: OnceLock<Result<Installed>> = OnceLock::new();

/// Where to carry on after a fault. `stack` is 0 while no kernel runs.
#[derive(Default)]
#[repr(C)]
struct Landing {
    stack: Cell<u64>,
    instruction: Cell<u64>,
}

/// Catches the faults of kernels on the thread that made it.
pub struct Catcher {
    key: libc::pthread_key_t,
    landing: Box<Landing>,
    /// The handler needs a stack even when the kernel has used up its own.
    _signal_stack: Reservation,
    previous_signal_stack: libc::stack_t,
}

impl Catcher {
    pub fn new() -> Result<Self> {
        let key = install_once()?;
        let signal_stack = Reservation::new(SIGNAL_STACK_SIZE)?;
        signal_stack.open(0..SIGNAL_STACK_SIZE)?;
        let stack = libc::stack_t {
            ss_sp: signal_stack.at(0).cast(),
            ss_flags: 0,
            ss_size: SIGNAL_STACK_SIZE,
        };
        let mut previous_signal_stack = stack;
        let landing = Box::<Landing>::default();
        // SAFETY: `drop` withdraws both pointers before their memory goes.
        unsafe {
            libc::sigaltstack(&stack, &mut previous_signal_stack);
            libc::pthread_setspecific(key, (&raw const *landing).cast());
        }
        Ok(Self {
            key,
            landing,
            _signal_stack: signal_stack,
            previous_signal_stack,
        })
    }

    /// Calls a kernel, and returns its result or the code of the fault that ended it.
    ///
    /// # Safety
    /// The arguments are what `entry` expects.
    pub unsafe fn call(&self, entry: Entry, arguments: [u64; 6]) -> u32 {
        let code: usize;
        // SAFETY: every register is declared clobbered or restored from the stack, so it is all
        // the same whether the kernel returns or the handler resumes at the label. Kernels own
        // nothing that would need unwinding.
        unsafe {
            std::arch::asm!(
                "push rbx", "push rbp", "push r12", "push r12",
                "lea r13, [rip + 2f]",
                "mov [r12 + 8], r13",
                "mov [r12], rsp",
                "call rax",
                "2:",
                "pop r12", "pop r12", "pop rbp", "pop rbx",
                "mov qword ptr [r12], 0",
                inout("rax") entry as usize => code,
                in("rdi") arguments[0], in("rsi") arguments[1], in("rdx") arguments[2],
                in("rcx") arguments[3], in("r8") arguments[4], in("r9") arguments[5],
                in("r12") &raw const *self.landing,
                out("r13") _, out("r14") _, out("r15") _,
                clobber_abi("C"),
            );
        }
        code as u32
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        // SAFETY: this puts back what the thread had before `new`.
        unsafe {
            libc::pthread_setspecific(self.key, null_mut());
            libc::sigaltstack(&self.previous_signal_stack, null_mut());
        }
    }
}

pub fn install_once() -> Result<libc::pthread_key_t> {
    let installed = INSTALLED.get_or_init(install).as_ref();
    Ok(installed.map_err(Error::clone)?.key)
}

/// The program's handler is to run under the conditions that it asked for, so those are kept.
///
/// # Safety
/// `handler` takes a signal's three arguments.
pub unsafe fn replace(signal: c_int, mut action: libc::sigaction, handler: usize) {
    action.sa_sigaction = handler;
    action.sa_flags &= libc::SA_NODEFER | libc::SA_RESTART;
    action.sa_flags |= libc::SA_SIGINFO | libc::SA_ONSTACK;
    // SAFETY: the action is whole.
    unsafe { libc::sigaction(signal, &action, null_mut()) };
}

fn install() -> Result<Installed> {
    // SAFETY: all zeros is a valid `sigaction`, and every pointer is to a live local.
    unsafe {
        let mut installed: Installed = zeroed();
        if libc::pthread_key_create(&mut installed.key, None) != 0 {
            return Err(Error::Backend("no thread-specific key is left".into()));
        }
        for (&signal, previous) in SIGNALS.iter().zip(&mut installed.previous) {
            libc::sigaction(signal, null_mut(), previous);
            replace(signal, *previous, on_signal as *const () as usize);
        }
        Ok(installed)
    }
}

unsafe extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // While `install` is still under way, the access just faults again.
    let Some(Ok(installed)) = INSTALLED.get() else {
        return;
    };
    // SAFETY: the system passes valid records, and the key holds null or this thread's landing.
    unsafe {
        let landing = libc::pthread_getspecific(installed.key).cast::<Landing>();
        let from_hardware = (*info).si_code > 0;
        match landing.as_ref() {
            Some(landing) if from_hardware && landing.stack.get() != 0 => {
                let registers = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
                let fault = match (signal, (*info).si_code) {
                    (libc::SIGBUS, libc::BUS_ADRALN) => Fault::MisalignedAddress,
                    _ => Fault::IllegalAddress,
                };
                registers[libc::REG_RAX as usize] = fault as i64;
                registers[libc::REG_RSP as usize] = landing.stack.get() as i64;
                registers[libc::REG_RIP as usize] = landing.instruction.get() as i64;
            }
            _ => {
                let previous = &installed.previous[usize::from(signal == SIGNALS[1])];
                pass_on(previous, signal, info, context);
            }
        }
    }
}

/// Does what would have happened without our handler.
///
/// # Safety
/// `action` is the signal's earlier action, and the rest are the handler's own arguments.
pub unsafe fn pass_on(
    action: &libc::sigaction,
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    type Plain = unsafe extern "C" fn(c_int);
    type WithInfo = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
    // SAFETY: the flags say which kind of function the program registered.
    unsafe {
        let was_sent = (*info).si_code <= 0;
        match action.sa_sigaction {
            libc::SIG_IGN if was_sent => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                // A faulting access runs again, and so ends the process at the true place.
                libc::signal(signal, libc::SIG_DFL);
                if was_sent {
                    libc::raise(signal);
                }
            }
            handler => {
                if action.sa_flags & libc::SA_RESETHAND != 0 {
                    libc::signal(signal, libc::SIG_DFL);
                }
                if action.sa_flags & libc::SA_SIGINFO != 0 {
                    std::mem::transmute::<usize, WithInfo>(handler)(signal, info, context);
                } else {
                    std::mem::transmute::<usize, Plain>(handler)(signal);
                }
            }
        }
    }
}

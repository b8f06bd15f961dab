//! Moves memory into a file while it is in use.
//!
//! Only private memory gets huge pages as it is touched, and only a file can be given to another
//! process. So memory starts private, and is copied when it is first exported. Each piece is read-only
//! for that moment, and a thread that writes to it waits in a signal handler.

use super::{
    faults,
    memory::{HUGE_PAGE, READ_AND_WRITE, Span, alias, commit, protect},
    wakeup::lock,
};
use libc::{c_int, c_void, siginfo_t};
use std::{
    ptr::null_mut,
    sync::{
        Mutex,
        atomic::{AtomicPtr, AtomicU64, Ordering::SeqCst},
    },
};
use zluda_hal::Result;

static MOVER: Mutex<()> = Mutex::new(());
/// Odd while a piece is on its way.
static STEPS: AtomicU64 = AtomicU64::new(0);
static PREVIOUS: AtomicPtr<libc::sigaction> = AtomicPtr::new(null_mut());

/// An address that shows the memory, and its protection.
pub type Place = (u64, c_int);

/// Moves at most a huge page from an offset in some places to that offset in a file's view, which
/// has no other use. The first place is readable.
pub fn move_piece(places: &[Place], view: &Span, offset: u64) -> Result<()> {
    let (to, size) = (view.start + offset, HUGE_PAGE.min(view.size - offset));
    commit(to, size);
    let _mover = lock(&MOVER);
    put_handler_on_top()?;
    let for_each = |act: &dyn Fn(u64, c_int) -> Result<()>| {
        let results = places.iter().map(|&(at, rights)| act(at + offset, rights));
        results.fold(Ok(()), Result::and)
    };
    STEPS.fetch_add(1, SeqCst);
    // SAFETY: the places and the view are our own mappings, and end up as they were.
    unsafe {
        let moved = for_each(&|at, rights| protect(at, size, rights & libc::PROT_READ))
            .and_then(|()| protect(to, size, READ_AND_WRITE))
            .and_then(|()| {
                let from = (places[0].0 + offset) as *const u8;
                from.copy_to_nonoverlapping(to as _, size as usize);
                // Nobody may write to the new pages while a place still shows the old.
                protect(to, size, libc::PROT_READ)
            })
            .and_then(|()| for_each(&|at, _| alias(to, at, size)));
        let opened = for_each(&|at, rights| protect(at, size, rights));
        STEPS.fetch_add(1, SeqCst);
        let visible = places.iter().filter(|place| place.1 != libc::PROT_NONE);
        visible.for_each(|place| commit(place.0 + offset, size));
        moved.and(opened)
    }
}

/// The handler stays afterwards, since a signal may be delivered long after its fault.
fn put_handler_on_top() -> Result<()> {
    faults::install_once()?;
    let handler = on_signal as *const () as usize;
    // SAFETY: all zeros is a valid `sigaction`, and the earlier one is never freed.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGSEGV, null_mut(), &mut current);
        if current.sa_sigaction != handler {
            PREVIOUS.store(Box::into_raw(Box::new(current)), SeqCst);
            faults::replace(libc::SIGSEGV, current, handler);
        }
    }
    Ok(())
}

unsafe extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    const NOT_ALLOWED: c_int = 2;
    const WAS_A_WRITE: i64 = 2;
    // SAFETY: the system passes valid records, and the earlier action was stored before this one.
    unsafe {
        let cause = (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_ERR as usize];
        let errno = *libc::__errno_location();
        let can_retry = (*info).si_code == NOT_ALLOWED
            && cause & WAS_A_WRITE != 0
            && becomes_writable((*info).si_addr() as u64);
        *libc::__errno_location() = errno;
        if !can_retry {
            faults::pass_on(&*PREVIOUS.load(SeqCst), signal, info, context);
        }
    }
}

fn becomes_writable(address: u64) -> bool {
    loop {
        let steps = STEPS.load(SeqCst);
        if is_writable(address) {
            return true;
        }
        if steps.is_multiple_of(2) && STEPS.load(SeqCst) == steps {
            return false;
        }
        std::thread::yield_now();
    }
}

/// Has the system add zero to the word, which fails in place of faulting.
fn is_writable(address: u64) -> bool {
    let (word, unused) = (address & !3, 0u32);
    let add_zero = libc::FUTEX_OP(libc::FUTEX_OP_ADD, 0, libc::FUTEX_OP_CMP_LT, 0);
    let request = libc::FUTEX_WAKE_OP | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the addition is atomic and changes nothing, and waiters expect to be woken in vain.
    unsafe { libc::syscall(libc::SYS_futex, &unused, request, 0, 0usize, word, add_zero) >= 0 }
}

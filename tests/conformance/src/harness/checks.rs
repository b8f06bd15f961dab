//! How cases state what they expect. A wrong answer does not stop a case, so one run shows all.

use cuda_types::CUresult;
use std::{
    fmt::Debug,
    fs::File,
    io::{Read, Seek},
    mem::MaybeUninit,
    os::fd::{AsFd, AsRawFd, FromRawFd},
    panic::Location,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

const MOST_SHOWN: usize = 20;

static MISMATCHES: AtomicUsize = AtomicUsize::new(0);

pub fn take_mismatches() -> usize {
    MISMATCHES.swap(0, SeqCst)
}

#[track_caller]
pub fn is<T: PartialEq + Debug>(actual: T, expected: T) {
    if actual != expected && MISMATCHES.fetch_add(1, SeqCst) < MOST_SHOWN {
        let [actual, expected] = [actual, expected].map(|value| format!("{value:?}"));
        eprintln!(
            "{}: got {actual:.400}, expected {expected:.400}",
            Location::caller()
        );
    }
}

#[track_caller]
pub fn holds(condition: bool) {
    is(condition, true);
}

#[track_caller]
pub fn ok(result: CUresult) {
    is(result, CUresult::SUCCESS);
}

/// The result of a call that has to succeed for the case to go on.
#[track_caller]
pub fn get<T>(call: impl FnOnce(*mut T) -> CUresult) -> T {
    let mut value = MaybeUninit::zeroed();
    assert_eq!(call(value.as_mut_ptr()), CUresult::SUCCESS);
    // SAFETY: all of CUDA's types are plain data.
    unsafe { value.assume_init() }
}

#[track_caller]
pub fn get2<T, U>(call: impl FnOnce(*mut T, *mut U) -> CUresult) -> (T, U) {
    let mut second = MaybeUninit::zeroed();
    let first = get(|first| call(first, second.as_mut_ptr()));
    // SAFETY: all of CUDA's types are plain data.
    (first, unsafe { second.assume_init() })
}

pub fn stderr_of(action: impl FnOnce()) -> String {
    let saved = std::io::stderr().as_fd().try_clone_to_owned().unwrap();
    // SAFETY: the descriptors are open, and the new one has no other owner.
    let mut file = unsafe {
        let file = File::from_raw_fd(libc::memfd_create(c"stderr".as_ptr(), 0));
        libc::dup2(file.as_raw_fd(), libc::STDERR_FILENO);
        action();
        libc::dup2(saved.as_raw_fd(), libc::STDERR_FILENO);
        file
    };
    let mut text = String::new();
    file.rewind()
        .and_then(|()| file.read_to_string(&mut text))
        .unwrap();
    eprint!("{text}");
    text
}

//! The C library's side: device files and the topology.
//!
//! On x86-64 and AArch64 a variadic function takes its integers as a fixed one does.

use super::original;
use crate::{cards::CARDS, ioctl::answer, memory::FILE, queues, topology};
use libc::{DIR, c_char, c_int, c_ulong, c_void};
use std::{
    ffi::{CStr, CString},
    os::{fd::IntoRawFd, unix::ffi::OsStringExt},
    ptr::null_mut,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

static IS_OPEN: AtomicBool = AtomicBool::new(false);

fn fail<T>(errno: c_int, result: T) -> T {
    // SAFETY: the location is this thread's.
    unsafe { *libc::__errno_location() = errno };
    result
}

pub fn device_descriptor() -> c_int {
    FILE.try_clone().map_or(-1, IntoRawFd::into_raw_fd)
}

/// `None` for a path that is not one of our devices.
fn open_device(path: &[u8]) -> Option<c_int> {
    let render_minor = path.strip_prefix(b"/dev/dri/renderD");
    let card = match render_minor {
        Some(minor) => (CARDS.iter()).find(|it| it.render_minor().to_string().as_bytes() == minor),
        None if path == b"/dev/kfd" => CARDS.first(),
        None => return None,
    };
    Some(match card {
        None => fail(libc::ENOENT, -1),
        Some(_) if std::env::var_os("KFD_DENY").is_some() => fail(libc::EACCES, -1),
        Some(card) => {
            IS_OPEN.store(true, Relaxed);
            super::drm::descriptor_for(card)
        }
    })
}

/// # Safety
/// `path` is null or a string.
unsafe fn bytes<'a>(path: *const c_char) -> &'a [u8] {
    match path.is_null() {
        true => &[],
        // SAFETY: as the caller promises.
        false => unsafe { CStr::from_ptr(path).to_bytes() },
    }
}

fn in_topology(path: &[u8]) -> Option<&str> {
    str::from_utf8(path.strip_prefix(topology::ROOT.as_bytes())?).ok()
}

macro_rules! opener {
    ($name:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
            // SAFETY: as for the original.
            unsafe {
                let next = original!(None, $name: unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int);
                open_device(bytes(path)).unwrap_or_else(|| next(path, flags, mode))
            }
        }
    };
}
opener!(open);
opener!(open64);

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut libc::FILE {
    type Open = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut libc::FILE;
    // SAFETY: as for the original. The new stream has room for the text.
    unsafe {
        let Some(text) = in_topology(bytes(path)).map(topology::file) else {
            return original!(None, fopen: Open)(path, mode);
        };
        let Some(text) = text else {
            return fail(libc::ENOENT, null_mut());
        };
        let stream = libc::fmemopen(null_mut(), text.len() + 1, c"w+".as_ptr());
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
        libc::rewind(stream);
        stream
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut DIR {
    // SAFETY: as for the original.
    unsafe {
        let next = original!(None, opendir: unsafe extern "C" fn(*const c_char) -> *mut DIR);
        if in_topology(bytes(path)) != Some("nodes") {
            return next(path);
        }
        let folder = topology::nodes_folder().unwrap_or_else(|error| crate::give_up(error));
        next(CString::from_vec_unchecked(folder.into_os_string().into_vec()).as_ptr())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    // The console's requests have this letter too, but no size.
    let [number, letter, size, ..] = request.to_le_bytes();
    // SAFETY: as for the original.
    unsafe {
        if letter != b'K' || size == 0 || !IS_OPEN.load(Relaxed) {
            let next = original!(None, ioctl: unsafe extern "C" fn(c_int, c_ulong, ...) -> c_int);
            return next(descriptor, request, argument);
        }
        queues::nudge();
        answer(number, argument).map_or_else(|errno| fail(errno, -1), |()| 0)
    }
}

//! The functions that preloading replaces. Their callers keep the originals' contracts.

mod drm;
mod files;
mod runtime;

pub use drm::card_of;

use std::ffi::{CStr, c_void};

/// The function that a hook replaces, as found in a library that is loaded, or in the next one.
macro_rules! original {
    ($library:expr, $name:ident: $signature:ty) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let name = concat!(stringify!($name), "\0");
        let address = *ADDRESS.get_or_init(|| $crate::hooks::look_up($library, name));
        std::mem::transmute::<usize, $signature>(address)
    }};
}
use original;

fn look_up(library: Option<&CStr>, name: &str) -> usize {
    // SAFETY: both strings end in a zero, and nothing new is loaded.
    let address: *mut c_void = unsafe {
        let open = |it: &CStr| libc::dlopen(it.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        libc::dlsym(library.map_or(libc::RTLD_NEXT, open), name.as_ptr().cast())
    };
    assert!(!address.is_null(), "{name} is not loaded");
    address as usize
}

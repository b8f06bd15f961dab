//! A table of a library's functions, for the rows that `tools/bindings` writes.

use std::ffi::c_char;
use zluda_hal::Result;

/// What a function returned, or `None` if the library does not have it.
#[must_use]
pub struct Outcome<T> {
    pub function: &'static str,
    pub value: Option<T>,
}

/// A handle that any thread may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle<T>(T);

// SAFETY: it is only a number to Rust.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<*mut T> {}

impl<T> Handle<*mut T> {
    /// Calls a function that writes a new handle, or an address, through a pointer. Only a library's
    /// unsafe functions can do anything with it, and their callers see to any locking.
    pub fn made(make: impl FnOnce(*mut *mut T) -> Result<()>) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        make(&mut handle).map(|()| Self(handle))
    }

    pub fn new(handle: *mut T) -> Self {
        Self(handle)
    }

    pub fn get(self) -> *mut T {
        self.0
    }
}

/// Defines `Functions`, with a method for each row. The log's `trace` level shows every call.
#[macro_export]
macro_rules! function_table {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        pub struct Functions {
            $($name: Option<unsafe extern "C" fn($($type),*) -> $result>,)*
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Functions {
            /// The library has to be the one that the rows describe.
            pub unsafe fn of(library: &'static libloading::Library) -> Self {
                Self {
                    // SAFETY: the row gives the function's type, and the library stays loaded.
                    $($name: unsafe { library.get(stringify!($name).as_bytes()) }
                        .ok()
                        .map(|symbol| *symbol),)*
                }
            }

            pub fn missing(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$name.is_none().then_some(stringify!($name))),*].into_iter().flatten()
            }

            $(pub unsafe fn $name(&self, $($parameter: $type),*) -> $crate::Outcome<$result> {
                tracing::trace!(stringify!($name));
                $crate::Outcome {
                    function: stringify!($name),
                    // SAFETY: the caller keeps the function's contract.
                    value: self.$name.map(|function| unsafe { function($($parameter),*) }),
                }
            })*
        }
    };
}

/// The string in a C structure's array of characters.
pub fn text(characters: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    let string = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(string).trim().to_owned()
}

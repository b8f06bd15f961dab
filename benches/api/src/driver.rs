//! Every function of the driver that this process has loaded. Each panics unless it succeeds.
//!
//! They are declared safe, though they are not, so that a case reads as C would.

pub use cuda_types::*;
pub use std::ptr::null_mut;

use std::sync::OnceLock;
use zluda_loader::Driver;

static DRIVER: OnceLock<Driver> = OnceLock::new();

pub fn load(path: &str) {
    // SAFETY: running the library is the point.
    let driver = unsafe { Driver::open(path.as_ref()) };
    DRIVER.get_or_init(|| driver.unwrap_or_else(|error| panic!("{error}")));
}

/// What a function writes through its pointer.
pub fn get<T>(call: impl FnOnce(*mut T)) -> T {
    let mut value = zeroed();
    call(&mut value);
    value
}

/// Only for the driver's types.
pub fn zeroed<T>() -> T {
    // SAFETY: those are C's, for which zeros are valid.
    unsafe { std::mem::zeroed() }
}

macro_rules! wrappers {
    ($(
        $name:ident $version:literal $symbol:ident $([$twin_version:literal $twin:ident])?
        ($($param:ident: $type:ty),*);
    )*) => {$(
        #[allow(dead_code, non_snake_case, clippy::too_many_arguments, clippy::type_complexity)]
        #[track_caller]
        pub fn $symbol($($param: $type),*) {
            let driver = DRIVER.get().expect("the driver is loaded");
            // SAFETY: the arguments are the case's responsibility.
            if let Err(failure) = unsafe { driver.$symbol($($param),*) } {
                panic!("{failure}");
            }
        }
    )*};
}

cuda_types::functions!(wrappers);

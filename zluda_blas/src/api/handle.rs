//! Handles and their settings, and what the library says of itself.

use crate::{
    abi::{Argument, Pointer},
    error::*,
    matrix::{Scalar, Type},
    queue::Queue,
};
use parking_lot::Mutex;
use std::ffi::c_char;

/// The release whose interface we have: major, minor and patch.
const VERSION: [i32; 3] = [13, 3, 0];

#[derive(Clone, Copy, Default)]
pub struct Settings {
    stream: usize,
    workspace: (u64, usize),
    pub has_scalars_on_device: bool,
    /// These three change nothing: sums have full precision, and their order is fixed.
    atomics_mode: i32,
    math_mode: i32,
    multiprocessor_target: i32,
}

impl Settings {
    pub fn queue(&self) -> Result<Queue> {
        Queue::new(self.stream, self.workspace)
    }

    pub fn scalar(&self, pointer: Pointer, ty: Type) -> Result<Scalar> {
        pointer.scalar(ty, self.has_scalars_on_device)
    }
}

/// A handle whose settings are to change.
pub struct Shared;

impl Argument for Shared {
    type C = Option<&'static Mutex<Settings>>;
    type Value = &'static Mutex<Settings>;

    fn check(handle: Self::C) -> Result<Self::Value> {
        handle.ok_or(Error::NoHandle)
    }
}

/// A handle that is only read.
pub struct Handle;

impl Argument for Handle {
    type C = <Shared as Argument>::C;
    type Value = Settings;

    fn check(handle: Self::C) -> Result<Settings> {
        Ok(*Shared::check(handle)?.lock())
    }
}

fn change(handle: &Mutex<Settings>, is_valid: bool, change: impl FnOnce(&mut Settings)) -> Result {
    require(is_valid, "the setting is out of range").map(|()| change(&mut handle.lock()))
}

fn version() -> i32 {
    VERSION[0] * 10_000 + VERSION[1] * 100 + VERSION[2]
}

exports! {
    cublasCreate_v2, cublasLtCreate; (handle: Pointer) {
        Settings::default().queue()?;
        handle.create(Mutex::new(Settings::default()))
    }
    cublasDestroy_v2, cublasLtDestroy; (handle: Pointer) {
        handle.non_null().or(Err(Error::NoHandle))?;
        // SAFETY: the program gives up a handle.
        unsafe { handle.destroy::<Mutex<Settings>>() };
        Ok(())
    }
    cublasGetVersion_v2; (_handle: Pointer, out: Pointer) { out.set(version()) }
    cublasGetProperty, cublasLtGetProperty; (part: i32, out: Pointer) {
        out.set(*VERSION.get(part as usize).ok_or(Error::Invalid("there is no such property"))?)
    }

    cublasSetStream_v2; (handle: Shared, stream: usize) {
        change(handle, true, |it| (it.stream, it.workspace) = (stream, (0, 0)))
    }
    cublasSetWorkspace_v2; (handle: Shared, address: u64, size: usize) {
        change(handle, true, |it| it.workspace = (address, size))
    }
    cublasSetPointerMode_v2; (handle: Shared, mode: i32) {
        change(handle, matches!(mode, 0 | 1), |it| it.has_scalars_on_device = mode == 1)
    }
    cublasSetAtomicsMode; (handle: Shared, mode: i32) { change(handle, matches!(mode, 0 | 1), |it| it.atomics_mode = mode) }
    cublasSetMathMode; (handle: Shared, mode: i32) { change(handle, matches!(mode & !24, 0..=4), |it| it.math_mode = mode) }
    cublasSetSmCountTarget; (handle: Shared, count: i32) { change(handle, count >= 0, |it| it.multiprocessor_target = count) }

    cublasGetStream_v2; (handle: Handle, out: Pointer) { out.set(handle.stream) }
    cublasGetPointerMode_v2; (handle: Handle, out: Pointer) { out.set(i32::from(handle.has_scalars_on_device)) }
    cublasGetAtomicsMode; (handle: Handle, out: Pointer) { out.set(handle.atomics_mode) }
    cublasGetMathMode; (handle: Handle, out: Pointer) { out.set(handle.math_mode) }
    cublasGetSmCountTarget; (handle: Handle, out: Pointer) { out.set(handle.multiprocessor_target) }
}

/// The functions that give something other than a status.
macro_rules! answers {
    ($($($name:ident),+; $params:tt -> $type:ty $body:block)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name $params -> $type $body
    )+)*};
}

answers! {
    zluda_cublasGetStatusName, zluda_cublasLtGetStatusName; (status: i32) -> *const c_char { describe(status)[0].as_ptr() }
    zluda_cublasGetStatusString, zluda_cublasLtGetStatusString; (status: i32) -> *const c_char { describe(status)[1].as_ptr() }
    zluda_cublasGetCudartVersion, zluda_cublasLtGetCudartVersion; () -> usize { cuda_types::CUDA_VERSION as usize }
    zluda_cublasLtGetVersion; () -> usize { version() as usize }
}

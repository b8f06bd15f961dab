//! Opens any libcuda, ours or NVIDIA's, and calls its functions.

mod functions;
mod process;

pub use functions::Symbol;

use cuda_types::{
    CUresult, CUuuid, c_void,
    tools::{self, Tools},
};
use libloading::os::unix::Library;
use std::{
    borrow::Cow,
    ffi::{CStr, OsStr},
    mem::MaybeUninit,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{} gave {}", .symbol.name(), result_name(*.code))]
pub struct Failure {
    pub symbol: Symbol,
    pub code: CUresult,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Each function of CUDA is a method. One that the library lacks gives `CUDA_ERROR_NOT_FOUND`.
/// The library is never unloaded.
pub struct Driver {
    /// By [`Symbol`], and 0 for those that are missing.
    addresses: Vec<usize>,
}

impl Driver {
    /// # Safety
    /// The file is a CUDA driver, or at least safe to load.
    pub unsafe fn open(path: &Path) -> std::result::Result<Self, String> {
        // SAFETY: by the caller's promise.
        let library = unsafe { Library::new(path) }.map_err(|error| error.to_string())?;
        // SAFETY: any symbol can be taken as an address.
        let find = |symbol: &Symbol| unsafe { library.get::<usize>(symbol.name().as_bytes()) };
        let addresses = Symbol::ALL.iter().map(|it| find(it).map_or(0, |it| *it));
        let driver = Self {
            addresses: addresses.collect(),
        };
        library.into_raw();
        match driver.has(Symbol::cuInit) {
            true => Ok(driver),
            false => Err(format!("{} is not a CUDA driver", path.display())),
        }
    }

    pub fn has(&self, symbol: Symbol) -> bool {
        self.addresses[symbol as usize] != 0
    }

    /// Where the loader found it.
    pub fn file(&self) -> Option<PathBuf> {
        file_holding(self.addresses[Symbol::cuInit as usize])
    }

    /// `None` unless the driver is ours.
    pub fn tools(&self) -> Option<&'static Tools> {
        let bytes = tools::UUID.to_be_bytes().map(|byte| byte as _);
        // SAFETY: a driver that knows the UUID gives that table, and stays loaded.
        unsafe {
            let table = get(|table| self.cuGetExportTable(table, &CUuuid { bytes })).ok()?;
            table.cast::<Tools>().as_ref()
        }
    }
}

/// Calls a function that gives its result through a pointer.
///
/// # Safety
/// Zeros are a valid `T`.
pub unsafe fn get<T>(call: impl FnOnce(*mut T) -> Result) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    call(value.as_mut_ptr())?;
    // SAFETY: by the caller's promise.
    Ok(unsafe { value.assume_init() })
}

/// The library or program that holds some code.
pub fn file_holding(address: usize) -> Option<PathBuf> {
    // SAFETY: `dladdr` takes any address, and gives a string if it succeeds.
    unsafe {
        let mut info = std::mem::zeroed();
        (libc::dladdr(address as *const c_void, &mut info) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

/// Such as `CUDA_ERROR_INVALID_VALUE`.
pub fn result_name(code: CUresult) -> Cow<'static, str> {
    match code.describe() {
        Some((name, _)) => name.to_string_lossy(),
        None => format!("error {}", code.0).into(),
    }
}

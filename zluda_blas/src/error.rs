use cuda_types::CUresult;
use std::ffi::CStr;
use zluda_loader::Failure;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug)]
pub enum Error {
    NoHandle,
    Invalid(&'static str),
    Unsupported(&'static str),
    Driver(Failure),
    Panic,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::Driver(failure)
    }
}

impl Error {
    pub fn status(self) -> i32 {
        use CUresult as C;
        match self {
            Error::NoHandle => 1,
            Error::Invalid(_) => 7,
            Error::Driver(failure) => match failure.code {
                C::NO_DEVICE | C::STUB_LIBRARY | C::NOT_INITIALIZED => 1,
                C::OUT_OF_MEMORY => 3,
                _ => 13,
            },
            Error::Panic => 14,
            Error::Unsupported(_) => 15,
        }
    }

    pub fn reason(self) -> String {
        match self {
            Error::NoHandle => "the handle is null".into(),
            Error::Invalid(reason) => reason.into(),
            Error::Unsupported(what) => format!("{what} is not supported"),
            Error::Driver(failure) => failure.to_string(),
            Error::Panic => "a bug in this library".into(),
        }
    }
}

pub fn require(holds: bool, otherwise: &'static str) -> Result {
    holds.then_some(()).ok_or(Error::Invalid(otherwise))
}

pub fn support(holds: bool, what: &'static str) -> Result {
    holds.then_some(()).ok_or(Error::Unsupported(what))
}

/// A status's name, and what it means.
pub fn describe(status: i32) -> [&'static CStr; 2] {
    match status {
        0 => [c"CUBLAS_STATUS_SUCCESS", c"success"],
        1 => [
            c"CUBLAS_STATUS_NOT_INITIALIZED",
            c"the library has not been started",
        ],
        3 => [c"CUBLAS_STATUS_ALLOC_FAILED", c"out of memory"],
        7 => [c"CUBLAS_STATUS_INVALID_VALUE", c"an argument is invalid"],
        8 => [
            c"CUBLAS_STATUS_ARCH_MISMATCH",
            c"the device lacks a feature",
        ],
        11 => [
            c"CUBLAS_STATUS_MAPPING_ERROR",
            c"device memory could not be reached",
        ],
        13 => [c"CUBLAS_STATUS_EXECUTION_FAILED", c"a kernel could not run"],
        14 => [c"CUBLAS_STATUS_INTERNAL_ERROR", c"an internal error"],
        15 => [
            c"CUBLAS_STATUS_NOT_SUPPORTED",
            c"the request is not supported",
        ],
        16 => [c"CUBLAS_STATUS_LICENSE_ERROR", c"a licence is missing"],
        _ => [c"<unknown error>"; 2],
    }
}

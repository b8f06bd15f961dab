//! What HIP's errors mean to core.

use crate::sys::{Functions, hipError_t};
use std::ffi::CStr;
use zluda_gpu::Outcome;
use zluda_hal::{Error, Fault, Result};

impl Functions {
    pub fn check(&self, Outcome { function, value }: Outcome<hipError_t>) -> Result<()> {
        let code = value.unwrap_or(hipError_t::hipErrorNotSupported);
        if code == hipError_t::hipSuccess {
            return Ok(());
        }
        let text = format!("{function} gave {} ({})", self.name(code), code.0);
        tracing::warn!("{text}");
        Err(translate(code, text))
    }

    fn name(&self, code: hipError_t) -> &str {
        // SAFETY: HIP takes any number, and answers with a static string.
        let name = unsafe {
            let name = self.hipGetErrorName(code).value;
            name.filter(|name| !name.is_null())
                .map(|name| CStr::from_ptr(name))
        };
        name.and_then(|name| name.to_str().ok())
            .unwrap_or("an error")
    }
}

fn translate(code: hipError_t, text: String) -> Error {
    use hipError_t as E;
    match code {
        E::hipErrorOutOfMemory | E::hipErrorRuntimeMemory => Error::OutOfMemory,
        E::hipErrorIllegalAddress => Error::Fault(Fault::IllegalAddress),
        E::hipErrorAssert => Error::Fault(Fault::Assert),
        E::hipErrorLaunchFailure
        | E::hipErrorPriorLaunchFailure
        | E::hipErrorLaunchTimeOut
        | E::hipErrorECCNotCorrectable => Error::Fault(Fault::Trap),
        E::hipErrorLaunchOutOfResources | E::hipErrorCooperativeLaunchTooLarge => {
            Error::OutOfResources(text)
        }
        E::hipErrorInvalidImage
        | E::hipErrorNoBinaryForGpu
        | E::hipErrorInvalidKernelFile
        | E::hipErrorSharedObjectInitFailed
        | E::hipErrorSharedObjectSymbolNotFound => Error::Compile(text),
        E::hipErrorNotSupported
        | E::hipErrorUnsupportedLimit
        | E::hipErrorPeerAccessUnsupported => Error::Unsupported(text),
        E::hipErrorInvalidValue
        | E::hipErrorInvalidConfiguration
        | E::hipErrorInvalidPitchValue
        | E::hipErrorInvalidDevicePointer
        | E::hipErrorInvalidMemcpyDirection => Error::InvalidValue(text),
        E::hipErrorInvalidHandle
        | E::hipErrorInvalidDeviceFunction
        | E::hipErrorContextIsDestroyed => Error::InvalidHandle(text),
        // The program is capturing a HIP stream of its own.
        E::hipErrorStreamCaptureUnsupported | E::hipErrorStreamCaptureImplicit => {
            Error::NotPermitted(text)
        }
        _ => Error::Backend(text),
    }
}

//! The way of one call through the tracer.

use crate::{
    capture,
    decode::{Access, Argument},
    log, timing,
    tracer::Tracer,
};
use cuda_types::CUresult;
use std::{
    cell::OnceCell,
    panic::{AssertUnwindSafe, catch_unwind},
};
use zluda_loader::{Driver, Symbol};
use zluda_trace::Record;

pub struct Function {
    pub symbol: Symbol,
    pub is_per_thread: bool,
    pub role: Role,
    pub parameters: &'static [Parameter],
}

/// What a function means for the tracer's own use of the driver.
#[derive(Clone, Copy)]
pub enum Role {
    Waits,
    MayEndContext,
    BeginsCapture,
    EndsCapture,
    Other,
}

impl Role {
    pub const fn of(name: &str) -> Self {
        match name.as_bytes() {
            b"cuCtxSynchronize"
            | b"cuEventQuery"
            | b"cuEventSynchronize"
            | b"cuMemFree"
            | b"cuMemcpy"
            | b"cuMemcpy2D"
            | b"cuMemcpy2DUnaligned"
            | b"cuMemcpy3D"
            | b"cuMemcpyAtoH"
            | b"cuMemcpyDtoH"
            | b"cuStreamQuery"
            | b"cuStreamSynchronize" => Self::Waits,
            b"cuCtxDestroy"
            | b"cuCtxDetach"
            | b"cuDevicePrimaryCtxRelease"
            | b"cuDevicePrimaryCtxReset"
            | b"cuGreenCtxDestroy" => Self::MayEndContext,
            b"cuStreamBeginCapture"
            | b"cuStreamBeginCaptureToCig"
            | b"cuStreamBeginCaptureToGraph"
            | b"cuStreamBeginRecaptureToGraph" => Self::BeginsCapture,
            b"cuStreamEndCapture" | b"cuStreamEndCaptureToCig" => Self::EndsCapture,
            _ => Self::Other,
        }
    }
}

pub struct Parameter {
    pub name: &'static str,
    /// It may have no elements, and then any address.
    is_array: bool,
}

impl Parameter {
    /// The headers mark arrays in no way, so they are known by their names.
    #[rustfmt::skip]
    pub const fn named(name: &'static str) -> Self {
        let is_array = matches!(
            name.as_bytes(),
            b"attrIdxs" | b"attributes" | b"attrs" | b"capabilities" | b"cliqueInfo" | b"data"
                | b"dataSizes" | b"dependencies" | b"dependencyData" | b"dependentNodes" | b"desc"
                | b"dptrs" | b"dsts" | b"edgeData" | b"extSemArray" | b"extra" | b"from"
                | b"functions" | b"groupParams" | b"jitOptions" | b"jitOptionsValues"
                | b"kernelParams" | b"kernels" | b"launchParamsList" | b"libraryOptionValues"
                | b"libraryOptions" | b"map" | b"mapInfoList" | b"nodes" | b"opList"
                | b"operations" | b"optionValues" | b"options" | b"pCudaDevices" | b"paramArray"
                | b"paramsArray" | b"prefetchLocIdxs" | b"prefetchLocs" | b"queryStatus"
                | b"resources" | b"result" | b"rootNodes" | b"sizes" | b"srcs" | b"to"
        );
        Self { name, is_array }
    }
}

type Forward<'a> = &'a dyn Fn(&Driver) -> zluda_loader::Result;

/// The driver is called once, when its answer is first asked for.
pub struct Call<'a> {
    pub tracer: &'static Tracer,
    pub function: &'static Function,
    forward: Forward<'a>,
    /// The result, and when it came.
    outcome: OnceCell<(CUresult, u64)>,
}

impl Call<'_> {
    fn outcome(&self) -> (CUresult, u64) {
        *self.outcome.get_or_init(|| {
            let result = (self.forward)(&self.tracer.driver);
            let code = result.map_or_else(|failure| failure.code, |()| CUresult::SUCCESS);
            (code, log::now())
        })
    }

    pub fn result(&self) -> CUresult {
        self.outcome().0
    }

    pub fn succeeds(&self) -> bool {
        self.result() == CUresult::SUCCESS
    }

    fn play_role(&self) {
        match self.function.role {
            Role::Waits if self.succeeds() => timing::collect(self.tracer),
            Role::MayEndContext => timing::release_events(self.tracer),
            Role::BeginsCapture => capture::begin(self),
            Role::EndsCapture => capture::end(self),
            Role::Waits | Role::Other => {}
        }
    }

    unsafe fn log_return(&self, arguments: &[&dyn Argument]) {
        let (result, time) = self.outcome();
        let access = match result {
            CUresult::SUCCESS => Access::Vouched,
            _ => Access::InputsIfReadable,
        };
        let described = (0..).zip(arguments).zip(self.function.parameters);
        let singles = described.filter(|(_, parameter)| !parameter.is_array);
        // SAFETY: a driver that succeeds has used its pointers.
        let pointees =
            singles.filter_map(|((at, it), _)| Some((at, unsafe { it.pointee(access) }?)));
        self.tracer.log(&Record::Return {
            thread: log::thread(),
            time,
            result: result.0,
            pointees: pointees.collect(),
        });
    }
}

/// # Safety
/// `forward` calls the function with these arguments.
#[inline(never)]
pub unsafe fn trace(
    function: &'static Function,
    arguments: &[&dyn Argument],
    forward: Forward,
    hook: &dyn Fn(&Call),
) -> CUresult {
    let Ok(Some(tracer)) = catch_unwind(Tracer::get) else {
        return CUresult::NO_DEVICE;
    };
    let call = Call {
        tracer,
        function,
        forward,
        outcome: OnceCell::new(),
    };
    // A panic is a bug of ours, but must not change what the program gets.
    _ = catch_unwind(AssertUnwindSafe(|| {
        let values = arguments.iter().map(|argument| argument.value());
        tracer.log_call(function.symbol, function.parameters, values.collect());
        hook(&call);
        call.play_role();
        // SAFETY: by the caller's promise.
        unsafe { call.log_return(arguments) };
    }));
    call.result()
}

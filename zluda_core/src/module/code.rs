//! A module's PTX and what has been compiled from it, which all contexts share.

use super::settings::Settings;
use crate::{
    Error, Result,
    device::{Device, SM},
    driver,
    error::from_backend,
    report,
};
use std::{
    ffi::{CStr, CString},
    fmt::Display,
    sync::{Arc, OnceLock},
};
use zluda_hal::Program;
use zluda_image::Image;
use zluda_ptx::{
    ErrorKind, Kernel, Signature,
    texture::{Modes, ReferenceKind},
};

/// NVIDIA's driver refuses bad PTX when it is loaded. So do we, up to a size at which lowering
/// every kernel would be felt; beyond it, the error comes when the kernel is looked up.
pub(super) const LARGEST_CHECKED_TEXT: usize = 64 << 10;

/// Why a module cannot be loaded, with the text for the JIT log.
#[derive(Clone)]
pub struct LoadError {
    pub code: Error,
    pub log: String,
}

impl LoadError {
    pub(super) fn reported(code: Error, cause: impl Display) -> Self {
        report(&cause);
        Self {
            code,
            log: cause.to_string(),
        }
    }
}

impl From<zluda_image::Error> for LoadError {
    fn from(error: zluda_image::Error) -> Self {
        let code = match error {
            zluda_image::Error::NoPtx => Error::NO_BINARY_FOR_GPU,
            _ => Error::INVALID_IMAGE,
        };
        Self::reported(code, error)
    }
}

impl From<zluda_ptx::Error> for LoadError {
    fn from(error: zluda_ptx::Error) -> Self {
        let code = match error.kind {
            ErrorKind::Invalid | ErrorKind::Link => Error::INVALID_PTX,
            ErrorKind::UnsupportedVersion => Error::UNSUPPORTED_PTX_VERSION,
            ErrorKind::Unsupported => Error::NOT_SUPPORTED,
        };
        Self::reported(code, error)
    }
}

pub struct Code {
    pub(super) ptx: zluda_ptx::Module,
    entries: Vec<Entry>,
}

struct Entry {
    name: CString,
    lowered: OnceLock<Attempt>,
    /// What `cuKernelSetAttribute` has set, for each device.
    settings: Box<[Settings]>,
}

/// Lowering a kernel for one stack size and one set of texture modes.
struct Attempt {
    stack_size: u32,
    texture_modes: Modes,
    outcome: std::result::Result<Lowered, zluda_ptx::Error>,
    /// For the next of those that have been asked for.
    next: OnceLock<Box<Attempt>>,
}

/// A kernel, and its program on each device.
pub(crate) struct Lowered {
    pub kernel: Arc<Kernel>,
    blocks_may_wait: OnceLock<bool>,
    /// For launches that overwrite their inputs. Each leads on to the one for other inputs.
    reading_snapshot: OnceLock<Box<Lowered>>,
    programs: Box<[OnceLock<Arc<dyn Program>>]>,
}

/// Tries the image's choices of PTX, best first. Gives `None` if it has none.
pub(super) fn first_that_parses<T>(
    image: &Image,
    parse: impl Fn(Vec<String>) -> std::result::Result<T, zluda_ptx::Error>,
) -> std::result::Result<Option<T>, LoadError> {
    let mut first_error = None;
    for units in image.choices(SM)? {
        match parse(units?) {
            Ok(parsed) => return Ok(Some(parsed)),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    first_error.map_or(Ok(None), |error| Err(error.into()))
}

impl Code {
    pub fn new(image: &Image) -> std::result::Result<Self, LoadError> {
        let parsed = first_that_parses(image, |units| {
            let size: usize = units.iter().map(String::len).sum();
            // In other images, a linker has found that no kernel reaches what is missing.
            let ptx = match image.is_text() {
                true => zluda_ptx::Module::load(units)?,
                false => zluda_ptx::Module::link(units)?,
            };
            Ok((Self::index(ptx), size))
        });
        let (code, size) = parsed?.ok_or(zluda_image::Error::NoPtx)?;
        tracing::debug!(bytes = size, kernels = code.entries.len(), "loaded PTX");
        if image.is_text() && size <= LARGEST_CHECKED_TEXT {
            code.check_every_kernel()?;
        }
        Ok(code)
    }

    fn index(ptx: zluda_ptx::Module) -> Self {
        let entry = |signature: &Signature| Entry {
            name: CString::new(&*signature.name).unwrap_or_default(),
            lowered: OnceLock::new(),
            settings: per_device(),
        };
        Self {
            entries: ptx.kernels().iter().map(entry).collect(),
            ptx,
        }
    }

    /// What we cannot compile yet fails only the kernel that has it.
    fn check_every_kernel(&self) -> std::result::Result<(), zluda_ptx::Error> {
        for index in 0..self.entries.len() {
            match self.try_lower(index, crate::context::DEFAULT_STACK_SIZE, &Modes::NONE) {
                Err(error) if error.kind != ErrorKind::Unsupported => return Err(error.clone()),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn kernel_count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn find_kernel(&self, name: &CStr) -> Result<usize> {
        crate::valid(!name.is_empty())?;
        name.to_str()
            .ok()
            .and_then(|name| self.ptx.find_kernel(name))
            .ok_or(Error::NOT_FOUND)
    }

    pub(super) fn find_variable(&self, name: &CStr) -> Result<zluda_ptx::Variable> {
        crate::valid(!name.is_empty())?;
        name.to_str()
            .ok()
            .and_then(|name| self.ptx.variable(name))
            .ok_or(Error::NOT_FOUND)
    }

    pub(super) fn find_reference(&self, name: &CStr) -> Option<(ReferenceKind, u32)> {
        self.ptx.reference(name.to_str().ok()?)
    }

    pub(super) fn name(&self, index: usize) -> &CStr {
        &self.entries[index].name
    }

    pub(super) fn signature(&self, index: usize) -> &Signature {
        &self.ptx.kernels()[index]
    }

    pub(super) fn settings(&self, index: usize, device: &Device) -> &Settings {
        &self.entries[index].settings[device.ordinal as usize]
    }

    pub(super) fn is_lowered(&self, index: usize) -> bool {
        self.entries[index].lowered.get().is_some()
    }

    pub(super) fn lower(&self, index: usize, stack_size: u32) -> Result<&Lowered> {
        self.lower_for(index, stack_size, &Modes::NONE)
    }

    pub(super) fn lower_for(
        &self,
        index: usize,
        stack_size: u32,
        modes: &Modes,
    ) -> Result<&Lowered> {
        self.try_lower(index, stack_size, modes)
            .map_err(|error| LoadError::from(error.clone()).code)
    }

    fn try_lower(
        &self,
        index: usize,
        stack_size: u32,
        modes: &Modes,
    ) -> std::result::Result<&Lowered, &zluda_ptx::Error> {
        let lower = || Attempt {
            stack_size,
            texture_modes: *modes,
            outcome: (self.ptx.lower_for(index, stack_size, modes)).map(Lowered::new),
            next: OnceLock::new(),
        };
        let mut attempt = self.entries[index].lowered.get_or_init(lower);
        while !attempt.suits(stack_size, modes) {
            attempt = attempt.next.get_or_init(|| Box::new(lower()));
        }
        attempt.outcome.as_ref()
    }
}

impl Attempt {
    fn suits(&self, stack_size: u32, modes: &Modes) -> bool {
        let Ok(Lowered { kernel, .. }) = &self.outcome else {
            return self.stack_size == stack_size && self.texture_modes == *modes;
        };
        (!kernel.uses_stack || self.stack_size == stack_size)
            && (kernel.texture_classes()).all(|class| self.texture_modes.agree_on(modes, class))
    }
}

impl Lowered {
    fn new(kernel: Kernel) -> Self {
        Self {
            kernel: Arc::new(kernel),
            blocks_may_wait: OnceLock::new(),
            reading_snapshot: OnceLock::new(),
            programs: per_device(),
        }
    }

    pub fn reading_snapshot(&self, inputs: &[u16]) -> &Self {
        let derive =
            || zluda_ptx::with_compiler_stack(|| self.kernel.reading_snapshot(inputs.into()));
        let mut found = self;
        while found.kernel.snapshot_inputs != inputs {
            found = (found.reading_snapshot).get_or_init(|| Box::new(Self::new(derive())));
        }
        found
    }

    pub fn blocks_may_wait(&self) -> bool {
        let examine = || zluda_ptx::with_compiler_stack(|| self.kernel.function.blocks_may_wait());
        *self.blocks_may_wait.get_or_init(examine)
    }

    pub fn program(&self, device: &Device) -> Result<&Arc<dyn Program>> {
        let slot = &self.programs[device.ordinal as usize];
        if let Some(program) = slot.get() {
            return Ok(program);
        }
        let program = device
            .backend
            .create_program(self.kernel.clone())
            .map_err(from_backend)?;
        Ok(slot.get_or_init(|| program))
    }
}

fn per_device<T: Default>() -> Box<[T]> {
    driver::devices().iter().map(|_| T::default()).collect()
}

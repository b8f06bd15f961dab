//! Settings for core dumps of a device. They are kept and given back, but no dump is ever written.

use crate::{Error, Handle, Result, report, valid};
use cuda_types::{CUCoredumpGenerationFlags as Flag, CUcoredumpSettings as Setting};
use parking_lot::Mutex;

const PATH_SIZE: usize = 1024;
/// What `LIGHTWEIGHT` sets on a device without tensor memory.
const LIGHTWEIGHT: i32 = Flag::LIGHTWEIGHT_FLAGS.0 & !Flag::SKIP_TENSOR_MEMORY.0;

/// Each new context starts with a copy.
pub static GLOBAL_CORE_DUMPS: Mutex<CoreDumps> = Mutex::new(CoreDumps {
    is_global: true,
    on_exception: false,
    on_request: false,
    flags: 0,
    file: Vec::new(),
    pipe: Vec::new(),
});

/// The callbacks that would be told of a dump, each with whether that is at its start.
static CALLBACKS: Mutex<Vec<(Handle, bool)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct CoreDumps {
    is_global: bool,
    on_exception: bool,
    on_request: bool,
    flags: i32,
    file: Vec<u8>,
    pipe: Vec<u8>,
}

impl CoreDumps {
    pub(super) fn for_new_context() -> Self {
        Self {
            is_global: false,
            ..GLOBAL_CORE_DUMPS.lock().clone()
        }
    }

    /// The size of a setting's value, or the most that a path takes.
    pub fn size(&self, setting: Setting) -> Result<usize> {
        match setting {
            Setting::ENABLE_ON_EXCEPTION | Setting::TRIGGER_HOST | Setting::LIGHTWEIGHT => Ok(1),
            Setting::ENABLE_USER_TRIGGER if self.is_global => Ok(1),
            Setting::GENERATION_FLAGS => Ok(size_of::<i32>()),
            Setting::FILE => Ok(PATH_SIZE),
            Setting::PIPE if self.is_global => Ok(PATH_SIZE),
            _ => Err(Error::INVALID_VALUE),
        }
    }

    pub fn get(&self, setting: Setting, answer: &mut [u8]) -> Result {
        let size = self.size(setting)?;
        let bytes = match setting {
            Setting::ENABLE_ON_EXCEPTION => vec![self.on_exception.into()],
            Setting::ENABLE_USER_TRIGGER => vec![self.on_request.into()],
            Setting::TRIGGER_HOST => vec![(self.flags & Flag::SKIP_ABORT.0 == 0).into()],
            Setting::LIGHTWEIGHT => vec![(self.flags & LIGHTWEIGHT == LIGHTWEIGHT).into()],
            Setting::GENERATION_FLAGS => self.flags.to_ne_bytes().into(),
            Setting::FILE => self.file.clone(),
            _ => self.pipe.clone(),
        };
        valid(answer.len() == size || size == PATH_SIZE && answer.len() >= bytes.len())?;
        let (value, rest) = answer.split_at_mut(bytes.len());
        value.copy_from_slice(&bytes);
        rest.fill(0);
        Ok(())
    }

    pub fn set(&mut self, setting: Setting, value: &[u8]) -> Result {
        let size = self.size(setting)?;
        valid(value.len() == size || size == PATH_SIZE && value.len() < size)?;
        let path = || {
            value
                .iter()
                .copied()
                .take_while(|&byte| byte != 0)
                .take(PATH_SIZE - 1)
                .collect::<Vec<_>>()
        };
        let is_on = value.first().is_some_and(|&byte| byte != 0);
        let with = |flags: i32, is_set| {
            if is_set {
                self.flags | flags
            } else {
                self.flags & !flags
            }
        };
        match setting {
            Setting::ENABLE_ON_EXCEPTION => self.on_exception = is_on,
            Setting::ENABLE_USER_TRIGGER => self.on_request = is_on,
            Setting::TRIGGER_HOST => self.flags = with(Flag::SKIP_ABORT.0, !is_on),
            Setting::LIGHTWEIGHT => self.flags = with(LIGHTWEIGHT, is_on),
            Setting::GENERATION_FLAGS => self.flags = bytemuck::pod_read_unaligned(value),
            Setting::FILE => self.file = path(),
            _ => self.pipe = path(),
        }
        if self.on_exception || self.on_request {
            report("the program asks for core dumps of the device, and none will be written");
        }
        Ok(())
    }

    pub fn add_callback(at_start: bool) -> Handle {
        let handle = Handle(crate::unique_id() as usize * size_of::<usize>());
        CALLBACKS.lock().push((handle, at_start));
        handle
    }

    pub fn remove_callback(handle: Handle, at_start: bool) -> Result {
        let mut callbacks = CALLBACKS.lock();
        let index = callbacks
            .iter()
            .position(|&known| known == (handle, at_start));
        callbacks.swap_remove(index.ok_or(Error::INVALID_VALUE)?);
        Ok(())
    }
}

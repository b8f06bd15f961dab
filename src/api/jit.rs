//! Reads an image under a list of JIT options, and answers those that are outputs.
//!
//! The options that tune NVIDIA's assembler change no result, and are ignored.

use crate::abi::{Array, FromC, Text};
use cuda_types::{CUjit_option as Key, c_char, c_int, c_uint, c_void};
use std::{ffi::OsStr, fs::File, io::Read, os::unix::ffi::OsStrExt, time::Instant};
use zluda_core::{Error, Result, module::Code, unsupported, valid};
use zluda_image::Image;

#[derive(Default)]
pub struct Options<'a> {
    keys: &'a [Key],
    values: &'a mut [*mut c_void],
}

pub enum Source {
    Memory(*const c_void),
    File(Vec<u8>),
}

impl Source {
    pub fn memory(image: *const c_void) -> Result<Self> {
        valid(!image.is_null()).map(|()| Self::Memory(image))
    }

    pub fn file(path: Text) -> Result<Self> {
        let file = File::open(OsStr::from_bytes(path.get()?.to_bytes()))
            .map_err(|_| Error::FILE_NOT_FOUND)?;
        let mut bytes = Vec::new();
        let mut limited = file.take(zluda_image::MAX_SIZE as u64 + 1);
        limited
            .read_to_end(&mut bytes)
            .map_err(|_| Error::INVALID_IMAGE)?;
        Ok(Self::File(bytes))
    }
}

impl<'a> Options<'a> {
    /// # Safety
    /// Both arrays have `count` elements, and each log buffer has the size that is stated for it.
    pub unsafe fn new(
        count: c_uint,
        keys: &'a mut Array<Key>,
        values: &'a mut Array<*mut c_void>,
    ) -> Result<Self> {
        // SAFETY: by the caller's promise.
        let (keys, values) = unsafe {
            (
                keys.elements(count as usize)?,
                values.elements(count as usize)?,
            )
        };
        valid(keys.iter().all(|key| key.0 < Key::NUM_OPTIONS.0))?;
        let mut options = Self { keys, values };
        if options
            .value(Key::GLOBAL_SYMBOL_COUNT)
            .is_some_and(|count| *count as c_uint != 0)
        {
            return Err(unsupported("binding a module's symbols to host addresses"));
        }
        Ok(options)
    }

    /// # Safety
    /// A source in memory is a whole image.
    pub unsafe fn load(mut self, source: Source) -> Result<Code> {
        let start = Instant::now();
        let image = match &source {
            // SAFETY: by the caller's promise.
            Source::Memory(start) => unsafe { Image::from_pointer(start.cast()) },
            Source::File(bytes) => Image::new(bytes),
        };
        let code = image
            .map_err(Into::into)
            .and_then(|image| Code::new(&image));
        let errors = code.as_ref().err().map_or("", |error| &error.log);
        self.write_log(
            Key::ERROR_LOG_BUFFER,
            Key::ERROR_LOG_BUFFER_SIZE_BYTES,
            errors,
        );
        self.write_log(Key::INFO_LOG_BUFFER, Key::INFO_LOG_BUFFER_SIZE_BYTES, "");
        if let Some(time) = self.value(Key::WALL_TIME) {
            *time = (start.elapsed().as_secs_f32() * 1e3).to_bits() as usize as _;
        }
        code.map_err(|error| error.code)
    }

    fn value(&mut self, key: Key) -> Option<&mut *mut c_void> {
        Some(&mut self.values[self.keys.iter().rposition(|&other| other == key)?])
    }

    /// The size goes in as the buffer's capacity, and comes out as the text's length, if less.
    fn write_log(&mut self, buffer: Key, size: Key, text: &str) {
        let Some(&mut buffer) = self.value(buffer) else {
            return;
        };
        let Some(size) = self.value(size) else { return };
        let capacity = c_int::try_from(*size as c_uint).unwrap_or(c_int::MAX);
        // SAFETY: by the promise made to `new`.
        let length = unsafe { Array::from_c(buffer.cast::<c_char>()).write_text(capacity, text) };
        *size = length.map_or(0, |_| text.len().min(capacity as usize)) as _;
    }
}

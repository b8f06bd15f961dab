//! Reads an image under a list of JIT options, and answers those that are outputs.
//!
//! The options that tune NVIDIA's assembler change no result, and are ignored.

use crate::abi::{Array, FromC, Out, Text};
use cuda_types::{CUjit_option as Key, c_char, c_int, c_uint, c_void};
use std::{
    ffi::OsStr,
    fs::File,
    io::Read,
    os::unix::ffi::OsStrExt,
    time::{Duration, Instant},
};
use zluda_core::{Error, Result, module::Code, unsupported, valid};
use zluda_image::Image;

/// Where the program wants its outputs, as addresses. It keeps them valid while it uses the options.
#[derive(Clone, Copy, Default)]
pub struct Options {
    errors: Option<Log>,
    information: Option<Log>,
    time: usize,
}

/// The size goes in as the buffer's capacity, and comes out as the text's length, if less.
#[derive(Clone, Copy)]
struct Log {
    buffer: usize,
    capacity: c_int,
    size: usize,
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
        read_file(path).map(Self::File)
    }
}

pub fn read_file(path: Text) -> Result<Vec<u8>> {
    let file =
        File::open(OsStr::from_bytes(path.get()?.to_bytes())).map_err(|_| Error::FILE_NOT_FOUND)?;
    let mut bytes = Vec::new();
    let mut limited = file.take(zluda_image::MAX_SIZE as u64 + 1);
    limited
        .read_to_end(&mut bytes)
        .map_err(|_| Error::INVALID_IMAGE)?;
    Ok(bytes)
}

impl Options {
    /// # Safety
    /// Both arrays have `count` elements, and each log buffer has the size that is stated for it.
    pub unsafe fn new(
        count: c_uint,
        keys: &mut Array<Key>,
        values: &mut Array<*mut c_void>,
    ) -> Result<Self> {
        // SAFETY: by the caller's promise.
        let (keys, values) = unsafe {
            (
                keys.elements(count as usize)?,
                values.elements(count as usize)?,
            )
        };
        valid(keys.iter().all(|key| key.0 < Key::NUM_OPTIONS.0))?;
        let index = |key| keys.iter().rposition(|&other| other == key);
        let slots = values.as_mut_ptr() as usize;
        let slot = |key| index(key).map(|index| slots + index * size_of::<usize>());
        let value = |key| index(key).map(|index| values[index] as usize);
        if value(Key::GLOBAL_SYMBOL_COUNT).is_some_and(|count| count as c_uint != 0) {
            return Err(unsupported("binding a module's symbols to host addresses"));
        }
        let log = |buffer, size| {
            Some(Log {
                buffer: value(buffer)?,
                capacity: (value(size)? as c_uint).try_into().unwrap_or(c_int::MAX),
                size: slot(size)?,
            })
        };
        Ok(Self {
            errors: log(Key::ERROR_LOG_BUFFER, Key::ERROR_LOG_BUFFER_SIZE_BYTES),
            information: log(Key::INFO_LOG_BUFFER, Key::INFO_LOG_BUFFER_SIZE_BYTES),
            time: slot(Key::WALL_TIME).unwrap_or(0),
        })
    }

    /// # Safety
    /// A source in memory is a whole image.
    pub unsafe fn load(self, source: Source) -> Result<Code> {
        let start = Instant::now();
        let image = match &source {
            // SAFETY: by the caller's promise.
            Source::Memory(start) => unsafe { Image::from_pointer(start.cast()) },
            Source::File(bytes) => Image::new(bytes),
        };
        let code = image
            .map_err(Into::into)
            .and_then(|image| Code::new(&image));
        self.report(
            code.as_ref().err().map_or("", |error| &error.log),
            start.elapsed(),
        );
        code.map_err(|error| error.code)
    }

    pub fn report(self, errors: &str, time: Duration) {
        self.errors.inspect(|log| log.write(errors));
        self.information.inspect(|log| log.write(""));
        answer(self.time, (time.as_secs_f32() * 1e3).to_bits() as usize);
    }
}

impl Log {
    fn write(self, text: &str) {
        // SAFETY: by the promise made to `Options::new`.
        let written =
            unsafe { Array::from_c(self.buffer as *mut c_char).write_text(self.capacity, text) };
        answer(
            self.size,
            written.map_or(0, |_| text.len().min(self.capacity as usize)),
        );
    }
}

fn answer(slot: usize, value: usize) {
    // SAFETY: the slot is null, or in the array that was given to `Options::new`.
    unsafe { Out::from_c(slot as *mut usize) }.set_if_wanted(value);
}

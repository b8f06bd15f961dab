//! Gathers PTX units into one image. Their symbols are bound when that is loaded.

use super::{
    LoadError,
    code::{LARGEST_CHECKED_TEXT, first_that_parses},
};
use crate::{
    Error, Handle, Result,
    context::DEFAULT_STACK_SIZE,
    handles::{Kind, Table},
    unsupported, valid,
};
use cuda_types::CUjitInputType as Input;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};
use zluda_image::Image;
use zluda_ptx::ErrorKind;

static LINKERS: Table<Linker> = Table::new(Kind::Linker);

type Linked<T = ()> = std::result::Result<T, LoadError>;

/// Is told all the errors and the time spent so far, after each step.
type Report = Box<dyn Fn(&str, Duration) + Send + Sync>;

pub struct Linker {
    report: Report,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    objects: Vec<Object>,
    /// Every image that the program has been shown.
    images: Vec<Vec<u8>>,
    errors: String,
    time: Duration,
}

/// Units that are linked together or not at all.
struct Object {
    units: Vec<String>,
    exports: Vec<String>,
    imports: Vec<String>,
    is_in_library: bool,
}

impl Linker {
    pub fn create(report: Report) -> Result<Handle> {
        let state = Mutex::default();
        Ok(LINKERS.insert(|_| Self { report, state })?.0)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        LINKERS.get(handle)
    }

    pub fn destroy(handle: Handle) -> Result {
        LINKERS.remove(handle, Error::INVALID_HANDLE).map(drop)
    }

    /// Adds all of the input or none. A library may have members without PTX that nothing needs.
    pub fn add(&self, kind: Input, bytes: &[u8]) -> Result {
        if kind == Input::INPUT_NVVM {
            return Err(unsupported("linking NVVM's intermediate code"));
        }
        valid(kind.0 < Input::NUM_INPUT_TYPES.0)?;
        let unreadable = |error| LoadError::reported(Error::UNKNOWN, error);
        self.step(|state| {
            let images = match kind {
                Input::INPUT_OBJECT => Image::in_object(bytes).map_err(unreadable)?,
                Input::INPUT_LIBRARY => Image::in_library(bytes).map_err(unreadable)?,
                _ => vec![Image::new(bytes)?],
            };
            let is_in_library = kind == Input::INPUT_LIBRARY;
            let mut objects = Vec::new();
            for image in &images {
                match Object::new(image, is_in_library)? {
                    None if !is_in_library => return Err(zluda_image::Error::NoPtx.into()),
                    object => objects.extend(object),
                }
            }
            state.objects.extend(objects);
            Ok(())
        })
    }

    /// The address and size of the image, which lives as long as the linker.
    pub fn complete(&self) -> Result<(usize, usize)> {
        self.step(|state| {
            let needed = needed(&state.objects);
            let units: Vec<_> = needed.flat_map(|object| object.units.clone()).collect();
            let image = zluda_image::linked_image(&units)?;
            let linked = zluda_ptx::Module::link(units).and_then(|module| module.check_resolved());
            linked.map_err(|error| LoadError::reported(Error::INVALID_SOURCE, error.message))?;
            let place = (image.as_ptr() as usize, image.len());
            state.images.push(image);
            Ok(place)
        })
    }

    fn step<T>(&self, step: impl FnOnce(&mut State) -> Linked<T>) -> Result<T> {
        let (mut state, start) = (self.state.lock(), Instant::now());
        let result = step(&mut state);
        state.time += start.elapsed();
        if let Err(error) = &result {
            state.errors += &format!("{}\n", error.log);
        }
        (self.report)(&state.errors, state.time);
        result.map_err(|error| error.code)
    }
}

impl Object {
    fn new(image: &Image, is_in_library: bool) -> Linked<Option<Self>> {
        first_that_parses(image, |units| {
            let module = zluda_ptx::Module::link(units.clone())?;
            if image.is_text() && units[0].len() <= LARGEST_CHECKED_TEXT {
                check_kernels(&module)?;
            }
            Ok(Self {
                exports: module.exports().map(String::from).collect(),
                imports: module.imports().map(String::from).collect(),
                units,
                is_in_library,
            })
        })
    }
}

/// Refuses invalid instructions, as far as they are reached without the other units.
fn check_kernels(module: &zluda_ptx::Module) -> std::result::Result<(), zluda_ptx::Error> {
    let mut errors = (0..module.kernels().len())
        .filter_map(|index| module.lower(index, DEFAULT_STACK_SIZE).err());
    errors
        .find(|error| error.kind == ErrorKind::Invalid)
        .map_or(Ok(()), Err)
}

/// The objects that were given by themselves, and those of libraries that they lead to.
fn needed(objects: &[Object]) -> impl Iterator<Item = &Object> {
    let mut providers = HashMap::new();
    for (index, object) in objects.iter().enumerate().rev() {
        providers.extend(object.exports.iter().map(|name| (name, index)));
    }
    let mut is_needed: Vec<_> = objects.iter().map(|it| !it.is_in_library).collect();
    let given = objects.iter().filter(|object| !object.is_in_library);
    let mut defined: HashSet<_> = given.clone().flat_map(|object| &object.exports).collect();
    let mut wanted: Vec<_> = given.flat_map(|object| &object.imports).collect();
    while let Some(name) = wanted.pop() {
        if let Some(&index) = providers.get(name).filter(|_| !defined.contains(name)) {
            is_needed[index] = true;
            defined.extend(&objects[index].exports);
            wanted.extend(&objects[index].imports);
        }
    }
    let marked = objects.iter().zip(is_needed);
    marked.filter_map(|(object, is_needed)| is_needed.then_some(object))
}

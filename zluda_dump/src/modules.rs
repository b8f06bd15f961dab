//! Saves the PTX of what the program loads, and remembers it by handle.

use crate::{call::Call, log, memory, tracer::Tracer};
use cuda_types::{CUlinkState, c_char, c_void, tools::SM};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    ffi::{CString, OsStr},
    fs,
    os::unix::ffi::OsStrExt,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};
use zluda_image::Image;
use zluda_trace::Record;

/// Modules and libraries.
static LOADED: Mutex<BTreeMap<usize, Arc<Module>>> = Mutex::new(BTreeMap::new());
/// The PTX that each linker has been given.
static LINKERS: Mutex<BTreeMap<usize, Vec<String>>> = Mutex::new(BTreeMap::new());
/// What NVIDIA's linker has made, which holds no PTX, and the PTX that it was made from.
static LINKED: Mutex<Vec<(Vec<u8>, Vec<String>)>> = Mutex::new(Vec::new());

pub struct Module {
    pub id: u32,
    /// Only known while launches are recorded.
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: CString,
    /// As a table of virtual functions does, whose contents mean nothing to another driver.
    pub starts_with_addresses: bool,
}

pub fn find<T>(handle: *mut T) -> Option<Arc<Module>> {
    LOADED.lock().get(&handle.addr()).cloned()
}

pub fn remember<T>(handle: *mut T, module: Option<Arc<Module>>) {
    match module {
        Some(module) => LOADED.lock().insert(handle.addr(), module),
        None => LOADED.lock().remove(&handle.addr()),
    };
}

pub unsafe fn load_data<T>(call: &Call, handle: *mut *mut T, start: *const c_void) {
    if memory::bytes(start.addr(), 1).is_none() {
        return;
    }
    // SAFETY: the program passes an image, and room for a handle.
    unsafe { load(call, handle, Image::from_pointer(start.cast()).ok(), start) }
}

pub unsafe fn load_file<T>(call: &Call, handle: *mut *mut T, path: *const c_char) {
    let bytes = read_file(path);
    // SAFETY: the program passes room for a handle.
    unsafe { load(call, handle, Image::new(&bytes).ok(), bytes.as_ptr().cast()) }
}

/// Gives nothing for a pipe, whose contents the driver would then miss.
pub fn read_file(path: *const c_char) -> Vec<u8> {
    let path = memory::string(path.addr()).unwrap_or_default();
    let path = Path::new(OsStr::from_bytes(&path));
    let bytes = path.is_file().then(|| fs::read(path).ok());
    bytes.flatten().unwrap_or_default()
}

/// The PTX is saved first, since loading it may crash.
unsafe fn load<T>(call: &Call, handle: *mut *mut T, image: Option<Image>, start: *const c_void) {
    let Some(image) = image else { return };
    let units = best_ptx(&image).or_else(|| source_of_linked(start));
    let module = save(call.tracer, &units.unwrap_or_default(), image.is_text());
    if call.succeeds() {
        // SAFETY: the driver has written it.
        remember(unsafe { *handle }, Some(Arc::new(module)));
    }
}

fn best_ptx(image: &Image) -> Option<Vec<String>> {
    image.choices(SM).ok()?.next()?.ok()
}

fn source_of_linked(start: *const c_void) -> Option<Vec<String>> {
    let is_same =
        |image: &[u8]| memory::bytes(start.addr(), image.len()).is_some_and(|it| it == image);
    let linked = LINKED.lock();
    let (_, units) = linked.iter().rfind(|(image, _)| is_same(image))?;
    Some(units.clone())
}

fn save(tracer: &Tracer, units: &[String], is_text: bool) -> Module {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let id = COUNT.fetch_add(1, Relaxed);
    let digests = units
        .iter()
        .map(|unit| tracer.settings.folder.save_ptx(unit));
    match digests.collect() {
        Ok(units) => tracer.log(&Record::Module {
            thread: log::thread(),
            module: id,
            units,
            is_text,
        }),
        Err(error) => log::complain(format_args!("a module's PTX cannot be saved: {error}")),
    }
    let units = units.iter().filter(|_| tracer.settings.record.is_some());
    Module {
        id,
        variables: units.flat_map(|unit| variables(unit)).collect(),
    }
}

pub fn add_to_linker(call: &Call, linker: CUlinkState, bytes: &[u8]) {
    let found = zluda_image::search(bytes);
    let images = found.iter().filter(|found| !found.is_guess);
    let units: Vec<_> = images
        .filter_map(|it| best_ptx(&it.image))
        .flatten()
        .collect();
    if call.succeeds() {
        LINKERS
            .lock()
            .entry(linker.addr())
            .or_default()
            .extend(units);
    } else if !units.is_empty() {
        save(call.tracer, &units, false);
    }
}

/// `image` is `None` if linking failed.
pub fn complete_linking(tracer: &Tracer, linker: CUlinkState, image: Option<&[u8]>) {
    let units = LINKERS
        .lock()
        .get(&linker.addr())
        .cloned()
        .unwrap_or_default();
    let has_ptx = |image| Image::new(image).is_ok_and(|it| best_ptx(&it).is_some());
    match image {
        Some(image) if has_ptx(image) => {}
        Some(image) => LINKED.lock().push((image.to_vec(), units)),
        None => _ = save(tracer, &units, false),
    }
}

pub fn forget_linker(linker: CUlinkState) {
    LINKERS.lock().remove(&linker.addr());
}

/// A rough reading, so that it also serves for PTX that our compiler refuses. The driver says
/// which of the names are variables.
fn variables(ptx: &str) -> impl Iterator<Item = Variable> {
    let statements = ptx.lines().flat_map(|line| line.split(';'));
    statements.filter_map(|statement| {
        let (declaration, initializer) = statement.split_once('=').unwrap_or((statement, ""));
        let mut words = declaration.split_whitespace();
        words.find(|word| matches!(*word, ".global" | ".const"))?;
        let name = words.find(|word| is_name(word))?.split('[').next()?;
        Some(Variable {
            name: CString::new(name).ok()?,
            starts_with_addresses: initializer.split(['{', ',', ' ', '(']).any(is_name),
        })
    })
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first))
}

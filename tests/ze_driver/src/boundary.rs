//! The C entry points. Each turns its arguments into safe types, and fails when a test asks.

use crate::handles::{self, Object};
use crate::virtual_memory::*;
use crate::{devices::*, events::*, kernels::*, lists::*, memory::*, modules::*, transfers::*};
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};
use std::{env, fs, slice};
use zluda_ze_sys::*;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// What a correct program may be told.
    Result(ze_result_t),
    Misuse(String),
}

impl From<ze_result_t> for Failure {
    fn from(result: ze_result_t) -> Self {
        Failure::Result(result)
    }
}

/// Fails with a misuse unless the rule holds.
pub fn require(holds: bool, rule: &str) -> Outcome {
    holds
        .then_some(())
        .ok_or_else(|| Failure::Misuse(rule.into()))
}

/// Prints a misuse, and notes it where the rig will look.
pub fn report(message: &str) {
    let line = format!("ze driver: {message}\n");
    eprint!("{line}");
    if let Some(path) = env::var_os("VALIDATION_REPORT") {
        let file = fs::OpenOptions::new().append(true).open(path);
        _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

/// One `FUNCTION=RESULT` or `FUNCTION=RESULT@NTH` of `ZE_TEST_FAIL`.
struct Injection {
    function: String,
    result: ze_result_t,
    only: Option<u32>,
    calls: AtomicU32,
}

static INJECTIONS: LazyLock<Vec<Injection>> = LazyLock::new(|| {
    let parse = |entry: &str| {
        let (function, rest) = entry.trim().split_once('=')?;
        let (result, only) = match rest.split_once('@') {
            Some((result, nth)) => (result, Some(nth.parse().ok()?)),
            None => (rest, None),
        };
        Some(Injection {
            function: NAMES.contains(&function).then(|| function.into())?,
            result: ze_result_t(u32::from_str_radix(result.strip_prefix("0x")?, 16).ok()?),
            only,
            calls: AtomicU32::new(0),
        })
    };
    let setting = env::var("ZE_TEST_FAIL").unwrap_or_default();
    let entries = setting.split_terminator(',');
    entries
        .map(|entry| parse(entry).expect("ZE_TEST_FAIL holds FUNCTION=0xRESULT[@NTH],..."))
        .collect()
});

fn call(function: &str, body: impl FnOnce() -> Outcome) -> ze_result_t {
    for injection in INJECTIONS.iter().filter(|each| each.function == function) {
        let nth = injection.calls.fetch_add(1, Ordering::Relaxed) + 1;
        if injection.only.is_none_or(|only| only == nth) {
            return injection.result;
        }
    }
    match body() {
        Ok(()) => ze_result_t::SUCCESS,
        Err(Failure::Result(result)) => result,
        Err(Failure::Misuse(rule)) => {
            report(&format!("{function}: {rule}"));
            ze_result_t::ERROR_INVALID_ARGUMENT
        }
    }
}

macro_rules! entry_points {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];

        pub mod entry {
            use zluda_ze_sys::*;
            $(pub unsafe extern "C" fn $name($($argument: $ty),*) -> $result {
                super::call(stringify!($name), || {
                    // SAFETY: the caller keeps to Level Zero's rules for pointers.
                    super::$name($(unsafe { super::Argument::from_raw($argument) }?),*)
                })
            })*
        }
    };
}
functions!(entry_points);

trait Argument<Raw>: Sized {
    /// # Safety
    /// A pointer is null, or valid throughout the call for as many elements as the call names.
    unsafe fn from_raw(raw: Raw) -> Outcome<Self>;
}

impl<T> Argument<T> for T {
    unsafe fn from_raw(raw: T) -> Outcome<T> {
        Ok(raw)
    }
}

impl<T> Argument<*const T> for &T {
    unsafe fn from_raw(raw: *const T) -> Outcome<Self> {
        require(!raw.is_null(), "a pointer is null")?;
        // SAFETY: as the trait says.
        Ok(unsafe { &*raw })
    }
}

impl<T> Argument<*mut T> for &mut T {
    unsafe fn from_raw(raw: *mut T) -> Outcome<Self> {
        require(!raw.is_null(), "a pointer is null")?;
        // SAFETY: as the trait says.
        Ok(unsafe { &mut *raw })
    }
}

impl<T: Object> Argument<*mut T::Opaque> for Arc<T> {
    unsafe fn from_raw(raw: *mut T::Opaque) -> Outcome<Self> {
        handles::get(raw)
    }
}

impl<T: Object> Argument<*mut T::Opaque> for Option<Arc<T>> {
    unsafe fn from_raw(raw: *mut T::Opaque) -> Outcome<Self> {
        (!raw.is_null()).then(|| handles::get(raw)).transpose()
    }
}

/// An optional pointer to as many elements as another argument says.
pub struct Array<T>(*mut T);

impl<T> Argument<*mut T> for Array<T> {
    unsafe fn from_raw(raw: *mut T) -> Outcome<Self> {
        Ok(Array(raw))
    }
}

impl Argument<*const c_void> for Array<u8> {
    unsafe fn from_raw(raw: *const c_void) -> Outcome<Self> {
        Ok(Array(raw.cast_mut().cast()))
    }
}

impl<T> Array<T> {
    /// `count` must be the argument that goes with the pointer.
    pub fn read(&self, count: usize) -> Option<&[T]> {
        // SAFETY: an `Array` comes only from `from_raw`.
        (!self.0.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, count) })
    }

    /// The same for an output, which is empty if the pointer is null.
    pub fn slots(&mut self, count: usize) -> &mut [T] {
        if self.0.is_null() {
            return &mut [];
        }
        // SAFETY: as above.
        unsafe { slice::from_raw_parts_mut(self.0, count) }
    }

    /// Answers a query that is made twice: for the number of items, and then for the items.
    pub fn answer<I>(
        mut self,
        count: &mut u32,
        items: &[I],
        mut fill: impl FnMut(&mut T, &I) -> Outcome,
    ) -> Outcome {
        let wanted = (*count as usize).min(items.len());
        *count = if *count == 0 { items.len() } else { wanted } as u32;
        let mut slots = self.slots(wanted).iter_mut().zip(items);
        slots.try_for_each(|(slot, item)| fill(slot, item))
    }
}

/// Finds an extension's structure in a `pNext` chain.
pub fn extension<T>(mut next: *const c_void, wanted: ze_structure_type_t) -> Option<*mut T> {
    // SAFETY: a chain is made of structures that start as this one does.
    while let Some(link) = unsafe { next.cast::<ze_context_desc_t>().as_ref() } {
        if link.stype == wanted {
            return Some(next.cast_mut().cast());
        }
        next = link.pNext;
    }
    None
}

/// The validation layer does not look at the type of an output structure.
pub fn typed(found: ze_structure_type_t, wanted: ze_structure_type_t) -> Outcome {
    require(found == wanted, "a structure has the wrong stype")
}

//! The live objects. A handle is a number that is never used again, so a dead one is recognised.

use crate::boundary::{Failure, Outcome, require};
use parking_lot::{Mutex, MutexGuard};
use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub trait Object: Any + Send + Sync {
    /// What its handles point to.
    type Opaque;
}

static LIVE: Mutex<BTreeMap<usize, Arc<dyn Any + Send + Sync>>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(16);

pub fn add<T: Object>(object: T) -> *mut T::Opaque {
    let number = NEXT.fetch_add(16, Ordering::Relaxed);
    LIVE.lock().insert(number, Arc::new(object));
    number as _
}

pub fn get<T: Object>(handle: *mut T::Opaque) -> Outcome<Arc<T>> {
    let object = LIVE.lock().get(&(handle as usize)).cloned();
    object
        .and_then(|object| object.downcast().ok())
        .ok_or_else(|| Failure::Misuse(format!("{handle:?} is not a live {}", type_name::<T>())))
}

/// Whatever depends on an object holds a reference to it: a child, a queued command, or a call
/// on another thread.
pub fn destroy<T: Object>(handle: *mut T::Opaque) -> Outcome {
    let object = get::<T>(handle)?;
    LIVE.lock().remove(&(handle as usize));
    require(
        Arc::strong_count(&object) == 1,
        "the object is in use, or what was made from it has not been destroyed",
    )
}

/// Locks the state of an object that Level Zero allows only one thread at a time to use.
pub fn exclusive<T>(state: &Mutex<T>) -> Outcome<MutexGuard<'_, T>> {
    let rule = "another thread is using the same object";
    state.try_lock().ok_or_else(|| Failure::Misuse(rule.into()))
}

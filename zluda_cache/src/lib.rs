//! Keeps the compilers' results on disk, so that a later process need not make them again.
//!
//! A key is any value that can be hashed, and has to hold all that the result depends on, except
//! for this library's own build. It starts with a word that no other user of the cache has.
//! Nothing here fails: whatever is wrong with the cache counts as a miss. See docs/cache.md.

mod build_id;
mod folder;
mod key;
mod notice;
mod settings;
mod store;

pub use key::Key;
pub use settings::Settings;
pub use store::{Store, Usage};

use serde::{Serialize, de::DeserializeOwned};
use std::{hash::Hash, sync::OnceLock};

struct Cache {
    store: Store,
    build: Vec<u8>,
}

static CACHE: OnceLock<Cache> = OnceLock::new();

/// Until this is called there is no cache, so tests and tools never touch the user's.
pub fn start(settings: &Settings) {
    if settings.disabled {
        return;
    }
    let Some(build) = build_id::own() else {
        return tracing::warn!("there is no cache, as the library was linked with no build ID");
    };
    let store = Store::new(settings);
    _ = CACHE.set(Cache { store, build });
}

/// Where a result belongs, if there is a cache.
struct Slot(Option<(&'static Store, Key)>);

impl Slot {
    fn of(key: impl Hash) -> Self {
        let place = |cache: &'static Cache| (&cache.store, Key::of((&cache.build, key)));
        Self(CACHE.get().map(place))
    }

    fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let (store, key) = self.0?;
        postcard::from_bytes(&store.read(key)?).ok()
    }

    fn put(&self, value: &impl Serialize) {
        if let Some((store, key)) = self.0
            && let Ok(bytes) = postcard::to_allocvec(value)
        {
            store.write(key, &bytes);
        }
    }
}

pub fn get<T: DeserializeOwned>(key: impl Hash) -> Option<T> {
    Slot::of(key).get()
}

/// Replaces what the key had.
pub fn put(key: impl Hash, value: &impl Serialize) {
    Slot::of(key).put(value);
}

/// What `make` gives, or has given before. Errors are not kept.
pub fn cached<T: Serialize + DeserializeOwned, E>(
    key: impl Hash,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let slot = Slot::of(key);
    match slot.get() {
        Some(value) => Ok(value),
        None => make().inspect(|value| slot.put(value)),
    }
}

/// [`cached`] for a kernel's code. A user at a terminal is told if `compile` takes long.
pub fn compiled<T: Serialize + DeserializeOwned, E>(
    kernel_name: &str,
    key: impl Hash,
    compile: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    cached(key, || notice::if_slow(kernel_name, compile))
}

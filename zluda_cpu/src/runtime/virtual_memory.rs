//! Virtual memory: shared pages of the process, shown again wherever they are mapped.

use super::{
    memory::{HUGE_PAGE, READ_AND_WRITE, Span, alias, commit, note_block_size, protect, vacate},
    moving::{Place, move_piece},
    wakeup::lock,
};
use std::{
    fs::File,
    os::fd::OwnedFd,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use zluda_hal::{self as hal, Access, Export, Grant, Import, Memory, MemoryKind, Result};

/// All mappings may lie side by side, as one array.
static MAPPED_BYTES: AtomicU64 = AtomicU64::new(0);

pub struct VirtualMemory;

impl hal::VirtualMemory for VirtualMemory {
    fn has_host_pages(&self) -> bool {
        true
    }

    fn exports_pages(&self) -> bool {
        true
    }

    fn reserve(&self, size: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(Span::new(size)?))
    }

    fn reserve_at(&self, address: u64, size: u64) -> Option<Arc<dyn Memory>> {
        Some(Arc::new(Span::at(address, size)?))
    }

    fn create(&self, _: MemoryKind, size: u64) -> Result<Arc<dyn hal::Pages>> {
        Ok(Pages::new(Span::shared(None, size)?))
    }

    fn import_pages(&self, import: Import) -> Result<Arc<dyn hal::Pages>> {
        Ok(Pages::new(Span::imported(&import)?))
    }

    fn map(
        &self,
        pages: &Arc<dyn hal::Pages>,
        range: &Arc<dyn Memory>,
        address: u64,
    ) -> Result<Box<dyn hal::Mapping>> {
        let pages = hal::ours_to_keep::<Pages>(pages.clone());
        let (home, size) = (pages.home.start, pages.home.size);
        let mut state = lock(&pages.state);
        // SAFETY: core has reserved the addresses, and nothing is mapped there.
        unsafe { alias(home, address, size) }?;
        state.places.push((address, libc::PROT_NONE));
        drop(state);
        note_block_size(MAPPED_BYTES.fetch_add(size, Relaxed) + size);
        let _range = range.clone();
        let mapping = Mapping {
            pages,
            address,
            _range,
        };
        hal::Mapping::allow(&mapping, &[])?;
        Ok(Box::new(mapping))
    }
}

/// They have no file until they are exported, since a program may make more of them than it may
/// have descriptors.
struct Pages {
    home: Span,
    state: Mutex<State>,
}

struct State {
    /// The home, and then each mapping.
    places: Vec<Place>,
    file: Option<File>,
}

impl Pages {
    fn new(home: Span) -> Arc<Self> {
        let state = Mutex::new(State {
            places: vec![(home.start, READ_AND_WRITE)],
            file: None,
        });
        Arc::new(Self { home, state })
    }
}

impl hal::Pages for Pages {
    fn export(&self) -> Result<Export> {
        let (state, size) = (&mut *lock(&self.state), self.home.size);
        let file = match &state.file {
            Some(file) => file,
            None => {
                let file = hal::memory_file(size)?;
                let view = Span::shared(Some(&file), size)?;
                for offset in (0..size).step_by(HUGE_PAGE as usize) {
                    move_piece(&state.places, &view, offset)?;
                }
                state.file.insert(file)
            }
        };
        Ok(OwnedFd::from(file.try_clone()?).into())
    }
}

struct Mapping {
    pages: Arc<Pages>,
    address: u64,
    _range: Arc<dyn Memory>,
}

impl hal::Mapping for Mapping {
    /// The host and all devices have one set of page tables.
    fn allow(&self, grants: &[Grant]) -> Result<()> {
        let rights = match Access::widest(grants) {
            Access::None => libc::PROT_NONE,
            Access::Read => libc::PROT_READ,
            Access::ReadAndWrite => READ_AND_WRITE,
        };
        let (mut state, size) = (lock(&self.pages.state), self.pages.home.size);
        let own = state.places.iter_mut().find(|it| it.0 == self.address);
        let own = own.expect("a mapping is listed while it lives");
        // SAFETY: the addresses are this mapping's.
        unsafe { protect(self.address, size, rights) }?;
        if std::mem::replace(&mut own.1, rights) == libc::PROT_NONE && rights != libc::PROT_NONE {
            commit(self.address, size);
        }
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let (mut state, size) = (lock(&self.pages.state), self.pages.home.size);
        state.places.retain(|place| place.0 != self.address);
        MAPPED_BYTES.fetch_sub(size, Relaxed);
        // SAFETY: the addresses are this mapping's, and no work uses them.
        unsafe { vacate(self.address, size) };
    }
}

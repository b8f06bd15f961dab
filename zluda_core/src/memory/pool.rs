//! Memory pools. All draw on their device's heaps, which keep freed memory for anyone, so a pool
//! is a name, a limit and a set of counts.

use super::{Home, Kind};
use crate::{
    Error, Handle, Result,
    device::Device,
    ensure,
    handles::{self, Table},
    ipc::{Label, Name, Parcel, Subject, Ticket},
    unsupported, valid,
};
use cuda_types::{
    CUmemAccess_flags as Access, CUmemAllocationHandleType as Types, CUmemAllocationType as Type,
    CUmemLocation, CUmemLocationType as Place, CUmemPool_attribute as A, CUmemPoolProps,
};
use parking_lot::{Mutex, RwLock};
use std::{
    os::fd::OwnedFd,
    sync::{Arc, OnceLock},
};

static POOLS: Table<Pool> = Table::new(handles::Kind::Pool);
/// One for each home that has been asked about.
static CHOICES: RwLock<Vec<Choice>> = RwLock::new(Vec::new());

/// A pool reserves multiples of this.
const GRANULE: u64 = 2 << 20;
/// NVIDIA's driver rounds a pool's limit up to this.
const LIMIT_GRANULE: u64 = 32 << 20;

pub struct Pool {
    pub handle: Handle,
    home: Home,
    /// Zero for none.
    limit: u64,
    role: Role,
    state: Mutex<State>,
}

enum Role {
    Default,
    Private,
    /// It gets an id when it is first exported.
    Shareable(OnceLock<u64>),
    /// It stands for the pool that has this id in another process, and allocates nothing.
    Imported(Name, u64),
}

#[derive(Clone)]
struct Choice {
    default: Arc<Pool>,
    current: Arc<Pool>,
}

struct State {
    used: Usage,
    reserved: Usage,
    release_threshold: u64,
    /// The three policies on reuse, which change nothing.
    policies: [bool; 3],
    /// The other devices that have been given access.
    guests: Vec<i32>,
}

#[derive(Default)]
pub(super) struct Usage {
    pub current: u64,
    pub highest: u64,
}

/// Counts an allocation against its pool for as long as it lives.
pub(super) struct Charge {
    pub pool: Arc<Pool>,
    size: u64,
}

impl Usage {
    pub fn add(&mut self, size: u64) {
        self.current += size;
        self.highest = self.highest.max(self.current);
    }

    pub fn reset_highest(&mut self, value: u64) -> Result {
        valid(value == 0).map(|()| self.highest = self.current)
    }
}

impl Home {
    pub fn default_pool(self) -> Result<Arc<Pool>> {
        Ok(self.choice()?.default)
    }

    pub fn current_pool(self) -> Result<Arc<Pool>> {
        Ok(self.choice()?.current)
    }

    pub fn choose(self, pool: Arc<Pool>) -> Result {
        valid(pool.home == self)?;
        pool.check_own()?;
        self.choice()?;
        let mut choices = CHOICES.write();
        let own = choices.iter_mut().filter(|it| it.default.home == self);
        own.for_each(|choice| choice.current = pool.clone());
        Ok(())
    }

    fn choice(self) -> Result<Choice> {
        let find = |choices: &[Choice]| choices.iter().find(|it| it.default.home == self).cloned();
        if let Some(known) = find(&CHOICES.read()) {
            return Ok(known);
        }
        let mut choices = CHOICES.write();
        if find(&choices).is_none() {
            let default = Pool::new(self, 0, Role::Default)?;
            choices.push(Choice {
                current: default.clone(),
                default,
            });
        }
        find(&choices).ok_or(Error::UNKNOWN)
    }
}

impl Pool {
    pub fn create(properties: &CUmemPoolProps) -> Result<Handle> {
        let home = Home::new(properties.location, properties.allocType)?;
        let types = properties.handleTypes;
        valid(types.0 & !(Types::POSIX_FILE_DESCRIPTOR.0 | Types::FABRIC.0) == 0)?;
        valid(types == Types::NONE || home.kind == Type::PINNED && home.place != Place::HOST)?;
        let is_shareable = Self::any_device(home)?.backend.shares(home.memory_kind());
        let role = match types {
            Types::NONE => Role::Private,
            Types::POSIX_FILE_DESCRIPTOR if is_shareable => Role::Shareable(OnceLock::new()),
            _ => return Err(unsupported("sharing such a pool with other processes")),
        };
        Ok(Self::new(home, properties.maxSize as u64, role)?.handle)
    }

    fn any_device(home: Home) -> Result<&'static Device> {
        home.device().map_or_else(|| Device::find(0), Ok)
    }

    pub fn export(&self) -> Result<OwnedFd> {
        let Role::Shareable(id) = &self.role else {
            return Err(Error::INVALID_VALUE);
        };
        let device = Self::any_device(self.home)?;
        let mut label = Label::new(Subject::POOL, device, self.home.memory_kind());
        label.exporter = Ticket::new(Subject::POOL, 0)?.exporter;
        label.id = *id.get_or_init(crate::unique_id);
        let descriptors = Vec::new();
        Parcel { label, descriptors }.seal()
    }

    pub fn import(descriptor: i32) -> Result<Handle> {
        let label = Parcel::unseal(descriptor, Subject::POOL)?.label;
        let home = Home::of_kind(label.device()?, label.kind());
        Ok(Self::new(home, 0, Role::Imported(label.exporter, label.id))?.handle)
    }

    pub(super) fn export_types(&self) -> Types {
        match self.role {
            Role::Shareable(_) => Types::POSIX_FILE_DESCRIPTOR,
            _ => Types::NONE,
        }
    }

    pub(super) fn exported_id(&self) -> Result<u64> {
        match &self.role {
            Role::Shareable(id) => id.get().copied().ok_or(Error::INVALID_VALUE),
            _ => Err(Error::INVALID_VALUE),
        }
    }

    pub(super) fn is_imported_from(&self, exporter: Name, id: u64) -> bool {
        matches!(self.role, Role::Imported(name, known) if (name, known) == (exporter, id))
    }

    pub(super) fn check_own(&self) -> Result {
        valid(!matches!(self.role, Role::Imported(..)))
    }

    fn new(home: Home, limit: u64, role: Role) -> Result<Arc<Self>> {
        let state = Mutex::new(State {
            used: Usage::default(),
            reserved: Usage::default(),
            release_threshold: 0,
            policies: [true; 3],
            guests: Vec::new(),
        });
        let limit = limit.checked_next_multiple_of(LIMIT_GRANULE).unwrap_or(0);
        Ok(POOLS
            .insert(|handle| Self {
                handle,
                home,
                limit,
                role,
                state,
            })?
            .1)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        POOLS.get(handle).map_err(|_| Error::INVALID_VALUE)
    }

    /// Its allocations stay valid until they are freed.
    pub fn destroy(&self) -> Result {
        valid(!matches!(self.role, Role::Default))?;
        POOLS.remove(self.handle, Error::INVALID_VALUE)?;
        for Choice { default, current } in &mut *CHOICES.write() {
            if current.handle == self.handle {
                *current = default.clone();
            }
        }
        Ok(())
    }

    /// The kind of its allocations, and their device if that is not the stream's to choose.
    pub(super) fn source(&self) -> (Kind, Option<&'static Device>) {
        match self.home.device() {
            Some(device) => (Kind::Device, Some(device)),
            None if self.home.kind == Type::MANAGED => (Kind::Managed, None),
            None => (Kind::Pinned, None),
        }
    }

    pub(super) fn charge(self: &Arc<Self>, size: u64) -> Result<Charge> {
        let mut state = self.state.lock();
        let limit = if self.limit == 0 { 1 << 47 } else { self.limit };
        ensure(size <= limit - state.used.current, Error::OUT_OF_MEMORY)?;
        state.used.add(size);
        let lacking = state.needed().saturating_sub(state.reserved.current);
        state.reserved.add(lacking);
        Ok(Charge {
            pool: self.clone(),
            size,
        })
    }

    pub fn trim(&self, bytes_to_keep: u64) -> Result {
        self.check_own()?;
        self.state.lock().shrink(bytes_to_keep);
        self.home.device().inspect(|device| device.trim());
        Ok(())
    }

    /// The bytes of the attribute's value.
    pub fn attribute(&self, attribute: A) -> Result<Vec<u8>> {
        valid(self.check_own().is_ok() || attribute.0 >= A::ALLOCATION_TYPE.0)?;
        let state = self.state.lock();
        let narrow = |value: u32| Ok(value.to_ne_bytes().into());
        let wide = match attribute {
            A(policy @ 1..=3) => return narrow(state.policies[policy as usize - 1].into()),
            A::ALLOCATION_TYPE => return narrow(self.home.kind.0),
            A::LOCATION_TYPE => return narrow(self.home.place.0),
            A::LOCATION_ID => return narrow(self.home.id as u32),
            A::EXPORT_HANDLE_TYPES => return narrow(self.export_types().0),
            A::HW_DECOMPRESS_ENABLED => return narrow(0),
            A::MAX_POOL_SIZE => self.limit,
            A::RELEASE_THRESHOLD => state.release_threshold,
            A::RESERVED_MEM_CURRENT => state.reserved.current,
            A::RESERVED_MEM_HIGH => state.reserved.highest,
            A::USED_MEM_CURRENT => state.used.current,
            A::USED_MEM_HIGH => state.used.highest,
            _ => return Err(Error::INVALID_VALUE),
        };
        Ok(wide.to_ne_bytes().into())
    }

    /// `read` gives the value, given its size in bytes.
    pub fn set_attribute(&self, attribute: A, read: impl FnOnce(usize) -> Result<u64>) -> Result {
        self.check_own()?;
        let mut state = self.state.lock();
        match attribute {
            A(policy @ 1..=3) => state.policies[policy as usize - 1] = read(4)? != 0,
            A::RELEASE_THRESHOLD => state.release_threshold = read(8)?,
            A::RESERVED_MEM_HIGH => state.reserved.reset_highest(read(8)?)?,
            A::USED_MEM_HIGH => state.used.reset_highest(read(8)?)?,
            _ => return Err(Error::INVALID_VALUE),
        }
        Ok(())
    }

    pub fn access(&self, location: CUmemLocation) -> Result<Access> {
        let has_access = match Home::new(location, Type::PINNED)?.device() {
            Some(device) if self.home.device() == Some(device) => true,
            Some(device) => {
                self.home.kind == Type::MANAGED
                    || self.state.lock().guests.contains(&device.ordinal)
            }
            None => self.home.device().is_none(),
        };
        Ok(if has_access {
            Access::READWRITE
        } else {
            Access::NONE
        })
    }

    /// Access that is taken away is only reported so; the device can still reach the memory.
    pub fn set_access(&self, location: CUmemLocation, access: Access) -> Result {
        let guest = Home::new(location, Type::PINNED)?.device();
        valid(matches!(
            access,
            Access::NONE | Access::READ | Access::READWRITE
        ))?;
        let guest = guest
            .filter(|_| access != Access::READ)
            .ok_or(Error::NOT_SUPPORTED)?;
        let grants = access == Access::READWRITE;
        match self.home.device() {
            Some(own) if own == guest => return ensure(grants, Error::INVALID_DEVICE),
            Some(own) if grants => guest.reach(own).map_err(|_| Error::INVALID_DEVICE)?,
            _ => {}
        }
        let guests = &mut self.state.lock().guests;
        guests.retain(|&ordinal| ordinal != guest.ordinal);
        guests.extend(grants.then_some(guest.ordinal));
        Ok(())
    }
}

impl State {
    fn needed(&self) -> u64 {
        self.used.current.next_multiple_of(GRANULE)
    }

    fn shrink(&mut self, bytes_to_keep: u64) {
        let kept = bytes_to_keep.min(self.reserved.current);
        self.reserved.current = kept.next_multiple_of(GRANULE).max(self.needed());
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let state = &mut *self.pool.state.lock();
        state.used.current -= self.size;
        state.shrink(state.release_threshold);
    }
}

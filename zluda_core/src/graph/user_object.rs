//! Resources of the program that graphs keep alive.

use super::{Graph, HostCall, find};
use crate::{
    Error, Handle, Result,
    handles::{Kind, Table},
    thread, valid,
};
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;

static OBJECTS: Table<UserObject> = Table::new(Kind::UserObject);

pub struct UserObject {
    handle: Handle,
    destructor: HostCall,
    counts: Mutex<Counts>,
}

struct Counts {
    programs: u64,
    /// How many [`Hold`]s there are.
    holds: u64,
}

/// Keeps an object alive, whatever number of references it stands for.
struct Hold(Arc<UserObject>);

/// A graph's objects, and how many references it has to each.
#[derive(Clone, Default)]
pub(super) struct References(Vec<(Hold, u64)>);

fn check_count(count: u32) -> Result<u64> {
    valid((1..=i32::MAX as u32).contains(&count)).map(|()| count.into())
}

impl UserObject {
    pub fn create(destructor: HostCall, count: u32) -> Result<Handle> {
        let programs = check_count(count)?;
        let counts = Mutex::new(Counts { programs, holds: 0 });
        Ok(OBJECTS
            .insert(|handle| Self {
                handle,
                destructor,
                counts,
            })?
            .0)
    }

    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        find(&OBJECTS, handle)
    }

    pub fn retain(&self, count: u32) -> Result {
        self.counts.lock().programs += check_count(count)?;
        Ok(())
    }

    pub fn release(&self, count: u32) -> Result {
        let mut counts = self.counts.lock();
        let left = counts.programs.checked_sub(check_count(count)?);
        counts.programs = left.ok_or(Error::INVALID_VALUE)?;
        self.destroy_if_unused(counts);
        Ok(())
    }

    fn destroy_if_unused(&self, counts: MutexGuard<Counts>) {
        let is_unused = counts.programs + counts.holds == 0;
        drop(counts);
        if is_unused && OBJECTS.remove(self.handle, Error::INVALID_VALUE).is_ok() {
            thread::run_host_function(|| self.destructor.call());
        }
    }
}

impl Hold {
    fn new(object: &Arc<UserObject>) -> Self {
        object.counts.lock().holds += 1;
        Self(object.clone())
    }
}

impl Clone for Hold {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut counts = self.0.counts.lock();
        counts.holds -= 1;
        self.0.destroy_if_unused(counts);
    }
}

impl References {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn position(&self, object: &UserObject) -> Option<usize> {
        self.0
            .iter()
            .position(|(hold, _)| hold.0.handle == object.handle)
    }
}

impl Graph {
    /// If it `moves` them, the program gives up as many references as the graph gains.
    pub fn retain(&self, object: &Arc<UserObject>, count: u32, moves: bool) -> Result {
        let (hold, gained) = (Hold::new(object), check_count(count)?);
        if moves {
            object.release(count)?;
        }
        let objects = &mut self.state.lock().objects;
        match objects.position(object) {
            Some(index) => objects.0[index].1 += gained,
            None => objects.0.push((hold, gained)),
        }
        Ok(())
    }

    pub fn release(&self, object: &UserObject, count: u32) -> Result {
        let objects = &mut self.state.lock().objects;
        let index = objects.position(object).ok_or(Error::INVALID_VALUE)?;
        let left = objects.0[index].1.checked_sub(check_count(count)?);
        match left.ok_or(Error::INVALID_VALUE)? {
            0 => drop(objects.0.swap_remove(index)),
            left => objects.0[index].1 = left,
        }
        Ok(())
    }
}

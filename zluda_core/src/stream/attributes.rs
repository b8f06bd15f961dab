//! A stream's attributes. All are hints about speed, which are checked and kept but change nothing.

use super::Stream;
use crate::{Error, Result, device::STREAM_PRIORITIES, valid};
use cuda_types::{
    CUaccessPolicyWindow, CUlaunchAttributeID as Id, CUsynchronizationPolicy as Policy,
};

/// An attribute's value as the leading bytes of C's union.
type Value = [u8; size_of::<CUaccessPolicyWindow>()];

#[derive(Clone, Copy)]
pub(super) struct Attributes {
    priority: i32,
    synchronization_policy: i32,
    domain: i32,
    domain_map: [u8; 2],
    access_policy_window: Value,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            priority: 0,
            synchronization_policy: -1,
            domain: 0,
            domain_map: [0; 2],
            access_policy_window: Value::default(),
        }
    }
}

impl Attributes {
    pub fn set_priority(&mut self, priority: i32) {
        let (least, greatest) = STREAM_PRIORITIES;
        self.priority = priority.clamp(greatest, least);
    }
}

impl Stream {
    pub fn priority(&self) -> i32 {
        self.attributes.lock().priority
    }

    pub fn copy_attributes_from(&self, source: &Self) -> Result {
        crate::ensure(self.context.id == source.context.id, Error::INVALID_VALUE)?;
        let attributes = *source.attributes.lock();
        *self.attributes.lock() = attributes;
        Ok(())
    }

    /// The bytes of the union's member.
    pub fn attribute(&self, id: Id) -> Result<Vec<u8>> {
        let attributes = self.attributes.lock();
        Ok(match id {
            Id::PRIORITY => attributes.priority.to_ne_bytes().into(),
            Id::SYNCHRONIZATION_POLICY => attributes.synchronization_policy.to_ne_bytes().into(),
            Id::MEM_SYNC_DOMAIN => attributes.domain.to_ne_bytes().into(),
            Id::MEM_SYNC_DOMAIN_MAP => attributes.domain_map.into(),
            Id::ACCESS_POLICY_WINDOW => attributes.access_policy_window.into(),
            _ => return Err(Error::INVALID_VALUE),
        })
    }

    pub fn set_attribute(&self, id: Id, value: Value) -> Result {
        let [a, b, c, d, ..] = value;
        let number = i32::from_ne_bytes([a, b, c, d]);
        let mut attributes = self.attributes.lock();
        match id {
            Id::PRIORITY => attributes.set_priority(number),
            Id::SYNCHRONIZATION_POLICY => {
                valid((Policy::AUTO.0..=Policy::BLOCKING_SYNC.0).contains(&(number as u32)))?;
                attributes.synchronization_policy = number;
            }
            Id::MEM_SYNC_DOMAIN => {
                valid(matches!(number, 0 | 1))?;
                attributes.domain = number;
            }
            Id::MEM_SYNC_DOMAIN_MAP => attributes.domain_map = [a, b],
            Id::ACCESS_POLICY_WINDOW => attributes.access_policy_window = value,
            _ => return Err(Error::INVALID_VALUE),
        }
        Ok(())
    }
}

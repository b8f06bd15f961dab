//! The attributes of a kernel that a program can set.

use crate::{Error, Result};
use cuda_types::CUfunction_attribute as A;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// No attribute accepts this.
const UNSET: i32 = i32::MIN;

const SETTABLE: [A; 4] = [
    A::MAX_DYNAMIC_SHARED_SIZE_BYTES,
    A::PREFERRED_SHARED_MEMORY_CARVEOUT,
    A::NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
    A::CLUSTER_SCHEDULING_POLICY_PREFERENCE,
];

pub(super) struct Settings([AtomicI32; SETTABLE.len()]);

impl Default for Settings {
    fn default() -> Self {
        Self([const { AtomicI32::new(UNSET) }; _])
    }
}

impl Settings {
    fn slot(&self, attribute: A) -> Option<&AtomicI32> {
        Some(
            &self.0[SETTABLE
                .iter()
                .position(|&settable| settable == attribute)?],
        )
    }

    pub fn get(&self, attribute: A) -> Option<i32> {
        Some(self.slot(attribute)?.load(Relaxed)).filter(|&value| value != UNSET)
    }

    pub fn set(&self, attribute: A, value: i32) -> Result {
        self.slot(attribute)
            .ok_or(Error::INVALID_VALUE)?
            .store(value, Relaxed);
        Ok(())
    }
}

//! A timestamp is a marker with a time, so it tells the queue's progress too.

use crate::{Marker, Vendor};
use parking_lot::Mutex;
use std::sync::Arc;
use zluda_hal::{Result, ours};

pub struct Timestamp<V: Vendor>(Mutex<Arc<V::Marker>>);

impl<V: Vendor> Timestamp<V> {
    pub fn new(vendor: &V) -> Result<Self> {
        Ok(Self(Mutex::new(Arc::new(vendor.create_marker(true)?))))
    }

    /// The marker to record next: a new one if another queue may still be waiting for the last.
    pub fn renew(&self, vendor: &V) -> Result<Arc<V::Marker>> {
        let mut marker = self.0.lock();
        if Arc::get_mut(&mut marker).is_none() {
            *marker = Arc::new(vendor.create_marker(true)?);
        }
        Ok(marker.clone())
    }
}

impl<V: Vendor> zluda_hal::Timestamp for Timestamp<V> {
    fn nanoseconds_since(&self, start: &dyn zluda_hal::Timestamp) -> Result<i64> {
        let start = ours::<Self>(start).0.lock().clone();
        let end = self.0.lock().clone();
        end.nanoseconds_since(&start)
    }
}

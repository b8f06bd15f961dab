//! The device's few Vulkan queues. One of our queues borrows one while it has work in flight.

use ash::vk;
use parking_lot::Mutex;
use std::sync::Arc;

pub struct Lanes {
    pub family: u32,
    lanes: Mutex<Vec<Lane>>,
}

/// Each clone counts as a user.
pub type Lane = Arc<Mutex<vk::Queue>>;

impl Lanes {
    /// Each adds about 20 ms to start-up on NVIDIA's driver.
    pub const MAX: u32 = 4;

    pub fn new(device: &ash::Device, family: u32, count: u32) -> Self {
        let lane = |index| {
            // SAFETY: the device was created with that many queues of the family.
            let queue = unsafe { device.get_device_queue(family, index) };
            Arc::new(Mutex::new(queue))
        };
        Lanes {
            family,
            lanes: Mutex::new((0..count).map(lane).collect()),
        }
    }

    /// Of all lanes together.
    pub fn users(&self) -> usize {
        let lanes = self.lanes.lock();
        lanes.iter().map(|lane| Arc::strong_count(lane) - 1).sum()
    }

    /// The lane with the fewest users.
    pub fn borrow(&self) -> Lane {
        let lanes = self.lanes.lock();
        let quietest = lanes.iter().min_by_key(|lane| Arc::strong_count(lane));
        quietest.expect("a family has a queue").clone()
    }
}

//! The driver's events, on which the runtime sleeps until a signal changes or a kernel faults.

use parking_lot::{Condvar, Mutex};
use std::time::{Duration, Instant};

const SIGNAL: u32 = 0;
const MEMORY: u32 = 8;
/// Each event has a slot in a page that the runtime allocates.
const MOST: usize = 4096;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct PageFault {
    pub not_present: u32,
    pub read_only: u32,
    pub other_causes: [u32; 2],
    pub address: u64,
    pub gpu: u32,
    pub error_type: u32,
}

#[repr(C)]
union Data {
    /// Of a signal's event: its age when the waiter last saw it.
    age: u64,
    fault: PageFault,
}

/// `kfd_event_data`
#[repr(C)]
pub struct Awaited {
    data: Data,
    extension: u64,
    id: u32,
}

struct Event {
    kind: u32,
    resets_itself: bool,
    is_set: bool,
    /// Counts how often it has been set, from 1.
    age: u64,
    fault: PageFault,
}

static EVENTS: Mutex<Vec<Option<Event>>> = Mutex::new(Vec::new());
static CHANGED: Condvar = Condvar::new();

/// Gives the event's number, which is never zero.
pub fn create(kind: u32, resets_itself: bool) -> Option<u32> {
    let mut events = EVENTS.lock();
    events.resize_with(MOST, || None);
    let id = (1..MOST).find(|&id| events[id].is_none())?;
    events[id] = Some(Event {
        kind,
        resets_itself,
        is_set: false,
        age: 1,
        fault: PageFault::default(),
    });
    Some(id as u32)
}

pub fn destroy(id: u32) {
    EVENTS.lock()[id as usize] = None;
    CHANGED.notify_all();
}

pub fn set(id: u32, is_set: bool) {
    if let Some(event) = &mut EVENTS.lock()[id as usize] {
        event.is_set = is_set;
        event.age += u64::from(is_set);
    }
    CHANGED.notify_all();
}

pub fn report(fault: PageFault) {
    let mut events = EVENTS.lock();
    for event in events.iter_mut().flatten().filter(|it| it.kind == MEMORY) {
        (event.fault, event.is_set) = (fault, true);
    }
    CHANGED.notify_all();
}

/// Waits for any one of the events, and says whether that happened in time.
pub fn wait(awaited: &mut [Awaited], milliseconds: u32) -> bool {
    let deadline = Instant::now() + Duration::from_millis(milliseconds.into());
    let mut events = EVENTS.lock();
    loop {
        let mut happened = false;
        for entry in awaited.iter_mut() {
            happened |= events[entry.id as usize]
                .as_mut()
                .is_none_or(|it| it.take(entry));
        }
        if happened || CHANGED.wait_until(&mut events, deadline).timed_out() {
            return happened;
        }
    }
}

impl Event {
    fn take(&mut self, entry: &mut Awaited) -> bool {
        let mut happened = self.is_set;
        self.is_set &= !self.resets_itself;
        // SAFETY: any bits are a valid number.
        let seen = unsafe { entry.data.age };
        if self.kind == SIGNAL && seen != 0 {
            happened |= seen != self.age;
            entry.data.age = self.age;
        } else if self.kind == MEMORY && happened {
            entry.data.fault = self.fault;
        }
        happened
    }
}

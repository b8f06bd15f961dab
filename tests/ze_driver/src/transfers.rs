//! Copies, fills and timestamps.

use crate::boundary::{Array, Outcome, require};
use crate::devices::MAX_PATTERN_SIZE;
use crate::events::Event;
use crate::lists::{Events, List};
use crate::memory::{Allocation, reach};
use std::{ptr, slice, sync::Arc};
use zluda_ze_sys::*;

/// Rows of memory that a command will touch, which keep their allocation in use.
struct Rows {
    start: usize,
    pitch: usize,
    allocation: Option<Arc<Allocation>>,
}

impl Rows {
    fn new(list: &List, start: usize, pitch: usize, [width, height]: [usize; 2]) -> Outcome<Self> {
        require(width > 0 && height > 0, "the range is empty")?;
        require(height == 1 || pitch >= width, "the rows overlap")?;
        let size = pitch * (height - 1) + width;
        let allocation = reach(&list.context, &list.device, start, size)?;
        Ok(Rows {
            start,
            pitch,
            allocation,
        })
    }

    fn allocated(list: &List, start: usize, size: usize) -> Outcome<Self> {
        let rows = Rows::new(list, start, 0, [size, 1])?;
        require(rows.allocation.is_some(), "the memory is not Level Zero's")?;
        Ok(rows)
    }

    fn row(&self, index: usize) -> *mut u8 {
        (self.start + index * self.pitch) as _
    }
}

fn copy(list: &List, to: Rows, from: Rows, [width, height]: [usize; 2], events: Events) -> Outcome {
    list.append(events, move |_| {
        for index in 0..height {
            // SAFETY: the rows are in live allocations, or in memory that the caller vouches for.
            unsafe { ptr::copy(from.row(index), to.row(index), width) };
        }
    })
}

pub fn zeCommandListAppendMemoryCopy(
    list: Arc<List>,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    let [to, from] =
        [to as usize, from as usize].map(|start| Rows::new(&list, start, 0, [size, 1]));
    copy(&list, to?, from?, [size, 1], Events(signal, count, waits))
}

pub fn zeCommandListAppendMemoryCopyRegion(
    list: Arc<List>,
    to: *mut c_void,
    to_region: &ze_copy_region_t,
    to_pitch: u32,
    _: u32,
    from: *const c_void,
    from_region: &ze_copy_region_t,
    from_pitch: u32,
    _: u32,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    let extent = [to_region.width as usize, to_region.height as usize];
    let rows = |base: usize, region: &ze_copy_region_t, pitch: usize| {
        require(
            extent == [region.width as usize, region.height as usize],
            "the regions differ",
        )?;
        if region.depth > 1 || region.originZ > 0 {
            return Err(ze_result_t::ERROR_UNSUPPORTED_FEATURE.into());
        }
        let start = base + region.originY as usize * pitch + region.originX as usize;
        Rows::new(&list, start, pitch, extent)
    };
    let to = rows(to as usize, to_region, to_pitch as usize)?;
    let from = rows(from as usize, from_region, from_pitch as usize)?;
    copy(&list, to, from, extent, Events(signal, count, waits))
}

pub fn zeCommandListAppendMemoryFill(
    list: Arc<List>,
    start: *mut c_void,
    pattern: Array<u8>,
    pattern_size: usize,
    size: usize,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    require(
        pattern_size.is_power_of_two()
            && pattern_size <= MAX_PATTERN_SIZE
            && (start as usize | size).is_multiple_of(pattern_size),
        "the pattern's size is not a small power of two that divides the address and the size",
    )?;
    let to = Rows::allocated(&list, start as usize, size)?;
    let page = pattern
        .read(pattern_size)
        .unwrap_or_default()
        .repeat(4096 / pattern_size);
    list.append(Events(signal, count, waits), move |_| {
        // SAFETY: the range is in a live allocation.
        for part in unsafe { slice::from_raw_parts_mut(to.row(0), size) }.chunks_mut(page.len()) {
            part.copy_from_slice(&page[..part.len()]);
        }
    })
}

pub fn zeCommandListAppendWriteGlobalTimestamp(
    list: Arc<List>,
    slot: *mut u64,
    signal: Option<Arc<Event>>,
    count: u32,
    waits: Array<ze_event_handle_t>,
) -> Outcome {
    require(slot.is_aligned(), "the slot is misaligned")?;
    let (to, device) = (
        Rows::allocated(&list, slot as usize, 8)?,
        list.device.clone(),
    );
    list.append(Events(signal, count, waits), move |_| {
        // SAFETY: the slot is in a live allocation.
        unsafe { to.row(0).cast::<u64>().write_volatile(device.timestamp()) };
    })
}

//! The requests of `linux/kfd_ioctl.h`. Structures are declared up to the last field in use.

use crate::{
    cards::{CARDS, Card, MEMORY_SIZE},
    events, give_up,
    memory::{self, Allocation, Backing, Pages},
    queues::{self, Ring},
    sharing,
};
use amdgpu_interpreter::{PRIVATE_APERTURE, SHARED_APERTURE};
use std::{ffi::c_void, slice};

type Errno = i32;

#[repr(C)]
struct CreateQueue {
    ring: u64,
    write_index: u64,
    read_index: u64,
    doorbell_offset: u64,
    ring_size: u32,
    gpu: u32,
    kind: u32,
    share_and_priority: [u32; 2],
    id: u32,
}

#[repr(C)]
struct CreateEvent {
    page_offset: u64,
    trigger_data: u32,
    kind: u32,
    auto_reset: u32,
    node: u32,
    id: u32,
    slot: u32,
}

#[repr(C)]
struct WaitEvents {
    events: *mut events::Awaited,
    count: u32,
    wait_for_all: u32,
    milliseconds: u32,
    timed_out: u32,
}

#[repr(C)]
struct GetApertures {
    /// The bounds of LDS, scratch and global memory, then the GPU.
    entries: *mut [u64; 7],
    count: u32,
}

#[repr(C)]
struct Allocate {
    address: u64,
    size: u64,
    handle: u64,
    /// The process's own pages come in here, and the place to map ours goes out.
    offset: u64,
    gpu: u32,
    flags: u32,
}

#[repr(C)]
struct Map {
    handle: u64,
    gpus: *const u32,
    count: u32,
    done: u32,
}

#[repr(C)]
struct AvailableMemory {
    bytes: u64,
    gpu: u32,
}

/// # Safety
/// `argument` points to the structure that the request takes, and what that points to is valid.
pub unsafe fn answer(number: u8, argument: *mut c_void) -> Result<(), Errno> {
    // SAFETY: as the caller promises.
    unsafe {
        let id = || *argument.cast::<u32>();
        match number {
            // The first version with virtual memory.
            0x01 => *argument.cast() = [1u32, 15],
            0x02 => create_queue(&mut *argument.cast()),
            0x03 => queues::destroy(id()),
            0x05 => {
                let now = crate::nanoseconds();
                *argument.cast() = [now, now, now, 1_000_000_000];
            }
            0x08 => create_event(&mut *argument.cast())?,
            0x09 => events::destroy(id()),
            0x0a | 0x0b => events::set(id(), number == 0x0a),
            0x0c => {
                let request = &mut *argument.cast::<WaitEvents>();
                let awaited = slice::from_raw_parts_mut(request.events, request.count as usize);
                assert!(request.wait_for_all == 0 || awaited.len() == 1);
                request.timed_out = (!events::wait(awaited, request.milliseconds)).into();
            }
            0x14 => {
                let request = &mut *argument.cast::<GetApertures>();
                for card in CARDS.iter().take(request.count as usize) {
                    *request.entries.add(card.index as usize) = apertures(card);
                }
                request.count = CARDS.len() as u32;
            }
            0x16 => allocate(&mut *argument.cast())?,
            0x17 => memory::free(*argument.cast()),
            0x18 | 0x19 => {
                let request = &mut *argument.cast::<Map>();
                for &gpu in slice::from_raw_parts(request.gpus, request.count as usize) {
                    memory::set_mapped(request.handle, Card::with_id(gpu), number == 0x18);
                }
                request.done = request.count;
            }
            0x1c => sharing::describe(&mut *argument.cast()),
            0x1d => sharing::import(&mut *argument.cast()),
            0x1e => queues::make_cooperative(id()),
            // Shared virtual memory, about which the runtime asks after a page fault.
            0x20 => return Err(libc::EINVAL),
            // Page faults are not retried.
            0x21 => *argument.cast() = 0i32,
            0x23 => {
                let request = &mut *argument.cast::<AvailableMemory>();
                request.bytes = memory::available(Card::with_id(request.gpu));
            }
            0x24 => sharing::export(&mut *argument.cast()),
            // Cache policy, queue priority, scratch backing, tiling, trap handler, address space,
            // compute-unit mask and debugging: none changes what a kernel computes.
            0x04 | 0x07 | 0x11 | 0x12 | 0x13 | 0x15 | 0x1a | 0x25 => {}
            _ => give_up(format!("ioctl {number:#x} is not modelled")),
        }
    }
    Ok(())
}

fn apertures(card: &Card) -> [u64; 7] {
    let [lds, scratch] = [SHARED_APERTURE, PRIVATE_APERTURE].map(|high| u64::from(high) << 32);
    let (last, id) = (u64::from(u32::MAX), card.id().into());
    [
        lds,
        lds + last,
        scratch,
        scratch + last,
        1 << 24,
        (1 << 47) - 1,
        id,
    ]
}

fn create_queue(request: &mut CreateQueue) {
    const AQL: u32 = 2;
    if request.kind != AQL {
        give_up("copy engines are not modelled; set HSA_ENABLE_SDMA=0");
    }
    let ring = Ring {
        packets: request.ring,
        read_index: request.read_index,
        write_index: request.write_index,
    };
    (request.id, request.doorbell_offset) = queues::create(Card::with_id(request.gpu), ring);
}

fn create_event(request: &mut CreateEvent) -> Result<(), Errno> {
    let id = events::create(request.kind, request.auto_reset != 0).ok_or(libc::ENOSPC)?;
    (request.id, request.slot, request.trigger_data) = (id, id, id);
    // The runtime brings its own page, and only tests this for zero.
    request.page_offset = 1;
    Ok(())
}

fn allocate(request: &mut Allocate) -> Result<(), Errno> {
    const DEVICE: u32 = 1;
    const USER: u32 = 4;
    const WRITABLE: u32 = 1 << 31;
    let (card, size) = (Card::with_id(request.gpu), request.size);
    let mut pages = |limit, make: &dyn Fn() -> Option<Pages>| {
        let pages = (size <= limit).then(make).flatten().ok_or(libc::ENOMEM)?;
        request.offset = pages.offset;
        Ok::<_, Errno>(pages)
    };
    let backing = match request.flags & (DEVICE | USER) {
        DEVICE => Backing::Device(
            card,
            pages(memory::available(card), &|| Pages::on(card, size))?.into(),
        ),
        USER if size > MEMORY_SIZE => return Err(libc::ENOMEM),
        USER => Backing::User(request.offset as usize),
        _ => Backing::System(pages(MEMORY_SIZE, &|| Pages::new(size))?),
    };
    request.handle = memory::add(Allocation {
        address: request.address,
        size,
        backing,
        writable: request.flags & WRITABLE != 0,
        mapped: 0.into(),
    });
    Ok(())
}

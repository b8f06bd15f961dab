//! Records the memory that a launch can reach, before and after it runs.

use crate::{call::Call, capture, kernels::Kernel, log, tracer::Tracer};
use cuda_types::CUlimit;
use parking_lot::Mutex;
use std::{collections::BTreeMap, error::Error};
use zluda_loader::{Symbol, get};
use zluda_trace::{Buffer, Digest, PIECE_SIZE, Record, words};

/// By address.
type Allocations = BTreeMap<u64, Allocation>;

#[derive(Clone, Copy)]
struct Allocation {
    size: u64,
    /// Made by `cuMemMap`, so that it and its neighbours may be one array.
    is_mapping: bool,
}

static ALLOCATIONS: Mutex<Allocations> = Mutex::new(BTreeMap::new());
/// Held through a launch, so that no other changes its memory.
static TURN: Mutex<()> = Mutex::new(());

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// `place` gives the address and size, once the call has succeeded.
pub fn allocate(call: &Call, place: impl FnOnce() -> (u64, usize)) {
    if call.tracer.settings.record.is_some() && call.succeeds() {
        let (address, size) = place();
        let mut allocations = ALLOCATIONS.lock();
        // What a context took with it was never freed.
        forget(&mut allocations, address, size);
        let before = allocations.range(..address).next_back();
        if let Some((&start, _)) = before.filter(|&(start, it)| start + it.size > address) {
            allocations.remove(&start);
        }
        let is_mapping = call.function.symbol == Symbol::cuMemMap;
        allocations.insert(
            address,
            Allocation {
                size: size as u64,
                is_mapping,
            },
        );
    }
}

/// Ends the allocations that start in a range.
pub fn free(call: &Call, address: u64, size: usize) {
    if call.tracer.settings.record.is_some() {
        // Once the driver has the memory back, another thread may be given the same address.
        let freed = forget(&mut ALLOCATIONS.lock(), address, size);
        if !call.succeeds() {
            ALLOCATIONS.lock().extend(freed);
        }
    }
}

fn forget(allocations: &mut Allocations, address: u64, size: usize) -> Allocations {
    let range = address..address.saturating_add(size as u64);
    allocations.extract_if(range, |_, _| true).collect()
}

pub fn around(call: &Call, launch: u64, kernel: &Kernel, arguments: &[u8]) {
    let Some(_no_capture) = capture::exclude() else {
        return;
    };
    let _turn = TURN.lock();
    // The driver's errors are the program's too, and it will hear of them.
    if let Err(error) = record(call, launch, kernel, arguments)
        && !error.is::<zluda_loader::Failure>()
    {
        log::complain(format_args!("launch {launch} cannot be recorded: {error}"));
    }
}

fn record(call: &Call, launch: u64, kernel: &Kernel, arguments: &[u8]) -> Result {
    let (tracer, driver) = (call.tracer, &call.tracer.driver);
    // SAFETY: the call takes no pointer.
    let finish_work = || unsafe { driver.cuCtxSynchronize() };
    finish_work()?;
    // SAFETY: the pointer is valid.
    let stack_size = unsafe { get(|size| driver.cuCtxGetLimit(size, CUlimit::STACK_SIZE)) }?;
    let mut buffers = inputs(tracer, kernel, arguments)?;
    if !call.succeeds() {
        return Ok(());
    }
    finish_work()?;
    for buffer in buffers.iter_mut().filter(|it| !it.before.is_empty()) {
        buffer.after = save(tracer, buffer, |_| {})?;
    }
    tracer.log(&Record::Snapshot {
        launch,
        stack_size: stack_size as u64,
        buffers,
    });
    Ok(())
}

/// The module's variables, and all that they or the arguments lead to.
fn inputs(tracer: &Tracer, kernel: &Kernel, arguments: &[u8]) -> Result<Vec<Buffer>> {
    let mut unreached = ALLOCATIONS.lock().clone();
    let (mut buffers, mut pending) = (Vec::new(), Vec::new());
    for variable in kernel.module.iter().flat_map(|module| &module.variables) {
        if let Some((address, size)) = kernel.variable(&tracer.driver, &variable.name) {
            unreached.remove(&address);
            let mut buffer = unread(address, size);
            buffer.variable = Some(variable.name.to_string_lossy().into_owned());
            match variable.starts_with_addresses {
                true => buffers.push(buffer),
                false => pending.push(buffer),
            }
        }
    }
    follow(arguments, &mut unreached, &mut pending);
    while let Some(mut buffer) = pending.pop() {
        match save(tracer, &buffer, |it| {
            follow(it, &mut unreached, &mut pending)
        }) {
            Ok(pieces) => buffer.before = pieces,
            // It went with its context, and the pointer is stale.
            Err(error) if error.is::<zluda_loader::Failure>() => continue,
            Err(error) => return Err(error),
        }
        buffers.push(buffer);
    }
    buffers.sort_by_key(|buffer| buffer.address);
    buffers.dedup_by_key(|buffer| buffer.address);
    Ok(buffers)
}

fn unread(address: u64, size: u64) -> Buffer {
    Buffer {
        address,
        size,
        variable: None,
        before: Vec::new(),
        after: Vec::new(),
    }
}

/// Takes any word that points into an allocation, or just past it, for a pointer.
fn follow(bytes: &[u8], unreached: &mut Allocations, pending: &mut Vec<Buffer>) {
    for word in words(bytes) {
        while let Some((&address, allocation)) = unreached.range(..=word).next_back()
            && word <= address + allocation.size
        {
            let mut next = Some(address);
            while let Some((address, it)) = next.and_then(|next| unreached.remove_entry(&next)) {
                pending.push(unread(address, it.size));
                next = it.is_mapping.then_some(address + it.size);
            }
        }
    }
}

fn save(tracer: &Tracer, buffer: &Buffer, mut inspect: impl FnMut(&[u8])) -> Result<Vec<Digest>> {
    let mut digests = Vec::new();
    for offset in (0..buffer.size).step_by(PIECE_SIZE) {
        let mut piece = vec![0; PIECE_SIZE.min((buffer.size - offset) as usize)];
        let to = piece.as_mut_ptr().cast();
        // SAFETY: the piece has that size, and the driver checks the source.
        unsafe {
            tracer
                .driver
                .cuMemcpyDtoH_v2(to, buffer.address + offset, piece.len())
        }?;
        inspect(&piece);
        digests.push(tracer.settings.folder.save_data(&piece)?);
    }
    Ok(digests)
}

//! The runtime's own kernels for linear copies and fills, which are run natively for speed.

use crate::{dispatch::Job, memory};
use amdgpu_interpreter::{Cause, Memory};
use std::slice;

type Outcome = Result<(), Cause>;

/// `None` if the job is no such kernel.
pub fn run(job: &Job) -> Option<Outcome> {
    match &job.name()[..] {
        _ if is_low_level_copy(job) => Some(low_level_copy(job)),
        "__amd_rocclr_copyBuffer.kd" => Some(copy_buffer(job)),
        "__amd_rocclr_fillBufferAligned.kd" => Some(fill_buffer(job)),
        _ => None,
    }
}

/// The runtime below HIP has nameless kernels in host memory, told apart by their grids.
fn is_low_level_copy(job: &Job) -> bool {
    let card = job.queue.card;
    let code = memory::find(card, job.packet.descriptor);
    code.is_some_and(|code| !matches!(code.backing, memory::Backing::Device(..)))
        && job.packet.grid == [64 * card.simd_count(), 1, 1]
        && read::<[u32; 3]>(job, job.packet.descriptor).is_ok_and(|sizes| sizes == [0; 3])
}

fn low_level_copy(job: &Job) -> Outcome {
    let words: [u64; 9] = read(job, job.packet.kernarg)?;
    let [from, to, ..] = words;
    let end = words[if from % 4 == to % 4 { 8 } else { 4 }];
    copy(job, from, to, end - from)
}

fn copy_buffer(job: &Job) -> Outcome {
    let [from, to, size] = read(job, job.packet.kernarg)?;
    copy(job, from, to, size)
}

fn fill_buffer(job: &Job) -> Outcome {
    let [start, pattern, sizes, end]: [u64; 4] = read(job, job.packet.kernarg)?;
    let period = (sizes & 0xffff_ffff) * (sizes >> 32);
    let mut filled = period.min(end - start);
    copy(job, pattern, start, filled)?;
    while start + filled < end {
        let more = filled.min(end - start - filled);
        copy(job, start, start + filled, more)?;
        filled += more;
    }
    Ok(())
}

/// The bytes from `address` to the end of its allocation.
fn reach(job: &Job, address: u64, write: bool) -> Result<*mut [u8], Cause> {
    let region = job.region(address).filter(|it| it.writable || !write);
    let region = region.ok_or(Cause::Fault { address, write })?;
    let skipped = (address - region.start) as usize;
    let start = region.host.wrapping_add(skipped);
    Ok(std::ptr::slice_from_raw_parts_mut(
        start,
        region.bytes as usize - skipped,
    ))
}

fn read<T: Copy>(job: &Job, address: u64) -> Result<T, Cause> {
    let bytes = reach(job, address, false)?;
    // SAFETY: the job keeps the bytes accessible, and `T` is an array of integers.
    unsafe {
        let bytes = &slice::from_raw_parts(bytes.cast::<u8>(), bytes.len())[..size_of::<T>()];
        Ok(bytes.as_ptr().cast::<T>().read_unaligned())
    }
}

fn copy(job: &Job, from: u64, to: u64, size: u64) -> Outcome {
    let mut done = 0;
    while done < size {
        let (from, to) = (
            reach(job, from + done, false)?,
            reach(job, to + done, true)?,
        );
        let piece = from.len().min(to.len()).min((size - done) as usize);
        // SAFETY: the job keeps both ranges accessible.
        unsafe { to.cast::<u8>().copy_from(from.cast(), piece) };
        done += piece as u64;
    }
    Ok(())
}

//! The host's half of device `printf` and `assert`; `runtime.ptx` is the other.
//!
//! The buffer starts with three counts of bytes, which only grow: reserved by threads, finished
//! by threads, and taken by the host. Then comes a ring, with room after it for the record that
//! crosses its end. A thread drops a record that does not fit, which leaves zeros. A record holds
//! an 8-byte stream number, then the format with each argument after its conversion: 8 aligned
//! bytes, and for `%s` the text too.

mod format;

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

// `runtime.ptx` repeats these three.
const HEADER_SIZE: usize = 32;
const RING_SIZE: u64 = 1 << 24;
const MAX_RECORD_SIZE: usize = 1 << 20;
pub const BUFFER_SIZE: usize = HEADER_SIZE + RING_SIZE as usize + MAX_RECORD_SIZE;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

/// Prints the pending messages through the C library's streams, like the program's own output.
/// While a kernel is in the middle of a message, it leaves them all for the next call.
///
/// # Safety
///
/// `buffer` is 8-byte aligned and holds [`BUFFER_SIZE`] bytes that started as zeros and that
/// only kernels and this function have written. No other thread is draining it.
pub unsafe fn drain(buffer: *mut u8) {
    // SAFETY: the header is within the buffer, and is only ever accessed atomically.
    let [reserved, finished, taken] = unsafe { &*buffer.cast::<[AtomicU64; 3]>() };
    let (start, end) = (taken.load(SeqCst), finished.load(SeqCst));
    if start == end || reserved.load(SeqCst) != end {
        return;
    }
    let (mut position, mut printed) = (start, 0);
    let last = end.min(start + RING_SIZE);
    while position < last {
        let length = ((last - position) as usize).min(MAX_RECORD_SIZE);
        let offset = HEADER_SIZE + (position % RING_SIZE) as usize;
        // SAFETY: this is within the buffer, and was reserved by threads that have finished.
        let bytes = unsafe { std::slice::from_raw_parts_mut(buffer.add(offset), length) };
        let Some(format::Record { stream, text, size }) = format::record(bytes) else {
            position += 8;
            continue;
        };
        // SAFETY: the streams are the C library's, and `text` is valid for its length.
        unsafe {
            libc::fwrite(
                text.as_ptr().cast(),
                1,
                text.len(),
                if stream == 1 { stdout } else { stderr },
            )
        };
        bytes[..size].fill(0);
        position += size as u64;
        printed += size as u64;
    }
    if printed < end - start {
        eprintln!(
            "zluda: some device printf output was lost: the limits are 16 MiB between synchronizations and 1 MiB a call"
        );
    }
    taken.store(end, SeqCst);
}

//! Reads the program's memory where a pointer may be bad, without crashing.

use std::mem::MaybeUninit;

const LONGEST_TEXT: usize = 64 << 10;
/// Divides any page size, so that a piece is readable as a whole or not at all.
const TEXT_PIECE: usize = 256;

/// Fills all of `into` and says so, or does not.
fn read_into(address: usize, into: *mut u8, iov_len: usize) -> bool {
    let span = |iov_base| libc::iovec { iov_base, iov_len };
    let (to, from) = (span(into.cast()), span(address as _));
    // SAFETY: the kernel checks the source, and this module's callers own the destination.
    unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) == iov_len as isize }
}

pub fn bytes(address: usize, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    read_into(address, bytes.as_mut_ptr(), length).then_some(bytes)
}

/// # Safety
/// Any bytes are a valid `T`.
pub unsafe fn value<T>(pointer: *const T) -> Option<T> {
    let mut value = MaybeUninit::<T>::uninit();
    let is_read = read_into(pointer.addr(), value.as_mut_ptr().cast(), size_of::<T>());
    // SAFETY: by the caller's promise.
    is_read.then(|| unsafe { value.assume_init() })
}

/// A string that ends in NUL, or the start of a very long one.
pub fn string(start: usize) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while text.len() < LONGEST_TEXT {
        let address = start.checked_add(text.len())?;
        let piece = bytes(address, TEXT_PIECE - address % TEXT_PIECE)?;
        text.extend(piece.iter().take_while(|&&byte| byte != 0));
        if piece.contains(&0) {
            break;
        }
    }
    Some(text)
}

pub fn text(start: usize) -> Option<String> {
    Some(String::from_utf8_lossy(&string(start)?).into_owned())
}

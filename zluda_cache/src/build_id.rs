//! The linker's digest of the library or program that holds this code.

use libc::{PT_LOAD, PT_NOTE, c_int, c_void, dl_phdr_info};
use std::slice;

const NT_GNU_BUILD_ID: usize = 3;

/// Comes from memory, so it stays right when the file is replaced.
pub fn own() -> Option<Vec<u8>> {
    let mut found = None::<Vec<u8>>;
    // SAFETY: `visit` takes this pointer, and only during the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}

unsafe extern "C" fn visit(object: *mut dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
    // SAFETY: the loader describes an object that is mapped, notes included, and `own` passes `found`.
    unsafe {
        let base = (*object).dlpi_addr;
        let headers = slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
        let segments = |kind| headers.iter().filter(move |header| header.p_type == kind);
        let here = (visit as *const () as u64).wrapping_sub(base);
        if !segments(PT_LOAD).any(|it| (it.p_vaddr..it.p_vaddr + it.p_memsz).contains(&here)) {
            return 0;
        }
        *found.cast::<Option<Vec<u8>>>() = segments(PT_NOTE).find_map(|it| {
            let start = base.wrapping_add(it.p_vaddr) as *const u8;
            among(slice::from_raw_parts(start, it.p_memsz as usize)).map(<[u8]>::to_vec)
        });
        1
    }
}

fn among(mut notes: &[u8]) -> Option<&[u8]> {
    loop {
        let (header, rest) = notes.split_first_chunk::<12>()?;
        let [name_size, size, kind] =
            [0, 1, 2].map(|word| u32::from_ne_bytes(header.as_chunks().0[word]) as usize);
        let (name, rest) = rest.split_at_checked(name_size.next_multiple_of(4))?;
        if name == b"GNU\0" && kind == NT_GNU_BUILD_ID {
            return rest.get(..size);
        }
        notes = rest.get(size.next_multiple_of(4)..)?;
    }
}

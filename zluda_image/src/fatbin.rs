//! A fatbin is a list of entries, each holding one unit's code for one architecture.

use crate::{
    Error, Result,
    bytes::{field, range, rest, until_nul},
    cubin,
};
use std::{borrow::Cow, io::Read};

pub const MAGIC: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();
pub const HEADER_SIZE: usize = 16;

const ENTRY_HEADER_SIZE: usize = 64;
const KIND_PTX: usize = 1;
const KIND_CUBIN: usize = 2;
const FLAG_LZ4: usize = 0x2000;
const FLAG_ZSTD: usize = 0x8000;
/// Targets such as `sm_90a` and `sm_100f`, which may use what only that hardware has.
const FLAGS_SUFFIXED: usize = 0x30_0000;

const DAMAGED: Error = Error::Malformed("a compressed entry is damaged");

#[derive(Default)]
pub struct Entry<'a> {
    is_cubin: bool,
    sm: usize,
    flags: usize,
    payload: &'a [u8],
    unpacked_size: usize,
}

/// The size of the whole fatbin that starts with this header.
pub fn size(header: &[u8]) -> Result<usize> {
    if !header.starts_with(&MAGIC) {
        return Err(Error::Malformed("the wrapper does not point to a fatbin"));
    }
    Ok(field::<2>(header, 6)?.saturating_add(field::<8>(header, 8)?))
}

/// The entries that may yield PTX, best first: PTX before cubins, then the newest architecture
/// not above `sm`, then the oldest above it.
pub fn ranked_entries(fatbin: &[u8], sm: u32) -> Result<Vec<Entry<'_>>> {
    let mut unread = rest(range(fatbin, 0, size(fatbin)?)?, field::<2>(fatbin, 6)?)?;
    let mut entries = Vec::new();
    while !unread.is_empty() {
        let header_size = field::<4>(unread, 4)?;
        if header_size < ENTRY_HEADER_SIZE {
            return Err(Error::Malformed("a fatbin entry's header is too short"));
        }
        let payload = range(unread, header_size, field::<8>(unread, 8)?)?;
        let kind = field::<2>(unread, 0)?;
        if matches!(kind, KIND_PTX | KIND_CUBIN) {
            let flags = field::<8>(unread, 40)?;
            entries.push(Entry {
                is_cubin: kind == KIND_CUBIN,
                sm: field::<4>(unread, 28)?,
                flags,
                payload: match flags & (FLAG_LZ4 | FLAG_ZSTD) {
                    0 => payload,
                    _ => range(payload, 0, field::<4>(unread, 16)?)?,
                },
                unpacked_size: field::<8>(unread, 56)?,
            });
        }
        unread = rest(unread, header_size + payload.len())?;
    }
    let sm = sm as usize;
    entries.sort_by_key(|entry| {
        (
            entry.is_cubin,
            entry.sm > sm,
            entry.sm.abs_diff(sm),
            entry.flags & FLAGS_SUFFIXED,
        )
    });
    Ok(entries)
}

impl<'a> Entry<'a> {
    pub fn plain_ptx(payload: &'a [u8]) -> Self {
        Self {
            payload,
            ..Self::default()
        }
    }

    pub fn plain_cubin(payload: &'a [u8]) -> Self {
        Self {
            is_cubin: true,
            ..Self::plain_ptx(payload)
        }
    }

    /// The PTX units in the entry. Their size comes out of `budget`.
    pub fn unpack(&self, budget: &mut usize) -> Result<Vec<String>> {
        let size = self.unpacked_size.max(self.payload.len());
        *budget = budget.checked_sub(size).ok_or(Error::TooLarge)?;
        let bytes = self.decompress()?;
        if self.is_cubin {
            cubin::embedded_ptx(&bytes)
        } else {
            Ok(vec![crate::text(until_nul(&bytes))])
        }
    }

    /// The kernels that the entry has machine code for.
    pub fn machine_code_kernels(&self) -> Result<Vec<String>> {
        if !self.is_cubin {
            return Ok(Vec::new());
        }
        if self.unpacked_size > crate::MAX_SIZE {
            return Err(Error::TooLarge);
        }
        cubin::kernels(&self.decompress()?)
    }

    fn decompress(&self) -> Result<Cow<'a, [u8]>> {
        let bytes = if self.flags & FLAG_LZ4 != 0 {
            lz4_flex::block::decompress(self.payload, self.unpacked_size).map_err(|_| DAMAGED)?
        } else if self.flags & FLAG_ZSTD != 0 {
            let decoder = ruzstd::decoding::StreamingDecoder::new(self.payload);
            let mut limited = decoder
                .map_err(|_| DAMAGED)?
                .take(self.unpacked_size as u64 + 1);
            let mut bytes = Vec::new();
            limited.read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
            bytes
        } else {
            return Ok(self.payload.into());
        };
        if bytes.len() != self.unpacked_size {
            return Err(DAMAGED);
        }
        Ok(bytes.into())
    }
}

//! A launch's recorded buffers on the device, at new addresses.

use crate::code::LoadedModule;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use zluda_loader::{Driver, get};
use zluda_trace::{Buffer, Digest, Folder, PIECE_SIZE};

/// A buffer keeps its address modulo this.
const ALIGNMENT: u64 = 4096;

pub struct Memory<'a> {
    driver: &'a Driver,
    folder: &'a Folder,
    /// The size and the new address of what was at each recorded one.
    places: BTreeMap<u64, (u64, u64)>,
    allocations: Vec<u64>,
}

impl<'a> Memory<'a> {
    /// The buffers are in the order of their addresses.
    pub fn restore(
        driver: &'a Driver,
        folder: &'a Folder,
        module: &LoadedModule,
        buffers: &[Buffer],
    ) -> Result<Self> {
        let mut memory = Self {
            driver,
            folder,
            places: BTreeMap::new(),
            allocations: Vec::new(),
        };
        // Allocations that touch stay together, since a pointer between them may belong to either.
        let touch = |a: &Buffer, b: &Buffer| {
            a.variable.is_none()
                && b.variable.is_none()
                && a.address.wrapping_add(a.size) == b.address
        };
        for run in buffers.chunk_by(touch) {
            let size = run
                .iter()
                .fold(0, |size: u64, it| size.saturating_add(it.size));
            let address = match &run[0].variable {
                Some(name) => {
                    let (address, own_size) = module.variable(name)?;
                    ensure!(
                        own_size as u64 == size,
                        "the variable {name} has another size in its PTX"
                    );
                    address
                }
                None => memory.allocate(run[0].address, size)?,
            };
            memory.places.insert(run[0].address, (size, address));
        }
        for buffer in buffers {
            for piece in memory.pieces(buffer, &buffer.before) {
                let (offset, mut bytes) = piece?;
                memory.relocate(&mut bytes);
                let to = memory.moved(buffer.address) + offset;
                // SAFETY: the source has that size, and the driver checks the destination.
                unsafe { driver.cuMemcpyHtoD_v2(to, bytes.as_ptr().cast(), bytes.len()) }?;
            }
        }
        Ok(memory)
    }

    fn allocate(&mut self, recorded: u64, size: u64) -> Result<u64> {
        let padded = size.saturating_add(ALIGNMENT) as usize;
        // SAFETY: the pointer is valid.
        let start = unsafe { get(|address| self.driver.cuMemAlloc_v2(address, padded)) }?;
        self.allocations.push(start);
        Ok(start + recorded.wrapping_sub(start) % ALIGNMENT)
    }

    /// The recorded contents of a buffer, each piece with its offset.
    pub fn pieces(
        &self,
        buffer: &Buffer,
        digests: &[Digest],
    ) -> impl Iterator<Item = Result<(u64, Vec<u8>)>> {
        let offsets = (0..buffer.size).step_by(PIECE_SIZE);
        offsets
            .zip(digests)
            .map(|(offset, &digest)| Ok((offset, self.folder.data(digest)?)))
    }

    /// A word that points into a buffer or just past it follows the buffer. Others stay as they are.
    pub fn moved(&self, word: u64) -> u64 {
        match self.places.range(..=word).next_back() {
            Some((start, (size, address))) if word - start <= *size => address + (word - start),
            _ => word,
        }
    }

    pub fn relocate(&self, bytes: &mut [u8]) {
        for word in bytes.as_chunks_mut().0 {
            *word = self.moved(u64::from_le_bytes(*word)).to_le_bytes();
        }
    }

    pub fn read(&self, buffer: &Buffer, offset: u64, size: usize) -> Result<Vec<u8>> {
        let (mut bytes, from) = (vec![0; size], self.moved(buffer.address) + offset);
        // SAFETY: the destination has that size, and the driver checks the source.
        unsafe {
            self.driver
                .cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), from, size)
        }?;
        Ok(bytes)
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        for &address in &self.allocations {
            // SAFETY: nothing uses it any more.
            _ = unsafe { self.driver.cuMemFree_v2(address) };
        }
    }
}

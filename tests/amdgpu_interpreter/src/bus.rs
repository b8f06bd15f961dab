//! Global memory, LDS and scratch, all reached by generic addresses.

use crate::{Cause, Memory, Outcome, PRIVATE_APERTURE, Region, SHARED_APERTURE, wave::*};
use std::ptr::{copy_nonoverlapping, null_mut};

/// Lanes take turns in a wave's scratch with this many bytes each, so that it can grow at its end.
const CHUNK: usize = size_of::<u128>();
const POISON_CHUNK: u128 = POISON as u128 * (u128::MAX / u32::MAX as u128);
const REMEMBERED_REGIONS: usize = 32;

/// The memories that an instruction can reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Lds,
    Scratch,
    Flat,
}

#[derive(Default)]
pub struct Lds(Vec<u128>);

impl Lds {
    pub fn reset(&mut self, bytes: usize) {
        self.0.clear();
        self.0.resize(bytes / CHUNK, POISON_CHUNK);
    }
}

/// One lane's access.
#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    pub address: u64,
    pub lane: usize,
    pub write: bool,
}

pub struct Bus<'a> {
    memory: &'a dyn Memory,
    regions: Vec<Region>,
    /// Of the group whose turn it is.
    pub lds: Lds,
    pub scratch_bytes: u32,
    /// Stands for the addresses past the end of LDS, where hardware drops writes without a fault.
    void: u128,
}

impl Region {
    pub(crate) const EMPTY: Region = Region {
        start: 0,
        bytes: 0,
        host: null_mut(),
        writable: false,
    };

    #[inline(always)]
    pub(crate) fn find(&self, address: u64, bytes: usize) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.start);
        let starts = (self.bytes + 1).saturating_sub(bytes as u64);
        (offset < starts).then(|| self.host.wrapping_add(offset as usize))
    }
}

pub fn fault<T>(address: u64, write: bool) -> Outcome<T> {
    Err(Box::new(Cause::Fault { address, write }))
}

impl<'a> Bus<'a> {
    pub fn new(memory: &'a dyn Memory) -> Self {
        Bus {
            memory,
            regions: Vec::new(),
            lds: Lds::default(),
            scratch_bytes: 0,
            void: 0,
        }
    }

    pub fn cancelled(&self) -> bool {
        self.memory.cancelled()
    }

    fn global(&mut self, address: u64, write: bool) -> Outcome<Region> {
        let holds = |region: &Region| region.find(address, 1).is_some();
        let region = self.regions.iter().copied().find(holds).or_else(|| {
            let region = self.memory.region(address).filter(holds)?;
            self.regions.truncate(REMEMBERED_REGIONS);
            self.regions.insert(0, region);
            Some(region)
        });
        let allowed = region.filter(|region| region.writable || !write);
        allowed.map_or_else(|| fault(address, write), Ok)
    }

    /// The region that holds an access's first byte, and whether other lanes see the same one.
    /// It is valid until the next call.
    pub fn locate(&mut self, wave: &mut Wave, access: Access) -> Outcome<(Region, bool)> {
        let Access { space, address, .. } = access;
        let offset = address as u32 as usize;
        let chunk = |host: *mut u128| Region {
            start: address & !(CHUNK as u64 - 1),
            bytes: CHUNK as u64,
            host: host.cast(),
            writable: true,
        };
        let lds_bytes = self.lds.0.len() * CHUNK;
        match (space, (address >> 32) as u32) {
            (Space::Lds | Space::Flat, SHARED_APERTURE) if offset < lds_bytes => {
                let lds = Region {
                    start: address - offset as u64,
                    bytes: lds_bytes as u64,
                    ..chunk(self.lds.0.as_mut_ptr())
                };
                Ok((lds, true))
            }
            (Space::Lds, _) => {
                self.void = POISON_CHUNK;
                Ok((chunk(&raw mut self.void), false))
            }
            (Space::Scratch | Space::Flat, PRIVATE_APERTURE)
                if offset < self.scratch_bytes as usize =>
            {
                let row = offset / CHUNK * wave.lanes;
                if wave.scratch.len() <= row {
                    wave.scratch.resize(row + wave.lanes, POISON_CHUNK);
                }
                Ok((chunk(&raw mut wave.scratch[row + access.lane]), false))
            }
            _ => Ok((self.global(address, access.write)?, true)),
        }
    }

    /// Copies between `data` and memory. `window` remembers a region for the instruction's other lanes.
    #[inline(always)]
    pub fn transfer<const BYTES: usize>(
        &mut self,
        wave: &mut Wave,
        window: &mut Region,
        access: Access,
        data: &mut [u8; BYTES],
    ) -> Outcome {
        match window.find(access.address, BYTES) {
            // SAFETY: the window holds all the bytes.
            Some(host) => unsafe { copy(host, data, access.write) },
            None => *window = self.transfer_slowly(wave, access, data)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn transfer_slowly<const BYTES: usize>(
        &mut self,
        wave: &mut Wave,
        mut access: Access,
        data: &mut [u8; BYTES],
    ) -> Outcome<Region> {
        let (region, shared) = self.locate(wave, access)?;
        if let Some(host) = region.find(access.address, BYTES) {
            // SAFETY: the region holds all the bytes.
            unsafe { copy(host, data, access.write) };
            return Ok(if shared { region } else { Region::EMPTY });
        }
        for byte in data {
            self.transfer_slowly(wave, access, std::array::from_mut(byte))?;
            access.address = access.address.wrapping_add(1);
        }
        Ok(Region::EMPTY)
    }

    /// For code, descriptors and scalar loads, which are whole words.
    pub fn read_global(&mut self, mut address: u64, data: &mut [u8]) -> Outcome {
        if let Some(host) = self.global(address, false)?.find(address, data.len()) {
            // SAFETY: the region holds all the bytes.
            unsafe { copy(host, data, false) };
            return Ok(());
        }
        for byte in data.chunks_mut(1) {
            self.read_global(address, byte)?;
            address += 1;
        }
        Ok(())
    }
}

/// A copy of a constant size up to 16 bytes is one move, which other threads never see half done
/// if it is aligned.
///
/// # Safety
/// `host` has `data.len()` accessible bytes.
#[inline(always)]
unsafe fn copy(host: *mut u8, data: &mut [u8], write: bool) {
    // SAFETY: as the caller promises.
    unsafe {
        match write {
            true => copy_nonoverlapping(data.as_ptr(), host, data.len()),
            false => copy_nonoverlapping(host, data.as_mut_ptr(), data.len()),
        }
    }
}

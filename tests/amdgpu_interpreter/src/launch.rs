//! Reads a kernel's descriptor, and puts waves in the state in which hardware starts them.
//!
//! LLVM's "User Guide for AMDGPU Backend" describes both.

use crate::{Dispatch, Model, Outcome, bus::Bus, unknown, wave::*};

const MOST_WORK_ITEMS: usize = 1024;
const MOST_LDS: u32 = 65536;
const LDS_GRANULE: u32 = 512;

pub struct Launch {
    pub model: Model,
    pub registers: Allocation,
    pub lds_bytes: usize,
    pub scratch_bytes: u32,
    pub cooperative: bool,
    grid: [u32; 3],
    group: [u32; 3],
    entry: u64,
    mode: Mode,
    user_registers: Vec<u32>,
    /// Along which axes the kernel asks for its group's index.
    group_axes: [bool; 3],
    /// Along how many axes it asks for the work-item's index.
    item_axes: usize,
}

struct Descriptor([u8; 64]);

impl Descriptor {
    const LDS_BYTES: usize = 0;
    const SCRATCH_BYTES: usize = 4;
    const ENTRY: usize = 16;
    const RSRC3: usize = 44;
    const RSRC1: usize = 48;
    const RSRC2: usize = 52;
    const PROPERTIES: usize = 56;

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[offset / 4])
    }

    fn field(&self, offset: usize, first: u32, bits: u32) -> u32 {
        self.word(offset) >> first & ones(bits) as u32
    }

    fn flag(&self, offset: usize, bit: u32) -> bool {
        self.field(offset, bit, 1) != 0
    }

    fn check(&self, model: Model, dispatch: &Dispatch) -> Outcome {
        let items: usize = dispatch.group.map(usize::from).iter().product();
        let wave32 = self.flag(Self::PROPERTIES, 10);
        let refusals = [
            (wave32 != (model.lanes() == 32), "the other wave size"),
            (
                self.flag(Self::PROPERTIES, 0),
                "a scratch buffer descriptor",
            ),
            (self.flag(Self::PROPERTIES, 5), "flat scratch set-up"),
            (
                self.field(Self::PROPERTIES, 16, 7) != 0,
                "preloaded arguments",
            ),
            (
                self.flag(Self::RSRC1, 26),
                "half-precision overflow clamping",
            ),
            (self.flag(Self::RSRC2, 10), "the group information register"),
            (
                !(1..=MOST_WORK_ITEMS).contains(&items),
                "a group of this size",
            ),
            (dispatch.lds_bytes > MOST_LDS, "more than 64 KiB of LDS"),
            (
                dispatch.lds_bytes < self.word(Self::LDS_BYTES)
                    || dispatch.scratch_bytes < self.word(Self::SCRATCH_BYTES),
                "a packet with less memory than the kernel needs",
            ),
        ];
        let refusal = refusals.iter().find(|(applies, _)| *applies);
        refusal.map_or(Ok(()), |(_, what)| unknown(*what))
    }

    fn user_registers(&self, dispatch: &Dispatch) -> Vec<u32> {
        let pairs = [
            dispatch.packet,
            dispatch.queue,
            dispatch.kernarg,
            dispatch.id,
        ];
        let wanted = (1..)
            .zip(pairs)
            .filter(|(bit, _)| self.flag(Self::PROPERTIES, *bit));
        let words = wanted.flat_map(|(_, pair)| [pair as u32, (pair >> 32) as u32]);
        let scratch_bytes = self
            .flag(Self::PROPERTIES, 6)
            .then_some(dispatch.scratch_bytes);
        let count = self.field(Self::RSRC2, 1, 5) as usize;
        let padded = words.chain(scratch_bytes).chain(std::iter::repeat(POISON));
        padded.take(count).collect()
    }
}

impl Launch {
    pub fn new(model: Model, dispatch: &Dispatch, bus: &mut Bus) -> Outcome<Self> {
        let mut descriptor = Descriptor([0; 64]);
        bus.read_global(dispatch.descriptor, &mut descriptor.0)?;
        descriptor.check(model, dispatch)?;
        let [low, high] = [0, 4].map(|part| u64::from(descriptor.word(Descriptor::ENTRY + part)));
        let rsrc1 = |first, bits| descriptor.field(Descriptor::RSRC1, first, bits);
        let has_scratch = descriptor.flag(Descriptor::RSRC2, 0);
        Ok(Launch {
            model,
            registers: Allocation {
                count: (rsrc1(0, 6) as u16 + 1) * 8,
                first_accumulator: (descriptor.field(Descriptor::RSRC3, 0, 6) as u16 + 1) * 4,
            },
            lds_bytes: dispatch.lds_bytes.next_multiple_of(LDS_GRANULE) as usize,
            scratch_bytes: if has_scratch {
                dispatch.scratch_bytes
            } else {
                0
            },
            cooperative: dispatch.cooperative,
            grid: dispatch.grid,
            group: dispatch.group.map(u32::from),
            entry: dispatch.descriptor.wrapping_add(low | high << 32),
            mode: Mode(rsrc1(12, 8) | rsrc1(21, 1) << 8 | rsrc1(23, 1) << 9),
            user_registers: descriptor.user_registers(dispatch),
            group_axes: [7, 8, 9].map(|bit| descriptor.flag(Descriptor::RSRC2, bit)),
            item_axes: descriptor.field(Descriptor::RSRC2, 11, 2) as usize + 1,
        })
    }

    /// The index of every group, in the order in which they start.
    pub fn groups(&self) -> impl Iterator<Item = [u32; 3]> {
        points([0, 1, 2].map(|axis| self.grid[axis].div_ceil(self.group[axis])))
    }

    pub fn waves_per_group(&self) -> usize {
        (self.group.iter().product::<u32>() as usize).div_ceil(self.model.lanes())
    }

    /// Starts the waves of a group, in the memory of waves that have ended.
    pub fn start(&self, group: [u32; 3], waves: &mut Vec<Wave>) {
        let left = |axis: usize| self.grid[axis] - group[axis] * self.group[axis];
        let mut items = points([0, 1, 2].map(|axis| left(axis).min(self.group[axis]))).peekable();
        let item_bits = ones(10 * self.item_axes as u32) as u32;
        let mut ended = std::mem::take(waves).into_iter();
        while items.peek().is_some() {
            let mut wave = self.wave(group, ended.next());
            let mut count = 0;
            for [x, y, z] in items.by_ref().take(wave.lanes) {
                wave.vectors[0][count] = (x | y << 10 | z << 20) & item_bits;
                count += 1;
            }
            wave.set_scalar(EXEC, true, ones(count as u32));
            waves.push(wave);
        }
    }

    fn wave(&self, group: [u32; 3], ended: Option<Wave>) -> Wave {
        let (mut vectors, mut scratch) =
            ended.map_or_else(Default::default, |wave| (wave.vectors, wave.scratch));
        scratch.clear();
        vectors.clear();
        let count = usize::from(self.registers.spare()) + 2;
        vectors.resize(count, Register([[POISON; 32]; 2]));

        let mut scalars = [POISON; 256];
        let indices = (0..3)
            .filter(|&axis| self.group_axes[axis])
            .map(|axis| group[axis]);
        let initial = self.user_registers.iter().copied().chain(indices);
        (scalars.iter_mut().zip(initial)).for_each(|(register, value)| *register = value);
        Wave {
            scalars,
            vectors,
            lanes: self.model.lanes(),
            pc: self.entry,
            state: State::Running,
            mode: self.mode,
            indexing: false,
            scratch,
        }
    }
}

/// With x changing fastest.
fn points([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let rows = (0..depth).flat_map(move |z| (0..height).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (0..width).map(move |x| [x, y, z]))
}

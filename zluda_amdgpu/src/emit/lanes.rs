//! Operations across a warp. A wave of 64 lanes holds two warps.

use super::Emitter;
use zluda_llvm::{Operand, Type};
use zluda_ptx::ir::Value;

/// Controls of the DPP modifier, to which an amount is added. A row is 16 lanes.
const ROTATE_ROW: u32 = 0x120;
const XOR_IN_ROW: u32 = 0x160;

impl Emitter<'_> {
    fn shares_waves(&self) -> bool {
        let is_one_warp = |sizes: [u32; 3]| sizes.iter().product::<u32>() <= 32;
        self.gpu.wave_size() == 64 && !self.options.block.is_some_and(is_one_warp)
    }

    /// The wave's number for the first lane of this thread's warp.
    fn first_lane(&mut self) -> Operand {
        let [all, zero] = [u32::MAX, 0].map(|bits| Type::I32.constant(bits.into()));
        if !self.shares_waves() {
            return zero;
        }
        // This counts the lanes below this one, among the first 32.
        let below = self.b.intrinsic("amdgcn.mbcnt.lo", Type::I32, &[all, zero]);
        self.b.immediate("and", below, 32)
    }

    pub(super) fn ballot(&mut self, vote: Operand) -> Operand {
        let ty = Type::int(self.gpu.wave_size());
        let votes = self
            .b
            .intrinsic(&format!("amdgcn.ballot.{ty}"), ty, &[vote]);
        let first = self.first_lane();
        let first = self.b.cast("zext", first, ty);
        let votes = self.b.binary("lshr", votes, first);
        self.b.cast("trunc", votes, Type::I32)
    }

    pub(super) fn shuffle(&mut self, value: Operand, lane: Value) -> Operand {
        let sources = self.tables.by_lane(lane);
        if let Some(result) = sources.and_then(|sources| self.fixed_shuffle(value, sources)) {
            return result;
        }
        let (first, lane) = (self.first_lane(), self.get(lane));
        let source = self.b.binary("or", first, lane);
        self.permute(value, source)
    }

    /// The value in any lane of the wave.
    pub(super) fn permute(&mut self, value: Operand, source: Operand) -> Operand {
        let address = self.b.immediate("shl", source, 2);
        (self.b).intrinsic("amdgcn.ds.bpermute", Type::I32, &[address, value])
    }

    /// The patterns that need no address. Most stay in the vector unit, and so take no waiting.
    fn fixed_shuffle(&mut self, value: Operand, sources: [u32; 32]) -> Option<Operand> {
        let is = |source: &dyn Fn(u32) -> u32| (0..32).map(source).eq(sources);
        let (first, is_rdna) = (sources[0], self.gpu.wave_size() == 32);
        let word = |bits: u32| Type::I32.constant(bits.into());
        let [no, yes] = [0, 1].map(|bit| Type::I1.constant(bit));
        let dpp = |control| {
            let args = vec![word(0), value, word(control), word(15), word(15), yes];
            ("amdgcn.update.dpp.i32", args)
        };
        let kept = (0..5)
            .map(|bit| (sources[1 << bit] ^ first) & 1 << bit)
            .sum::<u32>();
        let (name, args) = match () {
            _ if is(&|lane| lane) => return Some(value),
            _ if is(&|_| first) && !self.shares_waves() => {
                ("amdgcn.readlane.i32", vec![value, word(first)])
            }
            _ if is(&|lane| lane & !3 | sources[lane as usize % 4] & 3) => {
                dpp((0..4).map(|lane| sources[lane] << (2 * lane)).sum())
            }
            _ if is(&|lane| lane ^ 8) => dpp(ROTATE_ROW + 8),
            _ if is_rdna && first < 16 && is(&|lane| lane ^ first) => dpp(XOR_IN_ROW + first),
            _ if is_rdna && is(&|lane| lane ^ 16) => {
                let [low, high] = [0x7654_3210, 0xfedc_ba98].map(word);
                (
                    "amdgcn.permlanex16.i32",
                    vec![value, value, low, high, no, yes],
                )
            }
            _ if is(&|lane| lane & kept ^ first) => {
                ("amdgcn.ds.swizzle", vec![value, word(first << 10 | kept)])
            }
            _ => return None,
        };
        Some(self.b.intrinsic(name, Type::I32, &args))
    }
}

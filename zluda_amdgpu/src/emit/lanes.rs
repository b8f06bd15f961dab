//! Operations across a warp. A wave of 64 lanes holds two warps.

use super::Emitter;
use zluda_llvm::{Operand, Type};
use zluda_ptx::ir::Value;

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
        let (first, lane) = (self.first_lane(), self.get(lane));
        let source = self.b.binary("or", first, lane);
        let address = self.b.immediate("shl", source, 2);
        (self.b).intrinsic("amdgcn.ds.bpermute", Type::I32, &[address, value])
    }
}

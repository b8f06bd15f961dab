//! Operations across a warp. In a kernel that has any, a gang is a warp.

use super::{
    Emitter,
    address::{Indices, Lanes, Place},
    memory::Elements,
};
use crate::codegen::WARP_SIZE;
use zluda_llvm::Type;
use zluda_ptx::ir::Value;

impl Emitter<'_> {
    pub(super) fn ballot(&mut self, predicate: Value, result: Value) {
        let votes = self.vector(predicate);
        let votes = self.restrict(&votes);
        let bits = self.bits(&votes);
        let bits = self.b.cast("trunc", bits, Type::I32);
        self.define(result, vec![bits]);
    }

    pub(super) fn shuffle(&mut self, value: Value, lane: Value, result: Value) {
        let last_lane = u64::from(WARP_SIZE - 1);
        let pieces = self.vector(value);
        let parts = match self.shapes.of(lane).pattern() {
            _ if self.shapes.of(value).is_uniform() => vec![self.scalar(value)],
            Some(source) if source.is_uniform() => {
                let (buffer, lane) = (self.spill(&pieces), self.scalar(lane));
                let lane = self.b.immediate("and", lane, last_lane);
                vec![self.read_lane(buffer, lane)]
            }
            Some(sources) if sources.is_constant() => {
                let source = |lane| (sources.low_of(lane) & last_lane) as u32;
                let picks: Vec<_> = (0..WARP_SIZE as usize).map(source).collect();
                let picks = picks.chunks(self.piece as usize);
                picks.map(|picks| self.b.pick(&pieces, picks)).collect()
            }
            _ => {
                let (buffer, lanes) = (self.spill(&pieces), self.vector(lane));
                let indices = Indices {
                    pieces: self.map(&lanes, |this, lanes| {
                        this.b.immediate("and", lanes, last_lane)
                    }),
                    scale: 4,
                    is_regular: false,
                };
                let place = Place {
                    base: buffer.address,
                    lanes: Lanes::Indexed(indices),
                    is_private: false,
                };
                self.under(None, |this| this.gather(&place, Elements::one(Type::I32)))
            }
        };
        self.define(result, parts);
    }
}

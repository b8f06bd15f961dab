//! Masks, and going through a gang's lanes one by one.

use super::{Emitter, Parts, flow::Round};
use crate::codegen::Isa;
use zluda_llvm::{Operand, Type};

/// Stack memory that holds one element for each lane.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub address: Operand,
    pub ty: Type,
}

impl Emitter<'_> {
    /// Without mask registers a predicate has all 32 bits of its lane set or clear. LLVM would
    /// otherwise pack and unpack it at the end of every basic block.
    pub(super) fn mask_type(&self) -> Type {
        let is_wide = self.options.isa < Isa::Avx512 && self.piece > 1;
        Type::int(if is_wide { 32 } else { 1 }).with_lanes(self.piece)
    }

    pub(super) fn mask_from(&mut self, bools: Operand) -> Operand {
        self.b.cast(
            "sext",
            bools,
            bools.ty.with_element(self.mask_type().element),
        )
    }

    pub(super) fn bools(&mut self, mask: Operand) -> Operand {
        match mask.ty.bits() {
            1 => mask,
            _ => self.b.compare("slt", mask, mask.ty.constant(0)),
        }
    }

    pub(super) fn active(&self) -> Parts {
        let all = || vec![self.mask_type().constant(u64::MAX); self.pieces()];
        self.mask.clone().unwrap_or_else(all)
    }

    /// The lanes of `mask` that are active.
    pub(super) fn restrict(&mut self, mask: &[Operand]) -> Parts {
        match self.mask.clone() {
            Some(active) => self.zip(&active, mask, |this, a, b| this.b.binary("and", a, b)),
            None => mask.to_vec(),
        }
    }

    pub(super) fn invert(&mut self, mask: &[Operand]) -> Parts {
        self.map(mask, |this, piece| this.b.not(piece))
    }

    pub(super) fn blend(&mut self, mask: &[Operand], yes: &[Operand], no: &[Operand]) -> Parts {
        let piece = |at: usize| {
            let bools = self.bools(mask[at]);
            self.b.select(bools, yes[at], no[at])
        };
        (0..mask.len()).map(piece).collect()
    }

    /// Combines the operands pairwise, which keeps the chain of dependencies short.
    pub(super) fn merge(
        &mut self,
        parts: &[Operand],
        op: &impl Fn(&mut Self, Operand, Operand) -> Operand,
    ) -> Operand {
        if let &[only] = parts {
            return only;
        }
        let (front, back) = parts.split_at(parts.len() / 2);
        let (front, back) = (self.merge(front, op), self.merge(back, op));
        op(self, front, back)
    }

    fn piece_bits(&mut self, mask: Operand) -> Operand {
        let bools = self.bools(mask);
        self.b.cast("bitcast", bools, Type::int(self.piece))
    }

    pub(super) fn any(&mut self, mask: &[Operand]) -> Operand {
        let merged = self.merge(mask, &|this, a, b| this.b.binary("or", a, b));
        let bits = self.piece_bits(merged);
        self.b.compare("ne", bits, bits.ty.constant(0))
    }

    pub(super) fn all(&mut self, mask: &[Operand]) -> Operand {
        let merged = self.merge(mask, &|this, a, b| this.b.binary("and", a, b));
        let bits = self.piece_bits(merged);
        self.b.compare("eq", bits, bits.ty.constant(u64::MAX))
    }

    /// An `i64` with a bit for each lane.
    pub(super) fn bits(&mut self, mask: &[Operand]) -> Operand {
        let piece = |(at, &piece): (usize, &Operand)| {
            let bits = self.piece_bits(piece);
            let bits = self.extend(bits, false);
            self.b
                .immediate("shl", bits, at as u64 * u64::from(self.piece))
        };
        let pieces: Parts = mask.iter().enumerate().map(piece).collect();
        self.merge(&pieces, &|this, a, b| this.b.binary("or", a, b))
    }

    /// The reverse of `bits`.
    pub(super) fn mask_from_bits(&mut self, bits: Operand) -> Parts {
        let piece = self.piece;
        let lane_bits = self.table(Type::I32, |lane| 1 << (lane % 32));
        let expand = |(at, lane_bits): (usize, Operand)| {
            let word = self
                .b
                .immediate("lshr", bits, at as u64 * u64::from(piece) / 32 * 32);
            let word = self.b.cast("trunc", word, Type::I32);
            let words = self.b.splat(word, piece);
            let own = self.b.binary("and", words, lane_bits);
            let is_set = self.b.compare("eq", own, lane_bits);
            self.mask_from(is_set)
        };
        lane_bits.into_iter().enumerate().map(expand).collect()
    }

    fn lowest_bit(&mut self, bits: Operand) -> Operand {
        // Some lane is always active, so the count for zero does not matter.
        self.b.overloaded("cttz", &[bits, Type::I1.constant(1)])
    }

    pub(super) fn first_active_lane(&mut self) -> Operand {
        let Some(mask) = self.mask.clone() else {
            return Type::I64.constant(0);
        };
        let bits = self.bits(&mask);
        self.lowest_bit(bits)
    }

    pub(super) fn in_first_active_lane(&mut self, pieces: &[Operand]) -> Operand {
        if self.mask.is_none() {
            return self.b.extract(pieces[0], 0);
        }
        let (buffer, lane) = (self.spill(pieces), self.first_active_lane());
        self.read_lane(buffer, lane)
    }

    /// Runs `body` for each active lane in order, with the lane's number and its element of each
    /// of `inputs`. Only a short body is worth unrolling.
    pub(super) fn for_each_lane(
        &mut self,
        inputs: &[&[Operand]],
        is_short: bool,
        body: impl Fn(&mut Self, Operand, &[Operand]),
    ) {
        let uniform = |pieces: &[Operand]| {
            self.b
                .splatted(pieces[0])
                .filter(|_| pieces.iter().all(|&it| it == pieces[0]))
        };
        let uniforms: Vec<_> = inputs.iter().map(|pieces| uniform(pieces)).collect();
        let pairs = uniforms.into_iter().zip(inputs);
        let sources: Vec<_> = pairs
            .map(|(uniform, pieces)| uniform.ok_or_else(|| self.spill(pieces)))
            .collect();
        let read = |this: &mut Self, lane| -> Parts {
            sources
                .iter()
                .map(|source| source.unwrap_or_else(|buffer| this.read_lane(buffer, lane)))
                .collect()
        };
        let Some(mask) = self.mask.clone() else {
            let (width, buffers) = (
                self.layout.width,
                sources.iter().filter(|it| it.is_err()).count(),
            );
            let step = if is_short {
                width.min(if buffers > 1 { 4 } else { 8 })
            } else {
                1
            };
            return self.count_to(Type::I64.constant(width.into()), step, |this, first| {
                // Reading ahead keeps these loads from queuing behind the bodies' stores.
                let lanes: Parts = (0..step)
                    .map(|offset| this.b.immediate("add", first, offset.into()))
                    .collect();
                let elements: Vec<_> = lanes.iter().map(|&lane| read(this, lane)).collect();
                for (lane, elements) in lanes.into_iter().zip(elements) {
                    body(this, lane, &elements);
                }
            });
        };
        let bits = self.bits(&mask);
        self.iterate(&[bits], |this, state| {
            let lane = this.lowest_bit(state[0]);
            let elements = read(this, lane);
            body(this, lane, &elements);
            let below = this.b.immediate("sub", state[0], 1);
            let rest = this.b.binary("and", state[0], below);
            Round {
                again: this.b.compare("ne", rest, rest.ty.constant(0)),
                next: vec![rest],
                out: Parts::new(),
            }
        });
    }

    /// A buffer that lasts to the end of the instruction.
    pub(super) fn buffer(&mut self, ty: Type) -> Buffer {
        if self.draft.buffers_in_use == self.draft.buffers.len() {
            let room = Type::I64.with_lanes(self.layout.width.max(2));
            self.draft.buffers.push(self.b.alloca(room));
        }
        self.draft.buffers_in_use += 1;
        Buffer {
            address: self.draft.buffers[self.draft.buffers_in_use - 1],
            ty: ty.with_lanes(1),
        }
    }

    pub(super) fn spill(&mut self, pieces: &[Operand]) -> Buffer {
        let buffer = self.buffer(pieces[0].ty);
        for (at, &piece) in pieces.iter().enumerate() {
            let address = self
                .b
                .offset(buffer.address, at as i64 * i64::from(piece.ty.size()));
            self.b.store(address, piece);
        }
        buffer
    }

    /// The pieces in a buffer. Lanes that were not written hold some value.
    pub(super) fn reload(&mut self, buffer: Buffer) -> Parts {
        let ty = buffer.ty.with_lanes(self.piece);
        let pieces = 0..self.pieces() as i64;
        let piece = |at| {
            let address = self.b.offset(buffer.address, at * i64::from(ty.size()));
            let piece = self.b.load(ty, address);
            self.b.freeze(piece)
        };
        pieces.map(piece).collect()
    }

    pub(super) fn read_lane(&mut self, buffer: Buffer, lane: Operand) -> Operand {
        let address = self.b.index(buffer.address, lane, buffer.ty.size().into());
        self.b.load(buffer.ty, address)
    }

    pub(super) fn write_lane(&mut self, buffer: Buffer, lane: Operand, value: Operand) {
        let address = self.b.index(buffer.address, lane, buffer.ty.size().into());
        self.b.store(address, value);
    }
}

//! Accesses whose lanes may lie anywhere.

use super::{
    Emitter, Parts,
    address::{Indices, Lanes, Offsets, Place},
    fixed::by_element,
    memory::Elements,
};
use crate::codegen::{Isa, shape::ones};
use zluda_llvm::{Odds, Operand, Type};

impl Emitter<'_> {
    /// Tests whether each active lane lies `stride` bytes after the one before, and gives the
    /// place that holds then.
    fn probe(&mut self, place: &Place, indices: &Indices, stride: i64) -> (Operand, Place) {
        let (scale, width) = (i64::from(indices.scale), self.layout.width);
        if self.is_cold() || !indices.is_regular || stride % scale != 0 {
            return (Type::I1.constant(0), place.clone());
        }
        let step = (stride / scale) as u64;
        let first = self.b.extract(indices.pieces[0], 0);
        let firsts = self.b.splat(first, self.piece);
        let steps = self.table(first.ty, |lane| lane as u64 * step);
        let strays = self.zip(&indices.pieces, &steps, |this, index, steps| {
            let expected = this.b.binary("add", firsts, steps);
            let differs = this.b.compare("ne", index, expected);
            this.mask_from(differs)
        });
        let strays = self.restrict(&strays);
        let any_strays = self.any(&strays);
        let limit = first
            .ty
            .constant(ones(first.ty.bits() - 1) - step * u64::from(width));
        let wraps = self.b.compare("sgt", first, limit);
        let fails = self.b.binary("or", any_strays, wraps);
        let regular = Place {
            base: self.b.index(place.base, first, scale as u64),
            lanes: Lanes::Fixed(Offsets::new(width, |lane| lane as i64 * stride)),
            is_private: place.is_private,
        };
        (self.b.not(fails), regular)
    }

    pub(super) fn load_indexed(
        &mut self,
        place: &Place,
        indices: &Indices,
        elements: Elements,
    ) -> Parts {
        let (is_consecutive, run) = self.probe(place, indices, elements.total_size());
        self.either(
            is_consecutive,
            Odds::Unknown,
            |this| this.load_from(&run, elements),
            |this| {
                let (is_uniform, one) = this.probe(place, indices, 0);
                let broadcast = |this: &mut Self| {
                    let scalars = this.load_scalars(one.base, elements);
                    let pieces =
                        this.map(&scalars, |this, scalar| this.b.splat(scalar, this.piece));
                    by_element(&vec![pieces; this.pieces()])
                };
                this.either(is_uniform, Odds::Unknown, broadcast, |this| {
                    this.gather(place, elements)
                })
            },
        )
    }

    pub(super) fn store_indexed(
        &mut self,
        place: &Place,
        indices: &Indices,
        elements: Elements,
        data: &[Operand],
    ) {
        let (is_consecutive, run) = self.probe(place, indices, elements.total_size());
        let scatter = |this: &mut Self| this.scatter(place, elements, data);
        self.fork(
            is_consecutive,
            Odds::Unknown,
            |this| this.store_to(&run, elements, data),
            scatter,
        );
    }

    pub(super) fn gather(&mut self, place: &Place, elements: Elements) -> Parts {
        let (base, indices) = (place.base, &self.indices(&place.lanes));
        let has_instruction = self.options.isa >= Isa::Avx2 && elements.size() >= 4;
        // Plain loads beat most AVX2 gathers, but take more code, and more still with a mask.
        let is_slow = self.options.isa == Isa::Avx2 && !indices.is_regular;
        if !has_instruction && self.is_cold() {
            return self.load_in_a_loop(base, indices, elements, Self::load_scalars);
        }
        if !has_instruction
            || (self.mask.is_none() && !self.is_cold() && (elements.count > 1 || is_slow))
        {
            return self.load_each_lane(base, indices, elements);
        }
        // LLVM 22 can move a constant between a gather's base and its indices for ever.
        let hide = format_args!("call ptr asm \"\", \"=r,0\"({base}) nounwind memory(none)");
        let base = self.b.value(base.ty, hide);
        let ty = elements.ty.with_lanes(self.piece);
        let name = format!("masked.gather.{}.v{}p0", ty.mangled(), self.piece);
        let element = |at: i64| {
            let base = self.b.offset(base, at * elements.size());
            self.zip(&indices.pieces, &self.active(), |this, index, mask| {
                let addresses = this.b.index(base, index, indices.scale.into());
                let args = [
                    addresses,
                    Type::I32.constant(1),
                    this.bools(mask),
                    ty.constant(0),
                ];
                this.b.intrinsic(&name, ty, &args)
            })
        };
        (0..elements.count as i64).flat_map(element).collect()
    }

    pub(super) fn load_in_a_loop(
        &mut self,
        base: Operand,
        indices: &Indices,
        elements: Elements,
        load: fn(&mut Self, Operand, Elements) -> Parts,
    ) -> Parts {
        let buffers: Vec<_> = (0..elements.count)
            .map(|_| self.buffer(elements.ty))
            .collect();
        self.for_each_lane(&[&indices.pieces], false, |this, lane, index| {
            let address = this.b.index(base, index[0], indices.scale.into());
            for (&buffer, element) in buffers.iter().zip(load(this, address, elements)) {
                this.write_lane(buffer, lane, element);
            }
        });
        buffers
            .into_iter()
            .flat_map(|buffer| self.reload(buffer))
            .collect()
    }

    /// Idle lanes read what an active one does, which takes no branches.
    fn load_each_lane(&mut self, base: Operand, indices: &Indices, elements: Elements) -> Parts {
        let mut indices = indices.clone();
        if let Some(mask) = self.mask.clone() {
            let safe = self.in_first_active_lane(&indices.pieces);
            let safe = vec![self.b.splat(safe, self.piece); self.pieces()];
            indices.pieces = self.blend(&mask, &indices.pieces, &safe);
        }
        let buffer = self.spill(&indices.pieces);
        let (count, piece) = (elements.count as u32, self.piece);
        let lanes = 0..self.layout.width;
        let load = |lane: u32| {
            let index = self.read_lane(buffer, Type::I64.constant(lane.into()));
            let address = self.b.index(base, index, indices.scale.into());
            self.b.load(elements.ty.with_lanes(count), address)
        };
        let loaded: Parts = lanes.map(load).collect();
        let positions: Vec<_> = (0..count * piece)
            .map(|at| at % piece * count + at / piece)
            .collect();
        let pieces = loaded.chunks(piece as usize);
        let pieces: Vec<_> = pieces
            .map(|lanes| self.pick_elements(lanes, &positions))
            .collect();
        by_element(&pieces)
    }

    pub(super) fn scatter(&mut self, place: &Place, elements: Elements, data: &[Operand]) {
        self.store_in_a_loop(place, data, |this, address, scalars| {
            for (at, &element) in (0..).zip(scalars) {
                let address = this.b.offset(address, at * elements.size());
                this.b.store(address, element);
            }
        });
    }

    pub(super) fn store_in_a_loop(
        &mut self,
        place: &Place,
        data: &[Operand],
        store: impl Fn(&mut Self, Operand, &[Operand]),
    ) {
        let (base, indices) = (place.base, self.indices(&place.lanes));
        let inputs: Vec<_> = [&indices.pieces[..]]
            .into_iter()
            .chain(data.chunks(self.pieces()))
            .collect();
        self.for_each_lane(&inputs, !self.is_cold(), |this, _, inputs| {
            let address = this.b.index(base, inputs[0], indices.scale.into());
            store(this, address, &inputs[1..]);
        });
    }
}

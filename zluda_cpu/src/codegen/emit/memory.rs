//! Loads and stores: from the IR's values to elements in memory.

use super::{
    Emitter, Parts,
    address::{Lanes, Place},
    untorn,
};
use crate::codegen::shape::ones;
use zluda_llvm::{Operand, Type};
use zluda_ptx::ir::{Access, Scope, Sharing, Space, Value};

/// LLVM's schedulers compare each store with every access since the last fence.
const STORES_BETWEEN_FENCES: usize = 64;

/// What each lane reads or writes: `count` consecutive scalars of type `ty`.
///
/// Their data is the first element's pieces, then the second's, and so on.
#[derive(Clone, Copy)]
pub struct Elements {
    pub ty: Type,
    pub count: usize,
}

impl Elements {
    pub fn one(ty: Type) -> Self {
        let ty = ty.with_lanes(1);
        Self { ty, count: 1 }
    }

    /// Of one element, in bytes.
    pub fn size(self) -> i64 {
        self.ty.size().into()
    }

    pub fn total_size(self) -> i64 {
        self.size() * self.count as i64
    }
}

/// How many values share an element. Shifts take narrow ones apart faster than shuffles do.
fn packing(access: Access, values: &[Value]) -> usize {
    (4 / usize::from(access.element_size)).clamp(1, values.len())
}

impl Emitter<'_> {
    /// One piece of each element.
    pub(super) fn piece_of(&self, data: &[Operand], at: usize) -> Parts {
        data.iter()
            .copied()
            .skip(at)
            .step_by(self.pieces())
            .collect()
    }

    fn elements(&self, access: Access, values: &[Value]) -> Elements {
        let count = values.len() / packing(access, values);
        let ty = match access.element_size {
            size @ (1 | 2) => Type::int(8 * u32::from(size) * packing(access, values) as u32),
            _ => self.function.ty(values[0]).into(),
        };
        Elements { ty, count }
    }

    /// x86 keeps aligned elements whole and in order, so only the compiler needs restraining.
    fn restrain(&mut self, access: Access) {
        if access.space == Space::Global && matches!(access.sharing, Sharing::Volatile(_)) {
            self.fence(Scope::Block);
        }
    }

    fn accessed_place(&mut self, access: Access, address: Value) -> Place {
        let place = self.place(access.space, address);
        if access.space == Space::Global && self.arrays.output(address).is_none() {
            self.prefetch_for_later_blocks(&place);
        }
        if access.space == Space::Global && access.sharing != Sharing::ReadOnly {
            self.settle_before(&place);
        }
        place
    }

    /// Between a value's type and its type in memory.
    fn recast(&mut self, piece: Operand, to: Type) -> Operand {
        let opcode = match piece.ty.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => "zext",
            std::cmp::Ordering::Equal => "bitcast",
            std::cmp::Ordering::Greater => "trunc",
        };
        self.b
            .cast(opcode, piece, piece.ty.with_element(to.element))
    }

    pub(super) fn load(&mut self, access: Access, address: Value, results: &[Value]) {
        let elements = self.elements(access, results);
        self.restrain(access);
        let data = if access.space == Space::Local {
            self.load_local(address, elements)
        } else {
            let place = self.accessed_place(access, address);
            match (
                self.shapes.of(address).is_uniform(),
                untorn::is_needed(access, elements),
            ) {
                (true, false) => self.load_scalars(place.base, elements),
                (false, false) => self.load_from(&place, elements),
                (true, true) => self.load_untorn_scalars(place.base, elements),
                (false, true) => self.load_untorn(&place, elements),
            }
        };
        self.restrain(access);
        let (packing, bits) = (packing(access, results), 8 * u32::from(access.element_size));
        let by_element: Vec<_> = data.chunks(data.len() / elements.count).collect();
        for (at, &result) in results.iter().enumerate() {
            let ty = self.function.ty(result).into();
            let pieces = self.map(by_element[at / packing], |this, piece| {
                let piece = this.recast(piece, ty);
                if packing == 1 {
                    return piece;
                }
                let shifted =
                    this.b
                        .immediate("lshr", piece, (at % packing) as u64 * u64::from(bits));
                this.b.immediate("and", shifted, ones(bits))
            });
            self.define(result, pieces);
        }
    }

    /// The elements that hold `values`, of which `parts` gives each one's pieces or scalar.
    fn pack_values(
        &mut self,
        access: Access,
        values: &[Value],
        parts: impl Fn(&mut Self, Value) -> Parts,
    ) -> Parts {
        let (ty, bits) = (
            self.elements(access, values).ty,
            8 * u32::from(access.element_size),
        );
        let mut data = Parts::new();
        for group in values.chunks(packing(access, values)) {
            let mut packed = parts(self, group[group.len() - 1]);
            for &value in group.iter().rev().skip(1) {
                let lower = parts(self, value);
                packed = self.zip(&packed, &lower, |this, upper, lower| {
                    let (upper, lower) = (
                        this.b.immediate("shl", upper, bits.into()),
                        this.b.immediate("and", lower, ones(bits)),
                    );
                    this.b.binary("or", upper, lower)
                });
            }
            data.extend(self.map(&packed, |this, piece| this.recast(piece, ty)));
        }
        data
    }

    pub(super) fn load_scalars(&mut self, base: Operand, elements: Elements) -> Parts {
        let element = |at| {
            let address = self.b.offset(base, at * elements.size());
            self.b.load(elements.ty, address)
        };
        (0..elements.count as i64).map(element).collect()
    }

    pub(super) fn load_from(&mut self, place: &Place, elements: Elements) -> Parts {
        match &place.lanes {
            Lanes::Fixed(offsets) => self.load_fixed(place, offsets, elements),
            Lanes::Indexed(indices) => self.load_indexed(place, indices, elements),
        }
    }

    pub(super) fn store(&mut self, access: Access, address: Value, values: &[Value]) {
        let elements = self.elements(access, values);
        self.restrain(access);
        if untorn::is_needed(access, elements) {
            let data = self.pack_values(access, values, Self::vector);
            let place = self.accessed_place(access, address);
            self.store_untorn(&place, &data);
        } else if access.space != Space::Local && self.shapes.of(address).is_uniform() {
            self.store_one_lane(access, address, values, elements);
        } else {
            let data = self.pack_values(access, values, Self::vector);
            if access.space == Space::Local {
                self.store_local(address, elements, &data);
            } else {
                let place = self.accessed_place(access, address);
                self.store_output(address, &place, elements, &data);
            }
        }
        self.restrain(access);
        self.draft.stores += self.pieces();
        if self.draft.stores > STORES_BETWEEN_FENCES {
            self.fence(Scope::Block);
        }
    }

    fn store_one_lane(
        &mut self,
        access: Access,
        address: Value,
        values: &[Value],
        elements: Elements,
    ) {
        let base = self.accessed_place(access, address).base;
        let scalars = self.pack_values(access, values, |this, value| {
            if this.shapes.of(value).is_uniform() {
                return vec![this.scalar(value)];
            }
            let pieces = this.vector(value);
            vec![this.in_first_active_lane(&pieces)]
        });
        for (at, scalar) in scalars.into_iter().enumerate() {
            let address = self.b.offset(base, at as i64 * elements.size());
            self.b.store(address, scalar);
        }
    }

    pub(super) fn store_to(&mut self, place: &Place, elements: Elements, data: &[Operand]) {
        match &place.lanes {
            Lanes::Fixed(offsets) => self.store_fixed(place, offsets, elements, data),
            Lanes::Indexed(indices) => self.store_indexed(place, indices, elements, data),
        }
    }

    /// The places of the elements of a local access, with two words for an 8-byte element.
    fn local_places(&mut self, address: Value, elements: Elements) -> Vec<Place> {
        let first = self.local_place(address, elements.size());
        let offsets = (0..elements.total_size()).step_by(elements.size().min(4) as usize);
        let place = |offset: i64| {
            let distance = (offset & !3) * i64::from(self.layout.width) + (offset & 3);
            let base = self.b.offset(first.base, distance);
            Place {
                base,
                ..first.clone()
            }
        };
        offsets.map(place).collect()
    }

    fn load_local(&mut self, address: Value, elements: Elements) -> Parts {
        let places = self.local_places(address, elements);
        let is_split = elements.size() == 8;
        let word = Elements::one(if is_split { Type::I32 } else { elements.ty });
        let words: Vec<_> = places
            .iter()
            .map(|place| self.load_from(place, word))
            .collect();
        if !is_split {
            return words.concat();
        }
        let join = |halves: &[Parts]| {
            self.zip(&halves[0], &halves[1], |this, low, high| {
                this.b.pack(low, high)
            })
        };
        words.chunks(2).flat_map(join).collect()
    }

    fn store_local(&mut self, address: Value, elements: Elements, data: &[Operand]) {
        let mut words = Vec::new();
        for pieces in data.chunks(self.pieces()) {
            if elements.size() < 8 {
                words.push(pieces.to_vec());
                continue;
            }
            words.extend([0, 32].map(|shift| {
                self.map(pieces, |this, piece| {
                    let bits = this.b.as_int(piece);
                    let bits = this.b.immediate("lshr", bits, shift);
                    this.recast(bits, Type::I32)
                })
            }));
        }
        for (place, word) in self.local_places(address, elements).iter().zip(words) {
            self.store_to(place, Elements::one(word[0].ty), &word);
        }
    }
}

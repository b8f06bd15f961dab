//! Volatile vectors in global memory, which other cores must see whole. Each lane's is one
//! instruction, and x86 does not tear an aligned access of up to 16 bytes.

use super::{Emitter, Parts, address::Place, memory::Elements};
use zluda_llvm::Operand;
use zluda_ptx::ir::{Access, Sharing, Space};

pub fn is_needed(access: Access, elements: Elements) -> bool {
    access.space == Space::Global
        && matches!(access.sharing, Sharing::Volatile(_))
        && elements.count > 1
}

impl Emitter<'_> {
    pub(super) fn load_untorn_scalars(&mut self, address: Operand, elements: Elements) -> Parts {
        let ty = elements.ty.with_lanes(elements.count as u32);
        let whole = self
            .b
            .value(ty, format_args!("load volatile {ty}, {address}, align 1"));
        (0..ty.lanes).map(|at| self.b.extract(whole, at)).collect()
    }

    pub(super) fn load_untorn(&mut self, place: &Place, elements: Elements) -> Parts {
        let indices = self.indices(&place.lanes);
        self.load_in_a_loop(place.base, &indices, elements, Self::load_untorn_scalars)
    }

    pub(super) fn store_untorn(&mut self, place: &Place, data: &[Operand]) {
        self.store_in_a_loop(place, data, |this, address, scalars| {
            let ty = scalars[0].ty.with_lanes(scalars.len() as u32);
            let whole = (0..)
                .zip(scalars)
                .fold(ty.constant(0), |whole, (at, scalar)| {
                    this.b.value(
                        ty,
                        format_args!("insertelement {whole}, {scalar}, i32 {at}"),
                    )
                });
            this.b
                .effect(format_args!("store volatile {whole}, {address}, align 1"));
        });
    }
}

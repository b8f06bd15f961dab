//! Expression syntax for what involves memory or other threads.

use super::{Iteration, Val};
use crate::ir::*;

impl<'b> Val<'b> {
    pub fn ballot(self) -> Self {
        self.builder.op(Op::Ballot, &[self], Type::I32)
    }

    /// This `I32` as another lane has it.
    pub fn shuffle(self, lane: Val<'b>) -> Self {
        self.builder.op(Op::Shuffle, &[self, lane], Type::I32)
    }

    pub fn barrier_count(self) -> Self {
        self.builder.op(Op::BarrierCount, &[self], Type::I32)
    }

    /// Loads one whole value from this address.
    pub fn load(self, space: Space, sharing: Sharing, ty: Type) -> Self {
        let element_size = ty.bits() as u8 / 8;
        self.builder.op(
            Op::Load(Access {
                space,
                element_size,
                sharing,
            }),
            &[self],
            ty,
        )
    }

    pub fn store(self, space: Space, sharing: Sharing, value: Val<'b>) {
        let element_size = value.ty().bits() as u8 / 8;
        self.builder.effect(
            Op::Store(Access {
                space,
                element_size,
                sharing,
            }),
            &[self, value],
        );
    }

    /// Atomically replaces the integer at this address by `update` of it, and gives the old one.
    pub fn update_atomically(
        self,
        space: Space,
        scope: Scope,
        ty: Type,
        update: impl FnOnce(Val<'b>) -> Val<'b>,
    ) -> Self {
        let b = self.builder;
        let guess = self.load(space, Sharing::Plain, ty);
        b.repeat(&[guess], |expected| {
            let exchange = Op::Atomic(Atomic::CompareExchange, space, scope);
            let found = b.op(exchange, &[self, expected[0], update(expected[0])], ty);
            Iteration {
                repeat: found.differs(expected[0]),
                next: [found][..].into(),
                yields: [found][..].into(),
            }
        })[0]
    }
}

//! Loads and stores.

use super::{
    super::{
        call::{join, split},
        place::Place,
    },
    *,
};
use crate::builder::Vals;

const CACHE_HINTS: [&str; 5] = ["ca", "cs", "lu", "wb", "wt"];

/// What loads and stores say alike.
struct Transfer {
    space: Option<StateSpace>,
    ty: Scalar,
    count: usize,
    sharing: Sharing,
    /// The scope of an acquire or a release.
    fence: Option<Scope>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn drop_cache_hints(&mut self) {
        while self
            .take_with(|text| {
                (CACHE_HINTS.contains(&text)
                    || text.starts_with("L1::")
                    || text.starts_with("L2::"))
                .then_some(())
            })
            .is_some()
        {}
    }

    /// A policy is only ever a hint, so any value serves.
    pub(super) fn cache_policy(&mut self) -> Result<()> {
        match self.instruction().operands.first() {
            Some(policy) => self.write(policy, Scalar::B64, self.b.i64(0)),
            None => self.invalid("expected a register"),
        }
    }

    fn transfer(&mut self) -> Result<(Transfer, &'a Operand<'a>, &'a Operand<'a>)> {
        self.drop_cache_hints();
        let (space, scope) = (self.take(), self.take_scope().unwrap_or(Scope::System));
        let order = self.take_any(&["weak", "volatile", "relaxed", "acquire", "release"]);
        self.flag("mmio");
        let read_only = self.flag("nc")
            || self.instruction().opcode == "ldu"
            || space == Some(StateSpace::Const);
        // These skip the cache that is private to a block, and programs rely on that.
        let uncached = self.take_any(&["cg", "cv"]).is_some();
        let sharing = match order {
            _ if read_only => Sharing::ReadOnly,
            None | Some("weak") if uncached => Sharing::Volatile(Scope::Device),
            None | Some("weak") => Sharing::Plain,
            _ => Sharing::Volatile(scope),
        };
        let fence = matches!(order, Some("acquire" | "release")).then_some(scope);
        let (count, ty) = match self.flag("b128") {
            true => (2, Scalar::B64),
            false => (self.take_vector_length(), self.take_type()?),
        };
        match &self.instruction().operands[..] {
            [first, second] | [first, second, _] if ty != Scalar::Pred => Ok((
                Transfer {
                    space,
                    ty,
                    count,
                    sharing,
                    fence,
                },
                first,
                second,
            )),
            _ => self.invalid("wrong operands"),
        }
    }

    pub(super) fn take_vector_length(&mut self) -> usize {
        self.take_with(|text| {
            text.strip_prefix('v')?
                .parse()
                .ok()
                .filter(|count| matches!(count, 2 | 4 | 8))
        })
        .unwrap_or(1)
    }

    pub(super) fn load(&mut self) -> Result<()> {
        let (transfer, destination, address) = self.transfer()?;
        let Transfer { ty, count, .. } = transfer;
        let values: Vals = match self.place(address, transfer.space)? {
            Place::Memory(space, address) => {
                let (load, types) = (Op::Load(transfer.access(space)), vec![ty.ir(); count]);
                let pieces = transfer.pieces(address, &types);
                pieces
                    .flat_map(|(address, types)| self.b.emit(load, &[address], types))
                    .collect()
            }
            Place::Words(variable, start) => transfer
                .offsets(start)
                .map(|offset| self.load_from_words(variable, offset, ty))
                .collect(),
        };
        if let Some(scope) = transfer.fence {
            self.b.effect(Op::Fence(scope), &[]);
        }
        self.elements(destination, count)?
            .iter()
            .zip(values)
            .try_for_each(|(element, value)| self.write(element, ty, value))
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (transfer, address, source) = self.transfer()?;
        let elements = self.elements(source, transfer.count)?;
        let values: Vals = elements
            .iter()
            .map(|element| self.read(element, transfer.ty))
            .collect::<Result<_>>()?;
        if let Some(scope) = transfer.fence {
            self.b.effect(Op::Fence(scope), &[]);
        }
        match self.place(address, transfer.space)? {
            Place::Memory(space, _) if transfer.access(space).sharing == Sharing::ReadOnly => {
                return self.invalid("this memory is read-only");
            }
            Place::Memory(space, address) => {
                for (address, values) in transfer.pieces(address, &values) {
                    self.b.effect(
                        Op::Store(transfer.access(space)),
                        &[&[address], values].concat(),
                    );
                }
            }
            Place::Words(variable, start) => {
                transfer
                    .offsets(start)
                    .zip(values)
                    .for_each(|(offset, value)| {
                        self.store_to_words(variable, offset, transfer.ty, value)
                    });
            }
        }
        Ok(())
    }

    fn load_from_words(&mut self, variable: usize, offset: u32, ty: Scalar) -> Val<'a> {
        let words: Vals = (0..ty.bytes().div_ceil(4))
            .map(|word| self.read_word(self.depth(), variable, offset / 4 + word))
            .collect();
        if ty.bytes() < 4 {
            words[0] >> i64::from(offset % 4 * 8)
        } else {
            join(&words, ty.ir())
        }
    }

    fn store_to_words(&mut self, variable: usize, offset: u32, ty: Scalar, mut value: Val<'a>) {
        if ty.bytes() < 4 {
            let shift = i64::from(offset % 4 * 8);
            let others = self.read_word(self.depth(), variable, offset / 4)
                & !(((1 << ty.bits()) - 1) << shift);
            value = others | value.extend_from(ty.bits(), false) << shift;
        }
        (offset / 4..)
            .zip(split(value))
            .for_each(|(word, value)| self.write_word(self.depth(), variable, word, value));
    }
}

impl Transfer {
    fn access(&self, space: Space) -> Access {
        let sharing = match space {
            Space::Param => Sharing::ReadOnly,
            Space::Local => Sharing::Plain,
            _ => self.sharing,
        };
        Access {
            space,
            element_size: self.ty.bytes() as u8,
            sharing,
        }
    }

    /// Splits the elements into accesses of at most four, and of at most 16 bytes.
    fn pieces<'a, 'e, T>(
        &self,
        address: Val<'a>,
        elements: &'e [T],
    ) -> impl Iterator<Item = (Val<'a>, &'e [T])> {
        let (size, count) = (
            self.ty.bytes() as usize,
            (16 / self.ty.bytes() as usize).min(4),
        );
        (0..)
            .step_by(size * count)
            .map(move |offset: i64| address + offset)
            .zip(elements.chunks(count))
    }

    fn offsets(&self, start: u32) -> impl Iterator<Item = u32> + use<> {
        let size = self.ty.bytes();
        (0..self.count as u32).map(move |index| start.wrapping_add(index * size))
    }
}

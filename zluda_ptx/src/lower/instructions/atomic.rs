//! `atom` and `red`.

use super::{super::place::Place, *};
use crate::{builder::Vals, math::small_float::Format};

impl<'a> Lowerer<'a> {
    pub(super) fn atomic(&mut self) -> Result<()> {
        self.drop_cache_hints();
        self.flag("noftz");
        let order = self.take_any(&["relaxed", "acquire", "release", "acq_rel"]);
        let (space, scope, ty) = (
            self.take(),
            self.take_scope().unwrap_or(Scope::Device),
            self.take_type()?,
        );
        let name = self.require_any(&[
            "add", "and", "or", "xor", "min", "max", "exch", "cas", "inc", "dec",
        ])?;
        let has_result = self.instruction().opcode == "atom";
        let operands = self.instruction().operands.get(usize::from(has_result)..);
        let Some([address, sources @ ..]) =
            operands.and_then(|rest| rest.get(..2 + usize::from(name == "cas")))
        else {
            return self.invalid("too few operands");
        };
        let count = self.take_vector_length();
        let sources: Vec<_> = sources
            .iter()
            .map(|source| self.elements(source, count))
            .collect::<Result<_>>()?;
        let Place::Memory(space @ (Space::Global | Space::Shared | Space::Generic), address) =
            self.place(address, space)?
        else {
            return self.invalid("expected global or shared memory");
        };
        if matches!(order, Some("release" | "acq_rel")) {
            self.b.effect(Op::Fence(scope), &[]);
        }
        // Each element of a vector is updated by itself.
        let mut olds = Vals::new();
        for index in 0..count {
            let operands: Vals = sources
                .iter()
                .map(|it| self.read(&it[index], ty))
                .collect::<Result<_>>()?;
            let address = address + index as i64 * i64::from(ty.bytes());
            let old = Cell {
                space,
                scope,
                address,
                ty,
            }
            .apply(name, &operands);
            olds.push(old.map_or_else(|| self.unsupported(), Ok)?);
        }
        if matches!(order, Some("acquire" | "acq_rel")) {
            self.b.effect(Op::Fence(scope), &[]);
        }
        if !has_result {
            return Ok(());
        }
        let results = self.elements(&self.instruction().operands[0], count)?;
        results
            .iter()
            .zip(olds)
            .try_for_each(|(result, old)| self.write(result, ty, old))
    }
}

/// A value in memory that is updated atomically.
struct Cell<'a> {
    space: Space,
    scope: Scope,
    address: Val<'a>,
    ty: Scalar,
}

impl<'a> Cell<'a> {
    /// Gives the old value, if there is such an operation.
    fn apply(&self, name: &str, operands: &[Val<'a>]) -> Option<Val<'a>> {
        let (ty, operand) = (self.ty, operands[0]);
        Some(match (name, ty.class(), ty.bits()) {
            ("inc", Class::Unsigned, _) => {
                self.update(|old| old.below_unsigned(operand).select(old + 1, 0))
            }
            ("dec", Class::Unsigned, _) => {
                self.update(|old| (old - 1).binary(Binary::MinU, operand))
            }
            ("cas", Class::Bits, 16) => {
                self.update(|old| old.unless(old.equals(operand), operands[1]))
            }
            (_, Class::SmallFloat, _) => {
                let (format, op) = (Format::of(ty)?, format!("f_{name}").parse().ok()?);
                let combine = |x: &[Val<'a>]| {
                    format.narrow_nearest(format.widen(x[0]).binary(op, format.widen(x[1])))
                };
                self.update(|old| Format::each_half(ty, &[old, operand], combine))
            }
            _ => {
                let op = Op::Atomic(primitive(name, ty)?, self.space, self.scope);
                operand
                    .builder
                    .op(op, &[&[self.address], operands].concat(), ty.ir())
            }
        })
    }

    fn update(&self, update: impl Fn(Val<'a>) -> Val<'a>) -> Val<'a> {
        let Cell {
            space,
            scope,
            address,
            ty,
        } = *self;
        if ty.bits() > 16 {
            return address.update_atomically(space, scope, ty.ir(), update);
        }
        let shift = (address.low() & 2) << 3;
        let update_word = |word: Val<'a>| {
            word & !(word.literal(0xffff) << shift) | (update(word >> shift & 0xffff) << shift)
        };
        (address & !3).update_atomically(space, scope, Type::I32, update_word) >> shift
    }
}

fn primitive(name: &str, ty: Scalar) -> Option<Atomic> {
    Some(match (name, ty.class()) {
        ("add", Class::Float) => Atomic::FAdd,
        _ if !ty.is_integer() || ty.bits() < 32 => return None,
        ("min", Class::Signed) => Atomic::MinS,
        ("max", Class::Signed) => Atomic::MaxS,
        ("min", _) => Atomic::MinU,
        ("max", _) => Atomic::MaxU,
        ("exch", _) => Atomic::Exchange,
        ("cas", _) => Atomic::CompareExchange,
        _ => name.parse().ok()?,
    })
}

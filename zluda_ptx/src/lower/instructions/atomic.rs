//! `atom` and `red`.

use super::{super::place::Place, *};
use crate::{builder::Vals, math::small_float::Format};

impl<'a> Lowerer<'a> {
    pub(super) fn atomic(&mut self) -> Result<()> {
        self.before_poll();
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
        let sources: Vals = sources
            .iter()
            .map(|source| self.read(source, ty))
            .collect::<Result<_>>()?;
        let Place::Memory(space @ (Space::Global | Space::Shared | Space::Generic), address) =
            self.place(address, space)?
        else {
            return self.invalid("expected global or shared memory");
        };
        if matches!(order, Some("release" | "acq_rel")) {
            self.b.effect(Op::Fence(scope), &[]);
        }
        let operand = sources[0];
        let update = |update: &dyn Fn(Val<'a>) -> Val<'a>| {
            if ty.bits() > 16 {
                return address.update_atomically(space, scope, ty.ir(), update);
            }
            let shift = (address.low() & 2) << 3;
            let update_word = |word: Val<'a>| {
                word & !(word.literal(0xffff) << shift) | (update(word >> shift & 0xffff) << shift)
            };
            (address & !3).update_atomically(space, scope, Type::I32, update_word) >> shift
        };
        let old = match (name, ty.class(), ty.bits()) {
            ("inc", Class::Unsigned, _) => {
                update(&|old| old.below_unsigned(operand).select(old + 1, 0))
            }
            ("dec", Class::Unsigned, _) => update(&|old| (old - 1).binary(Binary::MinU, operand)),
            ("cas", Class::Bits, 16) => update(&|old| old.unless(old.equals(operand), sources[1])),
            ("add", Class::SmallFloat, _) if let Some(format) = Format::of(ty) => update(&|old| {
                Format::each_half(ty, &[old, operand], |x| {
                    format.narrow_nearest(format.widen(x[0]) + format.widen(x[1]))
                })
            }),
            _ if let Some(atomic) = primitive(name, ty) => self.b.op(
                Op::Atomic(atomic, space, scope),
                &[&[address], &sources[..]].concat(),
                ty.ir(),
            ),
            _ => return self.unsupported(),
        };
        if matches!(order, Some("acquire" | "acq_rel")) {
            self.b.effect(Op::Fence(scope), &[]);
        }
        if has_result {
            self.result(ty, old)
        } else {
            Ok(())
        }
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

//! Reads and writes operands. A value narrower than 32 bits is handed out extended as its type
//! says, and rests in its register with the upper bits zero.

use super::*;
use syntax::{Local, Operand, Scalar, StateSpace};

const COMPONENTS: [[&str; 2]; 4] = [["x", "r"], ["y", "g"], ["z", "b"], ["w", "a"]];

impl<'a> Lowerer<'a> {
    pub(super) fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        let operands = self.instruction().operands[..].try_into();
        operands.or_else(|_| self.invalid(&format!("expected {N} operands")))
    }

    /// Reads the operands after the destination, and checks that there are no others.
    pub(super) fn sources<const N: usize>(&mut self, types: [Scalar; N]) -> Result<[Val<'a>; N]> {
        let operands = &self.instruction().operands;
        if operands.len() != N + 1 {
            return self.invalid(&format!("expected {} operands", N + 1));
        }
        let mut values = [self.b.pred(false); N];
        for ((value, operand), ty) in values.iter_mut().zip(&operands[1..]).zip(types) {
            *value = self.read(operand, ty)?;
        }
        Ok(values)
    }

    /// Writes the first operand.
    pub(super) fn result(&mut self, ty: Scalar, value: Val<'a>) -> Result<()> {
        self.write(&self.instruction().operands[0], ty, value)
    }

    /// Writes a first operand of the form `d` or `d|p`.
    pub(super) fn result_pair(
        &mut self,
        ty: Scalar,
        value: Val<'a>,
        second: Val<'a>,
    ) -> Result<()> {
        let Operand::Pair(pair) = &self.instruction().operands[0] else {
            return self.result(ty, value);
        };
        self.write(&pair[0], ty, value)?;
        self.write(&pair[1], Scalar::Pred, second)
    }

    /// The register that an operand names, if it names one.
    pub(super) fn register(&mut self, operand: &Operand) -> Result<Option<(Var, Scalar)>> {
        let (Operand::Name(name) | Operand::Field(name, _)) = operand else {
            return Ok(None);
        };
        let Some(Local::Variable(index, member)) = self.resolve(name) else {
            return Ok(None);
        };
        let syntax::Variable {
            space: StateSpace::Reg,
            ty,
            lanes,
            ..
        } = self.frame().routine.variables[index]
        else {
            return Ok(None);
        };
        let component = match operand {
            Operand::Field(_, field) => COMPONENTS[..lanes as usize]
                .iter()
                .position(|names| names.contains(field)),
            _ => (lanes == 1).then_some(0),
        };
        let Some(component) = component else {
            return self.invalid("expected one element of the register");
        };
        let depth = self.depth();
        Ok(Some((
            self.frames[depth].var(&mut self.graph, (index, member, component as u32), ty.ir()),
            ty,
        )))
    }

    /// The elements of a vector operand, or a scalar operand alone.
    pub(super) fn elements(&self, operand: &Operand<'a>, count: usize) -> Result<Vec<Operand<'a>>> {
        match operand {
            Operand::Vector(elements) if elements.len() == count => Ok(elements.clone()),
            _ if count == 1 => Ok(vec![operand.clone()]),
            Operand::Name(name) if count <= 4 => Ok(COMPONENTS[..count]
                .iter()
                .map(|names| Operand::Field(name, names[0]))
                .collect()),
            _ => self.invalid(&format!("expected a vector of {count}")),
        }
    }

    /// Loads, stores and conversions may use a register that is wider than their type.
    fn check_size(&self, register: Scalar, ty: Scalar) -> Result<()> {
        let relaxed =
            matches!(self.instruction().opcode, "ld" | "ldu" | "st" | "cvt") && ty != Scalar::Pred;
        if register.bits() == ty.bits() || relaxed && register.bits() > ty.bits() {
            return Ok(());
        }
        self.invalid("a register's size does not suit the instruction")
    }

    pub(super) fn read(&mut self, operand: &Operand, ty: Scalar) -> Result<Val<'a>> {
        let raw = match (self.register(operand)?, operand) {
            (Some((var, register)), _) => {
                self.check_size(register, ty)?;
                self.graph.read(var)
            }
            (_, Operand::Literal(literal)) => match literal.bits(ty) {
                Some(bits) => self.b.constant(ty.ir(), bits),
                None => return self.invalid("a literal does not suit the instruction's type"),
            },
            (_, Operand::Not(inner)) if ty == Scalar::Pred => !self.read(inner, ty)?,
            (_, Operand::Name(name) | Operand::Field(name, _)) if self.is_special(name) => {
                self.special(operand)?
            }
            (_, Operand::Name(_) | Operand::Offset(..) | Operand::Element(..))
                if ty.is_integer() =>
            {
                self.address_value(operand)?
            }
            _ => return self.invalid("expected a register or a literal"),
        };
        let value = if raw.ty() == ty.ir() {
            raw
        } else {
            raw.bits().resize(ty.ir().as_int(), false)
        };
        if value.ty().bits() != ty.ir().bits() {
            return self.invalid("expected a predicate");
        }
        Ok(narrowed(value.cast(ty.ir()), ty))
    }

    pub(super) fn write(&mut self, operand: &Operand, ty: Scalar, value: Val<'a>) -> Result<()> {
        if *operand == Operand::Sink {
            return Ok(());
        }
        let Some((var, register)) = self.register(operand)? else {
            return self.invalid("expected a register");
        };
        self.check_size(register, ty)?;
        let mut value = value;
        if register.bits() > ty.bits() {
            value = narrowed(value.bits(), ty).resize(register.ir().as_int(), ty.is_signed());
        }
        if let bits @ (8 | 16) = register.bits() {
            value = value.extend_from(bits, false);
        }
        self.graph.write(var, value);
        Ok(())
    }
}

/// A value with the bits above its type's width made right.
pub fn narrowed(value: Val<'_>, ty: Scalar) -> Val<'_> {
    match ty.bits() {
        bits @ (8 | 16) => value.extend_from(bits, ty.is_signed()),
        _ => value,
    }
}

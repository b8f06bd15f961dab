//! Compiles the values of integer parameters, and the size of the grid, into a specialised function.
//!
//! Floats are computed as before, since a compiler's answer to an approximation is not the hardware's.

use super::{rewrite::*, simplify};
use crate::{builder::*, ir::*};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

/// One that is the same throughout a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Integer {
    /// A parameter, or a part of one, as a function loads it from an offset.
    Param(u32, Type),
    GridSize(Axis),
}

impl Integer {
    /// Gives `None` for what may be an address, which would differ from run to run.
    pub fn read(self, params: &[u8], grid: [u32; 3]) -> Option<u64> {
        let (offset, ty) = match self {
            Integer::Param(offset, ty) => (offset, ty),
            Integer::GridSize(axis) => return Some(grid[axis as usize].into()),
        };
        let bytes = params.get(offset as usize..)?;
        match ty {
            Type::I32 => Some(u32::from_le_bytes(*bytes.first_chunk()?).into()),
            _ => Some(u64::from_le_bytes(*bytes.first_chunk()?)).filter(|&it| it < 1 << 24),
        }
    }

    fn low_word(self, b: &Builder) -> Val<'_> {
        match self {
            Integer::Param(offset, _) => {
                (b.i32(offset)).load(Space::Param, Sharing::ReadOnly, Type::I32)
            }
            Integer::GridSize(axis) => b.special(Special::GridSize(axis)),
        }
    }
}

/// What each result of an instruction is, if it reads the grid's size or parameters at a known place.
fn loaded(function: &Function, load: &Instruction) -> Option<Vec<Option<Integer>>> {
    let size = match load.op {
        Op::Special(Special::GridSize(axis)) => return Some(vec![Some(Integer::GridSize(axis))]),
        Op::Load(access) if access.space == Space::Param => access.element_size,
        _ => return None,
    };
    let offsets = (function.constant(load.args[0])? as u32..).step_by(size.into());
    let integer = |(offset, &result)| {
        let ty = function.ty(result);
        ty.is_int().then_some(Integer::Param(offset, ty))
    };
    Some(offsets.zip(&load.results).map(integer).collect())
}

/// Each comes once.
pub fn integers(function: &Function) -> Vec<Integer> {
    let mut all = Vec::new();
    walk(&function.body, &mut |statement| {
        if let Statement::Instruction(instruction) = statement {
            all.extend(
                loaded(function, instruction)
                    .into_iter()
                    .flatten()
                    .flatten(),
            );
        }
    });
    let mut seen = FxHashSet::default();
    all.retain(|&it| seen.insert(it));
    all
}

/// The function for launches in which some of its [`integers`] have those values.
pub fn fix(function: &Function, values: &[(Integer, u64)]) -> Function {
    simplify(simplify(rewrite(function, &Fix { function, values })))
}

struct Fix<'a> {
    function: &'a Function,
    values: &'a [(Integer, u64)],
}

impl Fix<'_> {
    /// The same value, of which no compiler knows anything.
    fn hide<'b>(&self, value: Val<'b>) -> Option<Val<'b>> {
        let (b, &(integer, known)) = (value.builder, self.values.first()?);
        let zero = (integer.low_word(b) ^ b.i32(known as u32)).resize(value.ty().as_int(), false);
        Some((value.bits() ^ zero).cast(value.ty()))
    }
}

impl Pass for Fix<'_> {
    fn instruction<'b>(
        &self,
        b: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        types: &[Type],
    ) -> Option<Vals<'b>> {
        if let Some(integers) = loaded(self.function, old) {
            let known = |(integer, load): (Option<Integer>, Val<'b>)| {
                let found = self.values.iter().find(|it| Some(it.0) == integer);
                found.map_or(load, |it| b.constant(load.ty(), it.1))
            };
            let loads = b.emit(old.op, args, types);
            return Some(integers.into_iter().zip(loads).map(known).collect());
        }
        let has_floats = matches!(old.op, Op::Packed(_))
            || types.iter().any(|ty| ty.is_float())
            || args.iter().any(|arg| arg.ty().is_float());
        if !has_floats || old.op.space().is_some() {
            return None;
        }
        // A loop that can now be unrolled makes further constants, which only the next compiler sees.
        let approximates = matches!(old.op, Op::Unary(op) if op.is_approximate());
        let operand = |(&old, &new): (&Value, &Val<'b>)| {
            let was_computed = self.function.constant(old).is_none();
            match was_computed && (approximates || new.constant().is_some()) {
                true => self.hide(new),
                false => Some(new),
            }
        };
        let args: Option<Vals> = old.args.iter().zip(args).map(operand).collect();
        Some(b.emit(old.op, &args?, types))
    }
}

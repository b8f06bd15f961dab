//! A thread's coordinates, its warp, and the clocks.

use crate::writer::{Scalar, U32, U64, Writer};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, Scope, StorageClass, Word};
use rustc_hash::FxHashMap;
use zluda_ptx::ir::Axis;

/// The built-in variables that have been declared, each a vector of three.
#[derive(Default)]
pub struct BuiltIns(FxHashMap<BuiltIn, Word>);

impl BuiltIns {
    pub fn read(&mut self, out: &mut Writer, name: BuiltIn, scalar: Scalar, axis: Axis) -> Word {
        let variable = *self.0.entry(name).or_insert_with(|| {
            let ty = out.ty(scalar.times(3));
            let variable = out.variable(StorageClass::Input, ty);
            out.module
                .decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(name)]);
            variable
        });
        let vector = out.op(Op::Load, scalar.times(3), &[variable]);
        out.extract(scalar, vector, axis as u32)
    }
}

/// One coordinate of the thread that has this index in a flat group.
pub fn coordinate(out: &mut Writer, mut index: Word, block: [u32; 3], axis: Axis) -> Word {
    let axis = axis as usize;
    if block[axis] == 1 {
        return out.u32(0);
    }
    let faster: u32 = block[..axis].iter().product();
    let slower: u32 = block[axis + 1..].iter().product();
    if faster > 1 {
        index = out.op_with(Op::UDiv, U32, index, faster.into());
    }
    if slower > 1 {
        index = out.op_with(Op::UMod, U32, index, block[axis].into());
    }
    index
}

pub fn ballot(out: &mut Writer, predicate: Word) -> Word {
    out.require(Capability::GroupNonUniformBallot);
    let scope = out.u32(Scope::Subgroup as u32);
    let words = out.op(Op::GroupNonUniformBallot, U32.times(4), &[scope, predicate]);
    out.extract(U32, words, 0)
}

/// Gives true, by a warp operation that a compiler can neither drop nor copy into divergent paths.
pub fn meet(out: &mut Writer) -> Word {
    let (always, nobody) = (out.constant(Scalar::Bool, 1), out.u32(0));
    let active = ballot(out, always);
    out.op(Op::INotEqual, Scalar::Bool, &[active, nobody])
}

pub fn shuffle(out: &mut Writer, value: Word, lane: Word) -> Word {
    out.require(Capability::GroupNonUniformShuffle);
    let scope = out.u32(Scope::Subgroup as u32);
    out.op(Op::GroupNonUniformShuffle, U32, &[scope, value, lane])
}

pub fn read_clock(out: &mut Writer, scope: Scope) -> Word {
    out.require_extension("SPV_KHR_shader_clock", Capability::ShaderClockKHR);
    let scope = out.u32(scope as u32);
    out.op(Op::ReadClockKHR, U64, &[scope])
}

/// Reads the device's clock, which ticks every `period` nanoseconds.
pub fn nanoseconds(out: &mut Writer, period: f64) -> Word {
    const FRACTION_BITS: u64 = 24;
    let ticks = read_clock(out, Scope::Device);
    if period.fract() == 0.0 {
        return out.op_with(Op::IMul, U64, ticks, period as u64);
    }
    // In two parts, so that no product overflows before the time does.
    let period = (period * f64::from(1 << FRACTION_BITS)).round() as u64;
    let high = out.op_with(Op::ShiftRightLogical, U64, ticks, FRACTION_BITS);
    let low = out.op_with(Op::BitwiseAnd, U64, ticks, (1 << FRACTION_BITS) - 1);
    let [high, low] = [high, low].map(|part| out.op_with(Op::IMul, U64, part, period));
    let low = out.op_with(Op::ShiftRightLogical, U64, low, FRACTION_BITS);
    out.op(Op::IAdd, U64, &[high, low])
}

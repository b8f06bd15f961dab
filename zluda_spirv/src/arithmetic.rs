//! The operations that core SPIR-V has instructions for.

use crate::emitter::{Emitter, Environment};
use crate::writer::{Scalar, U32, U64, Writer, ids};
use rspirv::spirv::{Op, Word};
use zluda_ptx::ir::{self, Binary, Compare, Convert, Instruction, Unary};

impl Emitter<'_> {
    /// Returns the result, or `None` for an instruction that is the environment's to write.
    pub fn arithmetic(
        &mut self,
        environment: &mut impl Environment,
        instruction: &Instruction,
    ) -> Option<Word> {
        let to = self.scalar(*instruction.results.first()?);
        let from = self.scalar(*instruction.args.first()?);
        let args = self.ids(&instruction.args);
        let out = &mut self.out;
        let result = match instruction.op {
            ir::Op::Unary(op) => out.op(unary(op, to)?, to, &args),
            ir::Op::Binary(Binary::MulHighS) => mul_high(out, Op::SMulExtended, to, &args),
            ir::Op::Binary(Binary::MulHighU) => mul_high(out, Op::UMulExtended, to, &args),
            ir::Op::Binary(Binary::RemS) => signed_remainder(out, to, &args),
            ir::Op::Binary(op) => out.op(binary(op, to)?, to, &args),
            ir::Op::Compare(op) => out.op(compare(op), to, &args),
            ir::Op::Convert(op) => convert(out, op, from, to, args[0])?,
            ir::Op::Select => out.op(Op::Select, to, &args),
            ir::Op::Pack => out.pack(args[0], args[1]),
            _ => return None,
        };
        // Conversions count too: Mesa otherwise merges two, and skips the first one's rounding.
        let rounds = matches!(instruction.op, ir::Op::Binary(_) | ir::Op::Convert(_));
        if rounds && matches!(to, Scalar::Float(_)) {
            environment.keep_exact(out, result);
        }
        Some(result)
    }
}

fn unary(op: Unary, scalar: Scalar) -> Option<Op> {
    Some(match op {
        Unary::Not if scalar == Scalar::Bool => Op::LogicalNot,
        Unary::Not => Op::Not,
        Unary::Popcount => Op::BitCount,
        Unary::BitReverse => Op::BitReverse,
        Unary::FNeg => Op::FNegate,
        _ => return None,
    })
}

pub fn binary(op: Binary, scalar: Scalar) -> Option<Op> {
    let logical = scalar == Scalar::Bool;
    Some(match op {
        Binary::Add => Op::IAdd,
        Binary::Sub => Op::ISub,
        Binary::Mul => Op::IMul,
        Binary::DivS => Op::SDiv,
        Binary::DivU => Op::UDiv,
        Binary::RemU => Op::UMod,
        Binary::And if logical => Op::LogicalAnd,
        Binary::Or if logical => Op::LogicalOr,
        Binary::Xor if logical => Op::LogicalNotEqual,
        Binary::And => Op::BitwiseAnd,
        Binary::Or => Op::BitwiseOr,
        Binary::Xor => Op::BitwiseXor,
        Binary::Shl => Op::ShiftLeftLogical,
        Binary::ShrS => Op::ShiftRightArithmetic,
        Binary::ShrU => Op::ShiftRightLogical,
        Binary::FAdd => Op::FAdd,
        Binary::FSub => Op::FSub,
        Binary::FMul => Op::FMul,
        Binary::FDiv => Op::FDiv,
        _ => return None,
    })
}

pub fn compare(op: Compare) -> Op {
    match op {
        Compare::Eq => Op::IEqual,
        Compare::Ne => Op::INotEqual,
        Compare::LtS => Op::SLessThan,
        Compare::LtU => Op::ULessThan,
        Compare::LeS => Op::SLessThanEqual,
        Compare::LeU => Op::ULessThanEqual,
        Compare::FEq => Op::FOrdEqual,
        Compare::FLt => Op::FOrdLessThan,
        Compare::FLe => Op::FOrdLessThanEqual,
    }
}

fn convert(out: &mut Writer, op: Convert, from: Scalar, to: Scalar, value: Word) -> Option<Word> {
    let opcode = match op {
        Convert::Bitcast | Convert::ZeroExtend | Convert::Low => {
            return Some(out.cast(value, from, to));
        }
        Convert::High => {
            let high = out.op_with(Op::ShiftRightLogical, U64, value, 32);
            return Some(out.cast(high, U64, U32));
        }
        Convert::SignExtend => Op::SConvert,
        Convert::SignedToFloat => Op::ConvertSToF,
        Convert::UnsignedToFloat => Op::ConvertUToF,
        Convert::FloatToSigned => Op::ConvertFToS,
        Convert::FloatToUnsigned => Op::ConvertFToU,
        Convert::FloatResize => Op::FConvert,
        Convert::HalfToFloat | Convert::FloatToHalf => return None,
    };
    let result = out.op(opcode, to, &[value]);
    // Hardware that saturates may still turn NaN into zero only when both types have 32 bits.
    if matches!(opcode, Op::ConvertFToS | Op::ConvertFToU) && from.bits().max(to.bits()) == 64 {
        let nan = out.op(Op::IsNan, Scalar::Bool, &[value]);
        let zero = out.constant(to, 0);
        return Some(out.op(Op::Select, to, &[nan, zero, result]));
    }
    Some(result)
}

fn mul_high(out: &mut Writer, op: Op, scalar: Scalar, args: &[Word]) -> Word {
    let half = out.ty(scalar);
    let halves = out.module.type_struct([half, half]);
    let product = out.instruction(op, halves, ids(args));
    out.extract(scalar, product, 1)
}

/// Vulkan leaves `OpSRem` undefined for negative operands.
fn signed_remainder(out: &mut Writer, scalar: Scalar, args: &[Word]) -> Word {
    let quotient = out.op(Op::SDiv, scalar, args);
    let whole = out.op(Op::IMul, scalar, &[quotient, args[1]]);
    out.op(Op::ISub, scalar, &[args[0], whole])
}

//! The arithmetic that comes from `OpenCL.std`, or that a kernel cannot take from core SPIR-V.

use super::Generator;
use crate::arithmetic;
use crate::emitter::Emitter;
use crate::writer::{F32, Scalar, U32, U64, Writer};
use rspirv::spirv::{Op, OpenclStd100Op as OpenCl, Word};
use zluda_ptx::ir::{self, Binary, Convert, Instruction, Unary};

const F16: Scalar = Scalar::Float(16);
const U16: Scalar = Scalar::Int(16);

impl Generator<'_> {
    pub(super) fn extended(&self, code: &mut Emitter, instruction: &Instruction) -> Option<Word> {
        let scalar = code.scalar(*instruction.results.first()?);
        let args = code.ids(&instruction.args);
        let out = &mut code.out;
        Some(match instruction.op {
            // A shift that runs ahead of its condition may be too long, and would give poison.
            ir::Op::Binary(op @ (Binary::Shl | Binary::ShrS | Binary::ShrU)) => {
                let last = u64::from(scalar.bits()) - 1;
                let amount = match code.function.constant(instruction.args[1]) {
                    Some(amount) => out.constant(scalar, amount & last),
                    None => out.op_with(Op::BitwiseAnd, scalar, args[1], last),
                };
                out.op(arithmetic::binary(op, scalar)?, scalar, &[args[0], amount])
            }
            ir::Op::Unary(Unary::BitReverse) => reverse_bits(out, args[0]),
            ir::Op::Pack => {
                let [low, high] = [args[0], args[1]].map(|half| out.cast(half, U32, U64));
                let high = out.op_with(Op::ShiftLeftLogical, U64, high, 32);
                out.op(Op::BitwiseOr, U64, &[low, high])
            }
            ir::Op::Convert(Convert::HalfToFloat) => {
                let bits = out.cast(args[0], U32, U16);
                let half = out.cast(bits, U16, F16);
                out.op(Op::FConvert, F32, &[half])
            }
            ir::Op::Convert(Convert::FloatToHalf) => {
                let half = out.op(Op::FConvert, F16, &args);
                let bits = out.cast(half, F16, U16);
                out.cast(bits, U16, U32)
            }
            op => out.extended(self.opencl, direct(op)? as u32, scalar.into(), &args),
        })
    }
}

/// `OpBitReverse` would need an extension, and LLVM knows this idiom.
fn reverse_bits(out: &mut Writer, value: Word) -> Word {
    [16, 8, 4, 2, 1].into_iter().fold(value, |value, width| {
        let lower = u64::from(u32::MAX) / ((1 << width) + 1);
        let low = out.op_with(Op::BitwiseAnd, U32, value, lower);
        let low = out.op_with(Op::ShiftLeftLogical, U32, low, width);
        let high = out.op_with(Op::ShiftRightLogical, U32, value, width);
        let high = out.op_with(Op::BitwiseAnd, U32, high, lower);
        out.op(Op::BitwiseOr, U32, &[low, high])
    })
}

fn direct(op: ir::Op) -> Option<OpenCl> {
    Some(match op {
        ir::Op::Fma => OpenCl::fma,
        ir::Op::Unary(Unary::LeadingZeros) => OpenCl::clz,
        ir::Op::Unary(Unary::FAbs) => OpenCl::fabs,
        ir::Op::Unary(Unary::Sqrt) => OpenCl::sqrt,
        ir::Op::Unary(Unary::ApproxRsqrt) => OpenCl::rsqrt,
        ir::Op::Unary(Unary::Floor) => OpenCl::floor,
        ir::Op::Unary(Unary::Ceil) => OpenCl::ceil,
        ir::Op::Unary(Unary::Trunc) => OpenCl::trunc,
        ir::Op::Unary(Unary::RoundEven) => OpenCl::rint,
        // The GPU's own instructions. `OpFDiv` and `sqrt` would be rounded correctly, and slowly.
        ir::Op::Unary(Unary::ApproxRcp) => OpenCl::native_recip,
        ir::Op::Unary(Unary::ApproxSqrt) => OpenCl::native_sqrt,
        ir::Op::Binary(Binary::MulHighS) => OpenCl::s_mul_hi,
        ir::Op::Binary(Binary::MulHighU) => OpenCl::u_mul_hi,
        ir::Op::Binary(Binary::MinS) => OpenCl::s_min,
        ir::Op::Binary(Binary::MinU) => OpenCl::u_min,
        ir::Op::Binary(Binary::MaxS) => OpenCl::s_max,
        ir::Op::Binary(Binary::MaxU) => OpenCl::u_max,
        _ => return None,
    })
}

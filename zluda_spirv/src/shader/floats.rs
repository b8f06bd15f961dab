//! Keeps a driver's compiler to the arithmetic that the IR asks for.

use super::{Features, Generator, Header};
use crate::arithmetic;
use crate::emitter::{Emitter, Environment};
use crate::folding::{Folding, Foldings};
use crate::writer::{F32, F64, Scalar, U32, U64, Writer};
use rspirv::spirv::{Capability, ExecutionMode, FPFastMathMode, GlslStd450Op as Glsl, Op, Word};
use std::mem::offset_of;
use zluda_ptx::ir::{self, Binary, Compare, Function, Packed, Statement, Type, Unary, Value};

pub(super) fn declare_modes(
    out: &mut Writer,
    entry: Word,
    function: &Function,
    features: &Features,
) {
    let mut rounding = features.round_to_even.clone();
    // NVIDIA rounds to nearest unasked. There the mode only makes division exact, the
    // approximate reciprocal included, and the dot product reliable.
    let reciprocal = function.contains(|op| op == ir::Op::Unary(Unary::ApproxRcp));
    if features.fma_by_dot && reciprocal && !divides_or_fuses(function) {
        rounding.retain(|&width| width != 32);
    }
    let mut set = |widths: &[u32], capability, mode| {
        for &width in widths {
            out.require(capability);
            out.module.execution_mode(entry, mode, [width]);
        }
    };
    set(
        &features.keep_subnormals,
        Capability::DenormPreserve,
        ExecutionMode::DenormPreserve,
    );
    set(
        &rounding,
        Capability::RoundingModeRTE,
        ExecutionMode::RoundingModeRTE,
    );
    if !features.strict_floats {
        let mode = ExecutionMode::SignedZeroInfNanPreserve;
        return set(
            &features.keep_specials,
            Capability::SignedZeroInfNanPreserve,
            mode,
        );
    }
    out.require_extension("SPV_KHR_float_controls2", Capability::FloatControls2);
    let has_halves = function.contains(|op| {
        matches!(
            op,
            ir::Op::Packed(Packed::HalfAdd | Packed::HalfMul | Packed::HalfFma)
        )
    });
    for bits in has_halves.then_some(16).into_iter().chain([32, 64]) {
        let operands = [
            out.ty(Scalar::Float(bits)),
            out.u32(FPFastMathMode::NONE.bits()),
        ];
        out.module
            .execution_mode_id(entry, ExecutionMode::FPFastMathDefault, operands);
    }
}

/// Whether there is an `Fma` or `FDiv` on `F32`.
fn divides_or_fuses(function: &Function) -> bool {
    let mut found = false;
    ir::walk(&function.body, &mut |statement| {
        found |= matches!(statement, Statement::Instruction(instruction)
            if matches!(instruction.op, ir::Op::Fma | ir::Op::Binary(Binary::FDiv))
                && function.ty(instruction.args[0]) == Type::F32);
    });
    found
}

impl Generator<'_> {
    pub(super) fn fma(&mut self, code: &mut Emitter, args: &[Value]) -> Word {
        let (scalar, mut ids) = (code.scalar(args[0]), code.ids(args));
        let out = &mut code.out;
        if scalar != F32 || !self.features.fma_by_dot {
            let result = self.glsl(out, Glsl::Fma, scalar.into(), &ids);
            self.keep_exact(out, result);
            return result;
        }
        // The compiler would round a product of two constants before adding.
        let foldings = self
            .foldings
            .get_or_insert_with(|| Foldings::new(self.function));
        if args[..2]
            .iter()
            .all(|&factor| foldings.of(factor) == Folding::ToAnything)
        {
            let hidden = usize::from(self.function.constant(args[1]).is_some());
            ids[hidden] = self.hide(out, ids[hidden], F32);
        }
        let one = out.constant(F32, 1f32.to_bits().into());
        let vectors = [[ids[2], ids[0]], [one, ids[1]]]
            .map(|pair| out.op(Op::CompositeConstruct, F32.times(2), &pair));
        out.op(Op::Dot, F32, &vectors)
    }

    /// Only for a driver whose `Fma` flushes.
    pub(super) fn flushed_fma(&mut self, code: &mut Emitter, args: &[Value]) -> Word {
        let mut ids = code.ids(args);
        // The compiler could take `x * 1 - 0` for `x`.
        if self.function.constant(args[1]) == Some(1f32.to_bits().into())
            && self.function.constant(args[2]).is_some()
        {
            ids[1] = self.hide(&mut code.out, ids[1], F32);
        }
        let result = self.glsl(&mut code.out, Glsl::Fma, F32.into(), &ids);
        self.keep_exact(&mut code.out, result);
        result
    }

    /// Writes arithmetic on a constant zero so that the compiler cannot take a short cut.
    pub(super) fn hide_zeros(
        &mut self,
        code: &mut Emitter,
        op: Binary,
        args: &[Value],
    ) -> Option<Word> {
        let scalar = code.scalar(args[0]);
        let opcode = arithmetic::binary(op, scalar)?;
        let zero = args
            .iter()
            .position(|&arg| self.function.constant(arg) == Some(0))?;
        let mut ids = code.ids(args);
        ids[zero] = self.hide(&mut code.out, ids[zero], scalar);
        let result = code.out.op(opcode, scalar, &ids);
        self.keep_exact(&mut code.out, result);
        Some(result)
    }

    /// Writes a comparison of a float with a constant, or with itself, so that the compiler cannot
    /// settle it from the range that it believes the float to lie in.
    pub(super) fn hide_bounds(
        &mut self,
        code: &mut Emitter,
        op: Compare,
        args: &[Value],
    ) -> Option<Word> {
        if !self.function.ty(args[0]).is_float() {
            return None;
        }
        let is_bound = |&arg: &Value| args[0] == args[1] || self.function.constant(arg).is_some();
        let bound = args.iter().position(is_bound)?;
        let (scalar, mut ids) = (code.scalar(args[0]), code.ids(args));
        ids[bound] = self.hide(&mut code.out, ids[bound], scalar);
        Some(code.out.op(arithmetic::compare(op), Scalar::Bool, &ids))
    }

    /// The same value, of which the compiler knows nothing.
    pub(super) fn hide(&mut self, out: &mut Writer, value: Word, scalar: Scalar) -> Word {
        let integer = Scalar::Int(scalar.bits());
        let zero = self.pushed(out, offset_of!(Header, zero) as u32);
        let operands = [
            out.cast(value, scalar, integer),
            out.cast(zero, U32, integer),
        ];
        let hidden = out.op(Op::BitwiseXor, integer, &operands);
        out.cast(hidden, integer, scalar)
    }
}

/// Negates a double on the integer units. Under strict float controls NVIDIA's `OpFNegate` appears
/// to take a turn on the fp64 units, which are the scarcer.
pub fn flip_sign(out: &mut Writer, value: Word) -> Word {
    let bits = out.cast(value, F64, U64);
    let flipped = out.op_with(Op::BitwiseXor, U64, bits, 1 << 63);
    out.cast(flipped, U64, F64)
}

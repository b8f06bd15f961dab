//! Matrix operations as cooperative matrices.
//!
//! Vulkan does not say which elements a lane holds. This takes them to be those that CUDA gives it,
//! in an order of its own, which the runtime must check on the device.

use super::Generator;
use crate::emitter::Emitter;
use crate::threads;
use crate::writer::{F32, Scalar, U32, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{
    Capability, CooperativeMatrixLayout, CooperativeMatrixOperands as Signs,
    CooperativeMatrixUse as Use, FPEncoding, MemoryAccess, Op, Scope, Word,
};
use zluda_ptx::ir::{Factors, Instruction, Matrix, Sharing};

#[derive(Clone, Copy)]
enum Element {
    Plain(Scalar),
    Signed(u32),
    Brain,
}

const HALF: Element = Element::Plain(Scalar::Float(16));

/// A matrix's type, and how its elements are packed into a lane's registers.
struct Fragment {
    ty: Word,
    element: Word,
    per_register: u32,
    register: Scalar,
    /// Where each of CUDA's registers is among them.
    places: &'static [u32],
}

impl Element {
    fn integer(bits: u32, signed: bool) -> Element {
        match signed {
            true => Element::Signed(bits),
            false => Element::Plain(Scalar::Int(bits)),
        }
    }

    fn matrix(self, out: &mut Writer, usage: Use, [rows, columns]: [u32; 2]) -> Fragment {
        out.require_extension(
            "SPV_KHR_cooperative_matrix",
            Capability::CooperativeMatrixKHR,
        );
        let (element, bits) = match self {
            Element::Plain(scalar) => (out.ty(scalar), scalar.bits()),
            Element::Signed(bits) => {
                out.require(Capability::Int8);
                (out.module.type_int(bits, 1), bits)
            }
            Element::Brain => {
                out.require_extension("SPV_KHR_bfloat16", Capability::BFloat16TypeKHR);
                out.require(Capability::BFloat16CooperativeMatrixKHR);
                (out.module.type_float(16, Some(FPEncoding::BFloat16KHR)), 16)
            }
        };
        let places: &[_] = match (usage, columns) {
            (Use::MatrixAKHR, _) => &[0, 2, 1, 3],
            (Use::MatrixAccumulatorKHR, 16) => &[0, 1, 4, 5],
            _ => &[0, 1, 2, 3],
        };
        let [scope, rows, columns, usage] =
            [Scope::Subgroup as u32, rows, columns, usage as u32].map(|number| out.u32(number));
        Fragment {
            ty: (out.module).type_cooperative_matrix_khr(element, scope, rows, columns, usage),
            element,
            per_register: 32 / bits,
            register: if matches!(self, Element::Plain(F32)) {
                F32
            } else {
                U32
            },
            places,
        }
    }
}

impl Fragment {
    /// The type of one register's elements.
    fn group(&self, out: &mut Writer) -> Word {
        match self.per_register {
            1 => self.element,
            count => out.module.type_vector(self.element, count),
        }
    }

    /// Registers that are left out are zero.
    fn assemble(&self, out: &mut Writer, registers: &[Word]) -> Word {
        let (group, mut matrix) = (self.group(out), out.module.constant_null(self.ty));
        for (place, &register) in self.places.iter().zip(registers) {
            let register_type = out.ty(self.register);
            let elements = reinterpret(out, register, register_type, group);
            for index in 0..self.per_register {
                let element = match self.per_register {
                    1 => elements,
                    _ => {
                        out.instruction(Op::CompositeExtract, self.element, at(&[elements], index))
                    }
                };
                let operands = at(&[element, matrix], place * self.per_register + index);
                matrix = out.instruction(Op::CompositeInsert, self.ty, operands);
            }
        }
        matrix
    }

    fn register(&self, out: &mut Writer, matrix: Word, number: usize) -> Word {
        let first = self.places[number] * self.per_register;
        let (group, register_type) = (self.group(out), out.ty(self.register));
        let elements: Vec<_> = (first..first + self.per_register)
            .map(|index| out.instruction(Op::CompositeExtract, self.element, at(&[matrix], index)))
            .collect();
        let elements = match elements[..] {
            [only] => only,
            _ => out.instruction(Op::CompositeConstruct, group, ids(&elements)),
        };
        reinterpret(out, elements, group, register_type)
    }
}

fn at(operands: &[Word], index: u32) -> Vec<Operand> {
    [ids(operands), vec![Operand::LiteralBit32(index)]].concat()
}

fn reinterpret(out: &mut Writer, value: Word, from: Word, to: Word) -> Word {
    match from == to {
        true => value,
        false => out.instruction(Op::Bitcast, to, ids(&[value])),
    }
}

impl Generator<'_> {
    pub(super) fn matrix(&mut self, code: &mut Emitter, op: Matrix, instruction: &Instruction) {
        let (fragment, matrix) = match op {
            Matrix::Multiply(factors) => {
                let args = code.ids(&instruction.args);
                multiply(&mut code.out, factors, &args)
            }
            Matrix::LoadTiles { transposed } => self.load_tiles(code, instruction, transposed),
        };
        for (number, &result) in instruction.results.iter().enumerate() {
            let register = fragment.register(&mut code.out, matrix, number);
            code.define(result, register);
        }
    }

    /// Vulkan wants one pointer for the whole warp. NVIDIA's compiler has each lane add the offset of
    /// one row to its own copy, so with a stride of 0 each lane can name any row.
    fn load_tiles(
        &mut self,
        code: &mut Emitter,
        instruction: &Instruction,
        transposed: bool,
    ) -> (Fragment, Word) {
        let (row, count) = (U32.times(4), instruction.results.len());
        let mut index = super::shared::index_of(code, instruction.args[0], row);
        let out = &mut code.out;
        let thread = self.thread_index(out);
        if count == 1 {
            let lane = out.op_with(Op::BitwiseAnd, U32, thread, 7);
            index = threads::shuffle(out, index, lane);
        }
        let (fragment, by_rows) = match count {
            4 => (HALF.matrix(out, Use::MatrixAKHR, [16, 16]), !transposed),
            _ => (HALF.matrix(out, Use::MatrixBKHR, [16, 8]), transposed),
        };
        // The lanes for the tiles that lie further along their rows get one more added.
        let further = match (count, transposed) {
            (4, false) => Some(4),
            (4, true) | (_, false) => Some(3),
            _ => None,
        };
        if let Some(bit) = further {
            let shifted = out.op_with(Op::ShiftRightLogical, U32, thread, bit);
            let added = out.op_with(Op::BitwiseAnd, U32, shifted, 1);
            index = out.op(Op::ISub, U32, &[index, added]);
        }
        let layout = match by_rows {
            true => CooperativeMatrixLayout::RowMajorKHR,
            false => CooperativeMatrixLayout::ColumnMajorKHR,
        };
        let pointer = self.shared_element(out, index, row, Sharing::Plain).id;
        let mut operands = ids(&[pointer, out.u32(layout as u32), out.u32(0)]);
        operands.push(Operand::MemoryAccess(MemoryAccess::NON_PRIVATE_POINTER));
        let matrix = out.instruction(Op::CooperativeMatrixLoadKHR, fragment.ty, operands);
        (fragment, matrix)
    }
}

/// A depth of one tile is made up to two with zeros.
fn multiply(out: &mut Writer, factors: Factors, args: &[Word]) -> (Fragment, Word) {
    let (elements, signs) = match factors {
        Factors::Half => ([HALF, HALF, Element::Plain(F32)], Signs::NONE_KHR),
        Factors::HalfIntoHalf => ([HALF; 3], Signs::NONE_KHR),
        Factors::Brain => (
            [Element::Brain, Element::Brain, Element::Plain(F32)],
            Signs::NONE_KHR,
        ),
        Factors::Tf32 => unreachable!("Vulkan has no such type"),
        Factors::Bytes {
            signed: [left, right],
        } => {
            let sums =
                Signs::MATRIX_C_SIGNED_COMPONENTS_KHR | Signs::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
            let mut signs = Signs::NONE_KHR;
            signs.set(Signs::MATRIX_A_SIGNED_COMPONENTS_KHR, left);
            signs.set(Signs::MATRIX_B_SIGNED_COMPONENTS_KHR, right);
            signs.set(sums, left || right);
            let types = [(8, left), (8, right), (32, left || right)];
            (
                types.map(|(bits, signed)| Element::integer(bits, signed)),
                signs,
            )
        }
    };
    let depth = 256 / factors.bits();
    // NVIDIA has no narrower shape for these.
    let columns = if factors == Factors::Brain { 16 } else { 8 };
    let fragments = [
        elements[0].matrix(out, Use::MatrixAKHR, [16, depth]),
        elements[1].matrix(out, Use::MatrixBKHR, [depth, columns]),
        elements[2].matrix(out, Use::MatrixAccumulatorKHR, [16, columns]),
    ];
    let parts = fragments.iter().zip(factors.split(args));
    let mut operands: Vec<_> = parts
        .map(|(fragment, registers)| Operand::IdRef(fragment.assemble(out, registers)))
        .collect();
    operands.push(Operand::CooperativeMatrixOperands(signs));
    let [.., sums] = fragments;
    let matrix = out.instruction(Op::CooperativeMatrixMulAddKHR, sums.ty, operands);
    (sums, matrix)
}

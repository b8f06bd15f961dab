//! Cooperative matrices, to and from the registers that CUDA has for them.
//!
//! Vulkan does not say which elements a lane holds. This takes them to be those that CUDA gives it,
//! in an order of its own, which the runtime must check on the device.

use crate::writer::{F32, Scalar, U32, Writer, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, CooperativeMatrixUse as Use, FPEncoding, Op, Scope, Word};

#[derive(Clone, Copy)]
pub enum Element {
    Plain(Scalar),
    Signed(u32),
    Brain,
}

pub const HALF: Element = Element::Plain(Scalar::Float(16));

/// A matrix's type, and how its elements are packed into a lane's registers.
pub struct Fragment {
    pub ty: Word,
    element: Word,
    per_register: u32,
    register: Scalar,
    /// Where each of CUDA's registers is among them.
    pub places: &'static [u32],
}

impl Element {
    pub fn integer(bits: u32, signed: bool) -> Element {
        match signed {
            true => Element::Signed(bits),
            false => Element::Plain(Scalar::Int(bits)),
        }
    }

    pub fn matrix(self, out: &mut Writer, usage: Use, [rows, columns]: [u32; 2]) -> Fragment {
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

    fn element(&self, out: &mut Writer, register: Word, index: u32) -> Word {
        // NVIDIA's compiler makes half as much code of this as of a vector of bytes.
        if self.per_register == 4 {
            let shifted = out.op_with(Op::ShiftRightLogical, U32, register, u64::from(8 * index));
            return out.instruction(Op::SConvert, self.element, ids(&[shifted]));
        }
        let (group, register_type) = (self.group(out), out.ty(self.register));
        let elements = reinterpret(out, register, register_type, group);
        match self.per_register {
            1 => elements,
            _ => out.instruction(Op::CompositeExtract, self.element, at(&[elements], index)),
        }
    }

    /// Registers that are left out are zero.
    pub fn assemble(&self, out: &mut Writer, registers: &[Word]) -> Word {
        let mut matrix = out.module.constant_null(self.ty);
        for (place, &register) in self.places.iter().zip(registers) {
            for index in 0..self.per_register {
                let element = self.element(out, register, index);
                let operands = at(&[element, matrix], place * self.per_register + index);
                matrix = out.instruction(Op::CompositeInsert, self.ty, operands);
            }
        }
        matrix
    }

    pub fn register(&self, out: &mut Writer, matrix: Word, number: usize) -> Word {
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

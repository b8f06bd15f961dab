//! OpenCL leaves the accuracy of `native_` functions to the device. A GPU's reciprocal and square
//! root are the instructions that its ordinary division and `sqrt` are made of, but the CPU
//! runtime's are good to only 12 bits. So the ordinary operations stand in for them.

use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{Op, OpenclStd100Op as OpenCl};
use std::mem;

pub fn sharpen(builder: &mut Builder) {
    let mut functions = mem::take(&mut builder.module_mut().functions);
    let named = |name: OpenCl| Operand::LiteralExtInstInteger(name as u32);
    for instruction in functions
        .iter_mut()
        .flat_map(|each| each.all_inst_iter_mut())
    {
        match (&mut instruction.operands[..], instruction.result_type) {
            ([_, name, _], _) if *name == named(OpenCl::native_sqrt) => *name = named(OpenCl::sqrt),
            ([_, name, x], Some(ty)) if *name == named(OpenCl::native_recip) => {
                let one = builder.constant_bit32(ty, 1f32.to_bits());
                let operands = vec![Operand::IdRef(one), x.clone()];
                *instruction =
                    Instruction::new(Op::FDiv, Some(ty), instruction.result_id, operands);
            }
            _ => {}
        }
    }
    builder.module_mut().functions = functions;
}

//! A GPU starts groups in linear order, so a group may wait for earlier ones. The CPU runtime keeps
//! to that only in a grid of one row. So a kernel that might wait runs as one row, and works out
//! its place from the real grid's size, which the launch passes as its global offset.

use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, MemoryAccess, Op, StorageClass, Word};
use std::mem;

/// Returns whether the kernel now needs such a launch.
pub fn flatten(builder: &mut Builder) -> bool {
    let polls =
        |instruction: &Instruction| match (instruction.class.opcode, instruction.operands.get(1)) {
            (Op::Load, Some(Operand::MemoryAccess(flags))) => {
                flags.contains(MemoryAccess::VOLATILE)
            }
            _ => instruction.class.opname.starts_with("Atomic"),
        };
    let might_wait = builder.module_ref().all_inst_iter().any(polls);
    let Some(group_id) = variable(builder, BuiltIn::WorkgroupId).filter(|_| might_wait) else {
        return false;
    };
    let group_count = variable(builder, BuiltIn::NumWorkgroups);
    let integer = builder.type_int(64, 0);
    let vector = builder.type_vector(integer, 3);
    let pointer = builder.type_pointer(None, StorageClass::Input, vector);
    let grid = builder.variable(pointer, None, StorageClass::Input, None);
    builder.decorate(
        grid,
        Decoration::BuiltIn,
        [Operand::BuiltIn(BuiltIn::GlobalOffset)],
    );
    builder.module_mut().entry_points[0]
        .operands
        .push(Operand::IdRef(grid));

    let mut functions = mem::take(&mut builder.module_mut().functions);
    for block in functions
        .iter_mut()
        .flat_map(|function| &mut function.blocks)
    {
        for mut instruction in mem::take(&mut block.instructions) {
            let source = instruction.operands.first().and_then(Operand::id_ref_any);
            if source.is_some() && source == group_count {
                instruction.operands[0] = Operand::IdRef(grid);
            } else if source == Some(group_id) {
                let mut emit = |op, ty, operands: &[Operand]| {
                    let id = builder.id();
                    block.instructions.push(Instruction::new(
                        op,
                        Some(ty),
                        Some(id),
                        operands.into(),
                    ));
                    Operand::IdRef(id)
                };
                let [ids, sizes] =
                    [group_id, grid].map(|id| emit(Op::Load, vector, &[Operand::IdRef(id)]));
                let [index, width, height] =
                    [(ids, 0), (sizes.clone(), 0), (sizes, 1)].map(|(from, axis)| {
                        emit(
                            Op::CompositeExtract,
                            integer,
                            &[from, Operand::LiteralBit32(axis)],
                        )
                    });
                let mut split =
                    |pair: [Operand; 2]| [Op::UMod, Op::UDiv].map(|op| emit(op, integer, &pair));
                let [x, row] = split([index, width]);
                let [y, z] = split([row, height]);
                let id = instruction.result_id;
                instruction =
                    Instruction::new(Op::CompositeConstruct, Some(vector), id, vec![x, y, z]);
            }
            block.instructions.push(instruction);
        }
    }
    builder.module_mut().functions = functions;
    true
}

fn variable(builder: &Builder, name: BuiltIn) -> Option<Word> {
    let mut annotations = builder.module_ref().annotations.iter();
    let found = annotations.find(|each| each.operands.last() == Some(&Operand::BuiltIn(name)))?;
    found.operands[0].id_ref_any()
}

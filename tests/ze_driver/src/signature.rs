//! Reads from a module what a GPU's driver would check it by.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Capability, ExecutionMode, Op, StorageClass};

/// Of the module's one kernel.
pub struct Signature {
    pub name: String,
    /// The kernel's name in its program.
    pub label: Option<String>,
    /// The size of each argument; `None` for shared memory.
    pub arguments: Vec<Option<usize>>,
    pub group: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    pub uses_doubles: bool,
    pub allows_contraction: bool,
}

impl Signature {
    pub fn read(bytes: &[u8]) -> Option<Signature> {
        let module = rspirv::dr::load_bytes(bytes).ok()?;
        let [entry] = &module.entry_points[..] else {
            return None;
        };
        let mut functions = module.functions.iter();
        let function = functions.find(|each| each.def_id() == entry.operands[1].id_ref_any())?;
        let mode = |wanted| {
            let mut modes = module.execution_modes.iter();
            let found = modes.find(|mode| mode.operands[1] == Operand::ExecutionMode(wanted))?;
            let literals = found.operands[2..].iter();
            Some(
                literals
                    .map(Operand::unwrap_literal_bit32)
                    .collect::<Vec<_>>(),
            )
        };
        let size = |parameter: &Instruction| size_of(&module, parameter.result_type?);
        let label = module.debug_string_source.first();
        let doubles = Operand::Capability(Capability::Float64);
        Some(Signature {
            name: entry.operands[2].unwrap_literal_string().into(),
            label: label.map(|label| label.operands[0].unwrap_literal_string().into()),
            arguments: function.parameters.iter().map(size).collect(),
            group: mode(ExecutionMode::LocalSize).and_then(|sizes| sizes.try_into().ok()),
            subgroup_size: mode(ExecutionMode::SubgroupSize).map(|size| size[0]),
            uses_doubles: module
                .capabilities
                .iter()
                .any(|each| each.operands[0] == doubles),
            allows_contraction: mode(ExecutionMode::ContractionOff).is_none(),
        })
    }
}

/// Takes structures to have no padding. For a constant it gives the value.
fn size_of(module: &Module, id: u32) -> Option<usize> {
    let mut definitions = module.types_global_values.iter();
    let definition = definitions.find(|each| each.result_id == Some(id))?;
    let operands = &definition.operands;
    let inner = |operand: &Operand| size_of(module, operand.id_ref_any()?);
    match definition.class.opcode {
        Op::Constant => Some(operands[0].unwrap_literal_bit32() as usize),
        Op::TypeInt | Op::TypeFloat => Some(operands[0].unwrap_literal_bit32() as usize / 8),
        Op::TypeArray => operands.iter().map(inner).product(),
        Op::TypeStruct => operands.iter().map(inner).sum(),
        Op::TypePointer => match operands[0].unwrap_storage_class() {
            StorageClass::Workgroup => None,
            StorageClass::Function => inner(&operands[1]),
            _ => Some(8),
        },
        _ => None,
    }
}

//! Compute shaders for Vulkan 1.3, with the Vulkan memory model and buffer device addresses.

mod access;
mod builtins;
mod extended;
mod faults;
mod floats;
mod fragments;
mod gathering;
mod global;
mod interface;
mod local;
mod matrices;
mod overflow;
mod packed;
mod params;
mod rounding;
mod scratch;
mod shared;
mod synchronization;
mod turns;

pub use interface::{
    Addresses, Features, Header, Interface, Layout, Order, PARAM_UNIT, SHARED_GRANULE, STATUS_SIZE,
    Slice, Spills, Turn,
};
pub use overflow::Overflow;

use crate::Unsupported;
use crate::emitter::{Emitter, Environment, Style};
use crate::folding::Foldings;
use crate::threads;
use crate::unrolling::Unrolling;
use crate::writer::{F64, Shape, Writer};
use rspirv::dr::Operand;
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, Word,
};
use rustc_hash::FxHashMap;
use std::ffi::CStr;
use zluda_ptx::ir::{Function, Instruction, Op, Unary, ranges::Ranges};
use zluda_ptx::parameters;

pub const ENTRY_POINT: &CStr = c"main";

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Shader {
    pub words: Vec<u32>,
    pub interface: Interface,
}

/// Takes a function that was specialised for the layout's block size, with neither
/// `divergent_barriers` nor `barrier_count`. Recurses as deeply as its statements nest.
pub fn generate(
    function: &Function,
    features: &Features,
    layout: Layout,
) -> Result<Shader, Unsupported> {
    generate_for(function, &[], features, layout)
}

/// The same for launches in which some parameters have those values. It computes the same bits.
pub fn generate_for(
    whole: &Function,
    values: &[(parameters::Integer, u64)],
    features: &Features,
    layout: Layout,
) -> Result<Shader, Unsupported> {
    let fixed = (!values.is_empty()).then(|| parameters::fix(whole, values));
    let (function, overflow) = (fixed.as_ref().unwrap_or(whole), layout.spills.shared);
    let adapted = (overflow.size > 0)
        .then(|| overflow.without_tile_loads(function, layout.block, layout.shared_size));
    let function = adapted.as_ref().unwrap_or(function);
    let style = Style {
        unrolling: match features.unroll_hints {
            true => Unrolling::Urged,
            false => Unrolling::Free,
        },
        pins_loops: false,
        undefined_values: true,
        doubles_as_integers: false,
    };
    let mut code = Emitter::new(Writer::new(), function, style);
    let mut generator = Generator::new(&mut code.out, function, features, layout);
    generator.begin_checks(&mut code.out);
    if layout.order == Order::Barrier {
        code.statements(&mut generator, &function.body)?;
    } else {
        let (private, rest) = function.body.split_at(turns::private_statements(function));
        code.statements(&mut generator, private)?;
        generator.await_turn(&mut code.out);
        code.statements(&mut generator, rest)?;
        generator.end_turn(&mut code.out);
    }
    generator.end_checks(&mut code.out);
    generator.alias_shared_views(&mut code.out);
    let entry = generator.declare_entry_point(&mut code.out);
    floats::declare_modes(&mut code.out, entry, whole, features);
    code.out.end_function(entry, FunctionControl::NONE, None);
    Ok(Shader {
        words: code.out.finish(),
        interface: Interface {
            scratch_per_block: generator.slot_size(),
            listens: synchronization::listens(function),
            ..generator.interface
        },
    })
}

/// The declarations made so far. Each file of this module adds its methods.
struct Generator<'a> {
    function: &'a Function,
    foldings: Option<Foldings<'a>>,
    features: &'a Features,
    layout: Layout,
    interface: Interface,
    glsl: Word,
    builtins: threads::BuiltIns,
    push_constants: Option<Word>,
    /// The block type around each shape in global memory, by whether it is read-only.
    global_blocks: FxHashMap<(Shape, bool), Word>,
    shared_views: Vec<(Shape, Word)>,
    /// Only where shared memory overflows.
    ranges: Option<Ranges<'a>>,
    local: Option<Word>,
    loaded_bytes: matrices::LoadedBytes,
    gathered: matrices::Gathered,
    /// The variable that holds the status which this thread's checked accesses have earned.
    pending_status: Option<Word>,
}

impl<'a> Generator<'a> {
    fn new(
        out: &mut Writer,
        function: &'a Function,
        features: &'a Features,
        layout: Layout,
    ) -> Self {
        out.module.set_version(1, 6);
        out.require(Capability::Shader);
        out.require(Capability::PhysicalStorageBufferAddresses);
        out.require(Capability::VulkanMemoryModel);
        out.require(Capability::VulkanMemoryModelDeviceScope);
        out.module.memory_model(
            AddressingModel::PhysicalStorageBuffer64,
            MemoryModel::Vulkan,
        );
        Generator {
            function,
            foldings: None,
            features,
            layout,
            interface: Interface {
                skipped_params: params::skipped(function, features),
                ..Interface::default()
            },
            glsl: out.module.ext_inst_import("GLSL.std.450"),
            builtins: threads::BuiltIns::default(),
            push_constants: None,
            global_blocks: FxHashMap::default(),
            shared_views: Vec::new(),
            ranges: (layout.spills.shared.size > 0).then(|| Ranges::of(function, layout.block)),
            local: None,
            loaded_bytes: matrices::LoadedBytes::find(function),
            gathered: matrices::Gathered::find(function, features, layout),
            pending_status: None,
        }
    }

    fn declare_entry_point(&self, out: &mut Writer) -> Word {
        let entry = out.id();
        let name = ENTRY_POINT.to_string_lossy();
        out.module
            .entry_point(ExecutionModel::GLCompute, entry, name, &out.variables);
        // Drivers may tile a workgroup of several dimensions, but split a flat one as CUDA does.
        let threads = self.layout.threads();
        out.module
            .execution_mode(entry, ExecutionMode::LocalSize, [threads, 1, 1]);
        if self.features.maximal_reconvergence {
            out.require_extension("SPV_KHR_maximal_reconvergence", Capability::Shader);
            out.module
                .execution_mode(entry, ExecutionMode::MaximallyReconvergesKHR, []);
        }
        entry
    }
}

impl Environment for Generator<'_> {
    fn emit(&mut self, code: &mut Emitter, instruction: &Instruction) -> Result<(), Unsupported> {
        let args = code.ids(&instruction.args);
        let out = &mut code.out;
        let result = match instruction.op {
            Op::Load(access) => {
                self.gather(code, instruction.results[0]);
                return self.load(code, access, instruction);
            }
            Op::Store(access) => return self.store(code, access, instruction),
            Op::Atomic(op, space, scope) => self.atomic(code, op, space, scope, instruction)?,
            Op::Fma => Some(self.fma(code, &instruction.args)),
            Op::FlushedFma => Some(self.flushed_fma(code, &instruction.args)),
            Op::Packed(op) => Some(self.packed(code, op, &instruction.args)),
            Op::Special(special) => Some(self.special(out, special)?),
            Op::Ballot => Some(threads::ballot(out, args[0])),
            Op::Shuffle => Some(threads::shuffle(out, args[0], args[1])),
            Op::Matrix(op) => {
                self.matrix(code, op, instruction);
                None
            }
            Op::Fence(scope) => {
                synchronization::fence(out, scope);
                None
            }
            Op::Barrier => {
                synchronization::block_barrier(out, self.features);
                None
            }
            Op::WarpBarrier => {
                synchronization::warp_barrier(out, self.features);
                None
            }
            Op::Trap(fault) => {
                self.trap(out, fault);
                None
            }
            op => {
                let scalar = code.scalar(instruction.results[0]);
                Some(self.extended(&mut code.out, op, scalar, &args)?)
            }
        };
        if let Some(id) = result {
            code.define(instruction.results[0], id);
        }
        Ok(())
    }

    fn shortcut(&mut self, code: &mut Emitter, instruction: &Instruction) -> Option<Word> {
        let (features, args) = (self.features, &instruction.args);
        match instruction.op {
            Op::Compare(op) if features.guesses_ranges => self.hide_bounds(code, op, args),
            Op::Unary(Unary::FNeg) if code.scalar(args[0]) == F64 => {
                let operand = code.id(args[0]);
                Some(floats::flip_sign(&mut code.out, operand))
            }
            Op::Unary(op) if !features.rounds_doubles && code.scalar(args[0]) == F64 => {
                let operand = code.id(args[0]);
                self.round_double(&mut code.out, op, operand)
            }
            Op::Binary(op) if !features.respects_zeros && op.is_float() => {
                self.hide_zeros(code, op, args)
            }
            _ => None,
        }
    }

    fn keep_exact(&mut self, out: &mut Writer, result: Word) {
        // With `strict_floats` an execution mode says this, and rules the decoration out.
        if !self.features.strict_floats {
            out.decorate(result, Decoration::NoContraction);
        }
    }
}

/// A new block type with one member, as Vulkan wants around explicitly laid out memory.
fn block_type(out: &mut Writer, member: Word) -> Word {
    let block = out.id();
    out.module.type_struct_id(Some(block), [member]);
    out.decorate(block, Decoration::Block);
    out.module
        .member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    block
}

/// A new block type around a tightly packed array.
fn array_block_type(out: &mut Writer, element: Shape, length: u32) -> Word {
    let array = out.array_type(element, length);
    let stride = Operand::LiteralBit32(element.bytes());
    out.module
        .decorate(array, Decoration::ArrayStride, [stride]);
    block_type(out, array)
}

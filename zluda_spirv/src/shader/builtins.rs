//! A thread's coordinates, and the clocks.

use super::{Generator, Header};
use crate::Unsupported;
use crate::writer::{F64, U32, U64, Writer};
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, Scope, StorageClass, Word};
use std::mem::offset_of;
use zluda_ptx::ir::{Axis, Special};

impl Generator<'_> {
    pub(super) fn special(
        &mut self,
        out: &mut Writer,
        special: Special,
    ) -> Result<Word, Unsupported> {
        let whole = !self.layout.sliced;
        let component = |start: usize, axis: Axis| start as u32 + 4 * axis as u32;
        Ok(match special {
            Special::ThreadId(axis) => self.thread_id(out, axis),
            Special::BlockSize(axis) => out.u32(self.layout.block[axis as usize]),
            Special::BlockId(axis) if whole => self.builtin(out, BuiltIn::WorkgroupId, axis),
            Special::GridSize(axis) if whole => self.builtin(out, BuiltIn::NumWorkgroups, axis),
            Special::BlockId(axis) => {
                let origin = self.pushed(out, component(offset_of!(Header, slice.origin), axis));
                let id = self.builtin(out, BuiltIn::WorkgroupId, axis);
                out.op(Op::IAdd, U32, &[origin, id])
            }
            Special::GridSize(axis) => {
                self.pushed(out, component(offset_of!(Header, slice.grid), axis))
            }
            Special::Cycles if self.features.subgroup_clock => read_clock(out, Scope::Subgroup),
            Special::Cycles | Special::Nanoseconds => self.nanoseconds(out)?,
        })
    }

    fn thread_id(&mut self, out: &mut Writer, axis: Axis) -> Word {
        let (block, axis) = (self.layout.block, axis as usize);
        if block[axis] == 1 {
            return out.u32(0);
        }
        let faster: u32 = block[..axis].iter().product();
        let slower: u32 = block[axis + 1..].iter().product();
        let mut id = self.thread_index(out);
        if faster > 1 {
            id = out.op_with(Op::UDiv, U32, id, faster.into());
        }
        if slower > 1 {
            id = out.op_with(Op::UMod, U32, id, block[axis].into());
        }
        id
    }

    pub(super) fn thread_index(&mut self, out: &mut Writer) -> Word {
        self.builtin(out, BuiltIn::LocalInvocationId, Axis::X)
    }

    /// This workgroup's linear index in its dispatch.
    pub(super) fn workgroup_index(&mut self, out: &mut Writer) -> Word {
        let mut index = self.builtin(out, BuiltIn::WorkgroupId, Axis::Z);
        for axis in [Axis::Y, Axis::X] {
            let size = self.builtin(out, BuiltIn::NumWorkgroups, axis);
            let id = self.builtin(out, BuiltIn::WorkgroupId, axis);
            let earlier = out.op(Op::IMul, U32, &[index, size]);
            index = out.op(Op::IAdd, U32, &[earlier, id]);
        }
        index
    }

    fn builtin(&mut self, out: &mut Writer, name: BuiltIn, axis: Axis) -> Word {
        let variable = *self.builtins.entry(name).or_insert_with(|| {
            let ty = out.ty(U32.times(3));
            let variable = out.variable(StorageClass::Input, ty);
            out.module
                .decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(name)]);
            variable
        });
        let vector = out.op(Op::Load, U32.times(3), &[variable]);
        out.extract(U32, vector, axis as u32)
    }

    fn nanoseconds(&self, out: &mut Writer) -> Result<Word, Unsupported> {
        let missing =
            Unsupported("the kernel reads a clock, and the device lacks shaderDeviceClock");
        let period = self.features.clock_nanoseconds.ok_or(missing)?;
        let ticks = read_clock(out, Scope::Device);
        if period.fract() == 0.0 {
            return Ok(out.op_with(Op::IMul, U64, ticks, period as u64));
        }
        let ticks = out.op(Op::ConvertUToF, F64, &[ticks]);
        let time = out.op_with(Op::FMul, F64, ticks, f64::from(period).to_bits());
        Ok(out.op(Op::ConvertFToU, U64, &[time]))
    }
}

fn read_clock(out: &mut Writer, scope: Scope) -> Word {
    out.require_extension("SPV_KHR_shader_clock", Capability::ShaderClockKHR);
    let scope = out.u32(scope as u32);
    out.op(Op::ReadClockKHR, U64, &[scope])
}

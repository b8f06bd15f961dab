//! A thread's coordinates, and the clocks.

use super::{Generator, Header};
use crate::Unsupported;
use crate::threads;
use crate::writer::{U32, Writer};
use rspirv::spirv::{BuiltIn, Op, Scope, Word};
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
            Special::ThreadId(axis) => {
                let index = self.thread_index(out);
                threads::coordinate(out, index, self.layout.block, axis)
            }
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
            Special::Cycles if self.features.subgroup_clock => {
                threads::read_clock(out, Scope::Subgroup)
            }
            Special::Cycles | Special::Nanoseconds => self.nanoseconds(out)?,
        })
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
        self.builtins.read(out, name, U32, axis)
    }

    fn nanoseconds(&self, out: &mut Writer) -> Result<Word, Unsupported> {
        let missing =
            Unsupported("the kernel reads a clock, and the device lacks shaderDeviceClock");
        let period = self.features.clock_nanoseconds.ok_or(missing)?;
        Ok(threads::nanoseconds(out, period.into()))
    }
}

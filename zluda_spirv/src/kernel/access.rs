//! Loads, stores and atomics, in whichever space.

use super::pointer::{BYTE, Pointer, SPACE_ALIGNMENT};
use super::synchronization::scope_id;
use super::{Generator, addresses};
use crate::Unsupported;
use crate::emitter::Emitter;
use crate::memory::{scope_within, shape_of};
use crate::writer::{Shape, Writer};
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use zluda_ptx::ir::{
    self, Access, Atomic, Function, Instruction, Scope, Sharing, Space, Statement, Value,
};

impl Generator<'_> {
    pub(super) fn load(
        &mut self,
        code: &mut Emitter,
        access: Access,
        instruction: &Instruction,
    ) -> Result<(), Unsupported> {
        let (address, results) = (instruction.args[0], &instruction.results);
        let shape = shape_of(access, results);
        let elements = if access.space == Space::Param
            && let Some(elements) = self.passed_by_value(code, address, shape)
        {
            elements
        } else {
            let pointer = self.pointer(code, access.space, address, shape)?;
            pointer.load(&mut code.out, access.sharing)
        };
        code.define_loaded(results, shape, &elements);
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        code: &mut Emitter,
        access: Access,
        instruction: &Instruction,
    ) -> Result<(), Unsupported> {
        let (address, values) = (instruction.args[0], &instruction.args[1..]);
        let shape = shape_of(access, values);
        let elements = code.stored(values, shape);
        let pointer = self.pointer(code, access.space, address, shape)?;
        pointer.store(&mut code.out, access.sharing, &elements);
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        code: &mut Emitter,
        op: Atomic,
        space: Space,
        scope: Scope,
        instruction: &Instruction,
    ) -> Result<Word, Unsupported> {
        let shape = code.scalar(instruction.results[0]).into();
        let pointer = self.pointer(code, space, instruction.args[0], shape)?;
        let scope = scope_id(&mut code.out, scope_within(space, scope));
        Ok(code.atomic(op, pointer.id, scope, instruction))
    }

    fn pointer(
        &mut self,
        code: &mut Emitter,
        space: Space,
        address: Value,
        shape: Shape,
    ) -> Result<Pointer, Unsupported> {
        let bytes = match (space, self.local) {
            (Space::Global, _) => addresses::global(code, address, shape),
            (Space::Param, _) => {
                self.interface.reads_param_buffer = true;
                let start =
                    Pointer::global(&mut code.out, self.arguments.param_buffer, BYTE.into());
                self.within(code, start, address, shape)
            }
            (Space::Shared, _) => self.within(code, self.arguments.shared, address, shape),
            (Space::Local, Some(start)) => self.within(code, start, address, shape),
            _ => return Err(Unsupported("an access to a space that was not resolved")),
        };
        Ok(bytes.to(&mut code.out, shape))
    }

    /// Declares local memory, and clears what is loaded from fixed offsets. LLVM can tell where
    /// such a load comes before any store, and would take a branch on it as unreachable.
    pub(super) fn declare_local(&mut self, out: &mut Writer, function: &Function) {
        const CLASS: StorageClass = StorageClass::Function;
        let (mut used, mut fixed) = (false, Vec::new());
        ir::walk(&function.body, &mut |statement| {
            if let Statement::Instruction(Instruction { op, args, results }) = statement
                && let ir::Op::Load(access) | ir::Op::Store(access) = *op
                && access.space == Space::Local
            {
                used = true;
                let shape = shape_of(access, results);
                let offset = function.constant(args[0]).filter(|&offset| {
                    shape.count > 0
                        && offset + u64::from(shape.bytes()) <= function.memory.local.into()
                });
                fixed.extend(offset.map(|offset| (offset as u32, shape)));
            }
        });
        if !used {
            return;
        }
        let array = out.array_type(BYTE.into(), function.memory.local.max(1));
        let variable = out.variable(CLASS, array);
        let alignment = Operand::LiteralBit32(SPACE_ALIGNMENT);
        out.module
            .decorate(variable, Decoration::Alignment, [alignment]);
        let start = Pointer::cast(out, Op::Bitcast, CLASS, variable, BYTE.into());
        self.local = Some(start);
        fixed.sort_by_key(|&(offset, shape)| (offset, shape.bytes()));
        fixed.dedup();
        for (offset, shape) in fixed {
            let (offset, zero) = (out.u32(offset), out.constant(shape.scalar, 0));
            let zeros = vec![zero; shape.count as usize];
            start
                .step(out, offset)
                .to(out, shape)
                .store(out, Sharing::Plain, &zeros);
        }
    }
}

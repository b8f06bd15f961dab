//! On a device without doubles, each `F64` instruction calls a function that uses integers.

use super::Generator;
use crate::Unsupported;
use crate::emitter::{Emitter, Style};
use crate::writer::Writer;
use rspirv::spirv::{FunctionControl, Op, Word};
use zluda_ptx::Target;
use zluda_ptx::ir::{self, Instruction, Type};

/// A routine is inlined if its copies have at most this many instructions between them.
const INLINE_BUDGET: usize = 1500;
/// One with this few always is, as a call costs about as much.
const ALWAYS_INLINE: usize = 30;

/// An operation, and the types of its first operand and its result.
type Signature = (ir::Op, Type, Type);

#[derive(Default)]
pub struct Routines(Vec<Called>);

struct Called {
    signature: Signature,
    id: Word,
    calls: usize,
    routine: zluda_ptx::Routine,
}

impl Generator<'_> {
    /// Gives `None` for an instruction that the device has.
    pub(super) fn call_routine(
        &mut self,
        code: &mut Emitter,
        Instruction { op, args, results }: &Instruction,
    ) -> Option<Word> {
        if self.features.doubles {
            return None;
        }
        let ty = |&value: &ir::Value| code.function.ty(value);
        let signature = (*op, ty(args.first()?), ty(results.first()?));
        let known = &mut self.routines.0;
        let called = match known.iter().position(|known| known.signature == signature) {
            Some(index) => &mut known[index],
            None => {
                let params: Vec<_> = args.iter().map(ty).collect();
                known.push_mut(Called {
                    routine: Target::double_routine(*op, &params, signature.2)?,
                    signature,
                    id: code.out.id(),
                    calls: 0,
                })
            }
        };
        called.calls += 1;
        let operands = [vec![called.id], code.ids(args)].concat();
        let result = code.scalar(results[0]);
        Some(code.out.op(Op::FunctionCall, result, &operands))
    }

    pub(super) fn write_routines(
        &mut self,
        mut out: Writer,
        style: Style,
    ) -> Result<Writer, Unsupported> {
        for Called {
            id, calls, routine, ..
        } in std::mem::take(&mut self.routines.0)
        {
            let mut code = Emitter::new(out, &routine.function, style);
            for &param in &routine.params {
                let ty = code.out.ty(code.scalar(param));
                let id = code.out.parameter(ty);
                code.define(param, id);
            }
            code.statements(self, &routine.function.body)?;
            let mut size = 0;
            ir::walk(&routine.function.body, &mut |_| size += 1);
            let control = match size <= ALWAYS_INLINE || size * calls <= INLINE_BUDGET {
                true => FunctionControl::INLINE,
                false => FunctionControl::DONT_INLINE,
            };
            let result = (code.scalar(routine.result), code.id(routine.result));
            out = code.out;
            out.end_function(id, control, Some(result));
        }
        Ok(out)
    }
}

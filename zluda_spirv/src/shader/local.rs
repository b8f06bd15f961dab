//! Local memory: an array of words. No other thread sees it, so a narrow store can rewrite a word.

use super::Generator;
use crate::emitter::Emitter;
use crate::writer::{Shape, U32, U64, Writer, ids};
use rspirv::spirv::{Op, StorageClass, Word};
use zluda_ptx::ir::Value;

/// The start of one access.
struct Place {
    array: Word,
    index: Word,
    /// The first bit in the word, which only an access of under four bytes has other than zero.
    bit: Word,
}

impl Generator<'_> {
    pub(super) fn load_local(
        &mut self,
        code: &mut Emitter,
        offset: Value,
        shape: Shape,
    ) -> Vec<Word> {
        let place = self.local_place(code, offset, shape);
        let (out, bits) = (&mut code.out, shape.scalar.bits());
        let element = |number| {
            let start = number * bits;
            let word = place.load(out, start);
            match bits {
                32 => word,
                64 => {
                    let high = place.load(out, start + 32);
                    out.pack(word, high)
                }
                _ => {
                    let bit = place.bit(out, start);
                    let field = out.op(Op::ShiftRightLogical, U32, &[word, bit]);
                    out.cast(field, U32, shape.scalar)
                }
            }
        };
        (0..shape.count).map(element).collect()
    }

    pub(super) fn store_local(
        &mut self,
        code: &mut Emitter,
        offset: Value,
        shape: Shape,
        elements: &[Word],
    ) {
        let place = self.local_place(code, offset, shape);
        let (out, bits) = (&mut code.out, shape.scalar.bits());
        for (start, &element) in (0..).step_by(bits as usize).zip(elements) {
            let mut word = out.cast(element, shape.scalar, U32);
            if bits == 64 {
                let high = out.op_with(Op::ShiftRightLogical, U64, element, 32);
                let high = out.cast(high, U64, U32);
                place.store(out, start + 32, high);
            } else if bits < 32 {
                let operands = [
                    place.load(out, start),
                    word,
                    place.bit(out, start),
                    out.u32(bits),
                ];
                word = out.op(Op::BitFieldInsert, U32, &operands);
            }
            place.store(out, start, word);
        }
    }

    fn local_place(&mut self, code: &mut Emitter, offset: Value, shape: Shape) -> Place {
        let size = code.function.memory.local.next_multiple_of(4);
        let offset = code.id(offset);
        let out = &mut code.out;
        let array = *self.local.get_or_insert_with(|| {
            // Long enough for the widest access, which a failed check sends to the start.
            let ty = out.array_type(U32.into(), (size / 4).max(8));
            out.variable(StorageClass::Function, ty)
        });
        let offset = self.check_offset(out, offset, shape, size, offset);
        let index = out.op_with(Op::ShiftRightLogical, U32, offset, 2);
        let bit = if shape.bytes() < 4 {
            let byte = out.op_with(Op::BitwiseAnd, U32, offset, 3);
            out.op_with(Op::ShiftLeftLogical, U32, byte, 3)
        } else {
            out.u32(0)
        };
        Place { array, index, bit }
    }
}

/// `start` counts bits from the start of the access.
impl Place {
    fn word(&self, out: &mut Writer, start: u32) -> Word {
        let index = out.op_with(Op::IAdd, U32, self.index, (start / 32).into());
        let ty = out.ty(U32);
        let to_word = out.pointer_type(StorageClass::Function, ty);
        out.instruction(Op::AccessChain, to_word, ids(&[self.array, index]))
    }

    fn bit(&self, out: &mut Writer, start: u32) -> Word {
        out.op_with(Op::IAdd, U32, self.bit, (start % 32).into())
    }

    fn load(&self, out: &mut Writer, start: u32) -> Word {
        let word = self.word(out, start);
        out.op(Op::Load, U32, &[word])
    }

    fn store(&self, out: &mut Writer, start: u32, value: Word) {
        let word = self.word(out, start);
        out.effect(Op::Store, ids(&[word, value]));
    }
}

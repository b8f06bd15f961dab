//! Local memory: an array of words. No other thread sees it, so a narrow store can rewrite a word.

use super::{Generator, access::Pointer};
use crate::emitter::Emitter;
use crate::writer::{Shape, U32, U64, Writer, ids};
use rspirv::spirv::{Op, StorageClass, Word};
use zluda_ptx::ir::{Sharing, Value};

/// The start of one access.
struct Place {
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
            let word = self.local_word(out, &place, start).load(out)[0];
            match bits {
                32 => word,
                64 => {
                    let high = self.local_word(out, &place, start + 32).load(out)[0];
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
                self.local_word(out, &place, start + 32).store(out, &[high]);
            } else if bits < 32 {
                let operands = [
                    self.local_word(out, &place, start).load(out)[0],
                    word,
                    place.bit(out, start),
                    out.u32(bits),
                ];
                word = out.op(Op::BitFieldInsert, U32, &operands);
            }
            self.local_word(out, &place, start).store(out, &[word]);
        }
    }

    fn local_place(&mut self, code: &mut Emitter, offset: Value, shape: Shape) -> Place {
        let size = self.function.memory.local.next_multiple_of(4);
        let offset = code.id(offset);
        let out = &mut code.out;
        let offset = self.check_offset(out, offset, shape, size, offset);
        let index = out.op_with(Op::ShiftRightLogical, U32, offset, 2);
        let bit = if shape.bytes() < 4 {
            let byte = out.op_with(Op::BitwiseAnd, U32, offset, 3);
            out.op_with(Op::ShiftLeftLogical, U32, byte, 3)
        } else {
            out.u32(0)
        };
        Place { index, bit }
    }

    /// The word that holds the bit `start` of an access.
    fn local_word(&mut self, out: &mut Writer, place: &Place, start: u32) -> Pointer {
        let index = out.op_with(Op::IAdd, U32, place.index, (start / 32).into());
        let shape = U32.into();
        if self.layout.spills.local {
            let address = self.local_word_address(out, index);
            return self.global_pointer(out, address, shape, Sharing::Plain);
        }
        let array = *self.local.get_or_insert_with(|| {
            // Long enough for the widest access, which a failed check sends to the start.
            let ty = out.array_type(shape, self.function.memory.local.div_ceil(4).max(8));
            out.variable(StorageClass::Function, ty)
        });
        let ty = out.ty(U32);
        let to_word = out.pointer_type(StorageClass::Function, ty);
        let id = out.instruction(Op::AccessChain, to_word, ids(&[array, index]));
        Pointer {
            id,
            shape,
            sharing: None,
        }
    }
}

impl Place {
    fn bit(&self, out: &mut Writer, start: u32) -> Word {
        out.op_with(Op::IAdd, U32, self.bit, (start % 32).into())
    }
}

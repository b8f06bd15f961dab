//! Accesses of one and two bytes through whole words, for spaces where the target has no others.

use super::rewrite::replace;
use crate::{Target, builder::*, ir::*};

pub fn widen(function: Function, target: &Target) -> Function {
    let narrow = |op| match op {
        Op::Load(access) | Op::Store(access) if access.element_size < 4 => match access.space {
            Space::Param => Some(access),
            Space::Shared | Space::Local if !target.narrow_accesses => Some(access),
            _ => None,
        },
        _ => None,
    };
    if !function.contains(|op| narrow(op).is_some()) {
        return function;
    }
    let mut function = replace(&function, |b, op, args, types| {
        let Access {
            space,
            element_size,
            sharing,
        } = narrow(op)?;
        let (width, address) = (u32::from(element_size) * 8, args[0]);
        let per_word = (32 / width) as usize;
        // A transfer of a word or more is aligned to words.
        let is_partial = types.len() + args.len() - 1 < per_word;
        let (start, shift) = if is_partial {
            (address & !3, (address & 3) << 3)
        } else {
            (address, b.i32(0))
        };
        let word = |index: usize| start + index as i64 * 4;
        let position = |index: usize| shift + (index % per_word) as i64 * i64::from(width);
        for (index, values) in args[1..].chunks(per_word).enumerate() {
            let fields = values
                .iter()
                .enumerate()
                .map(|(index, value)| value.extend_from(width, false) << position(index));
            let bits = fields.fold(b.i32(0), |bits, field| bits | field);
            let others = !(b.i32(u32::MAX >> (32 - width * values.len() as u32)) << shift);
            match space {
                _ if !is_partial => word(index).store(space, sharing, bits),
                Space::Local => start.store(
                    space,
                    sharing,
                    start.load(space, sharing, Type::I32) & others | bits,
                ),
                // Other threads may be writing the word's other bytes, or these.
                _ => {
                    _ = start.update_atomically(space, Scope::Block, Type::I32, |old| {
                        old & others | bits
                    })
                }
            }
        }
        let words: Vals = (0..types.len().div_ceil(per_word))
            .map(|index| word(index).load(space, sharing, Type::I32))
            .collect();
        Some(
            (0..types.len())
                .map(|index| (words[index / per_word] >> position(index)).extend_from(width, false))
                .collect(),
        )
    });
    function.memory.param = function.memory.param.next_multiple_of(4);
    function
}

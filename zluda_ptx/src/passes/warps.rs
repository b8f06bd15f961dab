//! Warp operations and counting barriers through shared memory. Their scratch space comes
//! first, and the kernel's own shared memory moves up.

use super::rewrite::replace;
use crate::{Target, builder::*, ir::*};

/// The scratch space: a counter, a word per warp for ballots, and a word per thread for shuffles.
const COUNTER: u32 = 0;
const BALLOTS: u32 = 16;
const SHUFFLES: u32 = BALLOTS + 32 * 4;

pub fn emulate(function: Function, target: &Target) -> Function {
    let needs = |op| match op {
        Op::BarrierCount if !target.barrier_count => Some(BALLOTS),
        _ if target.warps => None,
        Op::WarpBarrier => Some(0),
        Op::Ballot => Some(SHUFFLES),
        Op::Shuffle => Some(
            SHUFFLES
                + target.block.map_or(1024, |block| {
                    block.iter().product::<u32>().next_multiple_of(32)
                }) * 4,
        ),
        _ => None,
    };
    let mut most = None;
    walk(&function.body, &mut |statement| {
        if let Statement::Instruction(instruction) = statement {
            most = most.max(needs(instruction.op));
        }
    });
    let Some(scratch) = most else { return function };
    let mut function = replace(&function, |b, op, args, types| {
        let result = match op {
            Op::Load(Access {
                space: Space::Shared,
                ..
            })
            | Op::Store(Access {
                space: Space::Shared,
                ..
            })
            | Op::Atomic(_, Space::Shared, _) => {
                return Some(b.emit(
                    op,
                    &[&[args[0] + i64::from(scratch)], &args[1..]].concat(),
                    types,
                ));
            }
            _ if needs(op).is_none() => return None,
            Op::BarrierCount => {
                let (before, after) = accumulate(b.i32(COUNTER), Atomic::Add, args[0], b.i32(1));
                after - before
            }
            Op::Ballot => {
                let word = (b.linear_thread_id() >> 5 << 2) + i64::from(BALLOTS);
                let (before, after) = accumulate(word, Atomic::Xor, args[0], b.i32(1) << b.lane());
                after ^ before
            }
            Op::Shuffle => shuffle(args[0], args[1]),
            _ => return Some(b.emit(Op::Barrier, &[], &[])),
        };
        Some([result][..].into())
    });
    function.memory.shared += scratch;
    function
}

/// A word before and after the threads that vote have added to it. It never needs clearing.
fn accumulate<'b>(
    address: Val<'b>,
    atomic: Atomic,
    vote: Val<'b>,
    operand: Val<'b>,
) -> (Val<'b>, Val<'b>) {
    let b = address.builder;
    let read = || address.load(Space::Shared, Sharing::Plain, Type::I32);
    let before = read();
    b.effect(Op::Barrier, &[]);
    b.when(vote, || {
        _ = b.op(
            Op::Atomic(atomic, Space::Shared, Scope::Block),
            &[address, operand],
            Type::I32,
        )
    });
    b.effect(Op::Barrier, &[]);
    (before, read())
}

fn shuffle<'b>(value: Val<'b>, lane: Val<'b>) -> Val<'b> {
    let (b, thread) = (value.builder, value.builder.linear_thread_id());
    let slot = |thread: Val<'b>| (thread << 2) + i64::from(SHUFFLES);
    slot(thread).store(Space::Shared, Sharing::Plain, value);
    b.effect(Op::Barrier, &[]);
    let result = slot(thread & !31 | lane & 31).load(Space::Shared, Sharing::Plain, Type::I32);
    b.effect(Op::Barrier, &[]);
    result
}

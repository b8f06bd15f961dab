//! Fits a block into a smaller group, each thread of which does the work of several.
//!
//! The statements between two barriers are copied once for each of those turns. A statement with
//! a barrier in it is not: its condition is the same throughout the block, so all turns share it.

use super::rewrite::*;
use crate::{Target, builder::*, ir::*};

pub fn fit(function: Function, target: &Target) -> Function {
    let (Some(block), Some(group)) = (target.block, target.group()) else {
        return function;
    };
    if block == group {
        return function;
    }
    let threads: u32 = block.iter().product();
    let local_size = function.memory.local.next_multiple_of(32);
    let turns: Vec<_> = (0..threads.div_ceil(group[0]))
        .map(|turn| Turn {
            block,
            first_thread: turn * group[0],
            local_start: turn * local_size,
        })
        .collect();
    let b = Builder::default();
    let copies = turns.iter().map(|turn| {
        let active = match threads - turn.first_thread {
            left if left < group[0] => b.special(OWN_INDEX).below_unsigned(i64::from(left)),
            _ => b.pred(true),
        };
        (Copier::new(&function, &b, turn), active)
    });
    Copies {
        turns: copies.collect(),
    }
    .list(&function.body);
    b.finish(MemorySizes {
        local: local_size * turns.len() as u32,
        ..function.memory
    })
}

const OWN_INDEX: Special = Special::ThreadId(Axis::X);

struct Turn {
    block: [u32; 3],
    first_thread: u32,
    local_start: u32,
}

impl Pass for Turn {
    fn instruction<'b>(
        &self,
        b: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        types: &[Type],
    ) -> Option<Vals<'b>> {
        match old.op {
            Op::Special(Special::ThreadId(axis)) => {
                let index = b.special(OWN_INDEX) + i64::from(self.first_thread);
                let faster = self.block[..axis as usize].iter().product();
                let size = b.i32(self.block[axis as usize]);
                Some([(index / b.i32(faster)).binary(Binary::RemU, size)][..].into())
            }
            Op::Load(access) | Op::Store(access) if access.space == Space::Local => {
                let moved = [&[args[0] + i64::from(self.local_start)], &args[1..]].concat();
                Some(b.emit(old.op, &moved, types))
            }
            _ => None,
        }
    }
}

struct Copies<'a> {
    /// For each turn, its values and whether the thread has work in it. All have in the first.
    turns: Vec<(Copier<'a>, Val<'a>)>,
}

impl<'a> Copies<'a> {
    fn list(&self, statements: &[Statement]) {
        let meets = |statement: &Statement| statement.contains(Op::is_barrier);
        for run in statements.split_inclusive(meets) {
            let (last, before) = match run.split_last() {
                Some((last, before)) if meets(last) => (Some(last), before),
                _ => (None, run),
            };
            for (copier, active) in &self.turns {
                copier.statements_if(*active, before);
            }
            last.into_iter().for_each(|last| self.together(last));
        }
    }

    fn together(&self, statement: &Statement) {
        let first = &self.turns[0].0;
        let results = match statement {
            Statement::Instruction(barrier) => first.b.emit(barrier.op, &[], &[]),
            Statement::If(branch) => first.b.branch(first.get(branch.condition), |taken| {
                let arm = [&branch.otherwise, &branch.then][usize::from(taken)];
                self.list(&arm.body);
                self.get(&arm.yields)
            }),
            Statement::Loop(repeated) => first.b.repeat(&self.get(&repeated.initial), |params| {
                self.set(&repeated.params, params);
                self.list(&repeated.body);
                Iteration {
                    repeat: first.get(repeated.repeat),
                    next: self.get(&repeated.next),
                    yields: self.get(&repeated.yields),
                }
            }),
        };
        self.set(statement.results(), &results);
    }

    fn get(&self, values: &[Value]) -> Vals<'a> {
        let copiers = self.turns.iter();
        copiers.flat_map(|copy| copy.0.get_all(values)).collect()
    }

    fn set(&self, values: &[Value], vals: &[Val<'a>]) {
        for (turn, (copier, _)) in self.turns.iter().enumerate() {
            copier.set(values, &vals[turn * values.len()..]);
        }
    }
}

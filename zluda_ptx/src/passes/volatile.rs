//! Puts warp barriers around volatile accesses to shared memory. The lanes of older programs
//! talk through such memory with no barrier, relying on a warp running in step.

use super::rewrite::replace;
use crate::ir::*;

fn is_volatile_shared(op: Op) -> bool {
    let (Op::Load(access) | Op::Store(access)) = op else {
        return false;
    };
    access.space == Space::Shared && matches!(access.sharing, Sharing::Volatile(_))
}

pub fn order(function: Function) -> Function {
    if !function.contains(is_volatile_shared) {
        return function;
    }
    replace(&function, |b, op, args, types| {
        is_volatile_shared(op).then(|| {
            b.effect(Op::WarpBarrier, &[]);
            let results = b.emit(op, args, types);
            if results.is_empty() {
                b.effect(Op::WarpBarrier, &[]);
            }
            results
        })
    })
}

//! What volatile accesses need beyond happening.

use super::rewrite::replace;
use crate::{Target, builder::*, ir::*};

fn is_volatile(op: Op, space: Space) -> bool {
    let (Op::Load(access) | Op::Store(access)) = op else {
        return false;
    };
    access.space == space && matches!(access.sharing, Sharing::Volatile(_))
}

/// Puts warp barriers around those to shared memory. The lanes of older programs talk through
/// such memory with no barrier, relying on a warp running in step.
pub fn order(function: Function) -> Function {
    let is_volatile_shared = |op| is_volatile(op, Space::Shared);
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

/// Puts each volatile vector in global memory under the target's lock, if it has one.
pub fn lock_vectors(function: Function, target: &Target) -> Function {
    let Some(lock) = target.vector_lock else {
        return function;
    };
    replace(&function, |b, op, args, types| {
        let is_vector = args.len() > 2 || types.len() > 1;
        if !is_vector || !is_volatile(op, Space::Global) {
            return None;
        }
        let exchange = |value| {
            b.op(
                Op::Atomic(Atomic::Exchange, Space::Global, Scope::Device),
                &[b.i64(lock), b.i32(value)],
                Type::I32,
            )
        };
        // Lanes run in step, so the one that gets the lock must free it within the loop.
        Some(b.repeat(&[], |_| {
            let is_taken = exchange(1).differs(0);
            let yields = b.branch(is_taken, |is_taken| {
                if is_taken {
                    return types.iter().map(|&ty| b.undefined(ty)).collect();
                }
                b.effect(Op::Fence(Scope::Device), &[]);
                let results = b.emit(op, args, types);
                b.effect(Op::Fence(Scope::Device), &[]);
                exchange(0);
                results
            });
            Iteration {
                repeat: is_taken,
                next: Vals::new(),
                yields,
            }
        }))
    })
}

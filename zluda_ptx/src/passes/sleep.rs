//! Turns [`Op::Sleep`] into a loop that watches the clock, or into nothing.

use super::rewrite::replace;
use crate::{Target, builder::*, ir::*};

/// PTX's limit, in nanoseconds.
const LONGEST: i64 = 1_000_000;

pub fn expand(function: Function, target: &Target) -> Function {
    if !function.contains(|op| op == Op::Sleep) {
        return function;
    }
    replace(&function, |b, op, args, _| {
        if op == Op::Sleep && target.sleeps {
            let time = args[0].binary(Binary::MinU, LONGEST);
            let now = || b.special(Special::Cycles).low();
            // Right for 1.5 GHz, and within PTX's bounds for any clock above half of that.
            let (cycles, start) = (time + (time >> 1), now());
            b.repeat(&[], |_| Iteration {
                repeat: (now() - start).below_unsigned(cycles),
                next: Vals::new(),
                yields: Vals::new(),
            });
        }
        (op == Op::Sleep).then(Vals::new)
    })
}

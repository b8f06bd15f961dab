//! The pipeline: [`tidy`] once per kernel, and [`specialize`] once per target.

mod address_spaces;
mod broadcasts;
mod calls;
mod coarsening;
mod copies;
mod dead_code;
mod doubles;
mod expand;
mod float_merges;
mod flushing;
mod implied_steps;
mod lockstep;
mod matrices;
mod nans;
mod narrow_accesses;
mod packed;
pub mod parameters;
pub(crate) mod rewrite;
mod scopes;
mod separation;
mod sleep;
mod subnormals;
mod uniformity;
mod volatile;
mod waiting;
mod warp_barriers;
mod warps;

pub use doubles::Routine;
pub use matrices::expand_tile_loads;
pub use waiting::{Unscheduled, schedule};

use crate::{FloatSupport, Target, ir::*};
use rustc_hash::FxHashMap;

/// Makes valid, compact IR of the structurer's statements.
pub fn tidy(mut function: Function, aliases: &FxHashMap<Value, Value>) -> Function {
    scopes::repair(&mut function, aliases);
    run(
        function,
        &[&simplify, &simplify, &float_merges::retype, &simplify],
    )
}

/// Gives a space to each generic access of the kernel itself.
pub fn resolve_spaces(function: Function, callees: &[Function]) -> Function {
    match function.contains(address_spaces::is_generic) {
        true => simplify(address_spaces::resolve(function, callees)),
        false => function,
    }
}

pub fn specialize(function: &Function, callees: &[Function], target: &Target) -> Function {
    if callees.is_empty() {
        return expand_for(function.clone(), target);
    }
    if !target.calls {
        return expand_for(calls::inline(function, callees), target);
    }
    let (function, callees) = calls::keep(function, callees);
    let declared = function.memory.shared;
    let function = expand_for(function, target);
    let scratch = function.memory.shared - declared;
    let expand = |callee| expand_for(warps::make_room(callee, scratch, target), target);
    Function {
        callees: callees.into_iter().map(expand).collect(),
        ..function
    }
}

fn expand_for(function: Function, target: &Target) -> Function {
    let target = &match target.soft_doubles {
        true => Target {
            f64: FloatSupport::SOFTWARE,
            ..*target
        },
        false => *target,
    };
    let passes: [&dyn Fn(Function) -> Function; 23] = [
        &|function| waiting::take_turns(function, target),
        &|function| sleep::expand(function, target),
        &|function| matrices::expand(function, target),
        &|function| packed::expand(function, target),
        &volatile::order,
        &|function| implied_steps::keep(function, target),
        &warp_barriers::thin,
        &|function| volatile::lock_vectors(function, target),
        &|function| expand::block_size(function, target),
        &|function| nans::canonicalize(function, target),
        &|function| broadcasts::protect(function, target),
        &|function| narrow_accesses::widen(function, target),
        &|function| expand::atomics(function, target),
        &|function| lockstep::converge(function, target),
        &|function| warps::emulate(function, target),
        &|function| expand::block_size(function, target),
        &|function| flushing::expand(function, target),
        &|function| expand::floats(function, target),
        &|function| doubles::expand(function, target),
        &|function| expand::conversions(function, target),
        &|function| expand::functions(function, target),
        &|function| coarsening::fit(function, target),
        &simplify,
    ];
    run(function, &passes)
}

fn run(function: Function, passes: &[&dyn Fn(Function) -> Function]) -> Function {
    passes
        .iter()
        .enumerate()
        .fold(function, |function, (index, pass)| {
            let function = pass(function);
            debug_assert_eq!(function.verify(), Ok(()), "after pass {index}:\n{function}");
            function
        })
}

fn simplify(function: Function) -> Function {
    dead_code::remove(rewrite::rewrite(&function, &rewrite::Unchanged))
}

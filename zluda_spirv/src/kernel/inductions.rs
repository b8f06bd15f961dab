//! Turns an address that a loop steps into its first value plus a distance that the loop steps.
//! The distance is often the same for all threads, and the first value shows their stride.

use super::sums::Sum;
use rustc_hash::{FxHashMap, FxHashSet};
use zluda_ptx::ir::*;

pub fn split(function: &mut Function) {
    let steps = stepped_addresses(function);
    let mut body = std::mem::take(&mut function.body);
    rewrite(function, &mut body, &steps);
    function.body = body;
}

/// Each loop parameter that is part of an address and grows by addition, with its step.
fn stepped_addresses(function: &Function) -> FxHashMap<Value, Value> {
    let (mut definitions, mut loops, mut addresses) = (FxHashMap::default(), vec![], vec![]);
    walk(&function.body, &mut |statement| match statement {
        Statement::Instruction(instruction) => {
            if matches!(instruction.op, Op::Load(_) | Op::Store(_)) {
                addresses.push(instruction.args[0]);
            }
            definitions.extend(
                instruction
                    .results
                    .iter()
                    .map(|&result| (result, instruction)),
            );
        }
        Statement::Loop(repeated) => loops.push(repeated),
        Statement::If(_) => {}
    });
    let definition = |value| definitions.get(&value).copied();
    let terms = |address| Sum::of(function, &definition, address).terms;
    let parts: FxHashSet<_> = addresses
        .into_iter()
        .flat_map(terms)
        .map(|term| term.0)
        .collect();
    let mut steps = FxHashMap::default();
    for repeated in loops {
        for (index, &param) in repeated.params.iter().enumerate() {
            if let Some(Instruction { op, args, .. }) = definition(repeated.next[index])
                && *op == Op::Binary(Binary::Add)
                && let Some(position) = args.iter().position(|&arg| arg == param)
                && function.constant(repeated.initial[index]).is_none()
                && parts.contains(&param)
            {
                steps.insert(param, args[1 - position]);
            }
        }
    }
    steps
}

fn rewrite(function: &mut Function, list: &mut [Statement], steps: &FxHashMap<Value, Value>) {
    for statement in list {
        match statement {
            Statement::Instruction(_) => {}
            Statement::If(branch) => {
                rewrite(function, &mut branch.then.body, steps);
                rewrite(function, &mut branch.otherwise.body, steps);
            }
            Statement::Loop(repeated) => {
                rewrite(function, &mut repeated.body, steps);
                for index in 0..repeated.params.len() {
                    if let Some(&step) = steps.get(&repeated.params[index]) {
                        carry_distance(function, repeated, index, step);
                    }
                }
            }
        }
    }
}

fn carry_distance(function: &mut Function, repeated: &mut Loop, index: usize, step: Value) {
    let (address, first) = (repeated.params[index], repeated.initial[index]);
    let ty = function.ty(address);
    let [zero, distance, further] = [Source::Constant(0), Source::Computed, Source::Computed]
        .map(|source| function.values.push(ValueData { ty, source }));
    let add = |result, x, y| {
        Statement::Instruction(Instruction {
            op: Op::Binary(Binary::Add),
            args: [x, y][..].into(),
            results: [result][..].into(),
        })
    };
    repeated.body.insert(0, add(address, first, distance));
    repeated.body.push(add(further, distance, step));
    repeated.initial[index] = zero;
    repeated.params[index] = distance;
    repeated.next[index] = further;
}

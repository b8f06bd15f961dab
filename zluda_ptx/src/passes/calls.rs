//! Fits a kernel's callees to a target: inlines them, or tells them what their callers pass.

use super::{
    address_spaces::{self, Origin},
    rewrite::*,
    simplify,
};
use crate::{builder::*, ir::*};
use std::cell::RefCell;

pub fn inline(function: &Function, callees: &[Function]) -> Function {
    let inlining = Inlining {
        callees,
        args: &[],
        results: RefCell::default(),
    };
    let function = super::float_merges::retype(simplify(rewrite(function, &inlining)));
    address_spaces::resolve(function, &[])
}

struct Inlining<'a> {
    callees: &'a [Function],
    /// These belong to the new function.
    args: &'a [Value],
    results: RefCell<Vec<Value>>,
}

impl Pass for Inlining<'_> {
    fn instruction<'b>(
        &self,
        b: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        _: &[Type],
    ) -> Option<Vals<'b>> {
        let vals = |values: &[Value]| values.iter().map(|&value| b.val(value)).collect();
        let values = || args.iter().map(|arg| arg.value).collect::<Vec<_>>();
        Some(match old.op {
            Op::Arguments => vals(self.args),
            Op::Return => vals(&self.results.replace(values())),
            Op::Call(index) => {
                let callee = &self.callees[index as usize];
                let inner = Inlining {
                    callees: self.callees,
                    args: &values(),
                    results: RefCell::default(),
                };
                Copier::new(callee, b, &inner).statements(&callee.body);
                vals(&inner.results.take())
            }
            _ => return None,
        })
    }
}

/// What all calls of a function have in common for one argument.
#[derive(Clone, Copy)]
struct Passed {
    constant: Option<u64>,
    origin: Origin,
}

/// Gives the kernel and the callees that it needs, with constant arguments and spaces filled in.
pub fn keep(function: &Function, callees: &[Function]) -> (Function, Vec<Function>) {
    let windows = address_spaces::windows(callees.iter().chain([function]));
    let mut passed = vec![None; callees.len()];
    note_calls(function, &[], &mut passed);
    let mut kept = Vec::new();
    for (index, callee) in callees.iter().enumerate().rev() {
        let Some(args) = passed[index].take() else {
            continue;
        };
        let origins: Vec<_> = args.iter().map(|arg| arg.origin).collect();
        let mut callee = simplify(replace(callee, |b, op, _, types| {
            let known = |(val, arg): (Val<'_>, &Passed)| match arg.constant {
                Some(bits) => b.constant(val.ty(), bits),
                None => b.val(val.value),
            };
            (op == Op::Arguments).then(|| {
                b.emit(op, &[], types)
                    .into_iter()
                    .zip(&args)
                    .map(known)
                    .collect()
            })
        }));
        callee.memory = function.memory;
        note_calls(&callee, &origins, &mut passed);
        kept.push((
            index,
            address_spaces::resolve_callee(callee, &origins, &windows),
        ));
    }
    let (indices, kept): (Vec<_>, Vec<_>) = kept.into_iter().rev().unzip();
    let renumber = |function: &Function| {
        replace(function, |b, op, args, types| match op {
            Op::Call(old) => {
                let new = indices.partition_point(|&index| index < old as usize);
                Some(b.emit(Op::Call(new as u32), args, types))
            }
            _ => None,
        })
    };
    (renumber(function), kept.iter().map(renumber).collect())
}

fn note_calls(caller: &Function, arguments: &[Origin], passed: &mut [Option<Vec<Passed>>]) {
    let origins = address_spaces::origins(caller, arguments);
    walk(&caller.body, &mut |statement| {
        let Statement::Instruction(Instruction {
            op: Op::Call(index),
            args,
            ..
        }) = statement
        else {
            return;
        };
        let here = args.iter().map(|&arg| Passed {
            constant: caller.constant(arg),
            origin: origins[arg],
        });
        let all = passed[*index as usize].get_or_insert_with(|| here.clone().collect());
        for (all, here) in all.iter_mut().zip(here) {
            all.constant = all.constant.filter(|_| all.constant == here.constant);
            all.origin = all.origin.or(here.origin);
        }
    });
}

//! Brings a kernel's callees into its own numbering of values, so that one analysis covers all.

use zluda_ptx::ir::{Function, Instruction, Op, Source, Statement, Value, ValueData};

/// Nothing recurses, so its parameters and results each need only one place in memory.
#[derive(Clone, Default)]
pub struct Callee {
    pub params: Vec<Value>,
    pub body: Vec<Statement>,
    pub yields: Vec<Value>,
    /// What callers get for the `yields`.
    pub results: Vec<Value>,
}

/// Each calls only those before it.
pub fn take(function: &mut Function) -> Vec<Callee> {
    let callees = std::mem::take(&mut function.callees).into_iter();
    callees.map(|callee| adopt(function, callee)).collect()
}

fn adopt(kernel: &mut Function, mut function: Function) -> Callee {
    let first = kernel.values.len() as u32;
    function
        .values
        .values()
        .for_each(|&data| _ = kernel.values.push(data));
    renumber(&mut function.body, first);
    let mut callee = Callee::default();
    for statement in function.body {
        match statement {
            Statement::Instruction(Instruction {
                op: Op::Arguments,
                results,
                ..
            }) => callee.params = results.to_vec(),
            Statement::Instruction(Instruction {
                op: Op::Return,
                args,
                ..
            }) => callee.yields = args.to_vec(),
            _ => callee.body.push(statement),
        }
    }
    for &yielded in &callee.yields {
        let (ty, source) = (kernel.ty(yielded), Source::Computed);
        callee
            .results
            .push(kernel.values.push(ValueData { ty, source }));
    }
    callee
}

fn renumber(statements: &mut [Statement], first: u32) {
    let shift = |lists: &mut [&mut [Value]]| {
        for value in lists.iter_mut().flat_map(|list| list.iter_mut()) {
            *value = Value::from_u32(first + value.as_u32());
        }
    };
    for statement in statements {
        use std::slice::from_mut;
        match statement {
            Statement::Instruction(it) => shift(&mut [&mut it.args, &mut it.results]),
            Statement::If(it) => {
                shift(&mut [from_mut(&mut it.condition), &mut it.results]);
                for arm in [&mut it.then, &mut it.otherwise] {
                    shift(&mut [&mut arm.yields]);
                    renumber(&mut arm.body, first);
                }
            }
            Statement::Loop(it) => {
                shift(&mut [&mut it.initial, &mut it.params, &mut it.next]);
                shift(&mut [from_mut(&mut it.repeat), &mut it.yields, &mut it.results]);
                renumber(&mut it.body, first);
            }
        }
    }
}

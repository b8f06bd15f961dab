//! A flat view of how each value comes about, for analyses.

use super::*;

pub enum Flow<'a> {
    Instruction(&'a Instruction),
    /// A value that is one of its inputs, bit for bit: the result of a select, an `If` or a
    /// `Loop`, or a loop's parameter. Threads that agree on `control` take the same one.
    Merge {
        merged: Value,
        inputs: [Value; 2],
        control: Option<Value>,
    },
}

/// In an order in which only a loop's parameters depend on anything later.
pub fn flows(statements: &[Statement]) -> Vec<Flow<'_>> {
    let mut flows = Vec::new();
    collect(statements, &mut flows);
    flows
}

fn collect<'a>(statements: &'a [Statement], flows: &mut Vec<Flow<'a>>) {
    fn merges<'a>(
        merged: &'a [Value],
        x: &'a [Value],
        y: &'a [Value],
        control: Option<Value>,
    ) -> impl Iterator<Item = Flow<'a>> {
        merged
            .iter()
            .zip(x)
            .zip(y)
            .map(move |((&merged, &x), &y)| Flow::Merge {
                merged,
                inputs: [x, y],
                control,
            })
    }
    for statement in statements {
        match statement {
            Statement::Instruction(Instruction {
                op: Op::Select,
                args,
                results,
            }) => {
                flows.extend(merges(results, &args[1..], &args[2..], Some(args[0])));
            }
            Statement::Instruction(instruction) => flows.push(Flow::Instruction(instruction)),
            Statement::If(branch) => {
                collect(&branch.then.body, flows);
                collect(&branch.otherwise.body, flows);
                flows.extend(merges(
                    &branch.results,
                    &branch.then.yields,
                    &branch.otherwise.yields,
                    Some(branch.condition),
                ));
            }
            Statement::Loop(repeated) => {
                flows.extend(merges(
                    &repeated.params,
                    &repeated.initial,
                    &repeated.next,
                    None,
                ));
                collect(&repeated.body, flows);
                flows.extend(merges(
                    &repeated.results,
                    &repeated.yields,
                    &repeated.yields,
                    Some(repeated.repeat),
                ));
            }
        }
    }
}

impl Flow<'_> {
    pub fn results(&self) -> &[Value] {
        match self {
            Flow::Instruction(instruction) => &instruction.results,
            Flow::Merge { merged, .. } => std::slice::from_ref(merged),
        }
    }

    /// Every value that the results depend on directly.
    pub fn sources(&self) -> impl Iterator<Item = Value> {
        let (values, control) = match self {
            Flow::Instruction(instruction) => (&instruction.args[..], None),
            Flow::Merge {
                inputs, control, ..
            } => (&inputs[..], *control),
        };
        values.iter().copied().chain(control)
    }
}

/// A fact about each value. Facts start at their default and only ever rise.
pub type Facts<T> = cranelift_entity::SecondaryMap<Value, T>;

/// Applies `transfer`, which gives the fact for a flow's results, until nothing changes.
pub fn solve<T: Clone + Default + PartialEq>(
    flows: &[Flow],
    transfer: impl Fn(&Flow, &Facts<T>) -> T,
) -> Facts<T> {
    solve_from(Facts::new(), flows, transfer)
}

/// The same, with some facts given.
pub fn solve_from<T: Clone + Default + PartialEq>(
    mut facts: Facts<T>,
    flows: &[Flow],
    transfer: impl Fn(&Flow, &Facts<T>) -> T,
) -> Facts<T> {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for flow in flows {
            let fact = transfer(flow, &facts);
            for &result in flow.results() {
                changed |= std::mem::replace(&mut facts[result], fact.clone()) != fact;
            }
        }
    }
    facts
}

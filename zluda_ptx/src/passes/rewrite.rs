//! Copies a function through a [`Builder`], which simplifies it, letting a pass replace parts.

use crate::{builder::*, ir::*};
use cranelift_entity::SecondaryMap;
use std::cell::RefCell;

/// Values in the signatures belong to the old function, and `Val`s to the new one.
pub trait Pass {
    /// Emits a replacement for an instruction, or gives `None` to keep it.
    fn instruction<'b>(
        &self,
        _b: &'b Builder,
        _old: &Instruction,
        _args: &[Val<'b>],
        _types: &[Type],
    ) -> Option<Vals<'b>> {
        None
    }

    /// Adjusts an `input` on its way to become `merged`: see [`Flow::Merge`](crate::ir::dataflow::Flow).
    fn enter_merge<'b>(&self, _merged: Value, _input: Value, val: Val<'b>) -> Val<'b> {
        val
    }
}

pub struct Unchanged;

impl Pass for Unchanged {}

struct Replace<F>(F);

impl<F: for<'b> Fn(&'b Builder, Op, &[Val<'b>], &[Type]) -> Option<Vals<'b>>> Pass for Replace<F> {
    fn instruction<'b>(
        &self,
        b: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        types: &[Type],
    ) -> Option<Vals<'b>> {
        self.0(b, old.op, args, types)
    }
}

pub fn rewrite(function: &Function, pass: &dyn Pass) -> Function {
    let builder = Builder::default();
    Copier::new(function, &builder, pass).statements(&function.body);
    builder.finish(function.memory)
}

/// Rewrites with a function of each operation, its operands and its results' types.
pub fn replace(
    function: &Function,
    with: impl for<'b> Fn(&'b Builder, Op, &[Val<'b>], &[Type]) -> Option<Vals<'b>>,
) -> Function {
    rewrite(function, &Replace(with))
}

/// The same, for operations with one result.
pub fn replace_values(
    function: &Function,
    with: impl for<'b> Fn(&'b Builder, Op, &[Val<'b>], Type) -> Option<Val<'b>>,
) -> Function {
    replace(function, |b, op, args, types| {
        Some([with(b, op, args, *types.first()?)?][..].into())
    })
}

pub struct Copier<'a> {
    old: &'a Function,
    pub b: &'a Builder,
    pass: &'a dyn Pass,
    copies: RefCell<SecondaryMap<Value, Option<Value>>>,
}

impl<'a> Copier<'a> {
    pub fn new(old: &'a Function, b: &'a Builder, pass: &'a dyn Pass) -> Self {
        Copier {
            old,
            b,
            pass,
            copies: RefCell::default(),
        }
    }

    pub fn get(&self, value: Value) -> Val<'a> {
        match self.old.values[value] {
            ValueData {
                ty,
                source: Source::Constant(bits),
            } => self.b.constant(ty, bits),
            ValueData {
                ty,
                source: Source::Undefined,
            } => self.b.undefined(ty),
            _ => self
                .b
                .val(self.copies.borrow()[value].expect("values are defined before use")),
        }
    }

    pub fn get_all(&self, values: &[Value]) -> Vals<'a> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Sets the copies of values, restoring the type of a merge that the pass changed.
    pub fn set(&self, values: &[Value], vals: &[Val<'a>]) {
        for (&value, val) in values.iter().zip(vals) {
            let copy = val.cast(self.old.ty(value)).value;
            self.copies.borrow_mut()[value] = Some(copy);
        }
    }

    fn merge_inputs(&self, merged: &[Value], inputs: &[Value]) -> Vals<'a> {
        merged
            .iter()
            .zip(inputs)
            .map(|(&merged, &input)| self.pass.enter_merge(merged, input, self.get(input)))
            .collect()
    }

    pub fn statements(&self, statements: &[Statement]) {
        for statement in statements {
            self.statement(statement, &|inner| self.statements(inner));
        }
    }

    /// Copies statements for the threads that are `active`. The others' results are undefined.
    pub fn statements_if(&self, active: Val<'a>, statements: &[Statement]) {
        let defined = statements.iter().flat_map(Statement::results);
        let defined: Vec<_> = defined.copied().collect();
        let results = self.b.branch(active, |taken| {
            if !taken {
                let undefined = |&value| self.b.undefined(self.old.ty(value));
                return defined.iter().map(undefined).collect();
            }
            self.statements(statements);
            self.get_all(&defined)
        });
        self.set(&defined, &results);
    }

    /// Copies a statement, leaving the lists inside it to `inner`.
    pub fn statement(&self, statement: &Statement, inner: &dyn Fn(&[Statement])) {
        let results = match statement {
            Statement::Instruction(instruction) => self.instruction(instruction),
            Statement::If(branch) => self.branch(branch, inner),
            Statement::Loop(repeated) => self.repeat(repeated, inner),
        };
        self.set(statement.results(), &results);
    }

    fn instruction(&self, instruction: &Instruction) -> Vals<'a> {
        let Instruction { op, args, results } = instruction;
        if *op == Op::Select {
            let arms = self.merge_inputs(&[results[0]; 2], &args[1..]);
            return [self.get(args[0]).select(arms[0], arms[1])][..].into();
        }
        let types: smallvec::SmallVec<[Type; 4]> =
            results.iter().map(|&result| self.old.ty(result)).collect();
        let args = self.get_all(args);
        self.pass
            .instruction(self.b, instruction, &args, &types)
            .unwrap_or_else(|| self.b.emit(*op, &args, &types))
    }

    fn branch(&self, branch: &If, inner: &dyn Fn(&[Statement])) -> Vals<'a> {
        let condition = self.get(branch.condition);
        let results = self.b.branch(condition, |taken| {
            let arm = if taken {
                &branch.then
            } else {
                &branch.otherwise
            };
            self.set(&[branch.condition], &[self.b.pred(taken)]);
            inner(&arm.body);
            self.merge_inputs(&branch.results, &arm.yields)
        });
        self.set(&[branch.condition], &[condition]);
        results
    }

    fn repeat(&self, repeated: &Loop, inner: &dyn Fn(&[Statement])) -> Vals<'a> {
        let Loop {
            initial,
            params,
            body,
            repeat,
            next,
            yields,
            results,
        } = repeated;
        let once = self.old.constant(*repeat) == Some(0);
        let changes = |&index: &usize| {
            !once
                && next[index] != params[index]
                && next[index] != initial[index]
                && !self.old.is_undefined(next[index])
        };
        let carried: Vec<_> = (0..params.len()).filter(changes).collect();
        let pick = |values: &[Value]| {
            carried
                .iter()
                .map(|&index| values[index])
                .collect::<Vec<_>>()
        };
        self.set(params, &self.get_all(initial));
        if once {
            inner(body);
            return self.merge_inputs(results, yields);
        }
        let params = pick(params);
        self.b
            .repeat(&self.merge_inputs(&params, &pick(initial)), |copies| {
                self.set(&params, copies);
                inner(body);
                Iteration {
                    repeat: self.get(*repeat),
                    next: self.merge_inputs(&params, &pick(next)),
                    yields: self.merge_inputs(results, yields),
                }
            })
    }
}

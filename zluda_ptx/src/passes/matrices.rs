//! Expands the matrix operations that the target lacks.

use super::{rewrite::*, uniformity};
use crate::{
    MatrixSupport, Target,
    builder::*,
    ir::{dataflow::Facts, *},
    math::matrix::{primitive, rows},
};
use rustc_hash::FxHashSet;

/// Past this many products, the time to compile them matters more than the time to run them.
const MOST_UNROLLED: usize = 128;

pub fn expand(function: Function, target: &Target) -> Function {
    if !function.contains(|op| matches!(op, Op::Matrix(_))) {
        return function;
    }
    let mut expansion = Expansion {
        support: target.matrices,
        apart: FxHashSet::default(),
        is_compact: false,
    };
    let threads = target.block.map(|block| block.iter().product::<u32>());
    if !target.warps || threads.is_some_and(|threads| threads % 32 != 0) {
        expansion.support = MatrixSupport::default();
    }
    if expansion.support.needs_all_warps && threads != Some(32) {
        let varies = uniformity::varying(&function);
        (function.body.iter()).for_each(|it| expansion.find_apart(it, &varies, false));
    }
    let mut products = 0;
    walk(&function.body, &mut |statement| {
        if let Statement::Instruction(instruction) = statement
            && let Op::Matrix(op @ Matrix::Multiply(_)) = instruction.op
        {
            products += usize::from(!expansion.support_for(instruction).has(op));
        }
    });
    // Shuffles through memory are long.
    expansion.is_compact = !target.warps || products > MOST_UNROLLED;
    rewrite(&function, &expansion)
}

/// Writes the loads of tiles from some offsets as plain loads, in a specialised function whose target
/// has `narrow_accesses`.
pub fn expand_tile_loads(function: &Function, is_chosen: &dyn Fn(Value) -> bool) -> Function {
    struct Chosen<'a>(&'a dyn Fn(Value) -> bool);
    impl Pass for Chosen<'_> {
        fn instruction<'b>(
            &self,
            _: &'b Builder,
            old: &Instruction,
            args: &[Val<'b>],
            types: &[Type],
        ) -> Option<Vals<'b>> {
            let Op::Matrix(Matrix::LoadTiles { transposed }) = old.op else {
                return None;
            };
            self.0(old.args[0]).then(|| rows::load(args[0], types.len(), transposed))
        }
    }
    rewrite(function, &Chosen(is_chosen))
}

struct Expansion {
    support: MatrixSupport,
    /// The results of what some warps may do without the others, if that matters.
    apart: FxHashSet<Value>,
    is_compact: bool,
}

impl Expansion {
    fn find_apart(&mut self, statement: &Statement, varies: &Facts<bool>, is_apart: bool) {
        let condition = match statement {
            Statement::Instruction(instruction) => {
                return self
                    .apart
                    .extend(instruction.results.first().filter(|_| is_apart));
            }
            Statement::If(branch) => branch.condition,
            Statement::Loop(repeated) => repeated.repeat,
        };
        for child in statement.children() {
            self.find_apart(child, varies, is_apart || varies[condition]);
        }
    }

    fn support_for(&self, instruction: &Instruction) -> MatrixSupport {
        match self.apart.contains(&instruction.results[0]) {
            true => MatrixSupport::default(),
            false => self.support,
        }
    }
}

impl Pass for Expansion {
    fn instruction<'b>(
        &self,
        _: &'b Builder,
        old: &Instruction,
        args: &[Val<'b>],
        types: &[Type],
    ) -> Option<Vals<'b>> {
        let Op::Matrix(op) = old.op else { return None };
        let support = self.support_for(old);
        (!support.has(op)).then(|| match op {
            Matrix::Multiply(factors) => primitive::expand(factors, args, support, self.is_compact),
            Matrix::LoadTiles { transposed } => rows::load(args[0], types.len(), transposed),
        })
    }
}

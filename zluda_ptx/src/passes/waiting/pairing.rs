//! Joins the barriers in the two arms of a branch that parts a block's threads.
//!
//! Any barrier meets any other. So `if c { a; barrier; b } else { x; barrier; y }` is `a` or `x`, one
//! barrier, and then `b` or `y`, which can run in step.

use super::barriers;
use crate::passes::{rewrite::*, simplify, uniformity};
use crate::{builder::*, ir::dataflow::Facts, ir::*};

/// Each round takes the innermost branches.
const MOST_ROUNDS: usize = 4;

/// Gives a function in which threads meet at no different barriers, if this is enough for that.
pub fn pair(function: &Function) -> Option<Function> {
    let rounds = std::iter::successors(round(function), round);
    rounds
        .take(MOST_ROUNDS)
        .find(|it| !barriers::may_differ(it))
}

fn round(function: &Function) -> Option<Function> {
    let builder = Builder::default();
    let pairing = Pairing {
        copier: Copier::new(function, &builder, &Unchanged),
        varies: uniformity::varying(function),
    };
    let mut has_pairs = false;
    walk(&function.body, &mut |it| {
        has_pairs |= pairing.paired(it).is_some()
    });
    has_pairs.then(|| pairing.list(&function.body))?;
    Some(simplify(builder.finish(function.memory)))
}

struct Pairing<'a> {
    copier: Copier<'a>,
    varies: Facts<bool>,
}

fn is_barrier(statement: &Statement) -> bool {
    matches!(statement, Statement::Instruction(it) if it.op == Op::Barrier)
}

/// How many barriers every thread passes in the arm, if they are all plain and none is nested.
fn count(arm: &Arm) -> Option<usize> {
    let mut waiting = arm.body.iter().filter(|it| it.contains(Op::is_barrier));
    waiting.try_fold(0, |count, it| is_barrier(it).then_some(count + 1))
}

impl Pairing<'_> {
    fn paired<'s>(&self, statement: &'s Statement) -> Option<&'s If> {
        match statement {
            Statement::If(branch) if self.varies[branch.condition] => {
                let barriers = count(&branch.then).filter(|&count| count > 0)?;
                (count(&branch.otherwise) == Some(barriers)).then_some(branch)
            }
            _ => None,
        }
    }

    fn list(&self, statements: &[Statement]) {
        for statement in statements {
            match self.paired(statement) {
                Some(branch) => self.interleave(branch),
                None => self.copier.statement(statement, &|inner| self.list(inner)),
            }
        }
    }

    fn interleave(&self, branch: &If) {
        let (copier, arms) = (&self.copier, [&branch.then, &branch.otherwise]);
        let condition = copier.get(branch.condition);
        let [these, those] = arms.map(|arm| arm.body.split(is_barrier));
        for (index, (this, that)) in these.zip(those).enumerate() {
            if index > 0 {
                copier.b.effect(Op::Barrier, &[]);
            }
            copier.statements_if(condition, this);
            copier.statements_if(!condition, that);
        }
        let [these, those] = arms.map(|arm| copier.get_all(&arm.yields));
        let merged = these
            .into_iter()
            .zip(those)
            .map(|(x, y)| condition.select(x, y));
        copier.set(&branch.results, &merged.collect::<Vals>());
    }
}

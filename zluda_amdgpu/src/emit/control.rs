//! Branches and loops.
//!
//! LLVM never copies a convergent operation, and a wave visits each block once per turn of the
//! loop around it, with every lane that comes that way. So lanes meet where the IR says, provided
//! that the loops around such operations stay the loops that they are.

use super::Emitter;
use rustc_hash::FxHashSet;
use zluda_llvm::{Odds, Operand};
use zluda_ptx::ir::{Arm, Binary, If, Instruction, Loop, Op, Statement, Value};

impl Emitter<'_> {
    /// Says whether any of them needs the lanes to have met.
    pub(super) fn statements(&mut self, statements: &[Statement]) -> bool {
        let mut meets = false;
        for statement in statements {
            meets |= match statement {
                Statement::Instruction(instruction) => {
                    self.instruction(instruction);
                    instruction.op.needs_whole_warp() || instruction.op.is_barrier()
                }
                Statement::If(branch) => self.branch(branch),
                Statement::Loop(repeated) => self.repeat(repeated),
            };
        }
        meets
    }

    fn branch(&mut self, branch: &If) -> bool {
        let [then, otherwise, end] = [(); 3].map(|()| self.b.label());
        let condition = self.get(branch.condition);
        self.b.branch(condition, Odds::Unknown, then, otherwise);
        let mut meets = false;
        let mut arm = |label, arm: &Arm| {
            self.b.begin(label);
            meets |= self.statements(&arm.body);
            self.b.jump(end);
            let yields = arm.yields.iter().zip(&branch.results);
            let yields = yields.map(|(&value, &result)| self.input(value, result));
            (Vec::from_iter(yields), self.b.current())
        };
        let ((x, x_end), (y, y_end)) = (arm(then, &branch.then), arm(otherwise, &branch.otherwise));
        self.b.begin(end);
        for (&result, (x, y)) in branch.results.iter().zip(x.into_iter().zip(y)) {
            let merged = self.b.phi([(x, x_end), (y, y_end)]);
            self.set_all(&[result], [merged]);
        }
        meets
    }

    fn input(&self, value: Value, merged: Value) -> Operand {
        let stand_in = self
            .stand_ins
            .get(&merged)
            .filter(|_| self.function.is_undefined(value));
        stand_in.copied().unwrap_or_else(|| self.get(value))
    }

    /// Lanes that leave a loop early have no next values. If theirs are the ones that the others
    /// get, or failing that the current ones, counters stay counters and nothing needs copying.
    fn choose_stand_ins(&mut self, param: Value, next: Value) {
        let (mut merges, mut pending, mut inputs) = (FxHashSet::default(), vec![next], Vec::new());
        while let Some(value) = pending.pop() {
            match self.choices.get(&value) {
                Some(choices) if merges.insert(value) => pending.extend(choices),
                None if !self.function.is_undefined(value) => inputs.push(value),
                _ => {}
            }
        }
        let mut stand_in = self.get(param);
        if let [only] = inputs[..]
            && let Some(Instruction { op, args, .. }) = self.definitions.get(&only)
            && *op == Op::Binary(Binary::Add)
            && args.iter().all(|&it| self.is_available(it))
        {
            stand_in = self.b.binary("add", self.get(args[0]), self.get(args[1]));
        }
        self.stand_ins
            .extend(merges.into_iter().map(|merge| (merge, stand_in)));
    }

    fn is_available(&self, value: Value) -> bool {
        self.function.constant(value).is_some() || self.values.contains_key(&value)
    }

    fn repeat(&mut self, repeated: &Loop) -> bool {
        let [header, body, latch, end] = [(); 4].map(|()| self.b.label());
        let before = self.b.current();
        self.b.jump(header);

        // The header is written last, when its inputs are known.
        let types: Vec<_> = repeated.params.iter().map(|&it| self.ty(it)).collect();
        let params: Vec<_> = types.into_iter().map(|ty| self.b.register(ty)).collect();
        self.set_all(&repeated.params, params.iter().copied());
        self.b.begin(body);
        for (&param, &next) in repeated.params.iter().zip(&repeated.next) {
            self.choose_stand_ins(param, next);
        }
        let meets = self.statements(&repeated.body);
        self.b.jump(latch);
        self.b.begin(latch);
        self.anchor_if(meets);
        let again = self.get(repeated.repeat);
        self.b.branch(again, Odds::Unknown, header, end);

        self.b.begin(header);
        let (initial, next) = (
            self.get_all(&repeated.initial),
            self.get_all(&repeated.next),
        );
        for (param, (initial, next)) in params.into_iter().zip(initial.into_iter().zip(next)) {
            let phi = format_args!(
                "phi {} [{initial:#}, %{before}], [{next:#}, %{latch}]",
                param.ty
            );
            self.b.define(param, phi);
        }
        self.anchor_if(meets);
        self.b.jump(body);

        self.b.begin(end);
        self.set_all(&repeated.results, self.get_all(&repeated.yields));
        meets
    }

    /// A convergent call that takes no instruction. In a header it keeps an inner loop from merging
    /// with this one, and in a latch it keeps the loop's last branches from moving out of it.
    fn anchor_if(&mut self, needed: bool) {
        if needed {
            self.b.void_intrinsic("amdgcn.wave.barrier", &[]);
        }
    }

    /// Gives `rare()` where the condition holds, and `usual()` elsewhere.
    pub(super) fn seldom(
        &mut self,
        condition: Operand,
        rare: impl FnOnce(&mut Self) -> Operand,
        usual: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let [yes, no, end] = [(); 3].map(|()| self.b.label());
        self.b.branch(condition, Odds::Unlikely, yes, no);
        self.b.begin(yes);
        let rare = (rare(self), self.b.current());
        self.b.jump(end);
        self.b.begin(no);
        let usual = (usual(self), self.b.current());
        self.b.jump(end);
        self.b.begin(end);
        self.b.phi([rare, usual])
    }
}

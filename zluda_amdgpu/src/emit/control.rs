//! Branches and loops.
//!
//! LLVM never copies a convergent operation, and a wave visits each block once per turn of the
//! loop around it, with every lane that comes that way. So lanes meet where the IR says, provided
//! that the loops around such operations stay the loops that they are.

use super::Emitter;
use zluda_llvm::{Label, Odds, Operand};
use zluda_ptx::ir::{Arm, If, Loop, Statement};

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
        let [(x, x_end), (y, y_end)] = [(then, &branch.then), (otherwise, &branch.otherwise)].map(
            |(label, arm): (Label, &Arm)| {
                self.b.begin(label);
                meets |= self.statements(&arm.body);
                self.b.jump(end);
                (self.get_all(&arm.yields), self.b.current())
            },
        );
        self.b.begin(end);
        for (&result, (x, y)) in branch.results.iter().zip(x.into_iter().zip(y)) {
            let merged = self.b.phi([(x, x_end), (y, y_end)]);
            self.set_all(&[result], [merged]);
        }
        meets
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

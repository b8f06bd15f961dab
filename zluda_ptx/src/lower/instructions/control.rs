//! Branches, barriers and fences.

use super::*;
use syntax::Local;

impl Lowerer<'_> {
    pub(super) fn transfer_control(&mut self) -> Result<()> {
        self.flag("uni");
        let syntax::Instruction {
            opcode, operands, ..
        } = self.instruction();
        match (*opcode, &operands[..]) {
            ("bra", [Operand::Name(label)]) => self.graph.leave(Exit::Jump(self.label(label)?)),
            ("brx", [index, Operand::Name(table)]) if self.flag("idx") => {
                let Some(Local::Targets(labels)) = self.resolve(table) else {
                    return self.invalid("expected branch targets");
                };
                let targets: Vec<_> = labels
                    .iter()
                    .map(|label| self.label(label))
                    .collect::<Result<_>>()?;
                let index = self.read(index, Scalar::U32)?;
                self.graph.switch(index, &targets);
            }
            ("ret", []) => self.graph.leave(Exit::Jump(self.frame().exit)),
            ("exit", []) => self.graph.leave(Exit::Jump(self.finish)),
            ("trap" | "brkpt", []) => {
                // Only our own `__assertfail` names a fault.
                let fault = self.take().unwrap_or(Fault::Trap);
                self.trap(fault);
            }
            _ => return self.invalid("wrong operands"),
        }
        Ok(())
    }

    pub(super) fn synchronize(&mut self) -> Result<()> {
        self.flag("cta");
        self.flag("aligned");
        if self.flag("warp") && self.flag("sync") {
            let members = self.read(&self.operands::<1>()?[0], Scalar::B32)?;
            self.meet(Collective::Barrier, members, &[]);
            return Ok(());
        }
        // Each block is a cluster of its own, whose threads all wait after they arrive.
        if self.flag("cluster") {
            self.take_any(&["release", "relaxed", "acquire"]);
            if self.require_any(&["arrive", "wait"])? == "wait" {
                self.barrier();
            }
            return Ok(());
        }
        // With no thread count every barrier involves the whole block, whatever its number.
        match (
            self.require_any(&["sync", "red"])?,
            &self.instruction().operands[..],
        ) {
            ("sync", [_]) => self.barrier(),
            ("red", [_, _, vote]) => {
                let (reduction, ty) =
                    (self.require_any(&["popc", "and", "or"])?, self.take_type()?);
                if (reduction == "popc") != (ty == Scalar::U32)
                    || !matches!(ty, Scalar::U32 | Scalar::Pred)
                {
                    return self.invalid("the type does not suit the reduction");
                }
                let vote = self.read(vote, Scalar::Pred)?;
                let result = match reduction {
                    "popc" => self.barrier_count(vote),
                    "or" => self.barrier_count(vote).differs(0),
                    _ => self.barrier_count(!vote).equals(0),
                };
                self.result(ty, result)?;
            }
            _ => return self.unsupported(),
        }
        Ok(())
    }

    pub(super) fn take_scope(&mut self) -> Option<Scope> {
        self.take_with(|text| match text {
            "cta" | "cluster" => Some(Scope::Block),
            "gpu" | "gl" => Some(Scope::Device),
            "sys" => Some(Scope::System),
            _ => None,
        })
    }

    pub(super) fn fence(&mut self) -> Result<()> {
        self.take_any(&["sc", "acq_rel", "acquire", "release"]);
        let Some(scope) = self.take_scope() else {
            return self.unsupported();
        };
        self.b.effect(Op::Fence(scope), &[]);
        Ok(())
    }
}

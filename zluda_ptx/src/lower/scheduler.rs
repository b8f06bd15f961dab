//! The general way to wait, for kernels whose threads cannot simply run in step.
//!
//! The kernel becomes one loop that the whole block runs together. A thread that reaches a
//! barrier, a warp operation or a poll of memory notes where and why it stopped, and returns to
//! the top. There the operations happen, and the threads that may go on are resumed.

use super::{
    instructions::{Collective, lanes_with_equal},
    *,
};

pub struct Scheduler {
    /// Whether threads stop at polls and warp operations too.
    preemptive: bool,
    /// Whether any barrier counts votes.
    counts: bool,
    top: BlockId,
    resumptions: Vec<BlockId>,
    collectives: Vec<Collective>,
    /// An index into `resumptions`.
    position: Var,
    reason: Var,
    /// What a thread brings to a warp operation, or in the first operand to a barrier.
    members: Var,
    operands: [Var; 3],
    /// What it takes away.
    value: Var,
    flag: Var,
}

/// The reasons to stop. Each of `collectives` is one more, counted from the last.
const READY: i64 = 0;
const FINISHED: i64 = 1;
const BARRIER: i64 = 2;
const COLLECTIVE: i64 = 3;

impl Scheduler {
    pub fn new(graph: &mut Graph, waiting: Waiting) -> Option<Self> {
        if waiting == Waiting::InStep {
            return None;
        }
        let [position, reason, members, value, operands @ ..] =
            [Type::I32; 7].map(|ty| graph.vars.push(ty));
        let mut scheduler = Scheduler {
            preemptive: waiting == Waiting::Polls,
            counts: false,
            top: graph.new_block(),
            resumptions: Vec::new(),
            collectives: Vec::new(),
            position,
            reason,
            members,
            operands,
            value,
            flag: graph.vars.push(Type::Pred),
        };
        scheduler.stop(graph, READY);
        Some(scheduler)
    }

    fn stop(&mut self, graph: &mut Graph, reason: i64) {
        graph.write(
            self.position,
            graph.builder.i32(self.resumptions.len() as u32),
        );
        graph.write(self.reason, graph.builder.i32(reason as u32));
        graph.leave(Exit::Jump(self.top));
        self.resumptions.push(graph.current);
    }

    /// Ends the threads in the current block, and fills in the top of the loop.
    pub fn finish(self, graph: &mut Graph) {
        let b = graph.builder;
        graph.write(self.reason, b.i32(FINISHED as u32));
        graph.close(Exit::Jump(self.top), self.top);

        let (reason, members) = (graph.read(self.reason), graph.read(self.members));
        let operands = self.operands.map(|var| graph.read(var));
        let (alive, at_barrier) = (reason.differs(FINISHED), reason.equals(BARRIER));
        let living = alive.barrier_count();
        let mut value = if self.counts {
            (at_barrier & operands[0].differs(0)).barrier_count()
        } else {
            b.undefined(Type::I32)
        };
        let mut flag = b.undefined(Type::Pred);
        let mut runs = alive;
        if self.preemptive {
            runs = reason.equals(READY) | at_barrier & at_barrier.barrier_count().equals(living);
        }
        if !self.collectives.is_empty() {
            let in_collective = reason.at_least(COLLECTIVE);
            let present =
                lanes_with_equal(reason) & lanes_with_equal(in_collective.select(members, 0));
            runs = runs | in_collective & (members & alive.ballot() & !present).equals(0);
        }
        for (number, collective) in (COLLECTIVE..).zip(&self.collectives) {
            let wanted = reason.equals(number);
            let results = b.branch((wanted & runs).ballot().differs(0), |happens| {
                let own = operands.map(|operand| wanted.select(operand, 0));
                let (new_value, new_flag) = if happens {
                    collective.apply(alive, wanted.select(members, 0), &own)
                } else {
                    (value, flag)
                };
                [
                    wanted.select(new_value, value),
                    wanted.select(new_flag, flag),
                ][..]
                    .into()
            });
            (value, flag) = (results[0], results[1]);
        }
        graph.write(self.value, value);
        graph.write(self.flag, flag);

        let (done, next) = (
            graph.new_block(),
            runs.select(graph.read(self.position) + 1, 0),
        );
        graph.jump_if(living.equals(0), done);
        graph.switch(next, &[&[self.top], &self.resumptions[..]].concat());
    }
}

/// Each of these may start a new block, so other operands are read afterwards.
impl<'a> Lowerer<'a> {
    pub(super) fn barrier(&mut self) {
        match &mut self.scheduler {
            Some(scheduler) => scheduler.stop(&mut self.graph, BARRIER),
            None => self.b.effect(Op::Barrier, &[]),
        }
    }

    pub(super) fn barrier_count(&mut self, vote: Val<'a>) -> Val<'a> {
        let Some(scheduler) = &mut self.scheduler else {
            return vote.barrier_count();
        };
        scheduler.counts = true;
        self.graph.write(scheduler.operands[0], vote.low());
        scheduler.stop(&mut self.graph, BARRIER);
        self.graph.read(scheduler.value)
    }

    /// Does a warp operation together with the lanes in `members`.
    pub(super) fn meet(
        &mut self,
        collective: Collective,
        members: Val<'a>,
        operands: &[Val<'a>],
    ) -> (Val<'a>, Val<'a>) {
        let Some(scheduler) = self
            .scheduler
            .as_mut()
            .filter(|scheduler| scheduler.preemptive)
        else {
            return collective.apply(self.b.pred(true), members, operands);
        };
        let known = scheduler
            .collectives
            .iter()
            .position(|&known| known == collective);
        let index = known.unwrap_or_else(|| {
            scheduler.collectives.push(collective);
            scheduler.collectives.len() - 1
        });
        self.graph.write(scheduler.members, members);
        scheduler
            .operands
            .iter()
            .zip(operands)
            .for_each(|(&var, &operand)| self.graph.write(var, operand));
        scheduler.stop(&mut self.graph, COLLECTIVE + index as i64);
        (
            self.graph.read(scheduler.value),
            self.graph.read(scheduler.flag),
        )
    }

    /// Lets other threads run before an access that may be waiting for them.
    pub(super) fn before_poll(&mut self) {
        if let Some(scheduler) = self
            .scheduler
            .as_mut()
            .filter(|scheduler| scheduler.preemptive)
        {
            scheduler.stop(&mut self.graph, READY);
        }
    }
}

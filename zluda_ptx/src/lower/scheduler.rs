//! The general way to wait, for kernels whose threads cannot simply run in step.
//!
//! The kernel becomes one loop that the whole block runs together. A thread that reaches a
//! barrier, a warp operation or a poll of memory notes where it stopped and returns to the top,
//! where the threads that may go on are picked and resumed.

use super::{instructions::lanes_with_equal, *};

pub struct Scheduler {
    /// Whether threads stop at polls and warp operations too.
    preemptive: bool,
    top: BlockId,
    resumptions: Vec<BlockId>,
    /// An index into `resumptions`.
    position: Var,
    reason: Var,
    /// At a warp operation: its member mask, and a number that its members share.
    members: Var,
    meeting: Var,
    /// At a barrier that counts: the thread's predicate, and afterwards the count.
    vote: Var,
    votes: Var,
    counts: bool,
}

#[derive(Clone, Copy)]
enum Reason {
    Ready,
    Warp,
    Barrier,
    Finished,
}

impl Scheduler {
    pub fn new(graph: &mut Graph, waiting: Waiting) -> Option<Self> {
        if waiting == Waiting::InStep {
            return None;
        }
        let [position, reason, members, meeting, votes] =
            [Type::I32; 5].map(|ty| graph.vars.push(ty));
        let (top, vote) = (graph.new_block(), graph.vars.push(Type::Pred));
        let preemptive = waiting == Waiting::Polls;
        let mut scheduler = Scheduler {
            preemptive,
            top,
            resumptions: Vec::new(),
            position,
            reason,
            members,
            meeting,
            vote,
            votes,
            counts: false,
        };
        scheduler.stop(graph, Reason::Ready);
        Some(scheduler)
    }

    fn stop(&mut self, graph: &mut Graph, reason: Reason) {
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
        graph.write(self.reason, b.i32(Reason::Finished as u32));
        graph.close(Exit::Jump(self.top), self.top);

        let reason = graph.read(self.reason);
        let is = |wanted: Reason| reason.equals(wanted as i64);
        let alive = !is(Reason::Finished);
        let voters = alive.barrier_count();
        if self.counts {
            let votes = (alive & graph.read(self.vote)).barrier_count();
            graph.write(self.votes, votes);
        }
        let mut runs = alive;
        if self.preemptive {
            let all_at_barrier = is(Reason::Barrier).barrier_count().equals(voters);
            let members = graph.read(self.members);
            let meeting = is(Reason::Warp).select(graph.read(self.meeting), -1);
            let present =
                lanes_with_equal(meeting) & lanes_with_equal(is(Reason::Warp).select(members, 0));
            let absent = members & alive.ballot() & !present;
            runs = is(Reason::Ready) | is(Reason::Warp) & absent.equals(0) | alive & all_at_barrier;
        }
        let (done, position) = (graph.new_block(), graph.vars.push(Type::I32));
        let next = runs.select(graph.read(self.position) + 1, 0);
        graph.write(position, next);
        graph.jump_if(voters.equals(0), done);
        let next = graph.read(position);
        graph.switch(next, &[&[self.top], &self.resumptions[..]].concat());
    }
}

/// Each of these may start a new block, so operands are read afterwards or passed in.
impl<'a> Lowerer<'a> {
    pub(super) fn barrier(&mut self) {
        match &mut self.scheduler {
            Some(scheduler) => scheduler.stop(&mut self.graph, Reason::Barrier),
            None => self.b.effect(Op::Barrier, &[]),
        }
    }

    pub(super) fn barrier_count(&mut self, vote: Val<'a>) -> Val<'a> {
        let Some(scheduler) = &mut self.scheduler else {
            return vote.barrier_count();
        };
        scheduler.counts = true;
        self.graph.write(scheduler.vote, vote);
        scheduler.stop(&mut self.graph, Reason::Barrier);
        self.graph.read(scheduler.votes)
    }

    /// Waits for the lanes in `members` to reach this instruction, or with `anywhere`, any
    /// instruction that says so too.
    pub(super) fn gather_warp(&mut self, members: Val<'a>, anywhere: bool) {
        if let Some(scheduler) = self
            .scheduler
            .as_mut()
            .filter(|scheduler| scheduler.preemptive)
        {
            self.graph.write(scheduler.members, members);
            self.graph.write(
                scheduler.meeting,
                self.b.i32(if anywhere {
                    0
                } else {
                    scheduler.resumptions.len() as u32
                }),
            );
            scheduler.stop(&mut self.graph, Reason::Warp);
        }
    }

    /// Lets other threads run before an access that may be waiting for them.
    pub(super) fn before_poll(&mut self) {
        if let Some(scheduler) = self
            .scheduler
            .as_mut()
            .filter(|scheduler| scheduler.preemptive)
        {
            scheduler.stop(&mut self.graph, Reason::Ready);
        }
    }
}

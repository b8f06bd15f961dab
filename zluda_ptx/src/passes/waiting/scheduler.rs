//! The general way to wait.
//!
//! The code becomes one loop that all threads run together. A thread that must wait at a barrier,
//! for other lanes or for memory notes where and why it stopped, and returns to the top. There
//! the operations happen, and the threads that may go on are resumed.
//!
//! That loop can be entered anywhere, which makes it slow. So code without barriers first runs in
//! a copy that is nested as it was, and only threads that must stop there go on in the loop.

use super::collectives::lanes_with_equal;
use crate::{
    builder::{Val, Vals},
    flow::{BlockId, Exit, Graph, Var},
    ir::*,
};

pub struct Scheduler {
    /// Whether threads stop anywhere but at barriers.
    is_preemptive: bool,
    /// Whether any thread waits for memory, which another warp may write.
    has_spins: bool,
    has_barriers: bool,
    /// Whether any barrier counts votes.
    counts: bool,
    top: BlockId,
    resumptions: Vec<BlockId>,
    /// The blocks that jump to the top, each with its index into `resumptions` unless it finishes.
    stops: Vec<(BlockId, Option<usize>)>,
    collectives: Vec<Collective>,
    /// An index into `resumptions`.
    position: Var,
    reason: Var,
    /// What a thread brings to a meeting, or in the first of these to a barrier.
    operands: [Var; 4],
    /// What it takes away.
    value: Var,
    flag: Var,
    /// The lanes that had not finished when the loop last began.
    living_lanes: Var,
    /// The block that began with the last [`Collective::Converge`].
    converged: Option<BlockId>,
    /// While the first copy is being made, how many stops it has had.
    first_copy: Option<usize>,
}

/// The reasons to stop. Each of `collectives` is one more, counted from the last.
const READY: i64 = 0;
const FINISHED: i64 = 1;
const BARRIER: i64 = 2;
const COLLECTIVE: i64 = 3;

/// How many rounds a loop may spin in the first copy, where it holds up the lanes outside it.
const PATIENCE: u32 = 256;
/// The same for a loop with atomics. It is mostly a lock, which one of those lanes may hold.
const PATIENCE_WITH_ATOMICS: u32 = 8;

impl Scheduler {
    pub fn new(graph: &mut Graph, is_preemptive: bool) -> Self {
        let [position, reason, value, living_lanes, operands @ ..] =
            [Type::I32; 8].map(|ty| graph.vars.push(ty));
        Scheduler {
            is_preemptive,
            has_spins: false,
            has_barriers: false,
            counts: false,
            top: graph.new_block(),
            resumptions: Vec::new(),
            stops: Vec::new(),
            collectives: Vec::new(),
            position,
            reason,
            operands,
            value,
            flag: graph.vars.push(Type::Pred),
            living_lanes,
            converged: None,
            first_copy: None,
        }
    }

    /// Sends all threads to the top, from where they go on with what follows.
    pub fn begin(&mut self, graph: &mut Graph) {
        self.stop(graph, READY, &[]);
    }

    /// Takes the place of `begin`. The same code must come before and after `end_first_copy`.
    pub fn begin_first_copy(&mut self, graph: &mut Graph) {
        graph.write(self.living_lanes, graph.builder.pred(true).ballot());
        self.first_copy = Some(0);
    }

    pub fn end_first_copy(&mut self, graph: &mut Graph) {
        self.first_copy = None;
        graph.write(self.reason, graph.builder.i32(FINISHED as u32));
        self.stops.push((graph.current, None));
        graph.leave(Exit::Jump(self.top));
    }

    fn stop<'b>(&mut self, graph: &mut Graph<'b>, reason: i64, operands: &[Val<'b>]) {
        for (&var, &operand) in self.operands.iter().zip(operands) {
            graph.write(var, operand.low());
        }
        let position = self.first_copy.unwrap_or(self.resumptions.len());
        graph.write(self.position, graph.builder.i32(position as u32));
        graph.write(self.reason, graph.builder.i32(reason as u32));
        self.stops.push((graph.current, Some(position)));
        graph.leave(Exit::Jump(self.top));
        match &mut self.first_copy {
            Some(stops) => *stops += 1,
            None => self.resumptions.push(graph.current),
        }
    }

    /// Call it before a loop that spins. In the first copy it gives the rounds that are left.
    pub fn enter_spin(&self, graph: &mut Graph, has_atomics: bool) -> Option<Var> {
        self.first_copy?;
        let rounds = if has_atomics {
            PATIENCE_WITH_ATOMICS
        } else {
            PATIENCE
        };
        let patience = graph.vars.push(Type::I32);
        graph.write(patience, graph.builder.i32(rounds));
        Some(patience)
    }

    /// Lets the other threads run, or goes straight to `again` while patience lasts.
    pub fn pause(&mut self, graph: &mut Graph, patience: Option<Var>, again: BlockId) {
        self.has_spins = true;
        if let Some(patience) = patience {
            let left = graph.read(patience) - 1;
            graph.write(patience, left);
            graph.jump_if(left.above(0), again);
        }
        self.stop(graph, READY, &[]);
    }

    /// Gives the count of votes, if there is a vote.
    pub fn barrier<'b>(&mut self, graph: &mut Graph<'b>, vote: Option<Val<'b>>) -> Vals<'b> {
        self.has_barriers = true;
        self.counts |= vote.is_some();
        self.stop(graph, BARRIER, vote.as_slice());
        vote.iter().map(|_| graph.read(self.value)).collect()
    }

    /// Does an [`Op::Meet`]: at once if the members are all here, and otherwise at the top.
    pub fn meet<'b>(
        &mut self,
        graph: &mut Graph<'b>,
        collective: Collective,
        args: &[Val<'b>],
    ) -> Vals<'b> {
        let b = graph.builder;
        if collective == Collective::Converge && self.converged == Some(graph.current) {
            return [b.undefined(Type::I32), b.undefined(Type::Pred)][..].into();
        }
        let absent = args[0] & graph.read(self.living_lanes) & !b.pred(true).ballot();
        let vars = [Type::I32; 4].map(|ty| graph.vars.push(ty));
        vars.iter()
            .zip(args)
            .for_each(|(&var, &arg)| graph.write(var, arg));
        let args = |graph: &mut Graph<'b>| -> Vals<'b> {
            let read = |(&var, &arg): (&Var, &Val<'b>)| {
                if arg.is_computed() {
                    graph.read(var)
                } else {
                    arg
                }
            };
            vars.iter().zip(args).map(read).collect()
        };
        let (incomplete, met) = (graph.new_block(), graph.new_block());
        graph.jump_if(absent.differs(0), incomplete);

        let here = args(graph);
        let (value, flag) = collective.apply(b.pred(true), here[0], &here[1..]);
        graph.write(self.value, value);
        graph.write(self.flag, flag);
        graph.close(Exit::Jump(met), incomplete);

        if !self.collectives.contains(&collective) {
            self.collectives.push(collective);
        }
        let number = self
            .collectives
            .iter()
            .take_while(|&&known| known != collective)
            .count();
        let brought = args(graph);
        self.stop(graph, COLLECTIVE + number as i64, &brought);
        graph.fall_into(met);
        self.converged = (collective == Collective::Converge).then_some(met);
        [graph.read(self.value), graph.read(self.flag)][..].into()
    }

    /// Ends the threads in the current block, fills in the top of the loop, and goes on after it.
    pub fn finish(&mut self, graph: &mut Graph) {
        let b = graph.builder;
        graph.write(self.reason, b.i32(FINISHED as u32));
        self.stops.push((graph.current, None));
        graph.close(Exit::Jump(self.top), self.top);

        let reason = graph.read(self.reason);
        let operands = self.operands.map(|var| graph.read(var));
        let (alive, at_barrier) = (reason.differs(FINISHED), reason.equals(BARRIER));
        let living = match (self.has_barriers, self.has_spins) {
            (true, _) => alive.barrier_count(),
            (false, true) => b.op(Op::TakeTurns, &[alive], Type::I32),
            (false, false) => alive.ballot(),
        };
        let mut value = b.undefined(Type::I32);
        if self.counts {
            value = (at_barrier & operands[0].differs(0)).barrier_count();
        }
        let mut runs = if self.is_preemptive {
            reason.equals(READY)
        } else {
            alive
        };
        if self.is_preemptive && self.has_barriers {
            runs = runs | at_barrier & at_barrier.barrier_count().equals(living);
        }
        if !self.collectives.is_empty() {
            graph.write(self.living_lanes, alive.ballot());
            let outcome = b.branch(
                reason.at_least(COLLECTIVE).ballot().differs(0),
                |any| match any {
                    true => self.hold_meetings(reason, operands, value),
                    false => [b.pred(false), value, b.undefined(Type::Pred)][..].into(),
                },
            );
            (runs, value) = (runs | outcome[0], outcome[1]);
            graph.write(self.flag, outcome[2]);
        }
        graph.write(self.value, value);

        let (done, resumed) = (graph.new_block(), graph.vars.push(Type::I32));
        let next = runs.select(graph.read(self.position) + 1, 0);
        graph.write(resumed, next);
        graph.jump_if(living.equals(0), done);
        let next = graph.read(resumed);
        graph.switch(next, &[&[self.top], &self.resumptions[..]].concat());
        graph.current = done;
    }

    /// For the finished graph: a thread that stops gives up those of `vars` that it will not read.
    pub fn forget_dead(&self, graph: &mut Graph, vars: &[Var]) {
        let end = |position: Option<usize>| position.map_or(self.top, |at| self.resumptions[at]);
        let detours = self
            .stops
            .iter()
            .map(|&(block, position)| (block, end(position)));
        graph.forget_on_detours(&detours.collect(), vars);
    }

    /// Gives whether the lane's members have all come, and its two results.
    fn hold_meetings<'b>(
        &self,
        reason: Val<'b>,
        [members, operands @ ..]: [Val<'b>; 4],
        value: Val<'b>,
    ) -> Vals<'b> {
        let b = reason.builder;
        let (alive, waits) = (reason.differs(FINISHED), reason.at_least(COLLECTIVE));
        let present = lanes_with_equal(reason) & lanes_with_equal(waits.select(members, 0));
        let has_met = waits & (members & alive.ballot() & !present).equals(0);
        let mut results = [value, b.undefined(Type::Pred)];
        for (number, collective) in (COLLECTIVE..).zip(&self.collectives) {
            let wanted = reason.equals(number);
            let merged = b.branch((wanted & has_met).ballot().differs(0), |happens| {
                if !happens {
                    return results[..].into();
                }
                let own = operands.map(|operand| wanted.select(operand, 0));
                let (value, flag) = collective.apply(alive, wanted.select(members, 0), &own);
                [
                    wanted.select(value, results[0]),
                    wanted.select(flag, results[1]),
                ][..]
                    .into()
            });
            results = [merged[0], merged[1]];
        }
        [has_met, results[0], results[1]][..].into()
    }
}

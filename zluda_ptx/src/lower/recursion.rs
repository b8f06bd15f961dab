//! A call to a routine that is already being lowered jumps back into that copy. Around the jump,
//! the variables still needed are saved in local memory, and all local variables move up.

use super::{
    call::{Words, join, split},
    *,
};
use cranelift_entity::SecondaryMap;

/// One recursive call. Until its frame is complete, `save` jumps straight to `restore` and the
/// other two blocks are cut off, so that liveness sees the call as a plain instruction.
pub struct Reentry {
    save: BlockId,
    enter: BlockId,
    back: BlockId,
    restore: BlockId,
    resume: BlockId,
    /// These carry the results past the restoring.
    carriers: Vec<Var>,
    /// The local memory in use at the call.
    local_top: u64,
}

impl<'a> Lowerer<'a> {
    pub(super) fn reenter(&mut self, depth: usize, args: Vec<Words<'a>>) -> Result<Vec<Words<'a>>> {
        let [save, enter, back, restore, resume] = [(); 5].map(|()| self.graph.new_block());
        let args = self.stash(args);
        self.graph.fall_into(save);
        self.graph.close(Exit::Jump(restore), enter);

        let words = self.fetch(&args);
        self.write_params(depth, words)?;
        let Frame {
            caller,
            entry,
            ref reentries,
            ..
        } = self.frames[depth];
        self.graph
            .write(caller, self.b.i32(reentries.len() as u32 + 1));
        self.graph.close(Exit::Jump(entry), back);

        let returned = self.read_returns(depth)?;
        let results = self.stash(returned);
        self.graph.close(Exit::Finish, restore);
        self.graph.fall_into(resume);

        let (carriers, local_top) = (results.concat(), self.local.size);
        self.frames[depth].reentries.push(Reentry {
            save,
            enter,
            back,
            restore,
            resume,
            carriers,
            local_top,
        });
        Ok(self.fetch(&results))
    }

    fn stash(&mut self, values: Vec<Words<'a>>) -> Vec<Vec<Var>> {
        let mut stash = |word| {
            let var = self.graph.vars.push(Type::I32);
            self.graph.write(var, word);
            var
        };
        values
            .into_iter()
            .map(|words| words.into_iter().map(&mut stash).collect())
            .collect()
    }

    fn fetch(&mut self, vars: &[Vec<Var>]) -> Vec<Words<'a>> {
        vars.iter()
            .map(|words| words.iter().map(|&var| self.graph.read(var)).collect())
            .collect()
    }

    /// Completes the innermost frame's recursive calls, from its exit block.
    pub(super) fn connect_reentries(&mut self) {
        let depth = self.depth();
        let reentries = std::mem::take(&mut self.frames[depth].reentries);
        if reentries.is_empty() {
            return;
        }
        self.uses_stack = true;
        let returned = self.graph.new_block();
        let targets: Vec<_> = [returned]
            .into_iter()
            .chain(reentries.iter().map(|call| call.back))
            .collect();
        let caller = self.graph.read(self.frame().caller);
        self.graph.switch(caller, &targets);
        for (call, live) in reentries.iter().zip(self.live_across(&reentries)) {
            self.connect(call, &live);
        }
        self.graph.current = returned;
    }

    /// For each call, the frame's variables that it must preserve.
    fn live_across(&self, calls: &[Reentry]) -> Vec<Vec<Var>> {
        let Frame {
            entry,
            caller: first_var,
            ..
        } = *self.frame();
        let mut predecessors = SecondaryMap::<_, Vec<_>>::new();
        let mut readers = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (id, block) in self.graph.blocks.iter().skip(entry.index()) {
            block
                .exit
                .targets()
                .iter()
                .for_each(|&target| predecessors[target].push(id));
            block
                .reads
                .keys()
                .filter(|&&var| var >= first_var)
                .for_each(|&var| readers.entry(var).or_default().push(id));
        }
        let mut saved = vec![Vec::new(); calls.len()];
        for (var, readers) in readers {
            let live = self
                .graph
                .live_blocks(var, &readers, |block| &predecessors[block]);
            for (call, saved) in calls.iter().zip(&mut saved) {
                saved.extend(
                    (live.contains(&call.restore) && !call.carriers.contains(&var)).then_some(var),
                );
            }
        }
        saved
    }

    fn connect(&mut self, call: &Reentry, saved: &[Var]) {
        let mut area = Layout {
            size: call.local_top,
            alignment: 1,
        };
        let mut slots = |var: Var| -> Vec<_> {
            (0..self.graph.vars[var].bits().div_ceil(32))
                .map(|_| area.place(4, 4) as i64)
                .collect()
        };
        let slots: Vec<_> = saved.iter().map(|&var| (var, slots(var))).collect();
        self.local_size = self.local_size.max(area.size);
        let step = (area.size - self.frame().local_start)
            .next_multiple_of(self.local.alignment.max(16)) as i64;

        self.graph.current = call.save;
        let base = self.graph.read(self.frame_base);
        for (var, slots) in &slots {
            for (word, &slot) in split(self.graph.read(*var)).into_iter().zip(slots) {
                (base + slot).store(Space::Local, Sharing::Plain, word);
            }
        }
        self.graph.write(self.frame_base, base + step);
        let room = self.graph.read(self.stack_room);
        self.graph.jump_if((base + step).at_most(room), call.enter);
        self.trap(Fault::StackOverflow);

        self.graph.blocks[call.back].exit = Exit::Jump(call.restore);
        self.graph.current = call.restore;
        let base = self.graph.read(self.frame_base) - step;
        self.graph.write(self.frame_base, base);
        for (var, slots) in &slots {
            let words: Words = slots
                .iter()
                .map(|&slot| (base + slot).load(Space::Local, Sharing::Plain, Type::I32))
                .collect();
            self.graph.write(*var, join(&words, self.graph.vars[*var]));
        }
        self.graph.leave(Exit::Jump(call.resume));
    }
}

//! Decodes straight runs of instructions when they are first reached, and keeps them.

use crate::{
    Counts, Model, Outcome, Stop,
    bus::Bus,
    disassembler::Disassembler,
    instructions::{self, Action, Machine, Step},
    syntax::{Site, Syntax},
    unknown,
    wave::{Allocation, Wave},
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A dual-issue pair with a literal, or a VOP3 instruction with DPP.
const LONGEST_INSTRUCTION: usize = 12;

/// Instructions that always run together. Waits and hints are left out.
#[derive(Default)]
struct Block {
    steps: Vec<Step>,
    /// The address and text of each step.
    listing: Vec<(u64, String)>,
    mnemonics: Vec<String>,
    end: u64,
}

/// All the code that a device has decoded.
pub struct Library {
    model: Model,
    disassembler: Disassembler,
    blocks: FxHashMap<(u64, Allocation), Arc<Block>>,
}

impl Library {
    pub fn new(model: Model) -> Result<Self, String> {
        Ok(Library {
            model,
            disassembler: Disassembler::new(model)?,
            blocks: FxHashMap::default(),
        })
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    fn block(&mut self, start: u64, registers: Allocation, bus: &mut Bus) -> Arc<Block> {
        if let Some(block) = self.blocks.get(&(start, registers)) {
            return block.clone();
        }
        let mut block = Block {
            end: start,
            ..Block::default()
        };
        loop {
            let (address, mut text) = (block.end, String::new());
            // An instruction that cannot be decoded is an error only if a wave gets that far.
            let action = self.decode(&mut block, &mut text, registers, bus);
            let fail = |cause: Box<_>| Action::last(move |_, _| Err(Box::clone(&cause)));
            let (step, last) = match action.unwrap_or_else(fail) {
                Action::Nothing => continue,
                Action::Step(step) => (step, false),
                Action::Last(step) => (step, true),
            };
            block.steps.push(step);
            block.listing.push((address, text));
            if last {
                let block = Arc::new(block);
                self.blocks.insert((start, registers), block.clone());
                return block;
            }
        }
    }

    /// Decodes the instruction at the end of `block`, and moves the end past it.
    fn decode(
        &mut self,
        block: &mut Block,
        text: &mut String,
        registers: Allocation,
        bus: &mut Bus,
    ) -> Outcome<Action> {
        let mut code = [0; LONGEST_INSTRUCTION];
        let mut readable = code.len();
        while let Err(fault) = bus.read_global(block.end, &mut code[..readable]) {
            readable -= 4;
            if readable == 0 {
                return Err(fault);
            }
        }
        let Some((disassembly, length)) = self.disassembler.first(&code[..readable]) else {
            return unknown(format!("the encoding {code:02x?}"));
        };
        *text = disassembly;
        block.end += length as u64;
        let site = Site {
            model: self.model,
            registers,
            next: block.end,
            immediate: u16::from_le_bytes([code[0], code[1]]),
        };
        let parts = text.split(" :: ").map(|part| Syntax::new(part, site));
        let mut parts: Vec<_> = parts.collect();
        (block.mnemonics).extend(parts.iter().map(|part| part.mnemonic.to_owned()));
        instructions::decode(&mut parts)
    }
}

/// The blocks that one dispatch has run, and how often. It spares the dispatch the library's lock.
pub struct Program<'a> {
    library: &'a Mutex<Library>,
    registers: Allocation,
    blocks: FxHashMap<u64, (Arc<Block>, u64)>,
}

impl<'a> Program<'a> {
    pub fn new(library: &'a Mutex<Library>, registers: Allocation) -> Self {
        Program {
            library,
            registers,
            blocks: FxHashMap::default(),
        }
    }

    /// Runs a wave up to and including its next branch, barrier or sleep.
    pub fn advance(&mut self, wave: &mut Wave, machine: &mut Machine) -> Result<(), Stop> {
        let (block, runs) = self.blocks.entry(wave.pc).or_insert_with(|| {
            let mut library = self.library.lock();
            (library.block(wave.pc, self.registers, &mut machine.bus), 0)
        });
        *runs += 1;
        wave.pc = block.end;
        for (index, step) in block.steps.iter().enumerate() {
            step(wave, machine).map_err(|cause| {
                let (address, instruction) = block.listing[index].clone();
                Stop {
                    cause: *cause,
                    address,
                    instruction,
                }
            })?;
        }
        Ok(())
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts {
            registers: self.registers.count,
            ..Counts::default()
        };
        for (block, runs) in self.blocks.values() {
            counts.instructions += runs * block.steps.len() as u64;
            for mnemonic in &block.mnemonics {
                *counts.mnemonics.entry(mnemonic.clone()).or_default() += runs;
            }
        }
        counts
    }
}

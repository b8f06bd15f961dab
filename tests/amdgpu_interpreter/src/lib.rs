//! Executes the machine code of two AMD GPUs, so that tests need no hardware.
//!
//! LLVM's disassembler turns an instruction into text (`syntax`), the text becomes a closure
//! (`instructions`), and straight runs of closures are kept (`code`). A dispatch runs on the
//! caller's thread, which gives its waves turns (`schedule`).
//!
//! Each instruction means what AMD's RDNA 3 and CDNA 3 manuals say. Caches, wait counts and
//! hazards are not modelled: every instruction is complete before the next starts.

mod bus;
mod code;
mod disassembler;
mod float;
mod instructions;
mod interface;
mod launch;
mod schedule;
mod syntax;
mod wave;

pub use interface::*;

use code::{Library, Program};
use launch::Launch;
use parking_lot::Mutex;

/// One device. Any number of threads may run dispatches on it at once.
pub struct Gpu {
    model: Model,
    library: Mutex<Library>,
}

impl Gpu {
    pub fn new(model: Model) -> Result<Gpu, String> {
        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
            return Err("the AMD GPU interpreter needs a processor with AVX2 and FMA".into());
        }
        let library = Mutex::new(Library::new(model)?);
        Ok(Gpu { model, library })
    }

    /// Runs a dispatch to its end.
    pub fn run(&self, dispatch: &Dispatch, memory: &dyn Memory) -> Result<(), Stop> {
        self.execute(dispatch, memory).map(drop)
    }

    /// Runs a dispatch, and tells what it executed.
    pub fn count(&self, dispatch: &Dispatch, memory: &dyn Memory) -> Result<Counts, Stop> {
        Ok(self.execute(dispatch, memory)?.counts())
    }

    /// Empties the instruction cache. Call it when other code takes an address that has run.
    pub fn forget_code(&self) {
        self.library.lock().clear();
    }

    fn execute(&self, dispatch: &Dispatch, memory: &dyn Memory) -> Result<Program<'_>, Stop> {
        let _mode = float::DefaultHostMode::enter();
        let mut bus = bus::Bus::new(memory);
        let launch = Launch::new(self.model, dispatch, &mut bus).map_err(|cause| Stop {
            cause: *cause,
            address: dispatch.descriptor,
            instruction: "the kernel descriptor".into(),
        })?;
        let mut program = Program::new(&self.library, launch.registers);
        schedule::run(&launch, &mut program, bus)?;
        Ok(program)
    }
}

/// The cause is boxed so that success fits in a register.
type Outcome<T = ()> = Result<T, Box<Cause>>;

fn unknown<T>(what: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Cause::Unknown(what.into())))
}

//! What `zluda replay` found.

use super::compare::Difference;
use crate::output::{Report, counted, one_line, short_name};
use serde::Serialize;
use std::{collections::BTreeMap, fmt};

pub enum Outcome {
    Same,
    Skipped(&'static str),
    Differs(Vec<Difference>),
    Failed(String),
}

impl Outcome {
    pub fn is_wrong(&self) -> bool {
        matches!(self, Self::Differs(_) | Self::Failed(_))
    }
}

#[derive(Default, Serialize)]
pub struct Replay {
    device: String,
    same: usize,
    /// By kernel.
    skipped: BTreeMap<String, Skipped>,
    wrong: Vec<Wrong>,
    /// Launches of graphs or into them, and those that `--record=PART` left out.
    unrecorded: usize,
    /// In the process that is being replayed.
    #[serde(skip)]
    recorded: usize,
}

#[derive(Serialize)]
struct Skipped {
    launches: usize,
    reason: &'static str,
}

#[derive(Serialize)]
struct Wrong {
    process: u32,
    launch: u64,
    kernel: String,
    differences: Vec<Difference>,
    error: Option<String>,
}

impl Replay {
    pub fn on(device: String) -> Self {
        Self {
            device,
            ..Self::default()
        }
    }

    pub fn add(&mut self, process: u32, launch: u64, kernel: &str, outcome: Outcome) {
        self.recorded += 1;
        let (differences, error) = match outcome {
            Outcome::Same => return self.same += 1,
            Outcome::Skipped(reason) => {
                let none_yet = Skipped {
                    launches: 0,
                    reason,
                };
                return self
                    .skipped
                    .entry(kernel.into())
                    .or_insert(none_yet)
                    .launches += 1;
            }
            Outcome::Differs(differences) => (differences, None),
            Outcome::Failed(error) => (Vec::new(), Some(error)),
        };
        let kernel = kernel.into();
        self.wrong.push(Wrong {
            process,
            launch,
            kernel,
            differences,
            error,
        });
    }

    /// Ends a process, which made so many launches in all.
    pub fn add_unrecorded(&mut self, launches: usize) {
        self.unrecorded += launches.saturating_sub(std::mem::take(&mut self.recorded));
    }

    pub fn is_empty(&self) -> bool {
        self.same == 0 && self.skipped.is_empty() && self.wrong.is_empty()
    }
}

impl Report for Replay {
    fn is_good(&self) -> bool {
        self.same > 0 && self.wrong.is_empty()
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let same = counted(self.same, "launch");
        writeln!(
            f,
            "{same} gave the recorded output on {}.",
            one_line(&self.device)
        )?;
        if self.unrecorded > 0 {
            writeln!(
                f,
                "{} had not been recorded.",
                counted(self.unrecorded, "launch")
            )?;
        }
        for (kernel, Skipped { launches, reason }) in &self.skipped {
            let launches = counted(*launches, "launch");
            writeln!(f, "Skipped {launches} of {}: {reason}.", short_name(kernel))?;
        }
        for wrong in &self.wrong {
            let (kernel, launch, process) =
                (short_name(&wrong.kernel), wrong.launch, wrong.process);
            let verb = if wrong.error.is_some() {
                "fails"
            } else {
                "differs"
            };
            writeln!(
                f,
                "Kernel {kernel} {verb}, at launch {launch} of process {process}:"
            )?;
            let lines = wrong.differences.iter().map(Difference::to_string);
            for line in lines.chain(wrong.error.clone()) {
                writeln!(f, "  {}", one_line(line))?;
            }
        }
        Ok(())
    }
}

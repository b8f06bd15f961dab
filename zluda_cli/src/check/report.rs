//! What `zluda check` found, and what follows from it.

use super::libraries::Status;
use crate::output::{Report, counted, one_line, short_name};
use serde::Serialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

/// How many of a kind the text shows. JSON has them all.
const SHOWN: usize = 8;

#[derive(Serialize)]
pub struct Subjects {
    pub files: Vec<Subject>,
}

#[derive(Serialize)]
pub struct Subject {
    path: String,
    verdict: Verdict,
    #[serde(flatten)]
    findings: Findings,
}

#[derive(Default, Serialize)]
pub struct Findings {
    pub kernels_with_ptx: usize,
    pub kernels_without_ptx: BTreeSet<String>,
    /// Kernels that have PTX, by why we cannot compile it.
    pub refused_kernels: BTreeMap<String, Vec<String>>,
    pub refused_modules: BTreeSet<String>,
    pub libraries: BTreeMap<String, Status>,
    pub unsupported_functions: BTreeSet<String>,
    #[serde(skip)]
    pub mentions_driver: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Works,
    Partly,
    Fails,
    /// It uses CUDA, but gets its kernels from elsewhere.
    Unknown,
    NotCuda,
}

impl Subject {
    pub fn new(path: String, mut findings: Findings) -> Self {
        findings
            .refused_kernels
            .values_mut()
            .for_each(|it| it.sort());
        Self {
            path,
            verdict: findings.verdict(),
            findings,
        }
    }
}

impl Findings {
    fn refused_count(&self) -> usize {
        self.refused_kernels.values().map(Vec::len).sum()
    }

    fn verdict(&self) -> Verdict {
        let usable = self.kernels_with_ptx - self.refused_count();
        let unusable =
            self.refused_count() + self.kernels_without_ptx.len() + self.refused_modules.len();
        let lacks_more = !self.unsupported_functions.is_empty()
            || self
                .libraries
                .values()
                .any(|&status| status == Status::Lacking);
        match (usable, unusable) {
            (0, 1..) => Verdict::Fails,
            _ if unusable > 0 || lacks_more => Verdict::Partly,
            (1.., _) => Verdict::Works,
            _ if self.mentions_driver || !self.libraries.is_empty() => Verdict::Unknown,
            _ => Verdict::NotCuda,
        }
    }
}

impl Report for Subjects {
    fn is_good(&self) -> bool {
        !(self.files.iter()).any(|it| matches!(it.verdict, Verdict::Partly | Verdict::Fails))
    }
}

impl fmt::Display for Subjects {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Subject {
            path,
            verdict,
            findings,
        } in &self.files
        {
            let verdict = match verdict {
                Verdict::Works => "should work",
                Verdict::Partly => "will fail if it uses what is lacking",
                Verdict::Fails => "will not work",
                Verdict::Unknown => {
                    "uses CUDA, but makes or loads its kernels as it runs; run it under `zluda trace`, and check the trace"
                }
                Verdict::NotCuda => {
                    "has no CUDA in it. For a script, check the packages that it imports"
                }
            };
            write!(f, "{}: {verdict}\n{findings}", one_line(path))?;
        }
        Ok(())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.kernels_with_ptx > 0 {
            writeln!(f, "  {} with PTX", counted(self.kernels_with_ptx, "kernel"))?;
        }
        let bare = &self.kernels_without_ptx;
        let remedy = "rebuild with `nvcc -arch=sm_80`, or find a build that has it";
        let heading = format!("{} without PTX; {remedy}", counted(bare.len(), "kernel"));
        list(f, &heading, bare.iter().map(|it| short_name(it)))?;
        let heading = format!(
            "{} that cannot be compiled",
            counted(self.refused_count(), "kernel")
        );
        let reasons =
            self.refused_kernels
                .iter()
                .map(|(reason, kernels)| match kernels.len() - 1 {
                    0 => format!("{}: {reason}", short_name(&kernels[0])),
                    more => format!("{} and {more} more: {reason}", short_name(&kernels[0])),
                });
        list(f, &heading, reasons)?;
        list(
            f,
            "modules that cannot be loaded",
            self.refused_modules.iter(),
        )?;
        list(
            f,
            "functions that we lack",
            self.unsupported_functions.iter(),
        )?;
        for (wanted, heading) in [
            (Status::Lacking, "libraries that we lack"),
            (
                Status::Uncertain,
                "libraries that may work, depending on their release",
            ),
            (Status::Works, "libraries that work as they are"),
            (Status::Supplied, "libraries that we supply"),
        ] {
            let names = self.libraries.iter().filter(|it| *it.1 == wanted);
            let names: Vec<_> = names.map(|it| one_line(it.0)).collect();
            if !names.is_empty() {
                writeln!(f, "  {heading}: {}", names.join(", "))?;
            }
        }
        Ok(())
    }
}

fn list(
    f: &mut fmt::Formatter,
    heading: &str,
    items: impl ExactSizeIterator<Item: fmt::Display>,
) -> fmt::Result {
    let count = items.len();
    if count > 0 {
        writeln!(f, "  {heading}:")?;
    }
    for item in items.take(SHOWN) {
        writeln!(f, "    {}", one_line(item))?;
    }
    if count > SHOWN {
        writeln!(f, "    and {} more, which --json lists", count - SHOWN)?;
    }
    Ok(())
}

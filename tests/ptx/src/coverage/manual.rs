//! Reads `manual.txt`, and finds its instructions in PTX text.

use crate::{fragments, pack};
use std::collections::BTreeSet;
use zluda_ptx::{ErrorKind, Module};

const TEXT: &str = include_str!("../../manual.txt");

#[derive(Default)]
pub struct Manual {
    /// Each group's title and instructions.
    pub groups: Vec<(&'static str, Vec<&'static str>)>,
    /// Statements, and why each is refused.
    pub refusals: Vec<(&'static str, &'static str)>,
}

impl Manual {
    pub fn read() -> Manual {
        let mut manual = Manual::default();
        for line in TEXT
            .lines()
            .filter(|line| !line.starts_with('#') && !line.is_empty())
        {
            match line.split_once(' ') {
                Some(("=", title)) => manual.groups.push((title, Vec::new())),
                Some(("-", refusal)) => {
                    manual.refusals.push(refusal.split_once(" | ").expect(line))
                }
                _ => manual
                    .groups
                    .last_mut()
                    .expect(line)
                    .1
                    .extend(line.split(' ')),
            }
        }
        manual
    }

    /// The instructions that some statements use. Of those that fit one, the longest name counts.
    pub fn instructions_in(&self, ptx: &str) -> BTreeSet<&'static str> {
        let instruction = |statement: &str| {
            let mut words = statement.split_whitespace();
            let spelling = words.find(|word| !word.starts_with('@') && !word.ends_with(':'))?;
            let parts: Vec<_> = spelling.split('.').collect();
            let fits = |name: &&str| {
                name.split('.').next() == Some(parts[0])
                    && name.split('.').all(|part| parts.contains(&part))
            };
            let names = self.groups.iter().flat_map(|group| group.1.iter().copied());
            names.filter(fits).max_by_key(|name| name.len())
        };
        ptx.split([';', '{', '}', '\n'])
            .filter_map(instruction)
            .collect()
    }

    /// Checks that each refusal is one, and says so to the user.
    pub fn check_refusals(&self) -> Result<(), String> {
        let fault = |(statement, _): &(&str, _)| {
            let body = fragments::expand(&format!("{statement};"));
            let ptx = pack::frame(".version 9.4 .target sm_120a", "", &body);
            match Module::load(vec![ptx]).and_then(|module| module.lower(0, 1024)) {
                Err(error) if error.kind == ErrorKind::Unsupported => None,
                Err(error) => Some(format!("`{statement}` is taken as a mistake: {error}\n")),
                Ok(_) => Some(format!("`{statement}` is not refused\n")),
            }
        };
        let faults: String = self.refusals.iter().filter_map(fault).collect();
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults)
        }
    }
}

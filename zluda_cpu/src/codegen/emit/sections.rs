//! Sections as functions, and the calls to them.

use super::{Emitter, blocks::Frame};
use crate::codegen::sections::{Section, section_at};
use std::mem::{replace, take};
use zluda_llvm::{Odds, Type};

/// What a section returns unless the launch is to end, in which case its caller returns the same.
const CARRY_ON: u64 = u32::MAX as u64;

impl Emitter<'_> {
    /// Writes each of the items, or a call to its section.
    pub(super) fn in_sections<T>(&mut self, items: &[T], write: fn(&mut Self, &T)) {
        for (run, is_section) in self.sections.split(items) {
            let write = |this: &mut Self| run.iter().for_each(|item| write(this, item));
            match is_section {
                true => self.call_section(section_at(&run[0]), write),
                false => write(self),
            }
        }
    }

    /// The function is written at the first call with a mask, and at the first without.
    fn call_section(&mut self, section: Section, write: impl FnOnce(&mut Self)) {
        let key = (section, self.mask.is_some());
        if !self.section_names.contains_key(&key) {
            let name = format!("section{}", self.section_names.len());
            self.section_names.insert(key, name.clone());
            self.write_section(&name, write);
        }
        self.hand_over_mask();
        let (name, arguments) = (&self.section_names[&key], self.frame.section_arguments());
        let status = self.b.call(name, Type::I32, &arguments);
        let ends = self.b.compare("ne", status, Type::I32.constant(CARRY_ON));
        self.fork(ends, Odds::Unlikely, |this| this.b.leave(status), |_| {});
    }

    fn write_section(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        let (caller, draft) = (take(&mut self.b), take(&mut self.draft));
        let frame = replace(&mut self.frame, Frame::of_section(&mut self.b));
        self.read_sizes();
        let mask = self.mask.is_some().then(|| self.take_over_mask());
        self.under(mask, write);
        self.b.effect(format_args!("ret i32 {CARRY_ON}"));
        self.finish_function(name);
        (self.b, self.draft, self.frame) = (caller, draft, frame);
    }
}

//! Sections and callees as functions, and the calls to them.

use super::{Emitter, blocks::Frame};
use crate::codegen::{
    callees::Callee,
    sections::{Section, section_at},
};
use std::mem::{replace, take};
use zluda_llvm::{Odds, Type};
use zluda_ptx::ir::Value;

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

    pub(super) fn call(&mut self, callee: &Callee, args: &[Value], results: &[Value]) {
        for (&param, &arg) in callee.params.iter().zip(args) {
            let parts = self.conform(arg, param);
            self.keep(param, &parts);
        }
        let write = |this: &mut Self| {
            let caller = (take(&mut this.loop_depth), take(&mut this.is_rare));
            this.statements(&callee.body);
            for (&result, &yielded) in callee.results.iter().zip(&callee.yields) {
                let parts = this.conform(yielded, result);
                this.keep(result, &parts);
            }
            (this.loop_depth, this.is_rare) = caller;
        };
        // With a mask, one function serves all calls.
        let mask = (self.layout.width > 1).then(|| self.active());
        self.under(mask, |this| this.call_section(section_at(callee), write));
        for (&result, &given) in results.iter().zip(&callee.results) {
            let parts = self.kept(given);
            self.define(result, parts);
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

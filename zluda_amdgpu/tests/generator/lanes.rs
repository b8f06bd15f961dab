//! Warp operations see the lanes that the IR says, whatever LLVM does to the branches.

use super::*;
use std::fmt::Write;

const BLOCKS: [[u32; 3]; 4] = [[96, 1, 1], [32, 1, 1], [16, 8, 1], [64, 1, 1]];

#[test]
fn shuffles_of_every_fixed_pattern() {
    let mut body = String::from("lane:i32 = and thread, 31:i32\nsum:i32 = add a, 0:i32\n");
    for step in 0..32 {
        let patterns = [
            format!("xor lane, {step}:i32"),
            format!("or lane, {step}:i32"),
            format!("and lane, {step}:i32"),
            format!("add lane, {step}:i32"),
            format!("min_u lane, {step}:i32"),
            format!("add 0:i32, {step}:i32"),
            format!("div_u thread, {}:i32", step + 1),
        ];
        for pattern in patterns {
            body += &format!(
                "any:i32 = {pattern}
                 source:i32 = and any, 31:i32
                 theirs:i32 = shuffle sum, source
                 scaled:i32 = mul sum, 5:i32
                 sum:i32 = add scaled, theirs\n"
            );
        }
    }
    let kernel = kernel("local=0 shared=0", &(body + "store.global.4 own, sum"));
    for block in BLOCKS {
        check(&kernel, sized(block), block, &noise(512));
    }
    check(&kernel, Options::default(), BLOCKS[2], &noise(512));
}

/// Writes nests whose conditions repeat, which tempts LLVM to thread jumps and merge loops.
struct Nests {
    random: fastrand::Rng,
    text: String,
    conditions: Vec<String>,
}

/// The number in the names of two values: a `hash` of the ballots so far, and the `fuel` that
/// ends all loops.
type State = usize;

impl Nests {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn condition(&mut self, state: State) -> String {
        if self.conditions.is_empty() || self.random.bool() {
            let (name, bit) = (format!("c{}", self.text.len()), 1 << self.random.u32(8..16));
            self.line(format!("bit:i32 = and hash{state}, {bit}:i32"));
            self.line(format!("{name}:pred = ne bit, 0:i32"));
            self.conditions.push(name);
        }
        self.conditions.last().unwrap().clone()
    }

    fn list(&mut self, depth: u32, state: State) -> State {
        (0..self.random.u32(..4)).fold(state, |state, _| {
            let new = self.text.len();
            let hash = match self.random.u32(..if depth == 0 { 2 } else { 6 }) {
                0 => format!("add hash{state}, votes"),
                1 => format!("mul hash{state}, 0x9e3779b1:i32"),
                2 | 3 => return self.branch(depth - 1, state),
                _ => return self.repeat(depth - 1, state),
            };
            self.line(format!("votes:i32 = ballot 1:pred\nhash{new}:i32 = {hash}"));
            self.line(format!("fuel{new}:i32 = add fuel{state}, 0:i32"));
            new
        })
    }

    fn branch(&mut self, depth: u32, state: State) -> State {
        let (condition, new) = (self.condition(state), self.text.len());
        let visible = self.conditions.len();
        self.line(format!("hash{new}:i32, fuel{new}:i32 = if {condition} {{"));
        for end in ["} else {", "}"] {
            let last = self.list(depth, state);
            self.conditions.truncate(visible);
            self.line(format!("yield hash{last}, fuel{last}\n{end}"));
        }
        new
    }

    fn repeat(&mut self, depth: u32, state: State) -> State {
        let (new, visible) = (self.text.len(), self.conditions.len());
        let first = new + 1;
        self.line(format!(
            "hash{new}:i32, fuel{new}:i32 = \
             loop hash{first}:i32 = hash{state}, fuel{first}:i32 = fuel{state} {{"
        ));
        let last = self.list(depth, first);
        let condition = self.condition(last);
        self.conditions.truncate(visible);
        self.line(format!(
            "left:i32 = sub fuel{last}, 1:i32
             has_fuel:pred = lt_s 0:i32, left
             again:pred = and {condition}, has_fuel
             repeat again, hash{last}, left
             yield hash{last}, left\n}}"
        ));
        new
    }
}

#[test]
fn lanes_meet_at_the_end_of_each_statement() {
    let count = std::env::var("NESTS").map_or(40, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut nests = Nests {
            random: fastrand::Rng::with_seed(seed),
            text: "hash0:i32 = add a, 0:i32\nfuel0:i32 = and b, 31:i32\n".into(),
            conditions: Vec::new(),
        };
        let last = nests.repeat(3, 0);
        nests.line(format!("store.global.4 own, hash{last}, fuel{last}"));
        let (kernel, block) = (
            kernel("local=0 shared=0", &nests.text),
            BLOCKS[seed as usize % 4],
        );
        check(&kernel, sized(block), block, &noise(512));
    }
}

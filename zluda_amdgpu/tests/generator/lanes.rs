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
/// Each method takes and gives the name of the state of a random number generator.
struct Nests {
    random: fastrand::Rng,
    text: String,
}

impl Nests {
    fn name(&self) -> String {
        format!("n{}", self.text.len())
    }

    fn define(&mut self, ty: &str, definition: String) -> String {
        let name = self.name();
        writeln!(self.text, "{name}:{ty} = {definition}").unwrap();
        name
    }

    /// Also gives a new condition.
    fn stir(&mut self, state: &str) -> (String, String) {
        let product = self.define("i32", format!("mul {state}, 1664525:i32"));
        let state = self.define("i32", format!("add {product}, 1013904223:i32"));
        let condition = self.define("pred", format!("lt_s {state}, 0:i32"));
        (state, condition)
    }

    fn list(&mut self, depth: u32, state: &str) -> String {
        (0..self.random.u32(..3)).fold(state.to_owned(), |state, _| {
            match self.random.u32(..if depth == 0 { 1 } else { 3 }) {
                0 => {
                    let votes = self.define("i32", "ballot 1:pred".into());
                    // Through memory, since a value that leaves a branch pins it down too.
                    self.define("i32", format!("atomic.add.global.device own, {votes}"));
                    state
                }
                1 => self.branches(depth - 1, &state).0,
                _ => self.repeat(depth - 1, &state),
            }
        })
    }

    /// Some branches on one condition, which it also gives.
    fn branches(&mut self, depth: u32, state: &str) -> (String, String) {
        let (mut state, condition) = self.stir(state);
        for _ in 0..self.random.u32(..3) {
            let result = self.define("i32", format!("if {condition} {{"));
            for end in ["} else {", "}"] {
                let last = self.list(depth, &state);
                writeln!(self.text, "yield {last}\n{end}").unwrap();
            }
            state = result;
        }
        (state, condition)
    }

    fn repeat(&mut self, depth: u32, state: &str) -> String {
        let carried = self.name() + "_in";
        let result = self.define("i32", format!("loop {carried}:i32 = {state} {{"));
        let state = self.list(depth, &carried);
        let (state, again) = self.branches(depth, &state);
        writeln!(self.text, "repeat {again}, {state}\nyield {state}\n}}").unwrap();
        result
    }
}

#[test]
fn lanes_meet_at_the_end_of_each_statement() {
    let count = std::env::var("NESTS").map_or(40, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut nests = Nests {
            random: fastrand::Rng::with_seed(seed),
            text: String::new(),
        };
        nests.repeat(seed as u32 % 3, "a");
        let block = BLOCKS[seed as usize % BLOCKS.len()];
        check(
            &kernel("local=0 shared=0", &nests.text),
            sized(block),
            block,
            &noise(512),
        );
    }
}

#[test]
fn a_load_stays_before_its_barrier_though_only_a_branch_uses_it() {
    let body = "slot:i32 = mul thread, 4:i32
        block:i32 = block_id.x
        other:i32 = xor slot, 256:i32
        store.shared.4 slot, a
        barrier
        theirs:i32 = load.shared.4 other
        barrier
        wanted:pred = eq block, 0:i32
        if wanted {
            store.shared.4 slot, c
            store.global.4 own, theirs
        }";
    let (kernel, block) = (kernel("local=0 shared=512", body), [128, 1, 1]);
    check(&kernel, sized(block), block, &noise(512));
}

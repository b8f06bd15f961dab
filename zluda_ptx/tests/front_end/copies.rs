//! Asynchronous copies are stored late, but never later than a wait that covers them.

use super::{GLOBALS, kernel_text, lower, run_block};
use zluda_ptx::ir::*;

const DECLARATIONS: &str = ".shared .align 4 .b32 slots[8192];";

/// Each copy fills the next slot. `%r0` is the end of those started, and `%r1` to `%r3` are the ends
/// at the last three commits. `%r4` is noise for the branches.
const START: &str = "ld.global.u32 %r4, [out]; mov.u32 %r0, slots; mov.u32 %r1, %r0; mov.u32 %r2, %r0; mov.u32 %r3, %r0;\n";
const COPY: &str = "cp.async.ca.shared.global [%r0], [out+4], 4; add.u32 %r0, %r0, 4;\n";
const COMMIT: &str =
    "cp.async.commit_group; mov.u32 %r3, %r2; mov.u32 %r2, %r1; mov.u32 %r1, %r0;\n";
const TOSS: &str = "mad.lo.u32 %r4, %r4, 1664525, 1013904223; setp.lt.s32 p, %r4, 0;";

/// Traps unless each slot that the wait covers holds the word 7.
fn wait(spared: u32, label: u32) -> String {
    format!(
        "cp.async.wait_group {spared}; mov.u32 %r5, slots;
         check{label}: setp.eq.u32 p, %r5, %r{}; @p bra checked{label};
         ld.shared.u32 %r6, [%r5]; setp.ne.u32 p, %r6, 7; @p trap; add.u32 %r5, %r5, 4; bra check{label};
         checked{label}:\n",
        spared + 1
    )
}

fn statements(rng: &mut fastrand::Rng, depth: u32) -> String {
    let count = rng.u32(1..6);
    let statement = |_| {
        let label = rng.u32(..);
        match rng.u32(..if depth > 0 { 10 } else { 7 }) {
            0..3 => COPY.into(),
            3..5 => COMMIT.into(),
            5..7 => wait(rng.u32(..3), label),
            7 => {
                let [then, otherwise] = [(); 2].map(|()| statements(rng, depth - 1));
                format!(
                    "{TOSS} @p bra else{label}; {then} bra end{label}; else{label}: {otherwise} end{label}:\n"
                )
            }
            8 => format!(
                "{TOSS} @p bra end{label}; {} end{label}:\n",
                statements(rng, depth - 1)
            ),
            _ => format!(
                "top{label}: {} {TOSS} @p bra top{label};\n",
                statements(rng, depth - 1)
            ),
        }
    };
    (0..count).map(statement).collect()
}

#[test]
fn every_wait_finds_its_copies_done() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let body = [START, &statements(&mut rng, 3), COMMIT, &wait(0, 0)].concat();
        let function = lower(&kernel_text(DECLARATIONS, &body)).unwrap().function;
        for _ in 0..8 {
            let mut global = [rng.u32(..), 7].map(u32::to_le_bytes).concat();
            assert_eq!(
                run_block(&function, 1, &[GLOBALS], &mut global),
                Ok(()),
                "{body}"
            );
        }
    }
}

#[test]
fn a_loop_stores_a_copy_in_the_round_after_it_starts() {
    let body = format!("{START} top: cp.async.wait_group 1; {COPY} {COMMIT} {TOSS} @p bra top;");
    let function = lower(&kernel_text(DECLARATIONS, &body)).unwrap().function;
    let mut accesses = Vec::new();
    let repeated = function
        .body
        .iter()
        .find(|it| matches!(it, Statement::Loop(_)));
    walk(repeated, &mut |statement| {
        if let Statement::Instruction(Instruction {
            op: op @ (Op::Load(_) | Op::Store(_)),
            ..
        }) = statement
        {
            accesses.push(op.to_string());
        }
    });
    assert_eq!(accesses, ["store.shared.4", "load.global.4"]);
}

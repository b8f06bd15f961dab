//! Seeded random kernels: tangled jumps, calls and recursion, between barriers and warp
//! operations. Each is free of races, so NVIDIA's answer is the only right one.

mod waits;

use crate::{
    case::{Case, Check},
    inputs::Kind,
};
use fastrand::Rng;

/// The kernels whose answers are recorded. Later seeds are compared with the interpreter.
const RECORDED: u64 = 160;
/// From this seed on, threads also wait in the ways that need a scheduler.
const FIRST_WAITING: u64 = 120;
const REGISTERS: u32 = 6;

pub fn cases() -> impl Iterator<Item = Case> {
    let more = std::env::var("PTX_RANDOM").map_or(0, |count| count.parse().expect("PTX_RANDOM"));
    (0..RECORDED + more).map(|seed| {
        let mut writer = Writer {
            rng: Rng::with_seed(seed),
            text: String::new(),
            labels: 0,
            in_function: true,
            waits: seed >= FIRST_WAITING,
            meeting: None,
        };
        let functions = writer.function();
        Case {
            name: format!("random kernel {seed}"),
            kinds: vec![Kind::Integer(32); 4],
            check: if seed < RECORDED {
                Check::Exact
            } else {
                Check::Interpreter
            },
            // NVIDIA's optimised code for some of these faults, or differs from its unoptimised code.
            optimized: false,
            functions,
            body: writer.kernel(),
        }
    })
}

struct Writer {
    rng: Rng,
    text: String,
    labels: u32,
    in_function: bool,
    waits: bool,
    /// The warp operation that statements may be.
    meeting: Option<&'static str>,
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    fn register(&mut self) -> String {
        format!("r{}", self.rng.u32(0..REGISTERS))
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn new_labels(&mut self, count: u32) -> std::ops::Range<u32> {
        self.labels += count;
        self.labels - count..self.labels
    }

    fn declare(&mut self, seeds: [&str; 4]) {
        self.line(format!(".reg .b32 r<{REGISTERS}>, fuel, x; .reg .b64 w; .reg .pred k; .local .align 4 .b32 array[4];"));
        for index in 0..REGISTERS {
            self.line(format!(
                "add.u32 r{index}, {}, {index};",
                seeds[index as usize % 4]
            ));
        }
        (0..4)
            .for_each(|index| self.line(format!("st.local.b32 [array+{}], r{index};", index * 4)));
    }

    fn fold_into(&mut self, result: &str) {
        (0..REGISTERS)
            .for_each(|index| self.line(format!("mad.lo.u32 {result}, {result}, 31, r{index};")));
    }

    /// `mix(value, depth, pointer)`, which may call itself, and changes what the pointer names.
    fn function(&mut self) -> String {
        self.line(".func (.param .b32 result) mix(.param .b32 value, .param .b32 levels, .param .b64 pointer) {".into());
        self.line(".reg .b32 v, old, depth; .reg .b64 to; ld.param.b32 v, [value]; ld.param.b32 depth, [levels];".into());
        self.line("ld.param.b64 to, [pointer]; ld.b32 old, [to];".into());
        self.declare(["v", "old", "depth", "v"]);
        self.tangle(3);
        self.fold_into("v");
        self.line("st.b32 [to], r1; st.param.b32 [result], v; ret; }".into());
        self.in_function = false;
        std::mem::take(&mut self.text)
    }

    fn kernel(mut self) -> String {
        self.line(".reg .b32 round, met; .reg .b64 home;".into());
        self.declare(["a32", "b32", "c32", "thread"]);
        self.line(
            "cvt.u64.u32 home, slot; cvta.shared.u64 home, home; st.shared.b32 [slot+4], e32;"
                .into(),
        );
        self.line("mov.u32 round, %ctaid.x; and.b32 round, round, 1; again:".into());
        for _ in 0..self.rng.u32(1..4) {
            self.tangle(9);
            if self.waits {
                self.wait()
            } else {
                self.exchange()
            }
        }
        self.line("add.u32 round, round, 1; setp.lt.u32 k, round, 2; @k bra again;".into());
        self.fold_into("d32");
        self.text
    }

    /// Blocks that jump to one another at will. A jump back costs fuel, so that they end.
    fn tangle(&mut self, most: u32) {
        let count = self.rng.u32(2..=most);
        let labels = self.new_labels(count + 1);
        self.line("mov.u32 fuel, 6;".into());
        for label in labels.start..labels.end - 1 {
            self.line(format!("L{label}:"));
            (0..self.rng.u32(1..4)).for_each(|_| self.statement());
            let (target, source, bit) = (
                self.rng.u32(labels.clone()),
                self.register(),
                1 << self.rng.u32(0..6),
            );
            self.line(format!("and.b32 x, {source}, {bit}; setp.ne.u32 k, x, 0;"));
            if target <= label {
                self.line("sub.u32 fuel, fuel, 1; setp.gt.and.s32 k, fuel, 0, k;".into());
            }
            self.line(format!("@k bra L{target};"));
            let [first, second] = [(); 2].map(|()| self.rng.u32(label + 1..labels.end));
            match self.rng.u32(0..6) {
                0 => self.line(format!("bra L{first};")),
                1 => self.line(format!("T{label}: .branchtargets L{first}, L{second}, L{}; rem.u32 x, {source}, 3; brx.idx x, T{label};", label + 1)),
                _ => {}
            }
        }
        self.line(format!("L{}:", labels.end - 1));
    }

    fn statement(&mut self) {
        if let Some(operation) = self.meeting
            && self.rng.u32(0..3) == 0
        {
            let meeting = self.meet(operation);
            return self.line(meeting);
        }
        let [d, a, b] = [(); 3].map(|()| self.register());
        let element = format!(
            "and.b32 x, {a}, 12; cvt.u64.u32 w, x; {{ .reg .b64 base; mov.u64 base, array; add.u64 w, w, base; }}"
        );
        let line = match self.rng.u32(0..20) {
            0 => format!("mov.b32 {d}, {a};"),
            1 => format!(
                "setp.lt.s32 k, {a}, {b}; @k add.u32 {d}, {d}, {};",
                self.rng.u32(..)
            ),
            2 | 3 => format!("{element} st.local.b32 [w], {b};"),
            4 | 5 => format!("{element} ld.local.b32 x, [w]; xor.b32 {d}, {d}, x;"),
            6 if self.rng.bool() => self.call(&element, &d, &b),
            7..=10 => format!("mad.lo.u32 {d}, {a}, {}, {b};", self.rng.u32(..) | 1),
            11..=13 => format!("shf.l.wrap.b32 {d}, {a}, {b}, {};", self.rng.u32(1..32)),
            _ => format!(
                "{} {d}, {a}, {b};",
                self.pick(&["add.u32", "sub.u32", "xor.b32", "max.s32", "mul.hi.u32"])
            ),
        };
        self.line(line);
    }

    /// A call with a generic pointer to local memory, or in the kernel to shared memory too.
    fn call(&mut self, element: &str, result: &str, value: &str) -> String {
        let setup = match self.in_function {
            true => "sub.u32 x, depth, 1; setp.gt.s32 k, x, 0;".into(),
            false => format!(
                "setp.lt.s32 k, {value}, 0; @k add.u64 w, home, 4; mov.u32 x, 3; mov.pred k, 1;"
            ),
        };
        format!(
            "{element} cvta.local.u64 w, w; {setup} {{ .param .b32 p0, p1, back; .param .b64 p2; .reg .pred none;
            not.pred none, k; @none bra skip; st.param.b32 [p0], {value}; st.param.b32 [p1], x; st.param.b64 [p2], w;
            call (back), mix, (p0, p1, p2); ld.param.b32 {result}, [back]; skip: }}"
        )
    }

    /// Something that the whole block does together.
    fn exchange(&mut self) {
        let [d, a, b] = [(); 3].map(|()| self.register());
        let line = match self.rng.u32(0..5) {
            0 => format!("shfl.sync.{}.b32 {d}, {a}, {b}, 31, -1;", self.pick(&["idx", "bfly", "down"])),
            1 => format!("setp.lt.s32 k, {a}, {b}; vote.sync.ballot.b32 x, k, -1; add.u32 {d}, {d}, x;"),
            2 => format!("setp.lt.s32 k, {a}, {b}; bar.red.popc.u32 x, 0, k; add.u32 {d}, {d}, x;"),
            _ => format!(
                "st.shared.b32 [slot], {a}; bar.sync 0; and.b32 x, {b}, 0x7f0; mov.u32 t32, slots; add.u32 x, x, t32;
                ld.shared.b32 {d}, [x]; bar.sync 0;"
            ),
        };
        self.line(line);
    }
}

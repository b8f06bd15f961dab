//! Random kernels that are free of races, and rich in the values that the shape analysis follows.

mod memory;

use super::{Case, INPUT_SIZE, Random, STYLES};
use crate::codegen::Block;

const GRID: [u32; 3] = [2, 1, 2];
const BLOCKS: [[u32; 3]; 10] = [
    [64, 1, 1],
    [96, 1, 1],
    [32, 1, 1],
    [75, 1, 1],
    [16, 4, 1],
    [32, 3, 1],
    [10, 3, 2],
    [1, 40, 1],
    [4, 4, 4],
    [3, 1, 1],
];
/// Room for any `slot` of 512 threads, with 32 bytes to each.
const AREA_SIZE: usize = 1 << 17;
const SHARED_SIZE: usize = 1 << 15;
const LOCAL_SIZE: usize = 64;
const NUMBERS: [u32; 20] = [
    0,
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    15,
    16,
    31,
    32,
    48,
    64,
    100,
    0xffff_ffe0,
    0xffff_fff9,
    0xffff_ffff,
    0x7fff_fff0,
    0x8000_0000,
];

const PROLOGUE: &str = "
    memory:i64 = load.param.8.readonly 0:i32
    five:i32 = load.param.4.readonly 8:i32
    x:i32 = thread_id.x
    y:i32 = thread_id.y
    z:i32 = thread_id.z
    bx:i32 = block_id.x
    bz:i32 = block_id.z
";

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The `I32` values in scope.
    values: Vec<String>,
    areas: usize,
    threads: u32,
    uses_warps: bool,
    thread: String,
    global_thread: String,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn define(&mut self, ty: &str, definition: &str) -> String {
        let name = self.name();
        self.line(&format!("{name}:{ty} = {definition}"));
        name
    }

    fn int(&mut self, op: &str, a: &str, b: &str) -> String {
        self.define("i32", &format!("{op} {a}, {b}"))
    }

    fn immediate(&mut self, op: &str, a: &str, b: usize) -> String {
        self.int(op, a, &format!("{b}:i32"))
    }

    fn value(&mut self) -> String {
        let recent = self
            .values
            .len()
            .saturating_sub(self.random.pick(&[2, 6, 1000]));
        self.random.pick(&self.values[recent..])
    }

    fn operand(&mut self) -> String {
        match self.random.below(2) {
            0 => format!("{}:i32", self.random.pick(&NUMBERS)),
            _ => self.value(),
        }
    }

    fn condition(&mut self) -> String {
        let (a, b) = (self.value(), self.operand());
        let op = self
            .random
            .pick(&["eq", "ne", "lt_s", "lt_u", "le_s", "le_u"]);
        let test = self.define("pred", &format!("{op} {a}, {b}"));
        match self
            .random
            .pick(&["and", "or", "xor", "not", "", "", "", ""])
        {
            "" => test,
            "not" => self.define("pred", &format!("not {test}")),
            op => {
                let other = self.condition();
                self.define("pred", &format!("{op} {test}, {other}"))
            }
        }
    }

    fn arithmetic(&mut self) -> String {
        let (a, b) = (self.value(), self.operand());
        let op = self.random.pick(&[
            "add",
            "add",
            "sub",
            "mul",
            "and",
            "and",
            "or",
            "xor",
            "min_s",
            "max_u",
            "mul_high_u",
            "shl",
            "shr_s",
            "shr_u",
            "div_u",
            "rem_u",
            "div_s",
            "rem_s",
            "select",
            "wide",
            "wide",
        ]);
        match op {
            "shl" | "shr_s" | "shr_u" => {
                let amount = self.immediate("and", &b, 31);
                self.int(op, &a, &amount)
            }
            "div_u" | "rem_u" | "div_s" | "rem_s" => {
                let divisor = self.immediate("max_s", &b, 1);
                self.int(op, &a, &divisor)
            }
            "select" => {
                let condition = self.condition();
                self.define("i32", &format!("select {condition}, {a}, {b}"))
            }
            "wide" => {
                let [a, b] = [a, b].map(|half| {
                    let extension = self.random.pick(&["zero_extend", "sign_extend"]);
                    self.define("i64", &format!("{extension} {half}"))
                });
                let op = self.random.pick(&["add", "sub", "mul", "xor", "and"]);
                let wide = self.define("i64", &format!("{op} {a}, {b}"));
                let half = self.random.pick(&["low", "high"]);
                self.define("i32", &format!("{half} {wide}"))
            }
            _ => self.int(op, &a, &b),
        }
    }

    fn warp_operation(&mut self) -> String {
        let (condition, value, lane) = (self.condition(), self.value(), self.operand());
        let votes = self.define("i32", &format!("ballot {condition}"));
        let lane = self.immediate("and", &lane, 31);
        let shuffled = self.int("shuffle", &value, &lane);
        // Only a source that voted is sure to be active.
        let shifted = self.int("shr_u", &votes, &lane);
        let has_voted = self.immediate("and", &shifted, 1);
        let kept = self.int("mul", &shuffled, &has_voted);
        self.int("add", &kept, &votes)
    }

    /// Writes shared memory between two barriers. It may be read at any other time.
    fn exchange(&mut self) {
        self.line("barrier");
        let condition = self.condition();
        self.line(&format!("if {condition} {{"));
        if self.random.below(4) == 0 {
            self.atomic("shared")
        } else {
            self.store("shared")
        }
        self.line("}\nbarrier");
    }

    /// Returns two values for the body to yield.
    fn body(&mut self, depth: usize, is_collective: bool) -> String {
        let outer = self.values.len();
        for _ in 0..self.random.below(6) + if depth == 0 { 14 } else { 0 } {
            self.statement(depth, is_collective);
        }
        self.store("global");
        let yields = format!("{}, {}", self.value(), self.operand());
        self.values.truncate(outer);
        yields
    }

    fn statement(&mut self, depth: usize, is_collective: bool) {
        let value = match self.random.below(20) {
            0 => self.load("global", INPUT_SIZE),
            1 => self.load("shared", SHARED_SIZE),
            2 => self.load("local", LOCAL_SIZE),
            3 => return self.store("global"),
            4 => return self.store("local"),
            5 => return self.atomic("global"),
            6 if self.uses_warps => self.warp_operation(),
            7 | 8 if is_collective => {
                self.exchange();
                self.load("shared", SHARED_SIZE)
            }
            choice @ 9..=11 if depth < 3 => {
                let is_collective = is_collective && self.random.below(2) == 0;
                let results = [self.name(), self.name()];
                let head = format!("{}:i32, {}:i32 =", results[0], results[1]);
                let write = if choice == 9 {
                    Self::repetition
                } else {
                    Self::branch
                };
                write(self, &head, depth + 1, is_collective);
                return self.values.extend(results);
            }
            _ => self.arithmetic(),
        };
        self.values.push(value);
    }

    fn branch(&mut self, head: &str, depth: usize, is_collective: bool) {
        let condition = match is_collective {
            true => self.define("pred", "eq bx, bz"),
            false => self.condition(),
        };
        self.line(&format!("{head} if {condition} {{"));
        for end in ["} else {", "}"] {
            let yields = self.body(depth, is_collective);
            self.line(&format!("yield {yields}\n{end}"));
        }
    }

    fn repetition(&mut self, head: &str, depth: usize, is_collective: bool) {
        let rounds = if is_collective {
            self.immediate("add", "bx", 2)
        } else {
            self.value()
        };
        let rounds = self.immediate("and", &rounds, 3);
        let [round, a, b] = [(); 3].map(|()| self.name());
        let (first_a, first_b) = (self.value(), self.operand());
        self.line(&format!(
            "{head} loop {round}:i32 = 0:i32, {a}:i32 = {first_a}, {b}:i32 = {first_b} {{"
        ));
        self.values.extend([round.clone(), b, a.clone()]);
        let yields = self.body(depth, is_collective);
        if self.random.below(2) == 0 {
            // A long stride makes the gangs take turns.
            let (start, area) = (self.immediate("mul", &round, 4096), self.area());
            let index = self.int("add", &start, &self.global_thread.clone());
            let address = self.pointer(area, &index, 4 * 4096, 4);
            self.line(&format!("store.global.4 {address}, {a}"));
        }
        let step = self.operand();
        let stepped = self.int("add", &a, &step);
        let next = self
            .random
            .pick(&[yields.clone(), format!("{stepped}, {a}")]);
        self.values.truncate(self.values.len() - 3);
        let next_round = self.immediate("add", &round, 1);
        let again = self.define("pred", &format!("lt_u {next_round}, {rounds}"));
        self.line(&format!(
            "repeat {again}, {next_round}, {next}\nyield {yields}\n}}"
        ));
    }
}

fn case(seed: u64) -> Case {
    let mut random = Random(seed);
    let block = random.pick(&BLOCKS);
    let mut writer = Writer {
        uses_warps: random.below(5) == 0,
        random,
        text: format!("memory param=16 local={LOCAL_SIZE} shared={SHARED_SIZE}{PROLOGUE}"),
        names: 0,
        values: ["five", "bx", "z", "y", "x"].map(String::from).into(),
        areas: 0,
        threads: block.iter().product(),
        thread: String::new(),
        global_thread: String::new(),
    };
    let mut index = "bz".to_owned();
    for (id, size) in [
        ("bx", GRID[0]),
        ("z", block[2]),
        ("y", block[1]),
        ("x", block[0]),
    ] {
        let scaled = writer.immediate("mul", &index, size as usize);
        index = writer.int("add", &scaled, id);
    }
    let plane = writer.immediate("mul", "z", block[1] as usize);
    let row = writer.int("add", &plane, "y");
    let row_start = writer.immediate("mul", &row, block[0] as usize);
    writer.thread = writer.int("add", &row_start, "x");
    writer.values.extend([index.clone(), writer.thread.clone()]);
    writer.global_thread = index;
    writer.initialize();
    writer.body(0, true);
    Case {
        memory_size: writer.area(),
        text: writer.text,
        grid: GRID,
        block,
    }
}

fn check(seed: u64) {
    println!("seed {seed}");
    let case = case(seed);
    let mut options = case.options(STYLES[seed as usize % STYLES.len()]);
    match seed % 7 {
        0 if case.block[1..] == [1, 1] => options.block = Block::AnyRow,
        0 => options.block = Block::Any,
        1 => options.reach = 63,
        2 => options.width = None,
        _ => {}
    }
    if seed % 3 == 1 {
        options.section_size = 100;
    }
    case.check(options);
}

#[test]
fn random_kernels_match_the_interpreter() {
    (0..56).for_each(check);
}

#[test]
#[ignore = "takes minutes"]
fn many_random_kernels_match_the_interpreter() {
    (56..3000).for_each(check);
}

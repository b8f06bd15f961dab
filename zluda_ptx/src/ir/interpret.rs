//! Runs a function slowly and plainly, as the oracle for passes and code generators.
//!
//! Blocks run one after another. All threads of a block run in step, so a barrier has nothing
//! to wait for, and atomics happen in the order of the threads' indices.

use super::{evaluate::evaluate, *};
use cranelift_entity::SecondaryMap;
use std::mem::{replace, take};

pub struct Launch<'a> {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    pub params: &'a [u8],
    /// All of global memory, and the address of its first byte.
    pub global: &'a mut [u8],
    pub global_address: u64,
}

/// What undefined values and fresh memory hold, so that relying on them shows.
const JUNK: u8 = 0xa5;

/// Panics if the function breaks a rule of the IR, such as by dividing by zero.
pub fn interpret(function: &Function, launch: Launch<'_>) -> Result<(), Fault> {
    let threads: Vec<usize> = (0..launch.block.iter().product::<u32>() as usize).collect();
    let shared_size = function.memory.shared + launch.dynamic_shared_size;
    let mut params = launch.params.to_vec();
    params.resize(params.len().next_multiple_of(16), JUNK);
    let blocks = launch.grid.iter().map(|&size| size as usize).product();
    let mut machine = Machine {
        function,
        callees: &function.callees,
        passed: vec![SmallVec::new(); threads.len()],
        block: 0,
        values: SecondaryMap::new(),
        params,
        shared: vec![JUNK; shared_size.next_multiple_of(16) as usize],
        local: vec![vec![JUNK; function.memory.local as usize]; threads.len()],
        clock: 0,
        launch,
    };
    (0..blocks).try_for_each(|block| {
        machine.block = block;
        machine.run(&function.body, &threads)
    })
}

struct Machine<'a> {
    function: &'a Function,
    callees: &'a [Function],
    /// Each thread's arguments or results, on their way into or out of a callee.
    passed: Vec<SmallVec<[u64; 5]>>,
    launch: Launch<'a>,
    block: usize,
    /// Each value, by thread.
    values: SecondaryMap<Value, Vec<u64>>,
    params: Vec<u8>,
    shared: Vec<u8>,
    local: Vec<Vec<u8>>,
    clock: u64,
}

impl Machine<'_> {
    fn get(&self, value: Value, thread: usize) -> u64 {
        match self.function.values[value].source {
            Source::Constant(bits) => bits,
            Source::Undefined => u64::from_le_bytes([JUNK; 8]) & self.function.ty(value).mask(),
            Source::Computed => self.values[value][thread],
        }
    }

    fn set(&mut self, values: &[Value], thread: usize, bits: &[u64]) {
        for (&value, &bits) in values.iter().zip(bits) {
            self.values[value].resize(self.local.len(), 0);
            self.values[value][thread] = bits;
        }
    }

    fn get_all(&self, values: &[Value], thread: usize) -> SmallVec<[u64; 5]> {
        values.iter().map(|&v| self.get(v, thread)).collect()
    }

    fn assign(&mut self, to: &[Value], from: &[Value], threads: &[usize]) {
        for &thread in threads {
            self.set(to, thread, &self.get_all(from, thread));
        }
    }

    fn split(&self, condition: Value, threads: &[usize]) -> (Vec<usize>, Vec<usize>) {
        threads.iter().partition(|&&t| self.get(condition, t) != 0)
    }

    fn run(&mut self, statements: &[Statement], threads: &[usize]) -> Result<(), Fault> {
        if threads.is_empty() {
            return Ok(());
        }
        for statement in statements {
            match statement {
                Statement::Instruction(Instruction {
                    op: op @ (Op::Call(_) | Op::Arguments | Op::Return),
                    args,
                    results,
                }) => self.pass_values(*op, args, results, threads)?,
                Statement::Instruction(instruction) => {
                    for &thread in threads {
                        let results = self.execute(instruction, thread, threads)?;
                        self.set(&instruction.results, thread, &results);
                    }
                }
                Statement::If(branch) => {
                    let (taken, others) = self.split(branch.condition, threads);
                    for (arm, threads) in [(&branch.then, taken), (&branch.otherwise, others)] {
                        self.run(&arm.body, &threads)?;
                        self.assign(&branch.results, &arm.yields, &threads);
                    }
                }
                Statement::Loop(repeated) => {
                    self.assign(&repeated.params, &repeated.initial, threads);
                    let mut staying = threads.to_vec();
                    while !staying.is_empty() {
                        self.run(&repeated.body, &staying)?;
                        let leaving;
                        (staying, leaving) = self.split(repeated.repeat, &staying);
                        self.assign(&repeated.results, &repeated.yields, &leaving);
                        self.assign(&repeated.params, &repeated.next, &staying);
                    }
                }
            }
        }
        Ok(())
    }

    fn pass_values(
        &mut self,
        op: Op,
        args: &[Value],
        results: &[Value],
        threads: &[usize],
    ) -> Result<(), Fault> {
        for &thread in threads.iter().filter(|_| op != Op::Arguments) {
            self.passed[thread] = self.get_all(args, thread);
        }
        if let Op::Call(index) = op {
            let callee = &self.callees[index as usize];
            let caller = (replace(&mut self.function, callee), take(&mut self.values));
            self.run(&callee.body, threads)?;
            (self.function, self.values) = caller;
        }
        for &thread in threads {
            self.set(results, thread, &self.passed[thread].clone());
        }
        Ok(())
    }

    fn execute(
        &mut self,
        instruction: &Instruction,
        thread: usize,
        active: &[usize],
    ) -> Result<SmallVec<[u64; 4]>, Fault> {
        let Instruction { op, args, results } = instruction;
        let bits = self.get_all(args, thread);
        let voters = || active.iter().filter(|&&t| self.get(args[0], t) != 0);
        let result = match *op {
            Op::Special(special) => self.special(special, thread),
            Op::Load(Access {
                space,
                element_size,
                ..
            }) => {
                let size = usize::from(element_size);
                let bytes = self.memory(space, thread, bits[0], size * results.len())?;
                return Ok(bytes.chunks(size).map(read).collect());
            }
            Op::Store(Access {
                space,
                element_size,
                ..
            }) => {
                let size = usize::from(element_size);
                let bytes = self.memory(space, thread, bits[0], size * (args.len() - 1))?;
                bytes
                    .chunks_mut(size)
                    .zip(&bits[1..])
                    .for_each(|(to, &from)| write(to, from));
                0
            }
            Op::Atomic(atomic, space, _) => {
                let ty = self.function.ty(results[0]);
                let flushes = ty == Type::F32 && resolve(space, bits[0]).0 == Space::Global;
                let bytes = self.memory(space, thread, bits[0], ty.bits() as usize / 8)?;
                let old = read(bytes);
                write(bytes, update(atomic, ty, flushes, old, &bits[1..]));
                old
            }
            Op::Fence(_) | Op::Barrier | Op::WarpBarrier | Op::Sleep => 0,
            Op::BarrierCount | Op::TakeTurns => voters().count() as u64,
            Op::Ballot => voters()
                .filter(|&t| t / 32 == thread / 32)
                .map(|t| 1 << (t % 32))
                .sum(),
            Op::Shuffle => self.in_lane(args[0], bits[1] as usize, thread, active),
            Op::Matrix(Matrix::Multiply(factors)) => {
                let read = |arg, lane| self.in_lane(arg, lane, thread, active) as u32;
                return Ok(factors.multiply(args, thread % 32, read));
            }
            Op::Matrix(Matrix::LoadTiles { transposed }) => {
                let mut half = |tile: usize, half| {
                    let (line, index) = tile_element(transposed, thread % 32, half);
                    let start = self.in_lane(args[0], 8 * tile + line, thread, active);
                    let line = self.memory(Space::Shared, thread, start, 16)?;
                    Ok(read(&line[2 * index..][..2]))
                };
                let tile = |tile| Ok(half(tile, 1)? << 16 | half(tile, 0)?);
                return (0..results.len()).map(tile).collect();
            }
            Op::Trap(fault) => return Err(fault),
            _ => {
                let (from, to) = (args[args.len() - 1], results[0]);
                evaluate(*op, self.function.ty(from), self.function.ty(to), &bits)
                    .unwrap_or_else(|| panic!("{op} is not allowed on {bits:x?}"))
            }
        };
        Ok(smallvec::smallvec![result])
    }

    /// A value as a lane of the thread's warp has it.
    fn in_lane(&self, value: Value, lane: usize, thread: usize, active: &[usize]) -> u64 {
        match active.binary_search(&(thread / 32 * 32 + lane)) {
            Ok(source) => self.get(value, active[source]),
            Err(_) => JUNK.into(),
        }
    }

    fn special(&mut self, special: Special, thread: usize) -> u64 {
        let coordinate = |index: usize, sizes: [u32; 3], axis: Axis| {
            let below: u64 = sizes[..axis as usize]
                .iter()
                .map(|&n| u64::from(n))
                .product();
            index as u64 / below % u64::from(sizes[axis as usize])
        };
        match special {
            Special::ThreadId(axis) => coordinate(thread, self.launch.block, axis),
            Special::BlockId(axis) => coordinate(self.block, self.launch.grid, axis),
            Special::BlockSize(axis) => self.launch.block[axis as usize].into(),
            Special::GridSize(axis) => self.launch.grid[axis as usize].into(),
            Special::Cycles | Special::Nanoseconds => {
                self.clock += 1;
                self.clock
            }
        }
    }

    fn memory(
        &mut self,
        space: Space,
        thread: usize,
        address: u64,
        size: usize,
    ) -> Result<&mut [u8], Fault> {
        if !address.is_multiple_of(size as u64) {
            return Err(Fault::MisalignedAddress);
        }
        let (bytes, offset) = match resolve(space, address) {
            (Space::Shared, offset) => (&mut self.shared[..], offset),
            (Space::Local, offset) => (&mut self.local[thread][..], offset),
            (Space::Param, offset) => (&mut self.params[..], offset),
            _ => (
                &mut *self.launch.global,
                address.wrapping_sub(self.launch.global_address),
            ),
        };
        let rest = bytes.get_mut(offset as usize..);
        rest.and_then(|rest| rest.get_mut(..size))
            .ok_or(Fault::IllegalAddress)
    }
}

fn resolve(space: Space, address: u64) -> (Space, u64) {
    match space {
        Space::Generic => (
            window::space((address >> 32) as u32),
            address & Type::I32.mask(),
        ),
        _ => (space, address),
    }
}

fn read(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn write(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}

fn update(atomic: Atomic, ty: Type, flushes: bool, old: u64, operands: &[u64]) -> u64 {
    let flush = |bits: u64| {
        if flushes && bits & 0x7f80_0000 == 0 {
            bits & 1 << 31
        } else {
            bits
        }
    };
    let op = match atomic {
        Atomic::Exchange => return operands[0],
        Atomic::CompareExchange => return if old == operands[0] { operands[1] } else { old },
        Atomic::Add => Binary::Add,
        Atomic::And => Binary::And,
        Atomic::Or => Binary::Or,
        Atomic::Xor => Binary::Xor,
        Atomic::MinS => Binary::MinS,
        Atomic::MinU => Binary::MinU,
        Atomic::MaxS => Binary::MaxS,
        Atomic::MaxU => Binary::MaxU,
        Atomic::FAdd => Binary::FAdd,
    };
    let new = evaluate(Op::Binary(op), ty, ty, &[flush(old), flush(operands[0])]);
    flush(new.expect("these operations take any operands"))
}

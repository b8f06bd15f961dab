//! The entry point: loops over blocks, over the phases of a block, and over its gangs.

use super::{Emitter, Parts, flow::Round, size_of_code};
use crate::{
    abi::Geometry,
    codegen::{
        ENTRY,
        regions::{Phase, Step},
    },
};
use rustc_hash::FxHashMap;
use std::{mem::offset_of, slice::from_ref};
use zluda_llvm::{Builder, Odds, Operand, Type, Variable};
use zluda_ptx::ir::{Op, Special, Value};

/// A null store has to happen in order to fault, and loops must not become library calls.
const ATTRIBUTES: &str = "nounwind null_pointer_is_valid \"no-builtins\" \
                          \"probe-stack\"=\"inline-asm\" \
                          \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\"";

const CACHE_LINE: usize = 64;

/// The entry's arguments, and where it has got to.
pub struct Frame {
    geometry: Operand,
    pub params: Operand,
    pub shared: Operand,
    workspace: Operand,
    first: Operand,
    count: Operand,
    grid_size: Parts,
    block_size: Parts,
    block_id: Parts,
    gang: Operand,
    decision: Variable,
    /// Where in a gang's record each part of a kept value lies.
    slots: FxHashMap<Value, Vec<usize>>,
    /// Local memory follows the slots.
    local_start: usize,
    /// 0 if gangs never overlap in time, and so can use the same record.
    record_stride: usize,
}

impl Frame {
    pub fn new(b: &mut Builder) -> Self {
        Self {
            geometry: b.parameter(Type::POINTER, ""),
            params: b.parameter(Type::POINTER, "noalias readonly"),
            shared: b.parameter(Type::POINTER, "noalias align 64"),
            workspace: b.parameter(Type::POINTER, "noalias align 64"),
            first: b.parameter(Type::I64, ""),
            count: b.parameter(Type::I64, ""),
            grid_size: Parts::new(),
            block_size: Parts::new(),
            block_id: Parts::new(),
            gang: Type::I64.constant(0),
            decision: b.variable(Type::I1.constant(0)),
            slots: FxHashMap::default(),
            local_start: 0,
            record_stride: 0,
        }
    }
}

impl Emitter<'_> {
    /// Returns the workspace's size.
    pub(super) fn lay_out_workspace(&mut self) -> usize {
        let mut end: usize = 0;
        for (&value, _) in self
            .regions
            .slots
            .iter()
            .filter(|(value, owner)| value == owner)
        {
            let place = |part: Operand| {
                let size = part.ty.size() as usize;
                end = end.next_multiple_of(size.min(CACHE_LINE)) + size;
                end - size
            };
            let offsets = self.blank(value).into_iter().map(place).collect();
            self.frame.slots.insert(value, offsets);
        }
        self.frame.local_start = end.next_multiple_of(CACHE_LINE);
        let local_size = self.function.memory.local.next_multiple_of(16) as usize;
        let record_size = self.frame.local_start + local_size * self.layout.width as usize;
        if self.function.contains(Op::is_barrier) {
            self.frame.record_stride = record_size.next_multiple_of(CACHE_LINE);
        }
        // A vector access to the last bytes may reach a little further.
        self.frame.record_stride * (self.layout.max_gangs as usize - 1) + record_size + CACHE_LINE
    }

    pub(super) fn entry(mut self) -> String {
        self.frame.grid_size = self.read_sizes(offset_of!(Geometry, grid));
        self.frame.block_size = self.read_sizes(offset_of!(Geometry, block));
        let mut state = self.first_block_id();
        state.push(self.frame.count);
        self.iterate(&state, |this, state| {
            this.frame.block_id = state[..3].to_vec();
            this.phases(&this.regions.phases);
            let mut next = this.next_block_id();
            let left = this.b.immediate("sub", state[3], 1);
            next.push(left);
            Round {
                again: this.b.compare("ne", left, Type::I64.constant(0)),
                next,
                out: Parts::new(),
            }
        });
        self.b.effect(format_args!("ret i32 0"));
        self.b.finish(Type::I32, ENTRY, ATTRIBUTES)
    }

    fn read_geometry(&mut self, ty: Type, offset: usize) -> Operand {
        let address = self.b.offset(self.frame.geometry, offset as i64);
        self.b.load(ty, address)
    }

    fn read_sizes(&mut self, offset: usize) -> Parts {
        (0..3)
            .map(|axis| self.read_geometry(Type::I32, offset + 4 * axis))
            .collect()
    }

    fn first_block_id(&mut self) -> Parts {
        let mut rest = self.frame.first;
        self.map(&self.frame.grid_size.clone(), |this, size| {
            let size = this.extend(size, false);
            let id = this.b.binary("urem", rest, size);
            rest = this.b.binary("udiv", rest, size);
            this.b.cast("trunc", id, Type::I32)
        })
    }

    fn next_block_id(&mut self) -> Parts {
        let mut carry = Type::I32.constant(1);
        let (ids, sizes) = (self.frame.block_id.clone(), self.frame.grid_size.clone());
        self.zip(&ids, &sizes, |this, id, size| {
            let id = this.b.binary("add", id, carry);
            let wraps = this.b.compare("eq", id, size);
            carry = this.b.cast("zext", wraps, Type::I32);
            this.b.select(wraps, Type::I32.constant(0), id)
        })
    }

    pub(super) fn special(&mut self, special: Special, result: Value) {
        let value = match special {
            Special::ThreadId(_) => {
                let gang = self.b.cast("trunc", self.frame.gang, Type::I32);
                self.b.immediate("mul", gang, self.layout.width.into())
            }
            Special::BlockSize(axis) => self.frame.block_size[axis as usize],
            Special::BlockId(axis) => self.frame.block_id[axis as usize],
            Special::GridSize(axis) => self.frame.grid_size[axis as usize],
            Special::Cycles => self.b.intrinsic("readcyclecounter", Type::I64, &[]),
            Special::Nanoseconds => {
                let clock = self.read_geometry(Type::POINTER, offset_of!(Geometry, nanoseconds));
                self.b
                    .value(Type::I64, format_args!("call i64 {clock:#}()"))
            }
        };
        self.define(result, vec![value]);
    }

    pub(super) fn leave_if_abandoned(&mut self) {
        let address = self
            .b
            .offset(self.frame.geometry, offset_of!(Geometry, abandoned) as i64);
        let flag = self
            .b
            .value(Type::int(8), format_args!("load volatile i8, {address}"));
        let is_set = self.b.compare("ne", flag, flag.ty.constant(0));
        self.fork(
            is_set,
            Odds::Unlikely,
            |this| this.b.leave(Type::I32.constant(0)),
            |_| {},
        );
    }

    fn phases(&mut self, phases: &[Phase]) {
        for phase in phases {
            match phase {
                Phase::Region(steps) => self.region(steps),
                Phase::If(then, otherwise) => {
                    let decision = self.b.get(self.frame.decision);
                    self.fork(
                        decision,
                        Odds::Unknown,
                        |this| this.phases(then),
                        |this| this.phases(otherwise),
                    );
                }
                Phase::Loop(body) => {
                    self.iterate(&[], |this, _| {
                        this.phases(body);
                        Round {
                            again: this.b.get(this.frame.decision),
                            next: Parts::new(),
                            out: Parts::new(),
                        }
                    });
                }
            }
        }
    }

    fn region(&mut self, steps: &[Step]) {
        let gangs = self.scoped(|this| this.scalar(this.layout.gangs));
        let gangs = match gangs.constant() {
            Some(gangs) => Type::I64.constant(gangs),
            None => self.extend(gangs, false),
        };
        let size = |step: &Step| match step {
            Step::Run(statement) => size_of_code(from_ref(statement)),
            _ => 1,
        };
        let run = |this: &mut Self| steps.iter().for_each(|step| this.step(step));
        self.count_to(gangs, 1, |this, gang| {
            this.frame.gang = gang;
            let occupied = this.layout.occupied;
            let Some(occupied) = occupied.filter(|&it| !this.shapes.of(it).is_uniform()) else {
                return run(this);
            };
            let is_full = match this.verdict(occupied) {
                Some(verdict) if this.afford(steps.iter().map(size).sum()) => verdict.all,
                _ => Type::I1.constant(0),
            };
            this.fork(is_full, Odds::Unknown, run, |this| {
                let mask = this.vector(occupied);
                this.under(Some(mask), run);
            });
        });
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Run(statement) => {
                self.statements(from_ref(statement));
                for &result in statement.results() {
                    if self.regions.slots.contains_key(&result) {
                        let parts = self.held(result).parts;
                        self.keep(result, &parts);
                    }
                }
            }
            Step::Assign(to, from) => self.assign(to, from),
            Step::Decide(condition) => _ = self.decide(condition),
            Step::Iterate(repeated) => {
                let again = self.decide(repeated.repeat);
                let go_round = |this: &mut Self| this.assign(&repeated.params, &repeated.next);
                let leave = |this: &mut Self| this.assign(&repeated.results, &repeated.yields);
                self.fork(again, Odds::Unknown, go_round, leave);
            }
        }
    }

    /// All threads agree on the condition, and a gang's first lane always holds a thread.
    fn decide(&mut self, condition: Value) -> Operand {
        let decision = self.scalar(condition);
        self.b.set(self.frame.decision, decision);
        decision
    }

    fn assign(&mut self, to: &[Value], from: &[Value]) {
        let (slots, shapes) = (&self.regions.slots, self.shapes);
        let pairs = to.iter().zip(from);
        let moves =
            pairs.filter(|&(to, from)| slots.get(from) != Some(to) && !shapes.is_undefined(*from));
        // One value's slot may be another's source, so all are read before any is written.
        let read: Vec<_> = moves
            .map(|(&to, &from)| (to, self.conform(from, to)))
            .collect();
        for (to, parts) in read {
            self.keep(to, &parts);
        }
    }

    fn in_record(&mut self, offset: usize) -> Operand {
        let Frame {
            workspace,
            gang,
            record_stride,
            ..
        } = self.frame;
        let record = self.b.index(workspace, gang, record_stride as u64);
        self.b.offset(record, offset as i64)
    }

    pub(super) fn local_memory(&mut self) -> Operand {
        self.in_record(self.frame.local_start)
    }

    fn slot(&mut self, value: Value) -> Parts {
        let offsets = self.frame.slots[&self.regions.slots[&value]].clone();
        offsets
            .into_iter()
            .map(|offset| self.in_record(offset))
            .collect()
    }

    fn keep(&mut self, value: Value, parts: &[Operand]) {
        for (address, &part) in self.slot(value).into_iter().zip(parts) {
            self.b.store(address, part);
        }
    }

    pub(super) fn restore(&mut self, value: Value) {
        let (addresses, blank) = (self.slot(value), self.blank(value));
        let parts = self.zip(&addresses, &blank, |this, address, like| {
            this.b.load(like.ty, address)
        });
        self.define(value, parts);
    }
}

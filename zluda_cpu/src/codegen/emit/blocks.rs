//! The entry point, which loops over blocks.

use super::{Emitter, Parts, flow::Round};
use crate::{abi::Geometry, codegen::ENTRY};
use std::mem::offset_of;
use zluda_llvm::{Builder, Odds, Operand, Type, Variable};
use zluda_ptx::ir::{Special, Value};

/// Spills must not straddle cache lines, and a null store has to happen in order to fault.
const ATTRIBUTES: &str = "nounwind alignstack(64) null_pointer_is_valid \"no-builtins\" \
                          \"probe-stack\"=\"inline-asm\" \
                          \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\"";

/// The entry's arguments, and where it has got to.
pub struct Frame {
    geometry: Operand,
    pub params: Operand,
    pub shared: Operand,
    pub workspace: Operand,
    first: Operand,
    count: Operand,
    pub grid_size: Parts,
    pub block_size: Parts,
    block_id: Parts,
    pub gang: Operand,
    pub decision: Variable,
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
        }
    }
}

impl Emitter<'_> {
    pub(super) fn entry(mut self) -> String {
        self.frame.grid_size = self.read_sizes(offset_of!(Geometry, grid));
        self.frame.block_size = self.read_sizes(offset_of!(Geometry, block));
        self.open_ledger();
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
        self.settle();
        self.b.effect(format_args!("ret i32 0"));
        self.b.finish(Type::I32, ENTRY, ATTRIBUTES)
    }

    /// A false condition that LLVM cannot see through.
    pub(super) fn never(&mut self) -> Operand {
        let ty = Type::I32;
        let zero = self.b.value(
            ty,
            format_args!("call i32 asm sideeffect \"\", \"=r,0\"(i32 0)"),
        );
        self.b.compare("ne", zero, ty.constant(0))
    }

    pub(super) fn end_basic_block(&mut self) {
        let never = self.never();
        self.fork(
            never,
            Odds::Unlikely,
            |this| this.b.leave(Type::I32.constant(0)),
            |_| {},
        );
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
            .offset(self.frame.geometry, offset_of!(Geometry, alert) as i64);
        let flag = self
            .b
            .value(Type::int(8), format_args!("load volatile i8, {address}"));
        let is_set = self.b.compare("ne", flag, flag.ty.constant(0));
        let attend = |this: &mut Self| {
            let attend = this.read_geometry(Type::POINTER, offset_of!(Geometry, attend));
            let geometry = this.frame.geometry;
            let verdict =
                (this.b).value(Type::I32, format_args!("call i32 {attend:#}({geometry})"));
            let gives_up = this.b.compare("ne", verdict, Type::I32.constant(0));
            let leave = |this: &mut Self| this.b.leave(Type::I32.constant(0));
            this.fork(gives_up, Odds::Unlikely, leave, |_| {});
        };
        self.fork(is_set, Odds::Unlikely, attend, |_| {});
    }
}

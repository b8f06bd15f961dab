//! Atomics, fences and barriers.

use super::{Emitter, memory::pointer_type};
use zluda_llvm::{Odds, Operand, Type};
use zluda_ptx::ir::{Atomic, Scope, Space, evaluate::CANONICAL_NAN};

/// What an atomic operation works on.
#[derive(Clone, Copy)]
pub struct Cell {
    pub pointer: Operand,
    pub scope: Scope,
}

pub fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::Block => "workgroup",
        Scope::Device => "agent",
        Scope::System => "",
    }
}

impl Cell {
    fn relaxed(self) -> String {
        format!(r#"syncscope("{}") monotonic"#, scope_name(self.scope))
    }
}

/// No subnormal changes a sum with a float this large, and no such sum is subnormal.
const ABOVE_SUBNORMALS: f32 = 1e-30;

impl Emitter<'_> {
    pub(super) fn fence(&mut self, scope: &str, order: &str) {
        (self.b).effect(format_args!(r#"fence syncscope("{scope}") {order}"#));
    }

    pub(super) fn barrier(&mut self, scope: &str, intrinsic: &str) {
        self.fence(scope, "release");
        self.b.void_intrinsic(intrinsic, &[]);
        self.fence(scope, "acquire");
    }

    pub(super) fn atomic(&mut self, atomic: Atomic, cell: Cell, operands: &[Operand]) -> Operand {
        let name = match atomic {
            Atomic::CompareExchange => {
                return self.compare_exchange(cell, operands[0], operands[1]);
            }
            Atomic::FAdd => return self.add_float(cell, operands[0]),
            Atomic::Add => "add",
            Atomic::And => "and",
            Atomic::Or => "or",
            Atomic::Xor => "xor",
            Atomic::MinS => "min",
            Atomic::MinU => "umin",
            Atomic::MaxS => "max",
            Atomic::MaxU => "umax",
            Atomic::Exchange => "xchg",
        };
        self.update(name, cell, operands[0])
    }

    fn update(&mut self, name: &str, cell: Cell, operand: Operand) -> Operand {
        let (pointer, order, size) = (cell.pointer, cell.relaxed(), operand.ty.size());
        self.b.value(
            operand.ty,
            format_args!("atomicrmw {name} {pointer}, {operand} {order}, align {size}"),
        )
    }

    fn compare_exchange(&mut self, cell: Cell, expected: Operand, new: Operand) -> Operand {
        let (pointer, order, ty) = (cell.pointer, cell.relaxed(), new.ty);
        let size = ty.size();
        let pair = self.b.value(
            ty,
            format_args!("cmpxchg {pointer}, {expected}, {new} {order} monotonic, align {size}"),
        );
        (self.b).value(ty, format_args!("extractvalue {{{ty}, i1}} {pair:#}, 0"))
    }

    fn add_float(&mut self, mut cell: Cell, addend: Operand) -> Operand {
        // LLVM would first sum the lanes that share an address, which rounds as no order of the
        // additions does.
        cell.pointer = self.opaque('v', cell.pointer);
        if addend.ty.bits() == 64 {
            return self.update("fadd", cell, addend);
        }
        let old = if cell.pointer.ty == pointer_type(Space::Global) {
            let size = self.b.overloaded("fabs", &[addend]);
            let limit = addend.ty.constant(ABOVE_SUBNORMALS.to_bits().into());
            let is_tiny = self.b.compare("olt", size, limit);
            let flushing = |this: &mut Self| this.add_flushing(cell, addend);
            self.seldom(is_tiny, flushing, |this| this.update("fadd", cell, addend))
        } else {
            self.update("fadd", cell, addend)
        };
        // Later additions leave a NaN a NaN, so it is not too late to give it NVIDIA's bits.
        let sum = self.b.binary("fadd", old, addend);
        let is_nan = self.b.compare("uno", sum, sum);
        let repair = |this: &mut Self| {
            this.update("xchg", cell, Type::I32.constant(CANONICAL_NAN.into()));
            old
        };
        self.seldom(is_nan, repair, |_| old)
    }

    /// Adds with subnormals taken as zero. Adding zero, as is common, seldom needs to write.
    fn add_flushing(&mut self, cell: Cell, addend: Operand) -> Operand {
        let [attempt, write, end] = [(); 3].map(|()| self.b.label());
        let (pointer, order) = (cell.pointer, cell.relaxed());
        let addend = self.flush(addend);
        self.b.jump(attempt);

        self.b.begin(attempt);
        let load = format_args!("load atomic i32, {pointer} {order}, align 4");
        let old_bits = self.b.value(Type::I32, load);
        let old = self.b.cast("bitcast", old_bits, addend.ty);
        let flushed = self.flush(old);
        let sum = self.b.binary("fadd", flushed, addend);
        let sum = self.flush(sum);
        let new_bits = self.b.as_int(sum);
        let is_same = self.b.compare("eq", old_bits, new_bits);
        self.b.branch(is_same, Odds::Likely, end, write);

        self.b.begin(write);
        let found = self.compare_exchange(cell, old_bits, new_bits);
        let is_written = self.b.compare("eq", found, old_bits);
        self.b.branch(is_written, Odds::Likely, end, attempt);
        self.b.begin(end);
        old
    }

    fn flush(&mut self, x: Operand) -> Operand {
        let bits = self.b.as_int(x);
        let exponent = self.b.immediate("and", bits, 0x7f80_0000);
        let is_tiny = self.b.compare("eq", exponent, Type::I32.constant(0));
        let sign = self.b.immediate("and", bits, 1 << 31);
        let flushed = self.b.select(is_tiny, sign, bits);
        self.b.cast("bitcast", flushed, x.ty)
    }
}

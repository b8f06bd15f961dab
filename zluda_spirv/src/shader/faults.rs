//! Traps, and the checks that stand in for an MMU. A shader cannot stop its launch, so both write
//! to the queue's status word.

use super::{Generator, Header, STATUS_SIZE};
use crate::writer::{Scalar, Shape, U32, U64, Writer, ids};
use rspirv::spirv::{Op, StorageClass, Word};
use std::mem::offset_of;
use zluda_ptx::ir::{Fault, Scope, Sharing};

/// How many bytes outside shared memory a read may fall.
const NEAR: u32 = 1024;

impl Generator<'_> {
    pub(super) fn trap(&mut self, out: &mut Writer, fault: Fault) {
        let status = out.u32(fault as u32);
        self.report(out, status);
    }

    fn report(&mut self, out: &mut Writer, status: Word) {
        self.interface.may_fault = true;
        let address = self.status_address(out);
        let sharing = Sharing::Volatile(Scope::System);
        self.global_pointer(out, address, U32.into(), sharing)
            .store(out, &[status]);
    }

    fn status_address(&mut self, out: &mut Writer) -> Word {
        self.pushed_address(out, offset_of!(Header, addresses.status))
    }

    pub(super) fn begin_checks(&mut self, out: &mut Writer) {
        if self.features.valid_addresses.is_some() {
            let (ty, zero) = (out.ty(U32), out.u32(0));
            let variable = out.variable(StorageClass::Function, ty);
            out.effect(Op::Store, ids(&[variable, zero]));
            self.pending_status = Some(variable);
        }
    }

    /// Reporting once, at the end, keeps branches out of the checks.
    pub(super) fn end_checks(&mut self, out: &mut Writer) {
        if let Some(variable) = self.pending_status {
            let (status, zero) = (out.op(Op::Load, U32, &[variable]), out.u32(0));
            let faulted = out.op(Op::INotEqual, Scalar::Bool, &[status, zero]);
            out.when(faulted, |out| self.report(out, status));
        }
    }

    /// Gives the global address, or a harmless one if it fails the check.
    pub(super) fn check_address(&mut self, out: &mut Writer, address: Word, shape: Shape) -> Word {
        let (Some(valid), Some(variable)) = (&self.features.valid_addresses, self.pending_status)
        else {
            return address;
        };
        let offset = out.op_with(Op::ISub, U64, address, valid.start);
        let failed = check(out, variable, U64, offset, shape, valid.end - valid.start);
        let status = self.status_address(out);
        let harmless = out.op_with(Op::IAdd, U64, status, STATUS_SIZE / 2);
        out.op(Op::Select, U64, &[failed, harmless, address])
    }

    /// As [`Generator::check_offset`], but a read just outside the space is no fault. Programs make
    /// such reads of shared memory and ignore the result, and NVIDIA's hardware lets them.
    pub(super) fn check_read(
        &self,
        out: &mut Writer,
        offset: Word,
        shape: Shape,
        size: u32,
        position: Word,
    ) -> Word {
        let Some(variable) = self.pending_status else {
            return position;
        };
        let shifted = out.op_with(Op::IAdd, U32, offset, NEAR.into());
        let failed = check(out, variable, U32, shifted, shape, (size + 2 * NEAR).into());
        let [zero, end] = [0, size].map(|value| out.u32(value));
        let outside = out.op(Op::UGreaterThanEqual, Scalar::Bool, &[offset, end]);
        let stray = out.op(Op::LogicalOr, Scalar::Bool, &[failed, outside]);
        out.op(Op::Select, U32, &[stray, zero, position])
    }

    /// Gives `position`, or zero if an access at `offset` does not fit a space of that size.
    pub(super) fn check_offset(
        &self,
        out: &mut Writer,
        offset: Word,
        shape: Shape,
        size: u32,
        position: Word,
    ) -> Word {
        let Some(variable) = self.pending_status else {
            return position;
        };
        let failed = check(out, variable, U32, offset, shape, size.into());
        let zero = out.u32(0);
        out.op(Op::Select, U32, &[failed, zero, position])
    }
}

/// Notes a failure in the variable, and returns whether there was one.
fn check(
    out: &mut Writer,
    variable: Word,
    scalar: Scalar,
    offset: Word,
    shape: Shape,
    size: u64,
) -> Word {
    let bytes = u64::from(shape.bytes());
    let (limit, zero) = (
        out.constant(scalar, size / bytes * bytes),
        out.constant(scalar, 0),
    );
    let outside = out.op(Op::UGreaterThanEqual, Scalar::Bool, &[offset, limit]);
    let excess = out.op_with(Op::BitwiseAnd, scalar, offset, bytes - 1);
    let misaligned = out.op(Op::INotEqual, Scalar::Bool, &[excess, zero]);
    let mut status = out.op(Op::Load, U32, &[variable]);
    for (failed, fault) in [
        (outside, Fault::IllegalAddress),
        (misaligned, Fault::MisalignedAddress),
    ] {
        let code = out.u32(fault as u32);
        status = out.op(Op::Select, U32, &[failed, code, status]);
    }
    out.effect(Op::Store, ids(&[variable, status]));
    out.op(Op::LogicalOr, Scalar::Bool, &[outside, misaligned])
}

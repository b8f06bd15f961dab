//! Barrier objects in shared memory.
//!
//! From its lowest bit up, an object holds the phase's parity, the arrivals that are pending, the
//! arrivals that each phase expects, and the signed count of bytes that copies still owe. The
//! state that an arrival returns is the object as it was before.

use super::{super::place::Place, *};

const COUNT_MASK: i64 = (1 << 20) - 1;
const PENDING: i64 = 1;
const EXPECTED: i64 = 22;
const BYTES: i64 = 42;

impl<'a> Lowerer<'a> {
    pub(super) fn memory_barrier(&mut self) -> Result<()> {
        let operation = self.modifiers.first().copied().unwrap_or_default();
        self.flag(operation);
        self.take_any(&["relaxed", "acquire", "release"]);
        self.take_scope();
        self.take::<StateSpace>();
        self.require_any(&["b64"])?;
        match (operation, &self.instruction().operands[..]) {
            ("init", [object, count]) => {
                let (object, count) = (self.shared_object(object)?, self.read_count(count)?);
                object.store(
                    Space::Shared,
                    Sharing::Plain,
                    count << PENDING | count << EXPECTED,
                );
            }
            ("inval", [_]) => {}
            ("expect_tx" | "complete_tx", [object, bytes]) => {
                let (object, bytes) = (self.shared_object(object)?, self.read_count(bytes)?);
                complete_bytes(
                    object,
                    if operation == "expect_tx" {
                        -bytes
                    } else {
                        bytes
                    },
                );
            }
            ("arrive" | "arrive_drop", [_, object, count @ ..]) => {
                self.flag("noComplete");
                let (object, one) = (self.shared_object(object)?, self.b.i64(1));
                let count = count
                    .first()
                    .map_or(Ok(one), |count| self.read_count(count))?;
                let (arrivals, bytes) = if self.flag("expect_tx") {
                    (one, count)
                } else {
                    (count, self.b.i64(0))
                };
                let dropped = if operation == "arrive_drop" {
                    arrivals
                } else {
                    self.b.i64(0)
                };
                let state = change(
                    object,
                    (bytes << BYTES) - (dropped << EXPECTED) - (arrivals << PENDING),
                );
                return self.result(Scalar::B64, state);
            }
            ("test_wait" | "try_wait", [_, object, phase, ..]) => {
                let ty = if self.flag("parity") {
                    Scalar::B32
                } else {
                    Scalar::B64
                };
                let (object, phase) = (self.shared_object(object)?, self.read(phase, ty)?.low());
                let now = object
                    .load(Space::Shared, Sharing::Volatile(Scope::Block), Type::I64)
                    .low();
                self.b.effect(Op::Fence(Scope::Block), &[]);
                return self.result(Scalar::Pred, ((now ^ phase) & 1).differs(0));
            }
            ("pending_count", [_, state]) => {
                let state = self.read(state, Scalar::B64)?;
                return self.result(Scalar::U32, state.low() >> PENDING & COUNT_MASK);
            }
            _ => return self.unsupported(),
        }
        Ok(())
    }

    /// The offset in shared memory that an operand names, as such or by a generic pointer.
    pub(super) fn shared_object(&mut self, operand: &Operand) -> Result<Val<'a>> {
        match self.place(operand, Some(StateSpace::Shared))? {
            Place::Memory(Space::Shared, offset) => Ok(offset),
            _ => self.invalid("expected shared memory"),
        }
    }

    fn read_count(&mut self, operand: &Operand) -> Result<Val<'a>> {
        Ok(self.read(operand, Scalar::U32)?.wide())
    }
}

pub fn arrive(object: Val<'_>) {
    change(object, object.builder.i64((-1i64 << PENDING) as u64));
}

pub fn complete_bytes<'a>(object: Val<'a>, bytes: Val<'a>) {
    change(object, -bytes << BYTES);
}

/// Adds to the object's fields, starts the next phase if nothing is pending then, and gives the
/// object before. A program waits for a phase before it arrives for the next, so two steps do.
fn change<'a>(object: Val<'a>, amounts: Val<'a>) -> Val<'a> {
    let b = object.builder;
    let update = |atomic, operand| {
        b.op(
            Op::Atomic(atomic, Space::Shared, Scope::Block),
            &[object, operand],
            Type::I64,
        )
    };
    b.effect(Op::Fence(Scope::Block), &[]);
    let before = update(Atomic::Add, amounts);
    let after = before + amounts;
    b.when(
        (after & (COUNT_MASK << PENDING | -1 << BYTES)).equals(0),
        || {
            b.effect(Op::Fence(Scope::Block), &[]);
            update(Atomic::Xor, (after >> EXPECTED & COUNT_MASK) << PENDING | 1);
        },
    );
    before
}

//! Addresses, loads and stores.

use super::{Emitter, atomics::scope_name};
use zluda_llvm::{Element, Operand, Type};
use zluda_ptx::ir::{Access, Binary, Function, Instruction, Op, Sharing, Space, Value};

pub fn pointer_type(space: Space) -> Type {
    Type::pointer(match space {
        Space::Generic => unreachable!("generic pointers have been resolved"),
        Space::Global => 1,
        Space::Shared => 3,
        Space::Param => 4,
        Space::Local => 5,
    })
}

/// Whether local memory is at most 32 words, and only accessed by whole words.
pub fn local_is_small(function: &Function) -> bool {
    let is_narrow = |op| {
        matches!(op, Op::Load(access) | Op::Store(access)
            if access.space == Space::Local && access.element_size < 4)
    };
    function.memory.local <= 128 && !function.contains(is_narrow)
}

impl Emitter<'_> {
    /// LLVM tells accesses apart, merges them and picks addressing modes by the offsets that are
    /// added to a pointer, so the last additions to an address are made on the pointer.
    pub(super) fn pointer(&mut self, space: Space, address: Value) -> Operand {
        if space == Space::Local && self.local_is_small {
            let word = self.b.immediate("lshr", self.get(address), 2);
            // The mask stops LLVM from going back to bytes, by which it cannot index registers.
            let words = self.function.memory.local.div_ceil(4).next_power_of_two();
            let word = self.b.immediate("and", word, (words - 1).into());
            return self.b.index(self.local, word, 4);
        }
        let (mut base, mut offsets) = (address, Vec::new());
        while let Some([rest, offset]) = self.summands(space, base).filter(|_| offsets.len() < 4) {
            base = rest;
            offsets.push(self.get(offset));
        }
        let base = self.get(base);
        let start = match space {
            Space::Param => {
                let offset = self.b.cast("zext", base, Type::I64);
                self.b.index(self.arguments, offset, 1)
            }
            Space::Local => self.b.index(self.local, base, 1),
            Space::Shared => self.b.index(pointer_type(space).constant(0), base, 1),
            _ => self.b.cast("inttoptr", base, pointer_type(space)),
        };
        let add = |pointer, offset| self.b.index(pointer, offset, 1);
        offsets.into_iter().rev().fold(start, add)
    }

    /// The part of a sum that looks more like a pointer, and the other.
    fn summands(&self, space: Space, sum: Value) -> Option<[Value; 2]> {
        let Instruction { op, args, .. } = self.definitions.get(&sum)?;
        let (Op::Binary(Binary::Add), &[x, y]) = (op, &args[..]) else {
            return None;
        };
        let is_offset = |value| match self.definitions.get(&value) {
            Some(it) => matches!(
                it.op,
                Op::Binary(Binary::Mul | Binary::Shl) | Op::Convert(_)
            ),
            None => self.function.constant(value).is_some(),
        };
        match space {
            Space::Global if is_offset(x) && !is_offset(y) => Some([y, x]),
            Space::Global => Some([x, y]),
            // A 32-bit sum may wrap, and the pointer to the parameters is wider.
            Space::Param => None,
            _ => self.function.constant(y).map(|_| [x, y]),
        }
    }

    pub(super) fn load(&mut self, access: Access, address: Value, results: &[Value]) {
        let pointer = self.pointer(access.space, address);
        let ty = memory_type(access, self.ty(results[0]), results.len());
        let (kind, order) = ordering(access, ty);
        if kind == "volatile" && access.space == Space::Global {
            // Or LLVM would read what this load announces through a cache that no fence empties.
            (self.b).effect(format_args!(
                r#"call void asm sideeffect "", "~{{memory}}"()"#
            ));
        }
        let invariant = match access.sharing {
            Sharing::ReadOnly if access.space != Space::Local => ", !invariant.load !{}",
            _ => "",
        };
        // Only of local memory can LLVM know that it was never written.
        let is_local = access.space == Space::Local;
        let defined = if is_local { "" } else { ", !noundef !{}" };
        let size = ty.size();
        let mut loaded = self.b.value(
            ty,
            format_args!("load {kind} {ty}, {pointer} {order}, align {size}{invariant}{defined}"),
        );
        if is_local {
            loaded = self.b.freeze(loaded);
        }
        for (lane, &result) in (0..).zip(results) {
            let element = self.b.extract(loaded, lane);
            let cast = if access.element_size < 4 {
                "zext"
            } else {
                "bitcast"
            };
            let element = self.b.cast(cast, element, self.ty(result));
            self.set_all(&[result], [element]);
        }
    }

    pub(super) fn store(&mut self, access: Access, address: Value, values: &[Operand]) {
        let pointer = self.pointer(access.space, address);
        let ty = memory_type(access, values[0].ty, values.len());
        let cast = if access.element_size < 4 {
            "trunc"
        } else {
            "bitcast"
        };
        let narrow = |&value| self.b.cast(cast, value, ty.with_lanes(1));
        let elements: Vec<_> = values.iter().map(narrow).collect();
        let stored = self.b.pick(&elements, &Vec::from_iter(0..ty.lanes));
        let ((kind, order), size) = (ordering(access, ty), ty.size());
        (self.b).effect(format_args!(
            "store {kind} {stored}, {pointer} {order}, align {size}"
        ));
    }

    /// Reads what stays the same throughout the launch.
    pub(super) fn constant_at(
        &mut self,
        ty: Type,
        base: Operand,
        offset: u32,
        notes: &str,
    ) -> Operand {
        let (pointer, size) = (self.b.offset(base, offset.into()), ty.size());
        self.b.value(
            ty,
            format_args!(
                "load {ty}, {pointer}, align {size}, !invariant.load !{{}}, !noundef !{{}}{notes}"
            ),
        )
    }
}

fn memory_type(access: Access, first: Type, count: usize) -> Type {
    let element = match access.element_size {
        size @ (1 | 2) => Element::Int(8 * u32::from(size)),
        _ => first.element,
    };
    Type::scalar(element).with_lanes(count as u32)
}

/// What stands before an access's operands, and what stands after them.
fn ordering(access: Access, ty: Type) -> (&'static str, String) {
    match access.sharing {
        Sharing::Volatile(scope) if access.space == Space::Global && ty.lanes == 1 => (
            "atomic volatile",
            format!(r#"syncscope("{}") monotonic"#, scope_name(scope)),
        ),
        // LLVM has no atomic vectors, but this is one access too, and passes by the caches.
        Sharing::Volatile(_) if access.space != Space::Local => ("volatile", String::new()),
        _ => ("", String::new()),
    }
}

//! Logic, shifts and bit fields.

use super::{integer::by_sign, *};
use Scalar::{B32, U32};

/// The lowest `count` bits of a type; all of them if `count` is larger.
fn low_mask<'a>(ty: Type, count: Val<'a>) -> Val<'a> {
    !count
        .builder
        .constant(ty, u64::MAX)
        .shift_clamped(Binary::Shl, count)
}

/// The function of `inputs` whose values `table` lists, the first input being most significant.
fn lookup<'a>(b: &'a Builder, table: u64, inputs: &[Val<'a>]) -> Val<'a> {
    let Some((&first, rest)) = inputs.split_first() else {
        return b.i32(((table & 1) as u32).wrapping_neg());
    };
    let half = 1 << rest.len();
    let (if_set, if_clear) = (table >> half, table);
    lookup(b, if_clear, rest) ^ first & lookup(b, if_set ^ if_clear, rest)
}

impl<'a> Lowerer<'a> {
    pub(super) fn logic(&mut self) -> Result<()> {
        let (opcode, ty) = (self.instruction().opcode, self.take_type()?);
        let result = match (opcode, ty.class()) {
            ("not", Class::Bits | Class::Pred) => !self.sources([ty])?[0],
            ("cnot", Class::Bits) => self.sources([ty])?[0].equals(0).resize(ty.ir(), false),
            ("lop3", _) if ty == B32 => return self.logic_by_table(),
            (_, Class::Bits | Class::Pred | Class::Signed | Class::Unsigned)
                if let Ok(op) = opcode.parse() =>
            {
                let [x, y] = self.sources([ty; 2])?;
                x.binary(op, y)
            }
            _ => return self.unsupported(),
        };
        self.result(ty, result)
    }

    /// `lop3`, which may also combine a predicate with whether the result has any bit set.
    fn logic_by_table(&mut self) -> Result<()> {
        let [x, y, z, table, other] = match self.take_any(&["and", "or"]) {
            Some(_) => self.sources([B32, B32, B32, B32, Scalar::Pred])?,
            None => self
                .sources([B32; 4])
                .map(|[x, y, z, table]| [x, y, z, table, self.b.pred(true)])?,
        };
        let Some(table) = table.constant() else {
            return self.invalid("expected a constant table");
        };
        let result = lookup(self.b, table, &[x, y, z]);
        let either = self.instruction().modifiers.contains(&"or");
        let combiner = if either { Binary::Or } else { Binary::And };
        self.result_pair(B32, result, result.differs(0).binary(combiner, other))
    }

    /// Reads `.clamp` or `.wrap`, and gives the function that limits an amount so.
    pub(super) fn take_limit(&mut self) -> Result<fn(Val<'a>) -> Val<'a>> {
        Ok(match self.require_any(&["clamp", "wrap"])? {
            "clamp" => |amount| amount.binary(Binary::MinU, 32),
            _ => |amount| amount & 31,
        })
    }

    pub(super) fn shift(&mut self) -> Result<()> {
        let (opcode, ty) = (self.instruction().opcode, self.take_integer_type()?);
        if opcode != "shf" {
            let [x, amount] = self.sources([ty, U32])?;
            let op = if opcode == "shl" {
                Binary::Shl
            } else {
                by_sign(ty, Binary::ShrS, Binary::ShrU)
            };
            return self.result(ty, x.shift_clamped(op, amount));
        }
        let [low, high, amount] = self.sources([B32; 3])?;
        let amount = self.take_limit()?(amount);
        let rest = self.b.i32(32) - amount;
        let (left, right) = if self.require_any(&["l", "r"])? == "l" {
            (amount, rest)
        } else {
            (rest, amount)
        };
        self.result(
            B32,
            high.shift_clamped(Binary::Shl, left) | low.shift_clamped(Binary::ShrU, right),
        )
    }

    pub(super) fn bit_search(&mut self) -> Result<()> {
        let (opcode, ty) = (self.instruction().opcode, self.take_integer_type()?);
        if opcode == "fns" {
            let [mask, base, offset] = self.sources([B32; 3])?;
            return self.result(B32, nth_set_bit(mask, base, offset));
        }
        let [x] = self.sources([ty])?;
        let (is_wide, last) = (ty.bits() == 64, i64::from(ty.bits()) - 1);
        let halves = |op| (x.low().unary(op), x.high().unary(op));
        let result = match opcode {
            "brev" if is_wide => {
                let (low, high) = halves(Unary::BitReverse);
                return self.result(ty, high.pack(low));
            }
            "brev" => x.unary(Unary::BitReverse),
            "popc" if is_wide => {
                let (low, high) = halves(Unary::Popcount);
                low + high
            }
            "popc" => x.unary(Unary::Popcount),
            "clz" => x.leading_zeros(),
            _ => {
                let x = if ty.is_signed() {
                    x ^ x.shr_signed(last)
                } else {
                    x
                };
                let zeros = x.leading_zeros();
                if self.flag("shiftamt") {
                    zeros.unless(x.equals(0), -1)
                } else {
                    zeros.literal(last) - zeros
                }
            }
        };
        self.result(U32, result)
    }

    pub(super) fn bit_field(&mut self) -> Result<()> {
        let ty = self.take_integer_type()?;
        let last = i64::from(ty.bits()) - 1;
        // Sets the bits above a field if its bit at `sign` is set.
        let extend =
            |field: Val<'a>, kept: Val<'a>, sign: Val<'a>, length: Val<'a>| match ty.is_signed() {
                true => field & kept | (-(sign & 1) & !kept).unless(length.equals(0), 0),
                false => field & kept,
            };
        let result = match self.instruction().opcode {
            "bfe" => {
                let [x, start, length] = self.sources([ty, U32, U32])?;
                let (start, length) = (start & 255, length & 255);
                let field = x.shift_clamped(by_sign(ty, Binary::ShrS, Binary::ShrU), start);
                let sign = field
                    >> (length - 1)
                        .binary(Binary::MinU, last)
                        .resize(ty.ir(), false);
                extend(field, low_mask(ty.ir(), length), sign, length)
            }
            "bfi" => {
                let [field, x, start, length] = self.sources([ty, ty, U32, U32])?;
                let mask = low_mask(ty.ir(), length & 255).shift_clamped(Binary::Shl, start & 255);
                x & !mask | field.shift_clamped(Binary::Shl, start & 255) & mask
            }
            "bmsk" if ty == B32 => {
                let [start, length] = self.sources([U32; 2])?.map(self.take_limit()?);
                low_mask(Type::I32, length).shift_clamped(Binary::Shl, start)
            }
            "szext" if ty.bits() == 32 => {
                let [x, length] = self.sources([ty, U32])?;
                let length = self.take_limit()?(length);
                extend(
                    x,
                    low_mask(Type::I32, length),
                    x >> ((length - 1) & 31),
                    length,
                )
            }
            _ => return self.unsupported(),
        };
        self.result(ty, result)
    }

    pub(super) fn permute(&mut self) -> Result<()> {
        self.require_any(&["b32"])?;
        let [low, high, control] = self.sources([B32; 3])?;
        // Each mode is four selectors, of which the control's low two bits pick one.
        let table = self.take_with(|mode| match mode {
            "f4e" => Some(0x6543_5432_4321_3210),
            "b4e" => Some(0x0123_7012_6701_5670),
            "rc8" => Some(0x3333_2222_1111_0000),
            "ecl" => Some(0x3333_3222_3211_3210),
            "ecr" => Some(0x3210_2210_1110_0000),
            "rc16" => Some(0x3232_1010_3232_1010),
            _ => None,
        });
        let selectors = table.map_or(control, |table| {
            (self.b.i64(table) >> ((control & 3) << 4).wide()).low()
        });
        let result = (0..4).fold(self.b.i32(0), |result, index| {
            let selector = selectors >> (4 * index);
            let byte = low.unless((selector & 4).differs(0), high) >> ((selector & 3) << 3);
            let byte = byte.unless((selector & 8).differs(0), (byte << 24).shr_signed(31));
            result | (byte & 255) << (8 * index)
        });
        self.result(B32, result)
    }
}

/// `fns`: the position of the `offset`-th set bit from `base`, or all ones.
fn nth_set_bit<'a>(mask: Val<'a>, base: Val<'a>, offset: Val<'a>) -> Val<'a> {
    let (base, downwards, count) = (base & 31, offset.below(0), offset.abs());
    // Searching down is searching up in the mirror image.
    let flip = downwards.select(mask.literal(31), 0);
    let candidates =
        mask.unless(downwards, mask.unary(Unary::BitReverse)) & mask.literal(-1) << (base ^ flip);
    let position = (0..5).rev().fold(mask.literal(0), |position, step| {
        let further = position | 1 << step;
        let below = (candidates & !(mask.literal(-1) << further)).unary(Unary::Popcount);
        below.below_unsigned(count).select(further, position)
    });
    let found =
        (position ^ flip).unless(candidates.unary(Unary::Popcount).below_unsigned(count), -1);
    found.unless(
        offset.equals(0),
        base.unless((mask >> base & 1).equals(0), -1),
    )
}

//! Integer and bit operations.

use super::function::*;

/// The 16-bit and 32-bit types. Their arithmetic is done exactly, then wrapped or saturated.
trait Integer: Value + Ord + Into<i64> {
    #[inline(always)]
    fn wide(self) -> i64 {
        self.into()
    }

    #[inline(always)]
    fn fit<const SATURATE: bool>(exact: i64) -> Self {
        let count = 1 << Self::KIND.bits();
        let least = if matches!(Self::KIND, Kind::Signed(_)) {
            -count / 2
        } else {
            0
        };
        Self::decode(if SATURATE {
            exact.clamp(least, least + count - 1)
        } else {
            exact
        } as u64)
    }
}

impl Integer for u16 {}
impl Integer for i16 {}
impl Integer for u32 {}
impl Integer for i32 {}

#[inline(always)]
fn u24(value: u32) -> i64 {
    (value & 0xff_ffff).into()
}

#[inline(always)]
fn i24(value: u32) -> i64 {
    ((value << 8) as i32 >> 8).into()
}

/// Element `index` of a word whose elements have `bits` bits.
#[inline(always)]
fn element(word: u32, index: u32, bits: u32, signed: bool) -> i64 {
    let top = word << (32 - bits * (index + 1));
    if signed {
        (top as i32 >> (32 - bits)).into()
    } else {
        (top >> (32 - bits)).into()
    }
}

fn dot<T: Integer, const BITS: u32, const A: bool, const B: bool, const SATURATE: bool>() -> Function
{
    exact(|a: Packed, b: Packed, c: T| {
        let product = |index| element(a.0, index, BITS, A) * element(b.0, index, BITS, B);
        T::fit::<SATURATE>((0..32 / BITS).map(product).sum::<i64>() + c.wide())
    })
}

fn differences<const BITS: u32, const SATURATE: bool>() -> Function {
    exact(|a: u32, b: u32, c: u32| {
        let difference =
            |index| (element(a, index, BITS, false) - element(b, index, BITS, false)).abs();
        u32::fit::<SATURATE>((0..32 / BITS).map(difference).sum::<i64>() + c.wide())
    })
}

#[inline(always)]
fn carried<const SATURATE: bool>(exact: i64) -> (u32, bool) {
    (u32::fit::<SATURATE>(exact), exact >> 32 != 0)
}

fn sum<T: Integer, const SATURATE: bool>(stem: &str) -> Option<Function> {
    Some(match stem {
        "add_nc" | "add" => exact(|a: T, b: T| T::fit::<SATURATE>(a.wide() + b.wide())),
        "sub_nc" | "sub" => exact(|a: T, b: T| T::fit::<SATURATE>(a.wide() - b.wide())),
        "subrev_nc" | "subrev" => exact(|a: T, b: T| T::fit::<SATURATE>(b.wide() - a.wide())),
        "mul_lo" => exact(|a: T, b: T| T::fit::<SATURATE>(a.wide().wrapping_mul(b.wide()))),
        "mad" | "mad_legacy" if T::KIND.bits() == 16 => {
            exact(|a: T, b: T, c: T| T::fit::<SATURATE>(a.wide() * b.wide() + c.wide()))
        }
        _ => return None,
    })
}

/// The operations that the `clamp` modifier makes saturate.
fn arithmetic<const S: bool>(name: &str) -> Option<Function> {
    Some(match name {
        "add_co_u32" => exact(|a: u32, b: u32| carried::<S>(a.wide() + b.wide())),
        "sub_co_u32" => exact(|a: u32, b: u32| carried::<S>(a.wide() - b.wide())),
        "subrev_co_u32" => exact(|a: u32, b: u32| carried::<S>(b.wide() - a.wide())),
        "add_co_ci_u32" | "addc_co_u32" => {
            exact(|a: u32, b: u32, c: bool| carried::<S>(a.wide() + b.wide() + i64::from(c)))
        }
        "sub_co_ci_u32" | "subb_co_u32" => {
            exact(|a: u32, b: u32, c: bool| carried::<S>(a.wide() - b.wide() - i64::from(c)))
        }
        "subrev_co_ci_u32" | "subbrev_co_u32" => {
            exact(|a: u32, b: u32, c: bool| carried::<S>(b.wide() - a.wide() - i64::from(c)))
        }
        "mul_u32_u24" => exact(|a: u32, b: u32| u32::fit::<S>(u24(a) * u24(b))),
        "mul_i32_i24" => exact(|a: u32, b: u32| i32::fit::<S>(i24(a) * i24(b))),
        "mad_u32_u24" => exact(|a: u32, b: u32, c: u32| u32::fit::<S>(u24(a) * u24(b) + c.wide())),
        "mad_i32_i24" => exact(|a: u32, b: u32, c: i32| i32::fit::<S>(i24(a) * i24(b) + c.wide())),
        "mad_u32_u16" => {
            exact(|a: u16, b: u16, c: u32| u32::fit::<S>(a.wide() * b.wide() + c.wide()))
        }
        "mad_i32_i16" => {
            exact(|a: i16, b: i16, c: i32| i32::fit::<S>(a.wide() * b.wide() + c.wide()))
        }
        "sad_u8" => differences::<8, S>(),
        "sad_u16" => differences::<16, S>(),
        "sad_u32" => differences::<32, S>(),
        "dot2_u32_u16" => dot::<u32, 16, false, false, S>(),
        "dot2_i32_i16" => dot::<i32, 16, true, true, S>(),
        "dot2c_i32_i16" => dot::<i32, 16, true, true, S>().accumulating(),
        "dot4_u32_u8" => dot::<u32, 8, false, false, S>(),
        "dot4_i32_i8" | "dot4_i32_iu8_3" => dot::<i32, 8, true, true, S>(),
        "dot4c_i32_i8" => dot::<i32, 8, true, true, S>().accumulating(),
        "dot8_u32_u4" => dot::<u32, 4, false, false, S>(),
        "dot8_i32_i4" | "dot8_i32_iu4_3" => dot::<i32, 4, true, true, S>(),
        "dot8c_i32_i4" => dot::<i32, 4, true, true, S>().accumulating(),
        // Modifiers say which of these sources are signed. The last digit holds their bits.
        "dot4_i32_iu8_0" => dot::<i32, 8, false, false, S>(),
        "dot4_i32_iu8_1" => dot::<i32, 8, true, false, S>(),
        "dot4_i32_iu8_2" => dot::<i32, 8, false, true, S>(),
        "dot8_i32_iu4_0" => dot::<i32, 4, false, false, S>(),
        "dot8_i32_iu4_1" => dot::<i32, 4, true, false, S>(),
        "dot8_i32_iu4_2" => dot::<i32, 4, false, true, S>(),
        _ => match name.rsplit_once('_')? {
            (stem, "u16") => sum::<u16, S>(stem)?,
            (stem, "i16") => sum::<i16, S>(stem)?,
            (stem, "u32") => sum::<u32, S>(stem)?,
            (stem, "i32") => sum::<i32, S>(stem)?,
            _ => return None,
        },
    })
}

pub fn saturating(name: &str) -> Option<Function> {
    arithmetic::<true>(name)
}

fn comparison<T: Value + Ord>(stem: &str) -> Option<Function> {
    Some(
        match stem.strip_prefix("cmp_").or(stem.strip_prefix("cmpx_"))? {
            "eq" => exact(|a: T, b: T| a == b),
            "ne" => exact(|a: T, b: T| a != b),
            "lt" => exact(|a: T, b: T| a < b),
            "le" => exact(|a: T, b: T| a <= b),
            "gt" => exact(|a: T, b: T| a > b),
            "ge" => exact(|a: T, b: T| a >= b),
            _ => return None,
        },
    )
}

fn order<T: Integer>(stem: &str) -> Option<Function> {
    Some(match stem {
        "min" => exact(|a: T, b: T| a.min(b)),
        "max" => exact(|a: T, b: T| a.max(b)),
        "min3" => exact(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => exact(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => exact(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        "minmax" => exact(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => exact(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => comparison::<T>(stem)?,
    })
}

#[inline(always)]
fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn low_ones(count: u32) -> u32 {
    1u32.wrapping_shl(count) - 1
}

/// Searches give -1 when they find nothing.
#[inline(always)]
fn found(position: u32) -> u32 {
    if position < 32 { position } else { u32::MAX }
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = join(high, low);
    let pick = |selector: u8| match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) as u8 * 0xff,
        12 => 0,
        _ => 0xff,
    };
    u32::from_le_bytes(selectors.to_le_bytes().map(pick))
}

fn bits(name: &str) -> Option<Function> {
    Some(match name {
        "mov_b16" => exact(|a: u16| a),
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => {
            exact(|a: u32| a)
        }
        "mov_b64" => exact(|a: u64| a),
        "cndmask_b16" => exact(|a: u16, b: u16, second: bool| if second { b } else { a }),
        "cndmask_b32" => exact(|a: u32, b: u32, second: bool| if second { b } else { a }),

        "not_b16" => exact(|a: u16| !a),
        "and_b16" => exact(|a: u16, b: u16| a & b),
        "or_b16" => exact(|a: u16, b: u16| a | b),
        "xor_b16" => exact(|a: u16, b: u16| a ^ b),
        "not_b32" => exact(|a: u32| !a),
        "and_b32" => exact(|a: u32, b: u32| a & b),
        "or_b32" => exact(|a: u32, b: u32| a | b),
        "xor_b32" => exact(|a: u32, b: u32| a ^ b),
        "xnor_b32" => exact(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => exact(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => exact(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => exact(|a: u32, b: u32, c: u32| a & b | c),
        "bfi_b32" => exact(|a: u32, b: u32, c: u32| a & b | !a & c),

        "lshlrev_b16" => exact(|count: u16, a: u16| a.wrapping_shl(count.into())),
        "lshrrev_b16" => exact(|count: u16, a: u16| a.wrapping_shr(count.into())),
        "ashrrev_i16" => exact(|count: u16, a: i16| a.wrapping_shr(count.into())),
        "lshlrev_b32" => exact(|count: u32, a: u32| a.wrapping_shl(count)),
        "lshrrev_b32" => exact(|count: u32, a: u32| a.wrapping_shr(count)),
        "ashrrev_i32" => exact(|count: u32, a: i32| a.wrapping_shr(count)),
        "lshlrev_b64" => exact(|count: u32, a: u64| a.wrapping_shl(count)),
        "lshrrev_b64" => exact(|count: u32, a: u64| a.wrapping_shr(count)),
        "ashrrev_i64" => exact(|count: u32, a: i64| a.wrapping_shr(count)),
        "lshl_or_b32" => exact(|a: u32, count: u32, c: u32| a.wrapping_shl(count) | c),
        "alignbit_b32" => exact(|a: u32, b: u32, count: u32| (join(a, b) >> (count % 32)) as u32),
        "alignbyte_b32" => {
            exact(|a: u32, b: u32, count: u32| (join(a, b) >> (count % 4 * 8)) as u32)
        }
        "perm_b32" => exact(permute_bytes),

        "bfm_b32" => exact(|width: u32, first: u32| low_ones(width).wrapping_shl(first)),
        "bfe_u32" => {
            exact(|a: u32, first: u32, width: u32| a.wrapping_shr(first) & low_ones(width))
        }
        "bfe_i32" => exact(|a: i32, first: u32, width: u32| {
            let spare = 32 - width % 32;
            a.wrapping_shr(first)
                .unbounded_shl(spare)
                .unbounded_shr(spare)
        }),
        "bfrev_b32" => exact(u32::reverse_bits),
        "clz_i32_u32" | "ffbh_u32" => exact(|a: u32| found(a.leading_zeros())),
        "ctz_i32_b32" | "ffbl_b32" => exact(|a: u32| found(a.trailing_zeros())),
        "cls_i32" | "ffbh_i32" => exact(|a: i32| found((a ^ a >> 31).leading_zeros())),
        "bcnt_u32_b32" => exact(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        "mbcnt_lo_u32_b32" => exact(|a: u32, b: u32, lane: LaneIndex| {
            (a & !u32::MAX.unbounded_shl(lane.0))
                .count_ones()
                .wrapping_add(b)
        }),
        "mbcnt_hi_u32_b32" => exact(|a: u32, b: u32, lane: LaneIndex| {
            (a & low_ones(lane.0.saturating_sub(32)))
                .count_ones()
                .wrapping_add(b)
        }),
        _ => return None,
    })
}

fn wrapping(name: &str) -> Option<Function> {
    Some(match name {
        "add3_u32" => exact(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => exact(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "add_lshl_u32" => exact(|a: u32, b: u32, count: u32| a.wrapping_add(b).wrapping_shl(count)),
        "lshl_add_u32" => exact(|a: u32, count: u32, c: u32| a.wrapping_shl(count).wrapping_add(c)),
        "lshl_add_u64" => exact(|a: u64, count: u32, c: u64| {
            (a << if count % 8 <= 4 { count % 8 } else { 0 }).wrapping_add(c)
        }),
        "mul_hi_u32" => exact(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => exact(|a: i32, b: i32| ((a.wide() * b.wide()) >> 32) as i32),
        "mul_hi_u32_u24" => exact(|a: u32, b: u32| ((u24(a) * u24(b)) >> 32) as u32),
        "mul_hi_i32_i24" => exact(|a: u32, b: u32| ((i24(a) * i24(b)) >> 32) as i32),
        "mad_u64_u32" => exact(|a: u32, b: u32, c: u64| {
            let sum = (u64::from(a) * u64::from(b)).wrapping_add(c);
            (sum, sum < c)
        }),
        // The flag is bit 64 of the exact sum.
        "mad_i64_i32" => exact(|a: i32, b: i32, c: i64| {
            let product = a.wide() * b.wide();
            (
                product.wrapping_add(c),
                (product & c) + ((product ^ c) >> 1) < 0,
            )
        }),
        _ => match name.rsplit_once('_')? {
            (stem, "u16") => order::<u16>(stem)?,
            (stem, "i16") => order::<i16>(stem)?,
            (stem, "u32") => order::<u32>(stem)?,
            (stem, "i32") => order::<i32>(stem)?,
            (stem, "u64") => comparison::<u64>(stem)?,
            (stem, "i64") => comparison::<i64>(stem)?,
            _ => return None,
        },
    })
}

pub fn function(name: &str) -> Option<Function> {
    bits(name)
        .or_else(|| wrapping(name))
        .or_else(|| arithmetic::<false>(name))
}

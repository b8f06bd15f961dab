//! Atomic updates of global memory and LDS. They are atomic for the host and other queues too.

use super::{
    Action,
    transfer::{Address, split_space},
};
use crate::{
    Outcome,
    bus::{Access, Space, fault},
    float::{Float, extreme},
    syntax::{Place, Syntax},
    wave::*,
};
use half::{bf16, f16};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

#[derive(Clone, Copy)]
struct Inputs {
    old: u64,
    data: u64,
    /// The value to compare with, or the bits that `mskor` sets.
    second: u64,
    bits: u32,
    /// Only LDS obeys the wave's denormal mode, and all sums are rounded to nearest.
    flush: bool,
}

impl Inputs {
    fn data_is_less(self) -> bool {
        (sign_extend(self.data, self.bits) as i64) < sign_extend(self.old, self.bits) as i64
    }

    fn floats<T: Float>(self, combine: impl Fn(T, T) -> T) -> u64 {
        let flush = |value: T| if self.flush { value.flushed() } else { value };
        flush(combine(
            flush(T::decode(self.old)),
            flush(T::decode(self.data)),
        ))
        .encode()
    }

    fn halves(self, add: impl Fn(u16, u16) -> u16) -> u64 {
        let half =
            |first: u32| u64::from(add((self.old >> first) as u16, (self.data >> first) as u16));
        half(0) | half(16) << 16
    }
}

/// `kind` is the letter of the mnemonic's type, with `u` if it has none.
fn update(name: &str, kind: &str, bits: u32) -> Option<fn(Inputs) -> u64> {
    Some(match (name, kind, bits) {
        ("add", "f", 32) => |i| i.floats(|a: f32, b| a + b),
        ("add", "f", 64) => |i| i.floats(|a: f64, b| a + b),
        ("min", "f", 32) => |i| i.floats(|a: f32, b| extreme(a, b, false, true)),
        ("max", "f", 32) => |i| i.floats(|a: f32, b| extreme(a, b, true, true)),
        ("min", "f", 64) => |i| i.floats(|a: f64, b| extreme(a, b, false, true)),
        ("max", "f", 64) => |i| i.floats(|a: f64, b| extreme(a, b, true, true)),
        ("pk_add", "f", _) => {
            |i| i.halves(|a, b| (f16::from_bits(a) + f16::from_bits(b)).to_bits())
        }
        ("pk_add", "bf", _) => {
            |i| i.halves(|a, b| (bf16::from_bits(a) + bf16::from_bits(b)).to_bits())
        }
        (_, "f" | "bf", _) => return None,

        ("swap" | "storexchg" | "wrxchg", ..) => |i| i.data,
        ("cmpswap" | "cmpstore", ..) => |i| if i.old == i.second { i.data } else { i.old },
        ("cmpst", ..) => |i| if i.old == i.data { i.second } else { i.old },
        ("add", ..) => |i| i.old.wrapping_add(i.data),
        ("sub", ..) => |i| i.old.wrapping_sub(i.data),
        ("rsub", ..) => |i| i.data.wrapping_sub(i.old),
        ("csub", ..) => |i| i.old.saturating_sub(i.data),
        ("min", "i", _) | ("smin", ..) => |i| if i.data_is_less() { i.data } else { i.old },
        ("max", "i", _) | ("smax", ..) => |i| if i.data_is_less() { i.old } else { i.data },
        ("min" | "umin", ..) => |i| i.old.min(i.data),
        ("max" | "umax", ..) => |i| i.old.max(i.data),
        ("and", ..) => |i| i.old & i.data,
        ("or", ..) => |i| i.old | i.data,
        ("xor", ..) => |i| i.old ^ i.data,
        ("mskor", ..) => |i| i.old & !i.data | i.second,
        ("inc", ..) => |i| if i.old >= i.data { 0 } else { i.old + 1 },
        ("dec", ..) => |i| {
            if i.old == 0 || i.old > i.data {
                i.data
            } else {
                i.old - 1
            }
        },
        _ => return None,
    })
}

/// Splits a name such as `min_i64`, `smin_x2` or `smin` into the operation, the type's letter and the width.
fn split_type(name: &str) -> Option<(&str, &str, u32)> {
    Some(match name.rsplit_once('_') {
        None => (name, "u", 32),
        Some((name, "x2")) => (name, "u", 64),
        Some((name, of)) => {
            let (kind, bits) = of.split_at(of.find(char::is_numeric)?);
            (name, kind, if bits == "64" { 64 } else { 32 })
        }
    })
}

/// Gives the old value.
///
/// # Safety
/// `host` is aligned, and has `bits` accessible bits.
unsafe fn exchange(host: *mut u8, bits: u32, new: impl Fn(u64) -> u64) -> u64 {
    // SAFETY: as the caller promises.
    unsafe {
        match bits {
            64 => AtomicU64::from_ptr(host.cast()).update(SeqCst, SeqCst, new),
            _ => (AtomicU32::from_ptr(host.cast())
                .update(SeqCst, SeqCst, |old| new(old.into()) as u32))
            .into(),
        }
    }
}

fn atomic(
    syntax: &mut Syntax,
    space: Space,
    returns: bool,
    bits: u32,
    update: fn(Inputs) -> u64,
) -> Outcome<Action> {
    let words = bits as u16 / 32;
    let result = returns.then(|| syntax.vector()).transpose()?;
    let (vector, data) = (syntax.place()?, syntax.place()?);
    let second = match data {
        Place::Vector { first, count } if u16::from(count) > words => first + words,
        _ if space == Space::Lds && syntax.operands_left() > 0 => syntax.vector()?,
        _ => data.vector()?,
    };
    let (data, addresses) = (data.vector()?, Address::new(syntax, space, vector)?);
    Ok(Action::step(move |wave, machine| {
        let addresses = addresses.of_lanes(wave);
        let flush = space == Space::Lds && wave.mode.flushes_results(bits as u8);
        for lane in lanes_in(wave.exec()) {
            let (address, bytes) = (addresses[lane], bits as usize / 8);
            let read = |first| {
                (0..words)
                    .map(|word| u64::from(wave.vector(first + word)[lane]) << (32 * word))
                    .sum()
            };
            let (data, second) = (read(data), read(second));
            let (region, _) = machine.bus.locate(
                wave,
                Access {
                    space,
                    address,
                    lane,
                    write: true,
                },
            )?;
            // Scratch has no atomics.
            let allowed = address.is_multiple_of(bytes as u64)
                && (address >> 32) as u32 != crate::PRIVATE_APERTURE;
            let Some(host) = region.find(address, bytes).filter(|_| allowed) else {
                return fault(address, true);
            };
            // SAFETY: the region holds the bytes, and is aligned as its addresses are.
            let old = unsafe {
                exchange(host, bits, |old| {
                    update(Inputs {
                        old,
                        data,
                        second,
                        bits,
                        flush,
                    })
                })
            };
            if let Some(first) = result {
                (0..words).for_each(|word| {
                    wave.vector_mut(first + word)[lane] = (old >> (32 * word)) as u32
                });
            }
        }
        Ok(())
    }))
}

pub fn decode(syntax: &mut Syntax) -> Outcome<Option<Action>> {
    let (space, name, returns) = match split_space(syntax.mnemonic) {
        Some((Space::Lds, name)) => (Space::Lds, name.replace("_rtn", ""), name.contains("_rtn")),
        Some((space, name)) if let Some(name) = name.strip_prefix("atomic_") => (
            space,
            name.to_owned(),
            syntax.flag("glc") || syntax.flag("sc0"),
        ),
        _ => return Ok(None),
    };
    let known =
        split_type(&name).and_then(|(name, kind, bits)| Some((bits, update(name, kind, bits)?)));
    known
        .map(|(bits, update)| atomic(syntax, space, returns, bits, update))
        .transpose()
}

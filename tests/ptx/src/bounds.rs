//! Checks an approximate instruction against the error bound that the PTX manual gives.

use crate::case::Row;
use half::{bf16, f16};

/// `within RELATIVE ABSOLUTE`, both as powers of two, and optionally `up to LIMIT` on the
/// magnitude of finite operands.
#[derive(Clone)]
pub struct Bound {
    relative: f64,
    absolute: f64,
    limit: f64,
}

impl Bound {
    pub fn parse(text: &str) -> Option<Bound> {
        let numbers: Vec<f64> = text
            .strip_prefix("within ")?
            .split(' ')
            .filter_map(|word| word.parse().ok())
            .collect();
        Some(Bound {
            relative: numbers.first()?.exp2(),
            absolute: numbers.get(1)?.exp2(),
            limit: numbers.get(2).copied().unwrap_or(f64::INFINITY),
        })
    }

    pub fn check(
        &self,
        statement: &str,
        inputs: &[[u64; 4]],
        outputs: &[Row],
    ) -> Result<(), String> {
        let words: Vec<_> = statement.split([' ', '.']).collect();
        let format = Format::of(&words);
        let flush = |x: f64| {
            if words.contains(&"ftz") && x.abs() < format.least_normal {
                x * 0.0
            } else {
                x
            }
        };
        // The coarse double-precision instructions read the upper half alone.
        let read = u64::MAX
            << if statement.contains(".ftz.f64") {
                32
            } else {
                0
            };
        for (input, output) in inputs.iter().zip(outputs) {
            let [x, y] = [input[0], input[1]].map(|bits| flush((format.decode)(bits & read)));
            let (wanted, found) = (
                reference(words[0], x, y),
                (format.decode)(output[format.word] >> format.shift),
            );
            let tolerance = wanted.abs() * self.relative + self.absolute;
            let out_of_scope = [x, y]
                .iter()
                .any(|operand| operand.is_finite() && operand.abs() > self.limit);
            let same = |wanted: f64| {
                found == wanted
                    && (wanted != 0.0 || found.is_sign_negative() == wanted.is_sign_negative())
            };
            let close = wanted.is_finite()
                && (wanted != 0.0 || x != 0.0)
                && (found - wanted).abs() <= tolerance
                && flush(found) == found;
            let overflowed =
                found == wanted * f64::INFINITY && wanted.abs() + tolerance > format.greatest;
            let flushed = same(flush(wanted * (1.0 - self.relative)));
            if !(out_of_scope
                || same(wanted)
                || close
                || overflowed
                || flushed
                || wanted.is_nan() && found.is_nan())
            {
                return Err(format!(
                    "{x:e} and {y:e} gave {found:e}, not about {wanted:e}"
                ));
            }
        }
        Ok(())
    }
}

/// A float type, and where in a row its result lies.
struct Format {
    decode: fn(u64) -> f64,
    least_normal: f64,
    greatest: f64,
    word: usize,
    shift: u32,
}

impl Format {
    fn of(words: &[&str]) -> Format {
        let single = Format {
            decode: |bits| f32::from_bits(bits as u32).into(),
            least_normal: f32::MIN_POSITIVE.into(),
            greatest: f32::MAX.into(),
            word: 1,
            shift: 0,
        };
        if words.contains(&"f64") {
            Format {
                decode: f64::from_bits,
                least_normal: f64::MIN_POSITIVE,
                greatest: f64::MAX,
                word: 0,
                shift: 0,
            }
        } else if words.iter().any(|word| word.starts_with("f16")) {
            Format {
                decode: |bits| f16::from_bits(bits as u16).into(),
                least_normal: f16::MIN_POSITIVE.into(),
                greatest: f16::MAX.into(),
                word: 1,
                shift: 32,
            }
        } else if words.iter().any(|word| word.starts_with("bf16")) {
            Format {
                decode: |bits| bf16::from_bits(bits as u16).into(),
                greatest: bf16::MAX.into(),
                shift: 32,
                ..single
            }
        } else {
            single
        }
    }
}

fn reference(opcode: &str, x: f64, y: f64) -> f64 {
    match opcode {
        "div" => x / y,
        "rcp" => x.recip(),
        "sqrt" => x.sqrt(),
        "rsqrt" => x.sqrt().recip(),
        "ex2" => x.exp2(),
        "lg2" => x.log2(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tanh" => x.tanh(),
        _ => panic!("`{opcode}` has no reference"),
    }
}

//! Compares a buffer with its recording. Nothing says what type its elements have.

use super::memory::Memory;
use anyhow::Result;
use serde::Serialize;
use std::fmt;
use zluda_trace::{Buffer, Kernel, Launch, words};

#[derive(Clone, Copy, clap::Args)]
pub struct Tolerance {
    /// Let floats differ by this fraction, such as 1e-5, and take all NaNs as alike
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    tolerance: Option<f64>,
    /// Read memory as 64-bit floats, not as 32-bit ones
    #[arg(long)]
    doubles: bool,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|it| (0.0..1.0).contains(it));
    number.ok_or("it must be a number from 0 to below 1, such as 0.001 or 1e-5")
}

#[derive(Serialize)]
pub struct Difference {
    /// How the kernel came by the buffer.
    buffer: String,
    size: u64,
    element_size: usize,
    differing_elements: u64,
    /// Of the first that differs, in bytes.
    offset: u64,
    recorded: String,
    found: String,
}

impl Tolerance {
    fn element_size(self) -> usize {
        if self.doubles { 8 } else { 4 }
    }

    /// Also says whether the bits may as well be a small integer.
    fn float(self, bits: u64) -> (f64, bool) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self.doubles {
            true => (
                double,
                double.is_subnormal() || (double.is_nan() && !is_usual_nan(bits, 64)),
            ),
            false => (
                single.into(),
                single.is_subnormal() || (single.is_nan() && !is_usual_nan(bits, 32)),
            ),
        }
    }

    fn accepts(self, recorded: u64, found: u64) -> bool {
        let (Some(tolerance), (a, false), (b, false)) =
            (self.tolerance, self.float(recorded), self.float(found))
        else {
            return recorded == found;
        };
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() / a.abs().max(b.abs()) <= tolerance
    }

    fn show(self, bits: u64) -> String {
        match self.doubles {
            true => format!("{bits:#018x} ({:?})", f64::from_bits(bits)),
            false => format!("{bits:#010x} ({:?})", f32::from_bits(bits as u32)),
        }
    }
}

/// Small negative integers are NaNs too, but they have the sign and the next bits all set, which
/// the NaNs of arithmetic do not.
fn is_usual_nan(bits: u64, width: u32) -> bool {
    let is_negative = bits >> (width - 1) == 1;
    !is_negative || bits.trailing_zeros() >= width / 2
}

fn number(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

impl Difference {
    pub fn find(
        memory: &Memory,
        buffer: &Buffer,
        tolerance: Tolerance,
        kernel: &Kernel,
        launch: &Launch,
    ) -> Result<Option<Self>> {
        let (mut first, mut count, size) = (None, 0, tolerance.element_size());
        for piece in memory.pieces(buffer, &buffer.after) {
            let (start, recorded) = piece?;
            let found = memory.read(buffer, start, recorded.len())?;
            let words = (start..)
                .step_by(8)
                .zip(recorded.chunks(8).zip(found.chunks(8)));
            let changed =
                words.filter(|(_, (a, b))| a != b && memory.moved(number(a)) != number(b));
            for (start, (recorded, found)) in changed {
                let elements = recorded
                    .chunks(size)
                    .map(number)
                    .zip(found.chunks(size).map(number));
                for (offset, (recorded, found)) in (start..).step_by(size).zip(elements) {
                    if !tolerance.accepts(recorded, found) {
                        first.get_or_insert((offset, recorded, found));
                        count += 1;
                    }
                }
            }
        }
        Ok(first.map(|(offset, recorded, found)| Self {
            buffer: describe(buffer, kernel, launch),
            size: buffer.size,
            element_size: size,
            differing_elements: count,
            offset,
            recorded: tolerance.show(recorded),
            found: tolerance.show(found),
        }))
    }
}

fn describe(buffer: &Buffer, kernel: &Kernel, launch: &Launch) -> String {
    let mut offsets = (0..).step_by(8).zip(words(&launch.arguments));
    let offset = offsets.find(|(_, word)| word.wrapping_sub(buffer.address) < buffer.size);
    match (&buffer.variable, offset) {
        (Some(name), _) => format!("the variable {name}"),
        (None, Some((offset, _))) => {
            let position = kernel
                .parameters
                .partition_point(|&(start, _)| start <= offset);
            format!("the memory of argument {position}")
        }
        (None, None) => format!("the memory that was at {:#x}", buffer.address),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            buffer,
            differing_elements,
            offset,
            recorded,
            found,
            ..
        } = self;
        let all = self.size.div_ceil(self.element_size as u64);
        write!(
            f,
            "{buffer} differs in {differing_elements} of {all} words; \
             at byte {offset} it has {found}, not {recorded}"
        )
    }
}

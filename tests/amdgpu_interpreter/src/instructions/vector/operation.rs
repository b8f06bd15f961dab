//! Executes a vector operation: fetches and modifies its sources, computes, and writes the active lanes.

use super::function::*;
use crate::{
    Outcome,
    float::{Float, Round},
    instructions::scalar,
    unknown,
    wave::*,
};
use half::f16;
use std::arch::x86_64::{
    _mm256_castsi256_ps, _mm256_loadu_si256, _mm256_movemask_ps, _mm256_slli_epi32,
};

/// Some bits of a word, as SDWA and `op_sel` pick them.
#[derive(Clone, Copy)]
pub struct Field {
    pub first: u8,
    pub bits: u8,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Vector(u16),
    Uniform(scalar::Source),
    Mask(scalar::Source),
    LaneIndex,
}

/// The changes to a source, in the order in which they are made.
#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub field: Option<Field>,
    pub sign_extended: bool,
    /// A half that a mixed-precision instruction reads as a single.
    pub widened: bool,
    pub absolute: bool,
    pub negated: bool,
}

#[derive(Clone, Copy)]
pub struct Source {
    pub origin: Origin,
    pub kind: Kind,
    pub modifiers: Option<Modifiers>,
}

/// What becomes of the bits of a result register outside the field that is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    Kept,
    Zeros,
    SignAbove,
}

#[derive(Clone)]
pub struct Operation {
    pub function: Function,
    pub sources: Vec<Source>,
    pub result: Option<u16>,
    pub field: Option<(Field, Rest)>,
    /// The scalar registers that take the flags.
    pub masks: [Option<u8>; 2],
    /// The output modifier.
    pub factor: Option<f32>,
    pub clamped: bool,
    /// The width whose rounding mode it obeys.
    pub rounds_as: u8,
}

#[derive(Default)]
#[repr(align(64))]
pub struct Workspace {
    sources: [[Lanes; 2]; MOST_SOURCES],
    results: [Results; 2],
}

#[inline(always)]
fn map(words: &mut Lanes, change: impl Fn(u32) -> u32) {
    words.iter_mut().for_each(|word| *word = change(*word));
}

#[inline(always)]
fn map_as<T: Value>(words: &mut [Lanes; 2], change: impl Fn(T) -> T) {
    for lane in 0..32 {
        split(change(join([&words[0], &words[1]], lane)), words, lane);
    }
}

#[target_feature(enable = "avx2")]
fn flush(words: &mut [Lanes; 2], bits: u8) {
    match bits {
        16 => map_as(words, f16::flushed),
        32 => map_as(words, f32::flushed),
        _ => map_as(words, f64::flushed),
    }
}

#[target_feature(enable = "avx2")]
#[inline]
fn pack_flags(flags: &Lanes) -> u32 {
    let mut mask = 0;
    for (index, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        // SAFETY: eight words are 256 bits.
        let eight = unsafe { _mm256_loadu_si256(eight.as_ptr().cast()) };
        let signs = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_slli_epi32::<31>(eight)));
        mask |= (signs as u32) << (8 * index);
    }
    mask
}

#[inline(always)]
fn blend(register: &mut Lanes, values: &Lanes, active: u32) {
    if active == u32::MAX {
        *register = *values;
        return;
    }
    for lane in 0..32 {
        let taken = (active >> lane & 1).wrapping_neg();
        register[lane] = values[lane] & taken | register[lane] & !taken;
    }
}

impl Modifiers {
    #[target_feature(enable = "avx2")]
    fn apply(&self, words: &mut [Lanes; 2], bits: u8) {
        if let Some(field) = self.field {
            let (above, below) = (32 - field.first - field.bits, 32 - field.bits);
            match self.sign_extended {
                true => map(&mut words[0], |word| {
                    ((word << above) as i32 >> below) as u32
                }),
                false => map(&mut words[0], |word| word << above >> below),
            }
        }
        if self.widened {
            map(&mut words[0], |word| {
                f16::from_bits(word as u16).to_f32_const().to_bits()
            });
        }
        let sign = 1 << ((bits - 1) % 32);
        let (cleared, flipped) = (
            sign * u32::from(self.absolute),
            sign * u32::from(self.negated),
        );
        map(&mut words[usize::from(bits == 64)], |word| {
            word & !cleared ^ flipped
        });
    }
}

impl Source {
    /// The words of one half of the wave. `spare` holds them unless registers do.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn fetch<'a>(
        &self,
        wave: &'a Wave,
        half: usize,
        flushes: bool,
        spare: &'a mut [Lanes; 2],
    ) -> [&'a Lanes; 2] {
        let bits = self.kind.bits();
        let flushes =
            flushes && matches!(self.kind, Kind::Float(_)) && wave.mode.flushes_inputs(bits);
        match self.origin {
            Origin::Vector(first) => {
                let words =
                    [first, first + u16::from(bits == 64)].map(|index| &wave.vector(index).0[half]);
                if self.modifiers.is_none() && !flushes {
                    return words;
                }
                *spare = [*words[0], *words[1]];
            }
            Origin::Uniform(source) => {
                let value = source.read(wave);
                *spare = [[value as u32; 32], [(value >> 32) as u32; 32]];
            }
            Origin::Mask(source) => {
                let mask = (source.read(wave) >> (32 * half)) as u32;
                (0..32).for_each(|lane| spare[0][lane] = mask >> lane & 1);
            }
            Origin::LaneIndex => {
                (0..32).for_each(|lane| spare[0][lane] = (32 * half + lane) as u32)
            }
        }
        if let Some(modifiers) = &self.modifiers {
            modifiers.apply(spare, bits);
        }
        if flushes {
            flush(spare, bits);
        }
        [&spare[0], &spare[1]]
    }
}

impl Operation {
    /// The output modifier, which hardware ignores in IEEE mode or with denormals, and the clamp to [0, 1].
    fn adjust<T: Float>(&self, mut value: T, mode: Mode) -> T {
        if let Some(factor) = self.factor
            && !mode.ieee()
            && mode.flushes_results(T::KIND.bits())
        {
            value = T::narrow(T::narrow(value.wide() * f64::from(factor)).flushed().wide() + 0.0);
        }
        match value.wide() {
            _ if !self.clamped || value.nan() && !mode.clamps_nan_to_zero() => value,
            number if number > 0.0 => T::narrow(number.min(1.0)),
            _ => T::decode(0),
        }
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn compute(
        &self,
        wave: &Wave,
        half: usize,
        spare: &mut [[Lanes; 2]; MOST_SOURCES],
        results: &mut Results,
    ) -> Outcome {
        let (function, mode) = (&self.function, wave.mode);
        let mut inputs = Inputs {
            sources: [[&[0; 32]; 2]; MOST_SOURCES],
            mode,
            round: mode.round(self.rounds_as),
        };
        let flushes = !mode.keeps_all_denormals() && !function.reads_denormals;
        for ((input, source), spare) in inputs.sources.iter_mut().zip(&self.sources).zip(spare) {
            *input = source.fetch(wave, half, flushes, spare);
        }
        match (inputs.round, function.directed) {
            (Round::Nearest, _) => (function.kernel)(&inputs, results),
            (_, Some(directed)) => directed(&inputs, results),
            (_, None) => return unknown("directed rounding of this instruction"),
        }
        if let Kind::Float(bits) = function.result {
            let words = &mut results.words;
            if mode.flushes_results(bits) {
                flush(words, bits);
            }
            match bits {
                _ if !self.clamped && self.factor.is_none() => {}
                16 => map_as(words, |value: f16| self.adjust(value, mode)),
                32 => map_as(words, |value: f32| self.adjust(value, mode)),
                _ => map_as(words, |value: f64| self.adjust(value, mode)),
            }
        }
        Ok(())
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn write(&self, wave: &mut Wave, half: usize, active: u32, words: &mut [Lanes; 2]) {
        let Some(first) = self.result else { return };
        let register = &mut wave.vector_mut(first).0[half];
        if let Some((field, rest)) = self.field {
            let inside = (ones(field.bits.into()) as u32) << field.first;
            let above = 32 - field.bits;
            for (word, old) in words[0].iter_mut().zip(&*register) {
                *word = match rest {
                    Rest::Kept => *word << field.first & inside | old & !inside,
                    Rest::Zeros => *word << field.first & inside,
                    Rest::SignAbove => (((*word << above) as i32 >> above) as u32) << field.first,
                };
            }
        }
        blend(register, &words[0], active);
        if self.function.result.bits() == 64 {
            blend(&mut wave.vector_mut(first + 1).0[half], &words[1], active);
        }
    }

    /// With `offset` added to the registers that `which` names: bits 0 to 2 for sources, bit 3 for the result.
    /// The manuals make a source out of range read v0, and drop such a result.
    pub fn offset(&self, which: u64, offset: u64, registers: Allocation) -> Operation {
        let moved = |first: u16| {
            u16::try_from(u64::from(first) + offset)
                .ok()
                .filter(|index| *index < registers.count)
        };
        let mut operation = self.clone();
        for (position, source) in operation.sources.iter_mut().enumerate().take(3) {
            if let Origin::Vector(first) = &mut source.origin
                && which >> position & 1 != 0
            {
                *first = moved(*first).unwrap_or(0);
            }
        }
        if which & 8 != 0 {
            operation.result = self.result.and_then(moved);
        }
        operation
    }
}

/// Runs one operation, or two that both read before either writes. Only the first may have flags.
#[target_feature(enable = "avx2")]
pub fn run(
    operations: &[Operation],
    active: u64,
    wave: &mut Wave,
    workspace: &mut Workspace,
) -> Outcome {
    let mut flags = 0;
    for half in 0..2 {
        let active = (active >> (32 * half)) as u32;
        if active == 0 {
            continue;
        }
        for (operation, results) in operations.iter().zip(&mut workspace.results) {
            operation.compute(wave, half, &mut workspace.sources, results)?;
        }
        for (operation, results) in operations.iter().zip(&mut workspace.results) {
            operation.write(wave, half, active, &mut results.words);
        }
        if operations[0].function.flag {
            flags |= u64::from(pack_flags(&workspace.results[0].flags) & active) << (32 * half);
        }
    }
    for first in operations[0].masks.into_iter().flatten() {
        wave.set_mask(first, flags);
    }
    Ok(())
}

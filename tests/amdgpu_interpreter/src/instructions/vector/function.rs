//! Makes a loop over 32 lanes out of a closure for one lane.
//!
//! The closure's types say what operands the instruction has, so the tables hold nothing else.

use crate::{
    float::Round,
    wave::{Lanes, Mode},
};
use half::f16;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Unsigned(u8),
    Signed(u8),
    Float(u8),
    /// A word of several elements.
    Packed,
    /// The lane's bit in a scalar register.
    Mask,
    /// Not in the instruction's text.
    LaneIndex,
    Nothing,
}

impl Kind {
    #[inline(always)]
    pub const fn bits(self) -> u8 {
        match self {
            Kind::Unsigned(bits) | Kind::Signed(bits) | Kind::Float(bits) => bits,
            _ => 32,
        }
    }
}

/// What a lane of an operand holds.
pub trait Value: Copy + Send + Sync + 'static {
    const KIND: Kind;
    fn decode(bits: u64) -> Self;
    /// With zeros above.
    fn encode(self) -> u64;
}

macro_rules! values {
    ($($type:ty: $kind:expr, $decode:expr, $encode:expr;)*) => {$(
        impl Value for $type {
            const KIND: Kind = $kind;

            #[inline(always)]
            fn decode(bits: u64) -> Self {
                $decode(bits)
            }

            #[inline(always)]
            fn encode(self) -> u64 {
                u64::from($encode(self))
            }
        }
    )*};
}

#[derive(Clone, Copy)]
pub struct LaneIndex(pub u32);

#[derive(Clone, Copy)]
pub struct Packed(pub u32);

values! {
    u16: Kind::Unsigned(16), |bits| bits as u16, u16::from;
    u32: Kind::Unsigned(32), |bits| bits as u32, u32::from;
    u64: Kind::Unsigned(64), u64::from, u64::from;
    i16: Kind::Signed(16), |bits| bits as i16, i16::cast_unsigned;
    i32: Kind::Signed(32), |bits| bits as i32, i32::cast_unsigned;
    i64: Kind::Signed(64), u64::cast_signed, i64::cast_unsigned;
    f16: Kind::Float(16), |bits| f16::from_bits(bits as u16), f16::to_bits;
    f32: Kind::Float(32), |bits| f32::from_bits(bits as u32), f32::to_bits;
    f64: Kind::Float(64), f64::from_bits, f64::to_bits;
    bool: Kind::Mask, |bits| bits != 0, bool::from;
    Packed: Kind::Packed, |bits| Packed(bits as u32), |Packed(bits)| bits;
    LaneIndex: Kind::LaneIndex, |bits| LaneIndex(bits as u32), |LaneIndex(lane)| lane;
}

pub const MOST_SOURCES: usize = 4;

pub struct Inputs<'a> {
    /// The low and high words of each source.
    pub sources: [[&'a Lanes; 2]; MOST_SOURCES],
    pub mode: Mode,
    pub round: Round,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Results {
    pub words: [Lanes; 2],
    /// 1 or 0: the outcome of a comparison, or a carry.
    pub flags: Lanes,
}

/// A parameter of a closure. `Mode` and `Round` come after the operands.
pub trait Parameter {
    const SOURCE: Kind = Kind::Nothing;
    fn get(inputs: &Inputs, position: usize, lane: usize) -> Self;
}

#[inline(always)]
pub fn join<T: Value>([low, high]: [&Lanes; 2], lane: usize) -> T {
    let high = if T::KIND.bits() == 64 { high[lane] } else { 0 };
    T::decode(u64::from(low[lane]) | u64::from(high) << 32)
}

#[inline(always)]
pub fn split<T: Value>(value: T, [low, high]: &mut [Lanes; 2], lane: usize) {
    low[lane] = value.encode() as u32;
    if T::KIND.bits() == 64 {
        high[lane] = (value.encode() >> 32) as u32;
    }
}

impl<T: Value> Parameter for T {
    const SOURCE: Kind = T::KIND;

    #[inline(always)]
    fn get(inputs: &Inputs, position: usize, lane: usize) -> T {
        join(inputs.sources[position], lane)
    }
}

impl Parameter for Mode {
    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, _: usize) -> Mode {
        inputs.mode
    }
}

impl Parameter for Round {
    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, _: usize) -> Round {
        inputs.round
    }
}

/// What a closure returns: a value, a flag, or both.
pub trait Answer {
    const RESULT: Kind;
    const FLAG: bool;
    fn put(self, results: &mut Results, lane: usize);
}

impl<T: Value> Answer for T {
    const RESULT: Kind = if Self::FLAG { Kind::Nothing } else { T::KIND };
    const FLAG: bool = matches!(T::KIND, Kind::Mask);

    #[inline(always)]
    fn put(self, results: &mut Results, lane: usize) {
        match Self::FLAG {
            true => results.flags[lane] = self.encode() as u32,
            false => split(self, &mut results.words, lane),
        }
    }
}

impl<T: Value> Answer for (T, bool) {
    const RESULT: Kind = T::KIND;
    const FLAG: bool = true;

    #[inline(always)]
    fn put(self, results: &mut Results, lane: usize) {
        self.0.put(results, lane);
        self.1.put(results, lane);
    }
}

pub trait Closure<Parameters>: Send + Sync + 'static {
    type Answer: Answer;
    const SOURCES: &[Kind];
    fn call(&self, inputs: &Inputs, lane: usize) -> Self::Answer;
}

macro_rules! closures {
    ($(($($type:ident $position:literal),*))*) => {$(
        impl<F, R: Answer, $($type: Parameter),*> Closure<($($type,)*)> for F
        where
            F: Fn($($type),*) -> R + Send + Sync + 'static,
        {
            type Answer = R;
            const SOURCES: &[Kind] = &[$($type::SOURCE),*];

            #[inline(always)]
            fn call(&self, inputs: &Inputs, lane: usize) -> R {
                self($($type::get(inputs, $position, lane)),*)
            }
        }
    )*};
}

closures! { (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

pub type Kernel = &'static (dyn Fn(&Inputs, &mut Results) + Send + Sync);

#[target_feature(enable = "avx2,fma")]
fn each_lane<P>(closure: &impl Closure<P>, inputs: &Inputs, results: &mut Results) {
    for lane in 0..32 {
        closure.call(inputs, lane).put(results, lane);
    }
}

fn kernel<P, F: Closure<P>>(closure: F) -> Kernel {
    const { assert!(size_of::<F>() == 0, "a closure that captures would leak") };
    // SAFETY: `Gpu::new` has checked the processor.
    Box::leak(Box::new(
        move |inputs: &Inputs, results: &mut Results| unsafe {
            each_lane(&closure, inputs, results)
        },
    ))
}

#[derive(Clone, Copy)]
pub struct Function {
    pub kernel: Kernel,
    /// For the rounding modes other than nearest. `None` if they are not modelled.
    pub directed: Option<Kernel>,
    pub sources: &'static [Kind],
    pub result: Kind,
    pub flag: bool,
    /// Whether it reads denormals whatever the mode says.
    pub reads_denormals: bool,
    /// Whether its last source is its result register, which the text then leaves out.
    pub accumulates: bool,
}

/// An operation that the rounding mode does not change.
pub fn exact<P, F: Closure<P>>(closure: F) -> Function {
    let function = nearest(closure);
    Function {
        directed: Some(function.kernel),
        ..function
    }
}

/// An operation that is modelled only for rounding to nearest.
pub fn nearest<P, F: Closure<P>>(closure: F) -> Function {
    let operands = F::SOURCES
        .iter()
        .filter(|kind| **kind != Kind::Nothing)
        .count();
    Function {
        kernel: kernel(closure),
        directed: None,
        sources: &F::SOURCES[..operands],
        result: F::Answer::RESULT,
        flag: F::Answer::FLAG,
        reads_denormals: false,
        accumulates: false,
    }
}

impl Function {
    /// Adds the other rounding modes, by a closure that also takes a `Round`.
    pub fn or_directed<P>(self, closure: impl Closure<P>) -> Self {
        let directed = Some(kernel(closure));
        Function { directed, ..self }
    }

    pub fn reading_denormals(self) -> Self {
        let reads_denormals = true;
        Function {
            reads_denormals,
            ..self
        }
    }

    pub fn accumulating(self) -> Self {
        let accumulates = true;
        Function {
            accumulates,
            ..self
        }
    }
}

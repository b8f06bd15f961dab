//! Reduces a vector to one number. A long one takes two launches: the first leaves a state for each
//! block, and the second merges those.

use super::{
    THREADS,
    code::{Kind::*, *},
    number::*,
    operands::*,
};
use crate::matrix::*;
use std::mem::offset_of;

/// Room for a state: up to three registers.
pub const STATE_SIZE: i64 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// With a second vector of this form.
    Dot(Form),
    Norm,
    Magnitudes,
    /// The index from 1 of the first element of greatest magnitude, or of least, in so many bytes.
    Index {
        of_greatest: bool,
        size: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub reduction: Reduction,
    pub vector: Form,
    pub result: Type,
    pub reads_states: bool,
    pub writes_states: bool,
}

#[repr(C)]
pub struct Arguments {
    pub vectors: [Place; 2],
    /// Of the vectors, or of the states that are read.
    pub length: i64,
    pub states: u64,
    pub result: u64,
}

type State<'c> = Vec<Reg<'c>>;

/// A norm keeps apart the squares of tiny, ordinary and huge parts, so that none leaves the range.
/// These are the bounds of the ordinary ones, and the factors for the others (Blue, 1978).
fn norm_scales(kind: Kind) -> [f64; 4] {
    let exponents = if kind == F32 {
        [-63, 52, 75, -76]
    } else {
        [-511, 486, 537, -538]
    };
    exponents.map(|exponent| 2f64.powi(exponent))
}

impl Kernel {
    pub(super) fn write(self, code: &Code) {
        let argument = |offset| code.argument(S64, offset);
        let (thread, ([], block)) = (code.thread(), code.block([]));
        let (state, states) = (self.empty(code), argument(offset_of!(Arguments, states)));
        let step = code.op(S32, "mov.u32", "%nctaid.x").to(S64) * THREADS;
        code.repeat(
            (block * THREADS + thread).to(S64),
            argument(offset_of!(Arguments, length)),
            step,
            |index| match self.reads_states {
                true => self.merge(&state, &load_state(&state, states + index * STATE_SIZE)),
                false => self.add_element(&state, index),
            },
        );
        let own = code.shared(THREADS * STATE_SIZE) + thread * STATE_SIZE;
        store_state(&state, own);
        // Each round merges sixteen states into one.
        for distance in [16, 1] {
            code.barrier();
            code.when(thread.below(distance), || {
                code.repeat(code.int(S32, 1), code.int(S32, 16), 1, |other| {
                    self.merge(
                        &state,
                        &load_state(&state, own + other * (distance * STATE_SIZE)),
                    );
                });
                store_state(&state, own);
            });
        }
        code.when(thread.equals(0), || match self.writes_states {
            true => store_state(&state, states + block * STATE_SIZE),
            false => self.finish(&state, argument(offset_of!(Arguments, result))),
        });
    }

    fn empty(self, code: &Code) -> State<'_> {
        let zero = || code.int(kind_of(self.vector.ty), 0);
        match self.reduction {
            Reduction::Dot(_) => Number::zero(code, self.vector.ty).parts().collect(),
            Reduction::Norm => vec![zero(), zero(), zero()],
            Reduction::Magnitudes => vec![zero()],
            Reduction::Index { .. } => vec![zero(), code.int(S64, 0)],
        }
    }

    fn add_element<'c>(self, state: &State<'c>, index: Reg<'c>) {
        let zero = index.code.int(S64, 0);
        let load = |number: usize, form| {
            View::new(
                offset_of!(Arguments, vectors) + number * size_of::<Place>(),
                form,
                zero,
            )
            .load([index, zero])
        };
        let x = load(0, self.vector);
        let magnitudes = || x.parts().map(|part| part.unary("abs"));
        let magnitude = || {
            magnitudes()
                .reduce(|sum, part| sum + part)
                .expect("a number has a part")
        };
        match self.reduction {
            Reduction::Dot(form) => {
                as_number(state).set(as_number(state).plus_product(x, load(1, form)))
            }
            Reduction::Magnitudes => self.merge(state, &vec![magnitude()]),
            Reduction::Index { .. } => self.merge(state, &vec![magnitude(), index + 1]),
            Reduction::Norm => magnitudes().for_each(|part| {
                let [least, most, up, down] = norm_scales(part.kind);
                let (is_tiny, is_huge) = (part.below(least), part.above(most));
                let scaled = [
                    (is_tiny, part * up),
                    (!(is_tiny | is_huge), part),
                    (is_huge, part * down),
                ];
                for (&sum, (belongs, part)) in state.iter().zip(scaled) {
                    sum.set(belongs.select(part.fma(part, sum), sum));
                }
            }),
        }
    }

    fn merge<'c>(self, state: &State<'c>, other: &State<'c>) {
        let pairs = state.iter().zip(other);
        let Reduction::Index { of_greatest, .. } = self.reduction else {
            return pairs.for_each(|(&sum, &more)| sum.set(sum + more));
        };
        let is_better = if of_greatest {
            other[0].above(state[0])
        } else {
            other[0].below(state[0])
        };
        let is_earlier = other[0].equals(state[0]) & other[1].below(state[1]);
        let wins = other[1].above(0) & (state[1].equals(0) | is_better | is_earlier);
        pairs.for_each(|(&best, &other)| best.set(wins.select(other, best)));
    }

    fn finish<'c>(self, state: &State<'c>, address: Reg<'c>) {
        match self.reduction {
            Reduction::Dot(_) | Reduction::Magnitudes => {
                as_number(state).store(address, self.result)
            }
            Reduction::Index { size, .. } => {
                store_words(address, &Number::from(state[1]).words()[..size / 4], 4)
            }
            Reduction::Norm => {
                let [tiny, ordinary, huge] = [0, 1, 2].map(|index| state[index]);
                let [_, _, up, down] = norm_scales(tiny.kind);
                let root = |squares: Reg<'c>| squares.unary("sqrt.rn");
                // The tiny squares count only while the ordinary ones can be scaled like them.
                let with_tiny = root(tiny + ordinary * up * up) / up;
                let small = ordinary
                    .below(1.0 / up / 8.0)
                    .select(with_tiny, root(ordinary));
                let norm = huge
                    .above(0)
                    .select(root(huge + ordinary * down * down) / down, small);
                Number::from(norm).store(address, self.result);
            }
        }
    }
}

fn as_number<'c>(state: &State<'c>) -> Number<'c> {
    Number {
        real: state[0],
        imaginary: state.get(1).copied(),
    }
}

fn store_state(state: &State, address: Reg) {
    for (slot, &reg) in (0..).zip(state) {
        store_words(address + slot * 8, &Number::from(reg).words(), 8);
    }
}

fn load_state<'c>(like: &State<'c>, address: Reg<'c>) -> State<'c> {
    let load = |(slot, like): (i64, &Reg)| {
        let ty = if like.kind.size() == 8 {
            Type::F64
        } else {
            Type::F32
        };
        Number::load(address + slot * 8, ty).real.cast(like.kind)
    };
    (0..).zip(like).map(load).collect()
}

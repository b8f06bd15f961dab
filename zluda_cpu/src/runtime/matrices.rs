//! Matrix operations for a warp, which compiled code calls on processors with AVX2.
//!
//! Written out at each use they would take long to compile, and LLVM would not keep the sums in registers.
//! They use plain loops, since a closure with these features is not inlined through `array::map`.

use crate::abi::{Register, RegisterPair};
use std::{arch::x86_64::*, mem::transmute};
use zluda_ptx::ir::{Factors, Matrix};

/// Eight lanes of a register. In a factor they hold two lines of four words.
type Piece = __m256i;

fn pieces(register: &Register) -> [Piece; 4] {
    // SAFETY: both are plain integers.
    unsafe { transmute(*register) }
}

fn register(pieces: [Piece; 4]) -> Register {
    // SAFETY: both are plain integers.
    unsafe { transmute(pieces) }
}

/// [`Matrix::Multiply`]. `form` is twice the index in [`Matrix::NAMES`], plus 1 if `deeper` counts.
/// The sums replace the addends, of which `upper` has the first two.
///
/// # Safety
/// The processor has AVX2, FMA and F16C.
#[target_feature(enable = "avx2,fma,f16c")]
pub unsafe extern "C" fn multiply(
    form: u32,
    left: &RegisterPair,
    deeper: &RegisterPair,
    right: &RegisterPair,
    upper: &mut RegisterPair,
    lower: &mut RegisterPair,
) {
    let (left, sums) = (&[left, deeper][..=form as usize % 2], [upper, lower]);
    let halves = |words| {
        let order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
        let sorted = _mm256_shuffle_epi8(words, _mm256_set_m128i(order, order));
        let sorted = _mm256_permute4x64_epi64::<0b11_01_10_00>(sorted);
        let (low, high) = (
            _mm256_castsi256_si128(sorted),
            _mm256_extracti128_si256::<1>(sorted),
        );
        [_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)]
    };
    let high_bits =
        |words, mask| _mm256_castsi256_ps(_mm256_and_si256(words, _mm256_set1_epi32(mask)));
    let brains = |words| {
        [
            _mm256_castsi256_ps(_mm256_slli_epi32::<16>(words)),
            high_bits(words, !0xffff),
        ]
    };
    let add_floats =
        |sum, addend| _mm256_castps_si256(_mm256_add_ps(sum, _mm256_castsi256_ps(addend)));
    match Matrix::NAMES[form as usize / 2].1 {
        Matrix::Multiply(Factors::Half) => {
            product(left, right, sums, |_, it| halves(it), add_floats)
        }
        Matrix::Multiply(Factors::Brain) => {
            product(left, right, sums, |_, it| brains(it), add_floats)
        }
        Matrix::Multiply(Factors::Tf32) => product(
            left,
            right,
            sums,
            |_, it| [high_bits(it, !0x1fff)],
            add_floats,
        ),
        // Sums of 32 such products are exact as floats.
        Matrix::Multiply(Factors::Bytes { signed }) => {
            let bytes = |side: usize, words| {
                let mask = _mm256_set1_epi32(if signed[side] { -1 } else { 0xff });
                let byte = |shift| {
                    let at_top = _mm256_sllv_epi32(words, _mm256_set1_epi32(shift));
                    _mm256_cvtepi32_ps(_mm256_and_si256(_mm256_srai_epi32::<24>(at_top), mask))
                };
                [byte(24), byte(16), byte(8), byte(0)]
            };
            let add = |sum, addend| _mm256_add_epi32(_mm256_cvtps_epi32(sum), addend);
            product(left, right, sums, bytes, add)
        }
        _ => unreachable!("the target does not offer it"),
    }
}

/// `widen` gives the `N` elements in each word of the left (0) or the right factor (1).
#[target_feature(enable = "avx2,fma,f16c")]
fn product<const N: usize>(
    left: &[&RegisterPair],
    right: &RegisterPair,
    sums: [&mut RegisterPair; 2],
    widen: impl Fn(usize, Piece) -> [__m256; N],
    add: impl Fn(__m256, Piece) -> Piece,
) {
    let widen_all = |side, [a, b, c, d]: [Piece; 4]| {
        [
            widen(side, a),
            widen(side, b),
            widen(side, c),
            widen(side, d),
        ]
    };
    let mut rows = [[_mm256_setzero_ps(); 8]; 2];
    for (left, right) in left.iter().zip(right) {
        // Each vector holds the even columns and then the odd ones.
        let columns = widen_all(1, transpose(pieces(right)));
        for (tile, rows) in left.iter().zip(&mut rows) {
            let elements = widen_all(0, pieces(tile));
            // From memory, a broadcast takes no turn on the arithmetic units.
            let elements = std::hint::black_box(&elements).as_ptr();
            // SAFETY: a vector is eight floats.
            let elements = unsafe { &*elements.cast::<[[[f32; 8]; N]; 4]>() };
            let mut sums = *rows;
            for (place, columns) in columns.iter().enumerate() {
                for (index, &columns) in columns.iter().enumerate() {
                    for (row, sums) in sums.iter_mut().enumerate() {
                        let element = elements[row / 2][index][row % 2 * 4 + place];
                        *sums = _mm256_fmadd_ps(_mm256_set1_ps(element), columns, *sums);
                    }
                }
            }
            *rows = sums;
        }
    }
    for (rows, [even, odd]) in rows.iter().zip(sums) {
        let (mut evens, mut odds) = (pieces(even), pieces(odd));
        for (at, &[first, second]) in rows.as_chunks().0.iter().enumerate() {
            evens[at] = add(_mm256_permute2f128_ps::<0x20>(first, second), evens[at]);
            odds[at] = add(_mm256_permute2f128_ps::<0x31>(first, second), odds[at]);
        }
        (*even, *odd) = (register(evens), register(odds));
    }
}

/// Transposes the square of words in each half of four vectors.
#[target_feature(enable = "avx2")]
fn transpose([a, b, c, d]: [Piece; 4]) -> [Piece; 4] {
    let (ab, cd) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    let (ab_later, cd_later) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(ab, cd),
        _mm256_unpackhi_epi64(ab, cd),
        _mm256_unpacklo_epi64(ab_later, cd_later),
        _mm256_unpackhi_epi64(ab_later, cd_later),
    ]
}

/// [`Matrix::LoadTiles`]. The first two tiles go to `front`.
///
/// # Safety
/// The processor has AVX2. An offset outside the block's shared memory may fault, as in compiled code.
#[target_feature(enable = "avx2")]
pub unsafe extern "C" fn load_tiles(
    count: u32,
    transposed: u32,
    shared: *const u8,
    offsets: &Register,
    front: &mut RegisterPair,
    back: &mut RegisterPair,
) {
    let tiles = front.iter_mut().chain(back).zip(offsets.as_chunks::<8>().0);
    for (tile, offsets) in tiles.take(count as usize) {
        let start = |index: usize| shared.wrapping_offset(offsets[index] as i32 as isize);
        // SAFETY: the caller vouches for the offsets.
        let line = |index| unsafe { _mm_loadu_si128(start(index).cast()) };
        *tile = register(if transposed == 0 {
            let pair = |first| _mm256_set_m128i(line(first + 1), line(first));
            [pair(0), pair(2), pair(4), pair(6)]
        } else {
            // For each place in a quad, its word in each of the eight quads.
            let place = |place: usize| {
                let (x, y) = (line(2 * place), line(2 * place + 1));
                _mm256_set_m128i(_mm_unpackhi_epi16(x, y), _mm_unpacklo_epi16(x, y))
            };
            let [a, b, c, d] = transpose([place(0), place(1), place(2), place(3)]);
            [
                _mm256_permute2x128_si256::<0x20>(a, b),
                _mm256_permute2x128_si256::<0x20>(c, d),
                _mm256_permute2x128_si256::<0x31>(a, b),
                _mm256_permute2x128_si256::<0x31>(c, d),
            ]
        });
    }
}

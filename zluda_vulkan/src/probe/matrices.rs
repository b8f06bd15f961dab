//! Finds out whether the device's cooperative matrices spread their elements over the lanes as CUDA does.

use super::{Findings, run, samples};
use crate::{gpu::Gpu, queue::Queue};
use std::{fmt::Write, sync::Arc};
use zluda_hal::{Error, Result};
use zluda_ptx::ir::{Factors, Function, Matrix, Op, Type};
use zluda_ptx::with_compiler_stack;

const THREADS: usize = 64;

/// One operation, with the number of its factors' words or of its tiles.
type Trial = (Matrix, usize);

/// Stands for the size where the factors come straight from loads of tiles.
const LOADED: usize = 4;
/// Likewise where the right one comes from shared memory word by word.
const GATHERED: usize = 5;

/// What a thread has for each trial: factors, addends and results.
type Record = [u32; 16];
const ADDENDS: usize = 8;
const RESULTS: usize = 12;

/// The findings for kernels that have matrix operations. It runs one kernel on the queue.
pub fn examine(gpu: &Arc<Gpu>, queue: &Queue, basic: &Findings) -> Result<Findings> {
    let mut found = basic.clone();
    found.features.gathers_bytes &= gpu.matrices.tile_loads;
    let sizes = |op| match op {
        Matrix::Multiply(Factors::Bytes { .. }) if gpu.matrices.tile_loads => {
            vec![(op, 3), (op, 6), (op, LOADED), (op, GATHERED)]
        }
        Matrix::Multiply(_) => vec![(op, 3), (op, 6)],
        Matrix::LoadTiles { .. } => vec![(op, 1), (op, 2), (op, 4)],
    };
    let offered = Matrix::NAMES.into_iter().map(|(_, op)| op);
    let offered = offered.filter(|&op| basic.target.warps && gpu.matrices.has(op));
    let trials: Vec<Trial> = offered.flat_map(sizes).collect();
    if trials.is_empty() {
        return Ok(found);
    }
    let mut noise = samples::noise();
    let each = trials.iter().flat_map(|trial| [trial.0; THREADS]);
    let mut right: Vec<Record> = each.map(|op| record(op, &mut noise)).collect();
    let got = with_compiler_stack(|| {
        let function: Function = kernel(&trials).parse().map_err(Error::Compile)?;
        run(gpu, queue, &function, [1, THREADS as u32], &mut right)
    });
    let got = match got {
        Err(Error::Compile(reason)) => {
            tracing::debug!("cooperative matrices do not compile: {reason}");
            return Ok(found);
        }
        other => other?,
    };
    found.target.matrices = gpu.matrices;
    let outcomes = got.chunks(THREADS).zip(right.chunks(THREADS));
    for (&(op, size), (got, right)) in trials.iter().zip(outcomes) {
        if got != right {
            tracing::debug!("`{}` of size {size} gives other results", Op::Matrix(op));
            match size {
                GATHERED => found.features.gathers_bytes = false,
                _ => *found.target.matrices.flag(op) = false,
            }
        }
    }
    tracing::debug!("{} has {:?}", gpu.info.name, found.target.matrices);
    Ok(found)
}

/// Floats are small whole numbers, so that every sum is exact.
fn record(op: Matrix, noise: &mut impl FnMut() -> u64) -> Record {
    const HALVES: [u32; 8] = [0, 0x3c00, 0x4000, 0x4200, 0x4500, 0xbc00, 0xc000, 0xc700];
    std::array::from_fn(|index| {
        let bits = (noise() >> 32) as u32;
        let number = |shift: u32| f32::from((bits >> shift) as i8 >> 4).to_bits();
        let half = |shift: u32| HALVES[(bits >> shift) as usize % HALVES.len()];
        match op {
            Matrix::Multiply(Factors::Half | Factors::Brain) if index >= ADDENDS => number(0),
            Matrix::Multiply(Factors::Half | Factors::HalfIntoHalf) => half(8) << 16 | half(0),
            Matrix::Multiply(Factors::Brain) => number(8) | number(0) >> 16,
            _ => bits,
        }
    })
}

const FILL_ROWS: &str = "barrier\nstore.shared.4 own_row, in0, in1, in2, in3\nbarrier\n";

const GATHER_WORDS: &str = "quad:i32 = shr_u thread, 2:i32
    spread:i32 = mul quad, 80:i32
    line:i32 = and spread, 511:i32
    word:i32 = shl thread, 2:i32
    within:i32 = and word, 12:i32
    base:i32 = add line, within
    near:i32 = add base, 48:i32
    far:i32 = add base, 64:i32
    b0:i32 = load.shared.4 near
    b1:i32 = load.shared.4 far\n";

/// Tiles come from rows in a scattered order.
fn kernel(trials: &[Trial]) -> String {
    let mut text = format!(
        "memory param=8 local=0 shared={}
         records:i64 = load.param.8.readonly 0:i32
         thread:i32 = thread_id.x
         offset:i32 = mul thread, {}:i32
         wide_offset:i64 = zero_extend offset
         first:i64 = add records, wide_offset
         own_row:i32 = shl thread, 4:i32
         scattered:i32 = mul own_row, 37:i32
         row:i32 = and scattered, {}:i32\n",
        16 * THREADS,
        size_of::<Record>(),
        16 * THREADS - 1,
    );
    for (number, &(op, size)) in trials.iter().enumerate() {
        let (words, types) = match op {
            Matrix::Multiply(factors) => (size, factors.sums()),
            Matrix::LoadTiles { .. } => (4, &[Type::I32; 4][..size]),
        };
        let start = number * THREADS * size_of::<Record>();
        let at = |index: usize| format!("at:i64 = add first, {}:i64", start + 4 * index);
        let inputs = (0..words).map(|index| (index, Type::I32));
        let mut names = Vec::new();
        for (index, ty) in inputs.chain((ADDENDS..).zip(types.iter().copied())) {
            _ = writeln!(text, "{}\nin{index}:{ty} = load.global.4 at", at(index));
            names.push(format!("in{index}"));
        }
        if let Matrix::LoadTiles { .. } = op {
            text += FILL_ROWS;
            names = vec!["row".into()];
        } else if size == LOADED {
            _ = writeln!(
                text,
                "{FILL_ROWS}
                 a0:i32, a1:i32, a2:i32, a3:i32 = load_tiles row
                 b0:i32, b1:i32, b2:i32, b3:i32 = load_tiles own_row
                 c0:i32, c1:i32, c2:i32, c3:i32 = {} a0, a1, a2, a3, b0, b1, {}",
                Op::Matrix(op),
                names[size..].join(", ")
            );
            names = vec!["a0, a1, a2, a3, b2, b3, c0, c1, c2, c3".into()];
        } else if size == GATHERED {
            text = text + FILL_ROWS + GATHER_WORDS;
            names.splice(4..size, ["b0, b1".into()]);
        }
        let results = (RESULTS..)
            .zip(types)
            .map(|(index, ty)| format!("out{index}:{ty}"));
        let results = results.collect::<Vec<_>>().join(", ");
        _ = writeln!(text, "{results} = {} {}", Op::Matrix(op), names.join(", "));
        for index in RESULTS..RESULTS + types.len() {
            _ = writeln!(text, "{}\nstore.global.4 at, out{index}", at(index));
        }
    }
    text
}

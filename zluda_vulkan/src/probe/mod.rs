//! Finds out what the device's arithmetic really does.
//!
//! Vulkan promises little: not that `fma` is fused, nor that division is exact. One kernel applies
//! each doubtful primitive to hard and random operands, and the interpreter says what is right.
//! Whatever fails is left to the shared expansions.

mod samples;

use crate::adapter::Warps;
use crate::memory::Block;
use crate::queue::{Queue, Work};
use crate::{exit, gpu::Gpu, pipeline::Pipeline};
use std::{fmt::Write, sync::Arc};
use zluda_hal::{Error, Memory, MemoryKind, Queue as _, Result};
use zluda_ptx::ir::{Function, interpret};
use zluda_ptx::{FloatSupport, Target, with_compiler_stack};
use zluda_spirv::shader::{Grid, Layout};

/// Not a whole number of warps, as CUDA's blocks need not be.
const BLOCK: u32 = 80;
const BLOCKS: u32 = 12;
const THREADS: usize = (BLOCK * BLOCKS) as usize;

/// Each thread has a record of this many 8-byte slots: its operands, then a result for each check.
const SLOTS: usize = 64;
const OPERANDS: [&str; 7] = [
    "a:f32",
    "b:f32",
    "c:f32",
    "x:f64",
    "y:f64",
    "z:f64",
    "small:f32",
];

/// Whether a result passes, given the right one. Both are bits.
type Judge = fn(u64, u64) -> bool;

const SAME_BITS: Judge = |got, right| got == right;
const SAME_F32: Judge = |got, right| got == right || single(got).is_nan() && single(right).is_nan();
const SAME_F64: Judge =
    |got, right| got == right || f64::from_bits(got).is_nan() && f64::from_bits(right).is_nan();
const SAME_F16: Judge = |got, right| {
    got == right
        || [got, right]
            .iter()
            .all(|&bits| bits >> 16 == 0 && bits & 0x7fff > 0x7c00)
};
/// PTX bounds the error of its approximations near this, absolutely below 1 and relatively above.
const CLOSE: Judge = |got, right| {
    let (got, right) = (single(got), single(right));
    (got - right).abs() <= right.abs().max(1.0) * 2f32.powf(-20.9) || !right.is_finite()
};

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

struct Check {
    /// The flag that stays set only if every thread's result passes.
    flag: fn(&mut Target) -> &mut bool,
    ty: &'static str,
    /// IR lines that define `result`. `slot` and `cell` address spare global and shared memory.
    code: String,
    judge: Judge,
}

macro_rules! check {
    ($($flag:ident).+, $ty:literal, $code:expr, $judge:expr) => {
        Check { flag: |target| &mut target.$($flag).+, ty: $ty, code: $code.into(), judge: $judge }
    };
}

fn checks() -> Vec<Check> {
    let atomic = |space, place, ty, size, [old, addend]: [&str; 2]| {
        format!(
            "store.{space}.{size} {place}, {old}; old:{ty} = atomic.f_add.{space}.block {place}, {addend};
             load.{space}.{size} {place}"
        )
    };
    vec![
        check!(f32.fused_fma, "f32", "fma a, b, c", SAME_F32),
        check!(f32.exact_div, "f32", "f_div a, b", SAME_F32),
        check!(f32.exact_sqrt, "f32", "sqrt c", SAME_F32),
        check!(f32.exact_sqrt, "f32", "sqrt a", SAME_F32),
        check!(f32.min_max, "f32", "f_min a, b", SAME_F32),
        check!(f32.min_max, "f32", "f_max a, b", SAME_F32),
        check!(f32.subnormals, "f32", "f_add a, b", SAME_F32),
        check!(f32.subnormals, "f32", "f_mul a, b", SAME_F32),
        check!(f32.subnormals, "f32", "floor a", SAME_F32),
        check!(
            f32.subnormals,
            "i32",
            "less:pred = f_lt a, b; select less, 1:i32, 0:i32",
            SAME_BITS
        ),
        check!(f32.subnormals, "f64", "float_resize a", SAME_F64),
        check!(
            f32.subnormals,
            "f32",
            "wide:f64 = float_resize b; half:f64 = f_mul wide, 0.3:f64; float_resize half",
            SAME_F32
        ),
        check!(
            f32.global_atomic_add,
            "f32",
            atomic("global", "slot", "f32", 4, ["a", "b"]),
            SAME_F32
        ),
        check!(
            f32.shared_atomic_add,
            "f32",
            atomic("shared", "cell", "f32", 4, ["a", "b"]),
            SAME_F32
        ),
        check!(f64.fused_fma, "f64", "fma x, y, z", SAME_F64),
        check!(f64.exact_div, "f64", "f_div x, y", SAME_F64),
        check!(f64.exact_sqrt, "f64", "sqrt z", SAME_F64),
        check!(f64.exact_sqrt, "f64", "sqrt x", SAME_F64),
        check!(f64.min_max, "f64", "f_min x, y", SAME_F64),
        check!(f64.min_max, "f64", "f_max x, y", SAME_F64),
        check!(f64.subnormals, "f64", "f_add x, y", SAME_F64),
        check!(f64.subnormals, "f64", "f_mul x, y", SAME_F64),
        check!(
            f64.subnormals,
            "i32",
            "less:pred = f_lt x, y; select less, 1:i32, 0:i32",
            SAME_BITS
        ),
        check!(
            f64.global_atomic_add,
            "f64",
            atomic("global", "slot", "f64", 8, ["x", "y"]),
            SAME_F64
        ),
        check!(
            f64.shared_atomic_add,
            "f64",
            atomic("shared", "cell", "f64", 8, ["x", "y"]),
            SAME_F64
        ),
        check!(canonical_nans, "f32", "f_sub a, b", NAN_BITS),
        check!(canonical_nans, "f32", "f_mul b, c", NAN_BITS),
        check!(canonical_nans, "f32", "fma c, b, a", NAN_BITS),
        check!(
            mul_high_64,
            "i64",
            "p:i64 = bitcast x; q:i64 = bitcast y; mul_high_s p, q",
            SAME_BITS
        ),
        check!(
            mul_high_64,
            "i64",
            "p:i64 = bitcast x; q:i64 = bitcast y; mul_high_u p, q",
            SAME_BITS
        ),
        check!(half_conversions, "i32", "float_to_half a", SAME_F16),
        check!(
            half_conversions,
            "i32",
            "tiny:f32 = f_mul small, 0.00003:f32; float_to_half tiny",
            SAME_F16
        ),
        check!(
            half_conversions,
            "f32",
            "p:i32 = bitcast b; q:i32 = and p, 0xffff:i32; half_to_float q",
            SAME_F32
        ),
        check!(
            saturating_conversions,
            "i32",
            "float_to_signed a",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i32",
            "float_to_unsigned a",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i64",
            "float_to_signed a",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i64",
            "float_to_unsigned a",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i32",
            "float_to_signed x",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i32",
            "float_to_unsigned x",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i64",
            "float_to_signed x",
            SAME_BITS
        ),
        check!(
            saturating_conversions,
            "i64",
            "float_to_unsigned x",
            SAME_BITS
        ),
        check!(transcendentals, "f32", "approx_sin small", CLOSE),
        check!(transcendentals, "f32", "approx_cos small", CLOSE),
        check!(transcendentals, "f32", "approx_exp2 small", CLOSE),
        check!(transcendentals, "f32", "approx_log2 small", CLOSE),
        check!(
            warps,
            "i32",
            "less:pred = f_lt small, 0.0:f32; ballot less",
            SAME_BITS
        ),
        check!(
            warps,
            "i32",
            "lane:i32 = and thread, 15:i32; shuffle thread, lane",
            SAME_BITS
        ),
    ]
}

/// Only NaNs matter here; other checks judge the numbers.
const NAN_BITS: Judge = |got, right| got == right || !single(right).is_nan();

/// Needs a queue of its own, on which it runs one kernel.
pub fn target(gpu: &Arc<Gpu>, queue: &Queue) -> Result<Target> {
    with_compiler_stack(|| {
        let mut target = best_case(gpu);
        let mut checks = checks();
        checks.retain(|check| *(check.flag)(&mut target));
        let function: Function = kernel(&checks).parse().map_err(Error::Compile)?;
        let mut right = vec![[0; SLOTS]; THREADS];
        for (record, operands) in right.iter_mut().zip(samples::operands()) {
            record[..OPERANDS.len()].copy_from_slice(&operands);
        }
        let got = run(gpu, queue, &function, &mut right)?;
        if gpu.info.emulated {
            exit::drain_first();
        }
        for (slot, check) in (OPERANDS.len()..).zip(&checks) {
            let mut records = got.iter().zip(&right);
            if let Some((got, right)) =
                records.find(|(got, right)| !(check.judge)(got[slot], right[slot]))
            {
                let (operands, code) = (&got[..OPERANDS.len()], &check.code);
                tracing::debug!(
                    "`{code}` of {operands:x?} gives {:x}, not {:x}",
                    got[slot],
                    right[slot]
                );
                *(check.flag)(&mut target) = false;
            }
        }
        tracing::debug!("{} has {target:?}", gpu.info.name);
        Ok(target)
    })
}

fn best_case(gpu: &Gpu) -> Target {
    let [global, shared] = gpu.float_atomics;
    let [f32, f64] = [0, 1].map(|ty| FloatSupport {
        fused_fma: true,
        exact_div: true,
        exact_sqrt: true,
        min_max: true,
        subnormals: true,
        global_atomic_add: global[ty],
        shared_atomic_add: shared[ty],
    });
    Target {
        warps: gpu.warps != Warps::Never,
        canonical_nans: true,
        mul_high_64: true,
        half_conversions: true,
        saturating_conversions: true,
        transcendentals: true,
        narrow_accesses: true,
        f32,
        f64,
        ..Target::default()
    }
}

fn kernel(checks: &[Check]) -> String {
    let mut text = format!(
        "memory param=8 local=0 shared={}
         records:i64 = load.param.8.readonly 0:i32
         thread:i32 = thread_id.x
         cell:i32 = shl thread, 3:i32
         block:i32 = block_id.x
         earlier:i32 = mul block, {BLOCK}:i32
         index:i32 = add earlier, thread
         offset:i32 = mul index, {}:i32
         wide_offset:i64 = zero_extend offset
         record:i64 = add records, wide_offset\n",
        BLOCK * 8,
        SLOTS * 8
    );
    let size = |typed: &str| if typed.ends_with("64") { 8 } else { 4 };
    let mut slots = (0..).map(|slot| format!("slot:i64 = add record, {}:i64", slot * 8));
    for (operand, slot) in OPERANDS.iter().zip(&mut slots) {
        _ = writeln!(
            text,
            "{slot}\n{operand} = load.global.{} slot",
            size(operand)
        );
    }
    for (Check { ty, code, .. }, slot) in checks.iter().zip(slots) {
        let (steps, last) = code.rsplit_once(';').unwrap_or(("", code));
        let (steps, last) = (steps.replace(';', "\n"), last.trim());
        _ = writeln!(
            text,
            "{slot}\n{steps}\nresult:{ty} = {last}\nstore.global.{} slot, result",
            size(ty)
        );
    }
    text
}

/// Runs the kernel on a copy of the records, which it returns, and interprets it on the records.
fn run(
    gpu: &Arc<Gpu>,
    queue: &Queue,
    function: &Function,
    records: &mut [[u64; SLOTS]],
) -> Result<Vec<[u64; SLOTS]>> {
    let (grid, block) = ([BLOCKS, 1, 1], [BLOCK, 1, 1]);
    let layout = Layout {
        block,
        shared_size: function.memory.shared,
        grid: Grid::Whole,
    };
    let pipeline = Pipeline::new(gpu, function, &gpu.features, layout)?;
    let size = (size_of_val(records) as u64).next_multiple_of(64 << 10);
    let memory = Block::new(gpu, MemoryKind::Host, size)?;
    let (copy, params) = (
        memory.address() as *mut [u64; SLOTS],
        memory.address().to_le_bytes(),
    );
    // SAFETY: the block is fresh host memory, aligned and large enough.
    unsafe { copy.copy_from(records.as_ptr(), records.len()) };
    let count = queue.run(Work::Dispatch { pipeline, grid }, &params)?;
    let launch = interpret::Launch {
        grid,
        block,
        dynamic_shared_size: 0,
        params: &params,
        global: bytemuck::cast_slice_mut(records),
        global_address: memory.address(),
    };
    let interpreted = interpret::interpret(function, launch).map_err(Error::Fault);
    queue.wait(count).and(interpreted)?;
    // SAFETY: as above, and the kernel has finished.
    Ok(unsafe { std::slice::from_raw_parts(copy, records.len()) }.to_vec())
}

//! Finds out what the device's arithmetic really does.
//!
//! Vulkan promises little: not that `fma` is fused, nor that division is exact. One kernel applies
//! each doubtful primitive to hard and random operands, and the interpreter says what is right.
//! Whatever fails is left to the shared expansions.

pub mod chains;
mod checks;
pub mod matrices;
mod samples;

use crate::adapter::Warps;
use crate::memory::{Block, Mapping};
use crate::queue::Queue;
use crate::{exit, gpu::Gpu, pipeline::Pipeline};
use checks::{Check, Kind};
use std::{
    fmt::Write,
    sync::{Arc, atomic::AtomicU32},
};
use zluda_hal::{Error, Memory, MemoryKind, Queue as _, Result};
use zluda_ptx::ir::{Function, interpret};
use zluda_ptx::{FloatSupport, Target, with_compiler_stack};
use zluda_spirv::shader::{Features, Layout};

/// Not a whole number of warps, as CUDA's blocks need not be.
const BLOCK: u32 = 80;
const BLOCKS: u32 = 12;
const THREADS: usize = (BLOCK * BLOCKS) as usize;

/// Each thread has a record of this many 8-byte slots: its operands, then a result for each check.
const SLOTS: usize = OPERANDS.len() + checks::ALL.len();
const OPERANDS: [&str; 7] = [
    "a:f32",
    "b:f32",
    "c:f32",
    "x:f64",
    "y:f64",
    "z:f64",
    "small:f32",
];

/// What the passes and the generator may rely on.
#[derive(Clone)]
pub struct Findings {
    pub target: Target,
    pub features: Features,
}

/// Needs a queue of its own, on which it runs one kernel.
pub fn examine(gpu: &Arc<Gpu>, queue: &Queue) -> Result<Findings> {
    with_compiler_stack(|| {
        let mut found = Findings {
            target: best_case(gpu),
            features: gpu.features.clone(),
        };
        let mut checks = checks::ALL.to_vec();
        checks.retain(|check| *(check.flag)(&mut found));
        let key = ("vulkan probe", &gpu.identity);
        // An emulated device needs more of the probe than its verdicts.
        if let Some(verdicts) = zluda_cache::get::<Vec<bool>>(key).filter(|_| !gpu.info.emulated) {
            for (check, verdict) in checks.iter().zip(verdicts) {
                *(check.flag)(&mut found) = verdict;
            }
            return Ok(found);
        }
        let function: Function = kernel(&checks).parse().map_err(Error::Compile)?;
        // One more, as the last thread's neighbour.
        let mut right = vec![[0; SLOTS]; THREADS + 1];
        for (record, operands) in right.iter_mut().zip(samples::operands()) {
            record[..OPERANDS.len()].copy_from_slice(&operands);
        }
        let got = run(gpu, queue, &function, [BLOCKS, BLOCK], &mut right)?;
        if gpu.info.emulated {
            exit::drain_first();
            found.features.valid_addresses = Mapping::likely_addresses();
            // It reads and writes a vector by its elements, and it can reach our own variables.
            static VECTOR_LOCK: AtomicU32 = AtomicU32::new(0);
            found.target.vector_lock = Some(VECTOR_LOCK.as_ptr() as u64);
        }
        for (slot, check) in (OPERANDS.len()..).zip(&checks) {
            let mut records = got.iter().zip(&right);
            if let Some((got, right)) =
                records.find(|(got, right)| !(check.kind.1)(got[slot], right[slot]))
            {
                let (operands, code) = (&got[..OPERANDS.len()], check.code);
                tracing::debug!(
                    "`{code}` of {operands:x?} gives {:x}, not {:x}",
                    got[slot],
                    right[slot]
                );
                *(check.flag)(&mut found) = false;
            }
        }
        let verdicts = checks.iter().map(|check| *(check.flag)(&mut found));
        zluda_cache::put(key, &Vec::from_iter(verdicts));
        tracing::debug!("{} has {:?}", gpu.info.name, found.target);
        Ok(found)
    })
}

fn best_case(gpu: &Gpu) -> Target {
    let [global, shared] = gpu.float_atomics;
    let [f32, f64] = [0, 1].map(|ty| FloatSupport {
        global_atomic_add: global[ty],
        shared_atomic_add: shared[ty],
        ..FloatSupport::FULL
    });
    Target {
        warps: gpu.warps != Warps::Never,
        independent_warps: gpu.warps != Warps::Never && !gpu.info.emulated,
        separate_warps: gpu.warps != Warps::Never && !gpu.info.emulated,
        serial_warps: gpu.info.emulated,
        sleeps: gpu.features.subgroup_clock && !gpu.info.emulated,
        canonical_nans: true,
        flushed_fma: true,
        mul_high_64: true,
        half_conversions: true,
        paired_conversions: true,
        half_arithmetic: gpu.has_halves,
        byte_dots: true,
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
         record_size:i64 = zero_extend {}:i32
         wide_index:i64 = zero_extend index
         offset:i64 = mul wide_index, record_size
         record:i64 = add records, offset\n",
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
    for (
        Check {
            kind: Kind(ty, _),
            code,
            ..
        },
        slot,
    ) in checks.iter().zip(slots)
    {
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
fn run<Slot: bytemuck::Pod, const N: usize>(
    gpu: &Arc<Gpu>,
    queue: &Queue,
    function: &Function,
    [blocks, threads]: [u32; 2],
    records: &mut [[Slot; N]],
) -> Result<Vec<[Slot; N]>> {
    let (grid, block) = ([blocks, 1, 1], [threads, 1, 1]);
    let layout = Layout::plain(block, function.memory.shared);
    let pipeline = Pipeline::new(gpu, function, &gpu.features, layout)?;
    let size = (size_of_val(records) as u64).next_multiple_of(64 << 10);
    let memory = Block::new(gpu, MemoryKind::Host, size)?;
    let (copy, params) = (
        memory.address() as *mut [Slot; N],
        memory.address().to_le_bytes(),
    );
    // SAFETY: the block is fresh host memory, aligned and large enough.
    unsafe { copy.copy_from(records.as_ptr(), records.len()) };
    let count = queue.dispatch(pipeline, grid, &params)?;
    let launch = interpret::Launch {
        grid,
        block,
        dynamic_shared_size: 0,
        params: &params,
        global: bytemuck::cast_slice_mut(records.as_flattened_mut()),
        global_address: memory.address(),
    };
    let interpreted = interpret::interpret(function, launch).map_err(Error::Fault);
    queue.wait(count).and(interpreted)?;
    // SAFETY: as above, and the kernel has finished.
    Ok(unsafe { std::slice::from_raw_parts(copy, records.len()) }.to_vec())
}

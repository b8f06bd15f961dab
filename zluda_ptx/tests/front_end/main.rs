//! The front end through its public interface. What instructions compute is checked against
//! NVIDIA's hardware in `tests/ptx`.

mod bounds;
mod copies;
mod errors;
mod flushing;
mod ir;
mod modules;
mod overlap;
mod passes;
mod ranges;

use zluda_ptx::{
    Error, Hidden, Kernel, Module, Segment, SegmentAddresses,
    ir::{Fault, Function, interpret},
    with_compiler_stack,
};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";
const GLOBALS: u64 = 0x1234_0000_0000;

/// A kernel whose body starts on line 7, with `out` pointing to its output.
fn kernel_text(declarations: &str, body: &str) -> String {
    format!(
        "{HEADER}{declarations}\n.visible .entry k(.param .u64 output) {{
        .reg .b32 %r<9>; .reg .b64 out, %rd<9>; .reg .pred p; ld.param.u64 out, [output];\n{body}\n}}"
    )
}

fn lower(text: &str) -> Result<Kernel, Error> {
    Module::load(vec![text.into()])?.lower(0, 1024)
}

/// Runs the kernel `k` on one thread, and gives the first words of its output.
fn run(units: &[String]) -> Result<[u32; 4], Fault> {
    let module = Module::load(units.to_vec()).unwrap();
    let kernel = module
        .lower(module.find_kernel("k").unwrap(), 1024)
        .unwrap();
    let output = module.segment_size(Segment::Globals).next_multiple_of(16) as usize;
    let mut global = vec![0; output + 16];
    for (_, offset, bytes) in module.initializers(SegmentAddresses {
        globals: GLOBALS,
        managed: 0,
    }) {
        global[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    assert!(
        kernel
            .hidden
            .iter()
            .all(|&hidden| hidden == (Hidden::Globals, 8))
    );
    run_block(
        &kernel.function,
        1,
        &[GLOBALS + output as u64, GLOBALS],
        &mut global,
    )?;
    Ok(std::array::from_fn(|index| {
        u32::from_le_bytes(global[output..].as_chunks().0[index])
    }))
}

/// Runs one block, with `global` at the address `GLOBALS`.
fn run_block(
    function: &Function,
    threads: u32,
    params: &[u64],
    global: &mut [u8],
) -> Result<(), Fault> {
    let params: Vec<_> = params
        .iter()
        .flat_map(|param| param.to_le_bytes())
        .collect();
    let launch = interpret::Launch {
        grid: [1; 3],
        block: [threads, 1, 1],
        dynamic_shared_size: 0,
        params: &params,
        global,
        global_address: GLOBALS,
    };
    with_compiler_stack(|| interpret::interpret(function, launch))
}

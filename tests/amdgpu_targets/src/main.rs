//! Compiles the kernels in PTX files and in nvcc's executables for the AMD GPUs that no rig runs.

use std::{env, error::Error, fs, process::ExitCode};
use zluda_amdgpu::{Clocks, Compiler, Gpu, Options};
use zluda_ptx::Module;

const USAGE: &str = "usage: amdgpu-targets N FILE...
  compiles every Nth pair of a kernel and a GPU";

const GPUS: [&str; 7] = [
    "gfx900", "gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201",
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let mut arguments = env::args().skip(1);
    let step: usize = (arguments.next().and_then(|it| it.parse().ok())).ok_or(USAGE)?;
    let start = |name| Compiler::new(Gpu::named(name)?, Clocks::default());
    let compilers = GPUS
        .into_iter()
        .map(start)
        .collect::<zluda_amdgpu::Result<Vec<_>>>()?;
    let (mut pairs, mut compiled, mut failed) = (0usize.., 0, 0);
    for path in arguments {
        for units in modules(&fs::read(&path)?)? {
            let module = Module::load(units).map_err(|error| format!("{path}: {error}"))?;
            for (index, signature) in module.kernels().iter().enumerate() {
                let all = GPUS.iter().zip(&compilers).zip(&mut pairs);
                let chosen: Vec<_> = all.filter(|(_, pair)| pair % step == 0).collect();
                // Some tests are of kernels that no backend takes.
                let Some(Ok(kernel)) = chosen.first().map(|_| module.lower(index, 1024)) else {
                    continue;
                };
                for ((gpu, compiler), pair) in chosen {
                    let block = signature.required_threads.or(signature.max_threads);
                    let outcome = compiler.compile(&kernel, options(block, pair / step));
                    compiled += 1;
                    if let Err(error) = outcome {
                        println!("FAILED {gpu} {path} {}: {error}", signature.name);
                        failed += 1;
                    }
                }
            }
        }
    }
    println!("{compiled} compilations, {failed} failed");
    Ok(ExitCode::from(u8::from(compiled == 0 || failed > 0)))
}

/// Goes through the variants in turn.
fn options(block: Option<[u32; 3]>, turn: usize) -> Options {
    let blocks = [Some([256, 1, 1]), Some([8, 8, 2]), Some([32, 1, 1]), None];
    Options {
        block: block.or(blocks[turn % blocks.len()]),
        wide_grid: turn.is_multiple_of(3),
        guarded: turn.is_multiple_of(5),
    }
}

/// The PTX units of each module in the file.
fn modules(file: &[u8]) -> Result<Vec<Vec<String>>> {
    let mut modules = Vec::new();
    for found in zluda_image::search(file).iter().filter(|it| !it.is_guess) {
        modules.extend(found.image.choices(80)?.next().transpose()?);
    }
    Ok(modules)
}

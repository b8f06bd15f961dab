//! Compiles the kernels in a PTX file: `compile_ptx FILE GPU X[,Y[,Z]] FOLDER [KERNEL...]`.
//! Writes `FOLDER/N.co` for the Nth kernel, which `llvm-objdump -d` can show.

use std::{env, error::Error, fs, time::Instant};
use zluda_amdgpu::{Clocks, Compiler, Gpu, Options};
use zluda_ptx::Module;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [path, gpu, sizes, folder, wanted @ ..] = &arguments[..] else {
        return Err("usage: compile_ptx FILE GPU X[,Y[,Z]] FOLDER [KERNEL...]".into());
    };
    let mut block = [1; 3];
    for (size, text) in block.iter_mut().zip(sizes.split(',')) {
        *size = text.parse()?;
    }
    let options = Options {
        block: Some(block),
        ..Options::default()
    };
    let compiler = Compiler::new(Gpu::named(gpu)?, Clocks::default())?;
    let module = Module::load(vec![fs::read_to_string(path)?])?;
    for (index, signature) in module.kernels().iter().enumerate() {
        if wanted.is_empty() || wanted.iter().any(|part| signature.name.contains(part)) {
            let (kernel, start) = (module.lower(index, 1024)?, Instant::now());
            let code = compiler.compile(&kernel, options)?;
            println!("{index}.co {:.0?} {}", start.elapsed(), signature.name);
            fs::write(format!("{folder}/{index}.co"), code.image)?;
        }
    }
    Ok(())
}

//! Prints the IR of each kernel in a PTX file: `print_ir FILE [--expand] [KERNEL...]`.
//! With `--expand` it is specialised for a target that has no optional primitive.

use std::{env, error::Error, fs};
use zluda_ptx::{Module, Target, with_compiler_stack};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, words): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|word| word == "--expand");
    let (path, wanted) = words.split_first().ok_or("name a PTX file")?;
    let module = Module::load(vec![fs::read_to_string(path)?])?;
    for (index, signature) in module.kernels().iter().enumerate() {
        if !wanted.is_empty() && !wanted.iter().any(|part| signature.name.contains(part)) {
            continue;
        }
        println!("# {}", signature.name);
        match module.lower(index, 1024) {
            Ok(kernel) if flags.is_empty() => println!("{}", kernel.function),
            Ok(kernel) => println!(
                "{}",
                with_compiler_stack(|| kernel.specialize(&Target::default()))
            ),
            Err(error) => eprintln!("{}: {error}", signature.name),
        }
    }
    Ok(())
}

//! `zluda precompile`: has the driver compile kernels, so that they are in its cache.

use crate::{
    cache::Cache,
    code::{LoadedModule, Ptx, for_each_kernel},
    driver::{self, BackendOption, Device},
    inputs::{self, Input},
    output::{Format, Report, counted, one_line, short_name},
    trace::Loaded,
};
use anyhow::{Result, ensure};
use cuda_types::{CUresult, tools::Tools};
use parking_lot::Mutex;
use serde::Serialize;
use std::{fmt, path::PathBuf, process::ExitCode};
use zluda_image::Found;

#[derive(clap::Args)]
pub struct Options {
    /// Programs, libraries, wheels, PTX, fatbins or folders. A trace gives exactly the kernels and
    /// block sizes that its program launched
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    backend: BackendOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Precompiled {
    device: String,
    compiled: usize,
    failures: Vec<Failure>,
    cache: Cache,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    /// `None` for a whole module.
    kernel: Option<String>,
    reason: String,
}

/// A kernel's name, and the block size to compile it for if that is known.
type Wanted = (String, Option<[u32; 3]>);
type Work = (Ptx, Vec<Wanted>);

struct Compiler {
    device: Device,
    tools: &'static Tools,
    compiled: Mutex<usize>,
    failures: Mutex<Vec<Failure>>,
}

pub fn main(options: Options) -> Result<ExitCode> {
    ensure!(
        Cache::now()?.enabled,
        "the cache is turned off; unset CUDA_CACHE_DISABLE and CUDA_CACHE_MAXSIZE"
    );
    options.backend.apply();
    let (driver, tools) = driver::ours()?;
    let compiler = Compiler {
        device: Device::first(driver)?,
        tools,
        compiled: Mutex::default(),
        failures: Mutex::default(),
    };
    for path in &options.files {
        inputs::visit(path, &mut |input| {
            match input {
                Input::File { name, bytes, .. } => {
                    let found = zluda_image::search(bytes).into_iter();
                    let sized = found.map(|found| (found.size, found));
                    compiler.compile(name, sized, every_kernel);
                }
                Input::Trace(trace) => {
                    let sized = trace.modules.into_iter().map(|it| (it.launched.len(), it));
                    compiler.compile(&path.display().to_string(), sized, launched_kernels);
                }
            }
            Ok(())
        })?;
    }
    options.format.print(&Precompiled {
        device: compiler.device.name,
        compiled: compiler.compiled.into_inner(),
        failures: compiler.failures.into_inner(),
        cache: Cache::now()?,
    })
}

fn every_kernel(found: Found) -> Result<Option<Work>> {
    Ok(Ptx::choose(&found)?.map(|(ptx, module)| {
        let kernels = module.kernels().iter();
        (ptx, kernels.map(|it| (it.name.clone(), None)).collect())
    }))
}

fn launched_kernels(module: Loaded) -> Result<Option<Work>> {
    let launched = module.launched.into_iter();
    let wanted = launched.map(|(name, block)| (name, Some(block)));
    Ok(module.ptx.map(|ptx| (ptx, wanted.collect())))
}

impl Compiler {
    fn compile<Source: Send>(
        &self,
        file: &str,
        sized_modules: impl Iterator<Item = (usize, Source)>,
        choose: fn(Source) -> Result<Option<Work>>,
    ) {
        let fail = |kernel: Option<&String>, error: anyhow::Error| {
            self.failures.lock().push(Failure {
                file: file.into(),
                kernel: kernel.cloned(),
                reason: error.to_string(),
            });
        };
        let load = |source| {
            let Some((ptx, wanted)) = choose(source)?.filter(|it| !it.1.is_empty()) else {
                return Ok(None);
            };
            self.device.enter()?;
            let count = wanted.len();
            Ok(Some(((ptx.load(&self.device.driver)?, wanted), count)))
        };
        for_each_kernel(
            file,
            sized_modules.map(|(size, source)| (source, size)).collect(),
            |source| load(source).map_err(|error| fail(None, error)).ok()?,
            |(module, wanted), index| match self.compile_kernel(module, &wanted[index]) {
                Ok(()) => *self.compiled.lock() += 1,
                Err(error) => fail(Some(&wanted[index].0), error),
            },
        );
    }

    fn compile_kernel(&self, module: &LoadedModule, (name, block): &Wanted) -> Result<()> {
        self.device.enter()?;
        let result = (self.tools.precompile)(module.function(name)?, block.as_ref());
        ensure!(
            result == CUresult::SUCCESS,
            "{}",
            zluda_loader::result_name(result)
        );
        Ok(())
    }
}

impl Report for Precompiled {
    fn is_good(&self) -> bool {
        self.compiled > 0 && self.failures.is_empty()
    }
}

impl fmt::Display for Precompiled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Failure {
            file,
            kernel,
            reason,
        } in &self.failures
        {
            let what = kernel.as_deref().map_or("a module".into(), short_name);
            writeln!(
                f,
                "{}",
                one_line(format_args!("{file}: {what} failed: {reason}"))
            )?;
        }
        if self.compiled == 0 && self.failures.is_empty() {
            return writeln!(f, "There is no PTX to compile; `zluda check` tells more.");
        }
        let kernels = counted(self.compiled, "kernel");
        write!(
            f,
            "Compiled {kernels} for {}.\n{}",
            one_line(&self.device),
            self.cache
        )
    }
}

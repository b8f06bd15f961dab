//! `zluda check`: reads files as the driver would, and compiles their kernels as far as all
//! backends share the work.

mod imports;
pub mod libraries;
mod report;

use crate::{
    code::{Ptx, STACK_SIZE, for_each_kernel},
    driver,
    inputs::{self, Input},
    output::Format,
    trace::Loaded,
};
use anyhow::Result;
use cuda_types::tools::Tools;
use parking_lot::Mutex;
use report::{Findings, Subject, Subjects};
use std::{collections::BTreeSet, ffi::CString, path::PathBuf, process::ExitCode};
use zluda_image::Found;
use zluda_loader::Symbol;
use zluda_ptx::{ErrorKind, Module};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if anything was found that will not work.")]
pub struct Options {
    /// Programs, libraries, wheels, object files, PTX, fatbins, cubins, folders or traces
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

struct Checker {
    tools: &'static Tools,
    findings: Mutex<Findings>,
    /// Kernels whose PTX is somewhere, so that a copy of their machine code alone does no harm.
    covered: Mutex<BTreeSet<String>>,
}

pub fn main(options: Options) -> Result<ExitCode> {
    let (_, tools) = driver::ours()?;
    let mut files = Vec::new();
    for path in &options.files {
        let checker = Checker {
            tools,
            findings: Mutex::default(),
            covered: Mutex::default(),
        };
        let path_text = path.display().to_string();
        inputs::visit(path, &mut |input| {
            match input {
                Input::File { name, bytes } => checker.check_file(name, bytes),
                Input::Trace(modules) => checker.check_trace(&path_text, modules),
            }
            Ok(())
        })?;
        let (mut findings, covered) = (checker.findings.into_inner(), checker.covered.into_inner());
        findings
            .kernels_without_ptx
            .retain(|it| !covered.contains(it));
        files.push(Subject::new(path_text, findings));
    }
    options.format.print(&Subjects { files })
}

impl Checker {
    fn check_file(&self, name: &str, bytes: &[u8]) {
        let imports = imports::of(bytes).unwrap_or_default();
        {
            let findings = &mut *self.findings.lock();
            findings.mentions_driver |= memchr::memmem::find(bytes, b"libcuda.so").is_some();
            for library in imports.libraries {
                (findings.libraries)
                    .extend(libraries::status(library).map(|it| (library.into(), it)));
            }
            let lacking = imports.symbols.into_iter().filter(|it| self.lacks(it));
            findings
                .unsupported_functions
                .extend(lacking.map(String::from));
        }
        let images = zluda_image::search(bytes).into_iter().map(|found| {
            let size = found.size;
            (found, size)
        });
        self.check_modules(name, images.collect(), |found| self.open(&found));
    }

    fn check_trace(&self, name: &str, modules: Vec<Loaded>) {
        self.findings.lock().mentions_driver = true;
        let modules = modules.into_iter().map(|module| (module.ptx, 1000));
        self.check_modules(name, modules.collect(), |ptx| match ptx {
            Some(ptx) => ptx.parse().map(Some),
            None => Err(zluda_image::Error::NoPtx.into()),
        });
    }

    fn lacks(&self, symbol: &str) -> bool {
        let is_drivers =
            symbol.starts_with("cu") && Symbol::ALL.iter().any(|it| it.name() == symbol);
        // SAFETY: the symbol is a string.
        is_drivers
            && CString::new(symbol)
                .is_ok_and(|it| !unsafe { (self.tools.is_implemented)(it.as_ptr()) })
    }

    fn open(&self, found: &Found) -> Result<Option<Module>> {
        let module = Ptx::choose(found)?.map(|(_, module)| module);
        if module.is_none() {
            let kernels = found.image.machine_code_kernels()?;
            self.findings.lock().kernels_without_ptx.extend(kernels);
        } else if found.image.is_relocatable() {
            // The linked machine code also has those of NVIDIA's device runtime, which we replace.
            self.covered
                .lock()
                .extend(found.image.machine_code_kernels()?);
        }
        Ok(module)
    }

    fn check_modules<Source: Send>(
        &self,
        file: &str,
        modules: Vec<(Source, usize)>,
        open: impl Fn(Source) -> Result<Option<Module>> + Sync,
    ) {
        let open = |source| {
            let refuse = |error| {
                self.findings
                    .lock()
                    .refused_modules
                    .insert(format!("{file}: {error}"))
            };
            let module = open(source).map_err(refuse).ok()??;
            let count = module.kernels().len();
            Some((module, count))
        };
        for_each_kernel(file, modules, open, |module, index| {
            let name = &module.kernels()[index].name;
            let error = module.lower(index, STACK_SIZE).err();
            self.covered.lock().insert(name.clone());
            let findings = &mut *self.findings.lock();
            findings.kernels_with_ptx += 1;
            // An object file has yet to meet the units that it calls.
            let is_unlinked = file.ends_with(".o") || file.ends_with(".a");
            if let Some(error) = error.filter(|it| !(is_unlinked && it.kind == ErrorKind::Link)) {
                let kernels = findings.refused_kernels.entry(error.message).or_default();
                kernels.push(name.clone());
            }
        });
    }
}

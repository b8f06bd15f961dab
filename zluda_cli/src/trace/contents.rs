//! What a traced program used, for `zluda check` and `zluda precompile`.

use super::log::{Event, Log, Module};
use crate::code::Ptx;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use zluda_trace::Folder;

pub struct Contents {
    pub modules: Vec<Loaded>,
    /// The driver's symbols.
    pub called: BTreeSet<String>,
}

pub struct Loaded {
    pub ptx: Option<Ptx>,
    /// Each kernel with each of its block sizes.
    pub launched: BTreeSet<(String, [u32; 3])>,
}

impl Contents {
    pub fn of(folder: &Folder) -> Result<Self> {
        let (mut modules, mut called) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
        for log in Log::all_in(folder)? {
            let mut log = log?;
            while let Some(event) = log.next_event() {
                if let Event::Call(call) = event {
                    called.insert(call.function.symbol.to_string());
                }
            }
            for module in log.modules.values() {
                modules.entry(module.clone()).or_default();
            }
            for launch in log.launches.values() {
                if let Some(kernel) = log.kernels.get(&launch.kernel)
                    && let Some(module) = log.module_of(kernel)
                {
                    let launched = modules.entry(module.clone()).or_default();
                    launched.insert((kernel.name.clone(), launch.shape.block));
                }
            }
        }

        let load = |(module, launched): (Module, _)| {
            Ok(Loaded {
                ptx: module.ptx(folder)?,
                launched,
            })
        };
        let modules = modules.into_iter().map(load).collect::<Result<_>>()?;
        Ok(Self { modules, called })
    }
}

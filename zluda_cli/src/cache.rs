//! `zluda cache`: shows or clears the cache of compiled kernels.

use crate::output::{Format, Report, one_line};
use anyhow::{Context, Result, anyhow};
use indicatif::HumanBytes;
use serde::Serialize;
use std::{fmt, process::ExitCode};
use zluda_cache::{Settings, Store};

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_enum, default_value_t, ignore_case = true)]
    action: Action,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Action {
    /// Print where it is and how full
    #[default]
    Show,
    /// Delete every entry
    Clear,
}

#[derive(Serialize)]
pub struct Cache {
    folder: String,
    pub enabled: bool,
    entries: usize,
    bytes: u64,
    limit_bytes: u64,
}

pub fn main(options: Options) -> Result<ExitCode> {
    options.format.print(&Cache::after(options.action)?)
}

impl Cache {
    pub fn now() -> Result<Self> {
        Self::after(Action::Show)
    }

    fn after(action: Action) -> Result<Self> {
        let settings = Settings::from_environment().map_err(|cause| anyhow!(cause))?;
        let (store, folder) = (Store::new(&settings), settings.folder.display().to_string());
        if let Action::Clear = action {
            store
                .clear()
                .with_context(|| format!("cannot clear {folder}"))?;
        }
        let usage = store
            .usage()
            .with_context(|| format!("cannot read {folder}"))?;
        Ok(Self {
            folder,
            enabled: !settings.disabled,
            entries: usage.entries,
            bytes: usage.bytes,
            limit_bytes: settings.max_size,
        })
    }
}

impl Report for Cache {}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [used, limit] = [self.bytes, self.limit_bytes].map(HumanBytes);
        writeln!(f, "cache:   {}", one_line(&self.folder))?;
        writeln!(f, "entries: {}", self.entries)?;
        writeln!(f, "size:    {used} of at most {limit}")?;
        if !self.enabled {
            writeln!(
                f,
                "It is turned off, by CUDA_CACHE_DISABLE or CUDA_CACHE_MAXSIZE."
            )?;
        }
        Ok(())
    }
}

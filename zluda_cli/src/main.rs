//! `zluda`: runs, checks and traces CUDA programs. See docs/usage.md.

mod cache;
mod check;
mod clients;
mod code;
mod driver;
mod imports;
mod info;
mod inputs;
mod installation;
mod output;
mod precompile;
mod replay;
mod run;
mod selftest;
mod trace;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use installation::Installation;
use output::Format;
use std::{io, process::ExitCode};

/// The status when the launcher itself cannot do what it was asked, as for bad usage.
const TROUBLE: u8 = 2;

/// Runs CUDA programs on AMD, Intel and Vulkan GPUs, or on the CPU
#[derive(Parser)]
#[command(name = "zluda", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  zluda run -- ./program input.txt     run it on a GPU if there is one, else on the CPU
  zluda info                           why is my GPU not used?
  zluda check ./program                will it work?
  zluda trace -- ./program             which call fails, and where does the time go?";

#[derive(Subcommand)]
enum Command {
    /// Run a program with our libraries in place of NVIDIA's
    Run(run::Options),
    /// List the backends and their devices, or why one is unavailable
    Info(Format),
    /// Tell whether programs, libraries or wheels will work, without running them
    Check(check::Options),
    /// Compile kernels into the cache ahead of time, on all cores
    Precompile(precompile::Options),
    /// Show or clear the cache of compiled kernels
    Cache(cache::Options),
    /// Compare this machine's answers with NVIDIA's, and write a report for a bug tracker
    Selftest(selftest::Options),
    /// Run a program and log its calls to the driver
    Trace(trace::Options),
    /// Write a stored trace's list of calls and timeline again, and print its summary
    Report(trace::ReportOptions),
    /// Run a trace's recorded launches, and name the first kernel whose output differs
    Replay(replay::Options),
    /// Print the folder that holds the libraries, for a linker's -L
    Libdir,
    /// Print a shell's script for completing this command
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists. This ends us quietly when a reader such as `head` is done.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let outcome = match std::env::var_os(info::PROBE) {
        Some(_) => info::probe(),
        None => execute(Arguments::parse().command),
    };
    outcome.unwrap_or_else(|error| {
        output::remark(format_args!("{error:#}"));
        let start = error.downcast_ref::<run::CannotStart>();
        start.map_or(TROUBLE, run::CannotStart::status).into()
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(options) => run::main(options),
        Command::Info(format) => info::main(format),
        Command::Check(options) => check::main(options),
        Command::Precompile(options) => precompile::main(options),
        Command::Cache(options) => cache::main(options),
        Command::Selftest(options) => selftest::main(options),
        Command::Trace(options) => trace::main(options),
        Command::Report(options) => trace::report(options),
        Command::Replay(options) => replay::main(options),
        Command::Libdir => {
            println!("{}", Installation::find()?.folder.display());
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "zluda", &mut io::stdout());
            Ok(ExitCode::SUCCESS)
        }
    }
}

//! Reports for people and for programs.

use anyhow::Result;
use serde::Serialize;
use std::{fmt::Display, path::PathBuf, process::ExitCode};

#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

pub trait Report: Display + Serialize {
    /// Bad news gives the exit status 1.
    fn is_good(&self) -> bool {
        true
    }
}

impl Format {
    pub fn print(self, report: &impl Report) -> Result<ExitCode> {
        match self.json {
            true => println!("{}", serde_json::to_string_pretty(report)?),
            false => print!("{report}"),
        }
        Ok(u8::from(!report.is_good()).into())
    }
}

pub fn remark(message: impl Display) {
    eprintln!("zluda: {}", one_line(message));
}

/// Names and paths come from users' files, and must neither add lines nor steer a terminal.
pub fn one_line(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        match character.is_control() {
            true => line.extend(character.escape_default()),
            false => line.push(character),
        }
    }
    line
}

/// A kernel's name as its source spells it, without its parameters.
pub fn demangled(name: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let symbol = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name).ok());
    let text = symbol.flatten().and_then(|it| it.demangle(&options).ok());
    text.unwrap_or_else(|| name.to_owned())
}

/// [`demangled`], on one line that a terminal can show.
pub fn short_name(name: &str) -> String {
    const LONGEST: usize = 100;
    let mut name = one_line(demangled(name));
    if name.len() > LONGEST {
        name.truncate(name.floor_char_boundary(LONGEST));
        name += "...";
    }
    name
}

/// Such as "1 kernel" and "2 launches".
pub fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with("ch") => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

pub fn duration(nanoseconds: u64) -> String {
    format!("{:.1?}", std::time::Duration::from_nanos(nanoseconds))
}

/// `NAME.EXT` in the working directory, or else `NAME-2.EXT` and so on.
pub fn unused_path(name: &str, extension: &str) -> PathBuf {
    let paths = (1..).map(|number| match number {
        1 => PathBuf::from(format!("{name}{extension}")),
        _ => PathBuf::from(format!("{name}-{number}{extension}")),
    });
    let mut unused = paths.filter(|path| path.symlink_metadata().is_err());
    unused.next().unwrap_or_default()
}

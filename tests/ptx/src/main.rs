//! Runs small kernels and compares their output with NVIDIA's. See `docs/ptx.md`.

mod answers;
mod bounds;
mod case;
mod check;
mod coverage;
mod forms;
mod fragments;
mod inputs;
mod known_failures;
mod pack;
mod random;
mod subject;

use case::Entry;
use libtest_mimic::{Arguments, Trial};
use std::{env, fs, path::Path, process::ExitCode};
use subject::Subject;

const USAGE: &str = "usage: ptx-cases libcuda|interpreter|expanded|small [FILTER] [TEST OPTIONS]
       ptx-cases write DIR [FILTER]  writes each kernel's PTX there
       ptx-cases adopt DIR           updates answers/ from a recording
       ptx-cases coverage [--check]  writes docs/coverage.md, or checks that it is current
  FILTER           part of `FILE: CASE`, such as `floats:` or `cvt.rn`
  PTX_SAMPLE=N     runs every Nth case; N+K starts at case K
  PTX_RANDOM=N     adds N random kernels, compared with the interpreter
  PTX_ALONE=1      gives each case a kernel of its own
  PTX_RECORD=DIR   does so too, and writes each case's PTX and output there
  PTX_COMPARE=DIR  judges by such a recording, and shows the rows that differ
  PTX_WIDE=1       adds the cases that `!every` leaves out, which only a recording can judge";

// `FORMS` and `ANSWERS`: the name, less its extension, and the text of each file in those folders.
include!(concat!(env!("OUT_DIR"), "/files.rs"));

fn main() -> ExitCode {
    let words: Vec<_> = env::args().collect();
    let mut entries = forms::entries();
    entries.extend(random::cases().map(|case| Entry::alone("random", case)));
    let ran = match &words.iter().map(String::as_str).collect::<Vec<_>>()[1..] {
        ["adopt", recording] => Some(answers::adopt(&entries, recording.as_ref())),
        ["coverage", option @ ..] if matches!(option, [] | ["--check"]) => {
            let updated = coverage::update(&entries, !option.is_empty());
            Some(updated.map_or_else(
                |error| {
                    eprintln!("{error}");
                    ExitCode::FAILURE
                },
                |()| ExitCode::SUCCESS,
            ))
        }
        ["write", folder, ..] => select(entries, &mut Arguments::from_iter(&words[2..]))
            .map(|packs| write(&packs, folder.as_ref())),
        [name, ..] if let Some(subject) = Subject::named(name) => {
            let mut arguments = Arguments::from_iter(&words[1..]);
            for entry in &mut entries {
                if subject.known_failure(entry).is_some() {
                    entry.settings.pack = 1;
                }
            }
            select(entries, &mut arguments).map(|packs| run(packs, subject, &arguments))
        }
        _ => None,
    };
    ran.unwrap_or_else(|| {
        eprintln!("{USAGE}");
        ExitCode::FAILURE
    })
}

/// The wanted cases, in packs. A test is a whole pack, so this takes the filters out of `arguments`.
fn select(mut entries: Vec<Entry>, arguments: &mut Arguments) -> Option<Vec<Vec<Entry>>> {
    entries.retain(|entry| !arguments.is_filtered_out(&Trial::test(entry.title(), || Ok(()))));
    (arguments.filter, arguments.skip) = (None, Vec::new());
    let sample = env::var("PTX_SAMPLE").unwrap_or("1".into());
    let (step, first) = sample.split_once('+').unwrap_or((&sample, "0"));
    let step = step.parse().ok().filter(|&step| step > 0)?;
    let entries = entries.into_iter().skip(first.parse().ok()?).step_by(step);
    let alone = ["PTX_ALONE", "PTX_RECORD"].map(env::var_os) != [None, None];
    let packs = pack::packs(entries, alone);
    if packs.is_empty() {
        eprintln!("no case matches");
        return None;
    }
    Some(packs)
}

fn run(packs: Vec<Vec<Entry>>, subject: Subject, arguments: &Arguments) -> ExitCode {
    let trials = packs.into_iter().map(|pack| {
        let title = match &pack[..] {
            [only] if subject.known_failure(only).is_some() => only.title() + " (known failure)",
            [only] => only.title(),
            _ => format!("{} cases from {}", pack.len(), pack[0].title()),
        };
        Trial::test(title, move || {
            match (
                check::check(&pack, subject),
                subject.known_failure(&pack[0]),
            ) {
                (Ok(()), Some(_)) => Err("passes, but is listed in known_failures.txt".into()),
                (Err(error), None) => Err(error.into()),
                _ => Ok(()),
            }
        })
    });
    libtest_mimic::run(arguments, trials.collect()).exit_code()
}

fn write(packs: &[Vec<Entry>], folder: &Path) -> ExitCode {
    fs::create_dir_all(folder).unwrap();
    for (number, pack) in packs.iter().enumerate() {
        fs::write(folder.join(format!("{number}.ptx")), pack::ptx(pack)).unwrap();
    }
    ExitCode::SUCCESS
}

/// The source folder, which holds `forms/` and `answers/`.
fn folder() -> &'static Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

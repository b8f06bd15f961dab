//! Runs small kernels and compares their output with NVIDIA's. See `docs/ptx.md`.

mod bounds;
mod case;
mod forms;
mod inputs;
mod random;
mod subject;

use case::{Case, Check, Row};
use libtest_mimic::{Arguments, Failed, Trial};
use std::{
    collections::{BTreeMap, HashMap},
    env, fs,
    path::Path,
    process::ExitCode,
    sync::{LazyLock, Mutex},
};
use subject::Subject;

const USAGE: &str = "usage: ptx-cases libcuda|interpreter|expanded [FILTER] [TEST OPTIONS]
  PTX_RECORD=DIR   writes answers.txt and each case's PTX and output there, checking only bounds
  PTX_COMPARE=DIR  shows the rows that differ from such a recording";

/// A digest of each exact case's output on NVIDIA's hardware.
static ANSWERS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../answers.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    lines
        .filter_map(|line| line.split_once(' '))
        .map(|(digest, name)| (name, digest))
        .collect()
});
static RECORDED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

fn main() -> ExitCode {
    let mut words: Vec<_> = env::args().collect();
    let Some(subject) = words.get(1).and_then(|name| Subject::named(name)) else {
        eprintln!("{USAGE}");
        return ExitCode::FAILURE;
    };
    words.remove(1);
    let cases = forms::cases().into_iter().chain(random::cases());
    let trials = cases.map(|case| Trial::test(case.name.clone(), move || check(&case, subject)));
    let conclusion = libtest_mimic::run(&Arguments::from_iter(words), trials.collect());
    if let Some(folder) = env::var_os("PTX_RECORD") {
        let recorded = RECORDED.lock().unwrap();
        let lines: String = recorded
            .iter()
            .map(|(name, digest)| format!("{digest} {name}\n"))
            .collect();
        fs::write(Path::new(&folder).join("answers.txt"), lines).unwrap();
    }
    conclusion.exit_code()
}

fn check(case: &Case, subject: Subject) -> Result<(), Failed> {
    let inputs = inputs::rows(&case.kinds);

    let file =
        |variable| Some(Path::new(&env::var_os(variable)?).join(digest(case.name.as_bytes())));
    if let Some(file) = file("PTX_RECORD") {
        fs::write(file.with_extension("ptx"), case.ptx())?;
    }
    let mut outputs = subject.run(case, &inputs)?;
    if let Some(file) = file("PTX_RECORD") {
        fs::write(file, bytes(&outputs))?;
    }
    if let Check::Within(bound) = &case.check {
        return Ok(bound.check(&case.name, &inputs, &outputs)?);
    }
    outputs.iter_mut().for_each(|row| case.check.blur(row));
    let found = digest(&bytes(&outputs));
    if env::var_os("PTX_RECORD").is_some() {
        RECORDED.lock().unwrap().insert(case.name.clone(), found);
    } else if *ANSWERS
        .get(case.name.as_str())
        .ok_or("no answer is recorded")?
        != found
    {
        let details = file("PTX_COMPARE").map(|file| differences(case, &inputs, &outputs, &file));
        return Err(format!(
            "the output differs from NVIDIA's{}",
            details.unwrap_or_default()
        )
        .into());
    }
    Ok(())
}

fn differences(case: &Case, inputs: &[[u64; 4]], outputs: &[Row], recording: &Path) -> String {
    let recorded = rows(&fs::read(recording).unwrap());
    let differs = |((input, found), &(mut wanted)): ((&[u64; 4], &Row), &Row)| {
        case.check.blur(&mut wanted);
        let input = &input[..case.kinds.len()];
        (*found != wanted).then(|| format!("\n{input:x?} gave {found:x?}, not {wanted:x?}"))
    };
    let lines: Vec<_> = inputs
        .iter()
        .zip(outputs)
        .zip(&recorded)
        .filter_map(differs)
        .collect();
    format!(
        " in {} rows{}",
        lines.len(),
        lines
            .iter()
            .step_by(lines.len().div_ceil(5).max(1))
            .cloned()
            .collect::<String>()
    )
}

fn bytes<const N: usize>(rows: &[[u64; N]]) -> Vec<u8> {
    rows.as_flattened()
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .collect()
}

fn rows(bytes: &[u8]) -> Vec<Row> {
    let words: Vec<_> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .collect();
    words.as_chunks().0.to_vec()
}

/// FNV-1a, which no release of a library can change.
fn digest(bytes: &[u8]) -> String {
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

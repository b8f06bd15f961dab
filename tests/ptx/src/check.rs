//! Runs a pack of cases and judges each one's output.

use crate::{
    answers,
    case::{Check, Entry, Row, bytes},
    inputs, pack,
    subject::Subject,
};
use std::{env, fs, slice};

pub fn check(pack: &[Entry], subject: Subject) -> Result<(), String> {
    if let Some(recording) = env::var_os("PTX_RECORD") {
        let file = answers::place(&pack[0], recording.as_ref()).with_extension("ptx");
        fs::create_dir_all(recording)
            .and_then(|()| fs::write(file, pack::ptx(pack)))
            .map_err(|error| error.to_string())?;
    }
    let inputs: Vec<_> = pack
        .iter()
        .flat_map(|entry| inputs::rows(&entry.case.kinds))
        .collect();
    let faults: Vec<_> = match subject.run(pack, &inputs) {
        Ok(outputs) => {
            let rows = inputs.len() / pack.len();
            let cases = pack
                .iter()
                .zip(inputs.chunks(rows))
                .zip(outputs.chunks(rows));
            cases
                .filter_map(|((entry, inputs), outputs)| {
                    let fault = judge(entry, inputs, outputs).err()?;
                    Some(format!("{}\n    {fault}", entry.title()))
                })
                .collect()
        }
        Err(error) if pack.len() == 1 => vec![format!("{}\n    {error}", pack[0].title())],
        // Find which cases are to blame.
        Err(error) => {
            let alone = |entry| check(slice::from_ref(entry), subject).err();
            pack.iter().filter_map(alone).chain([error]).collect()
        }
    };
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n"))
    }
}

fn judge(entry: &Entry, inputs: &[[u64; 4]], outputs: &[Row]) -> Result<(), String> {
    let recording = env::var_os("PTX_RECORD");
    if let Some(recording) = &recording {
        fs::write(answers::place(entry, recording.as_ref()), bytes(outputs))
            .map_err(|error| error.to_string())?;
    }
    if let Check::Within(bound) = &entry.case.check {
        return bound.check(&entry.case.name, inputs, outputs);
    }
    if let Check::Interpreter = entry.case.check {
        let agrees = Subject::Interpreter.run(slice::from_ref(entry), inputs)? == outputs;
        return agrees
            .then_some(())
            .ok_or("the output differs from the interpreter's".into());
    }
    let recorded =
        env::var_os("PTX_COMPARE").and_then(|folder| answers::recorded(entry, folder.as_ref()));
    let summary = |outputs: &[Row]| answers::summary(entry, outputs);
    let wanted = recorded
        .as_deref()
        .map(summary)
        .or(answers::answer(entry).map(String::from));
    if recording.is_some() || wanted.ok_or("no answer is recorded")? == summary(outputs) {
        return Ok(());
    }
    let details = recorded.map(|recorded| differences(entry, inputs, outputs, &recorded));
    Err(format!(
        "the output differs from NVIDIA's{}",
        details.unwrap_or_default()
    ))
}

fn differences(entry: &Entry, inputs: &[[u64; 4]], outputs: &[Row], recorded: &[Row]) -> String {
    let lines: Vec<_> = (0..inputs.len())
        .filter_map(|row| {
            let [found, wanted] = [outputs[row], recorded[row]].map(|x| entry.case.check.blur(x));
            let input = &inputs[row][..entry.case.kinds.len()];
            (found != wanted).then(|| format!("\n    {input:x?} gave {found:x?}, not {wanted:x?}"))
        })
        .collect();
    let some = lines.iter().step_by(lines.len().div_ceil(5).max(1));
    let some: String = some.cloned().collect();
    format!(" in {} rows{some}", lines.len())
}

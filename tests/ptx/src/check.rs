//! Runs a pack of cases and judges each one's output.

use crate::{
    answers,
    case::{Check, Entry, Row, bytes},
    inputs, pack,
    subject::Subject,
};
use std::{env, fs, slice};

pub fn check(pack: &[Entry], subject: Subject) -> Result<(), String> {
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
        let file = answers::place(entry, recording.as_ref());
        fs::create_dir_all(recording)
            .and_then(|()| fs::write(&file, bytes(outputs)))
            .and_then(|()| {
                fs::write(
                    file.with_extension("ptx"),
                    pack::ptx(slice::from_ref(entry)),
                )
            })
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
    if recording.is_some()
        || answers::answer(entry).ok_or("no answer is recorded")?
            == answers::summary(entry, outputs)
    {
        return Ok(());
    }
    let details = differences(entry, inputs, outputs).unwrap_or_default();
    Err(format!("the output differs from NVIDIA's{details}"))
}

fn differences(entry: &Entry, inputs: &[[u64; 4]], outputs: &[Row]) -> Option<String> {
    let recorded = answers::recorded(entry, env::var_os("PTX_COMPARE")?.as_ref())?;
    let lines: Vec<_> = (0..inputs.len())
        .filter_map(|row| {
            let [found, wanted] = [outputs[row], recorded[row]].map(|x| entry.case.check.blur(x));
            let input = &inputs[row][..entry.case.kinds.len()];
            (found != wanted).then(|| format!("\n    {input:x?} gave {found:x?}, not {wanted:x?}"))
        })
        .collect();
    let some = lines.iter().step_by(lines.len().div_ceil(5).max(1));
    let some: String = some.cloned().collect();
    Some(format!(" in {} rows{some}", lines.len()))
}

//! Writes `docs/coverage.md` from the cases, their declared failures and `manual.txt`.

mod manual;

use crate::{
    case::{Check, Entry},
    known_failures,
};
use manual::Manual;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

/// As `ZLUDA_BACKEND` names them, in the order of the columns.
const BACKENDS: [&str; 4] = ["cpu", "vulkan", "hip", "ze"];
const COLUMNS: &str = "| instructions | CPU | Vulkan | HIP | Level Zero | checked against |\n| --- | --- | --- | --- | --- | --- |\n";

/// What the tests say of one instruction.
#[derive(Default, PartialEq)]
struct Status {
    oracles: BTreeSet<&'static str>,
    /// Whether some form fails, on each backend.
    gaps: [bool; BACKENDS.len()],
}

/// The forms that fail, by the backends and the cause.
type Gaps = BTreeMap<(&'static str, &'static str), Vec<String>>;

/// Rewrites the page, or with `only_checks` fails if it is out of date.
pub fn update(entries: &[Entry], only_checks: bool) -> Result<(), String> {
    let manual = Manual::read();
    manual.check_refusals()?;
    let (page, file) = (
        page(&manual, entries),
        crate::folder().join("../../docs/coverage.md"),
    );
    if !only_checks {
        return fs::write(file, page).map_err(|error| error.to_string());
    }
    let is_current = fs::read_to_string(file).is_ok_and(|old| old == page);
    is_current
        .then_some(())
        .ok_or("docs/coverage.md is out of date; run `ptx-cases coverage`".into())
}

fn survey(manual: &Manual, entries: &[Entry]) -> (BTreeMap<&'static str, Status>, Gaps) {
    let (mut statuses, mut gaps) = (BTreeMap::<_, Status>::new(), Gaps::new());
    for entry in entries {
        let oracle = match entry.case.check {
            Check::Interpreter => continue,
            Check::Within(_) => "bounds",
            _ if entry.has_equivalent => "definition",
            _ => "hardware",
        };
        let failures = BACKENDS.map(|backend| known_failures::reason(backend, entry));
        for name in manual.instructions_in(&format!("{};{}", entry.case.functions, entry.case.body))
        {
            let status = statuses.entry(name).or_default();
            status.oracles.insert(oracle);
            for (gap, failure) in status.gaps.iter_mut().zip(failures) {
                *gap |= failure.is_some();
            }
        }
        for (backend, failure) in BACKENDS.into_iter().zip(failures) {
            if let Some(cause) = failure {
                gaps.entry((backend, cause))
                    .or_default()
                    .push(entry.case.name.clone());
            }
        }
    }
    // These need the driver's objects, or end in a fault.
    for folder in ["../conformance/src", "../conformance/src/cases"] {
        for ptx in ptx_files(folder) {
            for name in manual.instructions_in(&ptx) {
                let oracles = &mut statuses.entry(name).or_default().oracles;
                if oracles.is_empty() {
                    oracles.insert("driver");
                }
            }
        }
    }
    for &(statement, cause) in &manual.refusals {
        for name in manual.instructions_in(statement) {
            statuses.entry(name).or_default().gaps.fill(true);
        }
        let spelling = statement.split(' ').next().unwrap_or_default();
        gaps.entry(("all", cause))
            .or_default()
            .push(spelling.into());
    }
    (statuses, gaps)
}

fn page(manual: &Manual, entries: &[Entry]) -> String {
    let (mut statuses, gaps) = survey(manual, entries);
    let mut page = include_str!("introduction.md").to_owned();
    for (title, names) in &manual.groups {
        // Instructions with the same status share a row.
        let mut rows: Vec<(Status, Vec<&str>)> = Vec::new();
        for &name in names {
            let status = statuses.remove(name).unwrap_or_default();
            match rows.iter_mut().find(|row| row.0 == status) {
                Some(row) => row.1.push(name),
                None => rows.push((status, vec![name])),
            }
        }
        page += &format!("\n## {title}\n\n{COLUMNS}");
        page.extend(rows.iter().map(|(status, names)| row(status, names)));
    }
    page += "\n## Gaps\n\n| backends | cause | forms, by example |\n| --- | --- | --- |\n";
    for ((backend, cause), forms) in gaps {
        page += &format!(
            "| {backend} | {cause} | `{}` |\n",
            forms.join("` `").replace('|', "\\|")
        );
    }
    page
}

fn row(status: &Status, names: &[&str]) -> String {
    let cells = status
        .gaps
        .map(|has_gap| match (status.oracles.is_empty(), has_gap) {
            (false, false) => "yes",
            (false, true) => "[partly](#gaps)",
            (true, true) => "[no](#gaps)",
            (true, false) => "untested",
        });
    let oracles = Vec::from_iter(status.oracles.iter().copied()).join(", ");
    format!(
        "| `{}` | {} | {oracles} |\n",
        names.join("` `"),
        cells.join(" | ")
    )
}

fn ptx_files(subfolder: &str) -> impl Iterator<Item = String> {
    let listing = crate::folder().join(subfolder).read_dir().unwrap();
    listing
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == "ptx"))
        .map(|path| fs::read_to_string(path).unwrap())
}

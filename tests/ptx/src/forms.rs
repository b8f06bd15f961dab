//! Reads the files in `forms/`.
//!
//! A line in brackets gives the kinds of the inputs `a`, `b`, `c` and `e` for the lines below,
//! and optionally how to check them. Each other line is the body of a case, and indented lines
//! continue it. `<x,y>` makes one case for each alternative, and `$1` repeats the first choice.
//! `#` starts a comment, and `#:` one that names the next case. In `FORM == EQUIVALENT` the form is
//! too new for the recording hardware, which runs the manual's definition of it instead.
//!
//! These lines hold for the rest of the file, or until repeated:
//!
//! | line | meaning |
//! | --- | --- |
//! | `.version 8.6 .target sm_90` | the module's header |
//! | `!pack 32` | so many cases may share a kernel; not for cases that test how a whole kernel is lowered |
//! | `!module TEXT` | declarations outside the kernel |
//! | `!blocks 2` | runs only so many of the 16 blocks |
//! | `!every 7` | keeps every seventh case of each line, unless `PTX_WIDE` is set |

use crate::{
    bounds::Bound,
    case::{Case, Check, Entry, Settings},
    fragments,
    inputs::Kind,
};
use std::env;

/// The newest that the recording hardware and its driver take.
const RECORDED_HEADER: &str = ".version 9.0 .target sm_90";

pub fn entries() -> Vec<Entry> {
    crate::FORMS
        .iter()
        .flat_map(|(file, text)| read(file, text))
        .collect()
}

fn read(file: &str, text: &str) -> Vec<Entry> {
    let (mut settings, mut functions, mut stride) = (Settings::default(), "", 1);
    let (mut entries, mut kinds, mut check) = (Vec::new(), Vec::new(), Check::Exact);
    let mut title = None;
    let text = text.replace("\n    ", " ");
    for line in text.lines().filter(|line| !line.is_empty()) {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        match first {
            "#:" => title = Some(rest),
            _ if line.starts_with('#') => {}
            _ if line.starts_with('[') => (kinds, check) = heading(line).expect(line),
            ".version" => settings.header = line.into(),
            "!pack" => settings.pack = rest.parse().expect(line),
            "!blocks" => settings.blocks = rest.parse().expect(line),
            "!module" => functions = rest,
            "!every" if env::var_os("PTX_WIDE").is_some() => {}
            "!every" => stride = rest.parse().expect(line),
            _ => {
                let title = title.take();
                for (text, choices) in expand(line, Vec::new()).into_iter().step_by(stride) {
                    let (form, equivalent) = text.split_once(" == ").unwrap_or((&text, ""));
                    let name = title.map_or(form.into(), |title| {
                        format!("{title} {}", choices.join(" ")).trim().into()
                    });
                    let (mut body, mut settings) = (form, settings.clone());
                    if !equivalent.is_empty() && env::var_os("PTX_RECORD").is_some() {
                        (body, settings.header) = (equivalent, RECORDED_HEADER.into());
                    }
                    let case = Case {
                        name,
                        kinds: kinds.clone(),
                        check: check.clone(),
                        optimized: true,
                        functions: functions.into(),
                        body: fragments::expand(&format!("{body};")),
                    };
                    entries.push(Entry {
                        file: file.into(),
                        settings,
                        has_equivalent: !equivalent.is_empty(),
                        case,
                    });
                }
            }
        }
    }
    entries
}

fn heading(line: &str) -> Option<(Vec<Kind>, Check)> {
    let inside = line.strip_prefix('[')?.strip_suffix(']')?;
    let (names, how) = inside.split_once("; ").unwrap_or((inside, "exact"));
    let check = match how {
        "exact" => Check::Exact,
        "any nan" => Check::AnyNan,
        _ => Check::Within(Bound::parse(how)?),
    };
    Some((
        names.split(' ').map(Kind::named).collect::<Option<_>>()?,
        check,
    ))
}

/// Each way to read a line, with the choices that make it.
fn expand(line: &str, choices: Vec<String>) -> Vec<(String, Vec<String>)> {
    let Some((before, (alternatives, after))) = line
        .split_once('<')
        .and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    else {
        return vec![(line.into(), choices)];
    };
    let choose = |choice: &str| {
        let line =
            format!("{before}{choice}{after}").replace(&format!("${}", choices.len() + 1), choice);
        expand(&line, [&choices[..], &[choice.into()]].concat())
    };
    alternatives.split(',').flat_map(choose).collect()
}

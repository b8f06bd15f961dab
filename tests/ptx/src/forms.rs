//! Reads the files in `forms/`.
//!
//! A line in brackets gives the kinds of the inputs `a`, `b`, `c` and `e` for the lines below,
//! and optionally how to check them. Each other line is the body of a case, and indented lines
//! continue it. `<x,y>` makes one case for each alternative, and `$1` repeats the first choice.
//! `#` starts a comment, and `#:` one that names the next case.
//!
//! These lines hold for the rest of the file, or until repeated:
//!
//! | line | meaning |
//! | --- | --- |
//! | `.version 8.6 .target sm_90` | the module's header |
//! | `!pack 32` | so many cases may share a kernel; not for cases that test how a whole kernel is lowered |
//! | `!module TEXT` | declarations outside the kernel |

use crate::{
    bounds::Bound,
    case::{Case, Check, Entry, Settings},
    inputs::Kind,
};

pub fn entries() -> Vec<Entry> {
    let files = crate::files("forms");
    files
        .iter()
        .flat_map(|(file, text)| read(file, text))
        .collect()
}

fn read(file: &str, text: &str) -> Vec<Entry> {
    let (mut settings, mut functions) = (Settings::default(), "");
    let text = text.replace("\n    ", " ");
    let (mut cases, mut kinds, mut check) = (Vec::new(), Vec::new(), Check::Exact);
    let mut title = None;
    for line in text.lines().filter(|line| !line.is_empty()) {
        if let Some(comment) = line.strip_prefix('#') {
            title = comment.strip_prefix(": ").map(String::from);
        } else if line.starts_with(".version") {
            settings.header = line.into();
        } else if let Some(size) = line.strip_prefix("!pack ") {
            settings.pack = size.parse().expect(line);
        } else if let Some(declarations) = line.strip_prefix("!module") {
            functions = declarations;
        } else if let Some(heading) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            let (names, how) = heading.split_once("; ").unwrap_or((heading, "exact"));
            kinds = names
                .split(' ')
                .map(|name| Kind::named(name).expect(name))
                .collect();
            check = match how {
                "exact" => Check::Exact,
                "any nan" => Check::AnyNan,
                _ => Check::Within(Bound::parse(how).expect(how)),
            };
        } else {
            let title = title.take();
            for (body, choices) in expand(line, Vec::new()) {
                let name = title.as_ref().map_or(body.clone(), |title| {
                    format!("{title} {}", choices.join(" ")).trim().into()
                });
                let case = Case {
                    name,
                    kinds: kinds.clone(),
                    check: check.clone(),
                    optimized: true,
                    functions: functions.into(),
                    body: body + ";",
                };
                cases.push(Entry {
                    file: file.into(),
                    settings: settings.clone(),
                    case,
                });
            }
        }
    }
    cases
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

//! Reads the files in `forms/`.
//!
//! A line in brackets gives the kinds of the inputs `a`, `b`, `c` and `e` for the lines below,
//! and optionally how to check them. Each other line is the body of a case, and indented lines
//! continue it. `<x,y>` makes one case for each alternative, and `$1` repeats the first choice.
//! `#` starts a comment, and `#:` one that names the next case.

use crate::{
    bounds::Bound,
    case::{Case, Check},
    inputs::Kind,
};

const FILES: [&str; 6] = [
    include_str!("../forms/integers.txt"),
    include_str!("../forms/floats.txt"),
    include_str!("../forms/conversions.txt"),
    include_str!("../forms/contraction.txt"),
    include_str!("../forms/memory.txt"),
    include_str!("../forms/threads.txt"),
];

pub fn cases() -> Vec<Case> {
    let (mut cases, mut kinds, mut check) = (Vec::new(), Vec::new(), Check::Exact);
    let mut title = None;
    for line in FILES
        .concat()
        .replace("\n    ", " ")
        .lines()
        .filter(|line| !line.is_empty())
    {
        if let Some(comment) = line.strip_prefix('#') {
            title = comment.strip_prefix(": ").map(String::from);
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
                cases.push(Case {
                    name,
                    kinds: kinds.clone(),
                    check: check.clone(),
                    optimized: true,
                    functions: String::new(),
                    body: body + ";",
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

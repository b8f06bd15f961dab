//! Puts several cases in one kernel, since starting to compile costs more than most cases do.
//! Each row of the grid's blocks runs one of them.

use crate::case::Entry;

pub fn packs(entries: impl Iterator<Item = Entry>, alone: bool) -> Vec<Vec<Entry>> {
    let mut packs: Vec<Vec<Entry>> = Vec::new();
    for entry in entries {
        let fits = |pack: &[Entry]| {
            (&pack[0].file, &pack[0].settings) == (&entry.file, &entry.settings)
                && pack[0].case.functions == entry.case.functions
                && pack.len() < entry.settings.pack
        };
        match packs.last_mut() {
            Some(pack) if !alone && fits(pack) => pack.push(entry),
            _ => packs.push(vec![entry]),
        }
    }
    packs
}

pub fn ptx(pack: &[Entry]) -> String {
    let body = match pack {
        [only] => only.case.body.clone(),
        _ => choose(pack, 0) + "chosen:",
    };
    frame(&pack[0].settings.header, &pack[0].case.functions, &body)
}

pub fn frame(header: &str, functions: &str, body: &str) -> String {
    include_str!("frame.ptx")
        .replace("// HEADER", header)
        .replace("// FUNCTIONS", functions)
        .replace("// BODY", body)
}

/// A tree of branches that leads to each case. They are numbered from `first`.
fn choose(cases: &[Entry], first: usize) -> String {
    if let [only] = cases {
        return format!("{{ {} }} bra.uni chosen;\n", only.case.body);
    }
    let (low, high) = cases.split_at(cases.len() / 2);
    let middle = first + low.len();
    format!(
        "setp.ge.u32 tp, which, {middle}; @tp bra.uni from{middle};\n{}from{middle}: {}",
        choose(low, first),
        choose(high, middle)
    )
}

//! Reads `known_failures.txt`: the cases that a backend is declared to fail.

use crate::case::Entry;

const TEXT: &str = include_str!("../known_failures.txt");

pub fn reason(backend: &str, entry: &Entry) -> Option<&'static str> {
    let mut lines = TEXT
        .lines()
        .filter(|line| !line.starts_with('#') && !line.is_empty());
    lines.find_map(|line| {
        let fields: Vec<_> = line.split(" | ").collect();
        let [on, part, reason] = fields[..].try_into().expect(line);
        (on == backend && entry.title().contains(part)).then_some(reason)
    })
}

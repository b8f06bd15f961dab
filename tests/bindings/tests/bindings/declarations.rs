//! Reads the Rust that bindgen writes.

use std::{fs, path::Path};

pub type Pairs = Vec<(String, String)>;

#[derive(Debug, PartialEq)]
pub enum Item {
    /// Its fields' names and types. A union's all start at zero.
    Record {
        is_union: bool,
        fields: Pairs,
    },
    Alias(String),
    /// A macro's or an enumerator's. The latter's name is `TYPE::NAME`.
    Constant(String),
    /// The types of the result and the parameters.
    Function(Vec<String>),
}

/// Each with its name, in order.
pub struct Declarations(pub Vec<(String, Item)>);

impl Declarations {
    pub fn in_folder(folder: &Path) -> Self {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        let functions = read("functions.rs");
        let rows = functions.lines().filter(|line| line.contains(") -> "));
        let rows: String = rows.map(|row| format!("pub fn {}\n", row.trim())).collect();
        Self::parse(&(read("types.rs") + &rows))
    }

    pub fn parse(source: &str) -> Self {
        let lines = source.lines().map(str::trim);
        let code: Vec<_> = lines.filter(|line| !line.starts_with(['#', '/'])).collect();
        let code = format!("\n{}\n", code.join("\n")).replace("::std::os::raw::", "");
        let (mut items, mut owner) = (Vec::new(), "");
        for (start, _) in code.match_indices('\n') {
            let rest = &code[start + 1..];
            let words: Vec<_> = rest.splitn(4, [' ', ':', '(', '\n']).collect();
            let between = |open, close| {
                let text = rest.split_once(open).unwrap().1;
                text.split_once(close).unwrap().0.trim()
            };
            items.push(match words[..] {
                ["impl", name, ..] => {
                    owner = name;
                    continue;
                }
                ["pub", "const", name, _] => match between("=", ";").strip_prefix("Self(") {
                    Some(value) => (
                        format!("{owner}::{name}"),
                        Item::Constant(value.replace(')', "")),
                    ),
                    None => (name.into(), Item::Constant(between("=", ";").into())),
                },
                ["pub", "struct", name, tail] if tail.starts_with("pub ") => {
                    (name.into(), Item::Alias(between("(pub ", ")").into()))
                }
                ["pub", kind @ ("struct" | "union"), name, _] => {
                    let (is_union, fields) = (kind == "union", pairs(between("{", "}")));
                    (name.into(), Item::Record { is_union, fields })
                }
                ["pub", "type", name, _] => (name.into(), Item::Alias(between("=", ";").into())),
                ["pub", "use", "self", _] => (
                    between(" as ", ";").into(),
                    Item::Alias(between("::", " as ").into()),
                ),
                ["pub", "fn", name, _]
                    if !name.starts_with("new_") && between(")", "\n").ends_with(';') =>
                {
                    (name.into(), Item::Function(signature(between("(", ";"))))
                }
                _ => continue,
            });
        }
        Self(items)
    }

    pub fn get(&self, name: &str) -> Option<&Item> {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, item)| item)
    }
}

/// The types of the result and the parameters, from what follows a function's opening parenthesis.
pub fn signature(text: &str) -> Vec<String> {
    let (parameters, result) = text.rsplit_once(')').unwrap();
    let parameters = pairs(parameters).into_iter().map(|(_, ty)| ty);
    [result.replace("-> ", "").trim().into()]
        .into_iter()
        .chain(parameters)
        .collect()
}

fn pairs(list: &str) -> Pairs {
    // The commas in a callback's type do not count.
    let mut depth = 0;
    let entries = list.replace("->", "=");
    let entries = entries.split(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    });
    entries
        .filter_map(|entry| entry.split_once(": "))
        .map(|(name, ty)| {
            (
                name.trim().replace("pub ", ""),
                ty.trim().replace('=', "->"),
            )
        })
        .collect()
}

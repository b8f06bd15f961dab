//! Makes the structurer's statements valid: replaces stand-ins, and passes each value that is
//! used after its statement has ended out through results.

use crate::ir::*;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

pub fn repair(function: &mut Function, aliases: &FxHashMap<Value, Value>) {
    let mut survey = Survey {
        aliases: aliases.clone(),
        scopes: vec![Scope::default()],
        homes: SecondaryMap::new(),
    };
    survey.list(&mut function.body, 0);
    let mut exporter = Exporter {
        values: &mut function.values,
        scopes: survey.scopes.into_iter(),
        renamed: SecondaryMap::new(),
    };
    exporter.list(&mut function.body);
}

/// A list of statements. Both walks meet them in the same order.
#[derive(Default)]
struct Scope {
    parent: usize,
    ended: bool,
    exports: Vec<Value>,
}

struct Survey {
    aliases: FxHashMap<Value, Value>,
    scopes: Vec<Scope>,
    /// The outermost scope that each value has reached so far.
    homes: SecondaryMap<Value, usize>,
}

impl Survey {
    fn uses<'a>(&mut self, values: impl IntoIterator<Item = &'a mut Value>) {
        for value in values {
            let mut chain = Vec::new();
            while let Some(&actual) = self.aliases.get(value) {
                chain.push(std::mem::replace(value, actual));
            }
            self.aliases
                .extend(chain.into_iter().map(|alias| (alias, *value)));
            while let scope @ Scope { ended: true, .. } = &mut self.scopes[self.homes[*value]] {
                scope.exports.push(*value);
                self.homes[*value] = scope.parent;
            }
        }
    }

    fn nested<'a>(
        &mut self,
        parent: usize,
        params: &[Value],
        body: &mut [Statement],
        last_uses: impl IntoIterator<Item = &'a mut Value>,
    ) {
        let scope = self.scopes.len();
        self.scopes.push(Scope {
            parent,
            ..Scope::default()
        });
        params.iter().for_each(|&param| self.homes[param] = scope);
        self.list(body, scope);
        self.uses(last_uses);
        self.scopes[scope].ended = true;
    }

    fn list(&mut self, statements: &mut [Statement], scope: usize) {
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => self.uses(&mut instruction.args),
                Statement::If(branch) => {
                    self.uses([&mut branch.condition]);
                    for Arm { body, yields } in [&mut branch.then, &mut branch.otherwise] {
                        self.nested(scope, &[], body, yields);
                    }
                }
                Statement::Loop(repeated) => {
                    let Loop {
                        initial,
                        params,
                        body,
                        repeat,
                        next,
                        yields,
                        ..
                    } = &mut **repeated;
                    self.uses(initial);
                    self.nested(
                        scope,
                        params,
                        body,
                        next.iter_mut().chain(yields).chain([repeat]),
                    );
                }
            }
            statement
                .results()
                .iter()
                .for_each(|&result| self.homes[result] = scope);
        }
    }
}

struct Exporter<'a> {
    values: &'a mut PrimaryMap<Value, ValueData>,
    scopes: std::vec::IntoIter<Scope>,
    renamed: SecondaryMap<Value, Option<Value>>,
}

impl Exporter<'_> {
    fn rename<'a>(&self, values: impl IntoIterator<Item = &'a mut Value>) {
        values
            .into_iter()
            .for_each(|value| *value = self.renamed[*value].unwrap_or(*value));
    }

    /// Adds `value` to a statement's yields and results.
    fn export(&mut self, value: Value, yields: &mut Vec<Value>, results: &mut Vec<Value>) {
        let result = self.values.push(self.values[value]);
        yields.push(self.renamed[value].replace(result).unwrap_or(value));
        results.push(result);
    }

    /// Gives the values that the list must export.
    fn list(&mut self, statements: &mut [Statement]) -> Vec<Value> {
        let exports = self.scopes.next().unwrap_or_default().exports;
        for statement in statements {
            match statement {
                Statement::Instruction(instruction) => self.rename(&mut instruction.args),
                Statement::If(branch) => {
                    let If {
                        condition,
                        then,
                        otherwise,
                        results,
                    } = &mut **branch;
                    self.rename([condition]);
                    let mut arms = [then, otherwise];
                    let exports = arms.each_mut().map(|arm| {
                        let exports = self.list(&mut arm.body);
                        self.rename(&mut arm.yields);
                        exports
                    });
                    for (side, exports) in exports.into_iter().enumerate() {
                        for value in exports {
                            self.export(value, &mut arms[side].yields, results);
                            let undefined = ValueData {
                                source: Source::Undefined,
                                ..self.values[value]
                            };
                            arms[1 - side].yields.push(self.values.push(undefined));
                        }
                    }
                }
                Statement::Loop(repeated) => {
                    let Loop {
                        initial,
                        body,
                        repeat,
                        next,
                        yields,
                        results,
                        ..
                    } = &mut **repeated;
                    self.rename(initial);
                    let exports = self.list(body);
                    self.rename(next.iter_mut().chain(yields.iter_mut()).chain([repeat]));
                    exports
                        .into_iter()
                        .for_each(|value| self.export(value, yields, results));
                }
            }
        }
        exports
    }
}

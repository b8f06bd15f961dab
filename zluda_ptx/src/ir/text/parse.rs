use super::op_names::parse_op;
use crate::ir::*;
use std::{
    collections::HashMap,
    mem::{replace, take},
    str::FromStr,
};

/// Parses and verifies.
impl FromStr for Function {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = |line| {
            let code = str::split(line, '#').next().unwrap_or_default();
            code.split([' ', '\t', ','])
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
        };
        let lines: Vec<_> = text.lines().map(words).collect();
        let mut parser = Parser {
            lines: &lines,
            read: 0,
            names: HashMap::new(),
            function: Function::default(),
        };
        let body = parser.body().filter(|body| body.end.is_empty());
        let body = body.ok_or_else(|| format!("line {}: not valid IR", parser.read))?;
        parser.function.body = body.arm.body;
        parser.function.verify()?;
        Ok(parser.function)
    }
}

struct Parser<'a> {
    lines: &'a [Vec<&'a str>],
    read: usize,
    names: HashMap<&'a str, Value>,
    function: Function,
}

#[derive(Default)]
struct Body<'a> {
    arm: Arm,
    repeat: Vec<Value>,
    /// The closing line; empty at the end of the text.
    end: &'a [&'a str],
}

impl<'a> Parser<'a> {
    fn body(&mut self) -> Option<Body<'a>> {
        let mut body = Body::default();
        while let Some(line) = self.lines.get(self.read) {
            self.read += 1;
            match &line[..] {
                [] => {}
                ["}", ..] => return Some(Body { end: line, ..body }),
                ["yield", values @ ..] => body.arm.yields = self.operands(values)?,
                ["repeat", values @ ..] => body.repeat = self.operands(values)?,
                ["callee", "{"] => {
                    let (kernel, names) = (take(&mut self.function), take(&mut self.names));
                    self.function.body = self.body().filter(|body| body.end == ["}"])?.arm.body;
                    self.function.memory = kernel.memory;
                    let callee = replace(&mut self.function, kernel);
                    self.function.callees.push(callee);
                    self.names = names;
                }
                ["memory", param, local, shared] => {
                    let size = |word: &str, key| word.strip_prefix(key)?.parse().ok();
                    self.function.memory = MemorySizes {
                        param: size(param, "param=")?,
                        local: size(local, "local=")?,
                        shared: size(shared, "shared=")?,
                    };
                }
                words => body.arm.body.push(self.statement(words)?),
            }
        }
        Some(body)
    }

    fn statement(&mut self, words: &'a [&'a str]) -> Option<Statement> {
        let declared = words.iter().take_while(|word| word.contains(':')).count();
        let rest = if declared == 0 {
            words
        } else {
            words[declared..].strip_prefix(&["="])?
        };
        let results: Vec<_> = words[..declared]
            .iter()
            .map(|word| self.declare(word))
            .collect::<Option<_>>()?;
        Some(match rest {
            ["if", condition, "{"] => {
                let condition = self.operand(condition)?;
                let then = self.body()?;
                let otherwise = match then.end {
                    ["}", "else", "{"] => self.body().filter(|body| body.end == ["}"])?.arm,
                    ["}"] => Arm::default(),
                    _ => return None,
                };
                Statement::If(Box::new(If {
                    condition,
                    then: then.arm,
                    otherwise,
                    results,
                }))
            }
            ["loop", carried @ .., "{"] => {
                let (mut params, mut initial) = (Vec::new(), Vec::new());
                for param in carried.chunks(3) {
                    let [name, "=", value] = param else {
                        return None;
                    };
                    initial.push(self.operand(value)?);
                    params.push(self.declare(name)?);
                }
                let Body {
                    arm: Arm { body, yields },
                    repeat,
                    ..
                } = self.body().filter(|body| body.end == ["}"])?;
                let (&repeat, next) = repeat.split_first()?;
                Statement::Loop(Box::new(Loop {
                    initial,
                    params,
                    body,
                    repeat,
                    next: next.to_vec(),
                    yields,
                    results,
                }))
            }
            [op, args @ ..] => Statement::Instruction(Instruction {
                op: parse_op(op)?,
                args: self.operands(args)?.into(),
                results: results.into(),
            }),
            [] => return None,
        })
    }

    fn declare(&mut self, word: &'a str) -> Option<Value> {
        let (name, ty) = word.split_once(':')?;
        let value = self.function.values.push(ValueData {
            ty: ty.parse().ok()?,
            source: Source::Computed,
        });
        self.names.insert(name, value);
        Some(value)
    }

    fn operands(&mut self, words: &[&str]) -> Option<Vec<Value>> {
        words.iter().map(|word| self.operand(word)).collect()
    }

    fn operand(&mut self, word: &str) -> Option<Value> {
        let Some((literal, ty)) = word.split_once(':') else {
            return self.names.get(word).copied();
        };
        let ty: Type = ty.parse().ok()?;
        let source = match (literal.strip_prefix("0x"), ty) {
            _ if literal == "undefined" => Source::Undefined,
            (Some(digits), _) => {
                Source::Constant(u64::from_str_radix(digits, 16).ok()? & ty.mask())
            }
            (None, Type::F32) => Source::Constant(literal.parse::<f32>().ok()?.to_bits().into()),
            (None, Type::F64) => Source::Constant(literal.parse::<f64>().ok()?.to_bits()),
            (None, _) => Source::Constant(literal.parse::<i128>().ok()? as u64 & ty.mask()),
        };
        Some(self.function.values.push(ValueData { ty, source }))
    }
}

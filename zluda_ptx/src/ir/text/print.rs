use crate::ir::*;
use std::fmt;

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MemorySizes {
            param,
            local,
            shared,
        } = self.memory;
        writeln!(f, "memory param={param} local={local} shared={shared}")?;
        self.print(f, &self.body, "")?;
        for callee in &self.callees {
            writeln!(f, "callee {{")?;
            callee.print(f, &callee.body, "    ")?;
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}

impl Function {
    fn print(&self, f: &mut fmt::Formatter<'_>, body: &[Statement], indent: &str) -> fmt::Result {
        let inner = format!("{indent}    ");
        let yields = |f: &mut fmt::Formatter<'_>, values: &[Value]| match values {
            [] => Ok(()),
            _ => writeln!(f, "{inner}yield{}", self.operands(values)),
        };
        for statement in body {
            f.write_str(indent)?;
            if !statement.results().is_empty() {
                let results: Vec<_> = statement
                    .results()
                    .iter()
                    .map(|&v| self.declaration(v))
                    .collect();
                write!(f, "{} = ", results.join(", "))?;
            }
            match statement {
                Statement::Instruction(Instruction { op, args, .. }) => {
                    writeln!(f, "{op}{}", self.operands(args))?;
                    continue;
                }
                Statement::If(branch) => {
                    writeln!(f, "if{} {{", self.operands(&[branch.condition]))?;
                    self.print(f, &branch.then.body, &inner)?;
                    yields(f, &branch.then.yields)?;
                    if !branch.otherwise.body.is_empty() || !branch.results.is_empty() {
                        writeln!(f, "{indent}}} else {{")?;
                        self.print(f, &branch.otherwise.body, &inner)?;
                        yields(f, &branch.otherwise.yields)?;
                    }
                }
                Statement::Loop(repeated) => {
                    let param = |(&param, &initial)| {
                        format!(
                            " {} ={}",
                            self.declaration(param),
                            self.operands(&[initial])
                        )
                    };
                    let params: Vec<_> = repeated
                        .params
                        .iter()
                        .zip(&repeated.initial)
                        .map(param)
                        .collect();
                    writeln!(f, "loop{} {{", params.join(","))?;
                    self.print(f, &repeated.body, &inner)?;
                    let again = [&[repeated.repeat], &repeated.next[..]].concat();
                    writeln!(f, "{inner}repeat{}", self.operands(&again))?;
                    yields(f, &repeated.yields)?;
                }
            }
            writeln!(f, "{indent}}}")?;
        }
        Ok(())
    }

    fn declaration(&self, value: Value) -> String {
        format!("{value}:{}", self.ty(value))
    }

    /// Each operand follows a space.
    fn operands(&self, values: &[Value]) -> String {
        let operand = |&value: &Value| match (self.values[value].source, self.ty(value)) {
            (Source::Computed, _) => format!(" {value}"),
            (Source::Undefined, ty) => format!(" undefined:{ty}"),
            (Source::Constant(bits), ty) if bits < 0x1_0000 && !ty.is_float() => {
                format!(" {bits}:{ty}")
            }
            (Source::Constant(bits), ty) => format!(" {bits:#x}:{ty}"),
        };
        values.iter().map(operand).collect::<Vec<_>>().join(",")
    }
}

//! Calls in words, as calls.txt has them.

use super::log::{Call, Log};
use crate::output::{duration, one_line};
use cuda_types::CUresult;
use std::{
    borrow::Cow,
    fmt::{self, Display},
    io::{self, Write},
};
use zluda_trace::{Folder, Kernel, Launch, Value};

const NO_RETURN: &str = "never returned";

pub struct Description<'a> {
    pub call: &'a Call,
    pub log: &'a Log,
    /// The function and its arguments, on one line.
    pub text: String,
    pub result: Cow<'static, str>,
}

impl<'a> Description<'a> {
    pub fn of(call: &'a Call, log: &'a Log) -> Self {
        let named = (0..).zip(call.function.parameters.iter().zip(&call.arguments));
        let arguments = named.map(|(position, (name, value))| {
            match call.pointees.iter().find(|it| it.0 == position) {
                Some((_, pointee)) => format!("*{name}={}", Shown(pointee)),
                None => format!("{name}={}", Shown(value)),
            }
        });
        let mut text = format!("{}({})", call.function.symbol, listed(arguments));
        if let Some(launch) = &call.launch
            && let Some(kernel) = log.kernels.get(&launch.kernel)
        {
            let arguments = listed(kernel_arguments(kernel, launch));
            text += &format!(" [launch {}: {}({arguments})]", launch.launch, kernel.name);
        }
        for &unit in &call.saved_ptx {
            text += &format!(" [{}]", Folder::ptx_path(unit));
        }
        let name = |(_, result)| zluda_loader::result_name(CUresult(result));
        Self {
            call,
            log,
            text: one_line(text),
            result: call.end.map_or(NO_RETURN.into(), name),
        }
    }

    pub fn nanoseconds(&self) -> u64 {
        (self.call.end).map_or(0, |(end, _)| end.saturating_sub(self.call.start))
    }

    pub fn write(&self, file: &mut impl Write) -> io::Result<()> {
        let seconds = self.call.start.saturating_sub(self.log.origin.unwrap_or(0)) as f64 / 1e9;
        let (thread, taken) = (self.call.thread, duration(self.nanoseconds()));
        writeln!(
            file,
            "{seconds:11.6} {thread:7} {taken:>8} {} = {}",
            self.text, self.result
        )
    }
}

pub fn write_heading(file: &mut impl Write, log: &Log) -> io::Result<()> {
    let (id, command) = (log.process.id, one_line(log.process.command.join(" ")));
    writeln!(file, "# process {id}: {command}")?;
    writeln!(file, "# driver: {}", one_line(&log.process.driver))?;
    writeln!(file, "#   seconds  thread     took call")
}

/// The driver knows only their sizes, so those that fit a register are shown as hexadecimal numbers.
fn kernel_arguments<'a>(
    kernel: &'a Kernel,
    launch: &'a Launch,
) -> impl Iterator<Item = String> + 'a {
    kernel.parameters.iter().map(|&(offset, size)| {
        let bytes = launch
            .arguments
            .iter()
            .skip(offset as usize)
            .take(size as usize);
        match size {
            ..=8 => format!(
                "{:#x}",
                bytes.rfold(0, |word, &byte| word << 8 | u64::from(byte))
            ),
            _ => Shown(&Value::Bytes(bytes.copied().collect())).to_string(),
        }
    })
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

struct Shown<'a>(&'a Value);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Value::Unsigned(number) => write!(f, "{number}"),
            Value::Signed(number) => write!(f, "{number}"),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Address(0) => write!(f, "NULL"),
            Value::Address(address) => write!(f, "{address:#x}"),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::Name(name) => write!(f, "{name}"),
            Value::Bytes(bytes) => {
                write!(f, "<")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
                write!(f, ">")
            }
            Value::List(items) => write!(
                f,
                "[{}]",
                listed(items.iter().map(|it| Shown(it).to_string()))
            ),
            Value::Fields(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, it)| format!("{name}={}", Shown(it)));
                write!(f, "{{{}}}", listed(fields))
            }
        }
    }
}

//! The time spent in each function and each kernel, and the calls that failed.

use super::{calls::Description, log::Log};
use crate::output::{Report, demangled, duration, one_line, short_name};
use cuda_types::CUresult;
use serde::Serialize;
use std::{cmp::Reverse, collections::BTreeMap, fmt};

/// How many rows of each table follow a program's own output.
const SHORT_TABLE: usize = 10;

#[derive(Default)]
pub struct Totals {
    /// The number of calls and their time.
    functions: BTreeMap<String, (u64, u64)>,
    kernels: BTreeMap<String, KernelTotals>,
    failures: Vec<Failure>,
}

#[derive(Default)]
struct KernelTotals {
    launches: u64,
    /// The number of launches that were timed, and their time.
    timed: (u64, u64),
    /// The same for those that came after one that was not, which stand for the others best.
    sampled: (u64, u64),
    has_untimed: bool,
}

#[derive(Serialize)]
pub struct Summary {
    functions: Vec<FunctionTime>,
    kernels: Vec<KernelTime>,
    /// In the order in which each first came.
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct FunctionTime {
    name: String,
    calls: u64,
    nanoseconds: u64,
}

#[derive(Serialize)]
struct KernelTime {
    name: String,
    demangled: String,
    launches: u64,
    timed_launches: u64,
    /// For all launches, so an estimate unless all were timed.
    nanoseconds: Option<u64>,
}

#[derive(Serialize)]
struct Failure {
    function: String,
    result: String,
    count: u64,
    first: String,
}

impl Totals {
    pub fn add_call(&mut self, description: &Description) {
        let symbol = &*description.call.function.symbol;
        add(
            self.functions.entry(symbol.into()).or_default(),
            description.nanoseconds(),
        );
        let result = description.call.end.map(|(_, result)| CUresult(result));
        // NVIDIA's runtime asks for tables that it can do without, and tidies up after the driver has gone.
        let is_routine = matches!(
            result,
            Some(CUresult::SUCCESS | CUresult::NOT_READY | CUresult::DEINITIALIZED)
        ) || (symbol == "cuGetExportTable" && result.is_some());
        if is_routine {
            return;
        }
        let mut failures = self.failures.iter_mut();
        match failures.find(|it| it.function == symbol && it.result == description.result) {
            Some(failure) => failure.count += 1,
            None => self.failures.push(Failure {
                function: symbol.into(),
                result: description.result.to_string(),
                count: 1,
                first: description.text.clone(),
            }),
        }
    }

    pub fn add_kernels(&mut self, log: &Log) {
        for launch in log.launches.values() {
            let name = log.kernels.get(&launch.kernel).map(|it| it.name.clone());
            let totals = self.kernels.entry(name.unwrap_or_default()).or_default();
            totals.launches += 1;
            totals.has_untimed |= launch.timing.is_none();
            if let Some(timing) = launch.timing {
                add(&mut totals.timed, timing.duration);
                if totals.has_untimed {
                    add(&mut totals.sampled, timing.duration);
                }
            }
        }
    }

    pub fn summary(self) -> Summary {
        let functions = self.functions.into_iter();
        let functions = functions.map(|(name, (calls, nanoseconds))| FunctionTime {
            name,
            calls,
            nanoseconds,
        });
        let kernels = self.kernels.into_iter().map(|(name, totals)| KernelTime {
            demangled: demangled(&name),
            name,
            launches: totals.launches,
            timed_launches: totals.timed.0,
            nanoseconds: totals.estimate(),
        });
        let mut summary = Summary {
            functions: functions.collect(),
            kernels: kernels.collect(),
            failures: self.failures,
        };
        summary.functions.sort_by_key(|it| Reverse(it.nanoseconds));
        summary
            .kernels
            .sort_by_key(|it| Reverse((it.nanoseconds, it.launches)));
        summary
    }
}

fn add((count, sum): &mut (u64, u64), nanoseconds: u64) {
    *count += 1;
    *sum = sum.saturating_add(nanoseconds);
}

impl KernelTotals {
    fn estimate(&self) -> Option<u64> {
        let mean = |(count, sum): (u64, u64)| sum.checked_div(count);
        let untimed = self.launches - self.timed.0;
        let each = mean(self.sampled).or(mean(self.timed))?;
        Some(self.timed.1.saturating_add(each.saturating_mul(untimed)))
    }
}

impl Summary {
    pub fn shortened(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.write(f, SHORT_TABLE))
    }

    fn write(&self, f: &mut fmt::Formatter, rows: usize) -> fmt::Result {
        let mut row = |cells: [&dyn fmt::Display; 4]| {
            writeln!(
                f,
                "{:>10} {:>10} {:>10}  {}",
                cells[0], cells[1], cells[2], cells[3]
            )
        };
        row([&"calls", &"time", &"each", &"function"])?;
        for FunctionTime {
            name,
            calls,
            nanoseconds,
        } in self.functions.iter().take(rows)
        {
            row([
                calls,
                &duration(*nanoseconds),
                &duration(nanoseconds / calls),
                &one_line(name),
            ])?;
        }
        if !self.kernels.is_empty() {
            row([&"\n  launches", &"time", &"each", &"kernel"])?;
        }
        for kernel in self.kernels.iter().take(rows) {
            let mark = if kernel.timed_launches < kernel.launches {
                "~"
            } else {
                ""
            };
            let [time, each] = [1, kernel.launches].map(|divisor| match kernel.nanoseconds {
                Some(total) => format!("{mark}{}", duration(total / divisor)),
                None => "-".into(),
            });
            row([&kernel.launches, &time, &each, &short_name(&kernel.name)])?;
        }
        if !self.failures.is_empty() {
            writeln!(f, "\n    failed  first such call")?;
        }
        for Failure {
            count,
            first,
            result,
            ..
        } in self.failures.iter().take(rows)
        {
            writeln!(f, "{count:>10}  {first} = {result}")?;
        }
        Ok(())
    }
}

impl Report for Summary {}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, usize::MAX)
    }
}

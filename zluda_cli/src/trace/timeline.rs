//! timeline.json, in the Trace Event format that Perfetto and Chrome open.

use super::{calls::Description, log::Log};
use crate::output::demangled;
use anyhow::Result;
use cuda_types::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
use serde::Serialize;
use serde_json::json;
use std::{
    collections::{HashMap, hash_map::Entry},
    io::Write,
};
use zluda_trace::Process;

/// Streams are shown as threads, with IDs above those that Linux gives.
const FIRST_STREAM_TRACK: u32 = 1 << 23;

pub struct Timeline<File> {
    file: File,
    separator: &'static str,
}

/// Times are in microseconds.
#[derive(Serialize)]
struct Slice<'a, Details> {
    ph: &'static str,
    cat: &'static str,
    name: &'a str,
    pid: u32,
    tid: u32,
    ts: f64,
    dur: f64,
    args: Details,
}

#[derive(Serialize)]
struct CallDetails<'a> {
    call: &'a str,
    result: &'a str,
}

impl<File: Write> Timeline<File> {
    pub fn new(mut file: File) -> Result<Self> {
        write!(file, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        Ok(Self {
            file,
            separator: "",
        })
    }

    pub fn finish(mut self) -> Result<()> {
        writeln!(self.file, "\n]}}")?;
        Ok(self.file.flush()?)
    }

    fn add(&mut self, event: impl Serialize) -> Result<()> {
        writeln!(self.file, "{}", std::mem::replace(&mut self.separator, ","))?;
        Ok(serde_json::to_writer(&mut self.file, &event)?)
    }

    fn add_name(&mut self, kind: &str, process: u32, track: u32, name: &str) -> Result<()> {
        self.add(
            json!({"ph": "M", "name": kind, "pid": process, "tid": track, "args": {"name": name}}),
        )
    }

    pub fn add_process(&mut self, process: &Process) -> Result<()> {
        self.add_name(
            "process_name",
            process.id,
            process.id,
            &process.command.join(" "),
        )
    }

    pub fn add_call(&mut self, description: &Description) -> Result<()> {
        let Description {
            call,
            log,
            text,
            result,
        } = description;
        self.add(Slice {
            ph: if call.end.is_some() { "X" } else { "B" },
            cat: "call",
            name: &call.function.symbol,
            pid: log.process.id,
            tid: call.thread,
            ts: call.start as f64 / 1e3,
            dur: description.nanoseconds() as f64 / 1e3,
            args: CallDetails { call: text, result },
        })
    }

    pub fn add_kernels(&mut self, log: &Log) -> Result<()> {
        let timed = || {
            log.launches
                .iter()
                .filter_map(|(number, it)| Some((number, it, it.timing?)))
        };
        // Each device's clock is set as early as leaves no kernel starting before its launch.
        let mut origins = HashMap::new();
        for (.., timing) in timed() {
            let origin = origins.entry(timing.clock).or_insert(i64::MIN);
            *origin = (*origin).max((timing.submitted as i64).saturating_sub(timing.start));
        }
        let names: HashMap<_, _> = (log.kernels.iter())
            .map(|(id, it)| (id, demangled(&it.name)))
            .collect();
        let (pid, mut tracks) = (log.process.id, HashMap::new());
        for (number, launch, timing) in timed() {
            let stream = match launch.stream as usize {
                CU_STREAM_LEGACY => "default stream".into(),
                CU_STREAM_PER_THREAD => format!("stream of thread {}", launch.thread),
                handle => format!("stream {handle:#x}"),
            };
            let next_track = FIRST_STREAM_TRACK + tracks.len() as u32;
            let (tid, free_from) = match tracks.entry((timing.clock, stream)) {
                Entry::Occupied(track) => track.into_mut(),
                Entry::Vacant(track) => {
                    self.add_name("thread_name", pid, next_track, &track.key().1)?;
                    track.insert((next_track, 0))
                }
            };
            // Rounding must not make two slices of a stream overlap.
            let start = origins[&timing.clock]
                .saturating_add(timing.start)
                .max(*free_from);
            *free_from = start
                .saturating_add_unsigned(timing.duration)
                .saturating_add(1);
            let shape = launch.shape;
            self.add(Slice {
                ph: "X",
                cat: "kernel",
                name: names.get(&launch.kernel).map_or("", |name| name),
                pid,
                tid: *tid,
                ts: start as f64 / 1e3,
                dur: timing.duration as f64 / 1e3,
                args: json!({"launch": number, "grid": shape.grid, "block": shape.block, "shared": shape.shared_size}),
            })?;
        }
        Ok(())
    }
}

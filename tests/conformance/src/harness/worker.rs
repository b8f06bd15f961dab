//! A child process that reads names of cases, runs them, and ends each one's output with a verdict.

use super::{Case, Need, api::*, checks::*, fixtures::device_name};
use std::{
    env,
    io::{self, BufRead, BufReader, PipeReader, Write},
    process::{Child, Command, Stdio},
    thread,
};

pub const LIBRARY_VARIABLE: &str = "CONFORMANCE_WORKER_LIBRARY";
/// Asks for the number of devices, whether the first two are peers, and the first one's name.
pub const DESCRIBE: &str = "describe:";

const PASSED: &str = "verdict: passed\n";
const FAILED: &str = "verdict: failed\n";
pub const SECONDS_PER_CASE: u32 = 60;

pub struct Worker {
    child: Child,
    output: BufReader<PipeReader>,
}

impl Worker {
    pub fn start(library: &str, environment: &[(&str, String)]) -> Result<Self, String> {
        let start = || {
            let (output, writer) = io::pipe()?;
            let mut command = Command::new(env::current_exe()?);
            command
                .env(LIBRARY_VARIABLE, library)
                .envs(environment.iter().cloned());
            let child = command
                .stdin(Stdio::piped())
                .stdout(writer.try_clone()?)
                .stderr(writer)
                .spawn()?;
            Ok(Self {
                child,
                output: BufReader::new(output),
            })
        };
        start().map_err(|error: io::Error| format!("cannot start a worker: {error}"))
    }

    /// Either way, gives what the worker printed.
    pub fn run(&mut self, request: &str) -> Result<String, String> {
        if let Some(requests) = &mut self.child.stdin {
            // A worker that has died shows as the end of its output.
            let _ = writeln!(requests, "{request}");
        }
        let mut bytes = Vec::new();
        while self
            .output
            .read_until(b'\n', &mut bytes)
            .is_ok_and(|length| length > 0)
        {
            let text = |verdict: &str| {
                Some(String::from_utf8_lossy(bytes.strip_suffix(verdict.as_bytes())?).into())
            };
            if let Some(verdict) = text(PASSED).map(Ok).or(text(FAILED).map(Err)) {
                return verdict;
            }
        }
        let end = self
            .finish()
            .err()
            .unwrap_or("the worker ended early".into());
        Err(format!("{}{end}", String::from_utf8_lossy(&bytes)))
    }

    /// Lets the process exit, which it has to do cleanly.
    pub fn finish(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| error.to_string())?;
        if status.success() {
            Ok(())
        } else {
            Err(format!("the worker ended with {status}"))
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

pub fn serve() {
    for request in io::stdin().lines().map_while(Result::ok) {
        set_deadline(SECONDS_PER_CASE);
        let run = move || match crate::cases::all().find(|case| case.name() == request) {
            Some(case) => run(case),
            None => describe(),
        };
        let finished = thread::spawn(run).join().is_ok();
        set_deadline(0);
        print!(
            "{}",
            if take_mismatches() == 0 && finished {
                PASSED
            } else {
                FAILED
            }
        );
    }
    set_deadline(SECONDS_PER_CASE);
}

pub fn set_deadline(seconds: u32) {
    // SAFETY: the signal's default action ends the process, as intended.
    unsafe { libc::alarm(seconds) };
}

fn run(case: &Case) {
    if case.has(Need::no_context) && !case.has(Need::unstarted) {
        ok(cuInit(0));
    } else if !case.has(Need::unstarted) {
        start_with_context();
    }
    (case.body)();
}

pub fn start_with_context() {
    ok(cuInit(0));
    ok(cuCtxSetCurrent(get(|context| {
        cuDevicePrimaryCtxRetain(context, 0)
    })));
}

fn describe() {
    ok(cuInit(0));
    let count = get::<i32>(cuDeviceGetCount);
    let are_peers = count > 1 && get::<i32>(|can| cuDeviceCanAccessPeer(can, 0, 1)) == 1;
    println!("{DESCRIBE}{count} {are_peers} {}", device_name(0));
}

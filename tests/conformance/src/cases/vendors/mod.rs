//! What the HIP and Level Zero backends make of their runtimes: calls, messages and failures.

pub mod hip;
pub mod level_zero;
pub mod memory;
pub mod queues;

use super::*;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, ffi::CStr, fs};

const KERNELS: &str = include_str!("kernels.ptx");

fn special_kernel(name: &CStr) -> CUfunction {
    function(module_of(KERNELS), name)
}

fn set_variable(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: no other thread of the worker reads the environment now.
    unsafe { env::set_var(name, value) };
}

fn start() {
    ok(cuInit(0));
    use_device(0);
}

fn use_device(ordinal: CUdevice) {
    let context = get(|context| cuDevicePrimaryCtxRetain(context, ordinal));
    ok(cuCtxSetCurrent(context));
}

/// The runtime's functions that an action calls, in order. The backend's log has to be at `trace`.
fn calls_of(action: impl FnOnce()) -> Vec<String> {
    let log = stderr_of(action);
    let calls = log.lines().filter_map(|line| line.split_once("::sys: "));
    calls.map(|(_, name)| name.to_owned()).collect()
}

fn count(calls: &[String], name: &str) -> usize {
    calls.iter().filter(|call| *call == name).count()
}

/// Checks that an action prints one line, with all of some words in it.
#[track_caller]
fn says(words: &[&str], action: impl FnOnce()) {
    let output = stderr_of(action);
    is(output.lines().count(), 1);
    for word in words {
        is((word, output.contains(word)), (word, true));
    }
}

#[track_caller]
fn cannot_start(words: &[&str]) {
    says(words, || is(cuInit(0), E::NO_DEVICE));
}

/// Checks that a forked process ends with status 0. If the action returns, no exit handler runs.
#[track_caller]
fn succeeds_in_a_child(action: impl FnOnce() -> bool) {
    // SAFETY: the worker's other thread holds no lock that the child needs.
    let status = unsafe {
        let (child, mut status) = (libc::fork(), 0);
        if child == 0 {
            libc::alarm(60);
            libc::_exit((!action()).into());
        }
        libc::waitpid(child, &mut status, 0);
        status
    };
    is(status, 0);
}

/// A folder with a library in its `lib`, removed on drop.
struct Installation(PathBuf);

impl Installation {
    fn of(name: &str, source: &str, options: &[String]) -> Self {
        let root = env::temp_dir().join(format!("conformance-{}", std::process::id()));
        fs::create_dir_all(root.join("lib")).unwrap();
        let mut compiler = Command::new("cc")
            .args(["-shared", "-fPIC", "-x", "c", "-", "-x", "none", "-o"])
            .arg(root.join("lib").join(name))
            .arg(format!("-Wl,-soname,{name}"))
            .args(options)
            .env_remove("LD_PRELOAD")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let input = compiler.stdin.take();
        input.unwrap().write_all(source.as_bytes()).unwrap();
        assert!(compiler.wait().unwrap().success());
        Self(root)
    }

    /// Loads the library as a program that links it would have.
    fn load(&self, name: &str) -> &'static libloading::Library {
        // SAFETY: our own libraries have no initialisers, and it is never unloaded.
        let library = unsafe { libloading::Library::new(self.0.join("lib").join(name)) };
        Box::leak(Box::new(library.unwrap()))
    }
}

impl Drop for Installation {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

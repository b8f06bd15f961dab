//! Runs a program as a child that behaves, for signals and the exit status, as if it were us.

use std::{
    io, mem,
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, ExitCode, ExitStatus},
    ptr,
};

const PASSED_ON: [i32; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGABRT,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGTERM,
];

/// No other thread may exist.
pub fn run(mut command: Command) -> io::Result<ExitStatus> {
    // SAFETY: the sets are plain data, and the child calls only what is safe after `fork`.
    unsafe {
        let [mut awaited, mut usual] = [mem::zeroed(); 2];
        libc::sigemptyset(&mut awaited);
        for signal in PASSED_ON.into_iter().chain([libc::SIGCHLD]) {
            libc::sigaddset(&mut awaited, signal);
        }
        // If it were ignored, the child's status would be lost.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut usual);
        let restore = move || _ = libc::sigprocmask(libc::SIG_SETMASK, &usual, ptr::null_mut());
        command.pre_exec(move || {
            restore();
            // A signal that cannot be caught reaches it too.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
        let mut child = command.spawn()?;
        loop {
            if let Some(status) = child.try_wait()? {
                // The child has had those that are pending.
                while libc::sigtimedwait(&awaited, ptr::null_mut(), &mem::zeroed()) > 0 {}
                restore();
                return Ok(status);
            }
            let mut info = mem::zeroed();
            let signal = libc::sigwaitinfo(&awaited, &mut info);
            // What the terminal sends, the child gets by itself.
            if PASSED_ON.contains(&signal) && info.si_code != libc::SI_KERNEL {
                libc::kill(child.id() as _, signal);
            }
        }
    }
}

/// Dies of the child's signal, or gives its status.
pub fn end_alike(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return (status.code().unwrap_or(1) as u8).into();
    };
    // SAFETY: the limit is plain data. Our core would overwrite the program's.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed());
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    (128 + signal as u8).into()
}

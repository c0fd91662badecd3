//! Running a game server as if nothing stood between it and whoever started it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tokio::process::Command;

pub use self::platform::Signals;

impl Signals {
    /// Runs `command` to its end, passing on signals, and gives its exit code.
    pub async fn supervise(mut self, command: &[OsString]) -> Result<ExitCode> {
        let (program, arguments) = command.split_first().context("name the game server after --")?;
        let mut child = Command::new(program)
            .args(arguments)
            // A game server runs mods, and has no use for these.
            .env_remove("MUSTER_KEY")
            .env_remove("MUSTER_PASSWORD")
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let pid = child.id().context("the game server has no process id")?;
        loop {
            tokio::select! {
                status = child.wait() => return Ok(platform::exit_code(status?)),
                () = self.pass_next_to(pid) => {}
            }
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::io::{self, IsTerminal};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{ExitCode, ExitStatus};

    use futures_util::future::select_all;
    use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use nix::sys::signal::kill;
    use nix::unistd::Pid;
    use tokio::signal::unix::{self, SignalKind};

    const PASSED_ON: [Signal; 6] = [SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2];

    pub struct Signals(Vec<unix::Signal>);

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            let caught = PASSED_ON.iter().map(|signal| unix::signal(SignalKind::from_raw(*signal as i32)));
            caught.collect::<io::Result<_>>().map(Self)
        }

        pub(super) async fn pass_next_to(&mut self, pid: u32) {
            let (_, which, _) = select_all(self.0.iter_mut().map(|caught| Box::pin(caught.recv()))).await;
            let signal = PASSED_ON[which];
            // A terminal sends Ctrl-C to the child too, and many servers take a second one as "don't save".
            if !(matches!(signal, SIGINT | SIGQUIT) && io::stdin().is_terminal()) {
                let _ = kill(Pid::from_raw(pid.cast_signed()), signal);
            }
        }
    }

    /// As a shell gives it: 128 plus the signal, for a process that one ended.
    pub fn exit_code(status: ExitStatus) -> ExitCode {
        ExitCode::from(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()) as u8)
    }
}

#[cfg(windows)]
mod platform {
    use std::io;
    use std::process::{ExitCode, ExitStatus};

    use tokio::signal::windows;

    pub struct Signals(windows::CtrlC);

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            windows::ctrl_c().map(Self)
        }

        /// The console sends Ctrl-C to the child itself. Catching it keeps this process there to clean up.
        pub(super) async fn pass_next_to(&mut self, _pid: u32) {
            self.0.recv().await;
        }
    }

    pub fn exit_code(status: ExitStatus) -> ExitCode {
        ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX))
    }
}

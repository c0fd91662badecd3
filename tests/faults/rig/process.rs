//! Child processes that log to a file and are killed when dropped.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::history::{now, sleep};

pub struct Process {
    child: Child,
    /// The signal that ends it at once, and its children with it.
    fatal: Signal,
}

impl Process {
    pub fn spawn(command: &mut Command, log: &Path, fatal: Signal) -> Result<Self> {
        let log = File::options().create(true).append(true).open(log)?;
        let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        Ok(Self {
            child: child.with_context(|| format!("cannot run {}", command.get_program().display()))?,
            fatal,
        })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        ensure!(self.child.try_wait()?.is_none(), "process {} ended by itself", self.id());
        Ok(kill(Pid::from_raw(self.id().try_into()?), signal)?)
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        wait_until("a process exits", || !matches!(self.child.try_wait(), Ok(None)))?;
        Ok(self.child.wait()?)
    }

    pub fn kill(&mut self) -> Result<()> {
        self.signal(self.fatal)?;
        self.wait().map(drop)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

/// Runs a command to its end, for what it prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output()?;
    let program = command.get_program().display();
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) -> Result<()> {
    let deadline = now() + 90.0;
    while !holds() {
        ensure!(now() < deadline, "gave up waiting until {what}");
        sleep(0.05);
    }
    Ok(())
}

/// A port below those that the kernel hands out, so that it stays free while its server is down.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| AtomicU16::new(rand::random_range(12_000..28_000)));
    loop {
        let port = NEXT.fetch_add(1, Relaxed);
        if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
            return port;
        }
    }
}

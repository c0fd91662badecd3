//! One `muster serve` process, which can be started again in the same place.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use nix::sys::signal::Signal;

use super::process::{Process, free_port, wait_until};
use crate::http::Connection;

pub struct Node {
    pub port: u16,
    pub process: Process,
    /// The id of its latest process, for other threads to read.
    pub pid: Arc<AtomicU32>,
    command: Command,
    log: PathBuf,
}

/// The binary under test.
pub fn binary() -> PathBuf {
    std::env::var_os("MUSTER_BIN").map_or_else(|| env!("CARGO_BIN_EXE_muster").into(), PathBuf::from)
}

impl Node {
    /// `command` runs the binary, and has the environment that sets it up.
    pub fn spawn(mut command: Command, log: &Path) -> Result<Self> {
        let port = free_port();
        command.arg("serve").env("MUSTER_LISTEN", format!("127.0.0.1:{port}"));
        let process = Process::spawn(&mut command, log, Signal::SIGKILL)?;
        Ok(Self { port, pid: Arc::new(process.id().into()), process, command, log: log.to_owned() })
    }

    pub fn start_again(&mut self) -> Result<()> {
        self.process = Process::spawn(&mut self.command, &self.log, Signal::SIGKILL)?;
        self.pid.store(self.process.id(), Relaxed);
        Ok(())
    }

    /// A node answers a call that panicked with a 503, which in a history looks like any other.
    pub fn never_panicked(&self) -> Result<()> {
        let log = std::fs::read_to_string(&self.log)?;
        ensure!(!log.contains("panicked at"), "a node panicked");
        Ok(())
    }

    pub fn wait_until_ready(&self) -> Result<()> {
        let mut connection = Connection::to(self.port);
        wait_until("a node is ready", || connection.is_ok("/readyz"))
    }
}

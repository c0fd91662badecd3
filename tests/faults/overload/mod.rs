//! The overload run: nodes under a memory cap meet floods, and callers who do their worst within the rules.

mod abuses;
mod balancer;
mod bystanders;
mod floods;
mod greedy_callers;

use std::cell::Cell;
use std::process::Command;

use anyhow::{Context, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::plain_client::ADMIN_KEY;
use crate::rig::database::{Installation, Server};
use crate::rig::node::{self, Node};

const MEMORY_CAP_MIB: u64 = 512;

/// `is_timed` runs the rows at their full size, and judges other callers' p99 and promise 4 too. It needs a release build,
/// since a debug build is slower, and lets each caller take as many times more of its time.
pub fn overload(is_timed: bool, only: Option<&str>) -> Result<()> {
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let folder = crate::rig::private_folder()?;
    let postgres = Installation::new(folder.path())?;
    let database = Database { server: postgres.new_cluster()?, postgres, made: Cell::new(0) };
    greedy_callers::run(&database, is_timed, only.unwrap_or_default())?;
    if only.is_some() {
        return Ok(());
    }
    balancer::run(&database)?;
    floods::run(&database)
}

struct Database {
    server: Server,
    postgres: Installation,
    made: Cell<u32>,
}

impl Database {
    /// Starts a node on an empty database, and returns it with that database's name.
    fn start_capped_node(&self, settings: &[(&str, &str)]) -> Result<(Node, String)> {
        let number = self.made.replace(self.made.get() + 1);
        let name = format!("postgres{number}");
        self.sql(&format!("CREATE DATABASE {name}"))?;
        let mut command = Command::new("prlimit");
        command.arg(format!("--data={}", MEMORY_CAP_MIB << 20)).arg(node::binary());
        command.env("DATABASE_URL", format!("{}{number}", self.postgres.url(self.server.port)));
        command
            .env("MUSTER_ALLOW_GUESTS", "true")
            .env("MUSTER_ADMIN_KEY", ADMIN_KEY)
            .envs(settings.iter().copied());
        let node = Node::spawn(command, &self.postgres.folder.join("node.log"))?;
        node.wait_until_ready()?;
        Ok((node, name))
    }

    fn sql(&self, statement: &str) -> Result<String> {
        self.postgres.sql(self.server.port, statement)
    }
}

/// Reads one of the sizes in a process's status, such as `VmHWM` for its peak.
fn memory_bytes(node: &Node, field: &str) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", node.process.id()))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("it has no memory")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>()? << 10)
}

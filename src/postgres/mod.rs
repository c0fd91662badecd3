//! The private Postgres of `muster dev` and the tests: a real server on loopback, behind a password, that
//! lives exactly as long as its owner. Tests include this module by path, so it uses nothing else of the crate.

pub mod binaries;
pub mod download;
mod folder;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod system;

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use binaries::Binaries;
use folder::Folder;

const SUPERUSER: &str = "postgres";
/// Long enough for crash recovery on a slow disk.
const PATIENCE: Duration = Duration::from_secs(120);
const CHECK_EVERY: Duration = Duration::from_millis(20);
/// Another process can take a free port before Postgres binds it.
const PORT_TRIES: u32 = 3;

pub struct Options {
    pub data_dir: PathBuf,
    /// The folder that holds `initdb` and `postgres`. Without it they are looked for, then downloaded.
    pub bin_dir: Option<PathBuf>,
    /// False turns fsync off.
    pub durable: bool,
}

/// A running Postgres. Dropping it shuts the server down and waits for that.
pub struct Cluster {
    port: u16,
    password: String,
    // Fields drop in this order: the server stops before its folder is unlocked or removed.
    _server: Tethered,
    _folder: Folder,
    _janitor: Option<Tethered>,
}

impl Cluster {
    /// Starts the cluster in `data_dir`, making it on first use. Blocks until it takes connections.
    pub fn start(options: &Options) -> Result<Self> {
        let folder = Folder::claim(&options.data_dir)?;
        let major = folder.major_version()?;
        let binaries = Binaries::find(options.bin_dir.as_deref(), major, &folder.account)?;
        if major.is_none() {
            initialise(&folder, &binaries, options.durable)?;
        }
        let password = folder.password()?;
        let (server, port) = serve(&folder, &binaries, options.durable)?;
        Ok(Self { port, password, _server: server, _folder: folder, _janitor: None })
    }

    /// A cluster whose folder is removed when its owner ends, even if it is never dropped.
    #[allow(dead_code, reason = "only tests call it")]
    pub fn temporary() -> Result<Self> {
        let data_dir =
            std::env::temp_dir().join(format!("muster-postgres-{}", uuid::Uuid::new_v4().simple()));
        let janitor = Tethered::spawn(system::janitor(&data_dir, &folder::pid_file(&data_dir)))?;
        let cluster = Self::start(&Options { data_dir, bin_dir: None, durable: false })?;
        Ok(Self { _janitor: Some(janitor), ..cluster })
    }

    /// The superuser's URL for a database. The one named `postgres` always exists.
    pub fn url(&self, database: &str) -> String {
        format!("postgres://{SUPERUSER}:{}@127.0.0.1:{}/{database}", self.password, self.port)
    }
}

/// A child that winds up when its input closes, which the kernel sees to however the owner dies.
struct Tethered(Child);

impl Tethered {
    fn spawn(mut command: Command) -> Result<Self> {
        let child = command.stdin(std::process::Stdio::piped()).spawn();
        child.map(Self).with_context(|| format!("cannot run {}", command.get_program().display()))
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // `wait` closes the input first.
        let _ = self.0.wait();
    }
}

/// Runs `initdb` beside the final place, so that an interrupted run is never mistaken for a cluster.
fn initialise(folder: &Folder, binaries: &Binaries, durable: bool) -> Result<()> {
    folder.prepare_draft()?;
    let mut initdb = system::initdb(binaries, folder)?;
    initdb.args(["--username", SUPERUSER, "--encoding=UTF8", "--locale=C"]);
    // The password never leaves loopback, and SCRAM would cost a debug build dearly on each connection.
    initdb.arg("--auth=password").arg("--pwfile").arg(folder.as_seen_by_postgres(folder::PASSWORD));
    initdb.arg("--pgdata").arg(folder.as_seen_by_postgres(folder::DRAFT));
    if !durable {
        initdb.arg("--no-sync");
    }
    let mut initdb = Tethered::spawn(initdb)?;
    let _open_until_done = initdb.0.stdin.take();
    ensure!(initdb.0.wait()?.success(), "cannot make a Postgres cluster: {}", folder.complaint());
    folder.adopt_draft()
}

fn serve(folder: &Folder, binaries: &Binaries, durable: bool) -> Result<(Tethered, u16)> {
    for _ in 0..PORT_TRIES {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let mut server = Tethered::spawn(system::server(binaries, folder, &settings(port, durable))?)?;
        let deadline = Instant::now() + PATIENCE;
        while server.0.try_wait()?.is_none() {
            if is_ready(&folder.pid_file(), port) {
                return Ok((server, port));
            }
            ensure!(
                Instant::now() < deadline,
                "Postgres is taking too long to start: {}",
                folder.complaint()
            );
            sleep(CHECK_EVERY);
        }
    }
    bail!("Postgres did not start: {}", folder.complaint())
}

fn settings(port: u16, durable: bool) -> Vec<String> {
    let always = ["listen_addresses=127.0.0.1", "unix_socket_directories="];
    let by_use: &[&str] =
        if durable { &["fsync=on"] } else { &["fsync=off", "full_page_writes=off", "max_connections=600"] };
    let fixed = always.iter().chain(by_use).map(|setting| format!("--{setting}"));
    fixed.chain([format!("--port={port}")]).collect()
}

/// Postgres reports its port on the fourth line of this file and its state on the eighth. The port tells
/// this server's file from one that a killed server left.
fn is_ready(pid_file: &Path, port: u16) -> bool {
    let text = fs::read_to_string(pid_file).unwrap_or_default();
    let line = |index: usize| text.lines().nth(index).unwrap_or_default().trim();
    line(3).parse() == Ok(port) && line(7) == "ready"
}

//! Muster against a bare handler, the plain SQL way and Colyseus, in one run with one generator.
//! Run it with `cargo bench --bench compare`; `-- --help` lists the rows and sizes.

#[allow(dead_code, unused_imports, reason = "the command line around the workloads is not used here")]
#[path = "../../src/bench/mod.rs"]
mod bench;
#[allow(dead_code, reason = "only some calls are made here")]
#[path = "../../src/client/mod.rs"]
mod client;
#[allow(dead_code, unused_imports, reason = "only a durable cluster is needed here")]
#[path = "../../src/postgres/mod.rs"]
mod postgres;
#[path = "../../src/terminal.rs"]
mod terminal;

mod baselines;
mod colyseus;
mod plain_sql;
mod process;
mod run;
mod targets;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// The rows to measure [default: all but churn]
    #[arg(value_enum)]
    rows: Vec<Row>,
    /// Also write the targets and every measurement to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Leave out the plain SQL way and Colyseus
    #[arg(long)]
    no_rivals: bool,
    /// The binary to measure
    #[arg(long, env = "MUSTER_BIN", default_value = env!("CARGO_BIN_EXE_muster"))]
    muster: PathBuf,
    /// Where the database and the logs go. It must be on a real disk, or fsync costs nothing.
    #[arg(long, default_value_os_t = std::env::temp_dir())]
    scratch: PathBuf,
    /// How often each rate and each burst is measured. The median counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Seconds of churn
    #[arg(long, default_value = "600", value_name = "SECS", value_parser = bench::seconds)]
    churn: Duration,
    #[command(flatten)]
    sizes: bench::Sizes,
    /// Be one of the servers that Muster is compared with
    #[arg(long, hide = true, requires = "port")]
    serve: Option<baselines::Baseline>,
    #[arg(long, hide = true)]
    port: Option<u16>,
    /// `cargo bench` passes this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Row {
    Poll,
    Search,
    Heartbeat,
    Register,
    Join,
    HotSession,
    ReadsUnderWrites,
    Mixed,
    /// Also the memory of each held poll
    Wake,
    Expiry,
    Crowd,
    Tickets,
    Churn,
    /// Ten times the sessions, and the memory that they take
    Scale,
}

impl Args {
    fn wants(&self, rows: &[Row]) -> bool {
        rows.iter().any(|row| if self.rows.is_empty() { *row != Row::Churn } else { self.rows.contains(row) })
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some((baseline, port)) = args.serve.zip(args.port) {
        return tokio::runtime::Runtime::new()?.block_on(baseline.serve(port));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (report, broken) = runtime.block_on(async {
        tokio::select! {
            outcome = run::everything(&args) => outcome,
            _ = tokio::signal::ctrl_c() => bail!("interrupted"),
        }
    })?;

    let targets = targets::judge(&report, &args.sizes);
    terminal::print(format_args!("{}\n```\n{report}\n```", targets::markdown(&targets)))?;
    if let Some(file) = &args.json {
        let all = json!({"targets": targets, "measurements": report.measurements, "figures": report.figures});
        std::fs::write(file, serde_json::to_string_pretty(&all)?)?;
    }
    anyhow::ensure!(broken.is_empty(), "{}", broken.join("\n"));
    report.check()
}

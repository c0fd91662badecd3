//! Compares Muster with a bare handler, a plain SQL server and Colyseus, in one run with one load generator.
//! Run it with `cargo bench --bench compare`; `-- --help` lists the rows and sizes.

mod baselines;
mod colyseus;
mod distance;
mod plain_sql;
mod process;
mod run;
mod targets;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use muster_server::internal::{bench, terminal};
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
    /// Measure only the four rates, against this earlier binary's. Many short rounds are best: --rounds 5 --duration 0.4
    #[arg(long, value_name = "BINARY")]
    earlier: Option<PathBuf>,
    /// Where the database and the logs go. It must be on a real disk, or fsync costs nothing.
    #[arg(long, default_value_os_t = std::env::temp_dir())]
    scratch: PathBuf,
    /// How often each rate and each burst is measured. The median counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Seconds of churn
    #[arg(long, default_value = "600", value_name = "SECS", value_parser = bench::parse_seconds)]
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
    /// Writes through one node and through six, with Postgres 1 ms away and 2 ms to flush
    FarWrites,
    /// 12,000 leases that end together, on one node and on ten, as far from Postgres
    FarExpiry,
    /// The time for which writes and heartbeats hold the commit's lock
    Order,
    /// Ten times the sessions, and the memory that they take
    Scale,
}

impl Args {
    fn wants(&self, rows: &[Row]) -> bool {
        if self.rows.is_empty() {
            return rows.iter().any(|row| *row != Row::Churn);
        }
        rows.iter().any(|row| self.rows.contains(row))
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some((baseline, port)) = args.serve.zip(args.port) {
        return tokio::runtime::Runtime::new()?.block_on(baseline.serve(port));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (report, errors) = runtime.block_on(async {
        tokio::select! {
            outcome = run::measure_all(&args) => outcome,
            _ = tokio::signal::ctrl_c() => bail!("interrupted"),
        }
    })?;

    let targets = targets::evaluate(&report, &args.sizes);
    terminal::print(format_args!("{}\n```\n{report}\n```", targets::markdown(&targets)))?;
    if let Some(file) = &args.json {
        let all = json!({"targets": targets, "measurements": report.measurements, "figures": report.figures});
        std::fs::write(file, serde_json::to_string_pretty(&all)?)?;
    }
    anyhow::ensure!(errors.is_empty(), "{}", errors.join("\n"));
    report.check()
}

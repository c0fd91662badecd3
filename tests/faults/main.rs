//! Puts real nodes, HAProxy, PgBouncer and Postgres through faults under load, and checks what clients saw
//! against the five promises. docs/guarantees.md describes it.

mod check;
mod client;
mod history;
mod http;
mod nemesis;
mod overload;
mod plain_client;
mod rig;
mod run;
mod self_test;
mod setups;
mod stage;
mod trial;
mod witness;
mod workload;

use clap::Parser;

/// The fault run. MUSTER_BIN, HAPROXY and PGBOUNCER name other programs than the usual ones.
#[derive(Parser)]
#[command(bin_name = "cargo test --test faults --")]
struct Arguments {
    /// Chooses the faults and each client's calls, though not how they interleave
    #[arg(long, default_value_t = rand::random::<u32>().into(), hide_default_value = true)]
    seed: u64,
    /// At least 5,000,000 operations and 1,000 faults, in place of each fault once
    #[arg(long, group = "mode")]
    long: bool,
    /// Break each promise on purpose, and expect the checker to say so
    #[arg(long, group = "mode")]
    self_test: bool,
    /// Try the set-ups that need a standby, TLS, a wrong clock or the balancer
    #[arg(long, group = "mode")]
    setups: bool,
    /// Flood one node under a memory cap
    #[arg(long, group = "mode")]
    overload: bool,
    /// Run the overload at its full size, and judge p99 and expiry too. It needs a release build in MUSTER_BIN
    #[arg(long, requires = "overload")]
    timed: bool,
    /// Run only the greedy callers' rows whose names contain this
    #[arg(long, requires = "overload", value_name = "TEXT")]
    only: Option<String>,
}

fn main() -> anyhow::Result<()> {
    match Arguments::parse() {
        Arguments { overload: true, timed, only, .. } => overload::overload(timed, only.as_deref()),
        Arguments { setups: true, .. } => setups::setups(),
        Arguments { self_test: true, seed, .. } => self_test::self_test(seed),
        Arguments { long: true, seed, .. } => trial::trial(seed, &trial::LONG),
        Arguments { seed, .. } => trial::trial(seed, &trial::SHORT),
    }
}

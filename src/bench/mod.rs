//! `muster bench`: load through the public API, with every reply checked.
//! `benches/compare` includes this module by path, so it uses only `client` and `terminal` of the crate.

mod bystanders;
mod calls;
pub mod catalogue;
pub mod connection;
pub mod load;
mod population;
pub mod report;
mod steady;
mod storms;
pub mod wake;
pub mod world;

use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::RangedI64ValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use url::Url;

use self::report::Report;
use self::world::World;
use crate::{client, terminal};

#[derive(clap::Args)]
#[command(after_help = "Start the nodes with --rate-limit 0. Examples:
  muster bench --key $ADMIN_KEY
  muster bench search mixed --sessions 100000 --duration 30 --json
  muster bench wake hot-session --url http://10.0.0.1:8080 --url http://10.0.0.2:8080")]
pub struct Args {
    /// What to run
    #[arg(value_enum, default_values = ["poll", "search", "heartbeat", "register", "join", "mixed"])]
    workloads: Vec<Workload>,
    /// A node's address; repeat it to spread the load over several
    #[arg(long = "url", value_name = "URL", env = "MUSTER_URL", value_delimiter = ',')]
    #[arg(default_value = client::DEFAULT_URL, value_parser = client::parse_url)]
    urls: Vec<Url>,
    /// A backend key, or an admin key for `tickets`
    #[arg(long, env = "MUSTER_KEY", hide_env_values = true)]
    key: String,
    /// Print JSON, for scripts
    #[arg(long, env = "MUSTER_JSON")]
    json: bool,
    #[command(flatten)]
    sizes: Sizes,
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Sizes")]
pub struct Sizes {
    /// Seconds for which each workload is measured
    #[arg(long, env = "MUSTER_DURATION", default_value = "4", value_name = "SECS", value_parser = seconds)]
    pub duration: Duration,
    /// Requests in flight at once
    #[arg(long, env = "MUSTER_CONNECTIONS", default_value_t = 64, value_parser = within(2..=1_000))]
    pub connections: u32,
    /// Listed sessions, each of 16 slots with 2 players
    #[arg(long, env = "MUSTER_SESSIONS", default_value_t = 10_000, value_parser = within(2..=1_000_000))]
    pub sessions: u32,
    /// Writes a second in `reads-under-writes` and `churn`; bystanders send 0.4 times this
    #[arg(long, env = "MUSTER_WRITES", default_value_t = 1_000, value_parser = within(10..=1_000_000))]
    pub writes: u32,
    /// Long polls held in `wake`
    #[arg(long, env = "MUSTER_HELD", default_value_t = 15_000, value_parser = within(1..=60_000))]
    pub held: u32,
    /// Leases that end together in `expiry`
    #[arg(long, env = "MUSTER_LEASES", default_value_t = 50_000, value_parser = within(1..=1_000_000))]
    pub leases: u32,
    /// Seats of the session that fills in `crowd`
    #[arg(long, env = "MUSTER_SEATS", default_value_t = 1_000, value_parser = within(1..=1_000))]
    pub seats: u32,
    /// The backlog in `tickets`
    #[arg(long, env = "MUSTER_TICKETS", default_value_t = 10_000, value_parser = within(10..=1_000_000))]
    pub tickets: u32,
}

fn within(range: RangeInclusive<i64>) -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(range)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let secs =
        text.strip_suffix('s').unwrap_or(text).parse().ok().filter(|secs| (0.1..=3_600.0).contains(secs));
    secs.map(Duration::from_secs_f64).ok_or("expected 0.1 to 3600 seconds")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    /// Unchanged polls of players' lists
    Poll,
    /// Searches by region, mode and a skill range, for 20 results and the total
    Search,
    /// Hosts' heartbeats
    Heartbeat,
    /// Registering and unregistering, spread over all sessions
    Register,
    /// Two players for each session join one, then move to another, then leave
    Join,
    /// Registering and unregistering, all on one session
    HotSession,
    /// Polls, then searches, beside a steady stream of writes
    ReadsUnderWrites,
    /// The first page of a search, then its last
    Pages,
    /// Servers and players at fixed arrival rates, so that queueing shows in the latencies
    Mixed,
    /// Sessions that are created, played and destroyed, at a fixed rate
    Churn,
    /// Long polls held on the last --url, woken by changes through the first
    Wake,
    /// Leases that end together, and what bystanders notice
    Expiry,
    /// One large session filling while every member waits on it, and what bystanders notice
    Crowd,
    /// A backlog of tickets that waits and then matches at once, and what bystanders notice
    Tickets,
}

impl Workload {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub async fn run(self, world: &World) -> Result<Report> {
        let name = self.name();
        let flat_out = world.flat_out();
        let report = match self {
            Self::Poll => flat_out.measure(&name, async |c, _| world.poll(c).await).await,
            Self::Search => flat_out.measure(&name, async |c, n| world.search(c, n).await).await,
            Self::Heartbeat => flat_out.measure(&name, async |c, _| world.heartbeat(c).await).await,
            Self::Register => {
                flat_out.measure(&name, async |c, _| world.visit(c, world.any_session()).await).await
            }
            Self::Join => steady::join(world).await,
            Self::HotSession => steady::hot_session(world).await,
            Self::ReadsUnderWrites => steady::reads_under_writes(world).await,
            Self::Pages => steady::pages(world).await,
            Self::Mixed => population::mixed(world).await,
            Self::Churn => population::churn(world).await,
            Self::Wake => wake::run(world, || ()).await,
            Self::Expiry => storms::expiry(world).await,
            Self::Crowd => storms::crowd(world).await,
            Self::Tickets => storms::tickets(world).await,
        };
        report.with_context(|| format!("{name} failed"))
    }
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let json = args.json;
    let report = load::on_own_thread(move || args.measure()).await?;
    let printed = if json { terminal::print_json(&report) } else { terminal::print(&report) };
    printed
        .map_err(anyhow::Error::from)
        .or_else(|e| if terminal::is_closed_pipe(&e) { Ok(()) } else { Err(e) })?;
    report.check()?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    async fn measure(self) -> Result<Report> {
        let mut world = World::new(&self.urls, client::parse_key(&self.key)?, self.sizes)?;
        // Fails on a wrong address or key before there is anything to clean up.
        world.admin.post("/v1/auth/token", serde_json::json!({"player_id": world.name})).await?;

        let style = ProgressStyle::with_template("{bar:24} {elapsed:>4} {msg}")?;
        let progress = ProgressBar::new(self.workloads.len() as u64 + 2).with_style(style);
        progress.enable_steady_tick(Duration::from_millis(250));
        let outcome = tokio::select! {
            outcome = self.run_each(&mut world, &progress) => outcome,
            _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
        };
        progress.set_message("cleaning up");
        let cleaned = tokio::select! {
            cleaned = world.clean_up() => cleaned,
            _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
        };
        progress.finish_and_clear();
        if let Err(error) = cleaned {
            terminal::note(format_args!("sessions of type {} are left to expire: {error:#}", world.name));
        }
        outcome
    }

    async fn run_each(&self, world: &mut World, progress: &ProgressBar) -> Result<Report> {
        progress.set_message(format!("listing {} sessions", self.sizes.sessions));
        world.grow_to(self.sizes.sessions).await.context("cannot set up")?;
        let mut report = Report::default();
        for workload in &self.workloads {
            progress.inc(1);
            progress.set_message(workload.name());
            report.add(workload.run(world).await?);
            world.clear_scratch().await?;
        }
        progress.inc(1);
        Ok(report)
    }
}

/// Makes sure that this process may open so many connections.
fn allow_connections(count: u32) -> Result<()> {
    #[cfg(unix)]
    {
        use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
        let needed = u64::from(count) + 512;
        let (soft, hard) = getrlimit(RLIMIT_NOFILE)?;
        ensure!(hard >= needed, "{count} connections need `ulimit -n {needed}`, but the limit is {hard}");
        setrlimit(RLIMIT_NOFILE, soft.max(needed), hard)?;
    }
    Ok(())
}

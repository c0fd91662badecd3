//! The order of a run.
//!
//! A shared machine's speed drifts, so what is to be compared takes turns, for several rounds.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::baselines::{self, Baseline};
use crate::bench::report::Report;
use crate::bench::world::World;
use crate::bench::{Workload, wake};
use crate::client::{Client, text};
use crate::postgres::{Cluster, Options};
use crate::process::Process;
use crate::{Args, Row, colyseus, terminal};

const SIMPLE: [(&[Row], Workload); 4] = [
    (&[Row::Poll, Row::ReadsUnderWrites], Workload::Poll),
    (&[Row::Search, Row::ReadsUnderWrites], Workload::Search),
    (&[Row::Heartbeat], Workload::Heartbeat),
    (&[Row::Register], Workload::Register),
];

/// Every measurement, each named `stage/name`, and what went wrong in the stages that gave none.
pub async fn everything(args: &Args) -> Result<(Report, Vec<String>)> {
    let folder = tempfile::Builder::new().prefix("muster-compare-").tempdir_in(&args.scratch)?;
    let cluster = durable_cluster(&folder.path().join("postgres"))?;
    let mut run = Run {
        args,
        logs: folder.path(),
        cluster: &cluster,
        first_key: uuid::Uuid::new_v4().to_string(),
        start: Instant::now(),
        report: Report::default(),
        broken: Vec::new(),
    };
    if let Err(error) = run.muster().await {
        run.note("muster", Err(error));
    }
    Ok((run.report, run.broken))
}

struct Run<'a> {
    args: &'a Args,
    logs: &'a Path,
    cluster: &'a Cluster,
    first_key: String,
    start: Instant,
    report: Report,
    broken: Vec<String>,
}

impl Run<'_> {
    fn note(&mut self, stage: &str, outcome: Result<Report>) {
        let say =
            |what: &str| terminal::note(format_args!("{:>4} s  {what}", self.start.elapsed().as_secs()));
        match outcome {
            Ok(mut report) => {
                report.figures.iter_mut().for_each(|it| it.name = format!("{stage}/{}", it.name));
                for it in &mut report.measurements {
                    it.name = format!("{stage}/{}", it.name);
                    say(&format!("{}: {}/s, p99 {} ms", it.name, it.per_sec, it.p99_ms));
                }
                self.report.add(report);
            }
            Err(error) => {
                say(&format!("{stage}: {error:#}"));
                self.broken.push(format!("{stage}: {error:#}"));
            }
        }
    }

    async fn sql(&self, database: &str, statement: &'static str) -> Result<()> {
        let mut connection = PgConnection::connect(&self.cluster.url(database)).await?;
        Ok(sqlx::raw_sql(statement).execute(&mut connection).await.map(drop)?)
    }

    /// A server that speaks enough of Muster's API for the same workloads, and its sessions.
    async fn plain_sql(&self) -> Result<(Process, World)> {
        self.sql("postgres", "CREATE DATABASE plain").await?;
        let server = Baseline::PlainSql.start(self.logs, &self.cluster.url("plain")).await?;
        let mut world = World::new(std::slice::from_ref(&server.url), "", self.args.sizes)?;
        world.grow_to(self.args.sizes.sessions).await?;
        self.sql("plain", "VACUUM ANALYZE").await?;
        Ok((server, world))
    }

    async fn against_baselines(&mut self, world: &World) -> Result<()> {
        let args = self.args;
        let simple = Vec::from_iter(SIMPLE.into_iter().filter(|(rows, _)| args.wants(rows)));
        let bare = Baseline::Ceiling.start(self.logs, "").await?;
        let ceiling = through(world, &[&bare])?;
        let sql = if args.no_rivals || simple.is_empty() { None } else { Some(self.plain_sql().await?) };

        for _ in 0..args.rounds {
            for &(_, workload) in &simple {
                self.note("ceiling", baselines::ceiling(&ceiling, &workload.name()).await);
                self.note("muster", workload.run(world).await);
                if let Some((_, world)) = &sql {
                    self.note("sql", workload.run(world).await);
                }
            }
            self.each("muster", world, &[(&[Row::ReadsUnderWrites], Workload::ReadsUnderWrites)]).await?;
        }
        drop(sql);
        self.sql("postgres", "DROP DATABASE IF EXISTS plain WITH (FORCE)").await
    }

    /// Apart from the baselines, since its timers and its garbage collector would slow them.
    async fn against_colyseus(&mut self, world: &World) -> Result<()> {
        let colyseus = colyseus::start(self.logs, self.args.sizes).await?;
        for _ in 0..self.args.rounds {
            self.note("colyseus", colyseus.search().await);
            self.note("colyseus", colyseus.join().await);
            self.note("muster", Workload::Join.run(world).await);
            self.note("beside colyseus", Workload::Search.run(world).await);
        }
        Ok(())
    }

    /// A world with no sessions yet, and a stored key.
    async fn world_of(&self, node: &Process) -> Result<World> {
        let first = Client::new(&node.url)?.signed_in(&self.first_key);
        let key = first.post("/v1/keys", json!({"name": "compare", "role": "admin"})).await?;
        World::new(std::slice::from_ref(&node.url), text(&key["key"]), self.args.sizes)
    }

    async fn node(&self, cluster: &Cluster, flags: &[&str]) -> Result<Process> {
        Process::start("muster", self.logs, |port| {
            let mut muster = Command::new(&self.args.muster);
            muster.args(["serve", "--rate-limit", "0", "--sessions-per-address", "0"]).args(flags);
            muster.args(["--listen", &format!("127.0.0.1:{port}")]);
            muster.env("DATABASE_URL", cluster.url("postgres")).env("MUSTER_ADMIN_KEY", &self.first_key);
            muster
        })
        .await
    }

    /// Runs the workloads whose rows are wanted.
    async fn each(&mut self, stage: &str, world: &World, workloads: &[(&[Row], Workload)]) -> Result<()> {
        for (_, workload) in workloads.iter().filter(|(rows, _)| self.args.wants(rows)) {
            self.note(stage, workload.run(world).await);
            world.clear_scratch().await?;
        }
        Ok(())
    }

    async fn in_rounds(&mut self, stages: &[(&str, &World)], workloads: &[Workload]) -> Result<()> {
        for workload in (0..self.args.rounds).flat_map(|_| workloads) {
            for (stage, world) in stages {
                self.note(stage, workload.run(world).await);
                world.clear_scratch().await?;
            }
        }
        Ok(())
    }

    async fn muster(&mut self) -> Result<()> {
        let node = self.node(self.cluster, &[]).await?;
        let mut world = self.world_of(&node).await?;
        world.grow_to(self.args.sizes.sessions).await?;

        self.against_baselines(&world).await?;
        if self.args.wants(&[Row::Search, Row::Join]) && !self.args.no_rivals {
            self.against_colyseus(&world).await?;
        } else if self.args.wants(&[Row::Join]) {
            self.in_rounds(&[("muster", &world)], &[Workload::Join]).await?;
        }
        let under_stress: [(&[Row], _); 4] = [
            (&[Row::Mixed], Workload::Mixed),
            (&[Row::Crowd], Workload::Crowd),
            (&[Row::Tickets], Workload::Tickets),
            (&[Row::Expiry], Workload::Expiry),
        ];
        for _ in 0..self.args.rounds {
            self.each("muster", &world, &under_stress).await?;
        }
        if self.args.wants(&[Row::HotSession]) {
            let second = self.node(self.cluster, &[]).await?;
            let both = through(&world, &[&node, &second])?;
            self.in_rounds(&[("two nodes", &both)], &[Workload::Register, Workload::HotSession]).await?;
        }
        if self.args.wants(&[Row::Wake]) {
            self.note("two nodes", self.wake(&world, &node).await);
            world.clear_scratch().await?;
        }

        // What follows measures sizes, so each has a node and a database that no storm has swollen.
        drop(node);
        if self.args.wants(&[Row::Churn]) {
            self.note("muster", self.churn().await);
        }
        if self.args.wants(&[Row::Scale]) {
            self.scale().await?;
        }
        Ok(())
    }

    /// A node with this many sessions, on a Postgres of its own.
    async fn deploy(&self, name: &str, sessions: u32, flags: &[&str]) -> Result<(Process, Cluster, World)> {
        let cluster = durable_cluster(&self.logs.join(name))?;
        let node = self.node(&cluster, flags).await?;
        let mut world = self.world_of(&node).await?;
        world.grow_to(sessions).await?;
        Ok((node, cluster, world))
    }

    /// Two deployments that differ only in size.
    async fn scale(&mut self) -> Result<()> {
        let sessions = self.args.sizes.sessions;
        let (large_node, large_cluster, large) = self.deploy("tenfold", sessions * 10, &[]).await?;
        let (_small_node, _small_cluster, small) = self.deploy("onefold", sessions, &[]).await?;

        let stages = [("onefold", &small), ("tenfold", &large)];
        self.in_rounds(&stages, &[Workload::Poll, Workload::Search, Workload::Register]).await?;
        self.in_rounds(&stages[1..], &[Workload::Pages]).await?;
        self.note("tenfold", Ok(Report::figure("memory", large_node.megabytes()?, "MB")));
        self.note("tenfold", Ok(Report::figure("database", megabytes(&large_cluster).await?, "MB")));
        Ok(())
    }

    async fn wake(&self, world: &World, writer: &Process) -> Result<Report> {
        let holder = self.node(self.cluster, &[]).await?;
        let (idle, holding) = (holder.megabytes()?, Cell::new(None));
        let mut report =
            wake::run(&through(world, &[writer, &holder])?, || holding.set(holder.megabytes().ok())).await?;
        let each = (holding.get().unwrap_or(f64::NAN) - idle) * 1_000.0 / f64::from(world.sizes.held);
        report.add(Report::figure("memory for each held poll", each, "KB"));
        Ok(report)
    }

    /// Samples memory and the database's size at the end of each tenth of the churn.
    async fn churn(&self) -> Result<Report> {
        // History must be pruned within the run: keep it for a tenth of that.
        let history_hours = (self.args.churn.as_secs_f64() / 36_000.0).to_string();
        let flags = ["--history-hours", &history_hours];
        let (node, cluster, mut world) = self.deploy("churn", self.args.sizes.sessions, &flags).await?;
        // The workload adds a fifth to warm up.
        world.sizes.duration = self.args.churn.div_f64(1.2);
        let sample = async {
            let mut samples = Report::default();
            for tenth in 1..=10 {
                tokio::time::sleep(self.args.churn / 10).await;
                samples.add(Report::figure(&format!("churn: memory {tenth}/10"), node.megabytes()?, "MB"));
                samples.add(Report::figure(
                    &format!("churn: database {tenth}/10"),
                    megabytes(&cluster).await?,
                    "MB",
                ));
            }
            Ok(samples)
        };
        let (churned, samples) = tokio::try_join!(Workload::Churn.run(&world), sample)?;
        Ok(Report::from_iter([churned, samples]))
    }
}

fn durable_cluster(data_dir: &Path) -> Result<Cluster> {
    Cluster::start(&Options { data_dir: data_dir.to_owned(), bin_dir: None, durable: true })
}

async fn megabytes(cluster: &Cluster) -> Result<f64> {
    let mut connection = PgConnection::connect(&cluster.url("postgres")).await?;
    let size = sqlx::query_scalar::<_, i64>("SELECT pg_database_size(current_database())");
    Ok(size.fetch_one(&mut connection).await? as f64 / 1e6)
}

/// The same sessions and players, reached through these nodes.
fn through(world: &World, nodes: &[&Process]) -> Result<World> {
    let urls: Vec<_> = nodes.iter().map(|node| node.url.clone()).collect();
    let World { nodes, admin, .. } = World::new(&urls, &world.key, world.sizes)?;
    Ok(World { nodes, admin, ..world.clone() })
}

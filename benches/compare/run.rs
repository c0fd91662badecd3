//! Decides the order in which a run takes its measurements.
//!
//! A shared machine's speed drifts, so the systems that are compared take turns, for several rounds.

use std::cell::Cell;
use std::iter::repeat_n;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::baselines::{self, Baseline};
use crate::process::Process;
use crate::{Args, Row, colyseus, distance};
use muster_server::internal::bench::deployment::Deployment;
use muster_server::internal::bench::report::Report;
use muster_server::internal::bench::{Sizes, Workload, long_polls};
use muster_server::internal::client::{Client, text};
use muster_server::internal::embedded_postgres::{Cluster, Options};
use muster_server::internal::terminal;

const DEPLOYMENTS_OF_EACH_BINARY: usize = 8;

const SINGLE_CALL_WORKLOADS: [(&[Row], Workload); 4] = [
    (&[Row::Poll, Row::ReadsUnderWrites], Workload::Poll),
    (&[Row::Search, Row::ReadsUnderWrites], Workload::Search),
    (&[Row::Heartbeat], Workload::Heartbeat),
    (&[Row::Register], Workload::Register),
];

/// Returns every measurement, each named `stage/name`, and the errors of the stages that failed.
pub async fn measure_all(args: &Args) -> Result<(Report, Vec<String>)> {
    let folder = tempfile::Builder::new().prefix("muster-compare-").tempdir_in(&args.scratch)?;
    let cluster = durable_cluster(&folder.path().join("postgres"))?;
    let mut run = Run {
        args,
        logs: folder.path(),
        cluster: &cluster,
        admin_key: uuid::Uuid::new_v4().to_string(),
        start: Instant::now(),
        report: Report::default(),
        errors: Vec::new(),
    };
    let outcome = match &args.earlier {
        Some(binary) => run.against_earlier(binary).await,
        None => run.all_stages().await,
    };
    if let Err(error) = outcome {
        run.record("muster", Err(error));
    }
    Ok((run.report, run.errors))
}

struct Run<'a> {
    args: &'a Args,
    logs: &'a Path,
    cluster: &'a Cluster,
    admin_key: String,
    start: Instant,
    report: Report,
    errors: Vec<String>,
}

impl Run<'_> {
    fn record(&mut self, stage: &str, outcome: Result<Report>) {
        let print_progress =
            |what: &str| terminal::note(format_args!("{:>4} s  {what}", self.start.elapsed().as_secs()));
        match outcome {
            Ok(mut report) => {
                for figure in &mut report.figures {
                    figure.name = format!("{stage}/{}", figure.name);
                }
                for measured in &mut report.measurements {
                    measured.name = format!("{stage}/{}", measured.name);
                    print_progress(&format!(
                        "{}: {}/s, p99 {} ms",
                        measured.name, measured.per_sec, measured.p99_ms
                    ));
                }
                self.report.add(report);
            }
            Err(error) => {
                print_progress(&format!("{stage}: {error:#}"));
                self.errors.push(format!("{stage}: {error:#}"));
            }
        }
    }

    async fn execute_sql(&self, database: &str, statement: &'static str) -> Result<()> {
        let mut connection = PgConnection::connect(&self.cluster.url(database)).await?;
        Ok(sqlx::raw_sql(statement).execute(&mut connection).await.map(drop)?)
    }

    /// Starts a server that speaks enough of Muster's API for the same workloads, and creates its sessions.
    async fn plain_sql(&self) -> Result<(Process, Deployment)> {
        self.execute_sql("postgres", "CREATE DATABASE plain").await?;
        let server = Baseline::PlainSql.start(self.logs, &self.cluster.url("plain")).await?;
        let mut deployment = Deployment::new(std::slice::from_ref(&server.url), "", self.args.sizes)?;
        deployment.populate(self.args.sizes.sessions).await?;
        self.execute_sql("plain", "VACUUM ANALYZE").await?;
        Ok((server, deployment))
    }

    async fn against_baselines(&mut self, deployment: &Deployment) -> Result<()> {
        let args = self.args;
        let single_call =
            Vec::from_iter(SINGLE_CALL_WORKLOADS.into_iter().filter(|(rows, _)| args.wants(rows)));
        let bare = Baseline::Ceiling.start(self.logs, "").await?;
        let ceiling = via_nodes(deployment, &[&bare])?;
        let sql = if args.no_rivals || single_call.is_empty() { None } else { Some(self.plain_sql().await?) };

        for _ in 0..args.rounds {
            for &(_, workload) in &single_call {
                self.record("ceiling", baselines::ceiling(&ceiling, &workload.name()).await);
                self.record("muster", workload.run(deployment).await);
                if let Some((_, deployment)) = &sql {
                    self.record("sql", workload.run(deployment).await);
                }
            }
            self.run_wanted("muster", deployment, &[(&[Row::ReadsUnderWrites], Workload::ReadsUnderWrites)])
                .await?;
        }
        drop(sql);
        self.execute_sql("postgres", "DROP DATABASE IF EXISTS plain WITH (FORCE)").await
    }

    /// Colyseus runs apart from the baselines, since its timers and its garbage collector would slow them.
    async fn against_colyseus(&mut self, deployment: &Deployment) -> Result<()> {
        let colyseus = colyseus::start(self.logs, self.args.sizes).await?;
        for _ in 0..self.args.rounds {
            self.record("colyseus", colyseus.search().await);
            self.record("colyseus", colyseus.join().await);
            self.record("muster", Workload::Join.run(deployment).await);
            self.record("beside colyseus", Workload::Search.run(deployment).await);
        }
        Ok(())
    }

    /// Two deployments of one binary can differ by 4% for as long as they run, so each binary is deployed several times, on a
    /// Postgres of its own. The two swap places every round, since whoever follows a round of writes meets its vacuum.
    async fn against_earlier(&mut self, earlier: &Path) -> Result<()> {
        let (args, mut binaries) = (self.args, [("earlier", earlier), ("muster", &*self.args.muster)]);
        for _ in 0..DEPLOYMENTS_OF_EACH_BINARY {
            binaries.reverse();
            let (folder, mut stages, mut running) =
                (tempfile::tempdir_in(self.logs)?, Vec::new(), Vec::new());
            for (stage, binary) in binaries {
                let (node, cluster, deployment) =
                    self.deploy(binary, &folder.path().join(stage), args.sizes.sessions, &[]).await?;
                stages.push((stage, deployment));
                running.push((node, cluster));
            }
            for &(_, workload) in SINGLE_CALL_WORKLOADS.iter().filter(|(rows, _)| args.wants(rows)) {
                let key_choices: &[bool] =
                    if workload == Workload::Register { &[false, true] } else { &[true] };
                for &has_keys in key_choices.iter().flat_map(|choice| repeat_n(choice, args.rounds as usize))
                {
                    stages.reverse();
                    self.one_round_of_each(&stages, workload, has_keys).await?;
                }
            }
        }
        Ok(())
    }

    /// Records each stage's rate, and this binary's as a share of the earlier one's.
    async fn one_round_of_each(
        &mut self,
        stages: &[(&str, Deployment)],
        workload: Workload,
        has_keys: bool,
    ) -> Result<()> {
        let (suffix, mut percent) = (if has_keys { "" } else { ", no keys" }, 100.0);
        for (stage, deployment) in stages {
            let report =
                workload.run(&Deployment { sends_idempotency_keys: has_keys, ..deployment.clone() }).await?;
            percent *= report.measurements[0].per_sec.powi(if *stage == "earlier" { -1 } else { 1 });
            self.record(&format!("{stage}{suffix}"), Ok(report));
        }
        self.record(
            "against earlier",
            Ok(Report::figure(&format!("{}{suffix}", workload.name()), percent, "%")),
        );
        Ok(())
    }

    /// Creates a stored key on `node`, and returns a deployment that has no sessions yet.
    async fn empty_deployment(&self, node: &Process) -> Result<Deployment> {
        let admin = Client::new(&node.url)?.with_credential(&self.admin_key);
        let key = admin.post("/v1/keys", json!({"name": "compare", "role": "admin"})).await?;
        Deployment::new(std::slice::from_ref(&node.url), text(&key["key"]), self.args.sizes)
    }

    async fn start_node(&self, cluster: &Cluster, flags: &[&str]) -> Result<Process> {
        self.start_binary(&self.args.muster, &cluster.url("postgres"), flags).await
    }

    async fn start_binary(&self, binary: &Path, database_url: &str, flags: &[&str]) -> Result<Process> {
        Process::start("muster", self.logs, |port| {
            let mut muster = Command::new(binary);
            muster.args(["serve", "--rate-limit", "0", "--sessions-per-address", "0"]).args(flags);
            muster.args(["--listen", &format!("127.0.0.1:{port}")]);
            muster.env("DATABASE_URL", database_url).env("MUSTER_ADMIN_KEY", &self.admin_key);
            muster
        })
        .await
    }

    /// Runs the workloads whose rows are wanted.
    async fn run_wanted(
        &mut self,
        stage: &str,
        deployment: &Deployment,
        workloads: &[(&[Row], Workload)],
    ) -> Result<()> {
        for (_, workload) in workloads.iter().filter(|(rows, _)| self.args.wants(rows)) {
            self.record(stage, workload.run(deployment).await);
            deployment.clear_scratch().await?;
        }
        Ok(())
    }

    async fn in_rounds(&mut self, stages: &[(&str, &Deployment)], workloads: &[Workload]) -> Result<()> {
        for workload in (0..self.args.rounds).flat_map(|_| workloads) {
            for (stage, deployment) in stages {
                self.record(stage, workload.run(deployment).await);
                deployment.clear_scratch().await?;
            }
        }
        Ok(())
    }

    async fn all_stages(&mut self) -> Result<()> {
        let node = self.start_node(self.cluster, &[]).await?;
        let mut deployment = self.empty_deployment(&node).await?;
        deployment.populate(self.args.sizes.sessions).await?;

        self.against_baselines(&deployment).await?;
        if self.args.wants(&[Row::Search, Row::Join]) && !self.args.no_rivals {
            self.against_colyseus(&deployment).await?;
        } else if self.args.wants(&[Row::Join]) {
            self.in_rounds(&[("muster", &deployment)], &[Workload::Join]).await?;
        }
        let under_stress: [(&[Row], _); 4] = [
            (&[Row::Mixed], Workload::Mixed),
            (&[Row::Crowd], Workload::Crowd),
            (&[Row::Tickets], Workload::Tickets),
            (&[Row::Expiry], Workload::Expiry),
        ];
        for _ in 0..self.args.rounds {
            self.run_wanted("muster", &deployment, &under_stress).await?;
        }
        if self.args.wants(&[Row::HotSession]) {
            let second = self.start_node(self.cluster, &[]).await?;
            let both = via_nodes(&deployment, &[&node, &second])?;
            self.in_rounds(&[("two nodes", &both)], &[Workload::Register, Workload::HotSession]).await?;
        }
        if self.args.wants(&[Row::Wake]) {
            self.record("two nodes", self.wake(&deployment, &node).await);
            deployment.clear_scratch().await?;
        }

        // What follows measures sizes, so each has a node and a database that no burst has enlarged.
        drop(node);
        if self.args.wants(&[Row::FarWrites]) {
            self.far_writes().await?;
        }
        if self.args.wants(&[Row::FarExpiry]) {
            self.far_expiry().await?;
        }
        if self.args.wants(&[Row::Order]) {
            self.record("order", self.time_in_the_order().await);
        }
        if self.args.wants(&[Row::Churn]) {
            self.record("muster", self.churn().await);
        }
        if self.args.wants(&[Row::Scale]) {
            self.scale().await?;
        }
        Ok(())
    }

    /// Starts a node with this many sessions, on a Postgres of its own.
    async fn deploy(
        &self,
        binary: &Path,
        folder: &Path,
        sessions: u32,
        flags: &[&str],
    ) -> Result<(Process, Cluster, Deployment)> {
        let cluster = durable_cluster(folder)?;
        let node = self.start_binary(binary, &cluster.url("postgres"), flags).await?;
        let mut deployment = self.empty_deployment(&node).await?;
        deployment.populate(sessions).await?;
        Ok((node, cluster, deployment))
    }

    /// Starts some nodes on a Postgres of their own that is far away and slow to flush, and lists some sessions.
    async fn deploy_far(
        &self,
        name: &str,
        nodes: usize,
        sizes: Sizes,
    ) -> Result<(Vec<Process>, Cluster, Deployment)> {
        let cluster =
            cluster_with(&self.logs.join(name), &["commit_delay = 2000", "commit_siblings = 0"]).await?;
        let (url, mut processes) = (distance::far_url(&cluster.url("postgres"))?, Vec::new());
        for _ in 0..nodes {
            processes.push(self.start_binary(&self.args.muster, &url, &[]).await?);
        }
        let mut deployment = Deployment { sizes, ..self.empty_deployment(&processes[0]).await? };
        deployment.populate(sizes.sessions).await?;
        let deployment = via_nodes(&deployment, &Vec::from_iter(&processes))?;
        Ok((processes, cluster, deployment))
    }

    async fn far_writes(&mut self) -> Result<()> {
        let sizes = Sizes { connections: 66, ..self.args.sizes };
        let (_one_node, _cluster, one) = self.deploy_far("far-one", 1, sizes).await?;
        let (_six_nodes, _cluster, six) = self.deploy_far("far-six", 6, sizes).await?;
        let [one_keyless, six_keyless] =
            [&one, &six].map(|keyed| Deployment { sends_idempotency_keys: false, ..keyed.clone() });
        let stages = [
            ("far 1", &one),
            ("far 6", &six),
            ("far 1, no keys", &one_keyless),
            ("far 6, no keys", &six_keyless),
        ];
        self.in_rounds(&stages, &[Workload::LightWrites, Workload::Register, Workload::HotSession]).await
    }

    async fn far_expiry(&mut self) -> Result<()> {
        let sizes = Sizes { leases: 12_000, ..self.args.sizes };
        let (_one_node, _cluster, one) = self.deploy_far("expiry-one", 1, sizes).await?;
        let (_ten_nodes, _cluster, ten) = self.deploy_far("expiry-ten", 10, sizes).await?;
        self.in_rounds(&[("far 1", &one), ("far 10", &ten)], &[Workload::Expiry]).await
    }

    /// Has Postgres time `store_batch`, which holds the lock for nearly all of its run.
    async fn time_in_the_order(&self) -> Result<Report> {
        let cluster = cluster_with(&self.logs.join("order"), &["track_functions = 'pl'"]).await?;
        let node = self.start_node(&cluster, &[]).await?;
        let mut deployment = self.empty_deployment(&node).await?;
        deployment.populate(self.args.sizes.sessions).await?;
        let mut connection = PgConnection::connect(&cluster.url("postgres")).await?;
        let mut total_ms = async || {
            // A backend reports its statistics once a second.
            tokio::time::sleep(Duration::from_millis(1_500)).await;
            let sql = "SELECT total_time FROM pg_stat_user_functions WHERE funcname = 'store_batch'";
            sqlx::query_scalar::<_, f64>(sql).fetch_one(&mut connection).await
        };
        let mut report = Report::default();
        for workload in [Workload::Register, Workload::Heartbeat] {
            let before = total_ms().await?;
            // The workload's warm-up adds a fifth to the calls that it counts.
            let calls = 1.2 * workload.run(&deployment).await?.measurements[0].requests as f64;
            report.add(Report::figure(
                &workload.name(),
                1_000.0 * (total_ms().await? - before) / calls,
                "µs",
            ));
        }
        let secs = report.figures.iter().map(|each| each.value * 10_000.0 / 1e6).sum();
        report.add(Report::figure("a million players", secs, "s"));
        Ok(report)
    }

    /// Compares two deployments that differ only in size.
    async fn scale(&mut self) -> Result<()> {
        let sessions = self.args.sizes.sessions;
        let (large_node, large_cluster, large) =
            self.deploy(&self.args.muster, &self.logs.join("tenfold"), sessions * 10, &[]).await?;
        let (_small_node, _small_cluster, small) =
            self.deploy(&self.args.muster, &self.logs.join("onefold"), sessions, &[]).await?;

        let stages = [("onefold", &small), ("tenfold", &large)];
        self.in_rounds(&stages, &[Workload::Poll, Workload::Search, Workload::Register]).await?;
        self.in_rounds(&stages[1..], &[Workload::Pages]).await?;
        self.record("tenfold", Ok(Report::figure("memory", large_node.megabytes()?, "MB")));
        self.record(
            "tenfold",
            Ok(Report::figure("database", database_megabytes(&large_cluster).await?, "MB")),
        );
        Ok(())
    }

    async fn wake(&self, deployment: &Deployment, writer: &Process) -> Result<Report> {
        let holder = self.start_node(self.cluster, &[]).await?;
        let (idle, holding) = (holder.megabytes()?, Cell::new(None));
        let mut report = long_polls::run(&via_nodes(deployment, &[writer, &holder])?, || {
            holding.set(holder.megabytes().ok())
        })
        .await?;
        let each = (holding.get().unwrap_or(f64::NAN) - idle) * 1_000.0 / f64::from(deployment.sizes.held);
        report.add(Report::figure("memory for each held poll", each, "KB"));
        Ok(report)
    }

    /// Samples memory and the database's size at the end of each tenth of the churn.
    async fn churn(&self) -> Result<Report> {
        // History must be pruned within the run: keep it for a tenth of that.
        let history_hours = (self.args.churn.as_secs_f64() / 36_000.0).to_string();
        let flags = ["--history-hours", &history_hours];
        let (node, cluster, mut deployment) = self
            .deploy(&self.args.muster, &self.logs.join("churn"), self.args.sizes.sessions, &flags)
            .await?;
        // The workload adds a fifth to warm up.
        deployment.sizes.duration = self.args.churn.div_f64(1.2);
        let sample = async {
            let mut samples = Report::default();
            for tenth in 1..=10 {
                tokio::time::sleep(self.args.churn / 10).await;
                samples.add(Report::figure(&format!("churn: memory {tenth}/10"), node.megabytes()?, "MB"));
                samples.add(Report::figure(
                    &format!("churn: database {tenth}/10"),
                    database_megabytes(&cluster).await?,
                    "MB",
                ));
            }
            Ok(samples)
        };
        let (churned, samples) = tokio::try_join!(Workload::Churn.run(&deployment), sample)?;
        Ok(Report::from_iter([churned, samples]))
    }
}

fn durable_cluster(data_dir: &Path) -> Result<Cluster> {
    Cluster::start(&Options { data_dir: data_dir.to_owned(), bin_dir: None, durable: true })
}

async fn cluster_with(data_dir: &Path, settings: &[&str]) -> Result<Cluster> {
    let cluster = durable_cluster(data_dir)?;
    let mut connection = PgConnection::connect(&cluster.url("postgres")).await?;
    for setting in settings {
        sqlx::raw_sql(AssertSqlSafe(format!("ALTER DATABASE postgres SET {setting}")))
            .execute(&mut connection)
            .await?;
    }
    Ok(cluster)
}

async fn database_megabytes(cluster: &Cluster) -> Result<f64> {
    let mut connection = PgConnection::connect(&cluster.url("postgres")).await?;
    let size = sqlx::query_scalar::<_, i64>("SELECT pg_database_size(current_database())");
    Ok(size.fetch_one(&mut connection).await? as f64 / 1e6)
}

/// Returns the same sessions and players, reached through these nodes.
fn via_nodes(deployment: &Deployment, nodes: &[&Process]) -> Result<Deployment> {
    let urls: Vec<_> = nodes.iter().map(|node| node.url.clone()).collect();
    let Deployment { nodes, admin, .. } = Deployment::new(&urls, &deployment.key, deployment.sizes)?;
    Ok(Deployment { nodes, admin, ..deployment.clone() })
}

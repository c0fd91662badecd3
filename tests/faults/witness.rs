//! Witnesses to the state of the machine. Their probes take no work and none of Muster's locks,
//! so a slow answer means that a process was starved, and a prompt one leaves Muster no excuse.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use sqlx::{Connection as _, PgConnection};

use crate::history::{Fact, Span, now, sleep};
use crate::http::Connection;
use crate::stage::Stage;

const PROBE_EVERY_SECS: f64 = 0.05;
/// The service clock takes a gap of 0.5 s for an outage, and ticks every 0.25 s.
const SLOW_SECS: f64 = PROBE_EVERY_SECS + 0.25;

pub fn watch_node(stage: &Stage, node: usize) {
    let mut connection = Connection::to(stage.node_ports[node]);
    watch(stage, || Fact::SlowProbe(node), || connection.is_ok("/healthz"));
}

/// A busy node on a busy machine is slow without ever stopping. One that hangs wants no CPU, and gets no
/// excuse from this.
pub fn watch_scheduler(stage: &Stage, node: usize, pid: &AtomicU32) {
    let (mut sampled, mut before) = (now(), secs_waited(pid.load(Relaxed)));
    while !stage.is_over() {
        sleep(2.0 * PROBE_EVERY_SECS);
        let (window, after) = (Span::since(sampled), secs_waited(pid.load(Relaxed)));
        let waits = after.iter().filter_map(|(thread, total)| Some(total - before.get(thread)?));
        let start = window.start.max(window.end - waits.fold(0.0, f64::max));
        stage.record(Span { start, ..window }, Fact::WaitedForCpu(node));
        (sampled, before) = (window.end, after);
    }
}

/// How long each thread of a process has spent ready to run, but not running.
fn secs_waited(pid: u32) -> HashMap<OsString, f64> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let waits = threads.filter_map(|thread| {
        let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        Some((thread.file_name(), figures.split(' ').nth(1)?.parse::<f64>().ok()? / 1e9))
    });
    waits.collect()
}

pub fn watch_database(stage: &Stage, url: &str) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut kept = None;
    let mut probe = async || {
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => PgConnection::connect(url).await?,
        };
        sqlx::raw_sql("SELECT pg_current_xact_id()").execute(&mut connection).await?;
        kept = Some(connection);
        anyhow::Ok(())
    };
    watch(stage, || Fact::SlowDatabase, || runtime.block_on(probe()).is_ok());
    Ok(())
}

/// Records each long gap between two good answers.
fn watch(stage: &Stage, slow: impl Fn() -> Fact, mut probe: impl FnMut() -> bool) {
    let mut last_answer = now();
    while !stage.is_over() {
        sleep(PROBE_EVERY_SECS);
        if probe() {
            let gap = Span::since(last_answer);
            if gap.secs() > SLOW_SECS {
                stage.record(gap, slow());
            }
            last_answer = gap.end;
        }
    }
}

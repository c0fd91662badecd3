//! One guest or community key at a time does their worst under the default settings, and is held to what `docs/limits.md` promises.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};

use super::abuses::{ABUSES, Abuse, Abuser, Call, Scene};
use super::bystanders::{Demands, Experience};
use super::{Database, bystanders, memory_bytes};
use crate::history::{now, sleep};
use crate::plain_client::Client;
use crate::rig::node::Node;

/// A player earns this many bytes a second, as the node counts them.
const EARNED_BYTES_PER_SECOND: f64 = 32_000.0;
const MOST_GROWTH_BYTES_PER_SECOND: f64 = 50_000.0;
const MOST_KEPT_BYTES: f64 = 10e6;
/// An untimed run is too short and too quiet for the allocator to give back all that has been freed.
const MOST_KEPT_BYTES_UNTIMED: f64 = 40e6;
const MOST_SLOWDOWN: f64 = 3.0;
/// Against a quiet p99 that was disturbed, any slowdown would pass.
const LONGEST_QUIET_P99_MS: f64 = 15.0;
const MOST_LEASE_OVERRUN_SECS: f64 = 2.0;
/// A community key has the budgets of this many players.
const KEY_SHARE: f64 = 32.0;

/// Runs the rows whose names contain `only`.
pub fn run(database: &Database, is_timed: bool, only: &str) -> Result<()> {
    let (quiet_secs, secs, demands) =
        if is_timed { (10.0, 30.0, Demands::TIMED) } else { (2.5, 8.0, Demands::PATIENT) };
    anyhow::ensure!(ABUSES.iter().any(|abuse| abuse.name.contains(only)), "no row has {only:?} in its name");
    let mut misses = Vec::new();
    println!(
        "One caller's calls          allowed   database KB/s   memory MB   others' p99 ms   lease overrun s"
    );
    for &Abuse { name, abuser, calls_per_second, prepare } in
        ABUSES.iter().filter(|abuse| abuse.name.contains(only))
    {
        let share = if abuser == Abuser::CommunityKey { KEY_SHARE } else { 1.0 };
        let (node, database_name) = database.start_capped_node(&[])?;
        let size = || {
            anyhow::Ok(database.sql(&format!("SELECT pg_database_size('{database_name}')"))?.parse::<f64>()?)
        };
        let mut call = prepare(Scene { port: node.port, abuser, is_full_size: is_timed })?;
        if is_timed {
            // What setting up has left for the disk to write would slow the quiet calls, and so flatter the row.
            database.sql("CHECKPOINT")?;
            nix::unistd::sync();
        }
        let (mut quiet, mut memory_before) = observe_with_memory(&node, quiet_secs, demands)?;
        if is_timed && quiet.p99_ms > LONGEST_QUIET_P99_MS {
            (quiet, memory_before) = observe_with_memory(&node, quiet_secs, demands)?;
            ensure!(quiet.p99_ms <= LONGEST_QUIET_P99_MS, "the machine is too busy for a timed run");
        }
        let before = (size()?, charged_bytes(node.port)?);

        let is_over = AtomicBool::new(false);
        let (during, (allowed, tried)) = thread::scope(|scope| {
            let guest = scope.spawn(|| repeat(&mut call, calls_per_second, &is_over));
            let during = bystanders::observe(node.port, secs, demands);
            is_over.store(true, Ordering::Relaxed);
            anyhow::Ok((during?, guest.join().ok().context("the guest panicked")?))
        })?;

        // A short run is mostly the burst, so the lasting rate is worked out from what each charged byte really took.
        let (grown, charged) = (size()? - before.0, charged_bytes(node.port)? - before.1);
        let growth =
            if charged > 1e6 { share * EARNED_BYTES_PER_SECOND * grown / charged } else { grown / secs };
        // The allocator gives freed memory back a little later, and only while the node is in use.
        let kept = observe_with_memory(&node, if is_timed { 6.0 } else { 3.0 }, demands)?.1 - memory_before;
        println!(
            "{name:<27} {:>8} {:>15.1} {:>11.1} {:>8.1} → {:<6.1} {:>15.2}",
            format!("{allowed}/{tried}"),
            growth / 1e3,
            kept / 1e6,
            quiet.p99_ms,
            during.p99_ms,
            during.lease_overrun_secs
        );
        ensure!(allowed > 0, "none of the guest's calls was allowed, so the row shows nothing");
        for (target, is_met) in [
            ("the database's growth", growth <= share * MOST_GROWTH_BYTES_PER_SECOND),
            (
                "the memory kept",
                kept <= share * if is_timed { MOST_KEPT_BYTES } else { MOST_KEPT_BYTES_UNTIMED },
            ),
            ("promise 4", !is_timed || during.lease_overrun_secs <= MOST_LEASE_OVERRUN_SECS),
            ("others' p99", !is_timed || during.p99_ms <= MOST_SLOWDOWN * quiet.p99_ms),
        ] {
            misses.extend((!is_met).then(|| format!("{target} under {name}")));
        }
    }
    ensure!(misses.is_empty(), "missed: {}", misses.join("; "));
    Ok(())
}

/// Also returns the node's median memory meanwhile. One reading might catch a pass of the matchmaker, which takes several
/// megabytes for a moment.
fn observe_with_memory(node: &Node, secs: f64, demands: Demands) -> Result<(Experience, f64)> {
    thread::scope(|scope| {
        let port = node.port;
        let (observer, mut readings) =
            (scope.spawn(move || bystanders::observe(port, secs, demands)), Vec::new());
        while readings.is_empty() || !observer.is_finished() {
            readings.push(memory_bytes(node, "RssAnon")?);
            sleep(0.07);
        }
        readings.sort_unstable();
        Ok((observer.join().ok().context("a bystander panicked")??, readings[readings.len() / 2] as f64))
    })
}

fn repeat(call: &mut Call, calls_per_second: f64, is_over: &AtomicBool) -> (u32, u32) {
    let (began, mut allowed, mut tried) = (now(), 0, 0);
    while !is_over.load(Ordering::Relaxed) {
        allowed += u32::from(call());
        tried += 1;
        sleep((began + f64::from(tried) / calls_per_second - now()).max(0.0));
    }
    (allowed, tried)
}

fn charged_bytes(port: u16) -> Result<f64> {
    let metrics = Client::admin(port).text("GET", "/metrics", "")?;
    let line = metrics.lines().find_map(|line| line.strip_prefix("muster_charged_storage_bytes_total "));
    Ok(line.context("no such metric")?.parse()?)
}

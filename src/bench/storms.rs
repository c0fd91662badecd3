//! Bursts of work that must neither run late nor hold up other callers.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::time::{sleep, sleep_until};

use super::allow_connections;
use super::bystanders::{beside, quiet};
use super::catalogue::{REGIONS, TOP_SKILL};
use super::connection::Request;
use super::load::{Caller, Until, together};
use super::report::{Report, Tally};
use super::world::World;
use crate::client::{Tagged, session_path, text};

const SHORTEST_LEASE: Duration = Duration::from_secs(2);
const CHECK_EVERY: Duration = Duration::from_millis(100);
const GIVE_UP_AFTER: Duration = Duration::from_secs(600);

pub async fn expiry(world: &World) -> Result<Report> {
    let calm = quiet(world, "expiry").await?;

    // Leases are whole seconds, so these end within the second after `end`, if they are all made in time.
    let leases = world.sizes.leases;
    let end = Instant::now()
        + SHORTEST_LEASE
        + Duration::from_secs_f64(2.0 * f64::from(leases) / world.create_rate);
    let ends = world
        .each(leases, async |caller, n| {
            let now = Instant::now();
            let secs = (end - now).max(SHORTEST_LEASE).as_secs_f64().ceil() as u64;
            world.create(caller, world.scratch_with(n, "ttl_secs", secs)).await?;
            Ok(now + Duration::from_secs(secs))
        })
        .await?;
    let last_end = ends.into_iter().max().unwrap_or(end);

    sleep_until(end.into()).await;
    let storm = beside(world, "expiry", async {
        let all = World::all_of(&world.scratch, 1);
        until(async || Ok(world.admin.post("/v1/sessions/search", all.clone()).await?["total"] == 0)).await?;
        Ok(Report::from_iter([
            Report::figure("expiry: the leases ended within", (last_end - end).as_secs_f64(), "s"),
            Report::figure("expiry: all gone after the last ended", last_end.elapsed().as_secs_f64(), "s"),
        ]))
    });
    Ok(Report::from_iter([calm, storm.await?]))
}

pub async fn crowd(world: &World) -> Result<Report> {
    let seats = world.sizes.seats;
    allow_connections(seats + 2 * world.sizes.connections)?;
    let players = world.new_players(seats).await?;
    let session = world.admin.post("/v1/sessions", world.scratch_with(0, "public_slots", seats)).await?;
    let id = text(&session["id"]);
    let calm = quiet(world, "crowd").await?;

    let (start, full) = (Instant::now(), format!("\"player_count\":{seats}"));
    let (joins, last_join) = (std::cell::RefCell::new(Tally::new(1)), Cell::new(start));
    let fill = async {
        together(players.iter().enumerate().map(async |(n, player)| {
            sleep_until((start + world.sizes.duration * n as u32 / seats).into()).await;
            let mut caller = Caller::connect(&world.nodes[n % world.nodes.len()]).await?;
            let sent = Instant::now();
            player.join(&mut caller, id).await?;
            joins.borrow_mut().record(0, sent);
            last_join.set(Instant::now());
            let mut etag = String::new();
            loop {
                let wait = Request::new("GET", format_args!("/v1/sessions/{id}?wait=55"), &player.token);
                let reply = caller.call(wait.if_none_match(&etag), &[200]).await?;
                if reply.holds(&full) {
                    return Ok(());
                }
                etag = reply.etag.to_owned();
            }
        }))
        .await?;
        Ok(Report::figure(
            "crowd: all saw it full after the last join",
            last_join.get().elapsed().as_secs_f64(),
            "s",
        ))
    };
    let storm = beside(world, "crowd", async {
        let (filled, late) = tokio::try_join!(fill, lease_lateness(world))?;
        Ok(Report::from_iter([filled, Report::figure("crowd: a lease took effect after its end", late, "s")]))
    });
    let storm = storm.await?;
    Ok(Report::from_iter([calm, storm, joins.into_inner().stop().report("crowd: join")]))
}

/// Lets a lease end late in the fill, when the work is heaviest, and gives the seconds until it took effect.
async fn lease_lateness(world: &World) -> Result<f64> {
    sleep(world.sizes.duration.mul_f64(0.9).saturating_sub(SHORTEST_LEASE)).await;
    let end = Instant::now() + SHORTEST_LEASE;
    let settings = world.scratch_with(0, "ttl_secs", SHORTEST_LEASE.as_secs());
    let path = session_path(&world.admin.post("/v1/sessions", settings).await?["id"]);
    let mut seen = Tagged::default();
    until(async || match world.admin.wait(&path, &mut seen).await {
        Err(error) if error.session_gone().is_some() => Ok(true),
        reply => Ok(reply.map(|_| false)?),
    })
    .await?;
    Ok(end.elapsed().as_secs_f64())
}

pub async fn tickets(world: &World) -> Result<Report> {
    const MATCH_SIZE: u64 = 10;
    let count = world.sizes.tickets;
    let rules = |window: f64| -> Value {
        json!({
            "teams": {"count": 2, "max_size": MATCH_SIZE / 2},
            "skill": {"source": "attribute", "window": window},
            "latency": {"max_ms": 80},
            "timeout_secs": 3_600,
            "session": {"type": world.scratch},
        })
    };
    // Skills are evenly spaced, and the first window spans half as many players as a match needs.
    let (queue, step) = (world.queue_path(), f64::from(TOP_SKILL) / f64::from(count));
    world.admin.put(&queue, rules(step * MATCH_SIZE as f64 / 2.0)).await?;
    let players = world.new_players(count).await?;
    let calm = quiet(world, "tickets").await?;

    let filed = world.load(Until::Done(count)).measure("tickets: create", async |caller, n| {
        let latencies = json!({REGIONS[0]: 70, REGIONS[1 + n % (REGIONS.len() - 1)]: 20 + n % 100});
        let ticket = json!({
            "queue": world.name, "attributes": {"skill": n as f64 * step}, "latencies": latencies, "ttl_secs": 600,
        });
        caller.call(Request::new("POST", format_args!("/v1/tickets"), &players[n].token).json(ticket), &[201]).await.map(drop)
    }).await?;
    let waiting = async || anyhow::Ok(world.admin.get(&queue).await?["waiting"].as_u64().unwrap_or_default());

    let standing = beside(world, "tickets waiting", async {
        sleep(world.sizes.duration).await;
        ensure!(waiting().await? == u64::from(count), "tickets that no match could hold left the queue");
        Ok(Report::default())
    })
    .await?;
    let matching = beside(world, "tickets matching", async {
        let start = Instant::now();
        world.admin.put(&queue, rules(TOP_SKILL.into())).await?;
        until(async || Ok(waiting().await? < MATCH_SIZE)).await?;
        Ok(Report::figure("tickets: all matched in", start.elapsed().as_secs_f64(), "s"))
    })
    .await?;
    world.admin.delete(&queue).await?;
    Ok(Report::from_iter([filed, calm, standing, matching]))
}

async fn until(mut done: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !done().await? {
        ensure!(start.elapsed() < GIVE_UP_AFTER, "it was not over after {GIVE_UP_AFTER:?}");
        sleep(CHECK_EVERY).await;
    }
    Ok(())
}

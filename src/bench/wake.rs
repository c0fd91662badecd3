//! Many long polls held on one node, and how soon a change through another reaches each.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use tokio::sync::Semaphore;
use tokio::time::sleep;

use super::allow_connections;
use super::calls::own_list;
use super::catalogue::SLOTS;
use super::load::{Caller, Load, Until, together};
use super::report::{Report, Tally};
use super::world::World;

const CHANGES_PER_SEC: f64 = 200.0;
/// For the last polls to reach the server, and at the end for the last wakes to come back.
const SETTLE: Duration = Duration::from_secs(1);
const WAKE_AT_THE_LATEST: Duration = Duration::from_secs(10);

/// A latency runs from sending the write to reading the woken poll's reply, so it includes the commit.
/// `while_held` is called once every poll is held.
pub async fn run(world: &World, while_held: impl FnOnce()) -> Result<Report> {
    let held = world.sizes.held;
    allow_connections(held + world.sizes.connections)?;
    let players = world.new_players(held).await?;
    let changes = held.min((world.sizes.duration.as_secs_f64() * CHANGES_PER_SEC) as u32);
    let sessions = world
        .each(changes.div_ceil(SLOTS), async |caller, n| {
            world.create(caller, world.settings(&world.scratch, n)).await
        })
        .await?;

    let changed_at = vec![Cell::new(None::<Instant>); players.len()];
    let (holding, wakes) = (Cell::new(0), RefCell::new(Tally::new(1)));
    let door = Semaphore::new(world.sizes.connections as usize);
    let hold = together(players.iter().zip(&changed_at).map(async |(player, changed_at)| -> Result<()> {
        // All at once, they would overflow the server's queue of connections.
        let entering = door.acquire().await?;
        let mut caller = Caller::connect(&world.nodes[world.nodes.len() - 1]).await?;
        let mut etag = caller.call(own_list(&player.token, ""), &[200]).await?.etag.to_owned();
        drop(entering);
        holding.set(holding.get() + 1);
        loop {
            let reply =
                caller.call(own_list(&player.token, "?wait=55").if_none_match(&etag), &[200, 304]).await?;
            if reply.status == 200 {
                let since = changed_at.take().ok_or_else(|| anyhow!("a poll woke with nothing changed"))?;
                ensure!(reply.holds(&world.scratch), "a poll woke without the change");
                wakes.borrow_mut().record(0, since);
                etag = reply.etag.to_owned();
            }
        }
    }));

    let change = async {
        while holding.get() < held {
            sleep(SETTLE / 10).await;
        }
        sleep(SETTLE).await;
        while_held();
        wakes.borrow_mut().count_from(Instant::now());
        let load = Load { nodes: &world.nodes[..1], ..world.load(Until::Done(changes)).at(CHANGES_PER_SEC) };
        let writes = load
            .measure("wake: the write alone", async |caller, n| {
                changed_at[n].set(Some(Instant::now()));
                world.register(caller, &sessions[n % sessions.len()], &players[n].id).await
            })
            .await?;
        let deadline = Instant::now() + WAKE_AT_THE_LATEST;
        while changed_at.iter().any(|at| at.get().is_some()) {
            ensure!(Instant::now() < deadline, "a poll slept through its change for {WAKE_AT_THE_LATEST:?}");
            sleep(SETTLE / 100).await;
        }
        Ok(writes)
    };
    let writes = tokio::select! {
        Err(error) = hold => Err(error),
        writes = change => writes,
    }?;
    Ok(Report::from_iter([wakes.into_inner().stop().report("wake"), writes]))
}

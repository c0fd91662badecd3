//! Workloads whose calls arrive at fixed rates, as a real population's do, however slow the replies.

use anyhow::Result;

use super::load::Caller;
use super::report::Report;
use super::world::World;

/// A session's life is so many writes.
const WRITES_IN_A_LIFE: f64 = 6.0;

/// Every server heartbeats each 10 s and is replaced each 10 minutes. Each has 5 players online, who poll
/// each 15 s, search each minute, and join a game and leave it each 5 minutes.
pub async fn mixed(world: &World) -> Result<Report> {
    let servers = world.sessions.len() as f64;
    let online = servers * 5.0;
    let joiners = world.new_players(world.sizes.connections).await?;
    let play = async |caller: &mut Caller<'_>, _| {
        let (player, session) = (&joiners[caller.number], world.any_session());
        player.join(caller, session).await?;
        world.register(caller, session, &player.id).await?;
        player.leave(caller, session).await
    };

    let [polls, searches, heartbeats, games, lives] =
        [online / 15.0, online / 60.0, servers / 10.0, online / 300.0, servers / 600.0]
            .map(|rate| world.flat_out().at(rate));
    let parts = tokio::try_join!(
        polls.measure("mixed: poll", async |caller, _| world.poll(caller).await),
        searches.measure("mixed: search", async |caller, n| world.search(caller, n).await),
        heartbeats.measure("mixed: heartbeat", async |caller, _| world.heartbeat(caller).await),
        games.measure("mixed: join, register, leave", play),
        lives.measure("mixed: create to destroy", async |caller, n| live(world, caller, n).await),
    )?;
    Ok(Report::from_iter(<[Report; 5]>::from(parts)))
}

pub async fn churn(world: &World) -> Result<Report> {
    let load = world.flat_out().at(f64::from(world.sizes.writes) / WRITES_IN_A_LIFE);
    load.measure("churn", async |caller, n| live(world, caller, n).await).await
}

/// A session's whole life, with players never seen before or again.
async fn live(world: &World, caller: &mut Caller<'_>, number: usize) -> Result<()> {
    let id = world.create(caller, world.settings(&world.scratch, number)).await?;
    for _ in 0..2 {
        world.register(caller, &id, &world.new_player_id()).await?;
    }
    for (method, rest) in [("POST", "/start"), ("POST", "/end"), ("DELETE", "")] {
        caller.call(world.to_session(method, &id, rest), &[200]).await?;
    }
    Ok(())
}

//! Workloads that run flat out and need more than one kind of call.

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use serde_json::Value;

use super::catalogue::{PAGE, REGIONS};
use super::connection::Request;
use super::load::{Caller, Until, on_own_thread};
use super::report::Report;
use super::world::World;
use crate::client::{encoded, text};

/// Two players for each session join one, as Colyseus's do. Then each moves to another, and then leaves.
pub async fn join(world: &World) -> Result<Report> {
    let count = 2 * world.sessions.len() as u32;
    let players = world.new_players(count).await?;
    let mut sessions: Vec<&str> = world.sessions.iter().map(|session| session.id.as_str()).collect();
    sessions.shuffle(&mut rand::rng());
    let [first, second] = [0, sessions.len() / 2].map(|skip| {
        let sessions = &sessions;
        move |n: usize| sessions[(n + skip) % sessions.len()]
    });

    let load = world.load(Until::Done(count));
    let joins = load.measure("join", async |caller, n| players[n].join(caller, first(n)).await).await?;
    let moves = load.measure("move", async |caller, n| players[n].join(caller, second(n)).await).await?;
    let leaves = load.measure("leave", async |caller, n| players[n].leave(caller, second(n)).await).await?;
    Ok(Report::from_iter([joins, moves, leaves]))
}

pub async fn hot_session(world: &World) -> Result<Report> {
    let settings = world.scratch_with(0, "public_slots", world.sizes.connections);
    let session = world.admin.post("/v1/sessions", settings).await?;
    let id = text(&session["id"]);
    let mut report =
        world.flat_out().measure("hot-session", async |caller, _| world.visit(caller, id).await).await?;

    let by_node = &report.measurements[0].requests_by_node;
    let least = by_node.iter().min().copied().unwrap_or_default() as f64;
    let share = 100.0 * least / report.measurements[0].requests.max(1) as f64;
    report.add(Report::figure("hot-session: the least served node's share", share, "%"));
    Ok(report)
}

pub async fn reads_under_writes(world: &World) -> Result<Report> {
    let writer = world.clone();
    let writes = on_own_thread(async move || {
        let mut load = writer.flat_out().at(f64::from(writer.sizes.writes) / 2.0);
        // As long as both reads, each with its warm-up.
        load.until = Until::Elapsed(writer.sizes.duration * 2);
        load.measure("writes beside reads", async |caller, _| {
            writer.visit(caller, writer.any_session()).await
        })
        .await
    });
    let reads = async {
        let load = world.flat_out();
        let polls = load.measure("poll under writes", async |caller, _| world.poll(caller).await).await?;
        let searches =
            load.measure("search under writes", async |caller, n| world.search(caller, n).await).await?;
        Ok([polls, searches])
    };
    let (writes, reads) = tokio::try_join!(writes, reads)?;
    Ok(reads.into_iter().chain([writes]).collect())
}

pub async fn pages(world: &World) -> Result<Report> {
    let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
    for region in REGIONS {
        let first = format!("/v1/sessions?type={}&include=own&filter=region%3D%22{region}%22", world.name);
        lasts.push(format!("{first}{}", cursor_of_last_page(world, &first).await?));
        firsts.push(first);
    }
    let read = async |caller: &mut Caller<'_>, target: &str| {
        let request = Request::new("GET", format_args!("{target}"), world.any_token());
        anyhow::Ok(caller.call(request, &[200]).await?.holds("\"next_cursor\":"))
    };
    let load = world.flat_out();
    let first = load
        .measure("first page", async |caller, n| read(caller, &firsts[n % firsts.len()]).await.map(drop))
        .await?;
    let last = load
        .measure("last page", async |caller, n| {
            ensure!(!read(caller, &lasts[n % lasts.len()]).await?, "a last page has a next one");
            Ok(())
        })
        .await?;
    Ok(Report::from_iter([first, last]))
}

/// Pages through `search` until one page is left, and gives the parameter that asks for it.
async fn cursor_of_last_page(world: &World, search: &str) -> Result<String> {
    let player = world.admin.signed_in(world.any_token());
    let total = player.get(search).await?["total"].as_u64().unwrap_or_default() as usize;
    let (mut to_skip, mut cursor) = (total.saturating_sub(PAGE), String::new());
    while to_skip > 0 {
        let limit = to_skip.min(200);
        let page: Value = player.get(&format!("{search}&limit={limit}{cursor}")).await?;
        cursor = format!("&cursor={}", encoded(text(&page["next_cursor"])));
        to_skip -= limit;
    }
    Ok(cursor)
}

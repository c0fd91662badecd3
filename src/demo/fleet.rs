//! A dedicated server, on which players come and go while the maps rotate.

use std::ops::Range;

use serde_json::{Value, json};

use super::cast::{BUILD, MAPS, MODES, REGIONS, any, handle, player_id};
use super::{Story, act, pause};
use crate::client::{Client, session_path};

/// How rare each oddity is, such as a password or a beta build.
const ONE_IN: usize = 11;

pub async fn serve(key: Client, number: usize, trusted: bool) -> Story {
    let slots = [8, 12, 16, 16, 24, 32][number % 6];
    let session = key.post("/v1/sessions", settings(number, slots, trusted)).await?;
    let path = session_path(&session["id"]);

    // The roster is a window that slides over this server's own regulars: the first to come leave first.
    let mut roster = 0..rand::random_range(0..=slots);
    for round in 0.. {
        // A third of the servers spend their first round warming up, so that every state shows at once.
        let playing = round > 0 || !number.is_multiple_of(3);
        register(&key, &path, number, &roster).await?;
        if playing {
            act(&key, &path, "start").await?;
        }
        for _ in 0..rand::random_range(4..12) {
            pause(3.0..9.0).await;
            roster.start = (roster.start + rand::random_range(0..=2)).min(roster.end);
            roster.end = (roster.end + rand::random_range(0..=2)).min(roster.start + slots);
            register(&key, &path, number, &roster).await?;
        }
        if playing {
            act(&key, &path, "end").await?;
        }
        // A slow map load outlasts the lease, so the session goes stale and then revives.
        pause(if number % ONE_IN == 5 { 45.0..60.0 } else { 4.0..10.0 }).await;
        key.patch(&path, json!({"attributes": {"map": any(&MAPS)}})).await?;
    }
    Ok(())
}

fn settings(number: usize, slots: usize, trusted: bool) -> Value {
    const CLUBS: [&str; 6] = [
        "24/7 Harbor",
        "Rookies welcome",
        "夜ふかしサーバー",
        "Snipers only 🎯",
        "Os Madrugadores",
        "Low gravity",
    ];
    let (region, mode) = (REGIONS[number % REGIONS.len()], MODES[number % MODES.len()]);
    let official = format!("Official {mode} {region} #{}", number + 1);
    json!({
        "instance": format!("demo-{number}"),
        "name": if trusted { official.as_str() } else { CLUBS[number % CLUBS.len()] },
        "public_slots": slots,
        "region": region,
        "build": if number % ONE_IN == 3 { "1.5.0-beta" } else { BUILD },
        "password": (number % ONE_IN == 1).then_some("demo"),
        "allow_join_in_progress": number % ONE_IN != 7,
        // An address set aside for documentation, where no game can be sent at a stranger.
        "address": {"port": 7777 + number, "host": trusted.then(|| format!("203.0.113.{}", number + 1))},
        "attributes": {"mode": mode, "map": any(&MAPS), "skill": 600 + number * 370 % 1900, "modded": !trusted},
    })
}

async fn register(key: &Client, path: &str, server: usize, roster: &Range<usize>) -> Story {
    const REGULARS: usize = 100;
    let numbers = roster.clone().map(|place| (server + 1) * REGULARS + place % REGULARS);
    let players =
        numbers.map(|n| json!({"player_id": player_id(n), "display_name": handle(n), "team": n % 2}));
    key.put(&format!("{path}/players"), json!({"players": players.collect::<Vec<_>>()})).await.map(drop)
}

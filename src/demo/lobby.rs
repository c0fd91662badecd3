//! A player who hosts a game on their own machine, and the friends who drop in.

use std::ops::Range;

use serde_json::json;

use super::cast::{BUILD, MAPS, REGIONS, any, handle, sign_in};
use super::{Story, act, pause};
use crate::client::{Client, session_path};

pub async fn play(admin: Client, friends: Range<usize>) -> Story {
    let first = friends.start;
    let players = sign_in(&admin, friends).await?;
    let Some((host, guests)) = players.split_first() else { return Ok(()) };
    let settings = json!({
        "name": format!("{}'s game", handle(first)),
        "public_slots": 6, "build": BUILD, "region": REGIONS[first % REGIONS.len()],
        "uses_presence": true, "code_length": 6, "address": {"port": 7777},
        "attributes": {"mode": "co-op", "map": any(&MAPS)},
    });
    let path = session_path(&host.post("/v1/sessions", settings).await?["id"]);

    for guest in guests {
        pause(1.0..7.0).await;
        let seat = guest.post(&format!("{path}/join"), json!({"build": BUILD})).await?;
        pause(0.5..2.0).await;
        host.post(&format!("{path}/players"), json!({"seat_token": seat["seat_token"]})).await?;
        guest.patch(&format!("{path}/players/me"), json!({"attributes": {"ready": true}})).await?;
    }
    act(host, &path, "start").await?;
    for _ in 0..rand::random_range(3..9) {
        pause(9.0..10.0).await;
        act(host, &path, "heartbeat").await?;
    }
    act(host, &path, "end").await?;
    for player in players.iter().rev() {
        pause(1.0..3.0).await;
        act(player, &path, "leave").await?;
    }
    Ok(())
}

//! A player, or a party, who queue for a match and play it.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::cast::{BUILD, player_id, sign_in};
use super::pool::POOL_REGIONS;
use super::{Story, act, pause};
use crate::client::{self, Client, Tagged, list, session_path, text};

pub async fn play(admin: Client, members: Range<usize>, queue: &str) -> Story {
    let squad = sign_in(&admin, members.clone()).await?;
    let Some((leader, friends)) = squad.split_first() else { return Ok(()) };
    if !friends.is_empty() {
        let party = json!({"type": "party", "private_slots": 4, "ttl_secs": 120});
        let path = session_path(&leader.post("/v1/sessions", party).await?["id"]);
        for (friend, number) in friends.iter().zip(members.clone().skip(1)) {
            leader.post(&format!("{path}/invites"), json!({"player_id": player_id(number)})).await?;
            pause(0.5..2.0).await;
            act(friend, &path, "join").await?;
        }
    }
    let Some(path) = find_match(&squad, members.start, queue).await? else { return Ok(()) };

    for player in &squad {
        pause(0.1..0.7).await;
        player.post(&format!("{path}/join"), json!({"build": BUILD})).await?;
    }
    let leader_id = player_id(members.start);
    let playing = |session: &Value| {
        session["state"] != "ended"
            && list(&session["players"]).iter().any(|seat| seat["player_id"] == leader_id)
    };
    let mut session = Tagged::default();
    leader.wait(&path, &mut session).await?;
    while playing(&session.body) {
        leader.wait(&path, &mut session).await?;
    }
    for player in &squad {
        act(player, &path, "leave").await?;
    }
    Ok(())
}

/// Waits on a ticket, and gives the match's session unless the ticket ended some other way.
async fn find_match(squad: &[Client], number: usize, queue: &str) -> Result<Option<String>, client::Error> {
    let near = POOL_REGIONS[number % POOL_REGIONS.len()];
    let ping = |region: &str| rand::random_range(if region == near { 15..55 } else { 85..140 });
    let latencies: Map<_, _> = POOL_REGIONS.iter().map(|at| (at.to_string(), json!(ping(at)))).collect();
    let request = json!({"queue": queue, "build": BUILD, "latencies": latencies, "with_party": true});
    let path = format!("/v1/tickets/{}", text(&squad[0].post("/v1/tickets", request).await?["id"]));

    let mut ticket = Tagged::default();
    loop {
        squad[0].wait(&path, &mut ticket).await?;
        if ticket.body["status"] != "waiting" {
            return Ok(ticket.body.get("session_id").map(session_path));
        }
        for player in squad {
            act(player, "/v1/players/me", "heartbeat").await?;
        }
    }
}

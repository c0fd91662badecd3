//! `muster dev --demo`: made-up servers and players, which use the public API as real ones would.

mod cast;
mod fleet;
mod lobby;
mod pool;
mod squad;

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{self, Client, list, text};

const FLEET_SERVERS: usize = 32;
const COMMUNITY_SERVERS: usize = 6;
const POOL_SERVERS: usize = 12;
const LOBBIES: usize = 6;
/// Each queue's name and team size, and the sizes of the squads that play in it.
const QUEUES: [(&str, u32, &[usize]); 2] =
    [("demo-duel", 1, &[1; 9]), ("demo-ranked", 3, &[3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1])];

/// One stretch of an actor's life. It starts afresh, whatever an earlier one or an earlier run left.
type Story = Result<(), client::Error>;

/// Plays until it is dropped.
pub async fn run(url: String, admin_key: String) -> Result<()> {
    let admin = Client::new(&url.parse()?)?.signed_in(&admin_key);
    let fleet = fresh_key(&admin, "demo-fleet", "server").await?;
    let community = fresh_key(&admin, "demo-community", "community").await?;

    let mut actors = JoinSet::new();
    for number in 0..FLEET_SERVERS + COMMUNITY_SERVERS {
        let trusted = number < FLEET_SERVERS;
        let key = if trusted { &fleet } else { &community };
        actors.spawn(repeat(key.clone(), move |key| fleet::serve(key, number, trusted)));
    }
    for number in 0..POOL_SERVERS {
        actors.spawn(repeat(fleet.clone(), move |key| pool::serve(key, number)));
    }
    let mut players = cast::Casting::default();
    for _ in 0..LOBBIES {
        let friends = players.take(4);
        actors.spawn(repeat(admin.clone(), move |admin| lobby::play(admin, friends.clone())));
    }
    for (queue, team_size, squads) in QUEUES {
        admin.put(&format!("/v1/queues/{queue}"), pool::queue_rules(team_size)).await?;
        for size in squads {
            let members = players.take(*size);
            actors.spawn(repeat(admin.clone(), move |admin| squad::play(admin, members.clone(), queue)));
        }
    }
    while let Some(stopped) = actors.join_next().await {
        stopped?;
    }
    Ok(())
}

/// A new key in place of an earlier run's, whose sessions it inherits with the name.
async fn fresh_key(admin: &Client, name: &str, role: &str) -> Result<Client> {
    for old in list(&admin.get("/v1/keys").await?["items"]).iter().filter(|key| key["name"] == name) {
        admin.delete(&format!("/v1/keys/{}", text(&old["id"]))).await?;
    }
    let key = admin.post("/v1/keys", json!({"name": name, "role": role})).await?;
    Ok(admin.signed_in(text(&key["key"])))
}

async fn repeat<S: Future<Output = Story>>(client: Client, story: impl Fn(Client) -> S) {
    pause(0.0..1.0).await;
    loop {
        match story(client.clone()).await {
            Err(error) if error.is("invalid_request") => tracing::warn!(%error, "a demo request was refused"),
            // Whoever tries the console kicks, bans and destroys, and the actors take it in their stride.
            Err(error) => tracing::debug!(%error, "a demo actor starts over"),
            Ok(()) => {}
        }
        pause(2.0..8.0).await;
    }
}

async fn pause(secs: Range<f64>) {
    tokio::time::sleep(Duration::from_secs_f64(rand::random_range(secs))).await;
}

/// Does something to the session at `path` that needs no body, such as `start`.
async fn act(client: &Client, path: &str, action: &str) -> Story {
    client.post(&format!("{path}/{action}"), json!({})).await.map(drop)
}

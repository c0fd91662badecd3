//! The demo's players and places.

use std::ops::Range;

use serde_json::json;

use super::act;
use crate::client::{self, Client, list, session_path, text};

pub const BUILD: &str = "1.4.2";
pub const REGIONS: [&str; 5] = ["eu-west", "us-east", "us-west", "ap-northeast", "sa-east"];
pub const MODES: [&str; 4] = ["conquest", "ctf", "deathmatch", "payload"];
pub const MAPS: [&str; 8] =
    ["Harbor", "Foundry", "Glacier", "Canyon", "Orchard", "Reactor", "Citadel", "Delta"];

pub fn any<T: Copy>(choices: &[T]) -> T {
    choices[rand::random_range(0..choices.len())]
}

/// The same handle for the same number in every run.
pub fn handle(number: usize) -> String {
    const FIRST: [&str; 13] = [
        "Neon", "Rusty", "Silent", "Turbo", "Frosty", "Lucky", "Pixel", "Feral", "Cosmic", "Sly", "Iron",
        "Mossy", "Zero",
    ];
    const SECOND: [&str; 11] =
        ["Otter", "Comet", "Badger", "Waffle", "Falcon", "Cactus", "Moth", "Anvil", "Yeti", "Noodle", "Lynx"];
    format!("{}{}{}", FIRST[number % FIRST.len()], SECOND[number % SECOND.len()], number * 37 % 100)
}

pub fn player_id(number: usize) -> String {
    format!("demo-{number}")
}

/// Hands out player numbers, each to one actor.
#[derive(Default)]
pub struct Casting(usize);

impl Casting {
    pub fn take(&mut self, count: usize) -> Range<usize> {
        self.0 += count;
        self.0 - count..self.0
    }
}

/// Signs these players in, and takes them out of wherever they were.
pub async fn sign_in(admin: &Client, numbers: Range<usize>) -> Result<Vec<Client>, client::Error> {
    let mut players = Vec::new();
    for number in numbers {
        let who = json!({"player_id": player_id(number), "display_name": handle(number)});
        let player = admin.signed_in(text(&admin.post("/v1/auth/token", who).await?["token"]));
        let mine = player.get("/v1/players/me/sessions").await?;
        if let Some(ticket) = mine["ticket"]["id"].as_str() {
            player.delete(&format!("/v1/tickets/{ticket}")).await?;
        }
        for kind in ["game", "party"] {
            for id in ["session_ids", "reserved_sessions"]
                .iter()
                .flat_map(|held| list(&mine["sessions"][kind][held]))
            {
                act(&player, &session_path(id), "leave").await?;
            }
        }
        players.push(player);
    }
    Ok(players)
}

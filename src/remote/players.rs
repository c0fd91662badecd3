//! `muster players` and `muster token`.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::cells::{cell, columns, occupancy, state};
use super::{Remote, history, if_allowed};
use crate::client::{encoded, list, text};
use crate::terminal::table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a player's sessions, invites, ticket, ratings and history
    #[command(after_help = "Example:\n  muster players show 76561198000000001")]
    Show {
        /// The player's id
        player: String,
        /// How many of the latest events to show
        #[arg(long, default_value_t = 20)]
        events: u32,
        #[command(flatten)]
        remote: Remote,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Show { player, events, remote } = self;
        ensure!(!matches!(player.as_str(), "" | "." | ".."), "a URL cannot name the player {player:?}");
        let client = remote.client()?;
        let path = format!("/v1/players/{}", encoded(&player));

        let mut report = client.get(&format!("{path}/sessions?expand=sessions")).await?;
        report["player_id"] = json!(player);
        if let Some(ratings) = if_allowed(client.get(&format!("{path}/ratings")).await)? {
            report["ratings"] = ratings["items"].clone();
        }
        if let Some(latest) = if_allowed(history::latest(&client, &path, events).await)? {
            report["events"] = json!(latest);
        }
        remote.print(&report, describe)
    }
}

fn describe(report: &Value) -> String {
    let mut parts = vec![seats(report)];
    if let Some(ticket) = report.get("ticket") {
        parts.push(format!("Waiting in queue {} on ticket {}.", cell(&ticket["queue"]), cell(&ticket["id"])));
    }
    if let Some(ratings) = report.get("ratings") {
        let mut ratings = list(ratings).to_vec();
        for rating in &mut ratings {
            for field in ["rating", "uncertainty"] {
                rating[field] = json!(rating[field].as_f64().map(|exact| exact.round() as i64));
            }
        }
        parts.push(columns(&ratings, &["queue", "rating", "uncertainty", "matches"], "No ratings."));
    }
    parts.push(match report.get("events") {
        Some(events) => history::table(list(events), "session_id"),
        None => "A player's history needs a backend or admin key.".to_owned(),
    });
    parts.join("\n\n")
}

fn seats(report: &Value) -> String {
    let mut rows = Vec::new();
    for (kind, of_kind) in report["sessions"].as_object().into_iter().flatten() {
        let ids = |field: &str| list(&of_kind[field]).iter().map(text);
        let invites = of_kind["pending_invites"].as_object().into_iter().flatten();
        let places = (ids("session_ids").map(|id| (id, "seated")))
            .chain(ids("reserved_sessions").map(|id| (id, "reserved")))
            .chain(invites.map(|(id, _)| (id.as_str(), "invited")));
        rows.extend(places.map(|(id, place)| {
            let session = &report["expanded"][id];
            let name = cell(&session["name"]);
            vec![id.to_owned(), kind.clone(), place.to_owned(), state(session), occupancy(session), name]
        }));
    }
    if rows.is_empty() {
        return "In no session.".to_owned();
    }
    table(&["SESSION", "TYPE", "PLACE", "STATE", "PLAYERS", "NAME"], rows)
}

#[derive(clap::Args)]
pub struct Token {
    /// The player's id
    player: String,
    /// The name that other players see
    #[arg(long)]
    display_name: Option<String>,
    /// How long the token lasts [default: an hour]
    #[arg(long)]
    ttl_secs: Option<u32>,
    #[command(flatten)]
    remote: Remote,
}

impl Token {
    pub async fn run(self) -> Result<()> {
        let body =
            json!({"player_id": self.player, "display_name": self.display_name, "ttl_secs": self.ttl_secs});
        let minted = self.remote.client()?.post("/v1/auth/token", body).await?;
        self.remote.print(&minted, |minted| cell(&minted["token"]))
    }
}

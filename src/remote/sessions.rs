//! `muster sessions`.

use anyhow::Result;
use serde_json::{Value, json};

use super::cells::{cell, columns, occupancy, state};
use super::{Remote, history, watch};
use crate::client::{Client, list};
use crate::domain::{SessionId, limits};
use crate::terminal::table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search for sessions
    #[command(after_help = "Examples:
  muster sessions list --filter 'region = \"eu\" and player_count > 0' --sort -player_count
  muster sessions list --type party --hidden
  muster sessions list --build 1.4.2 --explain $SESSION")]
    List(Search),
    /// Show a session's settings and players
    #[command(after_help = "Example:\n  muster sessions show $SESSION --json | jq .connect_string")]
    Show(One),
    /// Print each change to a session, until it is gone
    #[command(after_help = "Example:\n  muster sessions watch $SESSION")]
    Watch(One),
    /// Show what happened to a session, even one that is gone
    #[command(after_help = "Example:\n  muster sessions history $SESSION")]
    History(One),
    /// Destroy a session, freeing every seat
    #[command(after_help = "Example:\n  muster sessions destroy $SESSION")]
    Destroy(One),
}

#[derive(clap::Args)]
pub struct One {
    /// The session's id
    id: SessionId,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub struct Search {
    /// Such as 'region = "eu" and attributes.skill >= 1000'
    #[arg(long)]
    filter: Option<String>,
    /// The type of session
    #[arg(long = "type", value_name = "TYPE", default_value = "game")]
    kind: String,
    /// Only sessions of exactly this build
    #[arg(long)]
    build: Option<String>,
    /// Fields to sort by, comma-separated; -field is descending
    #[arg(long, allow_hyphen_values = true)]
    sort: Option<String>,
    /// The most sessions to print
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Also stale, unadvertised and LAN sessions (backend or admin key)
    #[arg(long)]
    hidden: bool,
    /// Say why a player making this search would not find that session
    #[arg(long, value_name = "SESSION", conflicts_with = "hidden")]
    explain: Option<SessionId>,
    #[command(flatten)]
    remote: Remote,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List(search) => search.run().await,
            Self::Show(one) => one.remote.print(&one.remote.client()?.get(&one.path()).await?, describe),
            Self::Watch(one) => watch::run(&one.remote, &one.path()).await,
            Self::History(one) => {
                let events = history::read(&one.remote.client()?, &one.path()).await?;
                one.remote.print(&json!({"items": events}), |_| history::table(&events, "player_id"))
            }
            Self::Destroy(one) => {
                let reply = one.remote.client()?.delete(&one.path()).await?;
                one.remote.print(&reply, |reply| format!("Destroyed session {}.", cell(&reply["id"])))
            }
        }
    }
}

impl One {
    fn path(&self) -> String {
        format!("/v1/sessions/{}", self.id)
    }
}

impl Search {
    async fn run(self) -> Result<()> {
        let client = self.remote.client()?;
        let mut query =
            json!({"filter": self.filter, "type": self.kind, "build": self.build, "sort": self.sort});
        if let Some(id) = self.explain {
            query["explain"] = json!(id);
            return self
                .remote
                .print(&client.query("/v1/sessions", &set(&query)).await?["explanation"], explain);
        }
        query["include"] = json!(if self.hidden { "full,closed,own,hidden" } else { "full,closed,own" });
        self.remote.print(&pages(&client, query, self.limit as usize).await?, browse)
    }
}

/// The parameters that have a value.
fn set(query: &Value) -> Vec<(&String, &Value)> {
    query.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).collect()
}

/// Up to `limit` results as one page, however many calls that takes.
async fn pages(client: &Client, mut query: Value, limit: usize) -> Result<Value> {
    let mut items = Vec::new();
    loop {
        query["limit"] = json!((limit - items.len()).min(limits::PAGE_RESULTS));
        let page = client.query("/v1/sessions", &set(&query)).await?;
        items.extend_from_slice(list(&page["items"]));
        if items.len() >= limit || page["next_cursor"].is_null() {
            return Ok(json!({"items": items, "total": page["total"]}));
        }
        query["cursor"] = page["next_cursor"].clone();
    }
}

fn browse(page: &Value) -> String {
    let sessions = list(&page["items"]);
    if sessions.is_empty() {
        return "No sessions match.".to_owned();
    }
    // The name goes last, where a long one, or one in a right-to-left script, moves no other column.
    let rows = sessions.iter().map(|session| {
        let [id, region, build, address, name] =
            ["id", "region", "build", "connect_string", "name"].map(|field| cell(&session[field]));
        vec![id, state(session), occupancy(session), region, build, address, name]
    });
    let listed = table(&["ID", "STATE", "PLAYERS", "REGION", "BUILD", "ADDRESS", "NAME"], rows);
    match page["total"].as_u64() {
        Some(total) if total > sessions.len() as u64 => {
            format!("{listed}\n\n{} of {total}; raise --limit for more.", sessions.len())
        }
        _ => listed,
    }
}

fn explain(explanation: &Value) -> String {
    columns(list(&explanation["reasons"]), &["code", "desc"], "This search lists it.")
}

fn describe(session: &Value) -> String {
    const FIRST: [&str; 6] = ["id", "name", "type", "state", "host", "connect_string"];
    let others = session.as_object().into_iter().flatten().map(|(field, _)| field.as_str());
    let fields =
        FIRST.into_iter().chain(others.filter(|field| *field != "players" && !FIRST.contains(field)));
    let settings = table(&[], fields.map(|field| vec![field.to_owned(), cell(&session[field])]));
    let none = if session["player_count"] == 0 { "No players." } else { "This key may not see the players." };
    let seat = ["player_id", "status", "slot", "team", "verified", "since", "display_name"];
    format!("{settings}\n\n{}", columns(list(&session["players"]), &seat, none))
}

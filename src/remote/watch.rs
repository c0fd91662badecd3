//! `muster sessions watch`: a session's changes as they happen.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::Remote;
use super::cells::{cell, occupancy, state};
use crate::client::{Tagged, list};
use crate::terminal;

const RETRY: Duration = Duration::from_secs(1);

pub async fn run(remote: &Remote, path: &str) -> Result<()> {
    let client = remote.client()?;
    let print = |document: &Value, lines: Vec<String>| {
        if remote.json {
            return terminal::print(document);
        }
        let now = chrono::Utc::now().format("%H:%M:%SZ");
        lines.iter().try_for_each(|line| terminal::print(format_args!("{now}  {line}")))
    };

    let mut seen = Tagged::default();
    client.wait(path, &mut seen).await?;
    let session = &seen.body;
    print(session, vec![format!("{}  {}  {}", state(session), occupancy(session), cell(&session["name"]))])?;

    let mut in_touch = true;
    loop {
        let before = seen.body.clone();
        let outcome = client.wait(path, &mut seen).await;
        match &outcome {
            Ok(true) => print(&seen.body, changes(&before, &seen.body))?,
            // A node that is shutting down answers at once, and must not be asked in a tight loop.
            Ok(false) => tokio::time::sleep(RETRY / 10).await,
            Err(error) if error.is_passing() => {
                if in_touch {
                    terminal::note(format_args!("{error}; still trying"));
                }
                tokio::time::sleep(RETRY).await;
            }
            Err(error) => {
                let Some(reason) = error.session_gone() else { return Ok(outcome.map(drop)?) };
                let last = json!({"id": before["id"], "state": "destroyed", "reason": reason});
                return Ok(print(&last, vec![format!("gone: {}", terminal::inert(reason))])?);
            }
        }
        in_touch = outcome.is_ok();
    }
}

/// A line for each setting or seat that differs.
fn changes(before: &Value, after: &Value) -> Vec<String> {
    let (before, after) = (facts(before), facts(after));
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let changed = names.into_iter().filter(|name| before.get(*name) != after.get(*name));
    changed
        .map(|name| {
            let [was, is] = [&before, &after].map(|facts| facts.get(name).map_or("-", String::as_str));
            format!("{name}: {was} -> {is}")
        })
        .collect()
}

/// What a watcher cares about, by name.
fn facts(session: &Value) -> BTreeMap<String, String> {
    const NOISE: [&str; 5] = ["version", "updated_at", "open_public_slots", "open_private_slots", "players"];
    let settings =
        session.as_object().into_iter().flatten().filter(|(name, _)| !NOISE.contains(&name.as_str()));
    let mut facts: BTreeMap<_, _> = settings.map(|(name, value)| (name.clone(), cell(value))).collect();
    for seat in list(&session["players"]) {
        let mut fact = cell(&seat["status"]);
        if let Some(team) = seat.get("team") {
            fact += &format!(" team={team}");
        }
        if seat["attributes"].as_object().is_some_and(|attributes| !attributes.is_empty()) {
            fact += &format!(" {}", cell(&seat["attributes"]));
        }
        facts.insert(format!("player {}", cell(&seat["player_id"])), fact);
    }
    facts.retain(|_, value| value != "-");
    facts
}

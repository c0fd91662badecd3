//! Reading and printing what happened to a session or a player.

use serde_json::Value;

use super::cells::columns;
use crate::client::{self, Client, list};

/// Every event that is kept for the session or player at `path`, oldest first.
pub async fn read(client: &Client, path: &str) -> Result<Vec<Value>, client::Error> {
    let path = format!("{path}/events");
    let mut page = client.get(&path).await?;
    let mut events = list(&page["items"]).to_vec();
    while let Some(cursor) = page["next_cursor"].as_str() {
        page = client.query(&path, &[("cursor", cursor)]).await?;
        events.extend_from_slice(list(&page["items"]));
    }
    Ok(events)
}

/// The last `count` of them, oldest first.
pub async fn latest(client: &Client, path: &str, count: u32) -> Result<Vec<Value>, client::Error> {
    let page = client.get(&format!("{path}/events?order=newest&limit={count}")).await?;
    Ok(list(&page["items"]).iter().rev().cloned().collect())
}

/// The events, each with the field that says whom or what it is `about`.
pub fn table(events: &[Value], about: &str) -> String {
    columns(events, &["at", "type", about, "reason", "message"], "No history.")
}

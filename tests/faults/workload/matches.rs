//! Matchmaking, with the matcher running on every node. Each player has one ticket in their life, and each
//! server is offered once, so neither may ever turn up in two matches.

use anyhow::{Result, bail};
use rand::prelude::*;
use serde_json::json;

use super::Workload;
use crate::client::{Client, id};
use crate::history::{Access, Fact, sleep};

pub const PLAYERS: usize = 2;

pub fn define_queue(client: &mut Client) -> Result<()> {
    let rules = json!({"teams": {"count": PLAYERS, "min_size": 1, "max_size": 1}, "pool": "fleet"});
    client.write(&client.stage.admin_key, "PUT", "/v1/queues/ranked", rules)?.ok().map(drop)
}

pub fn server(load: &Workload, client: &mut Client) -> Result<()> {
    let key = &load.server_key;
    let settings = json!({"public_slots": PLAYERS, "address": {"port": 7777}, "ttl_secs": 3_600});
    let path = format!("/v1/sessions/{}", client.post(key, "/v1/sessions", settings)?.ok()?.session()?);
    client.post(key, &format!("{path}/standby"), json!({"pool": "fleet"}))?.ok()?;
    while client.poll(key, &path, Access::HeldRead)?.ok()?.body.get("match").is_none() {
        if client.stage.is_over() {
            return Ok(());
        }
    }
    // Long enough for a second matcher to take the same server, if it can.
    sleep(0.3);
    client.get(key, &path)?.ok()?;
    client.delete(key, &path)?.ok().map(drop)
}

/// Waits for a match, or loses patience just about when one is made.
pub fn player(_: &Workload, client: &mut Client) -> Result<()> {
    let me = client.sign_in()?;
    let ticket = client.post(&me.token, "/v1/tickets", json!({"queue": "ranked", "ttl_secs": 600}))?.ok()?;
    let path = format!("/v1/tickets/{}", id(&ticket.body["id"])?);
    if client.rng.random_ratio(1, 3) {
        sleep(client.rng.random_range(0.0..0.5));
        let reply = client.delete(&me.token, &path)?;
        let matched = reply.refusal() == Some("invalid_state");
        let session = matched.then(|| id(&reply.body["details"]["session_id"])).transpose()?;
        let span = if matched { reply.span } else { reply.ok()?.span };
        client.stage.record(span, Fact::TicketEnded { player: me.id, session });
    }
    while !client.stage.is_over() {
        let reply = client.poll(&me.token, &path, Access::HeldRead)?.ok()?;
        let session = match reply.body["status"].as_str() {
            Some("waiting") => continue,
            Some("matched") => Some(id(&reply.body["session_id"])?),
            Some("cancelled") => None,
            _ => bail!("a ticket was neither matched nor cancelled: {}", reply.body),
        };
        client.stage.record(reply.span, Fact::TicketEnded { player: me.id, session });
        break;
    }
    Ok(())
}

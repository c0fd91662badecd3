//! The arena: more players than seats, fighting over a few sessions that their hosts keep disturbing.

use anyhow::Result;
use parking_lot::Mutex;
use rand::prelude::*;
use serde_json::json;

use super::Workload;
use crate::client::{Client, Person, Reply, id, list, roster};
use crate::history::{Access, Fact, Player, Session, Span};

pub const TABLES: usize = 4;
pub const SLOTS: u64 = 4;
/// How long after its sender gave up a request may still be lying in a frozen node or a silent link.
const LINGER_SECS: f64 = 20.0;

/// The sessions in play. They are kept out of reach of their leases, so only calls change their seats.
pub struct Tables(Mutex<Vec<Session>>);

impl Tables {
    pub fn open(client: &mut Client, key: &str) -> Result<Self> {
        (0..TABLES).map(|_| open(client, key)).collect::<Result<_>>().map(|tables| Self(Mutex::new(tables)))
    }

    fn any(&self, client: &mut Client) -> Session {
        self.0.lock()[client.rng.random_range(0..TABLES)]
    }

    fn replace(&self, old: Session, new: Session) -> bool {
        self.0.lock().iter_mut().find(|table| **table == old).map(|table| *table = new).is_some()
    }
}

pub fn player(load: &Workload, client: &mut Client) -> Result<()> {
    let me = client.sign_in()?;
    let mut last_table = load.tables.any(client);
    for _ in 0..2_000 {
        match client.rng.random_range(0..100) {
            0..12 => {
                last_table = load.tables.any(client);
                join(client, &me, last_table)?;
            }
            12..16 => leave(client, &me, last_table)?,
            16..20 => {
                let reply =
                    client.post(&me.token, &format!("/v1/sessions/{last_table}/heartbeat"), json!({}))?;
                settle(client, reply, last_table, &["not_a_member", "forbidden"])?;
            }
            20..32 => drop(read(client, &me.token, last_table)?),
            32..34 => search(client, &me.token)?,
            _ => poll_list(client, &me)?,
        }
        if !load.pause(client, 1.0) {
            break;
        }
    }
    // A list has the last word on where its player sits.
    let reply = client.get(&me.token, &list_path(&me))?.ok()?;
    list(&reply.body["sessions"]["game"]["session_ids"])
        .iter()
        .try_for_each(|table| leave(client, &me, id(table)?))
}

pub fn host(load: &Workload, client: &mut Client) -> Result<()> {
    let (key, table) = (&load.server_key, load.tables.any(client));
    let path = format!("/v1/sessions/{table}");
    let seated = roster(&read(client, key, table)?.body).choose(&mut client.rng).copied();
    match (client.rng.random_range(0..100), seated) {
        (0..15, Some(player)) => {
            let reply = client.delete(key, &format!("{path}/players/{player}"))?;
            unseated(client, reply, player, table)?;
        }
        (15..30, Some(player)) => {
            let reply =
                client.post(key, &format!("{path}/kick"), json!({"player_id": player.to_string()}))?;
            unseated(client, reply, player, table)?;
        }
        (30..55, Some(player)) => {
            let to = load.tables.any(client);
            let body = json!({"player_id": player.to_string()});
            let reply = client.post(key, &format!("/v1/sessions/{to}/players"), body)?;
            seated_or_refused(client, reply, player, to)?;
        }
        (55..57, _) => {
            let new = open(client, key)?;
            let doomed = if load.tables.replace(table, new) { table } else { new };
            let reply = client.delete(key, &format!("/v1/sessions/{doomed}"))?.ok()?;
            client.stage.record(reply.span, Fact::Destroyed(doomed));
        }
        _ => {
            let verb = ["start", "end", "heartbeat"].choose(&mut client.rng).unwrap_or(&"start");
            let reply = client.post(key, &format!("{path}/{verb}"), json!({}))?;
            settle(client, reply, table, &["invalid_state"])?;
        }
    }
    load.pause(client, 3.0);
    Ok(())
}

/// Keeps polls held, so that there are always some when a node drains or dies.
pub fn onlooker(load: &Workload, client: &mut Client) -> Result<()> {
    let table = load.tables.any(client);
    let reply = client.poll(&load.server_key, &format!("/v1/sessions/{table}"), Access::HeldRead)?;
    settle(client, reply, table, &[])?;
    load.pause(client, 1.0);
    Ok(())
}

fn open(client: &mut Client, key: &str) -> Result<Session> {
    let settings =
        json!({"name": "arena", "public_slots": SLOTS, "ttl_secs": 86_400, "seat_ttl_secs": 86_400});
    let reply = client.post(key, "/v1/sessions", settings)?.ok()?;
    client.stage.record(reply.span, Fact::Opened(reply.session()?));
    reply.session()
}

fn join(client: &mut Client, me: &Person, table: Session) -> Result<()> {
    let body = json!({"leave_current": client.rng.random_ratio(3, 4)});
    let reply = client.post(&me.token, &format!("/v1/sessions/{table}/join"), body)?;
    seated_or_refused(client, reply, me.id, table)
}

fn leave(client: &mut Client, me: &Person, table: Session) -> Result<()> {
    let reply = client.post(&me.token, &format!("/v1/sessions/{table}/leave"), json!({}))?;
    unseated(client, reply, me.id, table)
}

fn read(client: &mut Client, token: &str, table: Session) -> Result<Reply> {
    let reply = client.get(token, &format!("/v1/sessions/{table}"))?;
    settle(client, reply, table, &[])
}

fn search(client: &mut Client, token: &str) -> Result<()> {
    let reply = client.get(token, "/v1/sessions?filter=name%3D%22arena%22&include=full,closed,own")?.ok()?;
    let found = list(&reply.body["items"]).iter().map(|item| id(&item["id"])).collect::<Result<_>>()?;
    client.stage.record(reply.span, Fact::Searched(found));
    Ok(())
}

fn poll_list(client: &mut Client, me: &Person) -> Result<()> {
    let reply = client.get(&me.token, &list_path(me))?.ok()?;
    let sessions =
        list(&reply.body["sessions"]["game"]["session_ids"]).iter().map(id).collect::<Result<_>>()?;
    client.stage.record(reply.span, Fact::Listed { player: me.id, sessions });
    Ok(())
}

fn list_path(me: &Person) -> String {
    format!("/v1/players/{}/sessions", me.id)
}

fn seated_or_refused(client: &Client, reply: Reply, player: Player, session: Session) -> Result<()> {
    record_change(client, &reply, |certain| Fact::Seated { player, session, certain });
    match reply.refusal() {
        Some("session_full") => client.stage.record(reply.span, Fact::RefusedAsFull { player, session }),
        Some("already_in_session") => {
            let sessions = vec![id(&reply.body["details"]["session_id"])?];
            client.stage.record(reply.span, Fact::Listed { player, sessions });
        }
        _ => drop(settle(client, reply, session, &[])?),
    }
    Ok(())
}

fn unseated(client: &Client, reply: Reply, player: Player, session: Session) -> Result<()> {
    record_change(client, &reply, |certain| Fact::Unseated { player, session, certain });
    settle(client, reply, session, &[]).map(drop)
}

/// A success is remembered under its key, so it happened once. A refusal is not, so an earlier attempt that
/// went unanswered may yet succeed.
fn record_change(client: &Client, reply: &Reply, change: impl Fn(bool) -> Fact) {
    if reply.refusal().is_none() {
        client.stage.record(reply.span, change(true));
    } else if reply.resent.is_some() {
        client.stage.record(Span { end: reply.span.end + LINGER_SECS, ..reply.span }, change(false));
    }
}

/// Passes a success, one of the `expected` refusals, or word that the table is gone.
fn settle(client: &Client, reply: Reply, table: Session, expected: &[&str]) -> Result<Reply> {
    match reply.refusal() {
        Some("session_not_found") => client.stage.record(reply.span, Fact::NotFound(table)),
        Some(code) if expected.contains(&code) => {}
        _ => return reply.ok(),
    }
    Ok(reply)
}

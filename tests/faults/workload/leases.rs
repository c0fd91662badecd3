//! Short leases, on sessions and on seats, that are renewed for a while and then left to end.

use anyhow::Result;
use rand::prelude::*;
use serde_json::json;

use super::Workload;
use crate::client::{Client, Reply, roster};
use crate::history::{Fact, Lease, Span, now, sleep};

/// One ends within an outage. The other outlasts it, so its end is timed clear of the rush that follows.
const LEASE_SECS: [u32; 2] = [3, 7];
const RENEW_EVERY_SECS: f64 = 0.5;
const WATCH_EVERY_SECS: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    SessionDestroyed,
    SessionStale,
    SeatFreed,
}

pub fn holder(load: &Workload, client: &mut Client) -> Result<()> {
    let key = &load.server_key;
    let ending =
        [Ending::SessionDestroyed, Ending::SessionStale, Ending::SeatFreed][client.rng.random_range(0..3)];
    let secs = LEASE_SECS[client.rng.random_range(0..LEASE_SECS.len())];
    let settings = json!({
        "type": "leased",
        "public_slots": 1,
        "ttl_secs": if ending == Ending::SeatFreed { 3_600 } else { secs },
        "grace_secs": if ending == Ending::SessionStale { 3_600 } else { 0 },
        "seat_ttl_secs": secs,
    });
    let created = client.post(key, "/v1/sessions", settings)?.ok()?;
    let session = created.session()?;
    let path = format!("/v1/sessions/{session}");
    let (token, renewed) = if ending == Ending::SeatFreed {
        let member = client.sign_in()?;
        let joined = client.post(&member.token, &format!("{path}/join"), json!({}))?.ok()?;
        (member.token, joined.span)
    } else {
        (key.clone(), created.span)
    };

    let secs = secs.into();
    let mut lease =
        Lease { session, secs, renewed, unanswered: false, running_at: renewed.start, over_by: None };
    let silent_from = now() + client.rng.random_range(0.0..4.0);
    while lease.over_by.is_none() && !client.stage.is_over() {
        let seen = client.get(key, &path)?;
        if is_over(&seen, ending) {
            lease.over_by = Some(seen.span.end);
        } else if now() > silent_from {
            lease.running_at = seen.ok()?.span.start;
            sleep(WATCH_EVERY_SECS);
        } else {
            renew(&mut lease, client.post(&token, &format!("{path}/heartbeat"), json!({}))?)?;
            sleep(RENEW_EVERY_SECS);
        }
    }
    client.stage.record(Span::since(created.span.start), Fact::Leased(lease));
    client.delete(key, &path).map(drop)
}

fn renew(lease: &mut Lease, reply: Reply) -> Result<()> {
    lease.unanswered |= reply.resent.is_some();
    if matches!(reply.refusal(), Some("session_not_found" | "not_a_member")) {
        lease.over_by = Some(reply.span.end);
    } else {
        // A heartbeat is never replayed, so it was the last attempt that renewed the lease.
        lease.renewed = Span { start: reply.resent.unwrap_or(reply.span.start), ..reply.ok()?.span };
    }
    Ok(())
}

fn is_over(seen: &Reply, ending: Ending) -> bool {
    match ending {
        Ending::SessionDestroyed => seen.body["details"]["reason"] == "expired",
        Ending::SessionStale => seen.body["stale"] == true,
        Ending::SeatFreed => seen.status == 200 && roster(&seen.body).is_empty(),
    }
}

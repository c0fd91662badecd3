//! This module stores a write's reply in its own commit, so that a retry with the same `Idempotency-Key` gets it
//! again.

use axum::http::StatusCode;
use smol_str::SmolStr;

use super::{Reply, Result, WriteReply};
use crate::domain::{
    Attributes, Caller, Draft, ErrorCode, RecordKey, Refusal, Replay, Session, SessionOutline, check, limits,
};

/// A reply is kept whole while its session has no more seats, invites and bans than this, and few attributes.
const MOST_ENTRIES_KEPT: usize = 8;
const MOST_ATTRIBUTE_BYTES_KEPT: usize = 1_024;

/// One caller's `Idempotency-Key`, and a fingerprint of the request that came with it.
pub struct IdempotentRequest {
    id: SmolStr,
    fingerprint: String,
}

impl IdempotentRequest {
    pub fn new(caller: &Caller, key: &[u8], fingerprint: String) -> Result<Self> {
        let key = str::from_utf8(key).map_err(|_| Refusal::invalid("Idempotency-Key", "must be UTF-8"))?;
        check::text("Idempotency-Key", Some(key), limits::IDEMPOTENCY_KEY_CHARS)?;
        Ok(Self { id: format!("{}\t{key}", caller.canonical().unwrap_or_default()).into(), fingerprint })
    }

    pub fn record_key(&self) -> RecordKey {
        RecordKey::Replay(self.id.clone())
    }

    /// Returns the reply that this request got before, if it has succeeded before.
    pub fn first_reply(&self, draft: &mut Draft, caller: &Caller) -> Result<Option<WriteReply>> {
        let Some(first) = draft.fetch::<Replay>(&self.id)? else { return Ok(None) };
        if draft.now() >= first.at.plus_secs(limits::REPLAY_SECS) {
            return Ok(None);
        }
        if first.request != self.fingerprint {
            let desc =
                "this Idempotency-Key was used for a different request; use a new key for each request";
            return Err(ErrorCode::IdempotencyMismatch.because(desc).field("Idempotency-Key"));
        }
        if let Some((SessionOutline(outline), shape)) = &first.outline {
            let session = draft.get::<Session>(&outline.id).unwrap_or_else(|| outline.clone());
            return Ok(Some(WriteReply::showing(session, caller, shape.clone())));
        }
        let status = StatusCode::from_u16(first.status).unwrap_or_default();
        let reply = Reply {
            status,
            etag: first.etag,
            location: first.location.clone(),
            ..Reply::raw(first.body.clone())
        };
        Ok(Some(reply.into()))
    }

    /// Stores a reply for retries, and hands it back. Of a large session it keeps only an outline.
    pub fn store(&self, draft: &mut Draft, reply: WriteReply) -> WriteReply {
        let mut replay = Replay {
            request: self.fingerprint.clone(),
            at: draft.now(),
            status: StatusCode::OK.as_u16(),
            etag: None,
            location: None,
            body: String::new(),
            outline: None,
        };
        let reply = match reply {
            WriteReply::Session { ref session, ref shape, .. } if is_large(session) => {
                replay.outline = Some((SessionOutline::of(session), shape.clone()));
                reply
            }
            _ => {
                let reply = reply.render();
                (replay.status, replay.etag, replay.location) =
                    (reply.status.as_u16(), reply.etag, reply.location.clone());
                replay.body = str::from_utf8(&reply.json).unwrap_or_default().to_owned();
                reply.into()
            }
        };
        draft.put(&self.id, replay);
        reply
    }
}

/// Says, without rendering it, whether a session's JSON may be much more than its outline.
fn is_large(session: &Session) -> bool {
    if session.seats.len() + session.invites.len() + session.bans.len() > MOST_ENTRIES_KEPT {
        return true;
    }
    let seats = session.seats.iter().map(|seat| &seat.attributes);
    let attributes = seats.chain([&session.settings.attributes, &session.settings.private_attributes]);
    attributes.map(Attributes::text_bytes).sum::<usize>() > MOST_ATTRIBUTE_BYTES_KEPT
}

//! Carrying a handler's rule to the commit, once for each `Idempotency-Key`.

use std::sync::Arc;

use axum::http::StatusCode;
use serde::Serialize;
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::etag::Tags;
use super::path::InSession;
use super::{App, Call, Input, Reply, Result};
use crate::auth::Standing;
use crate::domain::rules::leases;
use crate::domain::{Caller, Code, Draft, Key, Refusal, Replay, Session, SessionId, Sight, check, limits};
use crate::wire;

/// A session as a rule left it. It is rendered after the commit, off the committer's time.
pub struct Shown {
    pub session: Arc<Session>,
    pub sight: Sight,
}

impl Shown {
    pub fn of(draft: &mut Draft, caller: &Caller, id: SessionId) -> Result<Self> {
        let session = draft.session(id)?;
        Ok(Self { sight: session.sight(caller).unwrap_or(Sight::Listing), session })
    }

    /// `{"session": …}`, with the fields of `rest` after it.
    pub fn beside(&self, rest: &impl Serialize) -> Reply {
        Reply::raw(wire::embed("session", &[&wire::session(&self.session, self.sight).json], rest))
    }
}

impl From<Shown> for Reply {
    fn from(shown: Shown) -> Self {
        Self::tagged(wire::session(&shown.session, shown.sight))
    }
}

#[derive(Serialize, ToSchema)]
pub struct Destroyed {
    id: SessionId,
    /// Always `destroyed`.
    #[schema(example = "destroyed")]
    state: &'static str,
}

impl Destroyed {
    pub fn reply(id: SessionId) -> Reply {
        Reply::json(&Self { id, state: "destroyed" })
    }
}

/// What a write's rule answers with: a [`Reply`], or something that is rendered to one later.
enum Answer<T> {
    Later(T),
    Ready(Reply),
}

impl<A, const CURRENT: bool> Call<A, CURRENT> {
    /// Commits a rule that takes no `Idempotency-Key`.
    pub async fn commit<T: Send + 'static>(
        self,
        mut rule: impl FnMut(&mut Draft, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { app, caller, standing, .. } = self;
        app.node
            .commits
            .run(move |draft| admit(draft, &caller, &standing).and_then(|()| rule(draft, &caller)))
            .await
    }

    /// Commits a write to a session or a ticket. Its reply is stored with it, if it has an `Idempotency-Key`.
    pub async fn write<P, B, Q, T>(
        self,
        mut input: Input<P, B, Q>,
        mut rule: impl FnMut(&mut Draft, &Caller, &Input<P, B, Q>) -> Result<T> + Send + 'static,
    ) -> Result
    where
        Input<P, B, Q>: Send + 'static,
        T: Into<Reply> + Send + 'static,
    {
        let Self { app, caller, standing, .. } = self;
        let mut claim = input
            .idempotency
            .take()
            .map(|(key, request)| Claim::new(&caller, key.as_bytes(), request))
            .transpose()?;
        let needs = claim.as_ref().map(|claim| Key::Replay(claim.id.clone()));
        let answer = app.node.commits.run_with(needs, move |draft| {
            admit(draft, &caller, &standing)?;
            let mut rule = |draft: &mut Draft| rule(draft, &caller, &input);
            match &mut claim {
                Some(claim) => claim.once(app, draft, &caller, |draft| rule(draft).map(Into::into)),
                None => rule(draft).map(Answer::Later),
            }
        });
        Ok(match answer.await? {
            Answer::Later(later) => later.into(),
            Answer::Ready(reply) => reply,
        })
    }

    /// As [`Self::write`], for a change to the session in the path. It counts as the host's heartbeat,
    /// and the reply is the session.
    pub async fn change<P: InSession, B, Q>(
        self,
        input: Input<P, B, Q>,
        mut rule: impl FnMut(&mut Draft, &Caller, &Input<P, B, Q>) -> Result<()> + Send + 'static,
    ) -> Result
    where
        Input<P, B, Q>: Send + 'static,
    {
        self.write(input, move |draft, caller, input| {
            let id = input.path.session();
            rule(draft, caller, input)?;
            leases::note_write(draft, caller, id)?;
            // Kicking a host can be the end of its session.
            let shown = draft.get::<Session>(&id).map(|_| Shown::of(draft, caller, id)).transpose()?;
            Ok(Changed(id, shown))
        })
        .await
    }
}

struct Changed(SessionId, Option<Shown>);

impl From<Changed> for Reply {
    fn from(Changed(id, shown): Changed) -> Self {
        shown.map_or_else(|| Destroyed::reply(id), Self::from)
    }
}

impl<B, Q> Input<SessionId, B, Q> {
    /// Refuses the host's write unless `If-Match` is absent, or has the session's ETag.
    pub fn check_if_match(&self, draft: &mut Draft, caller: &Caller) -> Result<()> {
        let Self { path: id, tags, .. }: &Self = self;
        let session = draft.hosted_by(caller, *id)?;
        let current = |tags: &Tags| {
            [Sight::Host, Sight::Listing]
                .iter()
                .any(|&sight| tags.include(wire::session(&session, sight).hash))
        };
        if tags.are_given() && !current(tags) {
            let desc = "the session has changed since the ETag in If-Match; read it again, and retry";
            return Err(Code::VersionMismatch.because(desc).detail("version", session.version));
        }
        Ok(())
    }
}

/// Starts a rule in a caller's name. A ban or a revocation that commits first stops it.
fn admit(draft: &mut Draft, caller: &Caller, standing: &Option<Standing>) -> Result<()> {
    draft.act_as(caller);
    standing.as_ref().map_or(Ok(()), |standing| standing.check_in(draft))
}

/// One caller's `Idempotency-Key`, and the request that came with it.
struct Claim {
    id: SmolStr,
    request: String,
    /// Counted in the rule, since a client that hangs up never gets back to its handler.
    is_counted: bool,
}

impl Claim {
    fn new(caller: &Caller, key: &[u8], request: String) -> Result<Self> {
        let key = str::from_utf8(key).map_err(|_| Refusal::invalid("Idempotency-Key", "must be UTF-8"))?;
        check::text("Idempotency-Key", Some(key), limits::IDEMPOTENCY_KEY_CHARS)?;
        Ok(Self {
            id: format!("{}\t{key}", caller.canonical().unwrap_or_default()).into(),
            request,
            is_counted: false,
        })
    }

    fn once<T>(
        &mut self,
        app: App,
        draft: &mut Draft,
        caller: &Caller,
        rule: impl FnOnce(&mut Draft) -> Result,
    ) -> Result<Answer<T>> {
        let now = draft.now();
        if let Some(first) =
            draft.get::<Replay>(&self.id).filter(|first| now < first.at.plus_secs(limits::REPLAY_SECS))
        {
            if first.request != self.request {
                let desc =
                    "this Idempotency-Key was used for a different request; use a new key for each request";
                return Err(Code::IdempotencyMismatch.because(desc).field("Idempotency-Key"));
            }
            let status = StatusCode::from_u16(first.status).unwrap_or_default();
            let reply = Reply {
                status,
                etag: first.etag,
                location: first.location.clone(),
                ..Reply::raw(first.body.clone())
            };
            return Ok(Answer::Ready(reply));
        }
        if !self.is_counted {
            app.throttle.admit_replay(caller)?;
        }
        let reply = rule(draft)?;
        if !std::mem::replace(&mut self.is_counted, true) {
            app.throttle.count_replay(caller, reply.json.len());
        }
        let replay = Replay {
            request: self.request.clone(),
            at: now,
            status: reply.status.as_u16(),
            etag: reply.etag,
            location: reply.location.clone(),
            body: String::from_utf8_lossy(&reply.json).into_owned(),
        };
        draft.put(&self.id, replay);
        Ok(Answer::Ready(reply))
    }
}

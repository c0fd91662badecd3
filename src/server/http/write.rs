//! This module carries a handler's rule to the commit, once for each `Idempotency-Key`.

use super::admission::Admission;
use super::guesses::Guess;
use super::idempotency::IdempotentRequest;
use super::path::InSession;
use super::{App, Call, Destroyed, Input, Result, WriteReply, memory};
use crate::domain::sessions::leases;
use crate::domain::{Caller, Draft, ErrorCode, Payer, ReplyShape, Session, SessionId, Visibility, wire};
use crate::engine::budget::Budget;
use crate::engine::commit::Submission;
use crate::server::auth::RevocationCheck;

/// Boxing each handler's rule keeps one copy of the code below in the binary, and not one for each route.
type WriteRule = Box<dyn Fn(&mut Draft, &Caller) -> Result<WriteReply> + Send>;

impl<A, const CURRENT: bool> Call<A, CURRENT> {
    /// Commits a rule that takes no `Idempotency-Key`.
    pub async fn commit<T: Send + 'static>(
        self,
        rule: impl Fn(&mut Draft, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { app, caller, revocation, admission, .. } = self;
        let checks = WriteChecks::new(app, caller, revocation, &admission)?;
        let rule = move |draft: &mut Draft| {
            checks.before(draft)?;
            let result = rule(draft, &checks.caller)?;
            checks.after(draft)?;
            Ok(result)
        };
        let is_essential = admission.is_essential;
        // The caller's turn lasts until the commit, even if they hang up.
        let after_commit = Box::new(move |_: &Result<T>| drop(admission));
        let submission = Submission {
            rule: Box::new(rule),
            likely_absent: None,
            after_commit: Some(after_commit),
            is_essential,
        };
        app.node.commits.submit(submission).await
    }

    /// Commits a write to a session or a ticket. Its reply is stored with it, if it has an `Idempotency-Key`.
    pub async fn write<P, B, Q, T: Into<WriteReply>>(
        self,
        mut input: Input<P, B, Q>,
        rule: impl Fn(&mut Draft, &Caller, &Input<P, B, Q>) -> Result<T> + Send + 'static,
    ) -> Result
    where
        Input<P, B, Q>: Send + 'static,
    {
        let Self { app, caller, revocation, guess, admission, .. } = self;
        let idempotency = match input.idempotency.take() {
            Some((key, request)) => Some(IdempotentRequest::new(&caller, key.as_bytes(), request)?),
            None => None,
        };
        let checks = WriteChecks::new(app, caller, revocation, &admission)?;
        let rule: WriteRule = Box::new(move |draft, caller| rule(draft, caller, &input).map(Into::into));
        submit(app, checks, admission, idempotency, guess, rule).await
    }

    /// Does what [`Self::write`] does, for a change to the session in the path. The change counts as the host's
    /// heartbeat, and the reply is the session.
    pub async fn change<P: InSession, B, Q>(
        self,
        input: Input<P, B, Q>,
        rule: impl Fn(&mut Draft, &Caller, &Input<P, B, Q>) -> Result<()> + Send + 'static,
    ) -> Result
    where
        Input<P, B, Q>: Send + 'static,
    {
        self.write(input, move |draft, caller, input| {
            let id = input.path.session();
            rule(draft, caller, input)?;
            leases::renew_if_host(draft, caller, id)?;
            // Kicking a host can be the end of its session.
            if draft.get::<Session>(&id).is_none() {
                return Ok(Destroyed::reply(id).into());
            }
            WriteReply::session(draft, caller, id, ReplyShape::Session)
        })
        .await
    }
}

async fn submit(
    app: App,
    checks: WriteChecks,
    admission: Admission,
    idempotency: Option<IdempotentRequest>,
    guess: Option<Box<Result<Guess>>>,
    rule: WriteRule,
) -> Result {
    // A retry must get its first reply even if no guesses are left, so it is the rule that passes that refusal on.
    let (guess, may_guess) = match guess.map(|guess| *guess).transpose() {
        Ok(guess) => (guess, Ok(())),
        Err(refusal) => (None, Err(refusal)),
    };
    let likely_absent = idempotency.as_ref().map(IdempotentRequest::record_key);
    let rule = move |draft: &mut Draft| {
        checks.before(draft)?;
        if let Some(idempotency) = &idempotency
            && let Some(first) = idempotency.first_reply(draft, &checks.caller)?
        {
            return Ok(first);
        }
        may_guess.clone()?;
        let mut reply = rule(draft, &checks.caller)?;
        if let Some(idempotency) = &idempotency {
            reply = idempotency.store(draft, reply);
        }
        checks.after(draft)?;
        Ok(reply)
    };
    let is_essential = admission.is_essential;
    let after_commit = Box::new(move |result: &Result<WriteReply>| {
        if let (Some(guess), Err(refusal)) = (guess, result) {
            guess.count_if_wrong(refusal);
        }
        drop(admission);
    });
    let submission =
        Submission { rule: Box::new(rule), likely_absent, after_commit: Some(after_commit), is_essential };
    Ok(app.node.commits.submit(submission).await?.render().committed())
}

/// What is checked around every caller's rule, so that no rule has to remember it.
struct WriteChecks {
    caller: Caller,
    revocation: Option<RevocationCheck>,
    is_essential: bool,
    limit_per_address: u32,
    /// This is empty if nobody is charged.
    payers: Vec<Payer>,
    has_storage_left: Result<()>,
    webhooks: usize,
}

impl WriteChecks {
    fn new(
        app: App,
        caller: Caller,
        revocation: Option<RevocationCheck>,
        admission: &Admission,
    ) -> Result<Self> {
        let (payers, is_essential) = (admission.payers(), admission.is_essential);
        if !is_essential {
            // The reply will be sent however large it is, so this is the last chance to refuse.
            memory::check_room(app, &caller)?;
        }
        let webhooks = if payers.is_empty() { 0 } else { app.node.view.read().webhook_count };
        let (limit_per_address, has_storage_left) =
            (app.config.sessions_per_address, admission.check(Budget::Storage));
        Ok(Self { caller, revocation, is_essential, limit_per_address, payers, has_storage_left, webhooks })
    }

    /// Starts a rule in the caller's name. A ban or a revocation that commits first stops it.
    fn before(&self, draft: &mut Draft) -> Result<()> {
        draft.act_as(&self.caller, self.revocation.as_ref().and_then(RevocationCheck::key_id));
        self.revocation.as_ref().map_or(Ok(()), |revocation| revocation.check_in(draft))
    }

    /// Refuses a rule that has taken more than its payers may have, and otherwise charges them for it.
    fn after(&self, draft: &mut Draft) -> Result<()> {
        // A seat can be freed only once, and was paid for when it was taken.
        if !self.is_essential && !draft.only_frees_seats() {
            self.has_storage_left.clone()?;
            if !self.caller.is_trusted() {
                draft.check_holdings(self.limit_per_address)?;
            }
        }
        draft.audit_configuration();
        if !self.payers.is_empty() {
            draft.charge_storage(self.payers.iter().cloned(), self.webhooks);
        }
        Ok(())
    }
}

impl<B, Q> Input<SessionId, B, Q> {
    /// Refuses the host's write unless `If-Match` is absent, or has the session's ETag.
    pub fn check_if_match(&self, draft: &mut Draft, caller: &Caller) -> Result<()> {
        let Self { path: id, tags, .. }: &Self = self;
        let session = draft.hosted_by(caller, *id)?;
        let is_current = |visibility| tags.include(wire::session(&session, visibility).hash);
        if tags.are_given() && !is_current(Visibility::Host) && !is_current(Visibility::Listing) {
            let desc = "the session has changed since the ETag in If-Match; read it again, and retry";
            return Err(ErrorCode::VersionMismatch.because(desc).detail("version", session.version));
        }
        Ok(())
    }
}

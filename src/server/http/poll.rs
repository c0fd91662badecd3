//! This module answers conditional reads, and reads that wait for a change.

use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;
use utoipa::IntoParams;

use super::{App, Call, Input, Reply, Result};
use crate::domain::{Caller, RecordKey, Refusal, Rendered, limits};
use crate::engine::budget::{Held, Resource};
use crate::engine::store;
use crate::engine::view::{ViewState, Watch};
use crate::server::auth::RevocationCheck;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// With the current ETag in `If-None-Match`: seconds to wait for a change. More than 55 is treated as 55.
    #[param(minimum = 0)]
    pub wait: Option<f64>,
}

impl<P, B, Q> Input<P, B, Q> {
    /// Returns the document with this hash, if the caller has it. It won't be sent, so it need not be rendered.
    pub fn already_has(&self, hash: u64) -> Option<Rendered> {
        self.tags.include(hash).then(|| Rendered { json: Default::default(), hash })
    }

    /// Returns the document, or 304 if the caller has it.
    pub fn conditional(&self, document: Rendered) -> Reply {
        let unchanged = self.tags.include(document.hash);
        let reply = Reply::tagged(document);
        if unchanged { reply.not_modified() } else { reply }
    }
}

impl<A> Call<A> {
    /// Answers with what `read` renders, once that differs from what the caller has or `wait` is up.
    /// `sources` names the records that it is made from.
    pub async fn poll<P, B, Q>(
        mut self,
        input: &Input<P, B, Q>,
        wait: Option<f64>,
        read: impl Fn(&ViewState, &Caller) -> Result<Rendered>,
        sources: impl Fn(&ViewState) -> Vec<RecordKey>,
    ) -> Result {
        let node = &self.app.node;
        let wait = wait_duration(wait)?;
        let mut held = None;
        let mut is_over = wait.is_zero();
        let mut has_had_its_turn = false;
        loop {
            let pause = {
                let state = self.state();
                if held.is_some() {
                    self.check_still_admitted(&state)?;
                }
                let document = read(&state, &self.caller)?;
                let is_news = !input.tags.include(document.hash);
                let may_pause = !is_over && !has_had_its_turn && input.tags.are_given();
                if !is_news && !is_over {
                    Pause::ForChange(self.watch(sources(&state)))
                } else if let Some(turn) =
                    may_pause.then(|| self.app.egress.book(document.json.len())).flatten()
                {
                    Pause::ForTurn(turn)
                } else {
                    return Ok(Reply {
                        poll_interval: Some(self.app.config.poll_interval),
                        ..input.conditional(document)
                    });
                }
            };
            let &(deadline, _) = match &held {
                Some(held) => held,
                None => {
                    self.admission.give_up_turn();
                    held.insert((Instant::now() + wait, HeldPoll::new(self.app, &self.caller)?))
                }
            };
            // Checked after the watch is set, since both of these wake only those who are watching.
            if !node.view.is_connected() {
                return Err(store::unavailable());
            }
            match pause {
                _ if node.is_draining() => is_over = true,
                Pause::ForChange(watch) => {
                    is_over = tokio::time::timeout_at(deadline, watch.changed()).await.is_err()
                }
                Pause::ForTurn(turn) => {
                    tokio::time::sleep_until(turn.min(deadline)).await;
                    has_had_its_turn = true;
                }
            }
        }
    }

    /// Returns what `find` finds, once it does. It looks again whenever one of `sources` changes, until `deadline`.
    pub async fn wait_for<T>(
        &mut self,
        deadline: Instant,
        sources: &[RecordKey],
        mut find: impl FnMut(&ViewState, &Caller) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (node, mut held) = (&self.app.node, None);
        loop {
            let watch = {
                let state = self.state();
                if held.is_some() {
                    self.check_still_admitted(&state)?;
                }
                let found = find(&state, &self.caller)?;
                if found.is_some() || Instant::now() >= deadline {
                    return Ok(found);
                }
                self.watch(sources.to_vec())
            };
            if held.is_none() {
                self.admission.give_up_turn();
                held = Some(HeldPoll::new(self.app, &self.caller)?);
            }
            if !node.view.is_connected() {
                return Err(store::unavailable());
            }
            if node.is_draining() || tokio::time::timeout_at(deadline, watch.changed()).await.is_err() {
                return Ok(None);
            }
        }
    }

    fn check_still_admitted(&self, state: &ViewState) -> Result<()> {
        self.admission.check_work()?;
        self.revocation.as_ref().map_or(Ok(()), |revocation| revocation.check(state, self.app.node.now()))
    }

    /// Watches some records, and those that could shut the caller out.
    fn watch(&self, mut keys: Vec<RecordKey>) -> Watch<'static> {
        keys.extend(self.revocation.iter().flat_map(RevocationCheck::records));
        self.app.node.view.waiters.watch(keys)
    }
}

/// Reads the parameter `wait`.
pub fn wait_duration(wait: Option<f64>) -> Result<Duration> {
    match wait {
        Some(secs) if secs < 0.0 => {
            Err(Refusal::invalid("wait", format_args!("must be at least 0, got {secs}")))
        }
        secs => Ok(Duration::from_secs_f64(secs.unwrap_or(0.0).min(limits::WAIT_SECS.into()))),
    }
}

/// Why a poll is not answered yet. After either, the document is read again.
enum Pause<'a> {
    ForChange(Watch<'a>),
    ForTurn(Instant),
}

/// A long poll, which counts against its caller until this is dropped.
struct HeldPoll {
    app: App,
    _held: Option<Held>,
}

impl HeldPoll {
    fn new(app: App, caller: &Caller) -> Result<Self> {
        // Only the caller's own account counts it. How many connections an address has is the balancer's to limit.
        let account = caller.payers().next().map(|payer| app.node.budgets.account(payer));
        let held = account.map(|account| account.hold(Resource::HeldPolls, 1)).transpose()?;
        app.held_polls.fetch_add(1, Ordering::Relaxed);
        Ok(Self { app, _held: held })
    }
}

impl Drop for HeldPoll {
    fn drop(&mut self) {
        self.app.held_polls.fetch_sub(1, Ordering::Relaxed);
    }
}

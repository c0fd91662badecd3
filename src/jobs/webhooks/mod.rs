//! Delivering events to webhooks, at least once.
//!
//! Commits do no work for this. Each node reads events past each webhook's cursor into deliveries, claims
//! those that are due for a limited time, and sends them with no lock held. A dead node's claims run out.

mod send;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use self::send::Sender;
use crate::domain::{Delivery, DeliveryStatus, Webhook};
use crate::node::Node;
use crate::store::{self, Claim, Failure, Store, WebhookId};
use crate::telemetry::metrics;

const IDLE_GAP: Duration = Duration::from_millis(250);
/// Lets attempts that end close together share their statements.
const BUSY_GAP: Duration = Duration::from_millis(10);
/// Attempts in flight from one node to one webhook. Each webhook has its own, so none waits for another.
const IN_FLIGHT: usize = 32;
const CLAIM: Duration = send::TIMEOUT.saturating_mul(2);
/// A receiver that refuses at once would otherwise have its backlog tried as fast as Postgres can go.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(1);

type Ended = (Claim, Option<Failure>);

#[derive(Default)]
struct Courier {
    sender: Arc<Sender>,
    attempts: tokio::task::JoinSet<Ended>,
    in_flight: HashMap<tokio::task::Id, WebhookId>,
    /// Attempts whose end is yet to be stored.
    ended: Vec<Ended>,
    resting: HashMap<WebhookId, Instant>,
}

pub async fn run(node: Arc<Node>) {
    let mut courier = Courier::default();
    loop {
        let has_work = !courier.ended.is_empty() || node.view.read().all::<Webhook>().next().is_some();
        let more = has_work
            && node.view.is_connected()
            && courier
                .round(&node)
                .await
                .inspect_err(|error| tracing::warn!(%error, "webhooks are held up"))
                .unwrap_or(false);
        courier.collect(if more { Duration::ZERO } else { IDLE_GAP }).await;
    }
}

impl Courier {
    /// Says whether more events are waiting to be fanned out.
    async fn round(&mut self, node: &Node) -> store::Result<bool> {
        if !self.ended.is_empty() {
            node.store.settle_deliveries(&self.ended).await?;
            self.ended.clear();
        }
        if node.is_draining() {
            return Ok(false);
        }
        let more = node.store.fan_out().await?;
        for claim in node.store.claim_deliveries(IN_FLIGHT, &self.taken(), CLAIM).await? {
            let webhook = claim.webhook_id;
            let attempt = self.attempts.spawn(attempt(self.sender.clone(), claim));
            self.in_flight.insert(attempt.id(), webhook);
        }
        Ok(more)
    }

    /// How many of each webhook's [`IN_FLIGHT`] places are not to be filled now.
    fn taken(&mut self) -> HashMap<WebhookId, usize> {
        let mut taken = HashMap::new();
        for &webhook in self.in_flight.values() {
            *taken.entry(webhook).or_default() += 1;
        }
        self.resting.retain(|_, failed_at| failed_at.elapsed() < REST_AFTER_FAILURE);
        taken.extend(self.resting.keys().map(|&webhook| (webhook, IN_FLIGHT)));
        taken
    }

    /// Waits until an attempt ends, for `patience` at most, and takes in all that have.
    async fn collect(&mut self, patience: Duration) {
        let first = tokio::select! {
            Some(first) = self.attempts.join_next_with_id() => Some(first),
            () = tokio::time::sleep(patience) => None,
        };
        tokio::time::sleep(BUSY_GAP).await;

        let mut well = Vec::new();
        for joined in first.into_iter().chain(std::iter::from_fn(|| self.attempts.try_join_next_with_id())) {
            self.in_flight.remove(&joined.as_ref().map_or_else(|panic| panic.id(), |(id, _)| *id));
            let Ok((_, (claim, failure))) = joined else { continue };
            match &failure {
                None => well.push(claim.webhook_id),
                // One line for each rest, not for each of a backlog's failures.
                Some(Failure { error, .. }) => {
                    if self.resting.insert(claim.webhook_id, Instant::now()).is_none() {
                        tracing::warn!(webhook = claim.webhook.name.as_str(), error, "a delivery failed");
                    }
                }
            }
            self.ended.push((claim, failure));
        }
        self.resting.retain(|webhook, _| !well.contains(webhook));
    }
}

async fn attempt(sender: Arc<Sender>, claim: Claim) -> Ended {
    let failure = sender.send(&claim).await.err().map(|error| {
        // Spread out, so that what failed together does not come back together.
        let spread = rand::random_range(1.0..1.1);
        Failure { error, retry_in: Delivery::pause_after(claim.attempt.unsigned_abs()).mul_f64(spread) }
    });
    metrics::webhook_attempted(failure.is_none());
    (claim, failure)
}

/// Gives up on old deliveries and forgets older ones. Says whether there may be more.
pub async fn prune(store: &Store) -> store::Result<bool> {
    let (abandoned, more) = store.abandon_deliveries(Delivery::TRIED_FOR).await?;
    metrics::webhooks_abandoned(abandoned);
    Ok(more
        | store.prune_deliveries(DeliveryStatus::Delivered, Delivery::TRIED_FOR).await?
        | store.prune_deliveries(DeliveryStatus::Failed, 2 * Delivery::TRIED_FOR).await?)
}

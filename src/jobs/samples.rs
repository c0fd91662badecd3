//! Reporting this node, and the service's size, to Postgres: whichever node serves the console then shows the same.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use uuid::Uuid;

use crate::domain::overview::{NodeIdentity, QueueSample};
use crate::domain::{Queue, limits};
use crate::node::Node;
use crate::store;
use crate::view::State;

/// Less than half of both a sample's length and the default drain, so that one late turn misses neither.
const GAP: Duration = Duration::from_secs(2);
const SAMPLES_KEPT: Duration = Duration::from_secs(limits::SAMPLE_PERIOD_SECS as u64);
const SILENT_NODES_KEPT: Duration = Duration::from_secs(600);

pub async fn run(node: Arc<Node>) {
    let identity = NodeIdentity {
        id: Uuid::new_v4(),
        name: host_name(),
        listen: node.config.listen.to_string(),
        version: env!("CARGO_PKG_VERSION").into(),
    };
    loop {
        // A node that can't give current reads is not ready, and its counts would be wrong.
        if node.view.barrier().await.is_ok()
            && let Err(error) = report(&node, &identity).await
        {
            tracing::warn!(%error, "storing a sample failed");
        }
        tokio::time::sleep(GAP).await;
    }
}

async fn report(node: &Node, identity: &NodeIdentity) -> store::Result<()> {
    let (sessions, players, queues) = {
        let state = node.view.read();
        (state.session_count, state.seat_count, queues(&state))
    };
    node.store.offer_sample(sessions, players, &queues).await?;
    node.store.report_node(identity, node.is_draining()).await?;
    node.store.prune_overview(SAMPLES_KEPT, SILENT_NODES_KEPT).await
}

fn queues(state: &State) -> BTreeMap<String, QueueSample> {
    let sample = |name| QueueSample {
        waiting: state.queues.waiting_players(name),
        median_wait_secs: state.queues.median_wait_secs(name),
    };
    state.all::<Queue>().map(|queue| (queue.name.to_string(), sample(&queue.name))).collect()
}

fn host_name() -> String {
    let set = ["HOSTNAME", "COMPUTERNAME"].into_iter().find_map(|name| env::var(name).ok());
    let name = set.or_else(|| fs::read_to_string("/proc/sys/kernel/hostname").ok());
    name.map_or_else(|| "node".to_owned(), |name| name.trim().to_owned())
}

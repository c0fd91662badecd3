//! Running the matcher over each queue, and committing what it proposes.

mod plan;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use futures_util::future::join_all;

use self::plan::{Waiting, plan};
use crate::domain::rules::matches::{self, Venue};
use crate::domain::rules::{pools, tickets};
use crate::domain::{Backfill, Draft, Name, Proposal, Queue, Refusal, Session, TicketId};
use crate::node::Node;
use crate::view::Rounds;

const GAP: Duration = Duration::from_millis(200);
/// Few, so that callers' writes get in between.
const STEPS_PER_COMMIT: usize = 4;

/// The matches that a pass could have made, had a server been free.
#[derive(Default)]
pub struct Report {
    /// By pool and region.
    pub matches_waiting: BTreeMap<(Name, Option<Name>), usize>,
    pub tickets_waiting_for_servers: HashSet<TicketId>,
}

pub type Reports = Rounds<Arc<Report>>;

/// One thing to commit.
enum Step {
    Review(Vec<TicketId>),
    Backfill(Arc<Queue>, u64, Vec<Backfill>),
    Form(Arc<Queue>, Proposal, Venue),
}

impl Step {
    fn take(&self, draft: &mut Draft) -> Result<(), Refusal> {
        match self {
            Self::Review(ended) => ended.iter().for_each(|&ticket| tickets::review(draft, ticket)),
            Self::Backfill(queue, version, backfills) => {
                matches::backfill(draft, queue, *version, backfills)?
            }
            Self::Form(queue, proposal, venue) => matches::form(draft, queue, proposal, venue)?,
        }
        Ok(())
    }
}

pub async fn run(node: Arc<Node>, reports: Arc<Reports>) {
    loop {
        tokio::time::sleep(GAP).await;
        let pass = reports.begin();
        let (queues, sessions) = snapshot(&node);
        let now = node.now();
        let (steps, report) = if queues.is_empty() {
            Default::default()
        } else {
            tokio::task::spawn_blocking(move || plan(queues, &sessions, now)).await.unwrap_or_default()
        };
        pass.finish(Arc::new(report));
        commit(&node, steps).await;
    }
}

fn snapshot(node: &Node) -> (Vec<Waiting>, Vec<Arc<Session>>) {
    let state = node.view.read();
    let queues: Vec<Waiting> =
        state.queues.names().map(|name| (state.get(name).cloned(), state.queues.waiting(name))).collect();
    let wanted = |session: &&Arc<Session>| pools::is_free(session) || session.open_match().is_some();
    let sessions = if queues.is_empty() {
        Vec::new()
    } else {
        state.matchmade_sessions().filter(wanted).cloned().collect()
    };
    (queues, sessions)
}

async fn commit(node: &Node, steps: Vec<Step>) {
    let began = std::time::Instant::now();
    let mut steps = steps.into_iter().peekable();
    // What is left after a second is out of date, and would keep newcomers and reports waiting.
    while steps.peek().is_some() && began.elapsed() < Duration::from_secs(1) {
        join_all(
            steps.by_ref().take(STEPS_PER_COMMIT).map(|step| node.commits.run(move |draft| step.take(draft))),
        )
        .await;
    }
}

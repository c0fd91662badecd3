//! These tests run committers against a log in memory. No node follows the feed, so a view learns only from its committer.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use parking_lot::Mutex;
use rand::prelude::*;

use super::committer::{CONFLICTS_BEFORE_A_TURN, Committer};
use super::fairness::LONGEST_PUT_OFF;
use super::{Commits, Submission};
use crate::domain::sessions::{create, roster};
use crate::domain::{
    Caller, Draft, ErrorCode, Friends, Identity, Payer, PlayerId, Refusal, Role, Session, SessionId, Stored,
};
use crate::engine::budget::{Budgets, Meter};
use crate::engine::store::memory_log::MemoryLog;
use crate::engine::view::View;

struct TestNode {
    view: Arc<View>,
    commits: Commits,
    committer: Committer<MemoryLog>,
}

impl TestNode {
    fn on(log: &MemoryLog) -> Self {
        let view = Arc::new(View::empty(Arc::new(Budgets::new(0))));
        let (commits, committer) = Commits::new(log.clone(), view.clone(), Arc::default());
        Self { view, commits, committer }
    }

    /// Queues some writes together, and commits batches until all are answered.
    async fn submit<T: Send + 'static>(&mut self, writes: Vec<Submission<T>>) -> Vec<Result<T, Refusal>> {
        let answers = join_all(writes.into_iter().map(|write| self.commits.submit(write)));
        let committing = async {
            loop {
                self.committer.commit_and_answer().await;
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            biased;
            answers = answers => answers,
            () = self.view.stand_in_for_follower() => unreachable!(),
            () = committing => unreachable!(),
        }
    }

    async fn run<T: Send + 'static>(&mut self, write: Submission<T>) -> Result<T, Refusal> {
        self.submit(vec![write]).await.remove(0)
    }

    fn seats_in_view(&self, id: SessionId) -> usize {
        self.view.read().get::<Session>(&id).map_or(0, |session| session.seats.len())
    }
}

fn write<T>(rule: impl Fn(&mut Draft) -> Result<T, Refusal> + Send + 'static) -> Submission<T> {
    Submission { rule: Box::new(rule), likely_absent: None, after_commit: None, is_essential: false }
}

fn admin() -> Caller {
    Caller { identity: Identity::Key { name: "admin".parse().unwrap(), role: Role::Admin }, ip: None }
}

fn create(slots: u32) -> Submission<SessionId> {
    let request = serde_json::from_value(serde_json::json!({"public_slots": slots})).unwrap();
    write(move |draft| create::create(draft, &admin(), &request, Default::default()))
}

/// Registers a player, and returns how many seats are then taken.
fn register(id: SessionId, player: impl ToString) -> Submission<usize> {
    let request = serde_json::from_value(serde_json::json!({"player_id": player.to_string()})).unwrap();
    write(move |draft| {
        roster::register(draft, &admin(), id, &request)?;
        Ok(draft.session(id)?.seats.len())
    })
}

/// Stores a cold record unless it exists, as a write with an `Idempotency-Key` does. Returns whether it was new.
fn store_once(name: &str) -> Submission<bool> {
    let id: PlayerId = name.parse().unwrap();
    let likely_absent = Some(Friends::key(&id));
    let rule = move |draft: &mut Draft| {
        let is_new = draft.fetch::<Friends>(&id)?.is_none();
        if is_new {
            draft.put(&id, Friends { player_ids: Default::default() });
        }
        Ok(is_new)
    };
    Submission { likely_absent, ..write(rule) }
}

/// Returns what an action gave, and how many round trips it took.
async fn counting<T>(log: &MemoryLog, action: impl Future<Output = T>) -> (T, usize) {
    let before = log.database().round_trips;
    (action.await, log.database().round_trips - before)
}

/// Returns two nodes that both have a new session in their views.
async fn two_nodes_with_a_session(log: &MemoryLog, slots: u32) -> (TestNode, TestNode, SessionId) {
    let (mut first, mut second) = (TestNode::on(log), TestNode::on(log));
    let id = first.run(create(slots)).await.unwrap();
    second.committer.commit_and_answer().await;
    (first, second, id)
}

#[tokio::test]
async fn a_node_that_is_behind_on_other_records_commits_and_catches_up_in_one_round_trip() {
    let log = MemoryLog::default();
    let (mut first, mut second, id) = two_nodes_with_a_session(&log, 2).await;
    first.run(register(id, "ada")).await.unwrap();

    let (created, round_trips) = counting(&log, second.run(create(2))).await;

    assert!(second.view.read().get::<Session>(&created.unwrap()).is_some());
    assert_eq!((round_trips, second.seats_in_view(id)), (1, 1));
}

#[tokio::test]
async fn a_conflict_costs_one_more_round_trip_and_no_turn() {
    let log = MemoryLog::default();
    let (mut first, mut second, id) = two_nodes_with_a_session(&log, 1).await;
    first.run(register(id, "ada")).await.unwrap();

    let (refused, round_trips) = counting(&log, second.run(register(id, "bo"))).await;

    assert_eq!(
        (refused.unwrap_err().code, round_trips, log.database().turns),
        (ErrorCode::SessionFull, 2, 0)
    );
}

#[tokio::test]
async fn a_batch_that_keeps_losing_takes_one_turn() {
    let log = MemoryLog::default();
    let (mut node, _, id) = two_nodes_with_a_session(&log, 2).await;
    log.database().conflicts_to_feign = 100;

    let (seats, round_trips) = counting(&log, node.run(register(id, "ada"))).await;

    assert_eq!((seats.unwrap(), round_trips, log.database().turns), (1, CONFLICTS_BEFORE_A_TURN + 2, 1));
}

#[tokio::test]
async fn rules_see_a_commit_that_is_not_yet_durable_and_the_view_does_not() {
    let log = MemoryLog::default();
    let (mut first, mut second, id) = two_nodes_with_a_session(&log, 4).await;
    log.database().fails_to_flush = true;
    assert_eq!(first.run(register(id, "ada")).await.unwrap_err().code, ErrorCode::Unavailable);
    log.database().fails_to_flush = false;
    let view = second.view.clone();

    let seen = second.run(write(move |draft| {
        // The committer holds the view for reading, and nothing else is writing to it.
        let in_view = view.read().get::<Session>(&id).unwrap().seats.len();
        Ok((draft.session(id)?.seats.len(), in_view))
    }));

    assert_eq!(seen.await.unwrap(), (1, 0));
    assert_eq!(second.seats_in_view(id), 1, "its own flush has made the earlier commit durable");
}

#[tokio::test]
async fn no_answer_rests_on_a_commit_that_a_crash_has_undone() {
    let log = MemoryLog::default();
    let (mut first, mut second, id) = two_nodes_with_a_session(&log, 1).await;
    log.database().fails_to_flush = true;
    first.run(register(id, "ada")).await.unwrap_err();
    log.database().fails_to_flush = false;

    // The first round trip tells the second node of ada's seat, and Postgres crashes before the next.
    log.database().crashes_within = Some(2);

    assert_eq!(second.run(register(id, "bo")).await.unwrap(), 1);
}

#[tokio::test]
async fn no_answer_rests_on_a_cold_record_that_a_crash_has_undone() {
    let log = MemoryLog::default();
    let mut node = TestNode::on(&log);
    log.database().fails_to_flush = true;
    node.run(store_once("key")).await.unwrap_err();
    log.database().fails_to_flush = false;

    // The retry learns that the record exists, and fetches it. Postgres crashes before the third round trip.
    log.database().crashes_within = Some(3);

    assert!(node.run(store_once("key")).await.unwrap());
}

#[tokio::test]
async fn a_new_idempotency_key_costs_no_round_trip_and_an_old_one_is_found() {
    let log = MemoryLog::default();
    let mut node = TestNode::on(&log);

    let (is_new, round_trips) = counting(&log, node.run(store_once("key"))).await;

    assert_eq!((is_new.unwrap(), round_trips), (true, 1));
    let answers = node.submit(vec![store_once("key"), store_once("other"), store_once("other")]).await;
    assert_eq!(Vec::from_iter(answers.into_iter().map(Result::unwrap)), [false, true, false]);
}

#[tokio::test]
async fn a_write_that_postgres_rejects_fails_alone() {
    let log = MemoryLog::default();
    log.database().rejected_key = Some(Friends::key(&"bad".parse().unwrap()));

    let answers =
        TestNode::on(&log).submit(vec![store_once("before"), store_once("bad"), store_once("after")]).await;

    assert_eq!(Vec::from_iter(answers.iter().map(Result::is_ok)), [true, false, true]);
}

#[tokio::test]
async fn every_acknowledged_seat_is_kept_and_none_is_oversold_through_races_and_crashes() {
    const SLOTS: usize = 12;
    for seed in 0..40 {
        let (mut rng, log) = (StdRng::seed_from_u64(seed), MemoryLog::default());
        let mut nodes = [(); 4].map(|()| TestNode::on(&log));
        let id = nodes[0].run(create(SLOTS as u32)).await.unwrap();
        let mut acknowledged = Vec::new();
        for player in 0..40 {
            log.database().fails_to_flush = rng.random_ratio(1, 3);
            log.database().conflicts_to_feign =
                if rng.random_ratio(1, 8) { CONFLICTS_BEFORE_A_TURN } else { 0 };
            log.database().crashes_within = rng.random_ratio(1, 3).then(|| rng.random_range(1..4));
            if nodes.choose_mut(&mut rng).unwrap().run(register(id, player)).await.is_ok() {
                acknowledged.push(player.to_string().parse::<PlayerId>().unwrap());
            }
        }

        log.database().fails_to_flush = false;
        log.database().crashes_within = None;
        for node in &mut nodes {
            node.committer.commit_and_answer().await;
            let session = node.view.read().get::<Session>(&id).cloned().unwrap();
            assert!(session.seats.len() <= SLOTS && !acknowledged.is_empty(), "seed {seed}");
            assert!(acknowledged.iter().all(|player| session.seat(player).is_some()), "seed {seed}");
        }
    }
}

/// Storing this many records makes a write costly, and storing this many makes it a stall.
const COSTLY: usize = 50;
const STALLING: usize = 1_000;

/// Queues a write that `caller` pays for, that stores some records, and that notes their name when it runs.
fn queue_as(
    node: &TestNode,
    budgets: &Budgets,
    caller: &'static str,
    (records, is_essential): (usize, bool),
    ran: &Arc<Mutex<String>>,
) {
    let (payer, ran) = (Payer::Player(caller.parse().unwrap()), ran.clone());
    let accounts = Arc::new([budgets.account(payer.clone())]);
    let rule = move |draft: &mut Draft| {
        *ran.lock() += caller;
        for number in 0..records {
            draft.put(&number.to_string().parse().unwrap(), Friends { player_ids: Default::default() });
        }
        draft.charge_storage([payer.clone()].into_iter(), 0);
        Ok(())
    };
    let request = async {
        Meter::start_charging(accounts, is_essential);
        node.commits.submit(write(rule)).await
    };
    assert!(Meter::measure(Box::pin(request)).now_or_never().is_none());
}

#[tokio::test]
async fn nobody_waits_for_two_costly_writes_of_one_caller() {
    let (mut node, budgets, ran) = (TestNode::on(&MemoryLog::default()), Budgets::new(50), Arc::default());
    let mut batch_after = async |arrivals: &[&'static str]| {
        for &caller in arrivals {
            queue_as(&node, &budgets, caller, (if caller == "G" { COSTLY } else { 0 }, true), &ran);
        }
        node.committer.commit_and_answer().await;
        std::mem::take(&mut *ran.lock())
    };

    assert_eq!(batch_after(&["G", "G", "a", "G", "b"]).await, "Gab");
    assert_eq!(batch_after(&["c"]).await, "c");
    assert_eq!(batch_after(&["d"]).await, "Gd");
    assert_eq!(batch_after(&[]).await, "G");
}

#[tokio::test]
async fn a_write_is_put_off_only_for_a_while_unless_it_could_add_to_a_stall_that_is_not_yet_charged() {
    for (kind, first_batch) in [((COSTLY, true), "GGG"), ((STALLING, true), "GGG"), ((STALLING, false), "G")]
    {
        let (mut node, budgets, ran) =
            (TestNode::on(&MemoryLog::default()), Budgets::new(50), Arc::default());
        (0..3).for_each(|_| queue_as(&node, &budgets, "G", kind, &ran));

        tokio::time::sleep(LONGEST_PUT_OFF).await;
        node.committer.commit_and_answer().await;

        assert_eq!(*ran.lock(), first_batch, "{kind:?}");
    }
}

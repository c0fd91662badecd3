//! Every node runs the matchmaker.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;

use super::*;

async fn two_nodes(rules: Value) -> TestApp {
    let app = TestApp::builder().nodes(2).start().await;
    set_queue(&app, rules).await;
    app
}

/// Queues a crowd through both nodes at once, and sees that each has one seat, in a full match of four.
async fn match_a_crowd(app: &TestApp, players: usize) -> BTreeSet<String> {
    let crowd = app.crowd(players).await;
    let play = crowd.iter().enumerate().map(async |(n, player)| {
        let ticket = player.on(&app.node(n % 2)).enqueue(json!({})).await;
        let session = app.backend().matched(&ticket).await;
        assert_eq!(session["player_count"], 4);
        assert_eq!(seat(&session, player)["status"], "reserved");
        id(&session).to_owned()
    });
    let sessions = BTreeSet::from_iter(join_all(play).await);
    assert_eq!(sessions.len(), players / 4);

    let_the_matchmaker_run(app).await;
    for player in &crowd {
        let events = app.backend().get(&format!("/v1/players/{}/events", player.id)).await.expect_ok();
        let reservations =
            each(&events["items"], "type").into_iter().filter(|&kind| kind == "player.reserved");
        assert_eq!(reservations.count(), 1, "{events}");
    }
    sessions
}

#[tokio::test]
async fn with_two_matchmakers_no_player_is_in_two_matches() {
    let app = two_nodes(json!({"teams": {"count": 2, "max_size": 2}})).await;

    match_a_crowd(&app, 80).await;
}

#[tokio::test]
async fn with_two_matchmakers_no_server_has_two_matches() {
    let app = two_nodes(json!({"teams": {"count": 2, "max_size": 2}, "pool": "fleet"})).await;
    let mut servers = BTreeSet::new();
    for _ in 0..12 {
        servers.insert(id(&app.server().standby(json!({})).await).to_owned());
    }

    assert_eq!(match_a_crowd(&app, 48).await, servers);
}

#[tokio::test]
async fn a_cancel_and_a_match_race_and_the_caller_learns_which_won() {
    let app = two_nodes(with(duel(), json!({"same": ["pair"]}))).await;
    let race = async |(pair, players): (u64, &[Caller])| {
        let (ada, bo) = (&players[0], &players[1]);
        let wish = json!({"attributes": {"pair": pair}});
        let (own, other) = (ada.enqueue(wish.clone()).await, bo.enqueue(wish).await);
        // Spread over two passes, so that some cancels come first, some last, and some during the commit.
        tokio::time::sleep(Duration::from_millis(pair * 10)).await;

        let cancel = insist(|| ada.on(&app.node(1)).delete(&ticket_path(&own, ""))).await;

        let_the_matchmaker_run(&app).await;
        let (own, other) = (ada.ticket(&own).await, bo.ticket(&other).await);
        if cancel.is_ok() {
            assert_eq!([&own["status"], &other["status"]], ["cancelled", "waiting"]);
            ada.enqueue(json!({"attributes": {"pair": ada.id}})).await;
        } else {
            let session = cancel.expect_error("invalid_state")["details"]["session_id"].take();
            assert_eq!([&own["session_id"], &other["session_id"]], [&session; 2]);
            insist(|| ada.join(&json!({"id": session}))).await.expect_ok();
        }
    };

    join_all((0..).zip(app.crowd(80).await.chunks(2)).map(race)).await;
}

#[tokio::test]
async fn matching_carries_on_when_the_node_that_took_a_ticket_freezes_or_dies() {
    for stop in [Node::freeze, Node::kill] {
        let app = two_nodes(duel()).await;
        let [ada, bo] = app.players().await;
        let ticket = ada.on(&app.node(1)).enqueue(json!({})).await;

        stop(&app.node(1));
        bo.enqueue(json!({})).await;

        assert_eq!(ada.matched(&ticket).await["player_count"], 2);
    }
}

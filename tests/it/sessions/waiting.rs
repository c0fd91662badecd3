//! Long polls: held until the document changes, through whichever node.

use std::time::{Duration, Instant};

use futures_util::future::{join_all, select_all};

use crate::harness::*;

#[tokio::test]
async fn a_held_poll_is_answered_when_the_list_changes_through_another_node() {
    let app = TestApp::builder().nodes(2).start().await;
    let (server, player) = (app.server().on(&app.node(1)), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    let held = hold(player.poll().wait_past(&player.poll().await.etag())).await;

    server.reserve(&session, &player).await.expect_ok();

    let list = held.await.unwrap().expect_status(200);
    assert_eq!(list["sessions"]["game"]["reserved_sessions"], json!([session["id"]]));
}

#[tokio::test]
async fn a_held_read_sleeps_through_changes_that_its_caller_cannot_see() {
    let app = TestApp::start().await;
    let (server, stranger) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    let held = hold(stranger.read(&session).wait_past(&stranger.read(&session).await.etag())).await;

    server.heartbeat(&session).await.expect_ok();
    server.create(json!({"public_slots": 2})).await;
    server.start(&session).await.expect_ok();

    assert_eq!(held.await.unwrap().expect_status(200)["state"], "in_progress");
}

#[tokio::test]
async fn an_expanded_poll_wakes_for_a_change_to_a_session_and_a_plain_one_does_not() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    player.join(&session).await.expect_ok();
    let expand = || player.poll().query("expand", "sessions");
    let expanded = hold(expand().wait_past(&expand().await.etag())).await;
    let plain = hold(player.poll().wait_past(&player.poll().await.etag())).await;

    server.start(&session).await.expect_ok();
    assert_eq!(expanded.await.unwrap().expect_status(200)["expanded"][id(&session)]["state"], "in_progress");
    server.destroy(&session).await.expect_ok();

    assert_eq!(plain.await.unwrap().expect_status(200), json!({"sessions": {}}));
}

#[tokio::test]
async fn a_held_read_of_a_session_that_expires_gets_404() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let session = app.server().create(json!({"public_slots": 2, "grace_secs": 0})).await;
    let held = hold(player.read(&session).wait_past(&player.read(&session).await.etag())).await;

    app.advance(31).await;

    assert_eq!(held.await.unwrap().expect_error("session_not_found")["details"]["reason"], "expired");
}

#[tokio::test]
async fn a_wait_ends_in_304_when_its_time_is_up() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let etag = player.poll().await.etag();
    let sent = Instant::now();

    let reply = player.poll().if_none_match(&etag).query("wait", 1).await;

    assert_eq!((reply.status, reply.etag()), (304, etag));
    assert!(sent.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn without_the_current_tag_nothing_waits_however_long_it_offered_to() {
    let app = TestApp::start().await;
    let player = app.player().await;

    for wait in ["55", "25.0", "3600", "99999999999"] {
        player.poll().query("wait", wait).await.expect_status(200);
        player.poll().query("wait", wait).if_none_match("\"old\"").await.expect_status(200);
    }
    for wait in ["-1", "soon"] {
        player.poll().query("wait", wait).await.expect_invalid("wait");
    }
}

#[tokio::test]
async fn held_polls_take_no_database_connection() {
    let app = TestApp::start().await;
    let crowd = app.crowd(100).await;
    let etag = crowd[0].poll().await.etag();
    let held = join_all(crowd.iter().map(|player| hold(player.poll().wait_past(&etag)))).await;

    let connections =
        app.database.rows("SELECT FROM pg_stat_activity WHERE datname = current_database()").await;

    assert!(connections.len() < 25, "{} connections", connections.len());
    let session = app.server().create(json!({"public_slots": 100})).await;
    let players: Value = crowd.iter().map(|player| json!({"player_id": player.id})).collect();
    app.server().post(&path(&session, "/reservations"), json!({"players": players})).await.expect_ok();
    for reply in join_all(held).await {
        reply.unwrap().expect_status(200);
    }
}

#[tokio::test]
async fn one_player_holds_at_most_32_requests_on_a_node() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let etag = player.poll().await.etag();
    let polls = (0..33).map(|_| tokio::spawn(player.poll().wait_past(&etag).into_future()));

    let (first_back, _, held) = select_all(polls).await;

    first_back.unwrap().expect_error("rate_limited");
    player.create(json!({"public_slots": 2})).await;
    for reply in join_all(held).await {
        reply.unwrap().expect_status(200);
    }
    hold(player.poll().wait_past(&player.poll().await.etag())).await.abort();
}

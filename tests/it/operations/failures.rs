//! Nodes die or freeze, and Postgres goes away. The fault run does the same under load, and times it.

use std::time::Duration;

use crate::harness::*;

/// An outage has to pass in real time: the point is that the service clock does not follow it.
const OUTAGE: Duration = Duration::from_secs(7);

fn short_lived() -> Value {
    json!({"public_slots": 2, "ttl_secs": 6, "grace_secs": 0})
}

async fn becomes_ready(app: &TestApp) {
    eventually("the node is ready", async || app.anonymous().get("/readyz").await.is_ok()).await;
}

#[tokio::test]
async fn when_a_host_and_the_node_that_took_its_heartbeats_die_another_node_expires_the_session() {
    for fault in [Node::kill, Node::freeze] {
        let app = TestApp::builder().nodes(2).start().await;
        let player = app.player().await.on(&app.node(1));
        let session = app.server().create(json!({"public_slots": 2, "ttl_secs": 300, "grace_secs": 0})).await;
        app.server().register(&session, &player).await.expect_ok();
        app.server().heartbeat(&session).await.expect_ok();

        fault(&app.node(0));

        // The last seconds pass by the surviving node's own ticking.
        app.advance(298).await;
        assert_eq!(player.see_gone(&session).await, "expired");
        assert_eq!(player.sessions().await, json!({}));
    }
}

#[tokio::test]
async fn sessions_outlive_a_time_longer_than_their_lease_with_every_node_down() {
    let app = TestApp::builder().nodes(2).start().await;
    let session = app.server().create(short_lived()).await;
    app.node(0).kill();
    app.node(1).kill();

    tokio::time::sleep(OUTAGE).await;
    app.node(0).restart().await;

    app.server().heartbeat(&session).await.expect_ok();
    assert_eq!(app.server().view(&session).await, session);
}

#[tokio::test]
async fn sessions_outlive_a_time_longer_than_their_lease_without_postgres() {
    let app = TestApp::builder().proxied().start().await;
    let session = app.server().create(short_lived()).await;
    app.proxy().cut();

    tokio::time::sleep(OUTAGE).await;
    app.proxy().restore();
    becomes_ready(&app).await;

    app.server().heartbeat(&session).await.expect_ok();
    assert_eq!(app.server().view(&session).await, session);
}

#[tokio::test]
async fn a_node_without_postgres_answers_503_rather_than_guess_and_catches_up_afterwards() {
    for outage in [Proxy::cut, Proxy::stall] {
        let app = TestApp::builder().proxied().start().await;
        let (server, player, healthy) = (app.server(), app.player().await, app.add_node().await);
        let session = server.create(json!({"public_slots": 2, "ttl_secs": 600})).await;
        let etag = player.poll().await.etag();
        let held = hold(player.poll().wait_past(&etag)).await;

        outage(app.proxy());

        server.on(&healthy).register(&session, &player).await.expect_ok();
        let calls = [
            player.poll().if_none_match(&etag),
            player.read(&session),
            player.search(json!({})),
            player.leave(&json!({"id": uuid::Uuid::new_v4()})),
            server.heartbeat(&session),
            server.start(&session).idempotency_key("start"),
            server.get(&path(&session, "/events")),
            app.admin().get("/v1/keys"),
            app.anonymous().get("/readyz"),
        ];
        for reply in futures_util::future::join_all(calls.map(Request::into_future)).await {
            reply.expect_error("unavailable");
        }
        held.await.unwrap().expect_error("unavailable");
        app.anonymous().get("/healthz").await.expect_status(200);

        app.proxy().restore();
        becomes_ready(&app).await;
        assert_eq!(player.sessions().await["game"]["session_ids"], json!([session["id"]]));
        eventually("a retry works", async || server.start(&session).idempotency_key("start").await.is_ok())
            .await;
        assert_eq!(server.view(&session).await["version"], 3);
    }
}

#[tokio::test]
async fn a_node_that_was_frozen_gives_no_stale_answer_when_it_thaws() {
    let app = TestApp::builder().nodes(2).start().await;
    let (frozen, player) = (app.node(1), app.player().await);
    let session = app.server().create(json!({"public_slots": 2, "ttl_secs": 600})).await;
    player.on(&frozen).read(&session).await.expect_ok();
    frozen.freeze();
    app.server().destroy(&session).await.expect_ok();
    let asked = [player.on(&frozen).read(&session), player.on(&frozen).join(&session)];
    let asked = futures_util::future::join_all(asked.map(hold)).await;

    frozen.thaw();

    for reply in asked {
        let reply = reply.await.unwrap();
        assert!(matches!(reply.error(), Some("session_not_found" | "unavailable")), "{reply}");
    }
}

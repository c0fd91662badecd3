//! What happened to a session or a player, and who may read it.

use crate::harness::*;

/// Each event as `type`, or `type:reason`.
fn story(events: &Value) -> Vec<String> {
    let told = |event: &Value| match event["reason"].as_str() {
        Some(reason) => format!("{}:{reason}", text(&event["type"])),
        None => text(&event["type"]).to_owned(),
    };
    events.as_array().unwrap().iter().map(told).collect()
}

#[tokio::test]
async fn the_host_reads_a_sessions_whole_story_after_it_is_gone() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2, "ttl_secs": 300})).await;
    for call in [
        server.reserve(&session, &player),
        player.join(&session),
        server.register(&session, &player),
        player.patch(&path(&session, "/players/me"), json!({"attributes": {"ready": true}})),
        server.update(&session, json!({"name": "EU 1"})),
        server.update(&session, json!({"name": "EU 1"})),
        server.start(&session),
        server.start(&session),
        server.heartbeat(&session),
        server.end(&session),
        server.unregister(&session, &player),
    ] {
        call.await.expect_ok();
    }
    app.live_through(301).await;
    server.heartbeat(&session).await.expect_ok();
    server.destroy(&session).await.expect_ok();

    let events = server.history(&session).await;

    let expected = "session.created player.reserved player.joined player.registered player.updated session.updated \
                    session.started session.ended player.left:unregistered session.stale session.revived \
                    session.destroyed:destroyed";
    assert_eq!(story(&events).join(" "), expected);
    let joined = &events[2];
    assert_eq!((&joined["session_id"], &joined["version"]), (&session["id"], &json!(3)));
    assert_eq!((text(&joined["player_id"]), text(&joined["actor"])), (&*player.id, &*player.id));
    assert!(each(&events, "at").is_sorted());
    assert_eq!(app.backend().history(&session).await, events);
}

#[tokio::test]
async fn a_player_reads_only_what_is_about_them_and_the_sessions_end() {
    let app = TestApp::start().await;
    let [host, player, other] = app.players().await;
    let session = host.create(json!({"public_slots": 4})).await;
    for call in [player.join(&session), other.join(&session), player.leave(&session), host.leave(&session)] {
        call.await.expect_ok();
    }

    let events = player.history(&session).await;

    assert_eq!(story(&events), ["player.joined", "player.left:left", "session.destroyed:host_left"]);
    assert_eq!(story(&host.history(&session).await)[0], "session.created");
    for key in [app.community(), app.server()] {
        key.get(&path(&session, "/events")).await.expect_error("forbidden");
    }
    let unknown = path(&json!({"id": uuid::Uuid::new_v4()}), "/events");
    app.backend().get(&unknown).await.expect_error("session_not_found");
}

#[tokio::test]
async fn the_backend_learns_what_happened_to_a_player() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player_named("6F9619FF8B86D011B42D00C04FC964FF").await);
    let settings = json!({"public_slots": 2, "ttl_secs": 3600});
    let (first, second) = (server.create(settings.clone()).await, server.create(settings).await);
    player.join(&first).await.expect_ok();
    player.join(&second).json(json!({"leave_current": true})).await.expect_ok();
    app.live_through(121).await;
    let about = "/v1/players/6f9619ff-8b86-d011-b42d-00c04fc964ff/events";

    let events = app.backend().get(about).await.expect_ok()["items"].take();

    assert_eq!(
        story(&events),
        ["player.joined", "player.left:moved", "player.joined", "player.left:expired"]
    );
    assert_eq!(each(&events, "session_id"), [id(&first), id(&first), id(&second), id(&second)]);
    for other in [server, app.player().await] {
        other.get(about).await.expect_error("forbidden");
    }
}

#[tokio::test]
async fn a_long_history_comes_in_pages_that_skip_and_repeat_nothing() {
    let app = TestApp::builder().nodes(2).start().await;
    let session = app.server().create(json!({"public_slots": 450, "ttl_secs": 600})).await;
    let ids: Vec<String> = (0..450).map(|n| n.to_string()).collect();
    let players: Value = ids.iter().map(|id| json!({"player_id": id})).collect();
    app.server().post(&path(&session, "/players"), json!({"players": players})).await.expect_ok();
    let page = |node: usize| app.server().on(&app.node(node % 2)).get(&path(&session, "/events"));

    let mut pages = vec![page(0).await.expect_ok()];
    while let Some(cursor) = pages[pages.len() - 1]["next_cursor"].as_str() {
        pages.push(page(pages.len()).query("cursor", cursor).await.expect_ok());
    }

    let events = pages.iter().flat_map(|page| page["items"].as_array().unwrap());
    assert_eq!(events.skip(1).map(|event| text(&event["player_id"])).collect::<Vec<_>>(), ids);
    assert!(pages.len() > 2);
    page(0).query("cursor", "made-up").await.expect_error("invalid_cursor");
}

#[tokio::test]
async fn history_is_kept_for_history_hours() {
    let app = TestApp::builder().flags(&["--history-hours", "2"]).start().await;
    let server = app.server();
    let session = server.create(json!({"public_slots": 2, "ttl_secs": 600})).await;
    server.start(&session).await.expect_ok();

    let aged = "UPDATE events SET at = now() - interval '1 minute' * CASE type WHEN 'session.created' THEN 121 ELSE 110 END";
    app.database.execute(aged).await;

    eventually("the older event is gone", async || {
        story(&server.history(&session).await) == ["session.started"]
    })
    .await;
}

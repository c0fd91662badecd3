//! The dead disappear, and the living do not. Leases here are long, so that only a moved clock ends them.

use crate::harness::*;

async fn has_seat(host: &Caller, session: &Value, player: &Caller) -> bool {
    !seat(&host.view(session).await, player).is_null()
}

#[tokio::test]
async fn a_silent_host_goes_stale_and_then_expires() {
    let app = TestApp::start().await;
    let [seated, late] = app.players().await;
    let session = app.server().create(json!({"public_slots": 4, "ttl_secs": 300, "grace_secs": 600})).await;
    app.server().register(&session, &seated).await.expect_ok();

    app.live_through(200).await;
    assert_eq!(late.view(&session).await["stale"], false);
    app.live_through(110).await;

    let stale = seated.view(&session).await;
    assert_eq!([&stale["stale"], &stale["joinable"]], [true, false]);
    assert_eq!(stale["player_count"], 1);
    assert!(late.find(json!({})).await.is_empty());
    late.join(&session).await.expect_error("session_closed");

    app.live_through(500).await;
    seated.join(&session).await.expect_ok();
    app.advance(100).await;
    assert_eq!(late.see_gone(&session).await, "expired");
    assert_eq!(seated.sessions().await, json!({}));
}

#[tokio::test]
async fn a_host_that_was_only_loading_a_map_revives_its_session_by_a_heartbeat_or_any_write() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 4, "ttl_secs": 300, "grace_secs": 600})).await;

    for sign_of_life in [
        server.heartbeat(&session),
        app.backend().heartbeat(&session),
        server.update(&session, json!({})),
        server.start(&session),
        server.unregister(&session, &player),
    ] {
        app.advance(301).await;
        player.watch(&session, "it is stale", |session| session["stale"] == true).await;

        sign_of_life.await.expect_ok();

        assert_eq!(player.find(json!({})).await, [id(&session)]);
    }
}

#[tokio::test]
async fn heartbeats_and_writes_keep_a_session_alive_and_a_heartbeat_is_not_a_change() {
    let app = TestApp::start().await;
    let server = app.server();
    let created = server.try_create(json!({"public_slots": 4, "ttl_secs": 300, "grace_secs": 0})).await;
    let session = created.expect_ok();

    app.live_through(200).await;
    assert_eq!(server.heartbeat(&session).await.expect_ok(), json!({"expires_in": 300, "version": 1}));
    app.live_through(200).await;
    server.read(&session).if_none_match(&created.etag()).await.expect_status(304);
    server.start(&session).await.expect_ok();
    app.live_through(200).await;
    server.read(&session).await.expect_ok();

    app.advance(101).await;
    assert_eq!(server.see_gone(&session).await, "expired");
}

#[tokio::test]
async fn nobody_elses_calls_keep_a_dead_host_alive() {
    let app = TestApp::start().await;
    let [member, stranger] = app.players().await;
    let settings = json!({"public_slots": 4, "ttl_secs": 300, "grace_secs": 0, "seat_ttl_secs": 600});
    let session = app.server().create(settings).await;
    app.live_through(200).await;

    member.join(&session).await.expect_ok();
    member.heartbeat(&session).await.expect_ok();
    stranger.heartbeat(&session).await.expect_error("not_a_member");
    app.backend().update(&session, json!({"locked": true})).await.expect_ok();
    app.server().read(&session).await.expect_ok();
    app.live_through(101).await;

    member.read(&session).await.expect_error("session_not_found");
}

#[tokio::test]
async fn a_shorter_ttl_takes_effect_at_once() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 4, "ttl_secs": 86_400, "grace_secs": 0})).await;

    app.server().update(&session, json!({"ttl_secs": 100})).await.expect_ok();
    app.advance(101).await;

    assert_eq!(app.server().see_gone(&session).await, "expired");
}

#[tokio::test]
async fn in_a_lobby_a_players_heartbeat_keeps_their_seat() {
    let app = TestApp::start().await;
    let (server, [lively, silent]) = (app.server(), app.players().await);
    let lobby = server.create(json!({"public_slots": 4, "ttl_secs": 3600, "seat_ttl_secs": 300})).await;
    lively.join(&lobby).await.expect_ok();
    silent.join(&lobby).await.expect_ok();

    app.live_through(200).await;
    assert_eq!(lively.heartbeat(&lobby).await.expect_ok()["expires_in"], 300);
    app.live_through(200).await;

    assert_eq!(each(&server.view(&lobby).await["players"], "player_id"), [&lively.id]);
    assert_eq!(silent.sessions().await, json!({}));
    silent.heartbeat(&lobby).await.expect_error("not_a_member");
}

#[tokio::test]
async fn once_there_is_an_address_a_player_has_one_lease_to_connect_and_cannot_squat() {
    let app = TestApp::start().await;
    let (server, [squatter, connected]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 4, "ttl_secs": 3600, "seat_ttl_secs": 300})).await;
    squatter.join(&session).await.expect_ok();
    connected.join(&session).await.expect_ok();
    app.live_through(200).await;

    server.update(&session, json!({"address": {"port": 7777}})).await.expect_ok();
    app.live_through(200).await;
    assert!(has_seat(&server, &session, &squatter).await);
    server.register(&session, &connected).await.expect_ok();
    for attempt in [squatter.join(&session), squatter.heartbeat(&session)] {
        assert!(attempt.await.expect_ok()["expires_in"].as_u64().unwrap() <= 100);
    }
    squatter.post("/v1/players/me/heartbeat", json!({})).await.expect_ok();
    app.live_through(101).await;

    assert_eq!(each(&server.view(&session).await["players"], "player_id"), [&connected.id]);
}

#[tokio::test]
async fn a_reservation_lasts_one_lease_and_a_hold_as_long_as_was_asked() {
    let app = TestApp::start().await;
    let (server, [absent, punctual, dropped]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 4, "ttl_secs": 3600, "seat_ttl_secs": 300})).await;
    server.reserve(&session, &absent).await.expect_ok();
    server.reserve(&session, &punctual).await.expect_ok();
    server.register(&session, &dropped).await.expect_ok();
    server.unregister(&session, &dropped).query("hold_secs", 900).await.expect_ok();

    app.live_through(200).await;
    punctual.join(&session).await.expect_ok();
    absent.post("/v1/players/me/heartbeat", json!({})).await.expect_ok();
    app.live_through(101).await;
    assert_eq!(each(&server.view(&session).await["players"], "player_id"), [&punctual.id, &dropped.id]);
    assert_eq!(absent.sessions().await, json!({}));

    app.live_through(600).await;
    assert!(!has_seat(&server, &session, &dropped).await);
}

#[tokio::test]
async fn one_heartbeat_renews_all_of_a_players_lobbies_but_not_a_game_that_they_host() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let beat = async || player.request("POST", "/v1/players/me/heartbeat").await.expect_ok();
    assert_eq!(beat().await, json!({}));
    let party =
        player.create(json!({"type": "party", "private_slots": 4, "ttl_secs": 400, "grace_secs": 0})).await;
    let game = json!({"public_slots": 4, "ttl_secs": 250, "grace_secs": 0, "address": {"port": 7777}});
    let game = player.create(game).await;
    let lobby = server
        .create(json!({"type": "lobby", "public_slots": 4, "ttl_secs": 3600, "seat_ttl_secs": 300}))
        .await;
    player.join(&lobby).await.expect_ok();

    app.live_through(210).await;
    assert_eq!(beat().await, json!({"expires_in": 300}));
    app.live_through(210).await;

    player.read(&party).await.expect_ok();
    assert!(has_seat(&server, &lobby, &player).await);
    player.read(&game).await.expect_error("session_not_found");
}

#[tokio::test]
async fn a_registered_seat_has_no_lease_but_its_player_may_still_send_heartbeats() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 4, "ttl_secs": 3600})).await;
    server.register(&session, &player).await.expect_ok();
    assert_eq!(player.heartbeat(&session).await.expect_ok(), json!({"expires_in": 120, "version": 2}));

    app.live_through(3000).await;

    assert!(has_seat(&server, &session, &player).await);
}

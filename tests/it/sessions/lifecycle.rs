//! Create, start, end and destroy, and who may do each.

use crate::harness::*;

#[tokio::test]
async fn a_host_and_a_client_play_a_match_from_creation_to_destruction() {
    let app = TestApp::start().await;
    let [host, client] = app.players().await;
    let session = host.at("203.0.113.7").create(json!({"public_slots": 4, "address": {"port": 7777}})).await;
    assert_eq!(client.find(json!({})).await, [id(&session)]);

    let joined = client.join(&session).await.expect_ok();
    assert_eq!(joined["connect_string"], "203.0.113.7:7777");
    let token = json!({"seat_token": joined["seat_token"]});
    let registered = host.post(&path(&session, "/players"), token).await.expect_ok();
    assert_eq!(each(&registered["players"], "player_id"), [&client.id]);

    assert_eq!(host.start(&session).await.expect_ok()["state"], "in_progress");
    assert_eq!(host.end(&session).await.expect_ok()["state"], "ended");
    let destroyed = host.destroy(&session).await.expect_ok();

    assert_eq!(destroyed, json!({"id": session["id"], "state": "destroyed"}));
    assert_eq!(client.see_gone(&session).await, "destroyed");
    assert_eq!([host.sessions().await, client.sessions().await], [json!({}), json!({})]);
    assert!(client.find(json!({})).await.is_empty());
}

#[tokio::test]
async fn a_create_says_where_the_session_is_and_gives_its_tag() {
    let app = TestApp::start().await;

    let created = app.server().try_create(json!({"public_slots": 2})).await;

    let read = app.server().get(created.header("location").unwrap()).await;
    assert_eq!(read.expect_ok(), created.expect_status(201));
    assert_eq!(read.etag(), created.etag());
    for time in ["created_at", "updated_at"] {
        let time = chrono::DateTime::parse_from_rfc3339(text(&read.body[time])).unwrap();
        assert_eq!(time.offset().local_minus_utc(), 0);
    }
}

#[tokio::test]
async fn starting_or_ending_twice_changes_nothing_and_only_a_started_session_ends() {
    let app = TestApp::start().await;
    let server = app.server();
    let session = server.create(json!({"public_slots": 2})).await;

    server.end(&session).await.expect_error("invalid_state");
    let started = server.start(&session).await.expect_ok();
    assert_eq!(server.start(&session).await.expect_ok(), started);
    let ended = server.end(&session).await.expect_ok();
    assert_eq!(server.end(&session).await.expect_ok(), ended);

    assert_eq!([&session["version"], &started["version"], &ended["version"]], [1, 2, 3]);
}

#[tokio::test]
async fn an_ended_session_keeps_its_players_takes_more_and_starts_again() {
    let app = TestApp::start().await;
    let (server, [ada, bo]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 2, "allow_join_in_progress": false})).await;
    ada.join(&session).await.expect_ok();
    server.start(&session).await.expect_ok();
    server.end(&session).await.expect_ok();

    assert_eq!(bo.find(json!({})).await, [id(&session)]);
    bo.join(&session).await.expect_ok();

    let again = server.start(&session).await.expect_ok();
    assert_eq!(again["state"], "in_progress");
    assert_eq!(each(&again["players"], "player_id"), [&ada.id, &bo.id]);
}

#[tokio::test]
async fn only_the_host_and_the_backend_run_a_session() {
    let app = TestApp::start().await;
    let (server, [member, stranger]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 4})).await;
    member.join(&session).await.expect_ok();
    let before = server.view(&session).await;

    for other in [member.clone(), stranger.clone(), app.community(), app.key("rival", "server").await] {
        for call in [
            other.update(&session, json!({"locked": true})),
            other.start(&session),
            other.end(&session),
            other.destroy(&session),
            other.register(&session, &stranger),
            other.put(&path(&session, "/players"), json!({"players": []})),
            other.reserve(&session, &stranger),
            other.unregister(&session, &member),
        ] {
            call.await.expect_error("forbidden");
        }
    }
    assert_eq!(server.view(&session).await, before);

    app.backend().start(&session).await.expect_ok();
    app.admin().destroy(&session).await.expect_ok();
}

#[tokio::test]
async fn leaving_is_how_both_host_and_client_destroy_their_session() {
    let app = TestApp::start().await;
    let [host, ada, bo] = app.players().await;
    let session = host.create(json!({"public_slots": 4})).await;
    ada.join(&session).await.expect_ok();
    bo.join(&session).await.expect_ok();
    let left = json!({"id": session["id"], "left": true});

    assert_eq!(ada.leave(&session).await.expect_ok(), left);
    assert_eq!(ada.leave(&session).await.expect_ok(), left);
    assert_eq!(host.view(&session).await["player_count"], 2);
    assert_eq!(host.leave(&session).await.expect_ok(), left);

    assert_eq!(bo.see_gone(&session).await, "host_left");
    assert_eq!(bo.sessions().await, json!({}));
}

#[tokio::test]
async fn a_player_who_hosts_a_dedicated_session_takes_no_seat_and_ends_it_by_leaving() {
    let app = TestApp::start().await;
    let host = app.player().await;

    let session = host.create(json!({"public_slots": 2, "dedicated": true})).await;

    assert_eq!(session["players"], json!([]));
    assert_eq!(host.sessions().await, json!({}));
    host.leave(&session).await.expect_ok();
    assert_eq!(host.see_gone(&session).await, "host_left");
}

#[tokio::test]
async fn every_call_on_a_session_that_is_gone_says_why_it_went() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    server.destroy(&session).await.expect_ok();

    for call in [
        player.join(&session),
        server.heartbeat(&session),
        server.start(&session),
        server.update(&session, json!({"locked": true})),
        server.register(&session, &player),
        server.destroy(&session),
    ] {
        assert_eq!(call.await.expect_error("session_not_found")["details"]["reason"], "destroyed");
    }
    let never = server.read(&json!({"id": uuid::Uuid::new_v4()})).await.expect_error("session_not_found");
    assert!(never["details"]["reason"].is_null());
}

#[tokio::test]
async fn a_server_that_comes_back_with_the_same_instance_is_listed_once_and_keeps_its_bans() {
    let app = TestApp::start().await;
    let (server, [ada, cheat]) = (app.server(), app.players().await);
    let settings = json!({"public_slots": 8, "instance": "eu-1"});
    let namesake = app.community().create(settings.clone()).await;
    let crashed = server.create(settings.clone()).await;
    ada.join(&crashed).await.expect_ok();
    server.post(&path(&crashed, "/kick"), json!({"player_id": cheat.id, "ban": true})).await.expect_ok();

    let restarted = server.create(settings).await;

    assert_eq!(ada.find(json!({})).await, [id(&namesake), id(&restarted)]);
    assert_eq!(ada.see_gone(&crashed).await, "replaced");
    assert_eq!(ada.sessions().await, json!({}));
    cheat.join(&restarted).await.expect_error("banned");
}

#[tokio::test]
async fn a_refused_create_does_not_replace_the_instance() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 8, "instance": "eu-1"})).await;

    app.server()
        .try_create(json!({"public_slots": 0, "instance": "eu-1"}))
        .await
        .expect_error("invalid_request");

    assert_eq!(app.server().view(&session).await, session);
}

#[tokio::test]
async fn if_match_refuses_a_write_to_a_session_that_has_changed() {
    let app = TestApp::start().await;
    let server = app.server();
    let created = server.try_create(json!({"public_slots": 2})).await;
    let (session, old) = (created.expect_ok(), created.etag());

    let renamed = server.update(&session, json!({"name": "first"})).header("if-match", &old).await;
    renamed.expect_ok();
    let second = server.update(&session, json!({"name": "second"})).header("if-match", &old);
    second.await.expect_error("version_mismatch");
    server.destroy(&session).header("if-match", &old).await.expect_error("version_mismatch");

    assert_eq!(server.update(&session, json!({})).header("if-match", "*").await.expect_ok()["name"], "first");
    server.destroy(&session).header("if-match", &renamed.etag()).await.expect_ok();
}

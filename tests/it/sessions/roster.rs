//! What a host does with seats: register, unregister, hold, reserve and describe them.

use crate::harness::*;

fn named(ids: &[&str]) -> Value {
    json!({"players": ids.iter().map(|id| json!({"player_id": id})).collect::<Value>()})
}

#[tokio::test]
async fn a_player_who_joins_and_is_then_registered_has_one_seat() {
    let app = TestApp::start().await;
    let (host, player) = (app.community(), app.player().await);
    let session = host.create(json!({"public_slots": 1})).await;
    player.join(&session).json(json!({"attributes": {"skin": "red"}})).await.expect_ok();

    let registered = host.register(&session, &player).await.expect_ok();

    assert_eq!(registered["session"]["players"], registered["players"]);
    assert_eq!(each(&registered["players"], "status"), ["registered"]);
    assert_eq!(registered["players"][0]["verified"], true);
    assert_eq!(registered["players"][0]["attributes"], json!({"skin": "red"}));
    assert_eq!(host.register(&session, &player).await.expect_ok(), registered);
}

#[tokio::test]
async fn a_seat_token_says_who_connected_and_dies_with_the_seat() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    let other = server.create(json!({"public_slots": 2})).await;
    let token = json!({"seat_token": player.join(&session).await.expect_ok()["seat_token"]});
    let present = |session: &Value| server.post(&path(session, "/players"), token.clone());

    present(&other).await.expect_error("invalid_seat_token");
    assert_eq!(each(&present(&session).await.expect_ok()["players"], "player_id"), [&player.id]);

    player.leave(&session).await.expect_ok();
    player.join(&session).await.expect_ok();
    present(&session).await.expect_error("invalid_seat_token");
}

#[tokio::test]
async fn a_host_registers_all_or_none_in_any_state_into_public_then_private_slots() {
    let app = TestApp::start().await;
    let server = app.server();
    let session = server.create(json!({"public_slots": 1, "private_slots": 2, "locked": true})).await;
    let players = path(&session, "/players");

    server.post(&players, named(&["a", "b", "c", "d"])).await.expect_error("session_full");
    let one_forged = json!({"players": [{"player_id": "a"}, {"seat_token": "made-up"}]});
    server.post(&players, one_forged).await.expect_error("invalid_seat_token");
    assert_eq!(server.view(&session).await, session);

    server.post(&players, named(&["b", "a"])).await.expect_ok();
    let described = json!({"player_id": "c", "display_name": "Cy", "team": 1, "attributes": {"ready": true}});
    let last = server.post(&players, described.clone()).await.expect_ok();

    assert_eq!(each(&last["session"]["players"], "player_id"), ["b", "a", "c"]);
    assert_eq!(each(&last["session"]["players"], "slot"), ["public", "private", "private"]);
    for (field, value) in described.as_object().unwrap() {
        assert_eq!(&last["players"][0][field], value);
    }
}

#[tokio::test]
async fn a_player_to_register_is_named_by_id_or_by_token() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2})).await;

    for (body, field) in [
        (json!({}), "player_id"),
        (json!({"player_id": "me"}), "player_id"),
        (json!({"players": [{"player_id": "a"}, {"team": 1}]}), "players[1].player_id"),
        (json!({"players": [{"player_id": "a", "team": -1}]}), "players[0].team"),
    ] {
        app.server().post(&path(&session, "/players"), body).await.expect_invalid(field);
    }
}

#[tokio::test]
async fn put_makes_the_registered_set_exact_and_leaves_leased_seats_and_the_hosts_alone() {
    let app = TestApp::start().await;
    let [host, loading] = app.players().await;
    let session = host.create(json!({"public_slots": 4})).await;
    let players = path(&session, "/players");
    loading.join(&session).await.expect_ok();
    host.post(&players, named(&["stays", "gone"])).await.expect_ok();

    let repaired = host.put(&players, named(&["stays", "new"])).await.expect_ok();

    assert_eq!(each(&repaired["players"], "player_id"), ["stays", "new"]);
    assert_eq!(each(&repaired["session"]["players"], "player_id"), [&host.id, &loading.id, "stays", "new"]);
    assert_eq!(host.put(&players, named(&["stays", "new"])).await.expect_ok(), repaired);
    host.put(&players, json!({})).await.expect_invalid("players");
    assert_eq!(host.put(&players, named(&[])).await.expect_ok()["session"]["player_count"], 2);
}

#[tokio::test]
async fn unregistering_nobody_or_the_host_changes_nothing() {
    let app = TestApp::start().await;
    let [host, absent] = app.players().await;
    let session = host.create(json!({"public_slots": 2})).await;

    assert_eq!(host.unregister(&session, &absent).await.expect_ok(), session);
    assert_eq!(host.unregister(&session, &host).await.expect_ok(), session);
    assert_eq!(host.delete(&path(&session, "/players/me")).await.expect_ok(), session);
}

#[tokio::test]
async fn a_held_seat_keeps_its_token_and_is_restored_by_token_by_id_or_by_a_join() {
    let app = TestApp::start().await;
    let (host, [player, rival]) = (app.community(), app.players().await);
    let session = host.create(json!({"public_slots": 1})).await;
    let token = player.join(&session).await.expect_ok()["seat_token"].take();
    host.register(&session, &player).await.expect_ok();
    let disconnect = async || {
        let held = host.unregister(&session, &player).query("hold_secs", 120).await.expect_ok();
        assert_eq!(seat(&held, &player)["status"], "reserved");
        assert_eq!(player.sessions().await["game"]["reserved_sessions"], json!([session["id"]]));
    };

    for again in [json!({"seat_token": token}), json!({"player_id": player.id})] {
        disconnect().await;
        rival.join(&session).await.expect_error("session_full");
        let restored = host.post(&path(&session, "/players"), again).await.expect_ok();
        assert_eq!(restored["players"][0]["status"], "registered");
        assert_eq!(player.sessions().await["game"]["session_ids"], json!([session["id"]]));
    }

    disconnect().await;
    host.update(&session, json!({"locked": true})).await.expect_ok();
    assert_eq!(player.join(&session).await.expect_ok()["seat_token"], token);
}

#[tokio::test]
async fn an_unverified_seat_cannot_be_held() {
    let app = TestApp::start().await;
    let (host, player) = (app.community(), app.player().await);
    let session = host.create(json!({"public_slots": 1})).await;
    host.register(&session, &player).await.expect_ok();

    let after = host.unregister(&session, &player).query("hold_secs", 120).await.expect_ok();

    assert_eq!(after["player_count"], 0);
    assert_eq!(player.sessions().await, json!({}));
}

#[tokio::test]
async fn only_a_trusted_host_reserves_and_it_is_all_or_none() {
    let app = TestApp::start().await;
    let reserve = async |host: Caller, ids: &[&str]| {
        let session = host.create(json!({"public_slots": 1, "private_slots": 1, "dedicated": true})).await;
        let reply = host.post(&path(&session, "/reservations"), named(ids)).await;
        (reply, host.view(&session).await["players"].take())
    };

    for (host, ids, error) in [
        (app.community(), &["a"][..], "forbidden"),
        (app.player().await, &["a"], "forbidden"),
        (app.server(), &["a", "b", "c"], "session_full"),
    ] {
        let (reply, seats) = reserve(host, ids).await;
        reply.expect_error(error);
        assert_eq!(seats, json!([]));
    }
    let (reply, seats) = reserve(app.server(), &["a", "b"]).await;
    assert_eq!(reply.expect_ok()["players"], seats);
    assert_eq!(
        (each(&seats, "status"), each(&seats, "slot")),
        (vec!["reserved"; 2], vec!["public", "private"])
    );
}

#[tokio::test]
async fn reserving_for_someone_already_seated_does_not_demote_them() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 1})).await;
    server.register(&session, &player).await.expect_ok();

    let reserved = server.reserve(&session, &player).await.expect_ok();

    assert_eq!(each(&reserved["session"]["players"], "status"), ["registered"]);
}

#[tokio::test]
async fn a_player_sets_their_own_attributes_and_only_the_host_sets_teams() {
    let app = TestApp::start().await;
    let (server, [ada, bo, stranger]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 2})).await;
    ada.join(&session).json(json!({"attributes": {"skin": "red", "afk": true}})).await.expect_ok();
    bo.join(&session).await.expect_ok();
    let (me, adas) = (path(&session, "/players/me"), path(&session, &format!("/players/{}", ada.id)));
    let ready = json!({"attributes": {"ready": true, "afk": null}});

    ada.patch(&me, ready.clone()).await.expect_ok();
    let teamed = server.patch(&adas, json!({"team": 1})).await.expect_ok();

    assert_eq!(seat(&teamed, &ada)["attributes"], json!({"ready": true, "skin": "red"}));
    assert_eq!(seat(&teamed, &ada)["team"], 1);
    ada.patch(&me, json!({"team": 0})).await.expect_error("forbidden");
    bo.patch(&adas, ready.clone()).await.expect_error("forbidden");
    stranger.patch(&me, ready).await.expect_error("not_a_member");
    assert!(seat(&server.patch(&adas, json!({"team": null})).await.expect_ok(), &ada).get("team").is_none());
}

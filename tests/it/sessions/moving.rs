//! One session of each type, and the ways from one to the next.

use crate::harness::*;

async fn two_games(app: &TestApp) -> [Value; 2] {
    let settings = json!({"public_slots": 1});
    [app.server().create(settings.clone()).await, app.server().create(settings).await]
}

async fn game_of(player: &Caller) -> Value {
    player.sessions().await["game"]["session_ids"].take()
}

#[tokio::test]
async fn a_player_is_in_one_session_of_each_type() {
    let app = TestApp::start().await;
    let ([first, second], player) = (two_games(&app).await, app.player().await);
    player.join(&first).await.expect_ok();

    for call in [player.join(&second), player.try_create(json!({"public_slots": 2, "type": "GAME"}))] {
        assert_eq!(call.await.expect_error("already_in_session")["details"]["session_id"], first["id"]);
    }

    let party = player.create(json!({"private_slots": 4, "type": "party"})).await;
    assert_eq!(player.sessions().await["party"]["session_ids"], json!([party["id"]]));
    assert_eq!(game_of(&player).await, json!([first["id"]]));
}

#[tokio::test]
async fn leave_current_moves_a_player_in_one_step() {
    let app = TestApp::start().await;
    let ([first, second], player) = (two_games(&app).await, app.player().await);
    player.join(&first).await.expect_ok();

    player.join(&second).json(json!({"leave_current": true})).await.expect_ok();
    assert_eq!(game_of(&player).await, json!([second["id"]]));
    let own = player.create(json!({"public_slots": 2, "leave_current": true})).await;
    assert_eq!(game_of(&player).await, json!([own["id"]]));
    player.join(&first).json(json!({"leave_current": true})).await.expect_ok();

    assert_eq!(player.view(&second).await["player_count"], 0);
    assert_eq!(player.see_gone(&own).await, "host_left");
}

#[tokio::test]
async fn a_move_that_fails_leaves_the_player_where_they_were() {
    let app = TestApp::start().await;
    let [host, occupant] = app.players().await;
    let own = host.create(json!({"public_slots": 2})).await;
    let full = occupant.create(json!({"public_slots": 1})).await;

    host.join(&full).json(json!({"leave_current": true})).await.expect_error("session_full");
    let elsewhere =
        json!({"public_slots": 2, "leave_current": true, "address": {"uri": "wss://example.com"}});
    host.try_create(elsewhere).await.expect_error("forbidden");

    assert_eq!(host.view(&own).await, own);
    assert_eq!(game_of(&host).await, json!([own["id"]]));
}

#[tokio::test]
async fn a_reservation_binds_nobody_and_is_claimed_without_a_flag() {
    let app = TestApp::start().await;
    let ([current, next], player) = (two_games(&app).await, app.player().await);
    app.server().reserve(&next, &player).await.expect_ok();
    player.join(&current).await.expect_ok();
    assert_eq!(player.sessions().await["game"]["reserved_sessions"], json!([next["id"]]));

    let claimed = player.join(&next).await.expect_ok();

    assert_eq!(each(&claimed["session"]["players"], "status"), ["joined"]);
    assert_eq!(game_of(&player).await, json!([next["id"]]));
    assert_eq!(player.sessions().await["game"]["reserved_sessions"], json!([]));
}

#[tokio::test]
async fn a_player_needs_no_flag_to_leave_a_stale_session() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let dying = app.server().create(json!({"public_slots": 2})).await;
    let lively = app.server().create(json!({"public_slots": 2, "ttl_secs": 600})).await;
    app.server().register(&dying, &player).await.expect_ok();
    app.advance(31).await;
    player.watch(&dying, "it is stale", |session| session["stale"] == true).await;

    player.join(&lively).await.expect_ok();

    assert_eq!(game_of(&player).await, json!([lively["id"]]));
    let left = player.view(&dying).await;
    assert_eq!((&left["player_count"], &left["stale"]), (&json!(0), &json!(true)));
}

#[tokio::test]
async fn a_trusted_host_that_registers_a_player_moves_them() {
    let app = TestApp::start().await;
    let ([first, second], player) = (two_games(&app).await, app.player().await);
    player.join(&first).await.expect_ok();

    app.server().register(&second, &player).await.expect_ok();

    assert_eq!(game_of(&player).await, json!([second["id"]]));
    assert_eq!(player.view(&first).await["player_count"], 0);
}

#[tokio::test]
async fn any_other_host_cannot_speak_for_a_player_until_they_join() {
    let app = TestApp::start().await;

    for host in [app.community(), app.player().await] {
        let player = app.player().await;
        let own = player.create(json!({"public_slots": 2})).await;
        let session = host.create(json!({"public_slots": 1, "dedicated": true})).await;

        let claimed = host.register(&session, &player).await.expect_ok();

        assert_eq!(claimed["players"][0]["verified"], false);
        assert_eq!(claimed["session"]["open_public_slots"], 0);
        assert_eq!(game_of(&player).await, json!([own["id"]]));
        assert!(player.view(&session).await.get("players").is_none());

        player.join(&session).await.expect_error("already_in_session");
        let joined = player.join(&session).json(json!({"leave_current": true})).await.expect_ok();

        let seat = seat(&joined["session"], &player);
        assert_eq!((&seat["verified"], &seat["status"]), (&json!(true), &json!("registered")));
        assert_eq!(game_of(&player).await, json!([session["id"]]));
    }
}

#[tokio::test]
async fn an_untrusted_host_cannot_pull_back_a_player_who_has_moved_on() {
    let app = TestApp::start().await;
    let (host, player) = (app.community(), app.player().await);
    let session = host.create(json!({"public_slots": 2})).await;
    let token = json!({"seat_token": player.join(&session).await.expect_ok()["seat_token"]});
    host.register(&session, &player).await.expect_ok();
    host.unregister(&session, &player).query("hold_secs", 120).await.expect_ok();
    let own = player.create(json!({"public_slots": 2})).await;

    host.post(&path(&session, "/players"), token).await;
    host.register(&session, &player).await;

    assert_eq!(game_of(&player).await, json!([own["id"]]));
}

use super::anonymised;
use crate::harness::*;

async fn presence(caller: &Caller, of: &Caller) -> Value {
    caller.post("/v1/presence", json!({"player_ids": [of.id]})).await.expect_ok()["items"].take()
}

fn showing(to: &str) -> Value {
    json!({"public_slots": 4, "private_slots": 4, "uses_presence": true, "join_via_presence": to})
}

#[tokio::test]
async fn a_friend_follows_as_invited_and_a_stranger_as_a_stranger() {
    let app = TestApp::builder().nodes(2).start().await;
    let [host, friend, stranger] = app.players().await;
    let (friend, stranger) = (friend.on(&app.node(1)), stranger.on(&app.node(1)));
    let game = host.create(showing("anyone")).await;
    host.update(&game, json!({"password": "swordfish"})).await.expect_ok();
    host.befriend(&[&friend]).await;

    let listing = stranger.view(&game).await;
    assert_eq!(presence(&stranger, &host).await, json!([{"player_id": host.id, "session": listing}]));
    stranger.follow(&host).await.expect_error("wrong_password");
    stranger.post("/v1/join", json!({"player_id": host.id, "password": "swordfish"})).await.expect_ok();
    let session = &friend.follow(&host).await.expect_ok()["session"];

    assert_eq!(seat(session, &stranger)["slot"], "public");
    assert_eq!(seat(session, &friend)["slot"], "private");
}

#[tokio::test]
async fn friends_only_goes_by_the_list_of_the_member_who_is_followed() {
    let app = TestApp::start().await;
    let [host, member, friend, admirer] = app.players().await;
    let game = host.create(showing("friends")).await;
    member.join(&game).await.expect_ok();
    member.befriend(&[&friend]).await;
    admirer.befriend(&[&member]).await;

    assert_eq!(presence(&admirer, &member).await, json!([]));
    admirer.follow(&member).await.expect_error("session_not_found");
    assert_eq!(presence(&friend, &host).await, json!([]));
    friend.follow(&host).await.expect_error("session_not_found");

    assert_eq!(presence(&friend, &member).await[0]["session"]["id"], game["id"]);
    friend.follow(&member).await.expect_ok();
}

#[tokio::test]
async fn every_refused_follow_looks_like_a_player_who_is_in_no_session() {
    let app = TestApp::start().await;
    let [member, caller] = app.players().await;
    let caller = caller.at("203.0.113.9");
    let in_no_session = anonymised(caller.follow(&member).await.expect_error("session_not_found"));

    for settings in [
        showing("friends"),
        showing("nobody"),
        json!({"public_slots": 4}),
        json!({"public_slots": 4, "uses_presence": true, "lan": true}),
        json!({"public_slots": 4, "uses_presence": true, "type": "hub"}),
    ] {
        let session = member.create(settings.clone()).await;

        assert_eq!(anonymised(caller.follow(&member).await.body), in_no_session, "{settings}");
        let shown = presence(&caller, &member).await;
        assert_eq!(shown == json!([]), settings["type"] != "hub", "{settings}");
        member.destroy(&session).await.expect_ok();
    }
}

#[tokio::test]
async fn nobody_means_friends_too() {
    let app = TestApp::start().await;
    let [host, friend] = app.players().await;
    host.create(showing("nobody")).await;
    host.befriend(&[&friend]).await;

    assert_eq!(presence(&friend, &host).await, json!([]));
    friend.follow(&host).await.expect_error("session_not_found");
}

#[tokio::test]
async fn presence_shows_each_type_and_a_follow_picks_one() {
    let app = TestApp::start().await;
    let [host, friend] = app.players().await;
    host.create(showing("anyone")).await;
    let party = host.create(json!({"type": "party", "public_slots": 4, "uses_presence": true})).await;

    let joined = friend.post("/v1/join", json!({"player_id": host.id, "type": "Party"})).await.expect_ok();

    assert_eq!(joined["session"]["id"], party["id"]);
    let shown = presence(&friend, &host).await;
    assert_eq!(shown.as_array().unwrap().len(), 2);
    assert!(!shown.to_string().contains("\"players\""), "presence gives listings, even to a member");
}

#[tokio::test]
async fn a_seat_that_the_player_never_took_is_not_their_presence() {
    let app = TestApp::start().await;
    let [player, caller] = app.players().await;
    let claimed = app.community().create(showing("anyone")).await;
    let reserved = app.server().create(showing("anyone")).await;

    app.community().register(&claimed, &player).await.expect_ok();
    app.server().reserve(&reserved, &player).await.expect_ok();

    assert_eq!(presence(&caller, &player).await, json!([]));
    caller.follow(&player).await.expect_error("session_not_found");
}

#[tokio::test]
async fn a_new_friends_list_replaces_the_old_and_leaves_the_players_poll_alone() {
    let app = TestApp::start().await;
    let host = app.player().await;
    let friend = app.player_named("76561198000000001").await;
    host.create(showing("friends")).await;
    let etag = host.poll().await.etag();
    let friends = format!("/v1/players/{}/friends", host.id);

    app.backend().put(&friends, json!({"player_ids": [76561198000000001_u64]})).await.expect_ok();
    assert_ne!(presence(&friend, &host).await, json!([]));
    host.befriend(&[]).await;
    assert_eq!(presence(&friend, &host).await, json!([]));

    host.poll().if_none_match(&etag).await.expect_status(304);
}

#[tokio::test]
async fn friends_lists_and_presence_calls_have_limits() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let ids = |count: usize| json!({"player_ids": (0..count).collect::<Vec<_>>()});

    player.put("/v1/players/me/friends", ids(2_000)).await.expect_ok();
    assert!(
        player.put("/v1/players/me/friends", ids(2_001)).await.expect_invalid("player_ids").contains("2000")
    );
    player.post("/v1/presence", ids(200)).await.expect_ok();
    assert!(player.post("/v1/presence", ids(201)).await.expect_invalid("player_ids").contains("200"));
}

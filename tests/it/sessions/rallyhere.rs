//! The one call of RallyHere's API that Muster serves.

use crate::harness::*;

const UUID: &str = "6f9619ff-8b86-d011-b42d-00c04fc964ff";

/// A player with a seat, a reservation and an invite from someone whose id is a UUID.
async fn busy_player(app: &TestApp) -> Caller {
    let (player, friend) = (app.player_named(UUID).await, app.guest().await);
    player.create(json!({"public_slots": 2})).await;
    let next = app.server().create(json!({"public_slots": 2})).await;
    app.server().reserve(&next, &player).await.expect_ok();
    let party = friend.create(json!({"type": "party", "private_slots": 4})).await;
    friend.post(&path(&party, "/invites"), json!({"player_id": UUID})).await.expect_ok();
    player
}

#[tokio::test]
async fn their_three_paths_serve_the_same_list_with_the_same_tag() {
    let app = TestApp::start().await;
    let (player, nosy) = (busy_player(&app).await, app.player().await);
    let ours = player.poll().await;

    for who in ["me".to_owned(), UUID.to_owned(), format!("uuid/{UUID}")] {
        let theirs = format!("/session/v1/player/{who}/session");
        assert_eq!(player.get(&theirs).await.expect_ok(), ours.body);
        player.get(&theirs).if_none_match(&ours.etag()).await.expect_status(304);
        assert_eq!(nosy.get(&theirs).await.error(), (who != "me").then_some("forbidden"));
    }
}

#[tokio::test]
async fn lists_and_errors_are_valid_by_their_schema() {
    // The schema is theirs, so it lives beside the checkout and not in it.
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/rallyhere/player-sessions.schema.json");
    let Ok(schema) = std::fs::read(file) else {
        // Straight to the stream, which the test runner does not swallow.
        let skipped = format!("skipped: RallyHere's schema is not at {file}\n");
        return std::io::Write::write_all(&mut std::io::stderr(), skipped.as_bytes()).unwrap();
    };
    let mut schema: Value = serde_json::from_slice(&schema).unwrap();
    let validator =
        |schema: &Value| jsonschema::options().should_validate_formats(true).build(schema).unwrap();
    let list = validator(&schema);
    schema["$ref"] = json!("#/$defs/HzApiErrorModel");
    let error = validator(&schema);
    let app = TestApp::start().await;
    let (player, idle) = (busy_player(&app).await, app.player().await);
    let own = "/session/v1/player/me/session";

    for poll in [player.get(own), idle.get(own), player.get(own).query("expand", "sessions")] {
        list.validate(&poll.await.expect_ok()).unwrap();
    }
    for refused in
        [app.anonymous().get(own), idle.get(&own.replace("me", UUID)), player.get(own).query("typo", 1)]
    {
        error.validate(&refused.await.body).unwrap();
    }
    assert!(!list.is_valid(&json!({"sessions": {"game": {}}})) && !error.is_valid(&json!({})));
}

//! Closing the service to new games, and to old builds.

use super::*;

/// Each way in which a player starts a game.
fn entries(player: &Caller, session: &Value, build: &str) -> [Request; 4] {
    [
        player.try_create(json!({"type": "lobby", "public_slots": 2, "build": build})),
        player.join(session).json(json!({"build": build})),
        player.post("/v1/quick-join", json!({"build": build})),
        player.post("/v1/tickets", json!({"queue": "duel", "build": build})),
    ]
}

#[tokio::test]
async fn maintenance_stops_new_games_and_lets_those_under_way_go_on() {
    let app = TestApp::start().await;
    let (admin, [newcomer, playing, dropped, waiting, tester]) = (app.admin(), app.players().await);
    admin.put("/v1/queues/duel", duel()).await.expect_ok();
    let session = app.server().create(json!({"public_slots": 8})).await;
    for player in [&playing, &dropped] {
        player.join(&session).await.expect_ok();
    }
    let ticket = waiting.post("/v1/tickets", json!({"queue": "duel"})).await.expect_ok();
    let notice = json!({"message": "Back <soon>", "until": in_secs(600)});
    let mut maintenance = notice.clone();
    maintenance["allow_player_ids"] = json!([tester.id]);

    admin.put("/v1/service", json!({"maintenance": maintenance})).await.expect_ok();

    for entry in entries(&newcomer, &session, "1") {
        assert_eq!(entry.await.expect_error("maintenance")["details"], notice);
    }
    let ticket = format!("/v1/tickets/{}", id(&ticket));
    eventually("the ticket is cancelled", async || {
        waiting.get(&ticket).await.body["reason"] == "maintenance"
    })
    .await;
    app.server().unregister(&session, &dropped).await.expect_ok();
    for player in [&playing, &dropped, &tester] {
        player.join(&session).await.expect_ok();
    }
    app.server().create(json!({"public_slots": 8})).await;
    for (reader, sees) in [(app.anonymous(), &notice), (app.backend(), &notice), (app.admin(), &maintenance)]
    {
        assert_eq!(&reader.get("/v1/service").await.expect_ok()["maintenance"], sees);
    }

    for nothing in ["", " \r\n", "\u{feff}", "\0"] {
        admin.request("PUT", "/v1/service").body(nothing).await.expect_error("invalid_request");
    }
    admin.put("/v1/service", json!({})).await.expect_ok();
    newcomer.join(&session).await.expect_ok();
}

#[tokio::test]
async fn only_the_listed_builds_start_games() {
    let app = TestApp::start().await;
    let (admin, player) = (app.admin(), app.player().await);
    admin.put("/v1/queues/duel", duel()).await.expect_ok();
    let session = app.server().create(json!({"public_slots": 8})).await;

    admin.put("/v1/service", json!({"builds": ["1.5", "1.6"]})).await.expect_ok();

    for entry in entries(&player, &session, "1.4") {
        assert_eq!(entry.await.expect_error("build_mismatch")["details"]["builds"], json!(["1.5", "1.6"]));
    }
    player.join(&session).await.expect_error("build_mismatch");
    player.join(&session).json(json!({"build": "1.6"})).await.expect_ok();
    admin
        .put("/v1/service", json!({"maintenance": {"message": " "}}))
        .await
        .expect_invalid("maintenance.message");
}

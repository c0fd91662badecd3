//! Logs are JSON off a terminal, carry the request id, and hold no secret.

use crate::harness::*;

#[tokio::test]
async fn a_request_id_is_echoed_or_made_up_and_finds_its_line_in_the_log() {
    let app = TestApp::start().await;
    let node = app.node(0);
    let refused = || app.server().try_create(json!({"public_slots": 0}));

    let given = refused().header("x-request-id", "trace-7").await;
    let (made_up, another) = (refused().await, refused().header("x-request-id", &"x".repeat(5_000)).await);

    assert_eq!(given.header("x-request-id"), Some("trace-7"));
    assert_ne!(made_up.header("x-request-id"), another.header("x-request-id"));
    for reply in [given, made_up, another] {
        let request_id = reply.header("x-request-id").unwrap();
        assert!(request_id.len() <= 128);
        eventually("the request is logged", async || node.log().contains(request_id)).await;
    }
    assert!(app.server().get("/v1/sessions").await.header("x-request-id").is_some());
}

#[tokio::test]
async fn even_the_fullest_log_is_lines_of_json_without_a_secret() {
    let app = TestApp::builder().flags(&["--log", "debug"]).start().await;
    let (node, server) = (app.node(0), app.server());
    let signed_in = app.anonymous().post("/v1/auth/guest", json!({})).await.expect_ok();
    let guest = app.anonymous().signed_in(&signed_in);
    let session =
        server.create(json!({"public_slots": 2, "password": "open sesame", "code_length": 12})).await;
    guest.join(&session).json(json!({"password": "wrong sesame"})).await.expect_error("wrong_password");
    guest.join(&session).json(json!({"password": ["listed sesame"]})).await.expect_invalid("password");
    server.update(&session, json!({"password": "tabbed\tsesame"})).await.expect_invalid("password");
    let joined = guest.join(&session).json(json!({"password": "open sesame"})).await.expect_ok();
    server.post(&path(&session, "/players"), json!({"seat_token": joined["seat_token"]})).await.expect_ok();
    guest.poll().query("token", text(&signed_in["token"])).await.expect_invalid("token");
    guest.try_create(json!({"\n{\"forged\": \"line\"": 1})).await.expect_error("invalid_request");

    node.terminate();
    node.exit().await;

    let log = node.log();
    assert!(log.contains(id(&session)), "the requests were not logged:\n{log}");
    for line in log.lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok_and(|entry| entry["level"].is_string()), "{line}");
    }
    let given = [&signed_in["token"], &signed_in["device_secret"], &joined["seat_token"], &session["code"]];
    for secret in
        given.map(text).into_iter().chain(["sesame", ADMIN_KEY, server.credential.as_ref().unwrap()])
    {
        assert!(!log.contains(secret), "the log holds {secret}");
    }
    assert!(!log.contains(app.database.url()));
}

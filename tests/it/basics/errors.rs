//! A mistake gets an error that names the field and the cure, and changes nothing.
//! The harness checks the shape and the status of every error that any test sees.

use crate::harness::*;

#[tokio::test]
async fn an_error_says_what_was_wrong_and_carries_the_request_id() {
    let app = TestApp::start().await;

    let reply =
        app.server().try_create(json!({"public_slots": 4000})).header("x-request-id", "trace-7").await;

    let expected = json!({
        "error_code": "invalid_request", "desc": "public_slots must be at most 1000, got 4000",
        "auth_success": true, "field": "public_slots", "request_id": "trace-7",
    });
    assert_eq!(reply.body, expected);
}

#[tokio::test]
async fn an_unknown_route_or_a_wrong_method_gets_the_same_shape() {
    let app = TestApp::start().await;

    for caller in [app.anonymous(), app.server()] {
        caller.get("/v1/lobbies").await.expect_error("not_found");
        caller.get("/elsewhere").await.expect_error("not_found");
        let wrong = caller.put("/v1/sessions", json!({})).await;
        wrong.expect_error("method_not_allowed");
        assert!(wrong.header("allow").unwrap().contains("POST"));
    }
}

#[tokio::test]
async fn a_misspelled_field_or_parameter_is_refused_naming_the_nearest() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2})).await;
    let players = path(&session, "/players");

    for (call, field, nearest) in [
        (server.try_create(json!({"publicSlots": 2})), "publicSlots", "public_slots"),
        (server.try_create(json!({"public_slots": 2, "address": {"prot": 1}})), "address.prot", "port"),
        (server.update(&session, json!({"name": "x", "lock": true})), "lock", "locked"),
        (player.join(&session).json(json!({"leave_curent": true})), "leave_curent", "leave_current"),
        (server.post(&players, json!({"players": [{"playerid": "a"}]})), "players[0].playerid", "player_id"),
        (
            app.anonymous().post("/v1/auth/guest", json!({"device_secrets": "x"})),
            "device_secrets",
            "device_secret",
        ),
        (player.poll().query("wiat", 25), "wiat", "wait"),
        (server.unregister(&session, &player).query("hold", 60), "hold", "hold_secs"),
    ] {
        let desc = call.await.expect_invalid(field);
        assert!(desc.split(|c: char| c != '_' && !c.is_alphabetic()).any(|word| word == nearest), "{desc}");
    }
    assert_eq!(server.view(&session).await, session);
}

#[tokio::test]
async fn a_call_that_takes_no_fields_or_parameters_refuses_them_too() {
    let app = TestApp::start().await;
    let host = app.player().await;
    let session = host.create(json!({"public_slots": 2})).await;
    let calls = || {
        [
            host.start(&session),
            host.end(&session),
            host.heartbeat(&session),
            host.leave(&session),
            host.destroy(&session),
            host.request("POST", "/v1/players/me/heartbeat"),
        ]
    };

    for call in calls() {
        call.json(json!({"force": true})).await.expect_invalid("force");
    }
    for call in
        calls().into_iter().chain([host.join(&session), host.get("/v1/players/me"), host.get("/v1/address")])
    {
        call.query("force", true).await.expect_invalid("force");
    }
    assert_eq!(host.view(&session).await, session);
}

#[tokio::test]
async fn a_value_of_the_wrong_kind_is_refused_by_name() {
    let app = TestApp::start().await;

    for (field, value) in [
        ("public_slots", json!("four")),
        ("public_slots", json!(-1)),
        ("private_slots", json!(1e30)),
        ("locked", json!("yes")),
        ("name", json!(["EU"])),
        ("region", json!("west europe")),
        ("join_via_presence", json!("everyone")),
        ("attributes", json!("map=Dust")),
    ] {
        app.server().try_create(json!({"public_slots": 2, field: value})).await.expect_invalid(field);
    }
    assert!(app.server().find(json!({})).await.is_empty());
}

#[tokio::test]
async fn a_body_that_is_not_a_json_object_is_refused() {
    let app = TestApp::start().await;
    let deep = format!("{{\"attributes\": {}", "[".repeat(100_000));

    for body in [
        &b"{\"public_slots\": 2"[..],
        b"{\"public_slots\": 2} and more",
        b"public_slots=2",
        b"2",
        b"{\"public_slots\": 2, \"name\": \"\xff\"}",
        b"{\"public_slots\": 2, \"name\": \"\\ud800\"}",
        b"{\"public_slots\": 1e999}",
        deep.as_bytes(),
    ] {
        app.server().request("POST", "/v1/sessions").body(body).await.expect_error("invalid_request");
    }
}

#[tokio::test]
async fn nul_is_refused_everywhere_and_control_characters_in_names() {
    let app = TestApp::start().await;
    let create =
        |field: &str, value: Value| app.server().try_create(json!({"public_slots": 2, field: value}));

    for field in ["name", "build", "instance", "type", "region", "password"] {
        for bad in ["a\0b", "a\u{1b}[2Jb"] {
            create(field, json!(bad)).await.expect_invalid(field);
        }
    }
    for attributes in [json!({"map": "a\0b"}), json!({"a\0b": 1}), json!({"tags": ["a\0b"]})] {
        let error = create("attributes", attributes).await.expect_error("invalid_request");
        assert!(text(&error["field"]).starts_with("attributes"), "{error}");
    }
    let guest = app.anonymous().post("/v1/auth/guest", json!({"display_name": "a\nb"}));
    guest.await.expect_invalid("display_name");
    app.server().get("/v1/players/a%00b/sessions").await.expect_invalid("player_id");
    app.server().get("/v1/players/%ff/sessions").await.expect_error("invalid_request");
}

#[tokio::test]
async fn an_id_that_is_no_uuid_is_refused_by_name() {
    let app = TestApp::start().await;

    assert!(app.server().get("/v1/sessions/undefined").await.expect_invalid("id").contains("UUID"));
}

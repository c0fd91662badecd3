//! Game engines have odd HTTP clients, and all of them work.

use crate::harness::*;

#[tokio::test]
async fn a_json_body_is_read_under_any_content_type_with_or_without_a_byte_order_mark() {
    let app = TestApp::start().await;
    let json = r#"{"public_slots": 2, "name": "a+b=c&d 100%"}"#;

    for body in [json.to_owned(), format!("\u{feff}{json}\r\n")] {
        let create = || app.server().request("POST", "/v1/sessions").body(body.clone());
        assert_eq!(create().await.expect_ok()["name"], "a+b=c&d 100%");
        for kind in
            ["application/x-www-form-urlencoded", "text/plain; charset=utf-8", "application/octet-stream"]
        {
            assert_eq!(create().header("content-type", kind).await.expect_ok()["name"], "a+b=c&d 100%");
        }
    }
}

#[tokio::test]
async fn a_whole_float_is_an_integer_and_a_fraction_is_refused() {
    let app = TestApp::start().await;
    let create = |body: &str| app.server().request("POST", "/v1/sessions").body(body);

    let session =
        create(r#"{"public_slots": 4.0, "ttl_secs": 6e1, "address": {"port": 7777.0}}"#).await.expect_ok();

    assert_eq!([&session["public_slots"], &session["ttl_secs"], &session["address"]["port"]], [4, 60, 7777]);
    assert!(create(r#"{"public_slots": 4.5}"#).await.expect_invalid("public_slots").contains("4.5"));
}

#[tokio::test]
async fn a_steam_id_sent_as_an_integer_is_exact_to_the_last_digit() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2})).await;
    let player = json!({"player_id": 76561198000000001_u64});

    let minted = app.backend().post("/v1/auth/token", player.clone()).await.expect_ok();
    let registered = app.server().post(&path(&session, "/players"), player).await.expect_ok();

    assert_eq!([&minted["player_id"], &registered["players"][0]["player_id"]], ["76561198000000001"; 2]);
    let rounded = app.backend().post("/v1/auth/token", json!({"player_id": 7.6561198e16})).await;
    assert!(rounded.expect_invalid("player_id").contains("string"));
}

#[tokio::test]
async fn an_empty_list_is_an_empty_object_as_lua_and_php_write_it() {
    let app = TestApp::start().await;

    let session =
        app.server().create(json!({"public_slots": 2, "attributes": [], "private_attributes": []})).await;

    assert_eq!(session["attributes"], json!({}));
    app.player().await.join(&session).json(json!([])).await.expect_ok();
    app.server().try_create(json!([2])).await.expect_error("invalid_request");
}

#[tokio::test]
async fn a_client_with_only_get_and_post_and_no_content_length_plays_a_whole_match() {
    let app = TestApp::start().await;
    let node = app.node(0);
    let bare = async |caller: &Caller, target: &str| {
        let credential = caller.credential.iter().map(|token| format!("Authorization: Bearer {token}\r\n"));
        let head =
            format!("POST {target} HTTP/1.1\r\nHost: muster\r\n{}\r\n", credential.collect::<String>());
        node.raw(head).await.expect_ok()
    };
    let host = app.anonymous().signed_in(&bare(&app.anonymous(), "/v1/auth/guest").await);
    let client = app.guest().await;
    let session = host.create(json!({"public_slots": 2})).await;
    let at = |rest: &str| path(&session, rest);

    let renamed = host.post(&at("?_method=PATCH"), json!({"name": "renamed"})).await.expect_ok();
    assert_eq!(renamed["name"], "renamed");
    bare(&client, &at("/join")).await;
    host.post(&at("/players?_method=PUT"), json!({"players": [{"player_id": client.id}]})).await.expect_ok();
    bare(&host, &at("/heartbeat")).await;
    assert_eq!(bare(&host, &at("/start")).await["state"], "in_progress");
    let held = bare(&host, &at(&format!("/players/{}?hold_secs=60&_method=DELETE", client.id))).await;
    assert_eq!(seat(&held, &client)["status"], "reserved");
    assert_eq!(bare(&host, &at("/end")).await["state"], "ended");
    bare(&client, &at("/leave")).await;
    assert_eq!(bare(&host, &at("?_method=DELETE")).await["state"], "destroyed");
}

#[tokio::test]
async fn only_a_post_can_stand_in_for_another_method() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2})).await;

    app.server().get(&path(&session, "?_method=DELETE")).await.expect_invalid("_method");
    app.server().request("POST", &path(&session, "?_method=REMOVE")).await.expect_invalid("_method");

    app.server().read(&session).await.expect_ok();
}

#[tokio::test]
async fn a_chunked_body_and_http_1_0_are_understood() {
    let app = TestApp::start().await;
    let head = format!("Host: muster\r\nAuthorization: Bearer {ADMIN_KEY}");
    let chunks = "9\r\n{\"public_\r\n9\r\nslots\":2}\r\n0\r\n\r\n";

    let chunked =
        format!("POST /v1/sessions HTTP/1.1\r\n{head}\r\nTransfer-Encoding: chunked\r\n\r\n{chunks}");
    let session = app.node(0).raw(chunked).await.expect_status(201);

    let old = format!("GET {} HTTP/1.0\r\n{head}\r\n\r\n", path(&session, ""));
    assert_eq!(app.node(0).raw(old).await.expect_ok(), session);
}

#[tokio::test]
async fn a_cache_buster_is_ignored_everywhere() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let session = player.try_create(json!({"public_slots": 2})).query("_", 1).await.expect_ok();

    for call in [player.poll(), player.read(&session), player.start(&session), player.get("/v1/sessions")] {
        call.query("_", 1766653200123_u64).await.expect_ok();
    }
}

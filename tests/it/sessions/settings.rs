//! A session's settings: their defaults, and how `PATCH` changes them.

use crate::harness::*;

#[track_caller]
fn assert_has(session: &Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&session[name], value, "{name} of {session}");
    }
}

#[tokio::test]
async fn the_defaults_suit_who_hosts_and_what() {
    let app = TestApp::start().await;
    let minted =
        app.backend().post("/v1/auth/token", json!({"player_id": "ada", "display_name": "Ada"})).await;
    let ada = app.anonymous().signed_in(&minted.expect_ok());

    let game = ada.create(json!({"public_slots": 4})).await;
    let party = ada.create(json!({"private_slots": 4, "type": "party", "lan": true})).await;
    let dedicated = app.server().create(json!({"public_slots": 4})).await;
    let community = app.community().create(json!({"public_slots": 4})).await;

    assert_has(
        &game,
        json!({
            "type": "game", "name": "Ada", "public_slots": 4, "private_slots": 0, "advertise": true,
            "allow_join_in_progress": true, "locked": false, "allow_guests": true, "allow_invites": true,
            "uses_presence": false, "join_via_presence": "anyone", "lan": false, "dedicated": false,
            "build": null, "region": null, "address": null, "instance": null, "publish_address": false,
            "attributes": {}, "private_attributes": {}, "ttl_secs": 30, "grace_secs": 120, "seat_ttl_secs": 120,
            "state": "pending", "stale": false, "host": {"kind": "player", "id": "ada", "name": "Ada"},
            "player_count": 1, "open_public_slots": 3, "open_private_slots": 0, "joinable": true,
            "has_password": false, "connect_string": null,
        }),
    );
    assert_has(&seat(&game, &ada), json!({"status": "registered", "slot": "public", "verified": true}));
    assert_has(
        &party,
        json!({"advertise": false, "publish_address": true, "open_private_slots": 3, "joinable": false}),
    );
    assert_has(
        &dedicated,
        json!({
            "dedicated": true, "allow_invites": false, "publish_address": true, "player_count": 0,
            "name": "server", "host": {"kind": "server", "id": "server", "name": "server"},
        }),
    );
    assert_eq!(community["host"]["kind"], "community");
}

#[tokio::test]
async fn a_patch_changes_what_it_names_and_keeps_the_rest() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 4, "build": "1.0"})).await;
    let changes = json!({
        "name": "Night shift", "public_slots": 6, "private_slots": 2, "advertise": false, "locked": true,
        "allow_join_in_progress": false, "allow_guests": false, "allow_invites": true, "uses_presence": true,
        "join_via_presence": "friends", "region": "EU-west", "publish_address": false, "ttl_secs": 60,
        "grace_secs": 0, "seat_ttl_secs": 45, "address": {"host": "eu1.example.com", "port": 7777},
    });

    let changed = app.server().update(&session, changes.clone()).await.expect_ok();

    assert_has(&changed, changes.clone());
    assert_has(&changed, json!({"build": "1.0", "version": 2, "created_at": session["created_at"]}));
    assert_eq!(app.server().update(&session, changes).await.expect_ok(), changed);
}

#[tokio::test]
async fn null_or_an_empty_string_leaves_a_setting_unset_and_clears_it_in_a_patch() {
    let app = TestApp::start().await;
    let server = app.server();
    let plain = server.create(json!({"public_slots": 2})).await;
    let names =
        ["name", "build", "region", "address", "locked", "ttl_secs", "join_via_presence", "attributes"];

    for unset in [json!(null), json!("")] {
        let mut blanks: Value = names.iter().map(|name| (*name, unset.clone())).collect();
        blanks["public_slots"] = json!(2);
        let set = json!({
            "public_slots": 2, "name": "EU 1", "build": "7", "region": "eu", "address": {"port": 7777},
            "locked": true, "ttl_secs": 99, "join_via_presence": "nobody", "attributes": {"map": "Dust"},
        });
        let cleared = server.update(&server.create(set).await, blanks.clone()).await.expect_ok();
        let created = server.create(blanks).await;

        let defaults: Value = names.iter().map(|name| (*name, plain[name].clone())).collect();
        assert_has(&cleared, defaults.clone());
        assert_has(&created, defaults);
    }
}

#[tokio::test]
async fn type_dedicated_lan_and_instance_never_change() {
    let app = TestApp::start().await;
    let session = app.server().create(json!({"public_slots": 2, "instance": "eu-1"})).await;

    for (field, value) in [
        ("type", json!("party")),
        ("dedicated", json!(false)),
        ("lan", json!(true)),
        ("instance", json!("eu-2")),
    ] {
        app.server().update(&session, json!({"name": "changed", field: value})).await.expect_invalid(field);
    }

    assert_eq!(app.server().view(&session).await, session);
}

#[tokio::test]
async fn a_community_key_hosts_only_dedicated_sessions() {
    let app = TestApp::start().await;

    let lobby = json!({"public_slots": 2, "dedicated": false});

    assert_eq!(
        app.community().try_create(lobby.clone()).await.expect_error("forbidden")["field"],
        "dedicated"
    );
    assert_eq!(app.backend().create(lobby).await["players"], json!([]));
}

#[tokio::test]
async fn attributes_merge_key_by_key_ignoring_case() {
    let app = TestApp::start().await;

    for map in ["attributes", "private_attributes"] {
        let first = json!({"Map": "Dust", "mode": "ctf", "round": 1, "motd": "hello"});
        let session = app.server().create(json!({"public_slots": 2, map: first})).await;

        let patch = json!({map: {"MAP": "Nuke", "MODE": null, "mods": ["a", "b"], "motd": ""}});
        let merged = app.server().update(&session, patch).await.expect_ok();

        assert_eq!(merged[map], json!({"MAP": "Nuke", "round": 1, "mods": ["a", "b"], "motd": ""}));
    }
}

#[tokio::test]
async fn attribute_values_come_back_exactly_from_another_node() {
    let app = TestApp::builder().nodes(2).start().await;
    let attributes = json!({
        "most": u64::MAX, "least": i64::MIN, "steam": 76561198000000001_u64, "ratio": 0.1, "huge": 1.5e300,
        "on": true, "tags": [], "motd": "two\nlines \"quoted\" \\ 日本語 🎮", "game mode": "'; DROP TABLE sessions; --",
    });

    let session = app.server().create(json!({"public_slots": 2, "attributes": attributes})).await;

    let [here, there] = [0, 1].map(|node| app.server().on(&app.node(node)).read(&session));
    let (here, there) = (here.await, there.await);
    assert_eq!(there.expect_ok()["attributes"], attributes);
    assert_eq!(here.etag(), there.etag());
}

#[tokio::test]
async fn an_attribute_of_any_other_shape_is_refused_by_name() {
    let app = TestApp::start().await;

    for value in [json!({"nested": 1}), json!([1, 2]), json!([["deep"]])] {
        let settings = json!({"public_slots": 2, "attributes": {"map": value}});
        let error = app.server().try_create(settings).await.expect_error("invalid_request");
        assert!(text(&error["field"]).starts_with("attributes.map"), "{error}");
    }
}

#[tokio::test]
async fn seats_move_between_public_and_private_slots_to_fit_but_are_never_dropped() {
    let app = TestApp::start().await;
    let server = app.server();
    let session = server.create(json!({"public_slots": 4})).await;
    for player in app.crowd(3).await {
        player.join(&session).await.expect_ok();
    }

    server
        .update(&session, json!({"public_slots": 1, "private_slots": 1}))
        .await
        .expect_error("slots_in_use");
    let split = server.update(&session, json!({"public_slots": 1, "private_slots": 3})).await.expect_ok();
    let public = server.update(&session, json!({"public_slots": 3, "private_slots": 0})).await.expect_ok();

    assert_has(&split, json!({"player_count": 3, "open_public_slots": 0, "open_private_slots": 1}));
    assert_eq!(each(&public["players"], "slot"), ["public"; 3]);
    assert_has(&public, json!({"open_public_slots": 0, "open_private_slots": 0, "joinable": false}));
}

//! Who is shown which sessions, and what they are told of the rest.

use crate::harness::*;

const LISTED: [&str; 0] = [];

#[tokio::test]
async fn full_closed_and_own_sessions_are_listed_on_request() {
    let app = TestApp::start().await;
    let (server, [ada, bo]) = (app.server(), app.players().await);
    let full = server.list(json!({"public_slots": 1})).await;
    server.register(&full, &bo).await.expect_ok();
    let locked = server.list(json!({"locked": true})).await;
    let started = server.list(json!({"allow_join_in_progress": false})).await;
    server.start(&started).await.expect_ok();
    let hosted = ada.list(json!({"dedicated": true})).await;
    let joined = server.list(json!({})).await;
    ada.join(&joined).await.expect_ok();

    for (session, reason) in
        [(full, "full"), (locked, "closed"), (started, "closed"), (hosted, "own"), (joined, "own")]
    {
        assert_eq!(ada.why_not(&session, json!({})).await, [reason]);
        assert_eq!(ada.why_not(&session, json!({"include": [reason]})).await, LISTED);
    }
}

#[tokio::test]
async fn a_group_sees_only_sessions_with_room_for_all_of_it() {
    let app = TestApp::start().await;
    let session = app.server().list(json!({"public_slots": 3, "private_slots": 5})).await;
    let player = app.player().await;

    assert_eq!(player.why_not(&session, json!({"min_open_slots": 3})).await, LISTED);
    assert_eq!(player.why_not(&session, json!({"min_open_slots": 4})).await, ["full"]);
}

#[tokio::test]
async fn a_session_that_takes_no_guests_is_closed_only_to_them() {
    let app = TestApp::start().await;
    let session = app.server().list(json!({"allow_guests": false})).await;

    assert_eq!(app.guest().await.why_not(&session, json!({})).await, ["closed"]);
    assert_eq!(app.player().await.why_not(&session, json!({})).await, LISTED);
}

#[tokio::test]
async fn hidden_sessions_are_for_backend_and_admin_keys() {
    let app = TestApp::start().await;
    let server = app.server();
    let unlisted = server.list(json!({"advertise": false})).await;
    let far = server.at("203.0.113.7").list(json!({"lan": true})).await;
    let stale = server.list(json!({"ttl_secs": 30, "grace_secs": 600})).await;
    app.advance(31).await;
    server.watch(&stale, "it is stale", |session| session["stale"] == true).await;

    for (session, reason) in [(unlisted, "not_advertised"), (far, "other_network"), (stale, "stale")] {
        assert_eq!(app.backend().why_not(&session, json!({})).await, [reason]);
        assert_eq!(app.backend().why_not(&session, json!({"include": "hidden"})).await, LISTED);
    }
    for caller in [app.player().await, app.community(), server] {
        caller.search(json!({"include": "hidden"})).await.expect_error("forbidden");
    }
}

#[tokio::test]
async fn a_lan_session_is_found_only_from_its_network_and_tells_others_nothing() {
    let app = TestApp::start().await;
    let lan = app.player().await.at("203.0.113.7").list(json!({"lan": true, "name": "secret"})).await;
    let online = app.server().list(json!({})).await;
    let (neighbour, stranger) = (app.player().await.at("203.0.113.7"), app.player().await.at("198.51.100.1"));

    assert_eq!(neighbour.why_not(&lan, json!({"lan": true})).await, LISTED);
    assert_eq!(neighbour.why_not(&lan, json!({})).await, ["other_network"]);
    assert_eq!(neighbour.why_not(&online, json!({"lan": true})).await, ["other_network"]);
    let prying = json!({"lan": true, "filter": "name = 'guess'", "build": "1", "facets": "name"});
    assert_eq!(stranger.why_not(&lan, prying).await, ["other_network"]);
}

#[tokio::test]
async fn an_explanation_gives_every_reason_at_once() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let session = server.list(json!({"type": "lobby", "build": "1", "attributes": {"skill": "1200"}})).await;
    let query = json!({"build": "2", "filter": "attributes.skill >= 1000", "explain": session["id"]});

    let reasons = player.search(query.clone()).await.expect_ok()["explanation"]["reasons"].take();

    assert_eq!(each(&reasons, "code"), ["other_type", "other_build", "filter"]);
    assert_eq!(reasons[2]["desc"], r#"attributes.skill is the string "1200", not a number"#);
    server.destroy(&session).await.expect_ok();
    assert_eq!(player.why_not(&session, query).await, ["gone"]);
}

#[tokio::test]
async fn search_shows_nothing_private_even_to_the_host() {
    let app = TestApp::start().await;
    let server = app.server();
    let settings =
        json!({"private_attributes": {"pin": "hush"}, "password": "hush", "address": {"port": 7777}});
    let session = server.list(settings).await;

    let query =
        json!({"filter": "not attributes.pin exists", "facets": "attributes.pin", "explain": session["id"]});
    let page = server.search(query).await.expect_ok();

    assert_eq!((&page["total"], &page["facets"]["attributes.pin"]), (&json!(1), &json!([])));
    for private in ["private_attributes", "password", "address", "connect_string", "players"] {
        assert_eq!(page["items"][0].get(private), None, "{private}");
    }
}

#[tokio::test]
async fn search_needs_a_credential_unless_it_is_public() {
    let (private, public) =
        tokio::join!(TestApp::start(), TestApp::builder().flags(&["--public-search"]).start());
    let session = public.server().list(json!({})).await;
    let visitor = public.anonymous();

    private.anonymous().get("/v1/sessions").await.expect_error("unauthenticated");
    private.anonymous().post("/v1/sessions/search", json!({})).await.expect_error("unauthenticated");
    assert_eq!(visitor.get("/v1/sessions").await.expect_ok()["total"], 1);
    assert_eq!(visitor.post("/v1/sessions/search", json!({})).await.expect_ok()["total"], 1);
    visitor.search(json!({"include": "hidden"})).await.expect_error("forbidden");
    visitor.holding("nobody", "a-wrong-key").search(json!({})).await.expect_error("unauthenticated");
    visitor.destroy(&session).await.expect_error("unauthenticated");
}

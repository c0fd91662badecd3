//! A player's list of sessions, and its ETag.

use crate::harness::*;

#[tokio::test]
async fn a_player_with_nothing_gets_an_empty_list_with_a_tag_like_any_other() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let never_seen = player.poll().await;
    assert_eq!(never_seen.expect_ok(), json!({"sessions": {}}));

    let session = player.create(json!({"public_slots": 2})).await;
    player.leave(&session).await.expect_ok();

    player.poll().if_none_match(&never_seen.etag()).await.expect_status(304);
}

#[tokio::test]
async fn the_list_holds_seats_reservations_and_invites_by_type() {
    let app = TestApp::start().await;
    let [player, steam_friend] = app.players().await;
    let epic_friend = app.player_named("6f9619ff-8b86-d011-b42d-00c04fc964ff").await;
    let game = player.create(json!({"public_slots": 2})).await;
    let next = app.server().create(json!({"public_slots": 2})).await;
    app.server().reserve(&next, &player).await.expect_ok();
    let mut parties = Vec::new();
    for friend in [&steam_friend, &epic_friend] {
        let party = friend.create(json!({"type": "party", "private_slots": 4})).await;
        friend.post(&path(&party, "/invites"), json!({"player_id": player.id})).await.expect_ok();
        parties.push(id(&party).to_owned());
    }

    let list = player.poll().await.expect_ok();

    let invites = json!({
        &parties[0]: {"session_id": parties[0], "inviting_player_id": steam_friend.id},
        &parties[1]: {"session_id": parties[1], "inviting_player_id": epic_friend.id, "inviting_player_uuid": epic_friend.id},
    });
    let expected = json!({
        "game": {"type": "game", "session_ids": [game["id"]], "reserved_sessions": [next["id"]], "pending_invites": {}},
        "party": {"type": "party", "session_ids": [], "reserved_sessions": [], "pending_invites": invites},
    });
    assert_eq!(list["sessions"], expected);
    chrono::DateTime::parse_from_rfc3339(text(&list["last_updated_timestamp"])).unwrap();
}

#[tokio::test]
async fn a_player_reads_their_own_list_and_a_trusted_key_anyones() {
    let app = TestApp::start().await;
    let [player, nosy] = app.players().await;
    player.create(json!({"public_slots": 2})).await;
    let (own, by_id) = (player.poll().await.expect_ok(), format!("/v1/players/{}/sessions", player.id));

    for allowed in [player, app.server(), app.backend(), app.admin()] {
        assert_eq!(allowed.get(&by_id).await.expect_ok(), own);
    }
    for refused in [nosy.get(&by_id), app.community().get(&by_id)] {
        refused.await.expect_error("forbidden");
    }
    app.server().poll().await.expect_invalid("player_id");
}

#[tokio::test]
async fn the_tag_changes_with_the_list_and_at_no_other_time() {
    let app = TestApp::start().await;
    let (server, [player, other]) = (app.server(), app.players().await);
    let session = server.create(json!({"public_slots": 4})).await;
    player.join(&session).await.expect_ok();
    let etag = player.poll().await.etag();

    for unrelated in [
        server.heartbeat(&session),
        player.heartbeat(&session),
        server.start(&session),
        other.join(&session),
        server.register(&session, &player),
        player.join(&session),
        player.patch(&path(&session, "/players/me"), json!({"attributes": {"ready": true}})),
        player.put("/v1/players/me/friends", json!({"player_ids": [other.id]})),
        player.try_create(json!({"public_slots": 2, "dedicated": true})),
        server.update(&session, json!({"name": "renamed"})),
    ] {
        let done = unrelated.await;
        done.expect_ok();
        assert_eq!(player.poll().if_none_match(&etag).await.status, 304, "after {done}");
    }

    server.unregister(&session, &player).query("hold_secs", 60).await.expect_ok();
    assert_ne!(player.poll().await.etag(), etag);
}

#[tokio::test]
async fn every_node_gives_the_same_tags_before_and_after_a_restart() {
    let app = TestApp::builder().nodes(2).start().await;
    let player = app.player().await;
    let settings = json!({"public_slots": 2, "ttl_secs": 600, "attributes": {"b": 1.0, "A": 2, "aa": 1e21}});
    let session = player.create(settings).await;
    let tags = async |node: usize| {
        let player = player.on(&app.node(node));
        let expanded = player.poll().query("expand", "sessions");
        [player.poll().await.etag(), expanded.await.etag(), player.read(&session).await.etag()]
    };
    let before = tags(0).await;

    assert_eq!(tags(1).await, before);
    app.node(0).restart().await;
    assert_eq!(tags(0).await, before);
}

#[tokio::test]
async fn expand_adds_each_session_as_the_player_may_see_it_and_the_tag_covers_them() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let settings = json!({"public_slots": 2, "private_attributes": {"seed": 7}});
    let (game, next) = (server.create(settings.clone()).await, server.create(settings).await);
    player.join(&game).await.expect_ok();
    server.reserve(&next, &player).await.expect_ok();

    let expanded = player.poll().query("expand", "sessions").await;

    let expected = json!({id(&game): player.view(&game).await, id(&next): player.view(&next).await});
    assert_eq!(expanded.expect_ok()["expanded"], expected);
    let by_key = app.admin().get(&format!("/v1/players/{}/sessions?expand=sessions", player.id)).await;
    assert_eq!(by_key.expect_ok()["expanded"], expected);
    server.start(&game).await.expect_ok();
    player.poll().query("expand", "sessions").if_none_match(&expanded.etag()).await.expect_status(200);
    player.poll().query("expand", "everything").await.expect_invalid("expand");
}

#[tokio::test]
async fn a_tag_still_matches_after_a_proxy_or_an_engine_has_had_it() {
    let app = TestApp::start().await;
    let player = app.player().await;
    let session = player.create(json!({"public_slots": 2})).await;

    for target in ["/v1/players/me/sessions".to_owned(), path(&session, "")] {
        let etag = player.get(&target).await.etag();
        let gzip = format!("{}-gzip\"", etag.strip_suffix('"').unwrap());

        for same in [format!("W/{etag}"), format!("W/{gzip}"), format!("\"other\", {etag}"), gzip] {
            let reply = player.get(&target).if_none_match(&same).await;
            assert_eq!((reply.status, reply.etag()), (304, etag.clone()), "{same}");
        }
        for other in ["", "\"\"", "\"other\"", "W/", "\"unclosed"] {
            player.get(&target).if_none_match(other).await.expect_status(200);
        }
    }
}

#[tokio::test]
async fn replies_say_not_to_cache_and_how_often_to_poll() {
    for (flags, interval) in [(&[][..], "15"), (&["--poll-interval", "40"], "40")] {
        let app = TestApp::builder().flags(flags).start().await;
        let player = app.player().await;
        let session = player.create(json!({"public_slots": 2})).await;

        for target in ["/v1/players/me/sessions".to_owned(), path(&session, "")] {
            let fresh = player.get(&target).await;
            for reply in [player.get(&target).if_none_match(&fresh.etag()).await, fresh] {
                assert_eq!(reply.header("cache-control"), Some("private, no-cache"));
                assert_eq!(reply.header("x-poll-interval"), Some(interval));
            }
        }
    }
}

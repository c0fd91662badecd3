//! Seats are exact and reads are current, however calls interleave across nodes.

use futures_util::future::join_all;

use crate::harness::*;

/// Sends every request at once.
async fn race(requests: impl IntoIterator<Item = Request>) -> Vec<Reply> {
    join_all(requests.into_iter().map(Request::into_future)).await
}

fn count(replies: &[Reply], error: Option<&str>) -> usize {
    replies.iter().filter(|reply| reply.error() == error).count()
}

#[tokio::test]
async fn of_200_players_who_rush_4_slots_through_two_nodes_exactly_4_get_in() {
    let app = TestApp::builder().nodes(2).start().await;
    let crowd = app.crowd(200).await;
    let session = app.server().create(json!({"public_slots": 4, "ttl_secs": 600})).await;

    let replies =
        race(crowd.iter().enumerate().map(|(n, player)| player.on(&app.node(n % 2)).join(&session))).await;

    assert_eq!([count(&replies, None), count(&replies, Some("session_full"))], [4, 196]);
    let view = app.server().view(&session).await;
    assert_eq!(view["player_count"], 4);
    for (player, reply) in crowd.iter().zip(&replies) {
        assert_eq!(!seat(&view, player).is_null(), reply.is_ok());
    }
}

#[tokio::test]
async fn a_player_who_joins_many_games_at_once_is_in_one() {
    let app = TestApp::builder().nodes(2).start().await;
    let player = app.player().await;
    let games = race((0..20).map(|_| app.server().try_create(json!({"public_slots": 1})))).await;
    let joins = |body: Value| {
        let join =
            |(n, game): (usize, &Reply)| player.on(&app.node(n % 2)).join(&game.body).json(body.clone());
        race(games.iter().enumerate().map(join).collect::<Vec<_>>())
    };

    let staying = joins(json!({})).await;
    let moving = joins(json!({"leave_current": true})).await;

    assert_eq!([count(&staying, None), count(&staying, Some("already_in_session"))], [1, 19]);
    assert_eq!(count(&moving, None), 20);
    let occupied = app.server().find(json!({"include": ["full"], "filter": "player_count > 0"})).await;
    assert_eq!(occupied.len(), 1);
    assert_eq!(player.sessions().await["game"]["session_ids"], json!(occupied));
}

#[tokio::test]
async fn when_the_last_player_joins_as_the_host_destroys_no_list_names_the_dead_session() {
    let app = TestApp::builder().nodes(2).start().await;
    let [host, player] = app.players().await;
    let player = player.on(&app.node(1));

    for _ in 0..25 {
        let session = host.create(json!({"public_slots": 2})).await;

        let replies = race([player.join(&session), host.destroy(&session)]).await;

        assert!(matches!(replies[0].error(), None | Some("session_not_found")), "{}", replies[0]);
        replies[1].expect_ok();
        assert_eq!([player.sessions().await, host.sessions().await], [json!({}), json!({})]);
    }
}

#[tokio::test]
async fn two_copies_of_one_instance_that_start_at_once_are_listed_once() {
    let app = TestApp::builder().nodes(2).start().await;
    let settings = json!({"public_slots": 8, "instance": "eu-1"});

    let replies = race((0..10).map(|n| app.server().on(&app.node(n % 2)).try_create(settings.clone()))).await;

    assert_eq!(count(&replies, None), 10);
    assert_eq!(app.server().find(json!({})).await.len(), 1);
}

#[tokio::test]
async fn of_writes_that_race_with_one_if_match_one_wins() {
    let app = TestApp::builder().nodes(2).start().await;
    let created = app.server().try_create(json!({"public_slots": 8})).await;
    let rename =
        |n: usize| app.server().on(&app.node(n % 2)).update(&created.body, json!({"name": n.to_string()}));

    let replies = race((0..10).map(|n| rename(n).header("if-match", &created.etag()))).await;

    assert_eq!([count(&replies, None), count(&replies, Some("version_mismatch"))], [1, 9]);
}

#[tokio::test]
async fn a_call_on_one_node_sees_the_write_that_another_just_acknowledged() {
    let app = TestApp::builder().nodes(2).start().await;
    let (server, player) = (app.server(), app.player().await.on(&app.node(1)));
    let session = server.create(json!({"public_slots": 1, "ttl_secs": 600})).await;

    for round in 0..40 {
        server.update(&session, json!({"locked": true, "attributes": {"round": round}})).await.expect_ok();
        assert_eq!(player.view(&session).await["attributes"]["round"], round);
        server.update(&session, json!({"locked": false})).await.expect_ok();
        player.join(&session).await.expect_ok();
        assert_eq!(server.unregister(&session, &player).await.expect_ok()["player_count"], 0);
        assert_eq!(player.sessions().await, json!({}));
    }
}

#[tokio::test]
async fn a_write_that_is_refused_or_changes_nothing_has_seen_what_another_node_just_did() {
    let app = TestApp::builder().nodes(2).start().await;
    let (here, there) = (app.server(), app.server().on(&app.node(1)));
    let [first, second] = app.players().await;

    for _ in 0..10 {
        let session = here.create(json!({"public_slots": 1})).await;
        first.on(&app.node(1)).join(&session).await.expect_ok();
        here.unregister(&session, &first).await.expect_ok();
        second.on(&app.node(1)).join(&session).await.expect_ok();

        there.start(&session).await.expect_ok();
        here.end(&session).await.expect_ok();
        let restarted = there.start(&session).await.expect_ok();
        assert_eq!(restarted["version"], 7);

        here.destroy(&session).await.expect_ok();
        there.heartbeat(&session).await.expect_error("session_not_found");
    }
}

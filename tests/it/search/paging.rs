//! Cursors and ETags, across nodes and while sessions change.

use std::collections::HashSet;

use crate::harness::*;

#[tokio::test]
async fn paging_through_two_nodes_meets_each_survivor_once_while_others_come_and_go() {
    let app = TestApp::builder().nodes(2).start().await;
    let server = app.server();
    let settings = |number: usize| json!({"attributes": {"skill": number * 7 % 100}});
    let mut survivors = server.list_many(5_000, settings).await;
    let mut query = json!({"sort": "-attributes.skill"});
    let mut seen = HashSet::new();

    for turn in 0.. {
        query["limit"] = json!([200, 137][turn % 2]);
        let page = server.on(&app.node(turn % 2)).search(query.clone()).await.expect_ok();
        let listed = each(&page["items"], "id");
        assert!(listed.iter().all(|&id| seen.insert(id.to_owned())), "a session came twice");
        let Some(cursor) = page.get("next_cursor") else { break };
        query["cursor"] = cursor.clone();

        // Among those that go is the very session that the cursor was made from.
        let last = survivors.iter().position(|session| id(session) == *listed.last().unwrap());
        for position in last.into_iter().chain([turn * 31, turn * 97]) {
            server.destroy(&survivors.swap_remove(position)).await.expect_ok();
        }
        server.list_many(5, |number| settings(turn * 5 + number)).await;
    }

    assert!(survivors.iter().all(|session| seen.contains(id(session))), "a session was skipped");
}

#[tokio::test]
async fn a_search_keeps_its_order_and_etag_on_every_node_while_hosts_heartbeat() {
    let app = TestApp::builder().nodes(2).start().await;
    let (server, player) = (app.server(), app.player().await);
    let sessions = server.list_many(30, |number| json!({"attributes": {"map": number % 3}})).await;
    let target = "/v1/sessions?sort=-player_count&facets=attributes.map";
    let first = player.get(target).await;

    for session in &sessions {
        server.heartbeat(session).await.expect_ok();
    }

    for node in [app.node(0), app.node(1)] {
        let again = player.on(&node).get(target).await;
        assert_eq!((again.etag(), &again.body), (first.etag(), &first.body));
        player.on(&node).get(target).if_none_match(&first.etag()).await.expect_status(304);
    }
    server.list(json!({})).await;
    assert_eq!(player.get(target).if_none_match(&first.etag()).await.expect_status(200)["total"], 31);
}

#[tokio::test]
async fn a_cursor_belongs_to_its_search() {
    let app = TestApp::start().await;
    let server = app.server();
    server.list_many(3, |_| json!({})).await;
    let cursor = server.search(json!({"limit": 1})).await.expect_ok()["next_cursor"].take();

    for mut other in [
        json!({"filter": "dedicated"}),
        json!({"sort": "-created_at"}),
        json!({"type": "party"}),
        json!({"build": "2"}),
        json!({"lan": true}),
        json!({"min_open_slots": 2}),
        json!({"include": "full"}),
        json!({"latencies": "eu:1"}),
    ] {
        other["cursor"] = cursor.clone();
        server.search(other).await.expect_error("invalid_cursor");
    }
    server.search(json!({"cursor": "nonsense"})).await.expect_error("invalid_cursor");
    assert_eq!(
        server.find(json!({"cursor": cursor, "facets": "region", "sort": "created_at"})).await.len(),
        2
    );
    assert_eq!(server.find(json!({"cursor": ""})).await.len(), 3);
}

//! The budgets that are spent, and come back with time.

use std::time::Duration;

use futures_util::future::join_all;

use super::*;

/// Makes a write that costs what a player earns in about two seconds.
fn rewrite_attributes(host: &Caller, session: &Value) -> Request {
    host.update(
        session,
        json!({"attributes": {"a": noise(16_000)}, "private_attributes": {"a": noise(16_000)}}),
    )
}

/// Rewrites a session's attributes until that is refused, which must be within `most` writes, and returns the refusal.
async fn use_up_storage(host: &Caller, session: &Value, most: usize) -> Reply {
    for _ in 0..most {
        let reply = rewrite_attributes(host, session).await;
        if !reply.is_ok() {
            return reply;
        }
    }
    panic!("{most} large writes were stored");
}

/// Replaces a full roster until that is refused, and returns the refusal.
async fn use_up_stalls(host: &Caller, session: &Value) -> Reply {
    for _ in 0..8 {
        let reply = host.put(&path(session, "/players"), made_up_roster(1_000, 1)).await;
        if !reply.is_ok() {
            return reply;
        }
    }
    panic!("8,000 made-up players were stored");
}

fn large_server() -> Value {
    json!({"public_slots": 1_000, "dedicated": true, "ttl_secs": 600})
}

#[tokio::test]
async fn what_a_player_stores_through_one_node_counts_on_every_node_and_shows_in_the_metrics() {
    let app = TestApp::builder().without("MUSTER_RATE_LIMIT").nodes(2).start().await;
    let [host, neighbour] = app.players().await;
    let session = host.create(large_server()).await;

    expect_over_budget(&use_up_storage(&host, &session, 180).await, "rate_limited", "storage");

    let elsewhere = host.on(&app.node(1));
    elsewhere.read(&session).await.expect_ok();
    // The debt may have been small, and be paid off by now. But a budget of this node's own would allow over 100 writes.
    expect_over_budget(&use_up_storage(&elsewhere, &session, 10).await, "rate_limited", "storage");
    neighbour.create(large_server()).await;
    let scrape = Scrape::of(&app).await;
    assert_eq!(scrape.total("muster_budget_refusals_total", &["storage"]), 1.0);
    assert!(scrape.total("muster_charged_storage_bytes_total", &[]) > 8e6);
}

#[tokio::test]
async fn a_player_with_nothing_left_can_still_send_heartbeats_leave_cancel_and_destroy() {
    let app = app_with_default_limits().await;
    app.admin().put("/v1/queues/duel", json!({"teams": {"count": 2, "max_size": 1}})).await.expect_ok();
    let player = app.player().await;
    let hosted = player.create(large_server()).await;
    let joined = app.server().create(json!({"type": "room", "public_slots": 2})).await;
    player.join(&joined).await.expect_ok();
    let ticket = player.post("/v1/tickets", json!({"queue": "duel", "ttl_secs": 600})).await.expect_ok();

    use_up_storage(&player, &hosted, 180).await.expect_error("rate_limited");
    while many(100, |_| player.get("/v1/players/me")).await.iter().all(Reply::is_ok) {}

    for essential in [
        player.heartbeat(&hosted),
        player.request("POST", "/v1/players/me/heartbeat"),
        player.leave(&joined),
        player.delete(&format!("/v1/tickets/{}", id(&ticket))),
        player.destroy(&hosted),
    ] {
        keyed(essential).await.expect_ok();
    }
}

#[tokio::test]
async fn a_caller_who_waits_as_long_as_retry_after_says_is_let_in() {
    let app = app_with_default_limits().await;
    let host = app.player().await;
    let session = host.create(large_server()).await;
    let write = || rewrite_attributes(&host, &session);
    let mut refusal = write().await;
    while refusal.error().is_none_or(|_| refusal.body["details"]["budget"] != "storage") {
        refusal = write().await;
    }

    let secs: u64 = refusal.header("retry-after").unwrap().parse().unwrap();
    tokio::time::sleep(Duration::from_secs(secs)).await;

    assert!(secs <= 3, "one such write is earned in about 2 s, and not in {secs}");
    write().await.expect_ok();
}

#[tokio::test]
async fn a_community_key_may_stall_a_node_no_more_than_a_player_and_keeps_its_heartbeats() {
    let app = app_with_default_limits().await;
    for host in [app.community(), app.player().await] {
        let session = host.create(large_server()).await;

        expect_over_budget(&use_up_stalls(&host, &session).await, "rate_limited", "stalls");

        host.heartbeat(&session).await.expect_ok();
        host.destroy(&session).await.expect_ok();
    }
    assert_eq!(Scrape::of(&app).await.total("muster_budget_refusals_total", &["stalls"]), 2.0);
}

#[tokio::test]
async fn large_writes_that_are_let_in_together_do_not_each_get_to_stall_the_node() {
    let app = app_with_default_limits().await;
    let host = app.community();
    let sessions = many(16, |_| host.create(large_server())).await;
    let rosters = sessions.iter().map(|_| made_up_roster(1_000, 1));
    let writes = Vec::from_iter(sessions.iter().zip(rosters).map(async |(session, roster)| {
        let send = || host.put(&path(session, "/players"), roster.clone());
        let mut reply = send().await;
        // A debug build on a busy machine can be too slow for such a volley, and then asks for the write again.
        for _ in 0..5 {
            if reply.status == 503 {
                reply = send().await;
            }
        }
        reply
    }));

    let replies = join_all(writes).await;

    let (stored, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.is_ok());
    assert!((1..=6).contains(&stored.len()), "{} were stored", stored.len());
    refused.iter().for_each(|reply| expect_over_budget(reply, "rate_limited", "stalls"));
}

#[tokio::test]
async fn costly_reads_use_up_only_their_own_callers_work_budget() {
    let app = app_with_default_limits().await;
    let [greedy, polite] = app.players().await;
    let session = greedy.create(large_server()).await;
    let mut holder = app.database.connect().await;

    // Each read of history waits for this lock, as it would for a slow query, and is charged for that time.
    let mut refusal = None;
    for _ in 0..20 {
        sqlx::raw_sql("BEGIN; LOCK TABLE events").execute(&mut holder).await.unwrap();
        let unlock = sqlx::raw_sql("SELECT pg_sleep(0.5); COMMIT").execute(&mut holder);
        let (reply, _) = tokio::join!(greedy.get(&path(&session, "/events")).into_future(), unlock);
        if reply.status == 429 {
            refusal = Some(reply);
            break;
        }
    }

    expect_over_budget(&refusal.expect("10 s of Postgres's time were allowed"), "rate_limited", "work");
    polite.poll().await.expect_ok();
}

#[tokio::test]
async fn leases_end_and_matches_form_while_callers_hold_every_pooled_connection() {
    let app = TestApp::builder().flags(&["--database-connections", "1"]).start().await;
    app.admin().put("/v1/queues/duel", json!({"teams": {"count": 2, "max_size": 1}})).await.expect_ok();
    let silent = app.server().create(json!({"public_slots": 2, "ttl_secs": 300, "grace_secs": 0})).await;
    let mut holder = app.database.connect().await;
    sqlx::raw_sql("BEGIN; LOCK TABLE samples").execute(&mut holder).await.unwrap();
    let admin = app.admin();
    let stuck = tokio::spawn(async move {
        loop {
            many(16, |_| admin.get("/v1/overview/samples")).await;
        }
    });

    app.advance(300).await;
    let [ada, bo] = app.players().await;
    for player in [&ada, &bo] {
        player.post("/v1/tickets", json!({"queue": "duel"})).await.expect_ok();
    }

    eventually("they are matched", async || ada.sessions().await["game"].is_object()).await;
    let is_gone = async || {
        app.database.rows(&format!("SELECT 1 FROM sessions WHERE id = '{}'", id(&silent))).await.is_empty()
    };
    eventually("the silent session is gone", is_gone).await;
    stuck.abort();
}

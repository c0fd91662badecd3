use super::*;

#[tokio::test]
async fn an_admin_keeps_queues_and_anyone_reads_them_with_their_waits() {
    let rules = with(duel(), json!({"same": ["mode"], "timeout_secs": 90}));
    let app = app_with_queue(rules.clone()).await;
    let [ada, bo, cy] = app.players().await;
    assert_eq!(
        ada.get("/v1/queues/MAIN").await.expect_ok(),
        with(rules, json!({"name": "main", "waiting": 0}))
    );
    app.backend().put("/v1/queues/main", duel()).await.expect_error("forbidden");
    app.backend().delete("/v1/queues/main").await.expect_error("forbidden");

    match_up(&app, &[&ada, &bo], json!({"attributes": {"mode": "ctf"}})).await;
    cy.enqueue(json!({"attributes": {"mode": "ctf"}})).await;

    let queue = &cy.get("/v1/queues").await.expect_ok()["items"][0];
    assert_eq!(queue["waiting"], 1);
    assert!(queue["median_wait_secs"].is_number(), "{queue}");
}

#[tokio::test]
async fn impossible_or_misspelt_rules_are_refused_naming_the_rule() {
    let app = TestApp::start().await;
    for (rules, field) in [
        (json!({"teams": {"count": 0, "max_size": 1}}), "teams.count"),
        (json!({"teams": {"count": 2}}), "teams.max_size"),
        (json!({"teams": {"count": 2, "max_size": 0}}), "teams.max_size"),
        (json!({"teams": {"count": 2, "max_size": 501}}), "teams.max_size"),
        (json!({"teams": {"count": 4_000_000_000_u32, "max_size": 4_000_000_000_u32}}), "teams.count"),
        (json!({"teams": {"count": 2, "min_size": 0, "max_size": 5}}), "teams.min_size"),
        (json!({"teams": {"count": 2, "min_size": 6, "max_size": 5}}), "teams.min_size"),
        (json!({"teams": {"count": 2, "max_size": 5, "fill_sec": 3}}), "teams.fill_sec"),
        (json!({"skil": {"window": 1}}), "skil"),
        (json!({"skill": {"window": -1}}), "skill.window"),
        (json!({"skill": {"window": 1, "source": "elo"}}), "skill.source"),
        (json!({"skill": {"window": 1, "widen_per_sec": -1}}), "skill.widen_per_sec"),
        (json!({"skill": {"window": 100, "max_window": 50}}), "skill.max_window"),
        (json!({"latency": {"max_ms": 60, "limit_ms": 50}}), "latency.limit_ms"),
        (json!({"latency": {"max_ms": 60, "widen_per_sec": -2}}), "latency.widen_per_sec"),
        (json!({"same": ["mode", "MODE"]}), "same"),
        (json!({"same": ["line\nbreak"]}), "same"),
        (json!({"same": ["maps"], "overlap": ["maps"]}), "overlap"),
        (json!({"overlap": ["skill"], "skill": {"source": "attribute", "window": 1}}), "overlap"),
        (json!({"timeout_secs": 0}), "timeout_secs"),
        (json!({"pool": "no spaces"}), "pool"),
        (json!({"session": {"private_slots": 1}}), "session.private_slots"),
        (json!({"session": {"seat_ttl_secs": 1}}), "session.seat_ttl_secs"),
        (json!({"session": {"password": "swordfish"}}), "session.password"),
        (json!({"session": {"address": {"port": 7777}}}), "session.address"),
        (json!({"session": {"build": "1"}}), "session.build"),
        (json!({"session": {"lan": true}}), "session.lan"),
        (json!({"session": {"instance": "one"}}), "session.instance"),
        (json!({"session": {"dedicated": true}}), "session.dedicated"),
    ] {
        app.admin().put("/v1/queues/main", with(duel(), rules)).await.expect_invalid(field);
    }
    app.admin().put("/v1/queues/main", json!({})).await.expect_invalid("teams");
    app.admin().get("/v1/queues/main").await.expect_error("not_found");
}

#[tokio::test]
async fn when_rules_change_each_waiting_ticket_is_matched_under_them_or_ended_with_a_reason() {
    let app = app_with_queue(json!({"teams": {"count": 2, "max_size": 5}})).await;
    let [ada, bo, cy] = app.players().await;
    let modeless = ada.enqueue(json!({})).await;
    let first = bo.enqueue(json!({"attributes": {"mode": "ctf"}})).await;
    cy.enqueue(json!({"attributes": {"mode": "ctf"}})).await;

    set_queue(&app, with(duel(), json!({"same": ["mode"]}))).await;

    assert_eq!(app.backend().matched(&first).await["player_count"], 2);
    let ended = ada.outcome(&modeless).await;
    assert_eq!([&ended["status"], &ended["reason"]], ["cancelled", "queue_changed"]);
}

#[tokio::test]
async fn deleting_a_queue_ends_its_tickets_and_leaves_its_matches_alone() {
    let app = app_with_queue(duel()).await;
    let [ada, bo, cy] = app.players().await;
    let session = match_up(&app, &[&ada, &bo], json!({})).await;
    let ticket = cy.enqueue(json!({})).await;

    app.admin().delete("/v1/queues/main").await.expect_ok();

    let ended = cy.outcome(&ticket).await;
    assert_eq!([&ended["status"], &ended["reason"]], ["cancelled", "queue_deleted"]);
    cy.try_enqueue(json!({})).await.expect_error("not_found");
    ada.join(&session).await.expect_ok();
    app.backend().put(&match_path(&session, "/result"), json!({"team_ranks": [1, 2]})).await.expect_ok();
}

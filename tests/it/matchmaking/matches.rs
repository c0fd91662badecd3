use super::*;

#[tokio::test]
async fn a_match_is_a_private_session_with_the_agreed_values_and_a_reserved_seat_for_each() {
    let rules = json!({
        "same": ["mode"],
        "overlap": ["maps"],
        "latency": {"max_ms": 100},
        "session": {"name": "Duel", "attributes": {"ranked": true}},
    });
    let app = app_with_queue(with(duel(), rules)).await;
    let [ada, bo, stranger] = app.players().await;
    let wish = |maps, eu, us| json!({"build": "7", "attributes": {"mode": "ctf", "maps": maps, "hat": 1}, "latencies": {"eu": eu, "us": us}});
    let ticket = ada.enqueue(wish(["dust", "nuke"], 10, 70)).await;
    bo.enqueue(wish(["nuke", "train"], 90, 60)).await;

    let session = app.backend().matched(&ticket).await;

    let expected = json!({
        "name": "Duel", "build": "7", "region": "us", "attributes": {"mode": "ctf", "maps": ["nuke"], "ranked": true},
        "advertise": false, "allow_invites": false, "public_slots": 0, "private_slots": 2, "state": "pending",
    });
    assert_eq!(with(session.clone(), expected), session);
    assert_eq!([&session["match"]["queue"], &session["host"]["id"]], ["main", &bo.id]);
    assert_eq!(each(&session["players"], "status"), ["reserved"; 2]);
    assert_eq!(team_of(&session, &ada) + team_of(&session, &bo), 1);
    assert!(ada.sessions().await.to_string().contains(id(&session)));
    stranger.join(&session).json(json!({"build": "7"})).await.expect_error("invite_required");
    ada.join(&session).json(json!({"build": "7"})).await.expect_ok();
}

#[tokio::test]
async fn teams_are_evened_out_by_rating_with_a_party_kept_together() {
    let app = app_with_queue(json!({"teams": {"count": 2, "max_size": 3}, "skill": {"window": 2_000}})).await;
    let players: [Caller; 6] = app.players().await;
    for (player, rating) in players.iter().zip([2_000, 1_600, 1_900, 1_500, 1_300, 1_100]) {
        let route = format!("/v1/players/{}/ratings/main", player.id);
        app.backend().put(&route, json!({"rating": rating})).await.expect_ok();
    }
    let [leader, follower, a, b, c, d] = &players;
    party(&[leader, follower]).await;

    let session = match_up(&app, &[leader, a, b, c, d], json!({"with_party": true})).await;

    let with_the_party =
        players.each_ref().map(|player| team_of(&session, player) == team_of(&session, leader));
    assert_eq!(with_the_party, [true, true, false, false, false, true]);
}

#[tokio::test]
async fn three_parties_of_two_make_no_three_a_side_and_none_is_split() {
    let app = app_with_queue(json!({"teams": {"count": 2, "max_size": 3}})).await;
    let mut tickets = Vec::new();
    for _ in 0..3 {
        let [leader, follower] = app.players().await;
        party(&[&leader, &follower]).await;
        tickets.push(leader.enqueue(json!({"with_party": true})).await);
    }

    let_the_matchmaker_run(&app).await;
    assert_eq!(app.backend().get("/v1/queues/main").await.expect_ok()["waiting"], 6);

    let [ada, bo] = app.players().await;
    let session = match_up(&app, &[&ada, &bo], json!({})).await;
    assert_ne!(team_of(&session, &ada), team_of(&session, &bo));
    assert_eq!(app.backend().ticket(&tickets[2]).await["status"], "waiting");
}

#[tokio::test]
async fn an_outlier_is_matched_once_the_window_reaches_the_average_players_who_stream_through() {
    let skill = json!({"source": "attribute", "window": 100, "widen_per_sec": 300});
    let app = app_with_queue(with(duel(), json!({"skill": skill}))).await;
    let outlier = app.player().await;
    let began = std::time::Instant::now();
    let ticket = outlier.enqueue(json!({"attributes": {"skill": 2_500}})).await;

    eventually("the outlier is matched", async || {
        for average in app.crowd(2).await {
            average.enqueue(json!({"attributes": {"skill": 1_500}})).await;
        }
        outlier.ticket(&ticket).await["status"] == "matched"
    })
    .await;

    assert!(began.elapsed().as_millis() >= 2_990, "the window takes three seconds to reach 1,000");
}

#[tokio::test]
async fn smaller_teams_will_do_once_the_oldest_ticket_has_waited() {
    let teams =
        |fill_secs| json!({"teams": {"count": 2, "min_size": 1, "max_size": 4, "fill_secs": fill_secs}});
    let app = app_with_queue(teams(200)).await;
    let [ada, bo, cy] = app.players().await;
    let ticket = ada.enqueue(json!({})).await;
    bo.enqueue(json!({})).await;
    cy.enqueue(json!({})).await;
    let_the_matchmaker_run(&app).await;
    assert_eq!(ada.ticket(&ticket).await["status"], "waiting");

    set_queue(&app, teams(1)).await;

    let session = app.backend().matched(&ticket).await;
    assert_eq!([&session["player_count"], &session["private_slots"]], [3, 8]);
}

/// Three players of whom the last is the best connected, and the first the worst.
async fn player_hosted_match(app: &TestApp) -> (Value, [Caller; 3]) {
    let rules = json!({"latency": {"max_ms": 100}, "session": {"ttl_secs": 60, "seat_ttl_secs": 300}});
    set_queue(app, with(json!({"teams": {"count": 1, "max_size": 3}}), rules)).await;
    let players: [Caller; 3] = app.players().await;
    let mut ticket = Value::Null;
    for (player, ping) in players.iter().zip([90, 50, 10]) {
        ticket = player.enqueue(json!({"latencies": {"eu": ping}})).await;
    }
    (app.backend().matched(&ticket).await, players)
}

#[tokio::test]
async fn the_best_connected_player_hosts_with_a_lease_that_starts_at_their_join() {
    let app = TestApp::start().await;
    let (session, [far, _, near]) = player_hosted_match(&app).await;
    assert!(far.join(&session).await.expect_ok().get("connect_string").is_none());
    app.advance(100).await;
    let_the_matchmaker_run(&app).await;
    assert_eq!(far.view(&session).await["stale"], false);

    let joined = near.join(&session).await.expect_ok();
    near.update(&session, json!({"address": {"port": 7777}})).await.expect_ok();

    assert_eq!(seat(&joined["session"], &near)["status"], "registered");
    assert_eq!(far.view(&session).await["connect_string"], "127.0.0.1:7777");
    app.advance(61).await;
    far.watch(&session, "the silent host's session is stale", |session| session["stale"] == true).await;
}

#[tokio::test]
async fn if_the_host_never_joins_the_next_best_connected_hosts() {
    let app = TestApp::start().await;
    let (session, [far, middle, near]) = player_hosted_match(&app).await;
    app.advance(200).await;
    far.join(&session).await.expect_ok();
    middle.join(&session).await.expect_ok();

    app.advance(101).await;

    let session = far.watch(&session, "the host changes", |session| session["host"]["id"] != near.id).await;
    assert_eq!([&session["host"]["id"], &seat(&session, &middle)["status"]], [&middle.id, "registered"]);
    assert_eq!(far.get(&match_path(&session, "")).await.expect_ok()["never_joined"], json!([near.id]));
}

#[tokio::test]
async fn a_match_that_nobody_joins_disappears_and_frees_its_players() {
    let app = TestApp::start().await;
    let (session, [ada, ..]) = player_hosted_match(&app).await;

    app.advance(301).await;

    app.backend().see_gone(&session).await;
    ada.enqueue(json!({"latencies": {"eu": 20}})).await;
}

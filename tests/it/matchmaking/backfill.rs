use super::*;

fn two_a_side() -> Value {
    json!({"teams": {"count": 2, "max_size": 2}, "backfill": true, "pool": "fleet"})
}

/// A full match of [`two_a_side`] that is being played, until its last player leaves.
async fn match_with_a_leaver(app: &TestApp, wish: Value) -> (Value, Caller) {
    app.server().standby(json!({})).await;
    let players: [Caller; 4] = app.players().await;
    let session = match_up(app, &players.each_ref(), wish).await;
    for player in &players {
        player.join(&session).await.expect_ok();
    }
    app.server().start(&session).await.expect_ok();
    let [.., leaver] = players;
    leaver.leave(&session).await.expect_ok();
    (session, leaver)
}

#[tokio::test]
async fn a_free_seat_goes_to_a_fitting_ticket_even_if_strangers_may_not_join_in_progress() {
    let rules = json!({"overlap": ["maps"], "session": {"allow_join_in_progress": false}});
    let app = app_with_queue(with(two_a_side(), rules)).await;
    let (before, leaver) = match_with_a_leaver(&app, json!({"attributes": {"maps": ["dust", "nuke"]}})).await;
    let [misfit, newcomer] = app.players().await;
    let passed_over = misfit.enqueue(json!({"attributes": {"maps": ["train"]}})).await;

    let session = match_up(&app, &[&newcomer], json!({"attributes": {"maps": ["nuke"]}})).await;

    assert_eq!((id(&session), team_of(&session, &newcomer)), (id(&before), team_of(&before, &leaver)));
    newcomer.join(&session).await.expect_ok();
    assert_eq!(misfit.ticket(&passed_over).await["status"], "waiting");
}

#[tokio::test]
async fn no_seat_is_refilled_while_the_session_is_locked_or_has_ended_or_without_the_rule() {
    let app = app_with_queue(with(two_a_side(), json!({"backfill": false}))).await;
    let (session, _) = match_with_a_leaver(&app, json!({})).await;
    let (server, ada) = (app.server(), app.player().await);
    let ticket = ada.enqueue(json!({})).await;
    let still_waits = async || {
        let_the_matchmaker_run(&app).await;
        assert_eq!(ada.ticket(&ticket).await["status"], "waiting");
    };
    still_waits().await;

    server.update(&session, json!({"locked": true})).await.expect_ok();
    set_queue(&app, two_a_side()).await;
    still_waits().await;

    server.end(&session).await.expect_ok();
    server.update(&session, json!({"locked": false})).await.expect_ok();
    still_waits().await;

    server.start(&session).await.expect_ok();
    assert_eq!(id(&ada.matched(&ticket).await), id(&session));
}

#[tokio::test]
async fn a_player_who_walked_out_is_not_sent_back_to_the_same_match() {
    let app = app_with_queue(two_a_side()).await;
    let (session, leaver) = match_with_a_leaver(&app, json!({})).await;
    let ticket = leaver.enqueue(json!({})).await;

    let refilled = match_up(&app, &[&app.player().await], json!({})).await;

    assert_eq!(id(&refilled), id(&session));
    assert_eq!(leaver.ticket(&ticket).await["status"], "waiting");
}

#[tokio::test]
async fn a_newcomer_hosts_if_none_of_the_first_players_comes() {
    let app =
        app_with_queue(json!({"teams": {"count": 1, "min_size": 1, "max_size": 4}, "backfill": true})).await;
    let [first, newcomer] = app.players().await;
    let session = match_up(&app, &[&first], json!({})).await;
    match_up(&app, &[&newcomer], json!({})).await;

    first.leave(&session).await.expect_ok();

    assert_eq!(newcomer.join(&session).await.expect_ok()["session"]["host"]["id"], newcomer.id);
}

use futures_util::future::join_all;

use crate::harness::*;

fn bring_party(leader: &Caller, session: &Value) -> Request {
    leader.join(session).json(json!({"with_party": true}))
}

async fn reservations(player: &Caller) -> Value {
    player.sessions().await["game"].get("reserved_sessions").cloned().unwrap_or(json!([]))
}

#[tokio::test]
async fn a_leaders_join_holds_seats_that_wake_the_members_on_another_node() {
    let app = TestApp::builder().nodes(2).start().await;
    let [leader, ada, bo] = app.players().await;
    let ada = ada.on(&app.node(1));
    leader.lead(&[&ada, &bo]).await;
    let game = app.server().create(json!({"public_slots": 3, "password": "swordfish"})).await;
    let held = hold(ada.poll().wait_past(&ada.poll().await.etag())).await;

    let joined =
        leader.join(&game).json(json!({"with_party": true, "password": "swordfish"})).await.expect_ok();

    assert_eq!(each(&joined["session"]["players"], "status"), ["joined", "reserved", "reserved"]);
    let list = held.await.unwrap().expect_status(200);
    assert_eq!(list["sessions"]["game"]["reserved_sessions"], json!([id(&game)]));
    let claimed = ada.join(&game).await.expect_ok();
    assert_eq!(each(&claimed["session"]["players"], "status"), ["joined", "joined", "reserved"]);
}

#[tokio::test]
async fn a_party_comes_along_by_every_way_in() {
    let app = TestApp::start().await;
    let [leader, member, friend] = app.players().await;
    leader.lead(&[&member]).await;
    let room = app.server().create(json!({"private_slots": 2, "code_length": 6})).await;
    let followed = friend.create(json!({"public_slots": 3, "uses_presence": true, "advertise": false})).await;
    let listed = app.server().create(json!({"public_slots": 2})).await;

    for (route, mut body, expected, slot) in [
        ("/v1/join", json!({"code": room["code"]}), Some(&room), "private"),
        ("/v1/join", json!({"player_id": friend.id}), Some(&followed), "public"),
        ("/v1/quick-join", json!({}), Some(&listed), "public"),
        ("/v1/sessions", json!({"private_slots": 2}), None, "private"),
    ] {
        body["with_party"] = json!(true);
        body["leave_current"] = json!(true);
        let reply = leader.post(route, body).await.expect_ok();

        let session = reply.get("session").unwrap_or(&reply);
        assert_eq!(id(session), id(expected.unwrap_or(session)));
        assert_eq!(seat(session, &member)["slot"], slot, "{route}");
        assert_eq!(reservations(&member).await, json!([id(session)]), "{route}");
    }
}

#[tokio::test]
async fn a_party_that_does_not_fit_changes_nothing() {
    let app = TestApp::start().await;
    let [leader, ada, bo] = app.players().await;
    leader.lead(&[&ada, &bo]).await;
    let current = app.server().create(json!({"public_slots": 3})).await;
    let small = app.server().create(json!({"public_slots": 2, "private_slots": 4})).await;
    bring_party(&leader, &current).await.expect_ok();

    let moving = json!({"with_party": true, "leave_current": true});
    leader.join(&small).json(moving).await.expect_error("session_full");
    let creating = json!({"public_slots": 2, "with_party": true, "leave_current": true});
    leader.try_create(creating).await.expect_error("session_full");

    assert_eq!(app.server().view(&small).await["player_count"], 0);
    assert_eq!(leader.sessions().await["game"]["session_ids"], json!([id(&current)]));
    assert_eq!(reservations(&bo).await, json!([id(&current)]));
}

#[tokio::test]
async fn parties_racing_for_too_few_seats_through_two_nodes_are_seated_whole_or_not_at_all() {
    let app = TestApp::builder().nodes(2).start().await;
    let mut parties = Vec::new();
    for node in (0..2).cycle().take(12) {
        let [leader, ada, bo] = app.players().await;
        leader.lead(&[&ada, &bo]).await;
        parties.push([leader.on(&app.node(node)), ada, bo]);
    }

    for _ in 0..5 {
        let game = app.server().create(json!({"public_slots": 11, "ttl_secs": 600})).await;
        let replies = join_all(parties.iter().map(|party| bring_party(&party[0], &game).into_future())).await;

        let roster = app.server().view(&game).await;
        assert_eq!(roster["player_count"], 9);
        for (party, reply) in parties.iter().zip(&replies) {
            assert!(reply.is_ok() || reply.error() == Some("session_full"), "{reply}");
            for player in party {
                assert_eq!(seat(&roster, player).is_object(), reply.is_ok());
                assert_eq!(player.sessions().await.get("game").is_some(), reply.is_ok());
            }
        }
        app.server().destroy(&game).await.expect_ok();
    }
}

#[tokio::test]
async fn one_member_who_may_not_enter_keeps_the_whole_party_out() {
    let app = TestApp::start().await;
    let ([leader, banned], guest) = (app.players().await, app.guest().await);
    leader.lead(&[&banned, &guest]).await;
    let server = app.server();
    let no_guests = server.create(json!({"public_slots": 8, "allow_guests": false})).await;
    let strict = server.create(json!({"public_slots": 8})).await;
    server.kick_and_ban(&strict, &banned).await.expect_ok();

    bring_party(&leader, &no_guests).await.expect_error("forbidden");
    bring_party(&leader, &strict).await.expect_error("banned");

    assert!(leader.sessions().await.get("game").is_none());
}

#[tokio::test]
async fn only_the_leader_brings_the_party_and_a_loner_may_always_ask() {
    let app = TestApp::start().await;
    let [leader, member, loner] = app.players().await;
    leader.lead(&[&member]).await;
    let game = app.server().create(json!({"public_slots": 8})).await;

    bring_party(&member, &game).await.expect_error("forbidden");

    assert_eq!(bring_party(&loner, &game).await.expect_ok()["session"]["player_count"], 1);
}

#[tokio::test]
async fn a_member_who_is_there_already_keeps_their_one_seat() {
    let app = TestApp::start().await;
    let [leader, member] = app.players().await;
    leader.lead(&[&member]).await;
    let game = app.server().create(json!({"public_slots": 2})).await;
    member.join(&game).await.expect_ok();

    let joined = bring_party(&leader, &game).await.expect_ok();

    assert_eq!(each(&joined["session"]["players"], "status"), ["joined", "joined"]);
}

#[tokio::test]
async fn a_seated_leader_cannot_bring_a_party_past_a_lock_or_a_password() {
    let app = TestApp::start().await;
    let [leader, member] = app.players().await;
    leader.lead(&[&member]).await;
    let game = app.server().create(json!({"public_slots": 4})).await;
    leader.join(&game).await.expect_ok();

    app.server().update(&game, json!({"locked": true})).await.expect_ok();
    bring_party(&leader, &game).await.expect_error("session_closed");
    app.server().update(&game, json!({"locked": false, "password": "swordfish"})).await.expect_ok();
    bring_party(&leader, &game).await.expect_error("wrong_password");

    leader.join(&game).json(json!({"with_party": true, "password": "swordfish"})).await.expect_ok();
    assert_eq!(reservations(&member).await, json!([id(&game)]));
}

#[tokio::test]
async fn a_reservation_takes_nobody_out_of_their_game_until_they_claim_it() {
    let app = TestApp::start().await;
    let [leader, member] = app.players().await;
    leader.lead(&[&member]).await;
    let old = app.server().create(json!({"public_slots": 2})).await;
    let new = app.server().create(json!({"public_slots": 2})).await;
    member.join(&old).await.expect_ok();

    bring_party(&leader, &new).await.expect_ok();
    assert_eq!(member.sessions().await["game"]["session_ids"], json!([id(&old)]));

    member.join(&new).await.expect_ok();
    assert_eq!(member.sessions().await["game"]["session_ids"], json!([id(&new)]));
}

#[tokio::test]
async fn unclaimed_reservations_end_when_the_leader_leaves_the_session() {
    let app = TestApp::start().await;
    let [leader, quick, slow] = app.players().await;
    leader.lead(&[&quick, &slow]).await;
    let game = app.server().create(json!({"public_slots": 3})).await;
    bring_party(&leader, &game).await.expect_ok();
    quick.join(&game).await.expect_ok();

    leader.leave(&game).await.expect_ok();

    assert_eq!(each(&app.server().view(&game).await["players"], "player_id"), [&quick.id]);
    assert_eq!(reservations(&slow).await, json!([]));
}

#[tokio::test]
async fn unclaimed_reservations_end_when_the_leader_takes_the_party_elsewhere() {
    let app = TestApp::start().await;
    let [leader, member] = app.players().await;
    leader.lead(&[&member]).await;
    let game = app.server().create(json!({"public_slots": 2})).await;
    let hub = app.server().create(json!({"type": "hub", "public_slots": 2})).await;
    bring_party(&leader, &game).await.expect_ok();

    bring_party(&leader, &hub).await.expect_ok();

    assert_eq!(reservations(&member).await, json!([]));
    assert_eq!(member.sessions().await["hub"]["reserved_sessions"], json!([id(&hub)]));
}

#[tokio::test]
async fn a_matched_player_cannot_bring_a_party_into_the_match() {
    let app = TestApp::start().await;
    let [leader, rival, friend] = app.players().await;
    let rules = json!({"teams": {"count": 2, "min_size": 1, "max_size": 2}});
    app.admin().put("/v1/queues/ranked", rules).await.expect_ok();
    for player in [&leader, &rival] {
        player.post("/v1/tickets", json!({"queue": "ranked"})).await.expect_ok();
    }
    eventually("they are matched", async || reservations(&rival).await != json!([])).await;
    let game = json!({"id": reservations(&rival).await[0]});
    let hosts = app.backend().view(&game).await["host"]["id"] == leader.id;
    let leader = if hosts { rival } else { leader };

    leader.lead(&[&friend]).await;

    bring_party(&leader, &game).await.expect_error("invite_required");
    leader.join(&game).await.expect_ok();
}

//! The heaviest honest use meets no budget. Every write here has an `Idempotency-Key`, as the SDKs send.

use super::*;

fn all_succeed(replies: &[Reply]) {
    replies.iter().for_each(|reply| assert!(reply.is_ok(), "{reply}"));
}

/// Returns how many bytes untrusted callers have been charged for so far.
async fn charged_bytes(app: &TestApp) -> f64 {
    Scrape::of(app).await.total("muster_charged_storage_bytes_total", &[])
}

#[tokio::test]
async fn a_player_who_hosts_1000_seats_registers_every_arrival_and_every_departure() {
    let app = app_with_default_limits().await;
    let host = app.player().await;
    let session = host.create(json!({"public_slots": 1_000, "dedicated": true, "ttl_secs": 600})).await;

    for n in 0..1_000 {
        let registered =
            keyed(host.post(&path(&session, "/players"), json!({"player_id": format!("arrival-{n}")})));
        assert_eq!(registered.status_only().await, 200, "arrival {n}");
    }
    for n in 0..1_000 {
        let unregistered = keyed(host.delete(&path(&session, &format!("/players/arrival-{n}"))));
        assert_eq!(unregistered.status_only().await, 200, "departure {n}");
    }
}

#[tokio::test]
async fn a_server_of_1000_seats_fills_in_one_call_and_empties_in_another() {
    let app = app_with_default_limits().await;
    for host in [app.community(), app.player().await] {
        let session = host.create(json!({"public_slots": 1_000, "dedicated": true, "ttl_secs": 600})).await;

        for players in [1_000, 0] {
            keyed(host.put(&path(&session, "/players"), made_up_roster(players, 20))).await.expect_ok();
        }

        assert_eq!(host.view(&session).await["player_count"], 0);
    }
}

#[tokio::test]
async fn toggling_ready_in_a_lobby_of_any_size_costs_a_small_part_of_what_a_player_earns() {
    let app = app_with_default_limits().await;
    for seats in [100, 1_000] {
        let (server, player) = (app.server(), app.player().await);
        let lobby = server.create(json!({"public_slots": seats, "ttl_secs": 600})).await;
        server.put(&path(&lobby, "/players"), made_up_roster(seats - 1, 20)).await.expect_ok();
        keyed(player.join(&lobby)).await.expect_ok();
        let before = charged_bytes(&app).await;

        for n in 0..250 {
            let toggle =
                player.patch(&path(&lobby, "/players/me"), json!({"attributes": {"ready": n % 2 == 0}}));
            assert_eq!(keyed(toggle).status_only().await, 200, "toggle {n} among {seats}");
        }

        // A player earns 32,000 bytes a second, so they could toggle four times a second for ever.
        let bytes_per_toggle = (charged_bytes(&app).await - before) / 250.0;
        assert!(bytes_per_toggle < 8_000.0, "{bytes_per_toggle} among {seats}");
        keyed(player.leave(&lobby)).await.expect_ok();
    }
}

#[tokio::test]
async fn a_fleet_on_one_trusted_keys_name_is_charged_nothing() {
    let app = app_with_default_limits().await;
    let server = app.server();

    let created =
        many(1_000, |_| keyed(server.try_create(json!({"public_slots": 100, "ttl_secs": 600})))).await;
    all_succeed(&created);
    all_succeed(&many(1_000, |n| keyed(server.start(&created[n].body))).await);

    let scrape = Scrape::of(&app).await;
    assert_eq!(scrape.total("muster_charged_work_microseconds_total", &[]) + charged_bytes(&app).await, 0.0);
}

#[tokio::test]
async fn a_thousand_players_with_accounts_behind_one_address_each_open_a_party() {
    let app = app_with_default_limits().await;
    let players = many(1_000, async |_| app.player().await.at(CROWDED_ADDRESS)).await;

    all_succeed(
        &many(1_000, |n| {
            keyed(players[n].try_create(json!({"type": "party", "public_slots": 4, "ttl_secs": 600})))
        })
        .await,
    );

    let quick_join = players[0].post("/v1/quick-join", json!({"create": {"public_slots": 4}}));
    assert_eq!(keyed(quick_join).await.expect_ok()["created"], true);
}

#[tokio::test]
async fn a_lan_party_of_1000_guests_signs_in_and_plays() {
    let app = app_with_default_limits().await;
    let servers = many(50, |_| app.server().try_create(json!({"public_slots": 20, "ttl_secs": 600}))).await;

    many(1_000, async |n| {
        let guest = app.guests_at(&format!("10.0.{}.{}", n / 250, n % 250 + 1), 1).await.remove(0);
        keyed(guest.join(&servers[n % 50].body)).await.expect_ok();
    })
    .await;
}

#[tokio::test]
async fn a_hundred_neighbours_who_each_mistype_a_password_once_then_get_in() {
    let app = app_with_default_limits().await;
    let room = json!({"public_slots": 200, "password": "swordfish", "code_length": 6, "ttl_secs": 600});
    let room = app.server().create(room).await;
    let guests = app.guests_at(CROWDED_ADDRESS, 101).await;
    let join = |n: usize, password: &str| keyed(guests[n].join(&room).json(json!({"password": password})));

    for reply in many(100, |n| join(n, "marlin")).await {
        reply.expect_error("wrong_password");
    }

    all_succeed(&many(100, |n| join(n, "swordfish")).await);
    guests[100].enter_code(text(&room["code"])).await.expect_ok();
}

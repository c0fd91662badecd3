//! Who sees the listing, and who the member view.

use crate::harness::*;

fn private_game() -> Value {
    json!({"public_slots": 8, "address": {"port": 7777}, "publish_address": false, "private_attributes": {"seed": 7}})
}

#[tokio::test]
async fn only_the_host_its_members_and_the_backend_get_the_member_view() {
    let app = TestApp::start().await;
    let (server, [joined, registered, reserved, stranger]) = (app.server(), app.players().await);
    let session = server.create(private_game()).await;
    joined.join(&session).await.expect_ok();
    server.register(&session, &registered).await.expect_ok();
    server.reserve(&session, &reserved).await.expect_ok();

    for insider in [&server, &joined, &registered, &app.backend(), &app.admin()] {
        let view = insider.view(&session).await;
        assert_eq!(each(&view["players"], "status"), ["joined", "registered", "reserved"]);
        assert_eq!(view["private_attributes"], json!({"seed": 7}));
        assert_eq!(view["connect_string"], "127.0.0.1:7777");
    }
    for outsider in [&reserved, &stranger, &app.community(), &app.key("rival", "server").await] {
        let listing = outsider.view(&session).await;
        assert_eq!(listing["player_count"], 3);
        for hidden in ["players", "private_attributes", "address", "connect_string"] {
            assert!(listing.get(hidden).is_none(), "{} sees {hidden}", outsider.id);
        }
    }
}

#[tokio::test]
async fn a_seat_token_is_shown_to_its_player_alone() {
    let app = TestApp::start().await;
    let session = app.server().create(private_game()).await;
    let player = app.player().await;

    let joined = player.join(&session).await.expect_ok();

    let seen = [app.admin().view(&session).await, app.admin().history(&session).await];
    assert!(!json!(seen).to_string().contains(text(&joined["seat_token"])));
}

#[tokio::test]
async fn a_published_address_is_hidden_again_by_a_password() {
    let app = TestApp::start().await;
    let (server, stranger) = (app.server(), app.player().await);
    let session = server.create(json!({"public_slots": 2, "address": {"port": 7777}})).await;
    assert_eq!(stranger.view(&session).await["address"], json!({"host": "127.0.0.1", "port": 7777}));

    server.update(&session, json!({"password": "open sesame"})).await.expect_ok();

    let listing = stranger.view(&session).await;
    assert_eq!(listing["has_password"], true);
    assert!(listing.get("address").or(listing.get("connect_string")).is_none());
}

#[tokio::test]
async fn a_lan_session_exists_only_on_its_hosts_network() {
    let app = TestApp::start().await;

    for (host, neighbour, stranger) in [
        ("203.0.113.7", "203.0.113.7", "203.0.113.8"),
        ("2001:db8:1:1::7", "2001:db8:1:1:ffff::9", "2001:db8:1:2::7"),
        ("192.168.1.5", "10.0.0.9", "198.51.100.1"),
    ] {
        let session = app.player().await.at(host).create(json!({"public_slots": 4, "lan": true})).await;
        let player = app.player().await;

        player.at(stranger).read(&session).await.expect_error("session_not_found");
        player.at(stranger).join(&session).await.expect_error("session_not_found");
        assert_eq!(player.at(neighbour).find(json!({"lan": true})).await, [id(&session)]);
        player.at(neighbour).join(&session).await.expect_ok();
    }
}

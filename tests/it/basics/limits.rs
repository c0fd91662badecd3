//! Each limit on a request: accepted at its edge, refused one past it and far past it.

use tokio::io::AsyncWriteExt;

use crate::harness::*;

/// `send(size)` works at `limit`, and past it is refused with `field` and the limit named.
async fn assert_limit(field: &str, limit: usize, send: impl Fn(usize) -> Request) {
    send(limit).await.expect_ok();
    for size in [limit + 1, limit * 40] {
        let desc = send(size).await.expect_invalid(field);
        assert!(desc.contains(&limit.to_string()) && desc.len() < 400, "{desc}");
    }
}

fn create(host: &Caller, field: &str, value: impl Into<Value>) -> Request {
    host.try_create(json!({"public_slots": 1, "dedicated": true, field: value.into()}))
}

/// An attribute map that takes `bytes` as JSON.
fn weighing(bytes: usize) -> Value {
    json!({"a": "x".repeat(bytes - r#"{"a":""}"#.len())})
}

#[tokio::test]
async fn text_is_limited_in_characters_whatever_the_script() {
    let app = TestApp::start().await;
    let (server, backend) = (app.server(), app.backend());
    let session = server.create(json!({"public_slots": 9})).await;

    for field in ["name", "build", "instance", "password"] {
        assert_limit(field, 128, |n| create(&server, field, "🎮".repeat(n))).await;
    }
    for field in ["type", "region"] {
        assert_limit(field, 64, |n| create(&server, field, "x".repeat(n))).await;
    }
    for field in ["player_id", "display_name"] {
        for target in ["/v1/auth/token".to_owned(), path(&session, "/players")] {
            assert_limit(field, 128, |n| {
                backend.post(&target, json!({"player_id": "a", field: "語".repeat(n)}))
            })
            .await;
        }
    }
    let guest = |n| app.anonymous().post("/v1/auth/guest", json!({"display_name": "語".repeat(n)}));
    assert_limit("display_name", 128, guest).await;
    assert_limit("name", 64, |n| {
        app.admin().post("/v1/keys", json!({"name": "x".repeat(n), "role": "server"}))
    })
    .await;
    assert_limit("Idempotency-Key", 255, |n| server.start(&session).idempotency_key(&"k".repeat(n))).await;
}

#[tokio::test]
async fn attribute_maps_are_limited_in_keys_and_bytes() {
    let app = TestApp::start().await;
    let (server, player) = (app.server(), app.player().await);
    let keys = |count: usize| (0..count).map(|n| (format!("k{n}"), n)).collect::<Value>();

    for map in ["attributes", "private_attributes"] {
        assert_limit(map, 64, |n| create(&server, map, keys(n))).await;
        assert_limit(map, 64, |n| create(&server, map, json!({"k".repeat(n): 1}))).await;
        assert_limit(map, 16_384, |n| create(&server, map, weighing(n))).await;
    }
    let full = server.create(json!({"public_slots": 2, "attributes": keys(64)})).await;
    server.update(&full, json!({"attributes": {"more": 1}})).await.expect_invalid("attributes");
    server.update(&full, json!({"attributes": {"more": 1, "k0": null}})).await.expect_ok();

    let own_seat = path(&full, "/players/me");
    assert_limit("attributes", 2_048, |n| player.join(&full).json(json!({"attributes": weighing(n)}))).await;
    assert_limit("attributes", 2_048, |n| player.patch(&own_seat, json!({"attributes": weighing(n)}))).await;
}

#[tokio::test]
async fn leases_run_from_2_seconds_to_a_day_or_to_10_minutes_for_an_untrusted_host() {
    let app = TestApp::start().await;

    for (host, longest) in [(app.server(), 86_400), (app.community(), 600), (app.player().await, 600)] {
        for lease in ["ttl_secs", "seat_ttl_secs", "grace_secs"] {
            assert_limit(lease, longest, |n| create(&host, lease, n)).await;
        }
        for lease in ["ttl_secs", "seat_ttl_secs"] {
            create(&host, lease, 2).await.expect_ok();
            create(&host, lease, 1).await.expect_invalid(lease);
        }
        let session = create(&host, "grace_secs", 0).await.expect_ok();
        assert_limit("ttl_secs", longest, |n| host.update(&session, json!({"ttl_secs": n}))).await;
        assert_limit("hold_secs", longest, |n| {
            host.delete(&path(&session, "/players/a")).query("hold_secs", n)
        })
        .await;
    }
    let mint = |n| app.backend().post("/v1/auth/token", json!({"player_id": "a", "ttl_secs": n}));
    assert_limit("ttl_secs", 2_592_000, mint).await;
}

#[tokio::test]
async fn a_session_has_from_1_to_1000_seats_and_can_fill_them_all() {
    let app = TestApp::start().await;
    let server = app.server();
    let slots = |public: u64, private: u64| {
        server.try_create(json!({"public_slots": public, "private_slots": private, "ttl_secs": 600}))
    };

    assert_limit("public_slots", 1_000, |n| slots(n as u64, 0)).await;
    for (public, private) in [(0, 0), (600, 401), (u64::from(u32::MAX), 2)] {
        slots(public, private).await.expect_error("invalid_request");
    }
    let session = slots(600, 400).await.expect_ok();
    let roster = |n: usize| json!({"players": (0..n).map(|n| json!({"player_id": n})).collect::<Value>()});
    let put = |n: usize| server.put(&path(&session, "/players"), roster(n));
    // A debug build on a busy machine may run out of time for this many, and ask for a retry.
    eventually("all are registered", async || put(1_000).await.is_ok()).await;
    for size in [1_001, 40_000] {
        assert!(put(size).await.expect_invalid("players").contains("1000"));
    }

    assert_eq!(server.view(&session).await["player_count"], 1_000);
    server.register(&session, &app.player().await).await.expect_error("session_full");
}

#[tokio::test]
async fn a_body_may_be_1_mib_and_a_larger_one_is_refused() {
    let app = TestApp::start().await;
    let padded = |bytes: usize| format!("{{\"public_slots\":2}}{}", " ".repeat(bytes - 18));
    let head = format!("POST /v1/sessions HTTP/1.1\r\nHost: muster\r\nAuthorization: Bearer {ADMIN_KEY}");
    let over = (1 << 20) + 1;

    app.admin().request("POST", "/v1/sessions").body(padded(1 << 20)).await.expect_status(201);
    for request in [
        format!("{head}\r\nContent-Length: {over}\r\n\r\n{}", padded(over)),
        format!("{head}\r\nContent-Length: {over}\r\nExpect: 100-continue\r\n\r\n"),
        format!("{head}\r\nContent-Length: 1000000000000\r\n\r\n"),
        format!("{head}\r\nTransfer-Encoding: chunked\r\n\r\n{over:x}\r\n{}\r\n0\r\n\r\n", padded(over)),
    ] {
        app.node(0).raw(request).await.expect_error("too_large");
    }
}

#[tokio::test]
async fn a_connection_outlasts_a_call_that_was_answered_before_its_body_was_read() {
    let app = TestApp::start().await;
    let (body, admin) = (" ".repeat(900_000), format!("Authorization: Bearer {ADMIN_KEY}\r\n"));
    let sized = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
    let mut stream = app.node(0).connect().await;

    for (method, target, rest, status) in [
        ("POST", "/v1/sessions", sized(&body), 401),
        ("POST", "/v1/sessions", chunked, 401),
        ("POST", "/v1/sessions", admin.clone() + &sized(&body.repeat(3)), 413),
        ("POST", "/v1/sessions?_method=FLY", sized(&body), 400),
        ("POST", "/v1/nothing", sized(&body), 404),
        ("GET", "/healthz", sized(&body), 200),
        ("GET", "/healthz", "\r\n".to_owned(), 200),
    ] {
        let request = format!("{method} {target} HTTP/1.1\r\nHost: muster\r\n{rest}");
        stream.write_all(request.as_bytes()).await.unwrap();
        let reply = Reply::read(method, target, &mut stream).await;

        assert_eq!((reply.status, reply.header("connection")), (status, None), "{reply}");
    }
}

#[tokio::test]
async fn a_node_that_will_not_read_the_rest_of_a_body_says_that_it_hangs_up() {
    let app = TestApp::start().await;
    let admin = format!("Authorization: Bearer {ADMIN_KEY}\r\n");

    let refuse = async |(rest, status): (String, u16)| {
        let reply = app.node(0).raw(format!("POST /v1/sessions HTTP/1.1\r\nHost: muster\r\n{rest}")).await;
        assert_eq!((reply.status, reply.header("connection")), (status, Some("close")), "{rest}");
    };

    let requests = [
        ("Content-Length: 100\r\nExpect: 100-continue\r\n\r\n".to_owned(), 401),
        ("Content-Length: 100\r\n\r\n{".to_owned(), 401),
        (format!("{admin}Content-Length: 100\r\n\r\n{{"), 400),
        (format!("{admin}Content-Length: 1000000000000\r\n\r\n"), 413),
        (format!("{admin}Transfer-Encoding: chunked\r\n\r\nno chunk\r\n"), 400),
    ];
    futures_util::future::join_all(requests.map(refuse)).await;
}

#[tokio::test]
async fn a_requests_head_may_be_32_kib() {
    let app = TestApp::start().await;
    let padded = |bytes: usize| {
        format!("GET /healthz HTTP/1.1\r\nHost: muster\r\nCookie: {}\r\n\r\n", "x".repeat(bytes))
    };

    app.node(0).raw(padded(32_000)).await.expect_status(200);
    app.node(0).raw(padded(33_000)).await.expect_status(431);
}

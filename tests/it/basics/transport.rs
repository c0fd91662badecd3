//! Compression, and browsers on other origins.

use crate::harness::*;

#[tokio::test]
async fn a_large_reply_is_gzipped_on_request_and_a_small_one_never() {
    let app = TestApp::start().await;
    let server = app.server();
    let session =
        server.create(json!({"public_slots": 2, "attributes": {"motd": "welcome ".repeat(1000)}})).await;

    let plain = server.read(&session).await;
    let zipped = server.read(&session).header("accept-encoding", "gzip").await;
    let small = server.heartbeat(&session).header("accept-encoding", "gzip").await;

    let encodings = [&plain, &zipped, &small].map(|reply| reply.header("content-encoding"));
    assert_eq!(encodings, [None, Some("gzip"), None]);
    // A gzip stream ends with the length of what it holds.
    assert_eq!(zipped.bytes.last_chunk(), Some(&u32::try_from(plain.bytes.len()).unwrap().to_le_bytes()));
    assert!(zipped.bytes.len() < plain.bytes.len() / 4);
    assert_eq!(zipped.header("content-length"), Some(zipped.bytes.len().to_string().as_str()));
    server.read(&session).if_none_match(&zipped.etag()).await.expect_status(304);

    for (accepted, encoding) in [
        ("deflate, GZip;q=0.5", Some("gzip")),
        ("gzip; q=0.0, br", None),
        ("br, identity;q=0", None),
        ("gzipped", None),
    ] {
        let reply = server.read(&session).header("accept-encoding", accepted).await;
        assert_eq!((reply.status, reply.header("content-encoding")), (200, encoding), "{accepted}");
    }
}

#[tokio::test]
async fn each_built_in_page_is_gzipped_as_itself_however_often_it_is_asked_for() {
    let app = TestApp::start().await;

    for path in ["/openapi.json", "/docs/swagger-ui.css", "/console/js/pages/webhooks.js"].repeat(2) {
        let plain = app.anonymous().request("GET", path).await;
        let zipped = app.anonymous().request("GET", path).header("accept-encoding", "gzip").await;

        let mut unzipped = Vec::new();
        std::io::copy(&mut flate2::read::GzDecoder::new(&zipped.bytes[..]), &mut unzipped).unwrap();
        assert!(unzipped == plain.bytes, "{path}");
    }
}

#[tokio::test]
async fn a_browser_on_any_origin_may_call_and_read_the_headers_that_polling_needs() {
    let app = TestApp::start().await;
    let lists = |reply: &Reply, header: &str, wanted: &[&str]| {
        let listed = reply.header(header).unwrap().to_lowercase();
        assert!(wanted.iter().all(|name| listed.contains(name)), "{header}: {listed}");
    };

    let preflight = (app.anonymous().request("OPTIONS", "/v1/sessions"))
        .header("origin", "https://game.example")
        .header("access-control-request-method", "PATCH")
        .header("access-control-request-headers", "authorization,idempotency-key,if-none-match")
        .await;

    assert!(preflight.is_ok());
    lists(&preflight, "access-control-allow-headers", &["authorization", "idempotency-key", "if-none-match"]);
    for caller in [app.player().await, app.anonymous()] {
        let reply = caller.poll().header("origin", "https://game.example").await;
        assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        lists(&reply, "access-control-expose-headers", &["etag", "retry-after", "x-poll-interval"]);
    }
}

#[tokio::test]
async fn cors_origins_names_the_only_origins_allowed() {
    let app =
        TestApp::builder().flags(&["--cors-origins", "https://a.example,https://b.example"]).start().await;

    for (origin, allowed) in [("https://b.example", true), ("https://c.example", false)] {
        let reply = app.server().get("/v1/sessions").header("origin", origin).await;
        assert_eq!(reply.header("access-control-allow-origin"), allowed.then_some(origin));
    }
}

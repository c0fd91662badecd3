//! What a load balancer sees of a node, from its start to its shutdown.

use tokio::io::AsyncWriteExt;

use crate::harness::*;

#[tokio::test]
async fn probes_and_the_api_document_need_no_credential() {
    let app = TestApp::start().await;
    let anyone = app.anonymous();

    anyone.get("/healthz").await.expect_status(200);
    anyone.get("/readyz").await.expect_status(200);
    assert!(anyone.get("/openapi.json").await.expect_ok()["paths"]["/v1/sessions"].is_object());
}

#[tokio::test]
async fn the_page_for_trying_the_api_loads_everything_from_the_node() {
    let app = TestApp::start().await;

    let page = app.anonymous().get("/docs/").await;
    app.anonymous().get("/docs").await.expect_status(200);

    let html = String::from_utf8_lossy(&page.bytes);
    let links: Vec<&str> = ["src=\"", "href=\""]
        .iter()
        .flat_map(|tag| html.split(tag).skip(1))
        .flat_map(|rest| rest.split('"').next())
        .collect();
    assert!(links.iter().any(|link| link.ends_with(".js")), "{page}");
    for link in links {
        assert!(!link.contains("//"), "{link} needs the internet");
        let target = if link.starts_with('/') { link.to_owned() } else { format!("/docs/{link}") };
        app.anonymous().get(&target).await.expect_status(200);
    }
}

#[tokio::test]
async fn a_draining_node_is_not_ready_releases_held_polls_and_goes_on_serving() {
    let app = TestApp::builder().flags(&["--drain-secs", "120"]).start().await;
    let player = app.player().await;
    let etag = player.poll().await.etag();
    let held = hold(player.poll().if_none_match(&etag).query("wait", 55)).await;

    app.node(0).terminate();

    let released = tokio::time::timeout(PATIENCE / 2, held).await.expect("the poll is still held");
    released.unwrap().expect_status(304);
    app.anonymous().get("/readyz").await.expect_error("unavailable");
    app.anonymous().get("/healthz").await.expect_status(200);
    player.create(json!({"public_slots": 2})).await;
}

#[tokio::test]
async fn a_node_answers_what_is_in_flight_and_exits_0() {
    let app = TestApp::builder().nodes(2).start().await;
    let (node, body) = (app.node(1), r#"{"public_slots": 2}"#);
    let _idle = node.connect().await;
    let mut slow = node.connect().await;
    let head = format!(
        "POST /v1/sessions HTTP/1.1\r\nHost: muster\r\nAuthorization: Bearer {ADMIN_KEY}\r\n\
         Expect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    slow.write_all(head.as_bytes()).await.unwrap();
    let mut go_on = [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()];
    tokio::io::AsyncReadExt::read_exact(&mut slow, &mut go_on).await.unwrap();

    node.terminate();
    let probe = app.anonymous().on(&node);
    eventually("it stops listening", async || probe.get("/healthz").try_send().await.is_err()).await;
    slow.write_all(body.as_bytes()).await.unwrap();

    let session = Reply::read("POST", "/v1/sessions", slow).await.expect_status(201);
    assert_eq!(node.exit().await.code(), Some(0));
    app.admin().read(&session).await.expect_ok();
}

use super::receiver::*;
use crate::harness::*;

#[tokio::test]
async fn an_event_arrives_signed_and_as_the_history_tells_it() {
    let app = TestApp::start().await;
    create_sessions(&app.server(), 1).await;
    let receiver = Receiver::start(&app, "Audit", Mood::Answers(204)).await;
    let player = app.player_named("\"放置\" \\ 🎮").await;

    let session = app.server().create(json!({"public_slots": 1, "ttl_secs": 600})).await;
    player.join(&session).await.expect_ok();

    let messages = receiver.accepted(2).await;
    let listed =
        receiver.deliveries("both are delivered", |all| all.iter().all(|d| d["status"] == "delivered")).await;
    let history = app.server().history(&session).await;
    assert_eq!(listed.len(), 2, "what happened before the webhook was made is not sent");
    for (delivery, event) in listed.iter().rev().zip(history.as_array().unwrap()) {
        assert_eq!(
            messages[id(delivery)],
            json!({"type": event["type"], "timestamp": event["at"], "data": event})
        );
        assert_eq!((&delivery["type"], &delivery["attempts"]), (&event["type"], &json!(1)));
        assert!(delivery.get("next_attempt_at").is_none() && delivery.get("error").is_none());
    }
    assert_eq!(receiver.posts()[0].headers["content-type"], "application/json");
}

#[tokio::test]
async fn two_nodes_send_each_event_once() {
    let app = TestApp::builder().nodes(2).start().await;
    let receiver = Receiver::start(&app, "audit", Mood::Answers(200)).await;

    let (here, there) = (app.server(), app.server().on(&app.node(1)));
    let (here, there) = tokio::join!(create_sessions(&here, 100), create_sessions(&there, 100));

    let mut created = [here, there].concat();
    created.sort();
    assert_eq!(sessions_in(&receiver.accepted(200).await), created);
    assert_eq!(receiver.posts().len(), 200);
}

#[tokio::test]
async fn a_webhook_gets_only_the_events_that_it_names() {
    let app = TestApp::start().await;
    let receiver = Receiver::start(&app, "ends", Mood::Answers(200)).await;
    let only_ends = json!({"url": receiver.url, "events": ["session.destroyed"]});
    assert_eq!(app.admin().put("/v1/webhooks/ENDS", only_ends).await.expect_ok()["secret"], receiver.secret);

    let session = app.server().create(json!({"public_slots": 1})).await;
    app.server().start(&session).await.expect_ok();
    app.server().destroy(&session).await.expect_ok();

    receiver.accepted(1).await;
    assert_eq!(
        each(&receiver.deliveries("it is listed", |_| true).await.into(), "type"),
        ["session.destroyed"]
    );
    let misspelt = json!({"url": receiver.url, "events": ["session.destoryed"]});
    let error = app.admin().put("/v1/webhooks/ends", misspelt).await.expect_error("invalid_request");
    assert!(text(&error["desc"]).contains("session.destroyed"), "{error}");
}

#[tokio::test]
async fn a_webhook_made_again_under_an_old_name_inherits_nothing() {
    let app = TestApp::start().await;
    let old = Receiver::down(&app, "audit").await;
    create_sessions(&app.server(), 1).await;
    old.deliveries("one is pending", |all| all.len() == 1).await;
    app.admin().delete("/v1/webhooks/audit").await.expect_ok();
    app.admin().get("/v1/webhooks/audit/deliveries").await.expect_error("not_found");

    let new = Receiver::start(&app, "audit", Mood::Answers(200)).await;
    age_deliveries(&app, "1 hour").await;
    let created = create_sessions(&app.server(), 1).await;

    assert_ne!(new.secret, old.secret);
    assert_eq!(sessions_in(&new.accepted(1).await), created);
    assert_eq!(new.deliveries("they are listed", |_| true).await.len(), 1);
}

#[tokio::test]
async fn deliveries_are_forgotten_after_a_day() {
    let app = TestApp::start().await;
    let receiver = Receiver::start(&app, "audit", Mood::Answers(200)).await;
    for hours in ["2 hours", "23 hours"] {
        let before = receiver.posts().len();
        create_sessions(&app.server(), 1).await;
        let delivered = |all: &[Value]| all.len() > before && all[0]["status"] == "delivered";
        receiver.deliveries("it is delivered", delivered).await;
        age_deliveries(&app, hours).await;
    }

    let kept = receiver.deliveries("the older one is gone", |all| all.len() < 2).await;

    assert_eq!(kept[0]["id"], receiver.posts()[1].headers["webhook-id"].to_str().unwrap());
}

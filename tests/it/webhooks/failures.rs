use chrono::DateTime;

use super::receiver::*;
use crate::harness::*;

#[tokio::test]
async fn receivers_that_are_down_slow_or_redirecting_lose_nothing_and_delay_nobody_across_a_crash() {
    let app = TestApp::start().await;
    let well = Receiver::start(&app, "well", Mood::Answers(200)).await;
    let elsewhere = Receiver::start(&app, "elsewhere", Mood::Answers(200)).await;
    app.admin().delete("/v1/webhooks/elsewhere").await.expect_ok();
    let mut troubled = [
        Receiver::down(&app, "down").await,
        Receiver::start(&app, "redirecting", Mood::Redirects(elsewhere.url.clone())).await,
        Receiver::start(&app, "slow", Mood::Hangs).await,
    ];

    let mut created = create_sessions(&app.server(), 60).await;

    assert_eq!(sessions_in(&well.accepted(60).await), created);
    let slow = troubled[2].deliveries("all are listed", |all| all.len() == 60).await;
    assert!(slow.iter().any(|delivery| delivery["attempts"] == 0), "the others waited for the slow one");
    for (receiver, cause) in troubled.iter().zip(["connect", "307"]) {
        let failed = |delivery: &Value| delivery["error"].as_str().is_some_and(|error| error.contains(cause));
        receiver.deliveries(&format!("an error says {cause}"), |all| all.iter().any(failed)).await;
    }

    created.extend(create_sessions(&app.server(), 10).await);
    app.node(0).kill();
    for receiver in &mut troubled {
        receiver.turn(Mood::Answers(200));
    }
    age_deliveries(&app, "10 minutes").await;
    app.add_node().await;

    created.sort();
    for receiver in troubled.iter().chain([&well]) {
        assert_eq!(sessions_in(&receiver.accepted(70).await), created);
    }
    assert!(elsewhere.posts().is_empty(), "a redirect was followed");
}

#[tokio::test]
async fn a_failed_delivery_is_sent_again_after_five_seconds_then_ever_later_and_given_up_after_a_day() {
    let app = TestApp::start().await;
    let receiver = Receiver::start(&app, "audit", Mood::Answers(500)).await;
    create_sessions(&app.server(), 1).await;
    let millis = |time: &Value| DateTime::parse_from_rfc3339(text(time)).unwrap().timestamp_millis();
    let pause =
        |delivery: &Value| millis(&delivery["next_attempt_at"]) - millis(&delivery["last_attempt_at"]);

    let mut attempts = 0;
    for _ in 0..4 {
        // While an attempt is under way, the next is due when its claim ends.
        let failed_again = |all: &[Value]| {
            all.iter().any(|one| one["attempts"].as_u64() > Some(attempts) && pause(one) != 30_000)
        };
        let delivery = &receiver.deliveries("it fails again", failed_again).await[0];
        attempts = delivery["attempts"].as_u64().unwrap();
        let least = 5_000 << (attempts - 1);
        assert!((least..least + 10_000).contains(&pause(delivery)), "{delivery}");
        assert_eq!(
            [&delivery["status"], &delivery["error"]],
            ["pending", "answered 500 Internal Server Error"]
        );
        age_deliveries(&app, "5 hours").await;
    }
    age_deliveries(&app, "5 hours").await;

    let given_up = &receiver.deliveries("it is given up", |all| all[0]["status"] == "failed").await[0];
    assert!(given_up.get("next_attempt_at").is_none());
    for post in receiver.posts() {
        assert_eq!(
            (post.headers["webhook-id"].to_str().unwrap(), post.body),
            (id(given_up), receiver.posts()[0].body.clone())
        );
    }
    age_deliveries(&app, "1 day").await;
    receiver.deliveries("it is forgotten", <[Value]>::is_empty).await;
}

#[tokio::test]
async fn what_is_pending_goes_to_a_corrected_url() {
    let app = TestApp::start().await;
    let right = Receiver::start(&app, "audit", Mood::Answers(200)).await;
    app.admin()
        .put("/v1/webhooks/audit", json!({"url": right.url.replace("/hook", "/typo")}))
        .await
        .expect_ok();
    let created = create_sessions(&app.server(), 1).await;
    right.deliveries("it has failed", |all| all.first().is_some_and(|one| one["error"].is_string())).await;

    app.admin().put("/v1/webhooks/audit", json!({"url": right.url})).await.expect_ok();

    assert_eq!(sessions_in(&right.accepted(1).await), created);
}

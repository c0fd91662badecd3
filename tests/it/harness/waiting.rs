//! Waiting for what happens in the background, without betting on how fast the machine is.

use std::time::{Duration, Instant};

use tokio::task::JoinHandle;

use super::{Reply, Request};

/// How long anything may take before a test gives up on it.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asks `holds` until it is true. `what` completes "gave up waiting until".
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(
            (started.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(250)),
        )
        .await;
    }
}

/// Sends a long poll, and sees that the node holds it instead of answering.
pub async fn hold(poll: Request) -> JoinHandle<Reply> {
    let mut held = tokio::spawn(poll.into_future());
    match tokio::time::timeout(Duration::from_millis(300), &mut held).await {
        Ok(reply) => panic!("the poll was not held: {}", reply.unwrap()),
        Err(_) => held,
    }
}

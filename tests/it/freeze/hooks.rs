//! Where a frozen database's webhooks point: `/up` takes every delivery, and `/down` none until it recovers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::net::TcpListener;

#[derive(Clone)]
pub struct Hooks {
    pub url: String,
    recovered: Arc<AtomicBool>,
    late: Arc<Mutex<Vec<(HeaderMap, Bytes)>>>,
}

impl Hooks {
    /// Stands for `url` in the files, since each run has another port.
    pub const PLACEHOLDER: &str = "http://receiver.invalid";

    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let hooks = Self { url, recovered: Arc::default(), late: Arc::default() };
        let Self { recovered, late, .. } = hooks.clone();
        let down = async move |headers: HeaderMap, body: Bytes| {
            if !recovered.load(Ordering::Relaxed) {
                return StatusCode::SERVICE_UNAVAILABLE;
            }
            late.lock().push((headers, body));
            StatusCode::OK
        };
        let router = axum::Router::new().route("/up", post(async || ())).route("/down", post(down));
        tokio::spawn(axum::serve(listener, router).into_future());
        hooks
    }

    pub fn recover(&self) {
        self.recovered.store(true, Ordering::Relaxed);
    }

    pub fn has_one_signed_with(&self, secret: &str) -> bool {
        let library = standardwebhooks::Webhook::new(secret).unwrap();
        self.late.lock().iter().any(|(headers, body)| library.verify(body, headers).is_ok())
    }
}

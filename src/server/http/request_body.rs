//! This module keeps a connection usable when a request is answered before all of its body has been read.
//!
//! Left alone, hyper would close it without a word. A client that is still sending would miss the reply, and one that has
//! finished would lose its next call, which may be a heartbeat.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::http::{Request, header};
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Frame, Incoming, SizeHint};
use parking_lot::Mutex;

use crate::domain::limits;

pub const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// A node would rather hang up than read and drop more than this.
const MOST_DISCARDED_BYTES: u64 = 16 * limits::BODY_BYTES as u64;

/// The handler reads a request's body through one handle, and the middleware discards the rest through another.
#[derive(Clone)]
pub struct SharedBody(Arc<Mutex<Reading>>);

struct Reading {
    body: Incoming,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// The client has sent `Expect: 100-continue`, and sends the body only once it is read from.
    NotAskedFor,
    Arriving,
    Complete,
    Broken,
}

impl SharedBody {
    /// Returns the request for the handler, and another handle on its body if it has one.
    pub fn split_from(request: Request<Incoming>) -> (Request<Body>, Option<Self>) {
        let (parts, body) = request.into_parts();
        if body.is_end_stream() {
            return (Request::from_parts(parts, Body::empty()), None);
        }
        let asks_first = parts.headers.contains_key(header::EXPECT);
        let progress = if asks_first { Progress::NotAskedFor } else { Progress::Arriving };
        let shared = Self(Arc::new(Mutex::new(Reading { body, progress })));
        (Request::from_parts(parts, Body::new(shared.clone())), Some(shared))
    }

    /// Reads and drops the rest of the body, within bounds. Returns whether the connection can take another request.
    pub async fn discard_rest(mut self, request_began: Instant) -> bool {
        let discard = async {
            let mut discarded = 0;
            while self.0.lock().progress == Progress::Arriving
                && self.size_hint().lower().saturating_add(discarded) <= MOST_DISCARDED_BYTES
                && let Some(Ok(frame)) = self.frame().await
            {
                discarded += frame.data_ref().map_or(0, |data| data.len() as u64);
            }
        };
        _ = tokio::time::timeout_at((request_began + BODY_TIMEOUT).into(), discard).await;
        self.is_end_stream()
    }
}

impl HttpBody for SharedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let reading = &mut *self.0.lock();
        reading.progress = Progress::Arriving;
        let frame = ready!(Pin::new(&mut reading.body).poll_frame(context));
        match frame {
            Some(Ok(_)) if !reading.body.is_end_stream() => {}
            Some(Ok(_)) | None => reading.progress = Progress::Complete,
            Some(Err(_)) => reading.progress = Progress::Broken,
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.0.lock().progress == Progress::Complete
    }

    fn size_hint(&self) -> SizeHint {
        self.0.lock().body.size_hint()
    }
}

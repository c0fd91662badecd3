//! This module measures how long a thread has run for. On a busy machine that is less than the time that has passed.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// A debug build does the same work this many times slower, and should refuse the same callers.
const SLOWDOWN: u32 = if cfg!(debug_assertions) { 15 } else { 1 };
/// Reading a thread's clock is a system call, which would cost a poll several percent. So it is read at most this often, and
/// after work that took long enough for the difference to matter.
const PRECISION: Duration = Duration::from_millis(1);

thread_local!(static LAST_READING: Cell<Option<(Instant, ThreadTime)>> = const { Cell::new(None) });

pub struct Stopwatch {
    began: Instant,
    thread_time: ThreadTime,
}

impl Stopwatch {
    pub fn start() -> Self {
        let began = Instant::now();
        let recent = LAST_READING.get().filter(|&(read_at, _)| began.duration_since(read_at) < PRECISION);
        let reading = recent.unwrap_or_else(|| (began, ThreadTime::now()));
        LAST_READING.set(Some(reading));
        Self { began, thread_time: reading.1 }
    }

    /// Returns how long this thread has run for since the start, or would have in a release build.
    pub fn stop(self) -> Duration {
        let elapsed = self.began.elapsed();
        let took = if elapsed < PRECISION { elapsed } else { elapsed.min(self.thread_time.elapsed()) };
        took / SLOWDOWN
    }
}

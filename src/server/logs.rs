//! Logs go to standard error: text on a terminal, and JSON elsewhere.

use std::io::{self, BufWriter, IsTerminal, Stderr, Write};
use std::time::Duration;

use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines that may wait to be written. Past that they are dropped, so that a stuck reader can't stall the API.
const BACKLOG_LINES: usize = 16_384;
/// After writing, the log's thread rests for this long. It is then woken once for many lines, and not by every request.
const REST: Duration = Duration::from_millis(5);

struct RestingWriter(BufWriter<Stderr>);

impl Write for RestingWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map(|()| std::thread::sleep(REST))
    }
}

/// Starts logging. Dropping the guard writes what is left.
pub fn start(level: Level) -> WorkerGuard {
    // Libraries log only their warnings: what they say below that may hold a query or a credential.
    let filter =
        Targets::new().with_default(level.min(Level::WARN)).with_target(env!("CARGO_CRATE_NAME"), level);
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(BACKLOG_LINES)
        .finish(RestingWriter(BufWriter::new(io::stderr())));
    let format = tracing_subscriber::fmt::layer().with_writer(writer).with_target(false);
    let format =
        if io::stderr().is_terminal() { format.boxed() } else { format.json().flatten_event(true).boxed() };
    tracing_subscriber::registry().with(format).with(filter).init();
    guard
}

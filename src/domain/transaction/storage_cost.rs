//! This module works out how many bytes a rule's changes add to the database, and how long they take to store.
//!
//! It counts every row that is written, since Postgres keeps the old version of a row until it is vacuumed.

use std::io;
use std::time::Duration;

use serde::Serialize;

use crate::domain::{Changes, Record, RecordKey, SeatChanges};

/// What Postgres adds to a row's document: its header, its other columns and its entries in indexes.
const ROW_BYTES: u64 = 200;

/// What encoding a row, storing it and applying it to the view take, for each row and for each byte. These are estimates,
/// since a commit's own time is shared by its batch, and is mostly the network's and the disk's.
const NANOS_PER_ROW: u64 = 10_000;
const NANOS_PER_BYTE: u64 = 8;

pub struct StorageCost {
    pub bytes: u64,
    pub time: Duration,
}

impl StorageCost {
    /// `before` gives a record as it was before the changes. Each event is stored once more for each of `webhooks`.
    pub fn of<'a>(
        changes: &Changes,
        before: impl Fn(&RecordKey) -> Option<&'a Record>,
        webhooks: usize,
    ) -> Self {
        let (mut bytes, mut delivery_bytes) = (0, 0);
        let mut rows = changes.records.len() + changes.events.len() + changes.leases.len();
        for (key, record) in &changes.records {
            // The feed has a copy of each live record.
            let copies = if key.is_live() { 2 } else { 1 };
            bytes += copies * (row_bytes(record) + key.id().len() as u64);
            if matches!(key, RecordKey::Session(_)) {
                let seats = SeatChanges::between(before(key), record.as_ref());
                rows += seats.vacated().count();
                for seat in seats.gained() {
                    rows += 1;
                    bytes += 2 * row_bytes(seat) + seat.player_id.as_str().len() as u64;
                }
            }
        }
        for event in &changes.events {
            let event_bytes = row_bytes(event);
            bytes += event_bytes + event.player_id.as_ref().map_or(0, |id| 2 * id.as_str().len() as u64);
            // A delivery is rewritten as it is claimed and as it ends.
            delivery_bytes += 3 * webhooks as u64 * event_bytes;
        }
        // A lease that is only renewed is rewritten within its page, and takes no more room.
        if !changes.records.is_empty() {
            bytes += ROW_BYTES * changes.leases.len() as u64;
        }
        let time = Duration::from_nanos(NANOS_PER_ROW * rows as u64 + NANOS_PER_BYTE * bytes);
        Self { bytes: bytes + delivery_bytes, time }
    }
}

fn row_bytes(document: &impl Serialize) -> u64 {
    struct ByteCounter(u64);

    impl io::Write for ByteCounter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len() as u64;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = ByteCounter(ROW_BYTES);
    _ = serde_json::to_writer(&mut counter, document);
    // A large document is stored in chunks, each with a header of its own.
    counter.0 + counter.0 / 16
}

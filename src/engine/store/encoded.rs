//! This module defines a changed record as JSON, rendered once for both its table and the feed.

use std::sync::Arc;

use super::{Error, Result, format};
use crate::domain::{Record, RecordKey, Seat, SeatChanges, Session, Stored};

pub struct Encoded<'a> {
    pub key: &'a RecordKey,
    pub id: String,
    /// This is `None` if the record was deleted.
    pub doc: Option<String>,
    pub session: Option<&'a Session>,
    /// The seats that a session gained, and the numbers of those that it lost. A changed seat is in both.
    pub seats: Vec<(&'a Seat, String)>,
    pub vacated: Vec<u64>,
}

impl<'a> Encoded<'a> {
    pub fn new(key: &'a RecordKey, before: Option<&'a Record>, after: Option<&'a Record>) -> Result<Self> {
        let session = after.and_then(Session::from_record).map(Arc::as_ref);
        let seats = SeatChanges::between(before, after);
        let encoded = Self {
            key,
            id: key.id(),
            doc: after.map(format::encode).transpose()?,
            session,
            seats: seats.gained().map(|seat| Ok((seat, format::encode(seat)?))).collect::<Result<_>>()?,
            vacated: seats.vacated().map(|seat| seat.number).collect(),
        };
        let has_same_input = before
            .and_then(Session::from_record)
            .zip(session)
            .is_some_and(|(old, new)| has_same_input(old, new));
        encoded.check_readable(has_same_input).map_err(|error| Error::Unstorable(error.to_string()))?;
        Ok(encoded)
    }

    /// Reads the documents back as another node would. One that no node could load would stop them all.
    fn check_readable(&self, has_same_input: bool) -> Result<()> {
        let key = format::key(self.key.kind(), &self.id)?;
        if let Some(doc) = self.doc.as_ref().filter(|_| !has_same_input) {
            format::record(&key, doc)?;
        }
        self.seats.iter().try_for_each(|(_, doc)| format::seat(&self.id, doc).map(drop))
    }
}

/// Returns whether all that callers have put into a session's document is as it was, and so has been read back before.
fn has_same_input(old: &Session, new: &Session) -> bool {
    Arc::ptr_eq(&old.settings, &new.settings)
        && (&old.host, &old.invites, &old.bans, &old.kicks)
            == (&new.host, &new.invites, &new.bans, &new.kicks)
        && (&old.match_link, &old.pool) == (&new.match_link, &new.pool)
}

//! Picking one page of the matches, without sorting the rest.

use std::collections::BinaryHeap;
use std::sync::Arc;

use super::super::order::{self, SortKey};
use super::super::{Query, cursor};
use super::Search;
use super::reader::Reader;
use super::rows::{Row, Rows};
use crate::domain::{Refusal, Session, Time};

impl Search<'_> {
    /// The page's sessions, and the cursor to the next if there is one.
    pub(super) fn page(
        &self,
        query: &Query,
        matches: &Rows,
        total: usize,
    ) -> Result<(Vec<Arc<Session>>, Option<String>), Refusal> {
        let mut best = Best::new(self, query);
        // Among many matches, the next few by age are sooner met than picked out.
        if query.sort[0].is_age() && total * total > best.wanted * self.index.rows.len() / 4 {
            let from = query.after.as_deref().and_then(order::created_at);
            let by_age = &self.index.by_age;
            if query.sort[0].descending {
                let from = from.unwrap_or(Time::from_millis(i64::MAX));
                best.walk(by_age.range(..=(from, Row::MAX)).rev(), matches)?;
            } else {
                best.walk(by_age.range((from.unwrap_or(Time::from_millis(i64::MIN)), 0)..), matches)?;
            }
        } else {
            matches.iter().try_for_each(|row| best.offer(row))?;
        }

        let found = best.heap.into_sorted_vec();
        let next =
            (found.len() > query.limit).then(|| cursor::encode(query.digest, &found[query.limit - 1].0));
        Ok((found.iter().take(query.limit).map(|(_, row)| self.index.session(*row).clone()).collect(), next))
    }
}

/// The earliest places after the cursor, of the rows offered so far.
struct Best<'a> {
    search: &'a Search<'a>,
    keys: Vec<(&'a SortKey, Reader<'a>)>,
    after: &'a [u8],
    /// One more than a page, which shows whether another follows.
    wanted: usize,
    heap: BinaryHeap<(Vec<u8>, Row)>,
    place: Vec<u8>,
}

impl<'a> Best<'a> {
    fn new(search: &'a Search<'a>, query: &'a Query) -> Self {
        Self {
            search,
            keys: query.sort.iter().map(|key| (key, Reader::new(search, &key.field))).collect(),
            after: query.after.as_deref().unwrap_or_default(),
            wanted: query.limit + 1,
            heap: BinaryHeap::with_capacity(query.limit + 1),
            place: Vec::new(),
        }
    }

    /// Offers matches in order of age, until no later one could be on the page.
    fn walk(&mut self, by_age: impl Iterator<Item = &'a (Time, Row)>, matches: &Rows) -> Result<(), Refusal> {
        let mut previous = None;
        for &(created_at, row) in by_age.filter(|(_, row)| matches.contains(*row)) {
            if previous.replace(created_at) != Some(created_at) && self.heap.len() == self.wanted {
                break;
            }
            self.offer(row)?;
        }
        Ok(())
    }

    fn offer(&mut self, row: Row) -> Result<(), Refusal> {
        let Search { index, budget } = self.search;
        budget.check()?;
        let worst =
            self.heap.peek().filter(|_| self.heap.len() == self.wanted).map(|(place, _)| place.as_slice());
        self.place.clear();
        for (key, reader) in &self.keys {
            key.write(reader.read(row).as_deref(), &mut self.place);
            budget.spend(20 + self.place.len() / 4);
            // Most rows are ruled out by their first key.
            let begun = self.place.as_slice();
            if worst.is_some_and(|worst| begun > worst)
                || begun < &self.after[..begun.len().min(self.after.len())]
            {
                return Ok(());
            }
        }
        let (created_at, id) = index.births[row];
        order::write_tiebreak(created_at, id, &mut self.place);
        if worst.is_some_and(|worst| self.place.as_slice() > worst) || self.place.as_slice() <= self.after {
            return Ok(());
        }
        budget.spend(100);
        if self.heap.len() < self.wanted {
            self.heap.push((self.place.clone(), row));
        } else if let Some(mut worst) = self.heap.peek_mut() {
            std::mem::swap(&mut worst.0, &mut self.place);
            worst.1 = row;
        }
        Ok(())
    }
}

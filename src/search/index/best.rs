//! The earliest places after a cursor, among the rows offered so far.

use std::collections::BinaryHeap;

use super::super::Query;
use super::super::order::{self, SortKey};
use super::Search;
use super::reader::Reader;
use super::rows::Row;
use crate::domain::Refusal;

pub struct Best<'a> {
    search: &'a Search<'a>,
    keys: Vec<(&'a SortKey, Reader<'a>)>,
    after: &'a [u8],
    wanted: usize,
    heap: BinaryHeap<(Vec<u8>, Row)>,
    /// That of the row on offer.
    place: Vec<u8>,
}

/// Why a row is not among the best, and how many sort keys it took to tell.
#[derive(Clone, Copy)]
pub struct Miss {
    pub side: Side,
    pub keys: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    BeforeCursor,
    PastPage,
}

impl<'a> Best<'a> {
    pub fn new(search: &'a Search<'a>, query: &'a Query, wanted: usize) -> Self {
        Self {
            search,
            keys: query.sort.iter().map(|key| (key, Reader::new(search, &key.field))).collect(),
            after: query.after.as_deref().unwrap_or_default(),
            wanted,
            heap: BinaryHeap::with_capacity(wanted),
            place: Vec::with_capacity(64),
        }
    }

    /// Where every place that starts with `start` falls, if that is off the page. Once off, always off.
    pub fn rules_out(&self, start: &[u8]) -> Option<Side> {
        if self.heap.len() == self.wanted && self.heap.peek().is_some_and(|(worst, _)| start > &worst[..]) {
            Some(Side::PastPage)
        } else {
            (start < &self.after[..start.len().min(self.after.len())]).then_some(Side::BeforeCursor)
        }
    }

    pub fn offer(&mut self, row: Row) -> Result<Option<Miss>, Refusal> {
        let Search { index, budget } = self.search;
        budget.check()?;
        self.place.clear();
        for (keys, (key, reader)) in (1..).zip(&self.keys) {
            key.write(reader.read(row).as_deref(), &mut self.place);
            budget.spend(50 + self.place.len() / 2);
            if let Some(side) = self.rules_out(&self.place) {
                return Ok(Some(Miss { side, keys }));
            }
        }
        budget.spend(150);
        let (created_at, id) = index.births[row];
        order::write_tiebreak(created_at, id, &mut self.place);
        let side =
            if self.place == self.after { Some(Side::BeforeCursor) } else { self.rules_out(&self.place) };
        if side.is_none() {
            self.admit(row);
        }
        Ok(side.map(|side| Miss { side, keys: self.keys.len() + 1 }))
    }

    fn admit(&mut self, row: Row) {
        if self.heap.len() < self.wanted {
            self.heap.push((self.place.clone(), row));
        } else if let Some(mut worst) = self.heap.peek_mut() {
            std::mem::swap(&mut worst.0, &mut self.place);
            worst.1 = row;
        }
    }

    pub fn in_order(self) -> Vec<(Vec<u8>, Row)> {
        let mut found = self.heap.into_vec();
        found.sort_unstable();
        found
    }
}

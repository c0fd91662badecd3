//! Picking one page of the matches, while looking at as few of them as it can.
//!
//! [`Best`] would find the page if it were offered every match. All that is here only spares it the hopeless ones.

use std::sync::Arc;

use super::super::order::{self, SortKey};
use super::super::{Query, cursor};
use super::Search;
use super::best::{Best, Side};
use super::column::Column;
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
        // One more than a page shows whether another follows.
        let mut picker = Picker { search: self, query, best: Best::new(self, query, query.limit + 1) };
        picker.pick(matches, total, 0, &[])?;
        let found = picker.best.in_order();
        let next =
            (found.len() > query.limit).then(|| cursor::encode(query.digest, &found[query.limit - 1].0));
        Ok((found.iter().take(query.limit).map(|(_, row)| self.index.session(*row).clone()).collect(), next))
    }
}

struct Picker<'a> {
    search: &'a Search<'a>,
    query: &'a Query,
    best: Best<'a>,
}

impl Picker<'_> {
    /// Picks among `count` rows that tie on their first `tied` keys, so that their places all begin with `start`.
    fn pick(&mut self, rows: &Rows, count: usize, tied: usize, start: &[u8]) -> Result<(), Refusal> {
        let key = match self.query.sort.get(tied) {
            None => return self.by_age(rows, count, start, false),
            Some(key) if key.is_age() => return self.by_age(rows, count, start, key.descending),
            Some(key) => key,
        };
        match self.search.index.column(&key.field) {
            Some(column) if column.is_mostly_common() && count > 2 * self.query.limit => {
                self.by_value(rows, tied, start, key, column)
            }
            Some(column) => self.one_by_one(rows, tied, column),
            None => rows.iter().try_for_each(|row| self.best.offer(row).map(drop)),
        }
    }

    /// Takes the common values in order, each as a set, and so skips whole sets.
    fn by_value(
        &mut self,
        rows: &Rows,
        tied: usize,
        start: &[u8],
        key: &SortKey,
        column: &Column,
    ) -> Result<(), Refusal> {
        let reader = Reader::new(self.search, &key.field);
        let (rare, missing) = column.rare_and_missing(rows);
        let sets = column.common().map(|(value, set)| (reader.through(value), set)).chain([(None, &missing)]);
        let place = |value| {
            let mut place = start.to_vec();
            key.write(value, &mut place);
            place
        };
        let mut sets: Vec<_> = sets.map(|(value, set)| (place(value), set)).collect();
        sets.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (start, set) in sets {
            self.search.budget.spend(200);
            if self.best.rules_out(&start).is_none() {
                self.search.budget.spend(8 * rows.steps());
                self.search.budget.check()?;
                let mut rows = rows.clone();
                rows.intersect(set);
                self.pick(&rows, rows.count(), tied + 1, &start)?;
            }
        }
        self.one_by_one(&rare, tied, column)
    }

    /// A value that ruled out one row rules out the others that have it.
    fn one_by_one(&mut self, rows: &Rows, tied: usize, column: &Column) -> Result<(), Refusal> {
        let mut ruled_out = Rows::default();
        for row in rows.iter() {
            let code = column.code(row).map_or(0, |code| code as usize + 1);
            if !ruled_out.contains(code) && self.best.offer(row)?.is_some_and(|miss| miss.keys <= tied + 1) {
                ruled_out.insert(code);
            }
        }
        Ok(())
    }

    /// Offers rows from the cursor on, oldest or newest first, until the page is settled.
    fn by_age(&mut self, rows: &Rows, count: usize, start: &[u8], newest_first: bool) -> Result<(), Refusal> {
        let index = self.search.index;
        let (first, last) = (Time::from_millis(i64::MIN), Time::from_millis(i64::MAX));
        let from =
            self.query.after.as_deref().filter(|after| after.starts_with(start)).and_then(order::created_at);
        let ages = if newest_first {
            (first, 0)..=(from.unwrap_or(last), Row::MAX)
        } else {
            (from.unwrap_or(first), 0)..=(last, Row::MAX)
        };

        // Where rows are many, a page of them is sooner met among all the sessions than sorted out.
        if 4 * count * count > self.query.limit * index.rows.len() {
            let met = index.by_age.range(ages).copied().filter(|(_, row)| {
                self.search.budget.spend(5);
                rows.contains(*row)
            });
            self.walk(met, newest_first)
        } else {
            self.search.budget.spend(40 * count);
            let mut sorted = Vec::with_capacity(count);
            rows.iter().for_each(|row| sorted.push((index.births[row].0, row)));
            sorted.retain(|age| ages.contains(age));
            sorted.sort_unstable_by_key(|(created_at, _)| *created_at);
            self.walk(sorted.into_iter(), newest_first)
        }
    }

    fn walk(
        &mut self,
        mut by_age: impl DoubleEndedIterator<Item = (Time, Row)>,
        newest_first: bool,
    ) -> Result<(), Refusal> {
        // A row past the page ends the walk, but for others of the same millisecond, which a later key may favour.
        let mut last_chance = None;
        while let Some((created_at, row)) = if newest_first { by_age.next_back() } else { by_age.next() } {
            if last_chance.is_some_and(|last| last != created_at) {
                break;
            }
            if self.best.offer(row)?.is_some_and(|miss| miss.side == Side::PastPage) {
                last_chance = Some(created_at);
            }
        }
        Ok(())
    }
}

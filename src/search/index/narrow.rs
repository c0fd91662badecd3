//! Finding the rows that match.

use super::super::Query;
use super::super::field::{Builtin, Field};
use super::super::filter::{Filter, Test};
use super::Search;
use super::column::Column;
use super::reader::Reader;
use super::rows::Rows;
use crate::domain::{Refusal, Value};

impl Search<'_> {
    pub(super) fn matches(&self, query: &Query) -> Result<Rows, Refusal> {
        let mut rows = self.index.live.clone();
        query.own.iter().filter_map(|id| self.index.rows.get(id)).for_each(|&row| rows.remove(row));
        for (_, condition) in &query.conditions {
            self.narrow(condition, &mut rows)?;
        }
        self.narrow(&query.filter, &mut rows)?;
        Ok(rows)
    }

    /// Keeps the `rows` for which `filter` holds.
    fn narrow(&self, filter: &Filter, rows: &mut Rows) -> Result<(), Refusal> {
        self.budget.spend(4 * rows.steps());
        match filter {
            Filter::All(parts) => {
                let parts = self.cheapest_first(parts);
                let one_range = |a: &&Filter, b: &&Filter| {
                    self.bound(a).zip(self.bound(b)).is_some_and(|((a, _), (b, _))| std::ptr::eq(a, b))
                };
                for run in parts.chunk_by(one_range) {
                    if let Some((column, _)) = self.bound(run[0]) {
                        let tests: Vec<_> = run.iter().filter_map(|part| Some(self.bound(part)?.1)).collect();
                        column.narrow_to_range(&tests, rows, &self.budget);
                    } else {
                        self.narrow(run[0], rows)?;
                    }
                }
            }
            Filter::Any(parts) => {
                let mut failing = rows.clone();
                for part in self.cheapest_first(parts) {
                    self.exclude(part, &mut failing)?;
                }
                rows.subtract(&failing);
            }
            Filter::Not(inner) => self.exclude(inner, rows)?,
            Filter::Compare(field, test) => self.compare(field, test, rows),
        }
        self.budget.check()
    }

    /// Drops the `rows` for which `filter` holds.
    fn exclude(&self, filter: &Filter, rows: &mut Rows) -> Result<(), Refusal> {
        let mut holding = rows.clone();
        self.narrow(filter, &mut holding)?;
        rows.subtract(&holding);
        Ok(())
    }

    fn compare(&self, field: &Field, test: &Test, rows: &mut Rows) {
        let reader = Reader::new(self, field);
        match (reader.column, field, test) {
            (Some(regions), Field::Ping(pings), _) => {
                let passing =
                    pings.0.iter().filter(|(_, ms)| test.passes(ms)).map(|(region, _)| region.clone());
                regions.narrow(&Test::OneOf(passing.collect()), rows, &self.budget);
            }
            (Some(column), ..) => column.narrow(test, rows, &self.budget),
            (None, Field::Builtin(Builtin::Id), Test::OneOf(ids)) => {
                let row = |id: &Value| match id {
                    Value::Text(id) => self.index.rows.get(&id.parse().ok()?).copied(),
                    _ => None,
                };
                rows.intersect(&ids.iter().filter_map(row).collect());
            }
            (None, ..) => {
                if let Field::Attribute(key) = field {
                    self.budget.spend(4 * self.index.attributes.uses(key));
                    rows.intersect(&self.index.attributes.holders(key));
                }
                rows.retain_among(&self.index.live, |row| {
                    let passes =
                        |value: &Value| self.budget.affords(|| test.steps(value)) && test.passes(value);
                    self.budget.affords(|| 1) && reader.read(row).as_deref().is_some_and(passes)
                });
            }
        }
    }

    /// The column and the test, if `filter` is one end of a range of numbers in a column.
    fn bound<'f>(&self, filter: &'f Filter) -> Option<(&Column, &'f Test)> {
        match filter {
            Filter::Compare(field, test) if test.range().is_some() && !matches!(field, Field::Ping(_)) => {
                Some((self.index.column(field)?, test))
            }
            _ => None,
        }
    }

    /// Each part sees only the rows that those before it left undecided.
    fn cheapest_first<'f>(&self, parts: &'f [Filter]) -> Vec<&'f Filter> {
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_cached_key(|part| self.dearness(part));
        parts
    }

    fn dearness(&self, filter: &Filter) -> u8 {
        match filter {
            Filter::All(parts) | Filter::Any(parts) => {
                parts.iter().map(|part| self.dearness(part)).max().unwrap_or(0)
            }
            Filter::Not(inner) => self.dearness(inner),
            Filter::Compare(field, test) => match (self.index.column(field), test) {
                (Some(column), _) if column.is_mostly_common() => 0,
                (Some(_), Test::Contains { .. }) => 2,
                (Some(_), _) => 1,
                (None, _) => 3,
            },
        }
    }
}

//! Counting the matches by a field's values.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::super::field::Field;
use super::Search;
use super::reader::Reader;
use super::rows::Rows;
use crate::domain::{Refusal, Value, limits};

/// How many of the matching sessions have one value.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct FacetCount {
    pub value: Value,
    pub count: usize,
}

impl Search<'_> {
    /// The commonest values of `field` among `matches`. Equally common ones come in order of value.
    pub(super) fn facet(&self, field: &Field, matches: &Rows) -> Result<Vec<FacetCount>, Refusal> {
        let reader = Reader::new(self, field);
        let mut tallies = HashMap::default();
        if let Some(column) = reader.column {
            let mut by_code = vec![0_u32; column.dictionary.code_limit()];
            self.budget.spend(20 * by_code.len() + 4 * matches.count());
            matches.iter().filter_map(|row| column.code(row)).for_each(|code| by_code[code as usize] += 1);
            let counted = (0..).zip(by_code).filter(|(_, count)| *count > 0);
            let counted: Vec<_> =
                counted.map(|(code, count)| (column.dictionary.value(code), count as usize)).collect();
            // Lists can share a member, and regions a ping. Any other values are counted already.
            if !matches!(field, Field::Ping(_))
                && !counted.iter().any(|(value, _)| matches!(value, Value::List(_)))
            {
                return self.commonest(field, counted);
            }
            counted
                .into_iter()
                .try_for_each(|(value, count)| self.tally(reader.through(value), count, &mut tallies))?;
        } else {
            matches.iter().try_for_each(|row| self.tally(reader.read(row).as_deref(), 1, &mut tallies))?;
        }
        self.commonest(field, tallies.iter().map(|(value, count)| (value, *count)).collect())
    }

    fn commonest(
        &self,
        field: &Field,
        mut counted: Vec<(&Value, usize)>,
    ) -> Result<Vec<FacetCount>, Refusal> {
        self.budget.spend(counted.iter().map(|(value, _)| 100 + bytes(value) / 4).sum());
        self.budget.check()?;
        if counted.len() > limits::FACET_VALUES {
            counted
                .select_nth_unstable_by_key(limits::FACET_VALUES, |&(value, count)| (Reverse(count), value));
            counted.truncate(limits::FACET_VALUES);
        }
        counted.sort_unstable_by_key(|&(value, count)| (Reverse(count), value));
        Ok(counted.into_iter().map(|(value, count)| FacetCount { value: field.show(value), count }).collect())
    }

    fn tally(
        &self,
        value: Option<&Value>,
        sessions: usize,
        counts: &mut HashMap<Value, usize>,
    ) -> Result<(), Refusal> {
        let mut add = |value: Value| {
            let steps = 40 + bytes(&value) / 4;
            let count = counts.entry(value).or_default();
            self.budget.spend(steps + if *count == 0 { 300 } else { 0 });
            *count += sessions;
        };
        match value {
            Some(Value::List(members)) => {
                // A session counts once for a value, however often its list repeats it.
                let mut members: Vec<&SmolStr> = members.iter().collect();
                self.budget.spend(members.len() * 8 * members.len().max(1).ilog2() as usize);
                members.sort_unstable();
                members.dedup();
                members.into_iter().for_each(|member| add(Value::Text(member.clone())));
            }
            Some(value) => add(value.clone()),
            None => {}
        }
        self.budget.check()
    }
}

fn bytes(value: &Value) -> usize {
    if let Value::Text(text) = value { text.len() } else { 0 }
}

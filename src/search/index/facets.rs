//! Counting the matches by a field's values.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::super::field::Field;
use super::Search;
use super::dictionary::Code;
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
        let mut counts = HashMap::default();
        if let Some(column) = reader.column {
            let mut by_code = vec![0_u32; column.dictionary.code_limit()];
            self.budget.spend(by_code.len() + 4 * matches.count());
            matches.iter().filter_map(|row| column.code(row)).for_each(|code| by_code[code as usize] += 1);
            for (code, &sessions) in by_code.iter().enumerate().filter(|(_, sessions)| **sessions > 0) {
                let value = reader.through(column.dictionary.value(code as Code));
                self.tally(value, sessions as usize, &mut counts)?;
            }
        } else {
            matches.iter().try_for_each(|row| self.tally(reader.read(row).as_deref(), 1, &mut counts))?;
        }

        let mut counts: Vec<_> = counts.into_iter().map(|(value, count)| (Reverse(count), value)).collect();
        if counts.len() > limits::FACET_VALUES {
            counts.select_nth_unstable(limits::FACET_VALUES);
            counts.truncate(limits::FACET_VALUES);
        }
        counts.sort_unstable();
        Ok(counts
            .into_iter()
            .map(|(Reverse(count), value)| FacetCount { value: field.show(&value), count })
            .collect())
    }

    fn tally(
        &self,
        value: Option<&Value>,
        sessions: usize,
        counts: &mut HashMap<Value, usize>,
    ) -> Result<(), Refusal> {
        let mut add = |value: Value| {
            let bytes = if let Value::Text(text) = &value { text.len() } else { 0 };
            let count = counts.entry(value).or_default();
            self.budget.spend(bytes / 4 + if *count == 0 { 200 } else { 40 });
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

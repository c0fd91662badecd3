//! One field of every session: a code for each row, and a set of rows for each of the commonest values.

use super::super::budget::Budget;
use super::super::filter::Test;
use super::dictionary::{Code, Dictionary};
use super::rows::{Row, Rows};
use crate::domain::Value;

const COMMON_VALUES: usize = 32;

#[derive(Default)]
pub struct Column {
    pub dictionary: Dictionary,
    /// By row; meaningful only for those in `present`.
    codes: Vec<Code>,
    present: Rows,
    common: Vec<(Code, Rows)>,
    /// The rows whose value is not in `common`, and how many they are.
    rare: Rows,
    rare_count: usize,
}

/// Which of `held` gives up its place to something used `uses` times. Only twice the use wins a place,
/// so that two rivals can't take turns and have it rebuilt each time.
pub fn displaced(uses: usize, held: impl Iterator<Item = usize>) -> Option<usize> {
    held.enumerate().min_by_key(|&(_, held)| held).filter(|&(_, held)| uses > 2 * held).map(|(at, _)| at)
}

impl Column {
    pub fn code(&self, row: Row) -> Option<Code> {
        self.present.contains(row).then(|| self.codes[row])
    }

    pub fn get(&self, row: Row) -> Option<&Value> {
        self.code(row).map(|code| self.dictionary.value(code))
    }

    /// Whether most rows can be judged a set at a time.
    pub fn is_mostly_common(&self) -> bool {
        self.rare_count <= self.codes.len() / 2
    }

    pub fn common(&self) -> impl Iterator<Item = (&Value, &Rows)> {
        self.common.iter().map(|(code, rows)| (self.dictionary.value(*code), rows))
    }

    /// Those of `rows` that are in none of the common values' sets.
    pub fn rare_and_missing(&self, rows: &Rows) -> (Rows, Rows) {
        let (mut rare, mut missing) = (rows.clone(), rows.clone());
        rare.intersect(&self.rare);
        missing.subtract(&self.present);
        (rare, missing)
    }

    pub fn set(&mut self, row: Row, value: Option<&Value>) {
        if self.get(row) == value {
            return;
        }
        if let Some(old) = self.code(row) {
            self.clear(row, old);
        }
        let Some(value) = value else { return };
        let code = self.dictionary.acquire(value);
        self.codes.resize(self.codes.len().max(row + 1), 0);
        self.codes[row] = code;
        self.present.insert(row);
        if let Some(at) = self.common_position(code) {
            self.common[at].1.insert(row);
        } else {
            self.rare.insert(row);
            self.rare_count += 1;
            self.consider(code);
        }
    }

    fn clear(&mut self, row: Row, code: Code) {
        self.present.remove(row);
        self.dictionary.release(code);
        match self.common_position(code) {
            Some(at) if self.dictionary.uses(code) == 0 => drop(self.common.swap_remove(at)),
            Some(at) => self.common[at].1.remove(row),
            None => {
                self.rare.remove(row);
                self.rare_count -= 1;
            }
        }
    }

    fn common_position(&self, code: Code) -> Option<usize> {
        self.common.iter().position(|(common, _)| *common == code)
    }

    /// Gives a rare value a set of its own, if it has become common.
    fn consider(&mut self, code: Code) {
        let uses = self.dictionary.uses(code);
        // Making the set reads every rare row, which this many writes have paid for.
        if uses < 4 + self.rare_count / 256 {
            return;
        }
        if self.common.len() == COMMON_VALUES {
            let held = self.common.iter().map(|(common, _)| self.dictionary.uses(*common));
            let Some(at) = displaced(uses, held) else { return };
            let (loser, rows) = self.common.swap_remove(at);
            self.rare.unite(&rows);
            self.rare_count += self.dictionary.uses(loser);
        }
        let rows = self.rare.iter().filter(|&row| self.codes[row] == code).collect();
        self.rare.subtract(&rows);
        self.rare_count -= uses;
        self.common.push((code, rows));
    }

    /// Keeps the `rows` whose value passes `test`. The answer is wrong if that exhausts the budget.
    pub fn narrow(&self, test: &Test, rows: &mut Rows, budget: &Budget) {
        match test {
            Test::Exists => rows.intersect(&self.present),
            Test::OneOf(values) => {
                let codes = values.iter().filter_map(|value| self.dictionary.code(value));
                if values.len() == 1
                    && let Some(at) = codes.clone().find_map(|code| self.common_position(code))
                {
                    return rows.intersect(&self.common[at].1);
                }
                let codes: Rows = codes.map(|code| code as usize).collect();
                self.keep(rows, budget, |code| codes.contains(code as usize));
            }
            _ if test.range().is_some() => self.narrow_to_range(&[test], rows, budget),
            _ => {
                let mut known = vec![None; self.dictionary.code_limit()];
                self.keep(rows, budget, |code| {
                    *known[code as usize].get_or_insert_with(|| {
                        let value = self.dictionary.value(code);
                        budget.affords(|| test.steps(value)) && test.passes(value)
                    })
                });
            }
        }
    }

    /// The same for any number of tests that each have a range, in one pass.
    pub fn narrow_to_range(&self, tests: &[&Test], rows: &mut Rows, budget: &Budget) {
        let ranges = tests.iter().filter_map(|test| test.range());
        let (low, high) =
            ranges.fold((f64::NEG_INFINITY, f64::INFINITY), |a, b| (a.0.max(b.0), a.1.min(b.1)));
        self.keep(rows, budget, |code| {
            let float = self.dictionary.float(code);
            // Rounding keeps order, so only a value that rounds to a bound needs the exact tests.
            if float == low || float == high {
                let value = self.dictionary.value(code);
                return tests.iter().all(|test| budget.affords(|| test.steps(value)) && test.passes(value));
            }
            (low < float) & (float < high)
        });
    }

    fn keep(&self, rows: &mut Rows, budget: &Budget, mut passes: impl FnMut(Code) -> bool) {
        rows.intersect(&self.present);
        let one_by_one = if self.is_mostly_common() {
            for (_, failed) in self.common.iter().filter(|(code, _)| !passes(*code)) {
                budget.spend(rows.steps());
                rows.subtract(failed);
            }
            &self.rare
        } else {
            &self.present
        };
        if self.rare_count > 0 {
            let mut visited = 0;
            rows.retain_among(one_by_one, |row| {
                visited += 1;
                passes(self.codes[row])
            });
            budget.spend(visited * 6);
        }
    }
}

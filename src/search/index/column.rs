//! One field of every session: a code for each row, and a set of rows for each of the commonest values.

use super::super::budget::Budget;
use super::super::filter::{Op, Test};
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
        let exactly = |code| {
            let value = self.dictionary.value(code);
            !budget.is_spent() && {
                budget.spend(test.steps(value));
                test.passes(value)
            }
        };
        match test {
            Test::Exists => rows.intersect(&self.present),
            Test::OneOf(values) => {
                if let [value] = values.as_slice()
                    && let Some(at) = self.dictionary.code(value).and_then(|code| self.common_position(code))
                {
                    return rows.intersect(&self.common[at].1);
                }
                let mut codes: Vec<_> =
                    values.iter().filter_map(|value| self.dictionary.code(value)).collect();
                codes.sort_unstable();
                self.keep(rows, budget, |code| codes.binary_search(&code).is_ok());
            }
            Test::Order(op, Value::Number(bound)) => {
                // Rounding keeps order, so only a value that rounds to the bound needs the exact test.
                let (bound, sign) = (bound.as_f64(), if matches!(op, Op::Gt | Op::Gte) { 1.0 } else { -1.0 });
                self.keep(rows, budget, |code| {
                    let float = self.dictionary.float(code);
                    if float == bound { exactly(code) } else { float * sign > bound * sign }
                });
            }
            _ => {
                let mut known = vec![None; self.dictionary.code_limit()];
                self.keep(rows, budget, |code| *known[code as usize].get_or_insert_with(|| exactly(code)));
            }
        }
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

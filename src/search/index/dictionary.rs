//! A field's distinct values, each with a small number, its code.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::domain::Value;

pub type Code = u32;

#[derive(Default)]
pub struct Dictionary {
    /// By code.
    entries: Vec<Entry>,
    /// By code: the nearest float to a number, or NaN. A range reads only this, which stays in the cache.
    floats: Vec<f64>,
    codes: HashTable<Code>,
    hasher: RandomState,
    free: Vec<Code>,
}

struct Entry {
    value: Value,
    /// The rows that have it.
    uses: u32,
}

impl Dictionary {
    /// Every code is less than this.
    pub fn code_limit(&self) -> usize {
        self.entries.len()
    }

    pub fn value(&self, code: Code) -> &Value {
        &self.entries[code as usize].value
    }

    pub fn float(&self, code: Code) -> f64 {
        self.floats[code as usize]
    }

    pub fn uses(&self, code: Code) -> usize {
        self.entries[code as usize].uses as usize
    }

    pub fn code(&self, value: &Value) -> Option<Code> {
        self.codes.find(self.hasher.hash_one(value), |&code| self.value(code) == value).copied()
    }

    /// Counts one more use of `value`.
    pub fn acquire(&mut self, value: &Value) -> Code {
        let code = self.code(value).unwrap_or_else(|| self.add(value));
        self.entries[code as usize].uses += 1;
        code
    }

    /// Counts one use less, and forgets a value after its last.
    pub fn release(&mut self, code: Code) {
        let entry = &mut self.entries[code as usize];
        entry.uses -= 1;
        if entry.uses == 0 {
            let value = std::mem::replace(&mut entry.value, Value::Bool(false));
            if let Ok(found) = self.codes.find_entry(self.hasher.hash_one(&value), |&known| known == code) {
                found.remove();
            }
            self.free.push(code);
        }
    }

    fn add(&mut self, value: &Value) -> Code {
        let Self { entries, floats, codes, hasher, free } = self;
        let code = free.pop().unwrap_or_else(|| {
            entries.push(Entry { value: Value::Bool(false), uses: 0 });
            floats.push(f64::NAN);
            entries.len() as Code - 1
        });
        entries[code as usize].value = value.clone();
        floats[code as usize] = if let Value::Number(number) = value { number.as_f64() } else { f64::NAN };
        codes.insert_unique(hasher.hash_one(value), code, |&code| {
            hasher.hash_one(&entries[code as usize].value)
        });
        code
    }
}

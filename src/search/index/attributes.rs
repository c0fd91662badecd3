//! Attribute keys. Any guest can invent one, so only the most used get a column.

use foldhash::HashMap;
use roaring::RoaringBitmap;
use smol_str::{SmolStr, StrExt};

use super::column::{Column, displaced};
use super::rows::{Row, Rows};
use crate::domain::Attributes;

const COLUMNS: usize = 32;
/// With fewer sessions than this, reading each of them is as quick as a column.
const LEAST_USES: usize = 16;

/// Keys are in lower case.
#[derive(Default)]
pub struct AttributeIndex {
    holders: HashMap<SmolStr, RoaringBitmap>,
    columns: Vec<(SmolStr, Column)>,
}

impl AttributeIndex {
    pub fn column(&self, key: &str) -> Option<&Column> {
        self.position(key).map(|at| &self.columns[at].1)
    }

    /// The rows that have `key`.
    pub fn holders(&self, key: &str) -> Rows {
        self.holders.get(key).into_iter().flatten().map(|row| row as Row).collect()
    }

    pub fn uses(&self, key: &str) -> usize {
        self.holders.get(key).map_or(0, |rows| rows.len() as usize)
    }

    /// Changes `row` from `old` to `new`. `of` gives any row's present attributes, to fill a new column with.
    pub fn update<'a>(
        &mut self,
        row: Row,
        old: &Attributes,
        new: &Attributes,
        of: impl Fn(Row) -> &'a Attributes,
    ) {
        for (key, _) in old.iter().filter(|(key, _)| new.get(key).is_none()) {
            self.remove(row, &key.to_ascii_lowercase_smolstr());
        }
        for (key, value) in new.iter() {
            let key = key.to_ascii_lowercase_smolstr();
            self.holders.entry(key.clone()).or_default().insert(row as u32);
            if let Some(at) = self.position(&key) {
                self.columns[at].1.set(row, Some(value));
            } else if self.make_room_for(&key) {
                let mut column = Column::default();
                self.holders(&key).iter().for_each(|row| column.set(row, of(row).get(&key)));
                self.columns.push((key, column));
            }
        }
    }

    fn remove(&mut self, row: Row, key: &str) {
        let unused = self.holders.get_mut(key).is_some_and(|rows| rows.remove(row as u32) && rows.is_empty());
        if unused {
            self.holders.remove(key);
        }
        match self.position(key) {
            Some(at) if unused => drop(self.columns.swap_remove(at)),
            Some(at) => self.columns[at].1.set(row, None),
            None => {}
        }
    }

    fn make_room_for(&mut self, key: &str) -> bool {
        let uses = self.uses(key);
        if uses < LEAST_USES {
            return false;
        }
        if self.columns.len() == COLUMNS
            && let Some(at) = displaced(uses, self.columns.iter().map(|(held, _)| self.uses(held)))
        {
            self.columns.swap_remove(at);
        }
        self.columns.len() < COLUMNS
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.columns.iter().position(|(known, _)| known == key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Value;

    #[test]
    fn junk_keys_are_bounded_give_way_to_a_common_one_and_leave_nothing_behind() {
        let with =
            |keys: Vec<String>| keys.iter().map(|key| (key, Value::Bool(true))).collect::<Attributes>();
        let (junk, real) = (with((0..64).map(|n| format!("junk{n}")).collect()), with(vec!["Map".into()]));
        let of = |row| if row < 20 { &junk } else { &real };
        let (mut index, none) = (AttributeIndex::default(), Attributes::default());

        (0..61).for_each(|row| index.update(row, &none, of(row), of));
        assert_eq!(index.columns.len(), COLUMNS);
        assert!((20..61).all(|row| index.column("map").unwrap().get(row).is_some()));

        (0..61).for_each(|row| index.update(row, of(row), &none, of));
        assert!(index.columns.is_empty() && index.holders.is_empty());
    }
}

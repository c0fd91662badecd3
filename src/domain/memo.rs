//! A place for a record to keep its rendered JSON, so that each version is rendered once.

use std::sync::OnceLock;

use bytes::Bytes;

/// A rendered document, and a hash of it.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub json: Bytes,
    pub hash: u64,
}

/// No part of the record's value: a copy starts empty, and any two are equal.
#[derive(Debug)]
pub struct Memo<T>(OnceLock<T>);

impl<T> Memo<T> {
    pub fn get_or_init(&self, render: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(render)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Memo<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Memo<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

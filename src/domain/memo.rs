//! A place for a session to keep its rendered JSON, so that each version is rendered once.

use std::sync::OnceLock;

use bytes::Bytes;

use super::Sight;

/// A rendered document, and a hash of it.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub json: Bytes,
    pub hash: u64,
}

/// No part of the session's value: a copy starts empty, and any two are equal.
#[derive(Debug, Default)]
pub struct Memo([OnceLock<Rendered>; 3]);

impl Memo {
    pub fn get_or_init(&self, sight: Sight, render: impl FnOnce() -> Rendered) -> &Rendered {
        self.0[sight as usize].get_or_init(render)
    }
}

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Memo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

//! Every acknowledged entry is in its book on every node at the end, and a repeated create made one book.

use std::collections::{HashMap, HashSet};

use super::{Promise, Verdict};
use crate::history::{Event, Fact};
use crate::rig::NODES;

pub fn check(history: &[Event], verdict: &mut Verdict) {
    let (mut stored, mut names) = (HashSet::new(), HashMap::new());
    for Event { span, fact } in history {
        if let Fact::Audited { node, book, name, entries } = fact {
            stored.extend(entries.iter().map(|entry| (*node, *book, *entry)));
            let first = *names.entry(name).or_insert(book);
            verdict.require(Promise::NoLostWrite, first == book, *span, || {
                format!("one create made {first} and {book}")
            });
        }
    }
    for Event { span, fact } in history {
        if let Fact::Wrote { book, entry } = *fact {
            let lacking = (0..NODES).find(|node| !stored.contains(&(*node, book, entry)));
            verdict.require(Promise::NoLostWrite, lacking.is_none(), *span, || {
                format!("entry {entry} was acknowledged, and is missing from {book} on node {lacking:?}")
            });
        }
    }
}

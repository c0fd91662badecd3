//! Fields that a newer node stored, which this one must write back untouched.

use std::collections::BTreeMap;

/// Flattened into every stored document that a node rewrites.
pub type Unknown = BTreeMap<String, serde_json::Value>;

//! Queue files, in TOML or JSON, as people save them. Every fault is given with its line.

mod decode;
mod parse;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use self::parse::Lines;
use crate::domain::{Name, QueueRules, limits};
use crate::wire::lenient;

pub struct QueueFile {
    pub rules: QueueRules,
    name: Option<Name>,
    path: PathBuf,
    lines: Lines,
}

/// What is wrong with a file, and on which line if that is known.
struct Fault {
    line: Option<usize>,
    cause: String,
}

impl Fault {
    fn on(line: Option<usize>, cause: impl Display) -> Self {
        Self { line, cause: cause.to_string() }
    }

    fn in_file(self, path: &Path) -> anyhow::Error {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        anyhow!("{}{line}: {}", path.display(), self.cause)
    }
}

impl QueueFile {
    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::BODY_BYTES as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            bytes.len() <= limits::BODY_BYTES,
            "{} is over 1 MiB, too large for a queue file",
            path.display()
        );
        Self::read(path, &bytes).map_err(|fault| fault.in_file(path))
    }

    fn read(path: &Path, bytes: &[u8]) -> Result<Self, Fault> {
        let text = decode::text(bytes)?;
        let named_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let (mut fields, lines) = parse::document(&text, named_json)?;

        // A queue saved from the API comes with these, which are no rules.
        fields.retain(|field, _| !matches!(field.as_str(), "waiting" | "median_wait_secs"));
        let name = match fields.remove("name") {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(name)) => name.parse().map(Some),
            Some(other) => Err(format!("must be a string, got {other}")),
        };
        let name = name.map_err(|problem| Fault::on(lines.of("name"), format_args!("name {problem}")))?;
        let rules = lenient::from_json::<QueueRules>(fields.into())
            .and_then(|rules| rules.check().map(|()| rules))
            .map_err(|refusal| Fault::on(refusal.field.and_then(|field| lines.of(&field)), refusal.desc))?;
        Ok(Self { rules, name, path: path.to_owned(), lines })
    }

    /// The `name` key, or else the file's stem.
    pub fn name(&self) -> Result<Name> {
        let stem = || self.path.file_stem().unwrap_or_default().to_string_lossy().parse();
        self.name.clone().map_or_else(stem, Ok).map_err(|problem| {
            let cause = format!("a queue's name {problem}; pass --name, or add a `name` key");
            Fault::on(None, cause).in_file(&self.path)
        })
    }

    /// A server's objection to `field`, placed in the file.
    pub fn fault(&self, field: &str, cause: &str) -> anyhow::Error {
        Fault::on(self.lines.of(field), cause).in_file(&self.path)
    }
}

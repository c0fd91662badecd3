//! This module asks any other game, by running a command of the operator's.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::{Answer, one_line};
use crate::domain::wire::lenient;
use crate::domain::{Attributes, engine_habits, limits};
use crate::tools::admin::host::game::command_without_secrets;

const LARGEST_OUTPUT: usize = 64 << 10;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

#[derive(Deserialize)]
struct Output {
    players: u32,
    slots: Option<u32>,
    name: Option<String>,
    #[serde(default, deserialize_with = "engine_habits::empty_if_unset")]
    attributes: std::collections::BTreeMap<String, Value>,
}

pub async fn ask(line: &str) -> Result<Answer> {
    let mut command = command_without_secrets(SHELL[0]);
    command
        .arg(SHELL[1])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    #[cfg(unix)]
    command.arg(line).process_group(0);
    // `cmd` does not read the quotes that an ordinary argument would be given.
    #[cfg(windows)]
    command.raw_arg(line);
    let mut child = command.spawn().context("cannot run a shell")?;
    #[cfg(unix)]
    let group = child.id().map(ProcessGroup);

    let (output, errors) = tokio::try_join!(read_all(child.stdout.take()), read_all(child.stderr.take()))?;
    let status = child.wait().await?;
    #[cfg(unix)]
    std::mem::forget(group);
    let said =
        one_line(&String::from_utf8_lossy(&errors)).map(|line| format!(": {line}")).unwrap_or_default();
    ensure!(status.success(), "it ended with {status}{said}");
    parse(&output)
}

/// Dropping this ends a command that has taken too long or printed too much, with all that it has started.
#[cfg(unix)]
struct ProcessGroup(u32);

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.0.cast_signed()),
            nix::sys::signal::SIGKILL,
        );
    }
}

async fn read_all(stream: Option<impl AsyncRead + Unpin>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.context("it has no output")?.take(LARGEST_OUTPUT as u64 + 1).read_to_end(&mut bytes).await?;
    ensure!(bytes.len() <= LARGEST_OUTPUT, "it printed more than {LARGEST_OUTPUT} bytes");
    Ok(bytes)
}

pub fn parse(output: &[u8]) -> Result<Answer> {
    let read = || {
        let Output { players, slots, name, attributes } =
            lenient::from_json(lenient::or_empty(lenient::parse(output)?))?;
        let attributes = Map::from_iter(attributes.into_iter().filter(|(_, value)| !value.is_null()));
        // The same check as Muster's, so that a bad attribute is blamed on the command.
        Attributes::default().merge(
            "attributes",
            &lenient::from_json(attributes.clone().into())?,
            limits::ATTRIBUTE_BYTES,
        )?;
        anyhow::Ok(Answer { players, slots, name: name.as_deref().and_then(one_line), attributes })
    };
    read().context("it must print {players, slots?, name?, attributes?} as JSON")
}

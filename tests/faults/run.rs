//! One run: start the system, put it under load, follow a script of faults, audit it and judge the history.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use rand::prelude::*;
use rand::rngs::SmallRng;
use serde_json::json;
use tempfile::TempDir;

use crate::check::{Verdict, check};
use crate::client::Client;
use crate::history::{Event, Fact, Span, now};
use crate::nemesis::Nemesis;
use crate::rig::node::Node;
use crate::rig::{self, NODES, Rig};
use crate::stage::Stage;
use crate::witness;
use crate::workload::{Workload, ledger};

pub struct Setup<'a> {
    pub seed: u64,
    pub pause_secs: f64,
    pub sabotage: Option<&'a str>,
}

pub struct Run {
    pub verdict: Verdict,
    /// What stopped the run short, or was wrong with the nodes after it.
    pub mishap: Option<anyhow::Error>,
    history: Vec<Event>,
    folder: TempDir,
}

pub fn run(setup: &Setup, script: impl FnOnce(&mut Nemesis) -> Result<()>) -> Result<Run> {
    let mut folder = rig::private_folder()?;
    folder.disable_cleanup(true);
    let see_logs = || format!("the system did not start: see the logs in {}", folder.path().display());
    let start = now();
    let mut rig = Rig::start(folder.path(), setup.sabotage).with_context(see_logs)?;
    let stage = Stage::new(
        std::array::from_fn(|node| rig.nodes[node].port),
        rig.balancer_port,
        rig.admin_key.clone(),
    );
    stage.record(Span::since(start), Fact::PossibleOutage);

    let mut director = Client::new(&stage, setup.seed);
    let workload = Workload::prepare(&mut director, setup.pause_secs).with_context(see_logs)?;
    let database = rig.postgres.url(rig.primary_link.port);
    let rng = SmallRng::seed_from_u64(director.rng.random());
    let mut nemesis = Nemesis { rig: &mut rig, stage: &stage, rng, open_transaction: None };
    let scripted = std::thread::scope(|scope| {
        let stage = &stage;
        for (node, pid) in nemesis.rig.nodes.iter().map(|node| node.pid.clone()).enumerate() {
            scope.spawn(move || witness::watch_node(stage, node));
            scope.spawn(move || witness::watch_scheduler(stage, node, &pid));
        }
        scope.spawn(|| witness::watch_database(stage, &database));
        workload.spawn(scope, director.rng.random(), stage);
        let scripted = script(&mut nemesis);
        stage.finish();
        scripted
    });
    let audited = scripted.and_then(|()| (0..NODES).try_for_each(|node| ledger::audit(&mut director, node)));
    let mut history = std::mem::take(&mut *stage.history.lock());
    let mishap = match setup.sabotage {
        Some(_) => audited.err(),
        None => audited.and_then(|()| rewind(&mut nemesis, &mut director)).err(),
    };
    drop(nemesis);
    let mishap = mishap.or(rig.nodes.iter().try_for_each(Node::never_panicked).err());
    drop(rig);

    history.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    folder.disable_cleanup(false);
    Ok(Run { verdict: check(&history), mishap, history, folder })
}

/// Restores an old dump under running nodes, which must then forget what they knew and agree with it.
fn rewind(nemesis: &mut Nemesis, client: &mut Client) -> Result<()> {
    let key = &client.stage.admin_key;
    let (changed, destroyed) =
        (ledger::open_book(client, key, "changed")?, ledger::open_book(client, key, "gone")?);
    let dumped = ledger::books(client, 0)?;
    nemesis.rig.postgres.dump(nemesis.rig.primary.port)?;
    ledger::open_book(client, key, "forgotten")?;
    client.write(key, "PATCH", &format!("/v1/sessions/{changed}"), json!({"name": "forgotten"}))?.ok()?;
    client.delete(key, &format!("/v1/sessions/{destroyed}"))?.ok()?;
    for node in 0..NODES {
        ensure!(ledger::books(client, node)? != dumped, "node {node} missed the changes made after the dump");
    }

    nemesis.restore(|_| Ok(()))?;

    for node in 0..NODES {
        ensure!(ledger::books(client, node)? == dumped, "node {node} disagrees with the restored database");
    }
    client.delete(key, &format!("/v1/sessions/{destroyed}"))?.ok().map(drop)
}

impl Run {
    /// Keeps the logs, writes the history beside them, and says where.
    pub fn keep_evidence(self) -> Result<String> {
        let folder = self.folder.keep();
        let mut file = BufWriter::new(File::create(folder.join("history.txt"))?);
        self.history.iter().try_for_each(|Event { span, fact }| writeln!(file, "{span:?} {fact:?}"))?;
        file.flush()?;
        Ok(format!("the history and the logs are in {}", folder.display()))
    }
}

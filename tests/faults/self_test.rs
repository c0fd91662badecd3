//! Shows that the checker can fail: each promise is broken on purpose, and must be reported.

use anyhow::{Result, bail};

use crate::check::{Promise, REST_SECS};
use crate::history::sleep;
use crate::nemesis::{Fault, Nemesis};
use crate::run::{Setup, run};
use crate::trial::wait_for_calm;

/// A busy machine can excuse a breach, so a miss is tried again.
const TRIES: u64 = 3;

struct Sabotage {
    what: &'static str,
    /// For `MUSTER_SABOTAGE`, which only a debug build obeys.
    switch: &'static str,
    script: fn(&mut Nemesis) -> Result<()>,
    breaks: &'static [Promise],
}

const SABOTAGES: [Sabotage; 4] = [
    Sabotage {
        what: "the barrier off",
        switch: "barrier",
        script: plain_load,
        breaks: &[Promise::CurrentReads],
    },
    Sabotage {
        what: "the version check off",
        switch: "conflicts",
        script: plain_load,
        breaks: &[Promise::ExactSeats, Promise::NoLostWrite],
    },
    Sabotage {
        what: "the service clock off",
        switch: "clock",
        script: outage,
        breaks: &[Promise::NoWrongfulExpiry],
    },
    Sabotage {
        what: "the clock set back and an old dump restored",
        switch: "",
        script: meddle,
        breaks: &[Promise::PromptExpiry, Promise::NoLostWrite],
    },
];

pub fn self_test(seed: u64) -> Result<()> {
    SABOTAGES.iter().try_for_each(|sabotage| detect(sabotage, seed))
}

fn detect(sabotage: &Sabotage, seed: u64) -> Result<()> {
    let Sabotage { what, switch, script, breaks } = sabotage;
    for attempt in 0..TRIES {
        let run = run(
            &Setup { seed: seed.wrapping_add(attempt), pause_secs: 0.01, sabotage: Some(switch) },
            script,
        )?;
        if let Some(mishap) = run.mishap {
            return Err(mishap.context(format!("with {what}")));
        }
        if breaks.iter().all(|promise| !run.verdict.breaches(*promise).is_empty()) {
            println!("With {what}, the checker reports:");
            for promise in *breaks {
                let breaches = run.verdict.breaches(*promise);
                println!("    {promise:?} {} times, such as {}", breaches.len(), breaches[0]);
            }
            return Ok(());
        }
    }
    bail!("with {what}, the checker did not report {breaks:?} (is the binary a debug build?)")
}

fn plain_load(_: &mut Nemesis) -> Result<()> {
    sleep(5.0);
    Ok(())
}

fn outage(nemesis: &mut Nemesis) -> Result<()> {
    sleep(1.5);
    nemesis.inflict(Fault::FreezeAllNodes)?;
    sleep(1.5);
    Ok(())
}

/// What a careless operator might do behind the checker's back.
fn meddle(nemesis: &mut Nemesis) -> Result<()> {
    let (postgres, port) = (&nemesis.rig.postgres, nemesis.rig.primary.port);
    postgres.dump(port)?;
    wait_for_calm(nemesis.stage, REST_SECS);
    postgres.sql(port, "UPDATE clock SET now_ms = now_ms - 60000")?;
    wait_for_calm(nemesis.stage, REST_SECS + 7.0);
    nemesis.restore(|_| Ok(()))
}

//! The targets, and whether a run met them. One whose measurements were not taken is left out.

use std::fmt::{self, Write};

use serde::Serialize;

use self::Bound::{AtLeast, AtMost};
use crate::bench::Sizes;
use crate::bench::report::{Measurement, Report};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Clone, Copy, Serialize)]
struct Reading {
    value: f64,
    unit: &'static str,
    /// Every reply behind it was right.
    sound: bool,
}

#[derive(Serialize)]
pub struct Target {
    what: String,
    figure: Reading,
    against: Option<Reading>,
    ratio: Option<f64>,
    /// On the ratio if there is one, else on the figure. A row without it is there for scale.
    target: Option<Bound>,
    met: Option<bool>,
}

struct Judge<'a> {
    report: &'a Report,
    targets: Vec<Target>,
}

pub fn judge(report: &Report, sizes: &Sizes) -> Vec<Target> {
    let mut it = Judge { report, targets: Vec::new() };

    for (work, share) in [("poll", 0.6), ("search", 0.25), ("heartbeat", 0.3), ("register", 0.1)] {
        let muster = it.rate(&format!("muster/{work}"));
        it.ratio(
            format!("{work}, against the ceiling"),
            muster,
            it.rate(&format!("ceiling/{work}")),
            AtLeast(share),
        );
        it.ratio(format!("{work}, against plain SQL"), muster, it.rate(&format!("sql/{work}")), None);
    }
    for (stage, work, times) in [("beside colyseus", "search", 50.0), ("muster", "join", 10.0)] {
        let [muster, colyseus] = [stage, "colyseus"].map(|stage| it.rate(&format!("{stage}/{work}")));
        it.ratio(format!("{work}, against Colyseus"), muster, colyseus, AtLeast(times));
    }

    let (hot, spread) = (it.rate("two nodes/hot-session"), it.rate("two nodes/register"));
    it.ratio("writes on one session through two nodes, against spread out", hot, spread, AtLeast(0.5));
    let share = it.figure("two nodes/hot-session: the least served node's share");
    it.plain("the less served node's share of those", share, AtLeast(25.0));
    for read in ["poll", "search"] {
        let (busy, quiet) =
            (it.rate(&format!("muster/{read} under writes")), it.rate(&format!("muster/{read}")));
        it.ratio(
            format!("{read} beside {} writes a second, against quiet", sizes.writes),
            busy,
            quiet,
            AtLeast(0.5),
        );
    }
    let writes = it.rate("muster/writes beside reads");
    it.plain("the writes that were made meanwhile", writes, AtLeast(f64::from(sizes.writes) * 0.95));

    let (few, many) = (sizes.sessions, sizes.sessions * 10);
    for (work, times) in [("poll", 1.3), ("register", 1.3), ("search", 3.0)] {
        let [small, large] = ["onefold", "tenfold"].map(|stage| it.rate(&format!("{stage}/{work}")));
        it.ratio(format!("{work} with {few} sessions, against {many}"), small, large, AtMost(times));
    }
    // Equal costs would fail half of all runs without room for noise.
    it.ratio(
        "a first page, against a last",
        it.rate("tenfold/first page"),
        it.rate("tenfold/last page"),
        AtMost(1.1),
    );

    it.plain(
        format!("memory for {many} sessions with {} players", many * 2),
        it.figure("tenfold/memory"),
        AtMost(400.0),
    );
    let each = it.figure("two nodes/memory for each held poll");
    it.plain(format!("memory for each of {} held polls", sizes.held), each, AtMost(20.0));
    for what in ["memory", "database"] {
        let [end, middle] = [10, 5].map(|tenth| it.figure(&format!("muster/churn: {what} {tenth}/10")));
        it.ratio(format!("{what} after the churn, against halfway"), end, middle, AtMost(1.1));
    }
    it.plain("p99 from a write to a poll's waking on another node", it.p99("two nodes/wake"), AtMost(50.0));

    let late = it.figure("muster/expiry: all gone after the last ended");
    it.plain(
        format!("{} leases take effect", sizes.leases),
        late,
        AtMost(2.0 + f64::from(sizes.leases) / 2_000.0),
    );
    let late = it.figure("muster/crowd: a lease took effect after its end");
    it.plain(format!("a lease takes effect while {} seats fill", sizes.seats), late, AtMost(2.0));
    for (storm, workload) in [
        ("expiry", "expiry"),
        ("crowd", "crowd"),
        ("tickets waiting", "tickets"),
        ("tickets matching", "tickets"),
    ] {
        for calls in ["reads", "writes"] {
            let during = it.p99(&format!("muster/{storm}: bystanders' {calls}"));
            let quiet = it.p99(&format!("muster/{workload}: quiet {calls}"));
            it.ratio(format!("{storm}: p99 of others' {calls}, against quiet"), during, quiet, AtMost(10.0));
        }
    }
    it.targets
}

impl Judge<'_> {
    /// The median of the rounds.
    fn reading(&self, name: &str, unit: &'static str, value: fn(&Measurement) -> f64) -> Option<Reading> {
        let rounds = || self.report.measurements.iter().filter(|it| it.name == name);
        let sound = rounds().all(|it| it.failures == 0 && it.requests > 0);
        Some(Reading { value: median(rounds().map(value))?, unit, sound })
    }

    fn rate(&self, name: &str) -> Option<Reading> {
        self.reading(name, "/s", |it| it.per_sec)
    }

    fn p99(&self, name: &str) -> Option<Reading> {
        self.reading(name, "ms", |it| it.p99_ms)
    }

    fn figure(&self, name: &str) -> Option<Reading> {
        let rounds = || self.report.figures.iter().filter(|it| it.name == name);
        Some(Reading {
            value: median(rounds().map(|it| it.value))?,
            unit: rounds().next()?.unit,
            sound: true,
        })
    }

    fn plain(&mut self, what: impl Into<String>, figure: Option<Reading>, target: Bound) {
        let Some(figure) = figure else { return };
        let met = Some(figure.sound && target.allows(figure.value));
        self.targets.push(Target {
            what: what.into(),
            figure,
            against: None,
            ratio: None,
            target: Some(target),
            met,
        });
    }

    fn ratio(
        &mut self,
        what: impl Into<String>,
        figure: Option<Reading>,
        against: Option<Reading>,
        target: impl Into<Option<Bound>>,
    ) {
        let Some((figure, base)) = figure.zip(against) else { return };
        let (ratio, target) = (figure.value / base.value, target.into());
        let met = target.map(|target| figure.sound && base.sound && target.allows(ratio));
        self.targets.push(Target { what: what.into(), figure, against, ratio: Some(ratio), target, met });
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Bound {
    fn allows(self, value: f64) -> bool {
        match self {
            AtLeast(least) => value >= least,
            AtMost(most) => value <= most,
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.value < 100.0 { 2 } else { 0 };
        let space = if self.unit == "/s" { "" } else { " " };
        write!(
            f,
            "{:.decimals$}{space}{}{}",
            self.value,
            self.unit,
            if self.sound { "" } else { " (with failures)" }
        )
    }
}

pub fn markdown(targets: &[Target]) -> String {
    let mut table =
        "| What | Figure | Against | Ratio | Target | |\n|---|---:|---:|---:|---:|---|\n".to_owned();
    for Target { what, figure, against, ratio, target, met } in targets {
        let unit = if ratio.is_some() { String::new() } else { format!(" {}", figure.unit) };
        let against = against.map(|against| against.to_string()).unwrap_or_default();
        let ratio = ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default();
        let target = match target {
            Some(AtLeast(least)) => format!("≥ {least}{unit}"),
            Some(AtMost(most)) => format!("≤ {most}{unit}"),
            None => String::new(),
        };
        let met = met.map_or("", |met| if met { "met" } else { "**not met**" });
        let _ = writeln!(table, "| {what} | {figure} | {against} | {ratio} | {target} | {met} |");
    }
    table
}

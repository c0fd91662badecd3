//! Lists the performance targets, and decides whether a run met them. A target whose measurements were not taken is left out.

use std::fmt::{self, Write};

use serde::Serialize;

use self::Bound::{AtLeast, AtMost};
use muster_server::internal::bench::Sizes;
use muster_server::internal::bench::report::{Measurement, Report};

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
    /// A reading is sound if every reply behind it was correct.
    sound: bool,
}

#[derive(Serialize)]
pub struct Target {
    what: String,
    figure: Reading,
    against: Option<Reading>,
    ratio: Option<f64>,
    /// The bound applies to the ratio if there is one, and otherwise to the figure. A row without one only informs.
    target: Option<Bound>,
    met: Option<bool>,
}

struct Scorecard<'a> {
    report: &'a Report,
    targets: Vec<Target>,
}

pub fn evaluate(report: &Report, sizes: &Sizes) -> Vec<Target> {
    let mut card = Scorecard { report, targets: Vec::new() };

    for (work, share) in [("poll", 0.6), ("search", 0.3), ("heartbeat", 0.35), ("register", 0.12)] {
        let muster = card.rate(&format!("muster/{work}"));
        card.add_ratio(
            format!("{work}, against the ceiling"),
            muster,
            card.rate(&format!("ceiling/{work}")),
            AtLeast(share),
        );
        card.add_ratio(format!("{work}, against plain SQL"), muster, card.rate(&format!("sql/{work}")), None);
        for suffix in ["", ", no keys"] {
            let share = card.figure(&format!("against earlier/{work}{suffix}"));
            card.add_figure(format!("{work}{suffix}, against the earlier binary"), share, AtLeast(95.0));
        }
    }
    for (stage, work, times) in [("beside colyseus", "search", 50.0), ("muster", "join", 10.0)] {
        let [muster, colyseus] = [stage, "colyseus"].map(|stage| card.rate(&format!("{stage}/{work}")));
        card.add_ratio(format!("{work}, against Colyseus"), muster, colyseus, AtLeast(times));
    }

    let (hot, spread) = (card.rate("two nodes/hot-session"), card.rate("two nodes/register"));
    card.add_ratio("writes on one session through two nodes, against spread out", hot, spread, AtLeast(0.5));
    let share = card.figure("two nodes/hot-session: the least served node's share");
    card.add_figure("the less served node's share of those", share, AtLeast(25.0));
    for read in ["poll", "search"] {
        let (busy, quiet) =
            (card.rate(&format!("muster/{read} under writes")), card.rate(&format!("muster/{read}")));
        card.add_ratio(
            format!("{read} beside {} writes a second, against quiet", sizes.writes),
            busy,
            quiet,
            AtLeast(0.5),
        );
    }
    let writes = card.rate("muster/writes beside reads");
    card.add_figure("the writes that were made meanwhile", writes, AtLeast(f64::from(sizes.writes) * 0.95));

    let (few, many) = (sizes.sessions, sizes.sessions * 10);
    for (work, times) in [("poll", 1.3), ("register", 1.3), ("search", 3.0)] {
        let [small, large] = ["onefold", "tenfold"].map(|stage| card.rate(&format!("{stage}/{work}")));
        card.add_ratio(format!("{work} with {few} sessions, against {many}"), small, large, AtMost(times));
    }
    // Equal costs would fail half of all runs without room for noise.
    card.add_ratio(
        "a first page, against a last",
        card.rate("tenfold/first page"),
        card.rate("tenfold/last page"),
        AtMost(1.1),
    );

    card.add_figure(
        format!("memory for {many} sessions with {} players", many * 2),
        card.figure("tenfold/memory"),
        AtMost(400.0),
    );
    let each = card.figure("two nodes/memory for each held poll");
    card.add_figure(format!("memory for each of {} held polls", sizes.held), each, AtMost(20.0));
    for what in ["memory", "database"] {
        let [end, middle] = [10, 5].map(|tenth| card.figure(&format!("muster/churn: {what} {tenth}/10")));
        card.add_ratio(format!("{what} after the churn, against halfway"), end, middle, AtMost(1.1));
    }
    card.add_figure(
        "p99 from a write to a poll's waking on another node",
        card.p99("two nodes/wake"),
        AtMost(50.0),
    );

    let late = card.figure("muster/expiry: all gone after the last ended");
    card.add_figure(
        format!("{} leases take effect", sizes.leases),
        late,
        AtMost(2.0 + f64::from(sizes.leases) / 2_000.0),
    );
    let late = card.figure("muster/crowd: a lease took effect after its end");
    card.add_figure(format!("a lease takes effect while {} seats fill", sizes.seats), late, AtMost(2.0));
    for (burst, workload) in [
        ("expiry", "expiry"),
        ("crowd", "crowd"),
        ("tickets waiting", "tickets"),
        ("tickets matching", "tickets"),
    ] {
        for calls in ["reads", "writes"] {
            let during = card.p99(&format!("muster/{burst}: bystanders' {calls}"));
            let quiet = card.p99(&format!("muster/{workload}: quiet {calls}"));
            card.add_ratio(
                format!("{burst}: p99 of others' {calls}, against quiet"),
                during,
                quiet,
                AtMost(10.0),
            );
        }
    }
    add_far_rows(&mut card);
    card.targets
}

fn add_far_rows(card: &mut Scorecard) {
    let wait = |card: &Scorecard, stage: &str| {
        card.reading(&format!("{stage}/light-writes"), "ms", |round| round.p50_ms)
    };
    for keys in ["", ", no keys"] {
        let [one, six] = [1, 6].map(|nodes| format!("far {nodes}{keys}"));
        card.add_ratio(
            format!("far, six nodes against one{keys}: a write's median wait"),
            wait(card, &six),
            wait(card, &one),
            AtMost(1.3),
        );
        for (work, what, share) in [("register", "spread out", 0.8), ("hot-session", "on one session", 0.4)] {
            let [one, six] = [&one, &six].map(|stage| card.rate(&format!("{stage}/{work}")));
            card.add_ratio(
                format!("far, six nodes against one{keys}: writes {what}"),
                six,
                one,
                AtLeast(share),
            );
        }
    }
    card.add_ratio(
        "far, one node: a write's wait with a key, against none",
        wait(card, "far 1"),
        wait(card, "far 1, no keys"),
        AtMost(1.1),
    );
    let [one, ten] =
        [1, 10].map(|nodes| card.figure(&format!("far {nodes}/expiry: all gone after the first ended")));
    card.add_ratio("far, ten nodes against one: ending 12,000 leases", ten, one, AtMost(1.5));
    card.add_figure(
        "the lock's time each second for a million players",
        card.figure("order/a million players"),
        AtMost(0.7),
    );
}

impl Scorecard<'_> {
    /// Returns the median of the rounds.
    fn reading(&self, name: &str, unit: &'static str, value: fn(&Measurement) -> f64) -> Option<Reading> {
        let rounds = || self.report.measurements.iter().filter(|round| round.name == name);
        let sound = rounds().all(|round| round.failures == 0 && round.requests > 0);
        Some(Reading { value: median(rounds().map(value))?, unit, sound })
    }

    fn rate(&self, name: &str) -> Option<Reading> {
        self.reading(name, "/s", |round| round.per_sec)
    }

    fn p99(&self, name: &str) -> Option<Reading> {
        self.reading(name, "ms", |round| round.p99_ms)
    }

    fn figure(&self, name: &str) -> Option<Reading> {
        let rounds = || self.report.figures.iter().filter(|round| round.name == name);
        Some(Reading {
            value: median(rounds().map(|round| round.value))?,
            unit: rounds().next()?.unit,
            sound: true,
        })
    }

    fn add_figure(&mut self, what: impl Into<String>, figure: Option<Reading>, target: Bound) {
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

    fn add_ratio(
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

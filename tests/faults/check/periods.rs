//! Sets of stretches of time, and which of them excuse what. A starved process is late through no fault of
//! its own, so a deadline runs only while the witnesses saw the machine keep up.

use crate::history::{Event, Fact, Span};
use crate::rig::NODES;

/// Stretches of time, in order and apart.
pub struct Periods(Vec<Span>);

impl Periods {
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().filter(|span| span.secs() > 0.0).collect();
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        spans.dedup_by(|next, kept| {
            let joins = next.overlaps(*kept);
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        Self(spans)
    }

    pub fn of(history: &[Event], wanted: impl Fn(&Fact) -> bool) -> Self {
        Self::new(history.iter().filter(|event| wanted(&event.fact)).map(|event| event.span))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::new(self.0.iter().chain(&other.0).copied())
    }

    pub fn within(&self, other: &Self) -> Self {
        Self::new(self.0.iter().flat_map(|own| {
            let shared = |span: &Span| Span { start: span.start.max(own.start), end: span.end.min(own.end) };
            other.touching(*own).iter().map(shared)
        }))
    }

    pub fn map(&self, change: impl Fn(Span) -> Span) -> Self {
        Self::new(self.0.iter().copied().map(change))
    }

    pub fn touching(&self, span: Span) -> &[Span] {
        let rest = &self.0[self.0.partition_point(|period| period.precedes(span))..];
        &rest[..rest.partition_point(|period| !span.precedes(*period))]
    }

    pub fn secs_outside(&self, span: Span) -> f64 {
        let inside =
            self.touching(span).iter().map(|period| period.end.min(span.end) - period.start.max(span.start));
        span.secs() - inside.sum::<f64>()
    }

    /// When `secs` have passed since `start`, not counting these periods.
    pub fn deadline(&self, start: f64, secs: f64) -> f64 {
        let later = self.touching(Span { start, end: f64::INFINITY }).iter();
        later.fold(start + secs, |due, period| {
            if period.start < due { due + period.end - period.start.max(start) } else { due }
        })
    }

    pub fn total_secs(&self) -> f64 {
        self.0.iter().fold(0.0, |total, period| total + period.secs())
    }
}

pub struct Excuses {
    /// For each node, when a fault had it dead or frozen.
    pub stopped: [Periods; NODES],
    /// For each node, when it was waiting for a CPU.
    pub waiting: [Periods; NODES],
    /// When a node that should have been running did not answer a probe.
    pub starved: Periods,
    /// When it may be that no node could commit, because of a fault or of the machine.
    pub stalled: Periods,
}

impl Excuses {
    pub fn new(history: &[Event]) -> Self {
        let stopped: [Periods; NODES] = std::array::from_fn(|node| {
            Periods::of(history, |fact| matches!(fact, Fact::NodeStopped(n) if *n == node))
        });
        let waiting = std::array::from_fn(|node| {
            Periods::of(history, |fact| matches!(fact, Fact::WaitedForCpu(n) if *n == node))
        });
        // A probe of a node that was stopped on purpose says nothing about the machine.
        let starved = Periods::new(history.iter().filter_map(|&Event { span, ref fact }| match fact {
            Fact::SlowProbe(node) if stopped[*node].touching(span).is_empty() => Some(span),
            _ => None,
        }));
        let database = Periods::of(history, |fact| matches!(fact, Fact::SlowDatabase | Fact::PossibleOutage));
        Self { stalled: starved.and(&database), stopped, waiting, starved }
    }

    pub fn any_waiting(&self) -> Periods {
        self.waiting.iter().fold(Periods::new([]), |all, node| all.and(node))
    }
}

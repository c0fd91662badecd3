//! The generator: connections that take turns at a script, flat out or at a fixed rate.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use tokio::task::coop::unconstrained;
use tokio::time::{sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::{Connection, Node, Reply, Request};
use super::report::{Report, Tally};

/// Longer than any long poll.
const TIMEOUT: Duration = Duration::from_secs(60);
/// Keeps a dead server from turning the generator into a busy loop.
const REST_AFTER_FAILURE: Duration = Duration::from_millis(20);

/// Runs a generator on a thread and runtime of its own, so that no other work shows in its latencies.
pub async fn on_own_thread<T: Send + 'static, F: Future<Output = Result<T>>>(
    work: impl FnOnce() -> F + Send + 'static,
) -> Result<T> {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work());
    tokio::task::spawn_blocking(run).await?
}

/// Runs all at once. Tokio's budget would have thousands of them polled over and over, so it is off.
pub async fn together<T>(each: impl IntoIterator<Item = impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    unconstrained(try_join_all(each)).await
}

#[derive(Clone)]
pub enum Until {
    /// So many turns, the first failure of which ends them all.
    Done(u32),
    /// So long, after a fifth as long to warm up.
    Elapsed(Duration),
    Stopped(CancellationToken),
}

#[derive(Clone)]
pub struct Load<'a> {
    pub nodes: &'a [Node],
    pub connections: u32,
    pub until: Until,
    /// Turns a second. Without it, each connection takes its next turn as soon as it is free.
    pub rate: Option<f64>,
}

impl Load<'_> {
    pub fn at(self, rate: f64) -> Self {
        Self { rate: Some(rate), ..self }
    }

    pub async fn measure(
        &self,
        name: &str,
        script: impl AsyncFn(&mut Caller<'_>, usize) -> Result<()>,
    ) -> Result<Report> {
        Ok(self.run(script).await?.report(name))
    }

    /// Plays `script` with a free connection and the turn's number.
    pub async fn run(&self, script: impl AsyncFn(&mut Caller<'_>, usize) -> Result<()>) -> Result<Tally> {
        let tally = RefCell::new(Tally::new(self.nodes.len()));
        let callers = together((0..self.connections as usize).map(async |number| {
            let node = number % self.nodes.len();
            let mut caller = Caller::connect(&self.nodes[node]).await?;
            (caller.number, caller.tally) = (number, Some((&tally, node)));
            Ok(caller)
        }));
        let callers = callers.await?;

        let start = Instant::now();
        let (counted_from, end) = match self.until {
            Until::Elapsed(duration) => (start + duration / 5, Some(start + duration / 5 + duration)),
            _ => (start, None),
        };
        tally.borrow_mut().count_from(counted_from);
        let turns = Cell::new(0);
        together(callers.into_iter().map(async |mut caller| {
            loop {
                let turn = turns.replace(turns.get() + 1);
                if !self.await_turn(turn, start, end, &mut caller).await {
                    return Ok(());
                }
                match script(&mut caller, turn).await {
                    Ok(()) => {}
                    Err(error) if matches!(self.until, Until::Done(_)) => return Err(error),
                    Err(error) => {
                        tally.borrow_mut().fail(&error);
                        sleep(REST_AFTER_FAILURE).await;
                    }
                }
            }
        }))
        .await?;
        // At a low rate the last turn comes well before the end, which must not inflate the rate.
        sleep_until(end.unwrap_or(start).into()).await;
        Ok(tally.into_inner().stop())
    }

    /// Waits until the turn is due. False if the load ends first.
    async fn await_turn(
        &self,
        turn: usize,
        start: Instant,
        end: Option<Instant>,
        caller: &mut Caller<'_>,
    ) -> bool {
        let now = Instant::now();
        let due = self.rate.map_or(now, |rate| start + Duration::from_secs_f64(turn as f64 / rate));
        // A turn that found no connection free has been queueing, which its latency must show.
        caller.queued_since = (due < now).then_some(due);
        let wait = async {
            if due > now {
                sleep_until(due.into()).await;
            }
        };
        match &self.until {
            Until::Stopped(stop) => return stop.run_until_cancelled(wait).await.is_some(),
            Until::Done(turns) if turn >= *turns as usize => return false,
            Until::Elapsed(_) if Some(due.max(now)) >= end => return false,
            _ => wait.await,
        }
        true
    }
}

/// One connection, which reopens when it must and times each call.
pub struct Caller<'a> {
    /// Which of a load's connections this is.
    pub number: usize,
    node: &'a Node,
    connection: Connection,
    /// Where its calls are counted, and under which node.
    tally: Option<(&'a RefCell<Tally>, usize)>,
    queued_since: Option<Instant>,
}

impl<'a> Caller<'a> {
    pub async fn connect(node: &'a Node) -> Result<Self> {
        Ok(Self { number: 0, node, connection: node.connect().await?, tally: None, queued_since: None })
    }

    /// Sends `request`, whose reply must have one of these statuses.
    pub async fn call(&mut self, request: Request, statuses: &[u16]) -> Result<Reply<'_>> {
        let start = self.queued_since.take().unwrap_or_else(Instant::now);
        if !self.connection.is_open() {
            self.connection = Box::pin(self.node.connect()).await?;
        }
        let reply = timeout(TIMEOUT, self.connection.send(&request)).await.context("no reply came")??;
        let reply = reply.expect(statuses)?;
        if let Some((tally, node)) = self.tally {
            tally.borrow_mut().record(node, start);
        }
        Ok(reply)
    }
}

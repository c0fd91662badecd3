//! Ordinary callers at a modest fixed rate, whose latency shows what a storm costs everyone else.

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::load::{Until, on_own_thread};
use super::report::Report;
use super::world::World;

/// Their latency with nothing else going on.
pub async fn quiet(world: &World, name: &str) -> Result<Report> {
    watch(world.clone(), format!("{name}: quiet"), Until::Elapsed(world.sizes.duration)).await
}

/// What `storm` reports, and their latency while it lasts.
pub async fn beside(
    world: &World,
    name: &str,
    storm: impl Future<Output = Result<Report>>,
) -> Result<Report> {
    let stop = CancellationToken::new();
    let watching = watch(world.clone(), format!("{name}: bystanders'"), Until::Stopped(stop.clone()));
    let storm = async {
        let _stop_when_over = stop.drop_guard();
        storm.await
    };
    let (noticed, storm) = tokio::try_join!(watching, storm)?;
    Ok(Report::from_iter([noticed, storm]))
}

/// Reads and writes are told apart, or the wait for the disk would hide what happens to reads.
async fn watch(world: World, name: String, until: Until) -> Result<Report> {
    on_own_thread(async move || {
        let rate = f64::from(world.sizes.writes) / 5.0;
        let (reads, writes) = (world.load(until.clone()).at(rate), world.load(until).at(rate / 2.0));
        let (reads_name, writes_name) = (format!("{name} reads"), format!("{name} writes"));
        let parts = tokio::try_join!(
            reads.measure(&reads_name, async |caller, n| {
                if n % 2 == 0 { world.poll(caller).await } else { world.search(caller, n / 2).await }
            }),
            writes.measure(&writes_name, async |caller, _| world.visit(caller, world.any_session()).await),
        )?;
        Ok(Report::from_iter(<[Report; 2]>::from(parts)))
    })
    .await
}

//! One lane's tickets, laid out to find an anchor's nearest neighbours in skill, of each party size.
//!
//! No other neighbour matters: in any match, a ticket could give its place to a nearer one of the same size.

use std::ops::Range;

use super::{entries::Entry, lanes::Member};

const RUNGS_PER_POST: usize = 8;

/// A ticket above or below the anchor.
#[derive(Clone, Copy)]
pub struct Neighbour {
    /// Its skill, negated if it is below the anchor: so it grows with distance, and two add up to their gap.
    pub height: f64,
    pub ticket: u32,
    pub players: u32,
}

#[derive(Clone, Copy)]
struct Rung {
    height: f64,
    ticket: u32,
    /// Once this ticket is gone: a later rung, with none still waiting before it.
    skip: u32,
}

/// Where in `rungs` the parties of one size are. Both ways, the older of two equals comes first.
struct Ladder {
    players: u32,
    up: Range<usize>,
    down: Range<usize>,
    /// The skill at the end of each whole run of rungs up. Unlike the rungs, these stay in the cache.
    posts: Vec<f64>,
}

pub struct Ladders {
    ladders: Vec<Ladder>,
    rungs: Vec<Rung>,
    /// How many anchors have found no match here.
    pub misses: u32,
}

impl Ladders {
    /// `members` are in order of skill, and then of age.
    pub fn new(mut members: Vec<Member>) -> Self {
        members.sort_by_key(|member| member.players);
        let mut rungs: Vec<Rung> = Vec::with_capacity(2 * members.len());
        let mut ladders = Vec::new();
        for parties in members.chunk_by(|a, b| a.players == b.players) {
            let (start, count) = (rungs.len(), parties.len());
            let mut add = |height, ticket| rungs.push(Rung { height, ticket, skip: rungs.len() as u32 + 1 });
            parties.iter().for_each(|party| add(party.skill, party.ticket));
            let descending = parties.chunk_by(|a, b| a.skill == b.skill).rev().flatten();
            descending.for_each(|party| add(-party.skill, party.ticket));
            let (up, down) = (start..start + count, start + count..start + 2 * count);
            let posts =
                parties.chunks_exact(RUNGS_PER_POST).map(|run| run[RUNGS_PER_POST - 1].skill).collect();
            ladders.push(Ladder { players: parties[0].players, up, down, posts });
        }
        Self { ladders, rungs, misses: 0 }
    }

    /// The tickets within the anchor's window, below and above it, nearest first: of each size, as many as
    /// a match has `room` for.
    pub fn around(&mut self, anchor: &Entry, room: u32, gone: &[bool], sides: &mut [Vec<Neighbour>; 2]) {
        let [below, above] = sides;
        below.clear();
        above.clear();
        for Ladder { players, up, down, posts } in &self.ladders {
            let most = (room / players) as usize;
            let passed = RUNGS_PER_POST * posts.partition_point(|&skill| skill < anchor.skill);
            let last_run = self.rungs[up.start + passed..up.end].iter().take(RUNGS_PER_POST);
            let weaker = passed + last_run.filter(|rung| rung.height < anchor.skill).count();
            let (lower, higher) = (down.end - weaker, up.start + weaker);
            for (side, rungs, from) in
                [(&mut *below, lower..down.end, -anchor.skill), (&mut *above, higher..up.end, anchor.skill)]
            {
                let near = waiting(&mut self.rungs, rungs, gone).take(most);
                let near = near.take_while(|rung| rung.height - from <= anchor.window);
                side.extend(near.map(|Rung { height, ticket, .. }| Neighbour {
                    height,
                    ticket,
                    players: *players,
                }));
            }
        }
        for side in sides {
            side.sort_unstable_by(|a, b| a.height.total_cmp(&b.height).then(a.ticket.cmp(&b.ticket)));
        }
    }

    /// Each party size with how many such parties still wait, counting no more than would fill `seats`.
    pub fn census(&mut self, seats: u32, gone: &[bool]) -> Vec<(u32, u32)> {
        let count = |Ladder { players, up, .. }: &Ladder| {
            let parties = waiting(&mut self.rungs, up.clone(), gone).take((seats / players) as usize);
            (*players, parties.count() as u32)
        };
        self.ladders.iter().map(count).filter(|&(_, parties)| parties > 0).collect()
    }

    /// Makes every later look at this lane free.
    pub fn close(&mut self) {
        (self.ladders, self.rungs) = (Vec::new(), Vec::new());
    }

    pub fn is_closed(&self) -> bool {
        self.ladders.is_empty()
    }
}

/// The rungs of `range` whose tickets still wait. It shortens the way past the others for the next caller.
fn waiting(rungs: &mut [Rung], mut range: Range<usize>, gone: &[bool]) -> impl Iterator<Item = Rung> {
    std::iter::from_fn(move || {
        let mut found = range.start;
        while found < range.end && gone[rungs[found].ticket as usize] {
            found = rungs[found].skip as usize;
        }
        while range.start < found {
            range.start = std::mem::replace(&mut rungs[range.start].skip, found as u32) as usize;
        }
        range.next().map(|found| rungs[found])
    })
}

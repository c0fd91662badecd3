//! The Weng-Lin rating model in its Plackett-Luce form, which is OpenSkill's default.
//!
//! The Bradley-Terry form, which the `skillratings` crate has, counts a match of 100 teams as 99 duels:
//! one result would move a newcomer by 15,000 and leave them no uncertainty. For two teams the forms agree.

use super::Rating;

/// How much one performance varies.
const BETA: f64 = Rating::NEWCOMER.uncertainty / 2.0;
/// The least share of a player's variance that one match leaves.
const KAPPA: f64 = 1e-4;

pub struct RankedTeam {
    /// Lower is better, and equal ranks are a draw.
    pub rank: u32,
    pub players: Vec<Rating>,
}

/// Updates every player's rating for one match. No team is empty.
pub fn rate_teams(teams: &mut [RankedTeam]) {
    let sum = |team: &RankedTeam, part: fn(&Rating) -> f64| team.players.iter().map(part).sum::<f64>();
    let variances: Vec<f64> =
        teams.iter().map(|team| sum(team, |player| player.uncertainty.powi(2))).collect();
    let scale = variances.iter().map(|variance| variance + BETA * BETA).sum::<f64>().sqrt();
    let strengths: Vec<f64> = teams.iter().map(|team| sum(team, |player| player.rating) / scale).collect();

    // Each rank is a contest among the teams that did no better, which the teams of that rank share.
    let mut surprises = vec![0.0; teams.len()];
    let mut lessons = vec![0.0; teams.len()];
    let mut ranks: Vec<u32> = teams.iter().map(|team| team.rank).collect();
    ranks.sort_unstable();
    for tied in ranks.chunk_by(|a, b| a == b) {
        let field = (0..teams.len()).filter(|&team| teams[team].rank >= tied[0]);
        // Odds are taken against the favourite's, which keeps them finite.
        let favourite = field.clone().map(|team| strengths[team]).fold(f64::MIN, f64::max);
        let odds = |team: usize| (strengths[team] - favourite).exp();
        let total: f64 = field.clone().map(odds).sum();
        for team in field {
            let chance = odds(team) / total;
            let won = if teams[team].rank == tied[0] { 1.0 / tied.len() as f64 } else { 0.0 };
            surprises[team] += won - chance;
            lessons[team] += chance * (1.0 - chance);
        }
    }

    for (number, team) in teams.iter_mut().enumerate() {
        for player in &mut team.players {
            let variance = player.uncertainty.powi(2);
            let learnt = variance * variances[number].sqrt() / scale.powi(3) * lessons[number];
            player.rating += variance / scale * surprises[number];
            player.uncertainty *= (1.0 - learnt).max(KAPPA).sqrt();
            player.matches = player.matches.saturating_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
    use skillratings::MultiTeamOutcome;
    use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team};

    use super::*;

    #[test]
    fn two_teams_get_the_ratings_that_skillratings_gives_them() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let mut teams = [(); 2].map(|()| {
                let (rank, size) = (random.random_range(1..=2), random.random_range(1..=5));
                let player = |_| Rating {
                    rating: random.random_range(0.0..3_000.0),
                    uncertainty: random.random_range(1.0..500.0),
                    matches: 0,
                };
                RankedTeam { rank, players: (0..size).map(player).collect() }
            });
            let theirs = teams.each_ref().map(|team| {
                Vec::from_iter(
                    team.players.iter().map(|old| WengLinRating::from((old.rating, old.uncertainty))),
                )
            });
            let ranked =
                [0, 1].map(|n| (theirs[n].as_slice(), MultiTeamOutcome::new(teams[n].rank as usize)));
            let expected =
                weng_lin_multi_team(&ranked, &WengLinConfig { beta: BETA, ..WengLinConfig::new() });

            rate_teams(&mut teams);

            for (ours, theirs) in teams.iter().flat_map(|team| &team.players).zip(expected.concat()) {
                assert!(
                    (ours.rating - theirs.rating).abs() + (ours.uncertainty - theirs.uncertainty).abs()
                        < 1e-6
                );
            }
        }
    }

    #[test]
    fn the_greatest_possible_upset_leaves_every_rating_finite() {
        let team = |rank, rating| RankedTeam {
            rank,
            players: vec![Rating { rating, uncertainty: 1.0, matches: 0 }; 500],
        };
        let mut teams = [team(1, -10_000.0), team(2, 10_000.0)];

        rate_teams(&mut teams);

        let [winner, loser] = teams.map(|team| team.players[0]);
        assert!(
            (-10_000.0..-9_999.0).contains(&winner.rating) && (9_999.0..10_000.0).contains(&loser.rating)
        );
        assert_eq!((winner.uncertainty, loser.uncertainty), (1.0, 1.0));
    }
}

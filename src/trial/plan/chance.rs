//! Whether a difference between two lists is more than chance explains.
//!
//! If the lists were equal, any of a task's runs could as well have fallen to the other one. So the
//! test counts the ways to deal each task's wins to the two sides. It is exact for any number of runs.

/// The significance level in each direction. Both are tested, so equal lists seem to differ in at
/// most one trial of twenty.
pub const LEVEL: f64 = 0.025;

/// Runs that are compared only with one another.
#[derive(Clone, Copy)]
pub struct Group {
    /// On each side.
    pub runs: usize,
    /// How many of them one side won, and how many the other did.
    pub wins: usize,
    pub other_wins: usize,
}

/// The chance that the first side would win as seldom as it did, if the sides were equal.
pub fn chance_of_so_few_wins(groups: impl IntoIterator<Item = Group>) -> f64 {
    let mut seen = 0;
    // The chance of each total of wins.
    let mut chances = vec![1.0];
    for Group {
        runs,
        wins,
        other_wins,
    } in groups
    {
        seen += wins;
        let all_wins = wins + other_wins;
        let mut next = vec![0.0; chances.len() + runs];
        for dealt in all_wins.saturating_sub(runs)..=all_wins.min(runs) {
            let chance =
                ways(runs, dealt) * ways(runs, all_wins - dealt) / ways(2 * runs, all_wins);
            for (total, so_far) in chances.iter().enumerate() {
                next[total + dealt] += so_far * chance;
            }
        }
        chances = next;
    }
    chances[..=seen].iter().sum::<f64>().min(1.0)
}

/// The ways to choose `chosen` of `all`.
fn ways(all: usize, chosen: usize) -> f64 {
    (0..chosen)
        .map(|index| (all - index) as f64 / (index + 1) as f64)
        .product()
}

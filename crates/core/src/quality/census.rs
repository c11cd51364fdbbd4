//! How a list compares with those of other servers.

/// Where a `model` view falls in HISTOR's census of 2026-10-19.
#[derive(Clone, Debug)]
pub struct CensusRank {
    pub population: &'static str,
    pub servers: i64,
    pub median: i64,
    pub band: &'static str,
}

impl CensusRank {
    pub fn look_up(model_view: i64, remote: bool) -> Self {
        let (population, servers, marks) = if remote {
            ("remote", 16_170, [1_328, 7_425, 22_294])
        } else {
            ("packaged", 18_204, [1_272, 8_361, 39_612])
        };
        let bands = [
            "at or below the median",
            "between the median and the 90th percentile",
            "between the 90th and the 99th percentile",
            "above the 99th percentile",
        ];
        Self {
            population,
            servers,
            median: marks[0],
            band: bands[marks.iter().filter(|mark| model_view > **mark).count()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_census_rank_is_a_band() {
        assert_eq!(
            CensusRank::look_up(1272, false).band,
            "at or below the median"
        );
        assert_eq!(
            CensusRank::look_up(22_295, true).band,
            "above the 99th percentile"
        );
        assert_eq!(
            CensusRank::look_up(22_295, false).band,
            "between the 90th and the 99th percentile"
        );
    }
}

//! What `view --search --json` prints.

use mcp_cost_core::clients::{Client, Hit, Search};
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::secrets::{Secrets, Verbatim};
use mcp_cost_core::text::phrases::round;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    format_version: i64,
    pub client: Client,
    pub version: Verbatim,
    pub query: String,
    /// The names, best first.
    pub hits: Vec<String>,
    /// For each hit.
    pub scores: Vec<Score>,
    /// Tools that score the same as the last hit, and may be returned in its place.
    pub tied: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Score {
    /// `None` if the query named the tool.
    pub total: Option<f64>,
    pub words: Vec<WordScore>,
}

#[derive(Serialize, Deserialize)]
pub struct WordScore {
    pub word: String,
    pub points: f64,
    pub reason: String,
}

impl Found {
    pub fn new(client: Client, search: &Search, query: &str, secrets: &Secrets) -> Self {
        let hits = search.hits(query, &[]);
        let tied = search.tied_with_the_last(query, &hits);
        // The words of a secret would be shown one by one, where masking cannot see it.
        let shown = secrets.scrub(query);
        let found = Self {
            format_version: FORMAT_VERSION,
            client,
            version: client.spec().version.into(),
            hits: hits
                .iter()
                .map(|hit| search.name(*hit).to_owned())
                .collect(),
            scores: hits
                .iter()
                .map(|hit| Score::new(search, &shown, *hit))
                .collect(),
            tied: tied.into_iter().map(str::to_owned).collect(),
            query: shown,
        };
        masked(found, secrets)
    }
}

impl Score {
    fn new(search: &Search, query: &str, hit: Hit) -> Self {
        let rounded = |points: f32| round(points.into(), 3);
        let mut words = Vec::new();
        for word in search.words(query) {
            let points = search.points(&word, hit.candidate);
            if hit.score.is_some() && points > 0.0 {
                words.push(WordScore {
                    reason: search.reason(&word, hit.candidate),
                    points: rounded(points),
                    word: word.typed,
                });
            }
        }
        Self {
            total: hit.score.map(rounded),
            words,
        }
    }
}

//! What a limit counts.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Tokens,
    Percent,
    Tools,
    Bytes,
    Characters,
    Changes,
    Tasks,
    Findings,
    Problems,
    Points,
}

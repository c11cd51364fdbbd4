//! The config's `probes`: calls to make to the server, each with its budget.

use std::collections::HashMap;

use mcp_cost_core::gate::ProbeBudget;
use mcp_cost_core::secrets::harmless;
use mcp_cost_io::mcp::{Call, Probe};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::raw_value::Given;
use super::values::{Count, FilePath, Percent};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["tool"]}, {"required": ["resource"]}, {"required": ["prompt"]}]))]
pub struct ProbeKeys {
    tool: Option<String>,
    resource: Option<String>,
    prompt: Option<String>,
    arguments: Option<serde_json::Map<String, serde_json::Value>>,
    /// A file with a saved result of the call, or with its text. It is measured in place of a call.
    from: Given<FilePath>,
    max_tokens: Given<Count<0>>,
    max_bytes: Given<Count<0>>,
    threshold_percent: Given<Percent>,
    unlocks: Given<bool>,
}

#[derive(Deserialize)]
#[serde(try_from = "ProbeKeys")]
struct ProbeEntry(Probe, ProbeBudget);

#[derive(Debug, thiserror::Error)]
pub enum ProbeMistake {
    #[error("`probes` need exactly one of `tool`, `resource` and `prompt` each")]
    NotOneTarget,
    #[error("a probe with `from` makes no call, so it cannot have `unlocks`")]
    FixtureThatUnlocks,
}

impl TryFrom<ProbeKeys> for ProbeEntry {
    type Error = ProbeMistake;

    fn try_from(keys: ProbeKeys) -> Result<Self, ProbeMistake> {
        let (call, name, target) = match (keys.tool, keys.resource, keys.prompt) {
            (Some(tool), None, None) => (Call::Tool, tool.clone(), tool),
            (None, Some(uri), None) => (Call::Resource, harmless::resource(&uri), uri),
            (None, None, Some(prompt)) => (Call::Prompt, prompt.clone(), prompt),
            _ => return Err(ProbeMistake::NotOneTarget),
        };
        let probe = Probe {
            name,
            call,
            target,
            arguments: keys.arguments.unwrap_or_default().into(),
            unlocks: keys.unlocks.unwrap_or(false),
            may_fail: false,
            from: keys.from.text(),
        };
        if probe.unlocks && probe.from.is_some() {
            return Err(ProbeMistake::FixtureThatUnlocks);
        }
        let budget = ProbeBudget {
            max_tokens: keys.max_tokens.map(|count| count.0),
            max_bytes: keys.max_bytes.map(|count| count.0),
            threshold_percent: keys.threshold_percent.and_then(|percent| percent.0),
        };
        Ok(Self(probe, budget))
    }
}

/// A blank value means that there are none. The probes of one target are told apart as `search`
/// and `search (2)`.
pub fn read<'de, D: Deserializer<'de>>(
    list: D,
) -> Result<Option<Vec<(Probe, ProbeBudget)>>, D::Error> {
    let mut uses = HashMap::new();
    let mut probes = Vec::new();
    for ProbeEntry(mut probe, budget) in
        Option::<Vec<ProbeEntry>>::deserialize(list)?.unwrap_or_default()
    {
        let number = uses.entry(probe.name.clone()).or_insert(0);
        *number += 1;
        if *number > 1 {
            probe.name += &format!(" ({number})");
        }
        probes.push((probe, budget));
    }
    Ok(Some(probes))
}

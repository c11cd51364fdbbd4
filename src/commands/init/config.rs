//! The config that `init` writes.

use std::path::Path;

use indexmap::IndexSet;

use super::variables::Variable;
use crate::clients::{Basis, ClientSet, Listing};
use crate::list::observation::Observation;
use crate::settings::{Key, Layer};

/// Written to the config as they were given.
const CARRIED: [Key; 13] = [
    Key::Command,
    Key::Url,
    Key::From,
    Key::WorkingDirectory,
    Key::AuthScope,
    Key::Docker,
    Key::DockerImage,
    Key::Timeout,
    Key::Protocol,
    Key::Launches,
    Key::Settle,
    Key::ClientName,
    Key::ClientCapabilities,
];

/// A text as one line of YAML.
pub fn scalar(text: &str) -> String {
    let plain = serde_yaml::to_string(text).unwrap_or_default();
    if plain.trim_end().contains('\n') {
        serde_json::json!(text).to_string()
    } else {
        plain.trim_end().to_owned()
    }
}

/// About a tenth more, rounded up to three digits.
fn with_headroom(tokens: i64) -> i64 {
    let raised = (tokens * 11 + 9) / 10;
    let step = 10i64.pow(raised.max(1).ilog10().saturating_sub(2));
    (raised + step - 1) / step * step
}

pub fn text(
    name: &str,
    given: &Layer,
    observation: &Observation,
    variables: &[Variable],
    here: &Path,
) -> String {
    let mut lines = vec![format!("name: {}", scalar(name))];
    // A path into this checkout would lead nowhere in a job.
    let portable = |value: serde_json::Value| {
        value.as_str().map_or(value.to_string(), |text| {
            scalar(&text.replace(&format!("{}/", here.display()), "./"))
        })
    };
    for key in CARRIED {
        if let Some(value) = given.as_typed(key) {
            lines.push(format!("{}: {}", key.name(), portable(value)));
        }
    }
    for group in variables.chunk_by(|one, other| one.setting == other.setting) {
        lines.push(format!("{}:", group[0].setting.name()));
        lines.extend(
            group
                .iter()
                .map(|variable| format!("  {}: {}", scalar(&variable.name), variable.written())),
        );
    }
    let meter = Basis::Model.for_server(name);
    let heaviest = meter
        .each_tool(&observation.counted)
        .into_iter()
        .max()
        .unwrap_or(0);
    lines.extend([
        "\n# Count only what a model can be sent: names, descriptions and input schemas."
            .to_owned(),
        "basis: model".to_owned(),
        "\n# Budgets. Growth of more than 5% in one change fails too, unless it is accepted."
            .to_owned(),
        format!(
            "max-tokens: {}",
            with_headroom(meter.total(&observation.counted))
        ),
        format!("max-tool-tokens: {}", with_headroom(heaviest)),
        "\n# Fail when a client would lose a tool, or have its requests refused.".to_owned(),
        "fail-on-client: true".to_owned(),
    ]);
    let known = known_problems(name, observation);
    if !known.is_empty() {
        lines.push(
            "# The server has these problems today. `mcp-cost profile --ignore=` explains them."
                .to_owned(),
        );
        lines.push("ignore:".to_owned());
        lines.extend(known.iter().map(|entry| format!("  - {}", scalar(entry))));
    }
    lines.join("\n") + "\n"
}

/// An entry of `ignore` for each problem that would fail the gate.
pub fn known_problems(
    name: &str,
    Observation { counted, facts }: &Observation,
) -> IndexSet<String> {
    let assessments =
        ClientSet::default().assess(&Listing::new(name, &counted.capture, facts.delivery));
    let mut entries = IndexSet::new();
    for problem in assessments
        .iter()
        .flat_map(|assessment| &assessment.problems)
    {
        if problem.effect.is_grave() {
            let rule = problem.rule.id();
            // A comma would end the entry, and outer spaces would be trimmed.
            let glob = problem
                .tool
                .as_ref()
                .map(|tool| tool.replace(|c: char| c == ',' || c.is_whitespace(), "?"));
            entries.insert(glob.map_or(rule.to_owned(), |glob| format!("{rule}:{glob}")));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_is_about_a_tenth() {
        assert_eq!(
            [1, 290, 2823, 54_422].map(with_headroom),
            [2, 319, 3110, 59_900]
        );
    }
}

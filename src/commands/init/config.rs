//! The config that `init` writes.

use std::path::Path;

use super::variables::Variable;
use crate::list::count::Counted;
use crate::settings::Settings;

/// Written to the config as they were given.
const CARRIED: [&str; 13] = [
    "command",
    "url",
    "from",
    "working-directory",
    "auth-scope",
    "docker",
    "docker-image",
    "timeout",
    "protocol",
    "launches",
    "settle",
    "client-name",
    "client-capabilities",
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
    settings: &Settings,
    counted: &Counted,
    variables: &[Variable],
    here: &Path,
) -> String {
    let mut lines = vec![format!("name: {}", scalar(name))];
    // A path into this checkout would lead nowhere in a job.
    let portable = |value: serde_json::Value| {
        value
            .as_str()
            .map_or(value.to_string(), |text| scalar(&text.replace(&format!("{}/", here.display()), "./")))
    };
    lines.extend(
        CARRIED
            .iter()
            .filter_map(|setting| Some(format!("{setting}: {}", portable(settings.as_typed(setting)?)))),
    );
    for setting in ["env", "headers"]
        .into_iter()
        .filter(|setting| variables.iter().any(|variable| variable.setting == *setting))
    {
        lines.push(format!("{setting}:"));
        let entries = variables.iter().filter(|variable| variable.setting == setting);
        lines.extend(entries.map(|variable| format!("  {}: {}", scalar(&variable.name), variable.written())));
    }
    let heaviest = counted.tools.iter().map(|tool| tool.wire).max().unwrap_or(0);
    lines.push(
        "\n# Budgets. Growth of more than 5% in one change fails too, unless it is accepted.".to_owned(),
    );
    lines.push(format!(
        "max-tokens: {}\nmax-tool-tokens: {}\n",
        with_headroom(counted.wire),
        with_headroom(heaviest)
    ));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_is_about_a_tenth() {
        assert_eq!([1, 290, 2823, 54_422].map(with_headroom), [2, 319, 3110, 59_900]);
    }
}

//! The rules of every family in one list, for `explain` and the manual.

use serde::Serialize;
use strum::IntoEnumIterator;

use super::ignore::IgnoreList;
use super::{answer_cuts, cuts};
use crate::clients::ClientRule;
use crate::rule_docs::{About, Part};
use crate::rules;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::EnumIter)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Cut,
    Lint,
    Client,
    Breaking,
}

pub struct Explanation {
    pub family: Family,
    pub about: About,

    /// How grave the rule is, or how it is applied.
    pub note: String,
}

pub fn all() -> Vec<Explanation> {
    cuts::RULES
        .iter()
        .map(cut)
        .chain(answer_cuts::RULES.iter().map(answer_cut))
        .chain(rules::lint::RULES.iter().map(lint_rule))
        .chain(ClientRule::iter().map(client_rule))
        .chain([breaking_change()])
        .collect()
}

fn cut(rule: &cuts::CutRule) -> Explanation {
    let note = if rule.safe {
        "This cut is safe, and `profile --slim FILE` applies it.".to_owned()
    } else {
        format!(
            "This cut changes what a model or a caller is told, so it is your call. `profile --apply {}` tries it.",
            rule.about.id
        )
    };
    Explanation {
        family: Family::Cut,
        about: rule.about,
        note,
    }
}

fn answer_cut(rule: &answer_cuts::AnswerCut) -> Explanation {
    let risk = if rule.safe {
        "is safe: the JSON keeps its value"
    } else {
        "changes what a caller gets, so it is your call"
    };
    Explanation {
        family: Family::Cut,
        about: rule.about,
        note: format!("This cut {risk}. It is priced for the answer to each probe."),
    }
}

fn lint_rule(rule: &rules::lint::LintRule) -> Explanation {
    Explanation {
        family: Family::Lint,
        about: rule.about,
        note: format!(
            "This lint rule has the level `{}`. Its source is: {}.",
            rule.level.name(),
            rule.source
        ),
    }
}

fn client_rule(rule: ClientRule) -> Explanation {
    Explanation {
        family: Family::Client,
        about: *rule.about(),
        note: "`profile --all` shows the effect on each client.".to_owned(),
    }
}

fn breaking_change() -> Explanation {
    Explanation {
        family: Family::Breaking,
        about: About {
id: IgnoreList::BREAKING,
fix: "Keep accepting the old calls, and make new parameters optional. If you mean to break them, put the label `mcp-cost: accept` on the pull request.",
            finds: "A caller that worked with the baseline can fail with the new list. For example, a tool or a parameter is removed or renamed, a parameter becomes required or accepts less, or an output field is removed.",
            why: "Saved prompts, scripts and agents that call the tool in the old way stop working. The report shows arguments that are now refused, where it finds some.",
            part: Part::Schema,
            before: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}"#,
            after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
        },
        note: "This fails the check under `fail-on-breaking`. To exempt some tools, add an entry such as `breaking:beta_*` to `ignore`. In the example, the baseline's `id` is optional.".to_owned(),
    }
}

#[cfg(test)]
mod tests;

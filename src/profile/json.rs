//! The narrow forms of a profile: one tool by parameter, and only what there is to do.

use std::collections::HashSet;

use indexmap::IndexMap;
use mcp_cost_core::clients::{Basis, Client};
use mcp_cost_core::formats::advice::{Finding, Suggestion};
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::formats::profile::{Profile, ToolParts};
use mcp_cost_core::list::capture::within_tool;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::source_lines::{Location, Sources};
use serde::{Deserialize, Serialize};

use super::parameter_sizes::ParameterSize;

const PLACES_OF_AN_ACTION: usize = 3;
const MISSED_TASKS_OF_A_CLIENT: usize = 5;

/// What `profile --tool NAME --json` prints.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolProfile {
    format_version: i64,
    pub tool: ToolParts,
    pub parameters: Vec<Parameter>,
    pub suggestions: Vec<Suggestion>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    pub path: String,
    pub tokens: i64,
    pub description_tokens: i64,
    pub source: Option<Location>,
}

impl ToolProfile {
    /// `index` is the tool's position in the list.
    pub fn new(
        profile: &Profile,
        index: usize,
        parameters: &[ParameterSize],
        sources: &Sources,
        secrets: &Secrets,
    ) -> Self {
        let tool = profile.tools[index].clone();
        let parameter = |size: &ParameterSize| Parameter {
            path: size.path.clone(),
            tokens: size.tokens,
            description_tokens: size.description_tokens,
            source: sources.locate(&tool.name, &size.path),
        };
        Self {
            format_version: FORMAT_VERSION,
            parameters: masked(parameters.iter().map(parameter).collect(), secrets),
            suggestions: profile
                .suggestions
                .iter()
                .filter(|cut| cut.tool == tool.name)
                .cloned()
                .collect(),
            findings: profile
                .lint
                .issues
                .iter()
                .filter(|finding| finding.tool.as_ref() == Some(&tool.name))
                .cloned()
                .collect(),
            tool,
        }
    }
}

/// What `profile --brief` prints: the grave problems first, and then the cuts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Brief<'a> {
    format_version: i64,
    name: &'a str,
    wire_tokens: i64,
    model_tokens: i64,
    actions: Vec<Action<'a>>,
    /// The first few tasks that a search does not find, each with what to change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missed_tasks: Vec<MissedTask<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Action<'a> {
    rule: &'a str,
    fix: &'a str,
    /// The next three are only for a cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    safe: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_wire_tokens: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_model_tokens: Option<i64>,
    /// For a cut that removes words.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<&'a str>,
    place_count: usize,
    /// The first few.
    places: Vec<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    tool: Option<&'a str>,
    path: &'a str,
    source: &'a Option<Location>,
}

#[derive(Serialize)]
struct MissedTask<'a> {
    client: Client,
    ask: &'a str,
    tools: &'a [String],
    advice: &'a str,
}

fn missed_tasks(profile: &Profile) -> Vec<MissedTask<'_>> {
    let mut missed = Vec::new();
    for tasks in &profile.tasks {
        let of_client = tasks.results.iter().filter_map(|task| {
            Some(MissedTask {
                client: tasks.client,
                ask: &task.ask,
                tools: &task.tools,
                advice: task.advice.as_deref()?,
            })
        });
        missed.extend(of_client.take(MISSED_TASKS_OF_A_CLIENT));
    }
    missed
}

impl<'a> Brief<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let mut actions: IndexMap<&str, Action> = IndexMap::new();
        let mut seen = HashSet::new();
        let mut add = |rule: &'a str, fix, tool, path: &'a str, source| {
            let action = actions.entry(rule).or_insert(Action {
                rule,
                fix,
                safe: None,
                saved_wire_tokens: None,
                saved_model_tokens: None,
                evidence: None,
                place_count: 0,
                places: Vec::new(),
            });
            let is_new = seen.insert((rule, path));
            if is_new {
                action.place_count += 1;
                if action.places.len() < PLACES_OF_AN_ACTION {
                    action.places.push(Place {
                        tool,
                        path: within_tool(path),
                        source,
                    });
                }
            }
        };
        let mut problems: Vec<_> = profile
            .clients
            .iter()
            .flat_map(|client| &client.problems)
            .collect();
        problems.sort_by_key(|problem| problem.effect);
        for problem in problems {
            add(
                &problem.rule,
                &problem.fix,
                problem.tool.as_deref(),
                &problem.path,
                &problem.source,
            );
        }
        for finding in &profile.lint.issues {
            add(
                &finding.rule_id,
                &finding.fix,
                finding.tool.as_deref(),
                &finding.path,
                &finding.location,
            );
        }
        for saving in &profile.savings {
            for cut in profile
                .suggestions
                .iter()
                .filter(|cut| cut.kind == saving.kind)
            {
                add(
                    &cut.kind,
                    &cut.message,
                    Some(&cut.tool),
                    &cut.path,
                    &cut.source,
                );
            }
        }
        for saving in &profile.savings {
            if let Some(action) = actions.get_mut(&*saving.kind) {
                action.safe = Some(saving.safe);
                action.evidence = saving.evidence.as_deref();
                action.saved_wire_tokens = Some(saving.saved_tokens);
                action.saved_model_tokens = saving.other_views.get(&Basis::Model).copied();
            }
        }
        Self {
            format_version: FORMAT_VERSION,
            name: &profile.name,
            wire_tokens: profile.views.wire,
            model_tokens: profile.views.model,
            actions: actions.into_values().collect(),
            missed_tasks: missed_tasks(profile),
        }
    }
}

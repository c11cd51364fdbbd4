//! The errors and warnings that the runner shows on a job.

use mcp_cost_core::formats::report::{Report, ServerReport};
use mcp_cost_core::gate::{Rule, Verdict};
use mcp_cost_core::render::escape;
use mcp_cost_core::report::violations::sentence;
use mcp_cost_core::report::{causes, clients, tasks};
use mcp_cost_core::source_lines::Location;
use mcp_cost_core::text::phrases::{plural, quoted, shorten};

use crate::stack::json::StackReport;

/// The runner shows at most this many annotations of each level.
pub const MOST_ANNOTATIONS: usize = 10;
const CAUSES_ANNOTATED: usize = 3;

/// One workflow command. `level` is `error`, `warning` or `notice`.
pub fn annotation(level: &str, title: &str, message: &str) -> String {
    annotation_at(None, level, title, message)
}

/// With a location, GitHub shows it on that line of the pull request's diff.
fn annotation_at(location: Option<&Location>, level: &str, title: &str, message: &str) -> String {
    let encoded = |text: &str| escape::line(&shorten(text, 2000)).replace('%', "%25");
    let property = |text: &str| encoded(text).replace(':', "%3A").replace(',', "%2C");
    let place = location
        .map(|location| format!("file={},line={},", property(&location.file), location.line));
    let place = place.unwrap_or_default();
    let title = property(title);
    format!("::{level} {place}title={title}::{}\n", encoded(message))
}

/// The lines that are behind a broken limit, where the limit itself names no tool.
fn culprits(server: &ServerReport) -> Vec<(&Location, String)> {
    let breaks =
        |is_rule: fn(Rule) -> bool| server.violations.iter().any(|over| is_rule(over.rule));
    let mut lines = Vec::new();
    if breaks(|rule| rule == Rule::FailOnBreaking) {
        for change in &server.breaking {
            let text = format!("{}: {}", quoted(&change.tool), change.message);
            lines.push((&change.source, text));
        }
    }
    if breaks(|rule| rule == Rule::FailOnLint) {
        for finding in &server.findings {
            let text = format!("{} {}", finding.message, finding.fix);
            lines.push((&finding.location, text));
        }
    }
    if breaks(Rule::is_met_by_cutting) {
        let grown = server.causes.iter().filter(|cause| cause.delta > 0);
        for cause in grown.take(CAUSES_ANNOTATED) {
            let growth = plural(cause.delta, "token");
            let text = format!("{}: +{growth}", causes::describe(cause));
            lines.push((&cause.source, text));
        }
    }
    lines
        .into_iter()
        .filter_map(|(location, text)| Some((location.as_ref()?, text)))
        .collect()
}

pub fn annotate_report(report: &Report) -> String {
    let mut errors = Vec::new();
    if let Some(error) = &report.error {
        errors.push(annotation("error", "mcp-cost", error));
    }
    let mut warnings = Vec::new();
    let mut notices = Vec::new();
    for server in &report.servers {
        let title = format!("Context cost of {}", server.name);
        let (level, broken) = if server.report_only {
            ("warning", &mut warnings)
        } else {
            ("error", &mut errors)
        };
        for violation in &server.violations {
            let location = violation.source.as_ref();
            broken.push(annotation_at(location, level, &title, &sentence(violation)));
        }
        for (location, text) in culprits(server) {
            notices.push(annotation_at(Some(location), "notice", &title, &text));
        }
        if let Some(error) = &server.error {
            errors.push(annotation("error", &title, &error.message));
        }
        let new_flaws = clients::flaws(&server.clients, |problem| {
            problem.is_new() && problem.effect.is_grave()
        });
        for (location, text) in clients::folded_with_locations(&new_flaws) {
            warnings.push(annotation_at(location, "warning", &title, &text));
        }
        for task in mcp_cost_core::formats::tasks::lost(&server.tasks) {
            let text = format!("A task lost its tool: {}", tasks::loss(&task));
            warnings.push(annotation_at(
                task[0].1.source.as_ref(),
                "warning",
                &title,
                &text,
            ));
        }
        for text in server.damage.iter().chain(&server.warnings) {
            warnings.push(annotation("warning", &title, text));
        }
        for violation in &server.inherited {
            let text = format!("{}, as before this change", sentence(violation));
            warnings.push(annotation("warning", &title, &text));
        }
    }
    [errors, warnings, notices]
        .into_iter()
        .flat_map(|level| level.into_iter().take(MOST_ANNOTATIONS))
        .collect()
}

pub fn annotate_stack(stack: &StackReport) -> String {
    let only_reports = stack.report_only && stack.verdict == Verdict::Fail;
    let level = if only_reports { "warning" } else { "error" };
    stack_failures(stack)
        .iter()
        .map(|reason| annotation(level, "mcp-cost", reason))
        .collect()
}

pub fn stack_failures(stack: &StackReport) -> Vec<String> {
    let mut reasons = Vec::from_iter(stack.error.clone());
    for server in &stack.servers {
        if let Some(error) = &server.error {
            reasons.push(format!("{}: {error}", &*server.name));
        }
    }
    reasons.extend(stack.violations.iter().map(sentence));
    reasons.truncate(MOST_ANNOTATIONS);
    reasons
}

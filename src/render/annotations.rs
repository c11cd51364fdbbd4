//! The errors and warnings that the runner shows on a job.

use super::report::causes;
use super::report::violations::sentence;
use super::{clients, escape};
use crate::analysis::sources::Location;
use crate::base::words::{plural, quoted, shorten};
use crate::formats::report::{Report, ServerReport};
use crate::formats::stack::StackReport;
use crate::gate::{Rule, Verdict};

/// The runner shows no more of each level.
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
    format!(
        "::{level} {}title={}::{}\n",
        place.unwrap_or_default(),
        property(title),
        encoded(message)
    )
}

/// The lines that are behind a broken limit, where the limit itself names no tool.
fn culprits(server: &ServerReport) -> Vec<(&Location, String)> {
    let breaks =
        |is_rule: fn(Rule) -> bool| server.violations.iter().any(|over| is_rule(over.rule));
    let mut lines = Vec::new();
    if breaks(|rule| rule == Rule::FailOnBreaking) {
        lines.extend(server.breaking.iter().map(|change| {
            (
                &change.source,
                format!("{}: {}", quoted(&change.tool), change.message),
            )
        }));
    }
    if breaks(|rule| rule == Rule::FailOnLint) {
        lines.extend(server.findings.iter().map(|finding| {
            (
                &finding.location,
                format!("{} {}", finding.message, finding.fix),
            )
        }));
    }
    if breaks(Rule::is_met_by_cutting) {
        let grown = server
            .causes
            .iter()
            .filter(|cause| cause.delta > 0)
            .take(CAUSES_ANNOTATED);
        lines.extend(grown.map(|cause| {
            (
                &cause.source,
                format!(
                    "{}: +{}",
                    causes::describe(cause),
                    plural(cause.delta, "token")
                ),
            )
        }));
    }
    lines
        .into_iter()
        .filter_map(|(location, text)| Some((location.as_ref()?, text)))
        .collect()
}

pub fn of_report(report: &Report) -> String {
    let mut errors = Vec::from_iter(
        report
            .error
            .iter()
            .map(|error| annotation("error", "mcp-cost", error)),
    );
    let mut warnings = Vec::new();
    let mut notices = Vec::new();
    for server in &report.servers {
        let title = format!("Context cost of {}", server.name);
        let (level, broken) = if server.report_only {
            ("warning", &mut warnings)
        } else {
            ("error", &mut errors)
        };
        broken.extend(server.violations.iter().map(|violation| {
            annotation_at(
                violation.source.as_ref(),
                level,
                &title,
                &sentence(violation),
            )
        }));
        notices.extend(
            culprits(server)
                .iter()
                .map(|(location, text)| annotation_at(Some(location), "notice", &title, text)),
        );
        errors.extend(
            server
                .error
                .iter()
                .map(|error| annotation("error", &title, &error.message)),
        );
        let new_flaws = clients::flaws(&server.clients, |problem| {
            problem.is_new() && problem.effect.is_grave()
        });
        warnings.extend(
            clients::folded_with_locations(&new_flaws)
                .iter()
                .map(|(location, text)| annotation_at(*location, "warning", &title, text)),
        );
        let inherited = server
            .inherited
            .iter()
            .map(|violation| format!("{}, as before this change", sentence(violation)));
        warnings.extend(
            server
                .damage
                .iter()
                .chain(&server.warnings)
                .cloned()
                .chain(inherited)
                .map(|text| annotation("warning", &title, &text)),
        );
    }
    errors
        .into_iter()
        .take(MOST_ANNOTATIONS)
        .chain(warnings.into_iter().take(MOST_ANNOTATIONS))
        .chain(notices.into_iter().take(MOST_ANNOTATIONS))
        .collect()
}

pub fn of_stack(stack: &StackReport) -> String {
    let only_reports = stack.report_only && stack.verdict == Verdict::Fail;
    let level = if only_reports { "warning" } else { "error" };
    stack_failures(stack)
        .iter()
        .map(|reason| annotation(level, "mcp-cost", reason))
        .collect()
}

pub fn stack_failures(stack: &StackReport) -> Vec<String> {
    let unmeasured = stack
        .servers
        .iter()
        .filter_map(|server| Some(format!("{}: {}", &*server.name, server.error.as_ref()?)));
    let broken = stack.violations.iter().map(sentence);
    stack
        .error
        .clone()
        .into_iter()
        .chain(unmeasured)
        .chain(broken)
        .take(MOST_ANNOTATIONS)
        .collect()
}

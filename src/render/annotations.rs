//! The errors and warnings that the runner shows on a job.

use super::report::violations::sentence;
use super::{clients, escape};
use crate::base::words::shorten;
use crate::formats::report::Report;
use crate::formats::stack::StackReport;
use crate::gate::Verdict;

/// The runner shows no more of each level.
pub const MOST_ANNOTATIONS: usize = 10;

/// One workflow command. `level` is `error`, `warning` or `notice`.
pub fn annotation(level: &str, title: &str, message: &str) -> String {
    let encoded = |text: &str| escape::line(&shorten(text, 2000)).replace('%', "%25");
    format!(
        "::{level} title={}::{}\n",
        encoded(title).replace(':', "%3A").replace(',', "%2C"),
        encoded(message)
    )
}

pub fn of_report(report: &Report) -> String {
    let mut errors = Vec::from_iter(
        report
            .error
            .iter()
            .map(|error| annotation("error", "mcp-cost", error)),
    );
    let mut warnings = Vec::new();
    for server in &report.servers {
        let title = format!("Context cost of {}", server.name);
        let (level, broken) = if server.report_only {
            ("warning", &mut warnings)
        } else {
            ("error", &mut errors)
        };
        broken.extend(
            server
                .violations
                .iter()
                .map(|violation| annotation(level, &title, &sentence(violation))),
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
            clients::folded(&new_flaws)
                .iter()
                .map(|text| annotation("warning", &title, text)),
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

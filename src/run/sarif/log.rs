//! Findings as SARIF 2.1.0, which code scanning and editors read.

use indexmap::IndexMap;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::formats::report::ServerReport;
use mcp_cost_core::list::capture::within_tool;
use mcp_cost_core::render::escape;
use mcp_cost_core::report::badge_page::path_in_url;
use mcp_cost_core::report::clients;
use mcp_cost_core::report::violations::sentence;
use mcp_cost_core::rules::lint::Level;
use mcp_cost_core::source_lines::Location;
use mcp_cost_core::text::phrases::{plural, quoted};
use mcp_cost_core::tokens::hashes::sha256;
use serde_json::{Value, json};

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

#[derive(Default)]
pub struct Sarif<'a> {
    /// Code scanning needs a file for each result. This one, the config, stands for a line that is
    /// not known.
    config: Option<&'a str>,
    /// The advice for each rule.
    rules: IndexMap<String, String>,
    results: Vec<Value>,
    failures: Vec<Value>,
}

struct SarifResult<'a> {
    server: &'a str,
    rule: &'a str,
    level: &'a str,
    tool: Option<&'a str>,
    path: &'a str,
    message: String,
    fix: &'a str,
    location: Option<&'a Location>,
}

impl<'a> Sarif<'a> {
    pub fn new(config: Option<&'a str>) -> Self {
        Self {
            config,
            ..Self::default()
        }
    }

    /// Adds the broken limits, or the reason why there is no verdict.
    pub fn add_verdict(&mut self, report: &ServerReport) {
        if let Some(error) = &report.error {
            let failure = json!({"level": "error", "message": text(&error.message)});
            self.failures.push(failure);
        }
        for over in &report.violations {
            self.add(SarifResult {
                server: &report.name,
                rule: over.rule.setting(),
                level: if report.report_only {
                    "warning"
                } else {
                    "error"
                },
                tool: over.subject.as_deref(),
                path: "",
                message: format!("{}.", sentence(over)),
                fix: "Keep within the limit, or change it in the config.",
                location: over.source.as_ref(),
            });
        }
    }

    /// Adds all that the list has, new or not, since code scanning closes an alert that is left out.
    pub fn add_profile(&mut self, profile: &Profile) {
        let server = &profile.name;
        let flaws = clients::flaws(&profile.clients, |_| true);
        for (flaw, message) in flaws.iter().zip(clients::each(&flaws)) {
            let problem = flaw.problem;
            self.add(SarifResult {
                server,
                rule: &problem.rule,
                level: if problem.effect.is_grave() {
                    "warning"
                } else {
                    "note"
                },
                tool: problem.tool.as_deref(),
                path: &problem.path,
                message,
                fix: &problem.fix,
                location: problem.source.as_ref(),
            });
        }
        for finding in &profile.lint.issues {
            self.add(SarifResult {
                server,
                rule: &finding.rule_id,
                level: match finding.severity {
                    Level::Info => "note",
                    level => level.name(),
                },
                tool: finding.tool.as_deref(),
                path: &finding.path,
                message: mcp_cost_core::report::details::finding(finding),
                fix: &finding.fix,
                location: finding.location.as_ref(),
            });
        }
        for cut in &profile.suggestions {
            self.add(SarifResult {
                server,
                rule: &cut.kind,
                level: "note",
                tool: Some(&cut.tool),
                path: &cut.path,
                message: format!(
                    "This saves {} in {}. {}",
                    plural(cut.saved_tokens, "token"),
                    quoted(&cut.tool),
                    cut.message
                ),
                fix: &cut.message,
                location: cut.source.as_ref(),
            });
        }
    }

    fn add(&mut self, found: SarifResult) {
        let tool = found.tool.unwrap_or_default();
        let name = format!("{}/{tool}{}", found.server, within_tool(found.path));
        let mut place = json!({"logicalLocations": [{"fullyQualifiedName": name}]});
        let identity = sha256(&format!("{} {name}", found.rule));
        let mut fingerprints = json!({"mcpCost/v1": identity});
        if let Some(Location { file, line }) = found.location {
            // GitHub's upload step hashes that line itself, and warns of a hash that differs from its own.
            place["physicalLocation"] = json!({"artifactLocation": {"uri": path_in_url(file)}, "region": {"startLine": line}});
        } else if let Some(config) = self.config {
            // Without a line, GitHub's upload step adds no hash, so we supply one. Pointing at line
            // 1 instead would merge all of a rule's results into one alert.
            place["physicalLocation"] = json!({"artifactLocation": {"uri": path_in_url(config)}});
            fingerprints["primaryLocationLineHash"] = format!("{}:1", &identity[..16]).into();
        }
        self.rules
            .entry(found.rule.to_owned())
            .or_insert_with(|| found.fix.to_owned());
        self.results.push(json!({
            "ruleId": found.rule,
            "level": found.level,
            "message": text(&found.message),
            "locations": [place],
            "partialFingerprints": fingerprints,
        }));
    }

    pub fn text(mut self) -> String {
        self.results.truncate(MOST_RESULTS);
        let rule = |(id, fix): (&String, &String)| json!({"id": id, "shortDescription": {"text": id}, "fullDescription": text(fix), "help": text(fix)});
        let rules: Vec<_> = self.rules.iter().map(rule).collect();
        mcp_cost_core::render::json(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "mcp-cost", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{"executionSuccessful": self.failures.is_empty(), "toolExecutionNotifications": self.failures}],
                "results": self.results,
            }],
        }))
    }
}

/// In a message, square brackets make a link and braces a placeholder.
fn text(message: &str) -> Value {
    let plain = escape::line(message)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({"text": plain})
}

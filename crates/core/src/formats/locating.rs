//! Adds the lines of source code to a report or a profile.

use super::advice::{Finding, Suggestion};
use super::clients::ClientReport;
use super::profile::Profile;
use super::report::{Report, ServerReport};
use crate::diff::{self, Change};
use crate::gate::Rule;
use crate::list::capture::within_tool;
use crate::source_lines::{Location, Sources};
use crate::tasks::TaskChange;

/// Where a location is kept, with the tool and the pointer within it that it is for. The tool is
/// `None` for the instructions.
type Slot<'a> = (&'a mut Option<Location>, Option<&'a str>, &'a str);

fn fill<'a>(slots: Vec<Slot>, sources: impl FnOnce() -> &'a Sources) {
    if slots.is_empty() {
        return;
    }
    let sources = sources();
    for (location, tool, pointer) in slots {
        *location = match tool {
            Some(tool) => sources.locate(tool, pointer),
            None => sources.instructions.clone(),
        };
    }
}

fn advice_slots<'a>(
    suggestions: &'a mut [Suggestion],
    findings: &'a mut [Finding],
) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for cut in suggestions {
        slots.push((&mut cut.source, Some(&*cut.tool), within_tool(&cut.path)));
    }
    for finding in findings {
        let pointer = within_tool(&finding.path);
        slots.push((&mut finding.location, finding.tool.as_deref(), pointer));
    }
    slots
}

fn problem_slots(clients: &mut [ClientReport], with_old_ones: bool) -> Vec<Slot<'_>> {
    let mut slots = Vec::new();
    for problem in clients.iter_mut().flat_map(|client| &mut client.problems) {
        let has_a_place = problem.tool.is_some() || problem.path == "/instructions";
        if has_a_place && (with_old_ones || problem.is_new()) {
            let pointer = within_tool(&problem.path);
            slots.push((&mut problem.source, problem.tool.as_deref(), pointer));
        }
    }
    slots
}

impl ServerReport {
    /// `sources` is not called if the report has nothing to point at.
    pub fn located<'a>(mut self, sources: impl FnOnce() -> &'a Sources) -> Self {
        let mut slots = advice_slots(&mut self.suggestions, &mut self.findings);
        let breaks_a_limit = !self.violations.is_empty();
        slots.extend(problem_slots(&mut self.clients, breaks_a_limit));
        for row in &mut self.tool_changes {
            if row.change != Change::Removed {
                slots.push((&mut row.source, Some(&row.name), ""));
            }
        }
        for cause in &mut self.causes {
            // What was removed has no line, but the tool that lost it has.
            let pointer = if cause.change == Change::Removed {
                ""
            } else {
                &cause.path
            };
            match cause.tools.first() {
                Some(tool) => slots.push((&mut cause.source, Some(tool), pointer)),
                None if cause.path == diff::Cause::INSTRUCTIONS => {
                    slots.push((&mut cause.source, None, ""))
                }
                None => {}
            }
        }
        for change in self.breaking.iter_mut().chain(&mut self.may_break) {
            slots.push((&mut change.source, Some(&change.tool), &change.path));
        }
        for task in self.tasks.iter_mut().flat_map(|client| &mut client.results) {
            if task.change == Some(TaskChange::Lost) {
                slots.push((&mut task.source, Some(&task.tools[0]), "/description"));
            }
        }
        for over in &mut self.violations {
            if over.rule != Rule::Probes
                && let Some(tool) = &over.subject
            {
                slots.push((&mut over.source, Some(tool), ""));
            }
        }
        fill(slots, sources);
        self
    }

    /// Points each cause at the line of its edit. `places` has the index in `text_edits` of each.
    pub fn with_edits_at(mut self, places: Vec<(usize, Location)>) -> Self {
        for (index, place) in places {
            let edit = &self.text_edits[index];
            for cause in &mut self.causes {
                if cause.path == edit.path && cause.tools.first() == edit.tools.first() {
                    cause.source = Some(place.clone());
                }
            }
        }
        self
    }
}

impl Profile {
    pub fn located(mut self, sources: &Sources) -> Self {
        let mut slots = advice_slots(&mut self.suggestions, &mut self.lint.issues);
        slots.extend(problem_slots(&mut self.clients, true));
        for tool in &mut self.tools {
            slots.push((&mut tool.source, Some(&tool.name), ""));
        }
        fill(slots, || sources);
        self
    }
}

impl Report {
    pub fn locations(&self) -> Vec<&Location> {
        let mut all = Vec::new();
        for server in &self.servers {
            all.extend(server.suggestions.iter().map(|cut| &cut.source));
            all.extend(server.findings.iter().map(|finding| &finding.location));
            let problems = server.clients.iter().flat_map(|client| &client.problems);
            all.extend(problems.map(|problem| &problem.source));
            all.extend(server.causes.iter().map(|cause| &cause.source));
            let changes = server.breaking.iter().chain(&server.may_break);
            all.extend(changes.map(|change| &change.source));
            let tasks = server.tasks.iter().flat_map(|client| &client.results);
            all.extend(tasks.map(|task| &task.source));
            all.extend(server.violations.iter().map(|over| &over.source));
        }
        all.into_iter().flatten().collect()
    }
}

//! What the clients' searches make of the tasks. A miss is worded as evidence, and never as proof.

use super::locations;
use crate::clients::Client;
use crate::formats::report::ServerReport;
use crate::formats::tasks::{self, ClientTasks, Coverage, InClients, TaskResult};
use crate::gate::Rule;
use crate::render::document::{Block, list, paragraph};
use crate::render::screen::Point;
use crate::tasks::{Miss, TaskChange};
use crate::text::phrases::{capitalised, plural, quoted, series, thousands};

const NAMES_SHOWN: usize = 5;

/// The first lost tasks, and a count of the others.
pub fn points(clients: &[ClientTasks], fail_the_gate: bool) -> Vec<Point> {
    let lost = tasks::lost(clients);
    let Some(first) = lost.first() else {
        return Vec::new();
    };
    let task = first[0].1;
    let mut text = format!("{}. {}.", request(task), capitalised(&cause_of_loss(task)));
    if lost.len() > 1 {
        text += &format!(" {} below.", plural(lost.len() - 1, "more request"));
    }
    vec![Point::new("No longer served:", text).pinned_if(fail_the_gate)]
}

/// Each lost task, and the totals.
pub fn details(server: &ServerReport) -> Vec<Block> {
    let (clients, Some(coverage)) = (&server.tasks, &server.task_coverage) else {
        return Vec::new();
    };
    let mut blocks = Vec::from_iter(list(tasks::lost(clients).iter().map(loss)));
    if !blocks.is_empty() {
        let is_unchecked = super::violations::is_unchecked(server, Rule::FailOnTask);
        blocks.push(paragraph(format!(
            "That is evidence of harm, not proof: a model words its own query, and can search again.{}",
            if is_unchecked { " It is allowed, since `fail-on-task` is off." } else { "" }
        )));
    }
    let won = tasks::those_where(clients, |task| task.change == Some(TaskChange::Won));
    let wins = (!won.is_empty()).then(|| {
        let asks = won.iter().map(|task| quoted(&task[0].1.ask));
        format!("Newly found: {}.", series(asks, 3))
    });
    let has_baseline = clients.iter().any(|client| client.baseline_found.is_some());
    let tools = if has_baseline {
        "Changed tools"
    } else {
        "Tools"
    };
    let mut sentences = vec![totals(clients)];
    sentences.extend(wins);
    sentences.extend(gaps(coverage, tools, NAMES_SHOWN));
    blocks.push(paragraph(sentences.join(" ")));
    blocks
}

/// One lost task, with what became of it in each client.
pub fn loss(task: &InClients) -> String {
    let first = task[0].1;
    let mut outcomes: Vec<(String, Vec<Client>)> = Vec::new();
    for (client, result) in task {
        let outcome = cause_of_loss(result);
        match outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, clients)) => clients.push(*client),
            None => outcomes.push((outcome, vec![*client])),
        }
    }
    let mut text = format!(
        "{}{}.",
        request(first),
        locations::at(first.source.as_ref())
    );
    for (outcome, clients) in outcomes {
        let titles = clients
            .iter()
            .map(|client| client.search_title().to_owned());
        text += &format!(" In {}, {outcome}.", series(titles, usize::MAX));
    }
    text
}

fn request(task: &TaskResult) -> String {
    let tools = names(&task.tools);
    let one_of = if task.tools.len() > 1 { "one of " } else { "" };
    format!("{} needs {one_of}{tools}", quoted(&task.ask))
}

fn cause_of_loss(task: &TaskResult) -> String {
    let cause = match (task.miss, task.lost_words.len()) {
        (Some(Miss::NotListed), _) => "the tool is gone".to_owned(),
        (Some(Miss::NotLoaded), _) => "the client no longer loads the tool".to_owned(),
        _ if !task.lost_values.is_empty() => {
            return format!(
                "the tool no longer tells a model to pass {}",
                names(&task.lost_values)
            );
        }
        _ if task.baseline_rank == Some(0) => {
            "the tool is no longer loaded from the start".to_owned()
        }
        (_, 0) => "other tools now rank above it".to_owned(),
        _ => format!(
            "a search for {} no longer finds it",
            names(&task.lost_words)
        ),
    };
    // A client's own tool is nothing that the author could change.
    match task
        .replaced_by
        .as_ref()
        .filter(|rival| !rival.starts_with("builtin:"))
    {
        Some(rival) => format!("{cause}, and the search returns {} instead", quoted(rival)),
        None => cause,
    }
}

pub fn totals(clients: &[ClientTasks]) -> String {
    let Some(first) = clients.first() else {
        return "The tasks were not searched for, since none of `clients` has a ranked search."
            .to_owned();
    };
    let figures = clients.iter().map(|tasks| {
        let before = match tasks.baseline_found {
            Some(before) if before != tasks.found => format!(" (was {})", thousands(before as i64)),
            _ => String::new(),
        };
        format!(
            "{} in {}{before}",
            thousands(tasks.found as i64),
            tasks.client.search_title()
        )
    });
    let is_unchanged = first.baseline_found.is_some()
        && tasks::those_where(clients, |task| task.change.is_some()).is_empty();
    format!(
        "Of {}, the search returns the tool for {}{}.",
        plural(first.total, "task"),
        series(figures, usize::MAX),
        if is_unchanged { ", as before" } else { "" }
    )
}

fn gaps(coverage: &Coverage, tools: &str, shown: usize) -> Vec<String> {
    let mut sentences = Vec::new();
    if !coverage.without_task.is_empty() {
        sentences.push(format!(
            "{tools} that have no task: {}.",
            series(coverage.without_task.iter().map(|name| quoted(name)), shown)
        ));
    }
    if !coverage.unlisted.is_empty() {
        sentences.push(format!(
            "Tasks name {}, which the server does not list.",
            names(&coverage.unlisted)
        ));
    }
    if !coverage.renamed.is_empty() {
        let renames = coverage
            .renamed
            .iter()
            .map(|(old, new)| format!("{} to {}", quoted(old), quoted(new)));
        sentences.push(format!(
            "In the file of tasks, change {}.",
            series(renames, NAMES_SHOWN)
        ));
    }
    if coverage.skipped > 0 {
        sentences.push(format!(
            "Skipped, for lack of a tool or a request: {}.",
            plural(coverage.skipped, "case")
        ));
    }
    sentences
}

fn names(names: &[String]) -> String {
    series(names.iter().map(|name| quoted(name)), NAMES_SHOWN)
}

/// A profile's section, with what to change for each task that is not found.
pub fn misses(clients: &[ClientTasks], coverage: &Coverage) -> Vec<Block> {
    let mut sentences = vec![totals(clients)];
    sentences.extend(gaps(coverage, "Tools", usize::MAX));
    let mut blocks = vec![
        paragraph(sentences.join(" ")),
        paragraph(
            "Unless a task has `search`, its request stands in for the query that a model would write. So a miss is evidence, not proof, and a hit does not show that a model calls the tool.",
        ),
    ];
    let missed = tasks::those_where(clients, |task| {
        task.miss.is_some_and(|miss| miss != Miss::NotListed)
    });
    blocks.extend(list(missed.iter().map(|task| {
        let mut text = format!("{}.", request(task[0].1));
        for (client, result) in task {
            let advice = result.advice.as_deref().unwrap_or_default();
            text += &format!(" Not found in {}: {advice}", client.search_title());
        }
        text
    })));
    blocks
}

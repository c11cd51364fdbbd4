//! What a trial shows, for a reviewer who must decide whether to merge.

use itertools::Itertools;
use mcp_cost_core::clients::Client;
use mcp_cost_core::gate::Verdict;
use mcp_cost_core::render::document::{Block, led, list, omission, paragraph, table};
use mcp_cost_core::render::escape;
use mcp_cost_core::report;
use mcp_cost_core::text::phrases::{plural, quoted, series, signed, thousands};
use serde_json::json;

use super::json::{Figure, ServerTrial, TaskTally, TrialReport};
use super::plan::{Measure, Side, TrialVerdict};

const TASKS_SHOWN: usize = 20;

pub fn document(report: &TrialReport) -> Vec<Block> {
    let made: usize = report.servers.iter().map(|server| server.runs.len()).sum();
    let is_cut_short = made < report.planned_runs;
    let mut blocks = Vec::new();
    for server in &report.servers {
        blocks.push(heading(server, is_cut_short));
        if is_cut_short {
            blocks.push(led(
                "The trial was cut short.",
                format!(
                    "It made {} of {}.",
                    thousands(made as i64),
                    plural(report.planned_runs, "run")
                ),
            ));
        }
        blocks.extend(method(report, server).map(paragraph));
        blocks.extend(figures(server));
        blocks.extend(tasks(server));
        blocks.extend(notes(server).into_iter().map(paragraph));
        blocks.extend(searches(server));
    }
    blocks
}

fn is_worse(task: &TaskTally) -> bool {
    task.baseline_passed
        .is_some_and(|before| task.passed < before)
}

fn fails_alone(task: &TaskTally) -> bool {
    task.baseline_passed.is_none() && task.passed < task.runs
}

fn heading(server: &ServerTrial, is_cut_short: bool) -> Block {
    let all_passed = server.tasks.iter().all(|task| task.passed == task.runs);
    let (verdict, finding) = match server.verdict {
        TrialVerdict::Worse => (
            Verdict::Fail,
            "worse than the baseline, by more than chance explains",
        ),
        TrialVerdict::Better => (
            Verdict::Pass,
            "better than the baseline, by more than chance explains",
        ),
        TrialVerdict::WithinChance if all_passed => {
            (Verdict::Pass, "every run with today's list passed")
        }
        TrialVerdict::WithinChance => (
            Verdict::Pass,
            "any difference from the baseline is within chance",
        ),
        TrialVerdict::NotCompared if server.runs.is_empty() => {
            (Verdict::Pass, "no task is touched by a change")
        }
        TrialVerdict::NotCompared if all_passed => (Verdict::Pass, "every run passed"),
        TrialVerdict::NotCompared => (Verdict::Pass, "some runs did not pass"),
        TrialVerdict::Unknown => (Verdict::Error, "no result"),
    };
    let needs_a_look = is_cut_short
        || server
            .tasks
            .iter()
            .any(|task| is_worse(task) || fails_alone(task) || task.passed == 0)
        || server.runs.iter().any(|run| run.error.is_some());
    let finding = if needs_a_look && all_passed {
        finding.replace(" passed", " that counts passed")
    } else {
        finding.to_owned()
    };
    Block::Heading(
        format!("Trial of {}: {finding}", quoted(&server.name)),
        Some(report::heading::tone(verdict, needs_a_look)),
    )
}

fn method(report: &TrialReport, server: &ServerTrial) -> Option<String> {
    let client = Client::find(&report.client)
        .map_or(quoted(&report.client), |client| client.title().to_owned());
    let version = report
        .client_version
        .as_ref()
        .map(|version| format!(" {}", quoted(version)));
    let model = report
        .model
        .as_deref()
        .map_or("a model that it did not name".to_owned(), quoted);
    let answers = if report.live {
        "The real server answered the read-only calls, and a stand-in the others."
    } else {
        "A stand-in answered the calls."
    };
    let runs = plural(server.runs.len(), "run");
    (!server.runs.is_empty()).then(|| {
        format!(
            "{client}{} made {runs} with {model}. {answers}",
            version.unwrap_or_default()
        )
    })
}

fn figures(server: &ServerTrial) -> Option<Block> {
    let all_runs = server.figures.first()?.runs;
    let is_compared = server.chance.is_some();
    let counted = server
        .tasks
        .iter()
        .filter(|task| task.baseline_passed.is_some() == is_compared);
    let counted: Vec<_> = counted.collect();
    let always = |passed: fn(&TaskTally) -> Option<usize>| {
        let count = counted
            .iter()
            .filter(|task| passed(task) == Some(task.runs))
            .count();
        format!(
            "{} of {}",
            thousands(count as i64),
            thousands(counted.len() as i64)
        )
    };
    let mut rows = vec![[
        "Tasks that passed every run".to_owned(),
        if is_compared {
            always(|task| task.baseline_passed)
        } else {
            String::new()
        },
        always(|task| Some(task.passed)),
        String::new(),
        String::new(),
    ]];
    rows.extend(server.figures.iter().map(|figure| row(figure, all_runs)));
    if is_compared {
        table(["", ">Baseline", ">Today", ">Change", ""], rows)
    } else {
        table(
            ["", ">Today"],
            rows.into_iter().map(|[title, _, today, ..]| [title, today]),
        )
    }
}

fn row(figure: &Figure, all_runs: usize) -> [String; 5] {
    let mut title = match figure.measure {
        Measure::RunsPassed => "Runs that passed",
        Measure::Turns => "Turns",
        Measure::InputTokens => "Input tokens, cached or not",
        Measure::OutputTokens => "Output tokens",
        Measure::AnswerTokens => "Tokens in answers",
        Measure::Seconds => "Seconds",
    }
    .to_owned();
    if figure.runs < all_runs {
        title += &format!(" (in {})", plural(figure.runs, "run"));
    }
    let cell = |sum: i64| match figure.measure {
        Measure::RunsPassed => format!("{} of {}", thousands(sum), thousands(all_runs as i64)),
        _ => thousands(sum),
    };
    let current = figure.current.round() as i64;
    let baseline = figure.baseline.map(|sum| sum.round() as i64);
    let change = baseline.map(|baseline| current - baseline);
    let weight = match change {
        None | Some(0) => "",
        Some(_) if figure.is_beyond_chance => "beyond chance",
        Some(_) => "within chance",
    };
    [
        title,
        baseline.map(cell).unwrap_or_default(),
        cell(current),
        change.map(signed).unwrap_or_default(),
        weight.to_owned(),
    ]
}

fn tasks(server: &ServerTrial) -> Vec<Block> {
    let section = |title: &str, belongs: fn(&TaskTally) -> bool| {
        let lines: Vec<_> = server
            .tasks
            .iter()
            .filter(|task| belongs(task))
            .map(task_line)
            .collect();
        let shown = list(lines.iter().take(TASKS_SHOWN).cloned())?;
        let rest = omission(lines.len(), TASKS_SHOWN).map(paragraph);
        Some(
            [Block::Subheading(title.to_owned(), None), shown]
                .into_iter()
                .chain(rest),
        )
    };
    let alone = if server.has_baseline {
        "Tasks of new tools that failed"
    } else {
        "Tasks that failed"
    };
    let sections = [
        section("Tasks that got worse", is_worse),
        section(alone, fails_alone),
        section("Tasks that pass with neither list", |task| {
            task.passed == 0 && task.baseline_passed == Some(0)
        }),
    ];
    sections.into_iter().flatten().flatten().collect()
}

fn task_line(task: &TaskTally) -> String {
    let before = task.baseline_passed.filter(|before| *before != task.passed);
    let before = before.map(|before| format!(", where the baseline passed {before}"));
    let counts = task.failures.iter().counts();
    let failures = task
        .failures
        .iter()
        .unique()
        .map(|failure| format!("{failure} in {}", plural(counts[failure], "run")));
    let rerun = task.rerun.as_ref().map(|again| {
        format!(
            " Run again, it passed {} of {}, where the baseline passed {}.",
            again.passed,
            plural(again.runs, "run"),
            again.baseline_passed.unwrap_or(0)
        )
    });
    format!(
        "{} needs {}. It passed {} of {}{}. The model {}.{}",
        quoted(&task.ask),
        task.tools.iter().map(|tool| quoted(tool)).join(" or "),
        task.passed,
        plural(task.runs, "run"),
        before.unwrap_or_default(),
        series(failures, 3),
        rerun.unwrap_or_default()
    )
}

fn notes(server: &ServerTrial) -> Vec<String> {
    let mut notes = Vec::new();
    let is_in_doubt = |task: &TaskTally| is_worse(task) && task.rerun.is_none();
    if server.chance.is_some() && !server.could_show_harm && server.verdict != TrialVerdict::Worse {
        notes.push("These runs are too few to show harm, since even the loss of all would be within chance. Raise `--repeats`.".to_owned());
    } else if server.verdict == TrialVerdict::WithinChance && server.tasks.iter().any(is_in_doubt) {
        notes.push("Within chance does not mean harmless. To tell whether those tasks really got worse, raise `--repeats` and `--max-runs`.".to_owned());
    }
    let asks = |test: fn(&TaskTally) -> bool| {
        series(
            server
                .tasks
                .iter()
                .filter(|task| test(task))
                .map(|task| quoted(&task.ask)),
            3,
        )
    };
    let better = asks(|task| {
        task.baseline_passed
            .is_some_and(|before| task.passed > before)
    });
    if !better.is_empty() {
        notes.push(format!(
            "Passed more often than with the baseline: {better}."
        ));
    }
    let new = asks(|task| task.baseline_passed.is_none());
    if server.chance.is_some() && !new.is_empty() {
        notes.push(format!(
            "Not in the table, since the baseline lacks the tool: {new}."
        ));
    }
    notes.extend(client_errors(server));
    if server.unchanged_tasks > 0 {
        notes.push(format!("Not run, since neither the tool nor the search's hits changed: {}. `--all` runs every task.", plural(server.unchanged_tasks, "task")));
    }
    if !server.unlisted_tools.is_empty() {
        let tools = series(server.unlisted_tools.iter().map(|tool| quoted(tool)), 5);
        notes.push(format!(
            "Not run: the tasks for {tools}, which the server does not list."
        ));
    }
    if !server.has_baseline {
        notes.push(
            "There is no baseline to compare with. Give `--against` or `--baseline`.".to_owned(),
        );
    }
    notes
}

fn client_errors(server: &ServerTrial) -> Option<String> {
    let failed: Vec<_> = server
        .runs
        .iter()
        .filter(|run| run.error.is_some())
        .collect();
    let causes = failed
        .iter()
        .filter_map(|run| run.error.as_deref())
        .unique();
    let is_only_today = failed.len() > 1
        && failed.iter().all(|run| run.side == Side::Current)
        && server.runs.iter().any(|run| run.side == Side::Baseline);
    let suspicion = if is_only_today {
        " All of them had today's list, so check that `mcp-cost profile` shows no client problem."
    } else {
        ""
    };
    let others = if server.has_baseline {
        ", and neither does the other run of each pair"
    } else {
        ""
    };
    (!failed.is_empty()).then(|| {
        format!(
            "The client failed in {}. Such a run does not count{others}. The cause was {}.{suspicion}",
            plural(failed.len(), "run"),
            series(causes.map(quoted), 2)
        )
    })
}

/// As items of a file of tasks. JSON's texts and lists are YAML too.
fn searches(server: &ServerTrial) -> Option<Block> {
    let searched = server.tasks.iter().filter(|task| !task.searches.is_empty());
    let items = searched.map(|task| {
        let tool = match &task.tools[..] {
            [only] => json!(only),
            several => json!(several),
        };
        let [ask, tool, search] = [json!(task.ask), tool, json!(task.searches)]
            .map(|value| escape::json(&value.to_string()));
        format!("- ask: {ask}\n  tool: {tool}\n  search: {search}")
    });
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| {
        let how = paragraph("Copy each `search` into your file of tasks, and the gate will use the model's own words.");
        Block::Folded("What the model searched for".to_owned(), vec![how, Block::Snippet(items.join("\n"))])
    })
}

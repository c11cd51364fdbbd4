//! What a report says beside its verdict, and why there may be no verdict at all.

use super::Rule;
use crate::clients::Basis;
use crate::diff::ComparisonNote;
use crate::list::saved;
use crate::list::warning::ListWarning;
use crate::quality::hygiene::Hygiene;
use crate::tasks::NoListedTool;
use crate::text::phrases::{quoted, series, signed, thousands};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Warning {
    #[error(transparent)]
    List(ListWarning),
    #[error("The baseline {0}")]
    SavedBaseline(saved::Note),
    #[error("The saved list {} {}", quoted(.0), .1)]
    SavedMember(String, saved::Note),
    #[error(transparent)]
    Comparison(ComparisonNote),
    #[error("{} under `tool-budgets` matches no tool. Correct it or remove it.", quoted(.0))]
    UnmatchedToolBudget(String),
    #[error(
        "The list is smaller, but its hygiene score, which rates how the tools are named and described, fell from {} ({}) to {} ({}). Check that a model can still tell what each tool is for.",
        .before.score, .before.grade, .after.score, .after.grade
    )]
    QualityFell { before: Hygiene, after: Hygiene },
    #[error("The history has {}, but not this name. If the server was renamed, set `name` to the earlier one.", names(.0))]
    OnlyOtherNamesInHistory(Vec<String>),
    #[error(
        "No measurement is on record for an ancestor of this commit, as after a force-push or on an old branch. The newest one is used instead."
    )]
    NoAncestorInHistory,
    #[error("The baseline has no size for the answer to {}, so its growth is not judged in this run.", names(.0))]
    AnswersNotCompared(Vec<String>),
    #[error("The base's config could not be read, so an edit of the gate would not be shown. {0}")]
    BaseConfigUnread(String),
    #[error("A merge is under way, so the growth since `HEAD` is the other branch's.")]
    MergeUnderWay,
    #[error("To compare with an earlier measurement, give `--baseline FILE`.")]
    OutsideARepository,
    #[error(
        "There is no history here. To see what your changes do, give {} or `--baseline FILE`. If the action has published, run {} to get its history.",
        quoted(&format!("--against {}", .default_branch)),
        quoted(&format!("git fetch origin {0}:refs/remotes/origin/{0}", .branch))
    )]
    HistoryNotFetched {
        branch: String,
        default_branch: String,
    },
    #[error("{} does not have this server, so there is nothing to compare it with.", quoted(.0))]
    ServerIsNewerThan(String),
    #[error(
        "The baseline is older than this pull request's base. If the growth is not from here, the base's own run may still be under way, or may never have started, as after a merge made with `GITHUB_TOKEN`. Start the workflow on the base branch by hand, and then run this job again. With `against` set to the base branch, the base itself is measured."
    )]
    BaselineOlderThanBase,
    #[error("Another job seems to measure a different server under the name {}, so the two share one history. Give each job its own `name`.", quoted(.0))]
    NameIsShared(String),
    #[error(
        "The config has `accept: true`, which waives all growth in every run. Remove it, and accept one change at a time with the label or a manual run."
    )]
    AcceptIsInTheConfig,
    #[error("The history starts here, because there is no branch {} yet.", quoted(.0))]
    NoDataBranch(String),
    #[error("The history so far is of the branch {}, so the trend starts again here.", quoted(.0))]
    TrendStartsAgain(String),
    #[error("The repository has no label {} yet. Create it under Issues, Labels, or with {}.", quoted(.0), quoted(&format!("gh label create '{}'", .0)))]
    LabelDoesNotExist(String),
    #[error("The label on pull request {pull_request} covers only what that pull request changed.")]
    LabelCoversLess { pull_request: u64 },
    #[error("The baseline should be the measurement at {}, but {} is gone, so an older one is used. Restore the file from the data branch's earlier commits.", .commit.chars().take(7).collect::<String>(), quoted(.path))]
    BaselineCaptureIsGone { commit: String, path: String },
    #[error(
        "The whole tool list grew past its limit, but what a model is sent changed by only {}. Set `basis: model` to gate on that.",
        signed(*.model_delta)
    )]
    GrewOnlyOnTheWire { model_delta: i64 },
    #[error(
        "The baseline has no figures for the `{}` view, so growth is judged on the `wire` view. Save it again with `--output`.",
        .0.name()
    )]
    StackBaselineLacksView(Basis),
    #[error("Only one side records the instructions of {}, so they are left out of the change.", names(.0))]
    StackInstructionsLeftOut(Vec<String>),
    #[error("{} was given `dummy` for a variable that has no value here, so its list may differ from yours.", quoted(.0))]
    GivenADummy(String),
    #[error(
        "`{0}` is not used for a stack, whose servers are started as their client's config says."
    )]
    UnusedByStack(&'static str),
    #[error(
        "The list has over 2,000 tools or 2 MiB, so what clients make of it was not checked. Set `fail-on-client`, or run `mcp-cost profile`, to check that."
    )]
    TooLargeForClients,
    #[error("`{setting}` now leaves room for {} more. To keep this saving, run `mcp-cost tighten`.", thousands(*.slack))]
    BudgetHasSlack { setting: &'static str, slack: i64 },
}

/// Why a list that was measured has no verdict. Each of these is an error, and never a pass.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CannotJudge {
    #[error(
        "`{}` cannot be judged, since the saved list does not record what it needs. Measure the server itself, or remove the setting.",
        .0.setting()
    )]
    NotRecorded(Rule),
    #[error("The baseline cannot be read, so nothing was judged. {0}")]
    UnreadableBaseline(String),
    #[error(
        "`fail-on-breaking` cannot be judged: the tools of {} changed, and the baseline does not hold its list. Save the baseline again with `--output`, or remove the setting.",
        quoted(.0)
    )]
    StackBaselineLacksList(String),
    #[error(transparent)]
    Tasks(NoListedTool),
}

fn names(names: &[String]) -> String {
    series(names.iter().map(|name| quoted(name)), 5)
}

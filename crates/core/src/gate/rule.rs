//! The limits that can be broken, and what a report says of each.

use strum::IntoEnumIterator;

use super::Budget;
use super::remedy::{Broken, RemedyWording, Title};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Rule {
    Budget(Budget),
    /// One tool's exception to [`Budget::ToolTokens`].
    ToolBudgets,
    Probes,
    /// A probe's own `threshold-percent`.
    AnswerGrowth,
    ThresholdPercent,
    ThresholdAbsolute,
    /// No setting turns it off.
    Damage,
    FailOnBreaking,
    FailOnTask,
    FailOnLint,
    FailOnClient,
    /// The default when `fail-on-client` is not set: fail only if a client newly loses a tool or
    /// the server.
    LossInClient,
    MinGrade,
    AllowEmpty,
}

pub struct RuleDefinition {
    /// The setting that gives the limit, if one does. Reports publish a rule under this name.
    pub setting: &'static str,
    /// The setting is `true` or `false`, and `Limits::is_on` says which.
    pub is_a_switch: bool,
    pub title: Title,
    pub remedy: Remedy,
}

pub enum Remedy {
    Step(RemedyWording),
    /// The label or `accept` lets it through. The report gives one remedy for all such rules.
    Acceptance,
}

impl Rule {
    pub fn definition(self) -> RuleDefinition {
        match self {
            Self::Budget(budget) => {
                let budget = budget.definition();
                RuleDefinition {
                    setting: budget.setting,
                    is_a_switch: false,
                    title: budget.title,
                    remedy: Remedy::Step(budget.step),
                }
            }
            Self::ToolBudgets => RuleDefinition {
                setting: "tool-budgets",
                ..self.general().definition()
            },
            Self::Probes => RuleDefinition {
                setting: "probes",
                is_a_switch: false,
                title: |probe| format!("Answer to {probe}"),
                remedy: Remedy::Step(|Broken { names, .. }| {
                    format!("shrink the answer to {names} or raise its budget under `probes`")
                }),
            },
            Self::AnswerGrowth => RuleDefinition {
                setting: "probes.threshold-percent",
                is_a_switch: false,
                title: |probe| format!("Growth of the answer to {probe}"),
                remedy: Remedy::Acceptance,
            },
            Self::ThresholdPercent => RuleDefinition {
                setting: "threshold-percent",
                is_a_switch: false,
                title: |_| "Growth".to_owned(),
                remedy: Remedy::Acceptance,
            },
            Self::ThresholdAbsolute => RuleDefinition {
                setting: "threshold-absolute",
                ..Self::ThresholdPercent.definition()
            },
            Self::Damage => RuleDefinition {
                setting: "damage",
                is_a_switch: false,
                title: |_| "Signs of damage".to_owned(),
                remedy: Remedy::Acceptance,
            },
            Self::FailOnBreaking => RuleDefinition {
                setting: "fail-on-breaking",
                is_a_switch: true,
                title: |_| "Breaking changes".to_owned(),
                remedy: Remedy::Acceptance,
            },
            Self::FailOnTask => RuleDefinition {
                setting: "fail-on-task",
                is_a_switch: true,
                title: |_| "Lost tasks".to_owned(),
                remedy: Remedy::Acceptance,
            },
            Self::FailOnLint => RuleDefinition {
                setting: "fail-on-lint",
                is_a_switch: false,
                title: |_| "Lint findings".to_owned(),
                remedy: Remedy::Step(|_| {
                    "fix the lint findings below or list them under `ignore`".to_owned()
                }),
            },
            Self::FailOnClient => RuleDefinition {
                setting: "fail-on-client",
                is_a_switch: true,
                title: |_| "Client problems".to_owned(),
                remedy: Remedy::Step(|_| {
                    "fix the problems in clients, list them under `ignore`, or set `clients` to those that you support".to_owned()
                }),
            },
            Self::LossInClient => RuleDefinition {
                setting: "loss-in-client",
                is_a_switch: true,
                title: |_| "New losses in clients".to_owned(),
                remedy: Remedy::Acceptance,
            },
            Self::MinGrade => RuleDefinition {
                setting: "min-grade",
                is_a_switch: false,
                title: |_| "Hygiene score".to_owned(),
                remedy: Remedy::Step(raise_the_grade),
            },
            Self::AllowEmpty => RuleDefinition {
                setting: "allow-empty",
                is_a_switch: true,
                title: |_| "Number of tools".to_owned(),
                remedy: Remedy::Step(find_the_tools),
            },
        }
    }

    pub fn setting(self) -> &'static str {
        self.definition().setting
    }

    pub fn switches() -> impl Iterator<Item = Self> {
        Self::iter().filter(|rule| rule.definition().is_a_switch)
    }

    pub fn from_setting(name: &str) -> Option<Self> {
        let mut rules = Budget::iter().map(Self::Budget).chain(Self::iter());
        rules.find(|rule| rule.setting() == name)
    }

    /// Maps a `tool-budgets` exception to the per-tool budget that it overrides. Other rules stay
    /// as they are.
    pub fn general(self) -> Self {
        if self == Self::ToolBudgets {
            Self::Budget(Budget::ToolTokens)
        } else {
            self
        }
    }

    pub fn is_tool_budget(self) -> bool {
        self.general() == Self::Budget(Budget::ToolTokens)
    }

    pub fn is_growth(self) -> bool {
        matches!(self, Self::ThresholdPercent | Self::ThresholdAbsolute)
    }

    /// Whether a token that is cut from any tool counts towards it.
    pub fn counts_all_tools(self) -> bool {
        self.is_growth() || matches!(self, Self::Budget(Budget::Tokens | Budget::TotalTokens))
    }

    /// Whether shorter tool definitions can satisfy it.
    pub fn is_met_by_cutting(self) -> bool {
        match self.general() {
            Self::Budget(budget) => ![Budget::Tools, Budget::InstructionTokens].contains(&budget),
            rule => rule.is_growth(),
        }
    }

    /// Whether the label or `accept` lets it through.
    pub fn is_waivable(self) -> bool {
        matches!(self.definition().remedy, Remedy::Acceptance)
    }
}

fn raise_the_grade(broken: &Broken) -> String {
    if broken.names_weak_tools {
        "improve the tools below, which score lowest, or lower `min-grade`".to_owned()
    } else {
        "make the tools easier to tell apart (`mcp-cost profile --all` shows the scores) or lower `min-grade`".to_owned()
    }
}

fn find_the_tools(Broken { empty_servers, .. }: &Broken) -> String {
    format!("find out why the {empty_servers}, or set `allow-empty` if it should have none")
}

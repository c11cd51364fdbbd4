//! What is known of the harm that a kind of cut would do by removing words.

use super::Suggestion;
use crate::json::Json;
use crate::tasks::{EffectOnTasks, TaskReview};
use crate::text::phrases::plural;

#[derive(Clone, Debug, PartialEq)]
pub enum CutEvidence {
    NoTasks,
    /// The cut changes no tool's top-level description, which is the only one that a search reads.
    NotSearched,
    Searched {
        effect: EffectOnTasks,
        /// Among the tools whose description it changes.
        tools_without_task: usize,
        also_cuts_unsearched_text: bool,
    },
}

impl CutEvidence {
    /// `None` if the cuts remove no words and lose no task.
    pub(super) fn gather(
        cuts: &[&Suggestion],
        tools: &[Json],
        tasks: Option<&TaskReview>,
    ) -> Option<Self> {
        let worded = cuts.iter().copied().filter(|cut| cut.removes_words);
        let (searched, unsearched): (Vec<_>, Vec<_>) =
            worded.partition(|cut| cut.cut.subject == "/description");
        let tasks = tasks.filter(|tasks| !tasks.clients.is_empty());
        let effect_on = |tasks: &TaskReview| {
            let mut edited = tools.to_vec();
            for suggestion in cuts {
                suggestion.cut.apply(&mut edited[suggestion.tool_index], "");
            }
            tasks.effect_of(&edited)
        };
        if searched.is_empty() {
            // No search reads a schema, but a task may need a value that is stated there.
            let with_arguments = tasks.filter(|tasks| {
                !cuts[0].safe && tasks.tasks.iter().any(|task| !task.arguments.is_empty())
            });
            return match with_arguments
                .map(effect_on)
                .filter(|effect| !effect.lost.is_empty())
            {
                Some(effect) => Some(Self::Searched {
                    effect,
                    tools_without_task: 0,
                    also_cuts_unsearched_text: false,
                }),
                None => (!unsearched.is_empty()).then_some(Self::NotSearched),
            };
        }
        let Some(tasks) = tasks else {
            return Some(Self::NoTasks);
        };
        let with_a_task = tasks.tools_with_a_task();
        Some(Self::Searched {
            effect: effect_on(tasks),
            tools_without_task: searched
                .iter()
                .filter(|cut| !with_a_task.contains(cut.tool.as_str()))
                .count(),
            also_cuts_unsearched_text: !unsearched.is_empty(),
        })
    }
}

impl std::fmt::Display for CutEvidence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::NoTasks => formatter.write_str("It is unchecked: without `tasks`, nothing shows whether a search still finds these tools."),
            Self::NotSearched => formatter.write_str("It is unchecked: no search reads this text. Only `mcp-cost trial` can show whether a model needs it."),
            Self::Searched { effect, tools_without_task, also_cuts_unsearched_text } => {
                write!(formatter, "It {effect}.")?;
                if *tools_without_task > 0 {
                    write!(formatter, " It is unchecked in {} with no task.", plural(*tools_without_task, "tool"))?;
                }
                if *also_cuts_unsearched_text {
                    formatter.write_str(" No search reads the text that it cuts from parameters.")?;
                }
                Ok(())
            }
        }
    }
}

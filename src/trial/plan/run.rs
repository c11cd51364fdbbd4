//! What came of giving one task to an agent.

use itertools::Itertools;
use mcp_cost_core::text::phrases::{quoted, series};
use serde::{Deserialize, Serialize};

use super::Slot;
use crate::trial::clients::Transcript;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RunOutcome {
    Passed,
    WrongTool,
    BadArguments,
    NoCall,
    /// It says nothing about the list.
    ClientError,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub slot: Slot,
    pub calls: Vec<RunCall>,
    /// Its `failure` is set for any run that is a client's error.
    pub transcript: Transcript,
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunCall {
    /// As the run's side lists it.
    pub tool: String,
    pub is_right_tool: bool,
    /// What is wrong with its arguments.
    pub problem: Option<String>,
    /// `None` if no answer was given.
    pub answer_tokens: Option<i64>,
}

impl Run {
    pub fn outcome(&self) -> RunOutcome {
        let right_calls = || self.calls.iter().filter(|call| call.is_right_tool);
        if self.transcript.failure.is_some() {
            RunOutcome::ClientError
        } else if right_calls().any(|call| call.problem.is_none()) {
            RunOutcome::Passed
        } else if right_calls().next().is_some() {
            RunOutcome::BadArguments
        } else if self.calls.is_empty() {
            RunOutcome::NoCall
        } else {
            RunOutcome::WrongTool
        }
    }

    /// What the model did instead of the right call, as a verb phrase such as "made no call".
    pub fn shortcoming(&self) -> Option<String> {
        let right_call = self.calls.iter().rfind(|call| call.is_right_tool);
        match self.outcome() {
            RunOutcome::Passed | RunOutcome::ClientError => None,
            RunOutcome::NoCall => Some("made no call".to_owned()),
            RunOutcome::BadArguments => Some(format!(
                "gave bad arguments ({})",
                right_call?.problem.as_ref()?
            )),
            RunOutcome::WrongTool => {
                let tools = self.calls.iter().map(|call| quoted(&call.tool)).unique();
                Some(format!("called {} instead", series(tools, 3)))
            }
        }
    }
}

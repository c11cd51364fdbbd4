//! Passing an agent's calls on to the real server.

use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::{is_read_only, tool_name};
use mcp_cost_core::list::observation::Failure;
use serde_json::Value;
use tokio::sync::{Mutex, mpsc, oneshot};

use super::probe::{self, Call, Probe};
use super::session::{Session, Transport};

pub struct LiveCall {
    pub tool: String,
    pub arguments: Value,
    /// It gets the result, or why there is none. It is dropped if the call is not made.
    pub answer: oneshot::Sender<Result<Json, String>>,
}

pub type LiveCalls = Mutex<mpsc::UnboundedReceiver<LiveCall>>;

pub(super) async fn pass_on<T: Transport>(
    session: &mut Session<'_, T>,
    calls: &LiveCalls,
    tools: &[Json],
) -> Result<(), Failure> {
    while let Some(call) = calls.lock().await.recv().await {
        // The agent may have been shown an older list, so this very server must say that the tool only reads.
        let tool = tools.iter().find(|tool| tool_name(tool) == call.tool);
        if tool.is_some_and(is_read_only) {
            let probe = Probe {
                name: call.tool.clone(),
                call: Call::Tool,
                target: call.tool,
                arguments: call.arguments,
                unlocks: false,
                may_fail: true,
                from: None,
            };
            let reply = probe::ask(session, &probe, tool).await?;
            let _ = call
                .answer
                .send(reply.map_err(|refusal| format!("The call {}.", refusal.text)));
        }
    }
    Ok(())
}

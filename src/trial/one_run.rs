//! One run: the agent's process, our stand-in beside it, and with `--live` the real server.

use std::cell::RefCell;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use mcp_cost_core::error::RunError;
use mcp_cost_core::json::Json;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_core::text::phrases::shorten;
use mcp_cost_io::mcp::{LiveCall, Target};
use mcp_cost_io::{mcp, platform, private};
use tokio::sync::{mpsc, oneshot};

use super::agent::Agent;
use super::clients::{MOST_TURNS, RunSetup, Transcript, server_name};
use super::plan::{Plan, Run, Side, Slot, StandIn};
use super::process;
use super::process::AgentProcess;
use crate::settings::{BaselineSource, Server, Source};

/// A run may take this many times `timeout`.
const TIMEOUTS_IN_A_RUN: u32 = 3;
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_CAUSE: usize = 240;

enum End {
    Exited(ExitStatus),
    /// We stopped a model that went on and on.
    Stopped,
    TimedOut(Duration),
    Flooded,
}

pub fn no_folder(error: std::io::Error) -> RunError {
    RunError::new(format!(
        "The trial's temporary files cannot be made: {error}. Set `TMPDIR` to a short path that can be written to."
    ))
}

/// Every run has the same path within `parent`, since some clients keep a record of each folder that they ran in.
pub async fn make(
    agent: &mut Agent,
    server: &Server,
    plan: &Plan<'_>,
    slot: Slot,
    is_live: bool,
    parent: &Path,
) -> Result<Run, RunError> {
    let folder = parent.join("run");
    if folder.exists() {
        platform::remove_folder(&folder).map_err(no_folder)?;
    }
    private::create_folder(&folder).map_err(no_folder)?;
    let socket = folder.join("socket");
    let listener = platform::LocalListener::bind(&socket).map_err(no_folder)?;
    let own_path = std::env::current_exe().map_err(|error| {
        RunError::new(format!("mcp-cost cannot find its own program: {error}."))
    })?;
    let name = server_name(plan.name);
    let setup = RunSetup {
        server: &name,
        command: &own_path.to_string_lossy(),
        arguments: &["stand-in".to_owned(), socket.to_string_lossy().into_owned()],
        model: agent.chosen_model(),
        ask: &plan.tasks[slot.task].ask,
        folder: &folder.to_string_lossy(),
        login: agent.login(),
    };
    let (start, input) = agent.start(&setup);
    let stand_in = RefCell::new(StandIn::new(plan, slot, agent.client()));
    let started = Instant::now();
    let mut process = AgentProcess::start(agent.command(), &start, &input, &folder)
        .map_err(|error| RunError::new(format!("{} cannot be started: {error}.", agent.title())))?;
    let (to_the_server, calls) = mpsc::unbounded_channel();
    let live = async {
        match real_server(server, slot.side).filter(|_| is_live) {
            Some(target) => mcp::serve_calls(target, calls).await,
            None => {
                drop(calls);
                Ok(())
            }
        }
    };
    let watched = async {
        // The real server is ended when this is dropped.
        let to_the_server = to_the_server;
        let limit = server.launch().timeout * TIMEOUTS_IN_A_RUN;
        let end = tokio::select! {
            end = watch(&mut process, agent, &stand_in, limit) => end,
            () = AgentProcess::floods(&folder) => End::Flooded,
            never = process::serve(listener, async |message| answer(&message, &stand_in, &to_the_server).await) => match never {},
        };
        if matches!(end, End::Flooded) {
            process.kill();
        }
        (end, started.elapsed())
    };
    let (live, (end, took)) = tokio::join!(live, watched);
    let mut stand_in = stand_in.into_inner();
    let output = process.output();
    let mut transcript = agent.read(&output);
    let failure = match live {
        Err(failure) => Some(format!("The real server failed. {failure}")),
        Ok(()) => failure(&end, &transcript, &output[1], stand_in.exchange.has_listed),
    };
    transcript.failure =
        failure.map(|cause| shorten(&agent.secrets.scrub_log(&cause), LONGEST_CAUSE));
    match agent.client() {
        Some(client) => stand_in.add_refused(&transcript.attempts, client, &name),
        None if stand_in.exchange.client.is_some() => {
            agent.own_name = stand_in.exchange.client;
            agent.version = stand_in.exchange.client_version;
        }
        None => {}
    }
    Ok(Run {
        slot,
        calls: stand_in.calls,
        transcript,
        seconds: took.as_secs_f64(),
    })
}

/// A baseline that has no live server of its own sends its calls to today's server.
fn real_server(server: &Server, side: Side) -> Option<&Target> {
    match (side, &server.baseline, &server.source) {
        (Side::Baseline, Some(BaselineSource::List(Source::Live(target), _)), _)
        | (_, _, Source::Live(target)) => Some(target),
        _ => None,
    }
}

async fn watch(
    process: &mut AgentProcess<'_>,
    agent: &Agent,
    stand_in: &RefCell<StandIn<'_>>,
    limit: Duration,
) -> End {
    let started = Instant::now();
    let end = loop {
        if let Some(status) = process.end_within(LOOK_INTERVAL).await {
            return End::Exited(status);
        }
        if stand_in.borrow().has_reached_call_limit()
            || agent.read(&process.output()).turns > Some(MOST_TURNS)
        {
            break End::Stopped;
        }
        if started.elapsed() > limit {
            break End::TimedOut(limit);
        }
    };
    process.stop().await;
    end
}

async fn answer(
    message: &Json,
    stand_in: &RefCell<StandIn<'_>>,
    to_the_server: &mpsc::UnboundedSender<LiveCall>,
) -> Option<String> {
    let mut reply = stand_in.borrow_mut().reply_to(message)?;
    if let Some((tool, arguments)) = reply.harmless_call.take() {
        let (answer, answered) = oneshot::channel();
        // Without a real server nobody takes the call, and our own answer stays.
        let _ = to_the_server.send(LiveCall {
            tool,
            arguments,
            answer,
        });
        if let Ok(real) = answered.await {
            reply.replace(real);
        }
    }
    Some(stand_in.borrow_mut().send(reply))
}

/// Why the run says nothing about the list, if it does not.
fn failure(end: &End, transcript: &Transcript, log: &str, has_listed: bool) -> Option<String> {
    let own = match end {
        End::Stopped => None,
        End::TimedOut(limit) => Some(format!(
            "It did not finish within {}, which is three times the timeout",
            humantime::format_duration(*limit)
        )),
        End::Flooded => Some(format!("Its output {}", Exceeded::Bytes)),
        End::Exited(_) if transcript.failure.is_some() => transcript.failure.clone(),
        End::Exited(status) if status.success() || transcript.ran_out_of_turns => None,
        End::Exited(status) => {
            let last_words = log.lines().rfind(|line| !line.trim().is_empty());
            let last_words = last_words
                .map(|line| format!(": {line}"))
                .unwrap_or_default();
            Some(format!(
                "It {}{last_words}",
                platform::describe_exit(*status)
            ))
        }
    };
    own.or_else(|| (!has_listed).then(|| "It never asked for the server's tools".to_owned()))
}

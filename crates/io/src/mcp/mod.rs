//! A client that lists an MCP server's tools, over stdio, Streamable HTTP or HTTP+SSE.
//!
//! It is our own because an SDK's typed structs drop and reorder keys, which changes the count.

mod detect_transport;
mod endpoint;
mod launches;
mod listing;
mod live;
mod opening;
mod packages;
mod paging;
mod probe;
mod process;
mod session;
mod sse;
mod stdio;
mod streamable;

use std::time::Duration;

pub use detect_transport::{FirstSign, first_sign};
use endpoint::Endpoint;
pub use launches::{observe, serve_calls};
pub use listing::USUAL_SETTLE;
use listing::{LaunchPlan, LaunchResult};
pub use live::LiveCall;
use mcp_cost_core::clients::ClientSet;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tokens::count_long_text;
pub use opening::asks_for_credentials;
pub use probe::{Call, Probe};
use process::Process;
pub use process::{Container, Invocation, needs_the_older_python_sdk};
use session::{Refusal, Session, Transport};
use streamable::Streamable;
use tokio::time::Instant;
use url::Url;

use crate::console;

pub struct Target {
    pub connection: Connection,
    pub options: Options,
}

pub enum Connection {
    Stdio(Invocation),
    /// With a launch, the server is started first.
    Http {
        url: Url,
        launch: Option<Invocation>,
    },
}

pub struct Options {
    /// For each launch's whole list, and for each probe.
    pub timeout: Duration,
    pub protocol: Protocol,
    pub launches: i64,
    /// How long to listen for late tools; with `None`, the server's capabilities decide.
    pub settle: Option<Duration>,
    pub headers: Vec<(String, String)>,
    /// Refuse a URL that leads to a private address.
    pub public_only: bool,
    pub client_name: String,
    pub client_capabilities: serde_json::Value,
    pub probes: Vec<Probe>,
    /// The clients that the probes' answers are sized for.
    pub clients: ClientSet,
    pub secrets: Secrets,
    /// We run in the action's container, where the runner's programs and ports are out of reach.
    pub in_container: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Auto,
    Legacy,
    Modern,
}

async fn launch(target: &Target, plan: LaunchPlan<'_>) -> Result<LaunchResult, Failure> {
    let options = &target.options;
    let deadline = Instant::now() + options.timeout;
    match &target.connection {
        Connection::Stdio(launch) => {
            let transport = stdio::Stdio::start(launch, options)?;
            attempt(transport, options, plan, deadline)
                .await?
                .map_err(|refusals| opening::failure(&refusals, None))
        }
        Connection::Http { url, launch: None } => {
            over_http(&Endpoint::new(url, options).await?, options, plan, deadline).await
        }
        Connection::Http {
            url,
            launch: Some(launch),
        } => {
            let endpoint = Endpoint::new(url, options).await?;
            // A later launch may meet what the first one left running in the background.
            if plan.first && endpoint.answers().await {
                let message = format!(
                    "{} answers before `command` has started, so another program has that port. End it, choose another port, or leave out `command` to measure that program.",
                    endpoint.shown()
                );
                return Err(Failure::new(ErrorKind::Unreachable, message));
            }
            let mut process = Process::start(launch, Some(url), options)?;
            let listed = match process.until_it_serves(&endpoint, deadline, options).await {
                Ok(()) => over_http(&endpoint, options, plan, deadline).await,
                Err(failure) => Err(failure),
            };
            let resolved = plan.first.then(|| process.resolved());
            let stderr = process.stop(&options.secrets).await;
            let mut listing = listed.map_err(|failure| Failure { stderr, ..failure })?;
            listing.facts.resolved = resolved.unwrap_or_default();
            Ok(listing)
        }
    }
}

async fn over_http(
    endpoint: &Endpoint,
    options: &Options,
    plan: LaunchPlan<'_>,
    deadline: Instant,
) -> Result<LaunchResult, Failure> {
    log::debug!("connect to {}", endpoint.shown());
    let streamable = || attempt(Streamable::new(endpoint), options, plan, deadline);
    let outcome = match streamable().await {
        // The specification has a client start over when its session has expired.
        Err(failure) if failure.kind == ErrorKind::Session => streamable().await,
        outcome => outcome,
    };
    let mut refusals = match outcome? {
        Ok(listing) => return Ok(listing),
        Err(refusals) => refusals,
    };
    if options.protocol != Protocol::Modern {
        match sse::Sse::connect(endpoint, deadline).await? {
            Ok(transport) => match attempt(transport, options, plan, deadline).await? {
                Ok(listing) => return Ok(listing),
                Err(more) => refusals.extend(more),
            },
            Err(refusal) => refusals.push(("GET", refusal)),
        }
    }
    Err(opening::failure(&refusals, Some(endpoint)))
}

/// Each way of opening that was tried, and the server's answer to it.
type Refusals = Vec<(&'static str, Refusal)>;

/// One connection, from its opening to its end. The inner error means that it never opened.
async fn attempt(
    transport: impl Transport,
    options: &Options,
    plan: LaunchPlan<'_>,
    deadline: Instant,
) -> Result<Result<LaunchResult, Refusals>, Failure> {
    let mut session = Session::new(transport, options, deadline);
    let outcome = match opening::open(&mut session, plan.discover_wait).await {
        Ok(Ok(handshake)) => listing::list(&mut session, handshake, plan).await.map(Ok),
        Ok(Err(refusals)) => Ok(Err(refusals)),
        Err(failure) => Err(failure),
    };
    let resolved = plan.first.then(|| session.transport.resolved());
    // Token counts are cached, so do most of the counting while the server shuts down.
    let count_meanwhile = async {
        if let Ok(Ok(listing)) = &outcome {
            count_long_text(listing.capture.canonical());
        }
    };
    let (closing, ()) = tokio::join!(biased; session.transport.close(), count_meanwhile);
    // Like stderr, a stray line may hold a secret that we do not know of, so it goes to the log alone.
    if plan.first
        && let Some(line) = &closing.noise
    {
        console::note(&format!("The server wrote to stdout: {line}"));
    }
    let warning = closing.noise.as_ref().map(|_| ListWarning::NoiseOnStdout);
    match outcome {
        Ok(Ok(mut listing)) => {
            listing.changed_late = closing.messages.iter().any(session::announces_new_tools);
            listing.facts.warnings.extend(warning);
            listing.facts.resolved = resolved.unwrap_or_default();
            Ok(Ok(listing))
        }
        Ok(Err(refusals)) if closing.stderr.is_empty() => Ok(Err(refusals)),
        Ok(Err(refusals)) => Err(Failure {
            stderr: closing.stderr,
            ..opening::failure(&refusals, None)
        }),
        Err(mut failure) => {
            if failure.kind == ErrorKind::Timeout && closing.stderr.contains("Ok to proceed?") {
                failure.message +=
                    " `npx` is waiting for consent to install; give it the flag `-y`.";
            }
            if let Some(warning) = warning {
                failure.message += &format!(" {warning}");
            }
            failure.stderr = closing.stderr;
            Err(failure)
        }
    }
}

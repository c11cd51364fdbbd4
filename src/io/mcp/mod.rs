//! A client that lists an MCP server's tools, over stdio, Streamable HTTP or HTTP+SSE.
//!
//! It is our own because an SDK's typed structs drop and reorder keys, which changes the count.

mod endpoint;
mod first_signs;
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

use tokio::time::Instant;
use url::Url;

pub use first_signs::{FirstSign, first_sign};
pub use live::{LiveCall, serve_calls};
pub use opening::asks_for_credentials;
pub use probe::{Call, Probe};
pub use process::{Container, Invocation};

use crate::base::secrets::Secrets;
use crate::clients::ClientSet;
use crate::io::console;
use crate::list::capture::Capture;
use crate::list::count::{Counted, tokens};
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::warning::ListWarning;
use endpoint::Endpoint;
use listing::{LaunchPlan, Listing};
use process::Process;
use session::{LEGACY_VERSION, MODERN_VERSION, Refusal, Session, Transport};
use streamable::Streamable;

/// How long to listen for late tools once a server has shown that it has some.
const PATIENT_SETTLE: Duration = Duration::from_millis(1000);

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
    /// How long to listen for late tools; `None` lets the server's behaviour decide.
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

/// What the launches after the first one need to know of it.
pub struct LaterLaunches {
    plan: LaunchPlan<'static>,
    first_took: Duration,
}

/// Lists the server once for each launch, and keeps the largest list.
pub async fn observe(target: &Target) -> Result<Observation, Failure> {
    let (first, later) = first_launch(target).await?;
    confirm(target, first, later).await
}

pub async fn first_launch(target: &Target) -> Result<(Observation, LaterLaunches), Failure> {
    let mut plan = LaunchPlan {
        first: true,
        settle: target.options.settle,
        discover_wait: None,
        calls: None,
    };
    let started = Instant::now();
    let mut first = launch(target, plan).await?;
    if first.changed_late && plan.settle.is_none() {
        plan.settle = Some(PATIENT_SETTLE);
        first = launch(target, plan).await?;
    }
    // Later launches wait only if the first one had reason to.
    plan.first = false;
    plan.settle = plan.settle.or(first.changed.then_some(PATIENT_SETTLE));
    let later = LaterLaunches {
        plan,
        first_took: started.elapsed(),
    };
    let counted = Counted::new(first.capture);
    let facts = first.facts;
    Ok((Observation { counted, facts }, later))
}

/// Makes the other launches, to see whether the list is the same each time.
pub async fn confirm(
    target: &Target,
    first: Observation,
    later: LaterLaunches,
) -> Result<Observation, Failure> {
    let (others, modern) = later_launches(target, later, &first).await?;
    let Observation {
        mut counted,
        mut facts,
    } = first;
    let others: Vec<_> = others.into_iter().map(Counted::new).collect();
    facts.dynamic = !others.is_empty();
    let size = |counted: &Counted| counted.wire + counted.instruction_tokens().unwrap_or(0);
    if others.iter().any(|other| {
        other.sorted_hash() != counted.sorted_hash()
            || other.capture.instructions() != counted.capture.instructions()
    }) {
        let smallest = others.iter().map(size).fold(size(&counted), i64::min);
        facts
            .warnings
            .push(ListWarning::LaunchesDiffer { smallest });
    } else if facts.dynamic {
        facts.warnings.push(ListWarning::OrderChanges);
    }
    if let Some(modern) = modern.map(Counted::new)
        && !facts.dynamic
    {
        facts.warnings.push(ListWarning::ErasDiffer {
            modern_tokens: modern.wire,
        });
    }
    for other in others {
        if size(&other) > size(&counted) {
            counted = other;
        }
    }
    Ok(Observation { counted, facts })
}

/// The lists that differ from the first one, and the list in the newest revision if that differs.
async fn later_launches(
    target: &Target,
    LaterLaunches { plan, first_took }: LaterLaunches,
    first: &Observation,
) -> Result<(Vec<Capture>, Option<Capture>), Failure> {
    let mut others = Vec::new();
    let mut modern = None;
    // Only a server of the last older revision can speak the newest too. Some earlier ones die of being asked.
    let mut asks_for_modern = target.options.protocol == Protocol::Auto
        && first.facts.protocol_version.as_deref() == Some(LEGACY_VERSION);
    let mut launches = 1;
    while launches < target.options.launches {
        let listing = if std::mem::take(&mut asks_for_modern) {
            let mut plan = plan;
            plan.discover_wait = Some(first_took * 2 + Duration::from_millis(500));
            // A server that ignores the question, or dies of it, is simply launched again.
            let Ok(listing) = launch(target, plan).await else {
                continue;
            };
            listing
        } else {
            launch(target, plan).await?
        };
        let capture = listing.capture;
        if listing.facts.protocol_version.as_deref() == Some(MODERN_VERSION)
            && listing.facts.protocol_version != first.facts.protocol_version
        {
            // An SDK may order keys by era, which says nothing of whether the list is stable.
            if capture.tools() == first.counted.capture.tools()
                && capture.instructions() == first.counted.capture.instructions()
            {
                launches += 1;
            } else {
                modern = Some(capture);
            }
            continue;
        }
        launches += 1;
        if capture != first.counted.capture && !others.contains(&capture) {
            others.push(capture);
        }
    }
    Ok((others, modern))
}

async fn launch(target: &Target, plan: LaunchPlan<'_>) -> Result<Listing, Failure> {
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
            let was_up = endpoint.answers().await;
            let mut process = Process::start(launch, Some(url), options)?;
            let listed = match process.until_it_serves(&endpoint, deadline, options).await {
                Ok(()) => over_http(&endpoint, options, plan, deadline).await,
                Err(failure) => Err(failure),
            };
            let resolved = plan.first.then(|| process.resolved());
            let stderr = process.stop(&options.secrets).await;
            let mut listing = listed.map_err(|failure| Failure { stderr, ..failure })?;
            listing.facts.resolved = resolved.unwrap_or_default();
            if was_up {
                let warning = ListWarning::AnsweredBeforeStart;
                listing.facts.warnings.push(warning);
            }
            Ok(listing)
        }
    }
}

async fn over_http(
    endpoint: &Endpoint,
    options: &Options,
    plan: LaunchPlan<'_>,
    deadline: Instant,
) -> Result<Listing, Failure> {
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
) -> Result<Result<Listing, Refusals>, Failure> {
    let mut session = Session::new(transport, options, deadline);
    let outcome = match opening::open(&mut session, plan.discover_wait).await {
        Ok(Ok(handshake)) => listing::list(&mut session, handshake, plan).await.map(Ok),
        Ok(Err(refusals)) => Ok(Err(refusals)),
        Err(failure) => Err(failure),
    };
    let resolved = plan.first.then(|| session.transport.resolved());
    // Counts are remembered, so most of the counting is done while the server ends.
    let count_meanwhile = async {
        if let Ok(Ok(listing)) = &outcome {
            tokens(listing.capture.canonical());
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

//! What one launch is asked for: its tools once they have settled, its other lists, and the probes.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use mcp_cost_core::json::{Json, canonical_array};
use mcp_cost_core::list::capture::{Capture, has_long_run, tool_name};
use mcp_cost_core::list::observation::{Delivery, ErrorKind, Facts, Failure, SideList};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_core::tokens::{Counted, count_tokens};
use tokio::time::Instant;

use super::live::{self, LiveCalls};
use super::opening::{Handshake, asks_for_credentials};
use super::paging::{Pages, pages};
use super::probe::{self, Call, Probe};
use super::session::{METHOD_NOT_FOUND, Session, Transport};

const MOST_RELISTS: usize = 8;
/// Between looks at a list that is still empty.
const EMPTY_WAIT: Duration = Duration::from_millis(250);
/// The quiet that is waited for once a server has changed its list.
const CHANGED_WAIT: Duration = Duration::from_millis(250);
/// How long to listen to a server which declares that its list can change.
pub const USUAL_SETTLE: Duration = Duration::from_secs(1);
/// Prompts and resources are not part of the token count, so they get only a short timeout.
const SIDE_LIST_TIMEOUT: Duration = Duration::from_secs(5);

/// The capability, the method, and the key of its items.
const SIDE_LISTS: [(&str, &str, &str); 3] = [
    ("prompts", "prompts/list", "prompts"),
    ("resources", "resources/list", "resources"),
    ("resources", "resources/templates/list", "resourceTemplates"),
];

#[derive(Clone, Copy)]
pub struct LaunchPlan<'a> {
    /// Only the first launch reads the other lists, and makes the probes that unlock nothing.
    pub first: bool,
    pub settle: Option<Duration>,
    /// If set, the launch opens with `server/discover` and waits this long for an answer. After a
    /// refusal it goes on with `initialize`.
    pub discover_wait: Option<Duration>,
    /// Calls to make once the tools are listed.
    pub calls: Option<&'a LiveCalls>,
}

pub struct LaunchResult {
    pub capture: Capture,
    pub facts: Facts,
    /// The list changed while we listened.
    pub changed: bool,
    /// A change was announced after we had stopped listening.
    pub changed_late: bool,
    pub time_to_open: Duration,
}

pub async fn list<T: Transport>(
    session: &mut Session<'_, T>,
    handshake: Handshake,
    plan: LaunchPlan<'_>,
) -> Result<LaunchResult, Failure> {
    let Handshake {
        capabilities,
        instructions,
        mut facts,
    } = handshake;
    let time_to_open = session.started.elapsed();
    let may_change = capabilities.at("/tools/listChanged") == Some(&Json::Bool(true));
    let settle = match plan.settle {
        Some(settle) => settle,
        None if may_change && plan.first => USUAL_SETTLE,
        None => Duration::ZERO,
    };
    if !settle.is_zero() {
        session.transport.listen();
    }
    let (mut tools, changed) = settled_tools(session, &capabilities, settle, &mut facts).await?;
    let (unlocking, others): (Vec<_>, Vec<_>) = session
        .options
        .probes
        .iter()
        .partition(|probe| probe.unlocks);
    for probe in unlocking {
        if size_answer(session, probe, &tools, &mut facts).await? {
            (tools, _) =
                settled_tools(session, &capabilities, settle.max(CHANGED_WAIT), &mut facts).await?;
        }
    }
    let capture = Capture::new(tools, Some(instructions))?;
    if plan.first {
        facts.warnings.extend(unportable_schemas(capture.tools()));
        facts.side_lists = side_lists(session, &capabilities, &mut facts.warnings).await;
        let mut names = names_of(capture.tools());
        for probe in others {
            if size_answer(session, probe, capture.tools(), &mut facts).await?
                && probe.call == Call::Tool
                && let Some(now) = names_listed_now(session).await.filter(|now| *now != names)
            {
                facts.warnings.push(ListWarning::ProbeChangesTheList {
                    probe: probe.name.clone(),
                    before: names.len(),
                    after: now.len(),
                });
                names = now;
            }
        }
    }
    if let Some(calls) = plan.calls {
        live::pass_on(session, calls, capture.tools()).await?;
    }
    facts.warnings = facts.warnings.into_iter().unique().collect();
    Ok(LaunchResult {
        capture,
        facts,
        changed,
        changed_late: false,
        time_to_open,
    })
}

/// Returns false if the probe failed and has `may_fail`. Any other failure is an error.
async fn size_answer<T: Transport>(
    session: &mut Session<'_, T>,
    probe: &Probe,
    tools: &[Json],
    facts: &mut Facts,
) -> Result<bool, Failure> {
    match probe::measure(session, probe, tools, &mut facts.warnings).await {
        Ok(size) => facts.probes.push(size),
        Err(_) if probe.may_fail => return Ok(false),
        Err(failure) => return Err(failure),
    }
    Ok(true)
}

fn names_of(tools: &[Json]) -> BTreeSet<String> {
    tools
        .iter()
        .map(|tool| tool_name(tool).to_owned())
        .collect()
}

/// Not every server announces a change. `None` if it gives no list, which the count does not depend on.
async fn names_listed_now<T: Transport>(session: &mut Session<'_, T>) -> Option<BTreeSet<String>> {
    session.deadline = Instant::now() + SIDE_LIST_TIMEOUT.min(session.options.timeout);
    let listed = pages(session, "tools/list", "tools", &mut Vec::new()).await;
    Some(names_of(&listed.ok()?.ok()?.items))
}

/// Lists again while the server is still registering tools. Also says whether the list changed.
async fn settled_tools<T: Transport>(
    session: &mut Session<'_, T>,
    capabilities: &Json,
    settle: Duration,
    facts: &mut Facts,
) -> Result<(Vec<Json>, bool), Failure> {
    let mut tools = None;
    let mut changed = false;
    for _ in 0..MOST_RELISTS {
        session.tools_changed = false;
        let listed = match pages(session, "tools/list", "tools", &mut facts.warnings).await? {
            Ok(Pages { items, delivery }) => {
                let lacks_tools_capability = capabilities.given("tools").is_none();
                facts.delivery = Delivery {
                    lacks_tools_capability,
                    refuses_initialize: facts.delivery.refuses_initialize,
                    ..delivery
                };
                items
            }
            Err(refusal)
                if refusal.code == Some(METHOD_NOT_FOUND)
                    && capabilities.get("tools").is_none() =>
            {
                return Ok((Vec::new(), false));
            }
            Err(refusal) => return Err(refused_tools(&refusal.text)),
        };
        let is_first = tools.is_none();
        let is_news = tools.as_ref().is_some_and(|earlier| *earlier != listed);
        changed |= is_news;
        let is_empty = listed.is_empty();
        let listed_at = Instant::now();
        if is_first && !settle.is_zero() {
            // Token counts are cached, so count now, while we wait for the list to settle.
            if let Ok(capture) = Capture::new(listed.clone(), None) {
                Counted::new(capture).model();
            }
        }
        tools = Some(listed);
        let has_settled = session.is_modern() && !is_first && !is_news;
        let settle = if has_settled { Duration::ZERO } else { settle };
        let least_wait = if is_empty {
            EMPTY_WAIT
        } else if is_news {
            CHANGED_WAIT
        } else {
            Duration::ZERO
        };
        // The time for listening is not taken from the server's time to answer.
        session.deadline += settle.max(listed_at.elapsed());
        session
            .await_change(listed_at + settle.max(least_wait))
            .await;
        // The newest revision tells only subscribers of a change, so after a wait the list is read again.
        let may_have_changed_unseen =
            session.is_modern() && !settle.is_zero() && (is_first || is_news);
        if !session.tools_changed
            && !may_have_changed_unseen
            && (!is_empty || session.deadline < Instant::now() + EMPTY_WAIT)
        {
            break;
        }
    }
    if session.tools_changed && changed {
        facts.warnings.push(ListWarning::StillChanging {
            lists: MOST_RELISTS,
        });
    }
    Ok((tools.unwrap_or_default(), changed))
}

fn refused_tools(answer: &str) -> Failure {
    let answered = format!("The server answered `tools/list` with {answer}.");
    if asks_for_credentials(answer) {
        let message = format!("{answered} Give it the `env` or `headers` that it needs.");
        Failure::new(ErrorKind::Auth, message)
    } else {
        let message = format!("{answered} Check its log, and the code that lists its tools.");
        Failure::new(ErrorKind::Protocol, message)
    }
}

/// A list that cannot be had is unknown, with a warning: it often needs a live backend, and the
/// tools do not.
async fn side_lists<T: Transport>(
    session: &mut Session<'_, T>,
    capabilities: &Json,
    warnings: &mut Vec<ListWarning>,
) -> Vec<SideList> {
    session.deadline = Instant::now() + SIDE_LIST_TIMEOUT.min(session.options.timeout);
    let mut lists = Vec::new();
    for (capability, method, key) in SIDE_LISTS {
        if capabilities.get(capability).is_none() {
            continue;
        }
        let items = match pages(session, method, key, warnings).await {
            Ok(Ok(Pages { items, .. })) if has_long_run(&canonical_array(&items)) => {
                Err(format!("It {}.", Exceeded::Run))
            }
            Ok(Ok(Pages { items, .. })) => Ok(items),
            Ok(Err(refusal)) if refusal.code == Some(METHOD_NOT_FOUND) => Ok(Vec::new()),
            Ok(Err(refusal)) => Err(format!("The server answered with {}.", refusal.text)),
            Err(failure) if failure.kind == ErrorKind::Timeout => {
                Err("The server did not answer in time.".to_owned())
            }
            Err(failure) => Err(failure.message),
        };
        let size = match items {
            Ok(items) if items.is_empty() => Some((0, 0)),
            Ok(items) => Some((items.len() as i64, count_tokens(&canonical_array(&items)))),
            Err(cause) => {
                warnings.push(ListWarning::SideListFailed { method, cause });
                None
            }
        };
        let (count, tokens) = size.unzip();
        lists.push(SideList {
            kind: key.to_owned(),
            count,
            tokens,
        });
    }
    lists
}

fn unportable_schemas(tools: &[Json]) -> Option<ListWarning> {
    let is_unportable = |tool: &&Json| {
        tool.get("inputSchema").is_none_or(|root| {
            root.text("type") != Some("object")
                || root
                    .members("properties")
                    .any(|(_, property)| property.as_object().is_none())
        })
    };
    let names: Vec<_> = tools
        .iter()
        .filter(is_unportable)
        .map(|tool| tool_name(tool).to_owned())
        .collect();
    (!names.is_empty()).then_some(ListWarning::UnportableSchemas { tools: names })
}

//! Opening a session in either era: `initialize`, or `server/discover` from revision 2026-07-28.

use std::time::Duration;

use itertools::Itertools;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Facts, Failure};
use mcp_cost_core::list::warning::ListWarning;
use serde_json::json;
use tokio::time::Instant;

use super::endpoint::Endpoint;
use super::session::{LEGACY_VERSION, MODERN_VERSION, Refusal, Session, Transport};
use super::{Protocol, Refusals};

const LEGACY_VERSIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY_VERSION];

pub struct Handshake {
    pub capabilities: Json,
    pub instructions: String,
    pub facts: Facts,
}

/// `initialize` goes first by default, because some servers crash on any other first request.
pub async fn open<T: Transport>(
    session: &mut Session<'_, T>,
    discover_wait: Option<Duration>,
) -> Result<Result<Handshake, Refusals>, Failure> {
    if let Some(discover_wait) = discover_wait {
        let deadline = session.deadline;
        session.deadline = deadline.min(Instant::now() + discover_wait);
        let discovered = discover(session).await?;
        session.deadline = deadline;
        match discovered {
            Ok(handshake) => return Ok(Ok(handshake)),
            Err(_) => session.version = None,
        }
    }
    let mut refusals = Vec::new();
    if session.options.protocol != Protocol::Modern {
        match initialize(session).await? {
            Ok(handshake) => return Ok(Ok(handshake)),
            Err(refusal) => refusals.push(("`initialize`", refusal)),
        }
    }
    if session.options.protocol != Protocol::Legacy {
        match discover(session).await {
            Ok(Ok(mut handshake)) => {
                handshake.facts.delivery.refuses_initialize = !refusals.is_empty();
                return Ok(Ok(handshake));
            }
            Ok(Err(refusal)) => refusals.push(("`server/discover`", refusal)),
            Err(mut failure) if refusals.is_empty() => {
                failure.message +=
                    " If it is from before revision 2026-07-28, set `protocol: auto`.";
                return Err(failure);
            }
            // The refusal of `initialize` is reported, because it says more than a timeout or an
            // exit after it.
            Err(_) => {}
        }
    }
    Ok(Err(refusals))
}

async fn initialize<T: Transport>(
    session: &mut Session<'_, T>,
) -> Result<Result<Handshake, Refusal>, Failure> {
    let params = json!({"protocolVersion": LEGACY_VERSION, "capabilities": session.options.client_capabilities, "clientInfo": session.client_info()});
    let result = match session.request("initialize", params).await? {
        Ok(result) => result,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let is_plain =
        |version: &&str| version.len() <= 32 && version.bytes().all(|byte| byte.is_ascii_graphic());
    let Some(version) = result.text("protocolVersion").filter(is_plain) else {
        return Ok(Err(Refusal::new("a result without a `protocolVersion`")));
    };
    session.version = Some(version.to_owned());
    session.notify("notifications/initialized").await?;
    let mut handshake = handshake(session, &result, result.get("serverInfo"));
    if let Some(status) = session.transport.refused_with() {
        let warning = ListWarning::InitializedRefused(status);
        handshake.facts.warnings.push(warning);
    }
    if !LEGACY_VERSIONS.contains(&version) && version != MODERN_VERSION {
        let version = session.options.secrets.quote(version);
        let warning = ListWarning::UnknownRevision(version);
        handshake.facts.warnings.push(warning);
    }
    Ok(Ok(handshake))
}

async fn discover<T: Transport>(
    session: &mut Session<'_, T>,
) -> Result<Result<Handshake, Refusal>, Failure> {
    session.version = Some(MODERN_VERSION.to_owned());
    let result = match session.request("server/discover", json!({})).await? {
        Ok(result) => result,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let versions = result.items("supportedVersions");
    if !versions.contains(&MODERN_VERSION.into()) {
        return Ok(Err(Refusal {
            code: Some(0),
            ..Refusal::new(format!("no {MODERN_VERSION} among its `supportedVersions`"))
        }));
    }
    let server = result.at("/_meta/io.modelcontextprotocol~1serverInfo");
    Ok(Ok(handshake(session, &result, server)))
}

fn handshake<T: Transport>(
    session: &Session<'_, T>,
    result: &Json,
    server: Option<&Json>,
) -> Handshake {
    let said = |key| {
        server?
            .text(key)
            .filter(|text| !text.trim().is_empty())
            .map(|text| {
                mcp_cost_core::text::phrases::shorten(&session.options.secrets.scrub(text), 200)
            })
    };
    Handshake {
        capabilities: result.get("capabilities").cloned().unwrap_or(Json::Null),
        instructions: result.text("instructions").unwrap_or_default().to_owned(),
        facts: Facts {
            server_name: said("name"),
            server_version: said("version"),
            protocol_version: session.version.clone(),
            transport: Some(T::NAME.to_owned()),
            ..Facts::default()
        },
    }
}

/// Why no way of opening worked.
pub fn failure(refusals: &Refusals, endpoint: Option<&Endpoint>) -> Failure {
    let answers = refusals
        .iter()
        .map(|(attempt, refusal)| format!("{attempt} got {}", refusal.text))
        .join("; ");
    let any = |test: &dyn Fn(&Refusal) -> bool| refusals.iter().any(|(_, refusal)| test(refusal));
    let subject = endpoint.map_or("The server".to_owned(), Endpoint::shown);
    let is_overloaded = |status| status >= 500 || status == 429;
    let failure = |kind, finding: &str, next_step: &str| {
        let message = format!("{subject} {finding}: {answers}. {next_step}");
        Failure::new(kind, message)
    };
    if any(&|refusal| refusal.code.is_some() && asks_for_credentials(&refusal.text)) {
        let next_step =
            "Pass them with `env` or `headers`; a dummy value is often enough for a list.";
        failure(ErrorKind::Auth, "wants credentials", next_step)
    } else if any(&|refusal| refusal.code.is_some()) {
        let next_step = "Check the server's log, and `protocol` if you set it.";
        failure(ErrorKind::Protocol, "refused to open a session", next_step)
    } else if any(&|refusal| refusal.http_status.is_some_and(is_overloaded)) {
        let next_step = "Check the server's log, and try again.";
        failure(ErrorKind::Unreachable, "is failing", next_step)
    } else if endpoint.is_some() {
        let next_step = "Check the path, which often ends in `/mcp` or `/sse`.";
        failure(ErrorKind::NotMcp, "is no MCP endpoint", next_step)
    } else {
        let next_step = "Check that the command starts the server in its stdio mode.";
        failure(ErrorKind::NotMcp, "does not speak MCP", next_step)
    }
}

/// Whether a server's last words are about a missing key or login.
pub fn asks_for_credentials(text: &str) -> bool {
    let words = mcp_cost_core::text::similarity::terms(text);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let has_pair = |first: &[&str], second: &str| {
        words
            .windows(2)
            .any(|pair| first.contains(&pair[0].as_str()) && pair[1] == second)
    };
    let names_one = has(&["credentials", "authentication", "apikey"])
        || has_pair(&["api", "access", "secret"], "key")
        || has_pair(&["api", "access", "auth", "bearer", "bot"], "token")
        || text.contains("_TOKEN");
    has(&["unauthorized", "unauthenticated"])
        || (names_one
            && has(&[
                "required", "missing", "set", "invalid", "failed", "provide", "provided", "must",
            ]))
}

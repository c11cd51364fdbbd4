//! Calls to the REST API, with timeouts and bounded retries.
//!
//! octocrab's own retries are off, since they repeat a POST at once; and its models are not used,
//! since one comment by a deleted user fails a whole page.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, Method};
use http_body_util::{BodyExt, Limited};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::text::phrases::quoted;
use octocrab::Octocrab;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use crate::net;

const BACKOFF_BUDGET: Duration = Duration::from_secs(15);
/// For waits that GitHub itself names.
const NAMED_WAIT_BUDGET: Duration = Duration::from_secs(120);
/// GitHub sometimes answers from a copy that lags, so "nothing" is believed only the second time.
const SECOND_LOOK: Duration = Duration::from_millis(100);
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 100;
const JSON: &str = "application/vnd.github+json";

pub struct Api {
    client: Octocrab,
    /// `owner/name`.
    repository: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{call} {}: {}", .status.map_or("failed".to_owned(), |status| format!("got HTTP {status}")), quoted(.said))]
pub struct ApiError {
    call: String,
    /// `None` if no answer came.
    pub status: Option<u16>,
    pub said: String,
    /// How long GitHub said to wait, if this is a rate limit.
    wait: Option<Duration>,
}

impl ApiError {
    fn unanswered(call: String, said: String) -> Self {
        Self {
            call,
            status: None,
            said,
            wait: None,
        }
    }

    /// The token lacks a permission. For a private repository that shows as 404.
    pub fn is_refusal(&self) -> bool {
        self.wait.is_none() && matches!(self.status, Some(401 | 403 | 404))
    }

    pub fn names_a_branch_rule(&self) -> bool {
        let said = self.said.to_lowercase();
        ["rule", "protected", "pull request", "status check"]
            .iter()
            .any(|words| said.contains(words))
    }

    /// The call may have taken effect all the same.
    pub fn is_uncertain(&self) -> bool {
        self.status.is_none_or(|status| status >= 500)
    }

    /// The error and what to do about it, for a call that needs `permission`.
    pub fn advice(&self, permission: &str) -> String {
        match self.status {
            _ if self.wait.is_some() => {
                format!("{self}. That is GitHub's rate limit; run the job again later.")
            }
            Some(401) => format!("{self}. Check `github-token`."),
            _ if self.is_refusal() => {
                format!("{self}. Give the job `{permission}` under `permissions`.")
            }
            _ if self.is_uncertain() => format!("{self}. GitHub may be down; run the job again."),
            _ => format!("{self}."),
        }
    }
}

/// How long one operation goes on trying.
pub struct RetryBudget {
    started: Instant,
    failures: u32,
}

impl RetryBudget {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            failures: 0,
        }
    }

    /// Waits before another try, or gives the error back if another is of no use.
    pub async fn wait(&mut self, error: ApiError) -> Result<(), ApiError> {
        let backoff = Duration::from_millis(200 << self.failures.min(5))
            .mul_f64(0.75 + fastrand::f64() / 2.0);
        self.failures += 1;
        let (wait, budget) = match error.wait {
            Some(wait) => (wait.max(backoff), NAMED_WAIT_BUDGET),
            // A call that hangs uses up the whole budget, and still deserves a second try.
            None if error.is_uncertain() && self.failures == 1 => (backoff, Duration::MAX),
            None if error.is_uncertain() => (backoff, BACKOFF_BUDGET),
            None => return Err(error),
        };
        if self.started.elapsed().saturating_add(wait) > budget {
            return Err(error);
        }
        tokio::time::sleep(wait).await;
        Ok(())
    }
}

impl Api {
    pub fn new(base: &Url, repository: &str, token: Option<&str>) -> Result<Self, UsageError> {
        // octocrab panics on a token that cannot be a header.
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(UsageError::new(
                "`github-token` holds a space or a character that no token has. Check the secret.",
            ));
        }
        let failed = |error: &(dyn std::error::Error + 'static)| {
            let cause = net::root_cause(error);
            UsageError::new(format!("The GitHub client cannot be set up: {cause}."))
        };
        let http = net::client_for(base)
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(30))
            .build()
            .map_err(|error| failed(&error))?;
        let mut builder = Octocrab::builder()
            .base_uri(base.as_str().trim_end_matches('/'))
            .map_err(|error| failed(&error))?;
        if let Some(token) = token {
            builder = builder.personal_token(token.to_owned());
        }
        Ok(Self {
            client: builder
                .build_with_reqwest(http)
                .map_err(|error| failed(&error))?,
            repository: repository.to_owned(),
        })
    }

    /// The path of something in this repository.
    pub(super) fn path(&self, rest: &str) -> String {
        format!("/repos/{}/{rest}", self.repository)
            .trim_end_matches('/')
            .to_owned()
    }

    /// One try, for a call that must not simply be repeated.
    pub(super) async fn once(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        accept: &str,
    ) -> Result<Vec<u8>, ApiError> {
        let call = format!("`{method} {}`", path.split('?').next().unwrap_or(path));
        let broken = |error: &(dyn std::error::Error + 'static)| {
            ApiError::unanswered(call.clone(), net::root_cause(error))
        };
        log::debug!("github > {method} {path}");
        let started = Instant::now();
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("Accept", accept);
        let request = self.client.build_request(request, body);
        let request = request.map_err(|error| broken(&error))?;
        let response = self.client.execute(request).await;
        let (head, body) = response.map_err(|error| broken(&error))?.into_parts();
        // Twice the limit on input leaves room for a history of many years.
        let body = Limited::new(body, 2 * mcp_cost_core::size_limits::INPUT_BYTES)
            .collect()
            .await
            .map_err(|error| broken(&*error))?
            .to_bytes();
        log::debug!(
            "github < {} for {call} in {:.0?}",
            head.status,
            started.elapsed()
        );
        if head.status.is_success() {
            return Ok(body.into());
        }
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let reason = head.status.canonical_reason().unwrap_or_default();
        let said = answer["message"].as_str().unwrap_or(reason).to_owned();
        let status = head.status.as_u16();
        Err(ApiError {
            call,
            status: Some(status),
            wait: rate_limit_wait(status, &head.headers, &said),
            said,
        })
    }

    /// With retries, for a call that does no harm when repeated.
    pub(super) async fn bytes(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        accept: &str,
    ) -> Result<Vec<u8>, ApiError> {
        let mut retries = RetryBudget::new();
        loop {
            match self.once(method.clone(), path, body, accept).await {
                Ok(bytes) => return Ok(bytes),
                Err(error) => retries.wait(error).await?,
            }
        }
    }

    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, ApiError> {
        let mut retries = RetryBudget::new();
        loop {
            let bytes = self.bytes(method.clone(), path, body, JSON).await?;
            match serde_json::from_slice(&bytes) {
                Ok(answer) => return Ok(answer),
                Err(error) => {
                    let said = format!("an unexpected answer: {error}");
                    let error = ApiError::unanswered(format!("`{method} {path}`"), said);
                    retries.wait(error).await?;
                }
            }
        }
    }

    pub(super) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        rest: &str,
        body: &Value,
    ) -> Result<T, ApiError> {
        self.call(method, &self.path(rest), Some(body)).await
    }

    pub(super) async fn post_once(&self, rest: &str, body: &Value) -> Result<(), ApiError> {
        let path = self.path(rest);
        self.once(Method::POST, &path, Some(body), JSON).await?;
        Ok(())
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, rest: &str) -> Result<T, ApiError> {
        self.call(Method::GET, &self.path(rest), None).await
    }

    pub(super) async fn get_all<T: DeserializeOwned>(
        &self,
        rest: &str,
    ) -> Result<Vec<T>, ApiError> {
        let mut items = Vec::new();
        for page in 1..=MOST_PAGES {
            let separator = if rest.contains('?') { '&' } else { '?' };
            let path = format!("{rest}{separator}per_page={PAGE_SIZE}&page={page}");
            items.extend(self.get::<Vec<T>>(&path).await?);
            if items.len() < page * PAGE_SIZE {
                break;
            }
        }
        Ok(items)
    }
}

/// Asks again if the answer is a 404, or is empty. It gives the default only if that happens twice.
pub(super) async fn confirmed<T: Default>(
    ask: impl AsyncFn() -> Result<T, ApiError>,
    is_empty: impl Fn(&T) -> bool,
) -> Result<T, ApiError> {
    if let Some(answer) = if_found(ask().await)?
        && !is_empty(&answer)
    {
        return Ok(answer);
    }
    tokio::time::sleep(SECOND_LOOK).await;
    Ok(if_found(ask().await)?.unwrap_or_default())
}

/// Makes `None` of a 404.
pub(super) fn if_found<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(error) if error.status == Some(404) => Ok(None),
        result => result.map(Some),
    }
}

fn rate_limit_wait(status: u16, headers: &HeaderMap, said: &str) -> Option<Duration> {
    if !matches!(status, 403 | 429) {
        return None;
    }
    let number = |name| net::header(headers, name)?.parse::<u64>().ok();
    let until_reset = || {
        if number("x-ratelimit-remaining") != Some(0) {
            return None;
        }
        let reset = Duration::from_secs(number("x-ratelimit-reset")?);
        Some(reset.saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
    };
    let unnamed = (status == 429 || said.to_lowercase().contains("rate limit"))
        .then_some(Duration::from_secs(60));
    number("retry-after")
        .map(Duration::from_secs)
        .or_else(until_reset)
        .or(unnamed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_call_that_hung_is_tried_once_more() {
        let hung = || ApiError::unanswered(String::new(), String::new());
        let mut retries = RetryBudget {
            started: Instant::now() - 2 * BACKOFF_BUDGET,
            failures: 0,
        };
        assert!(retries.wait(hung()).await.is_ok());
        assert!(retries.wait(hung()).await.is_err());
    }
}

//! The one HTTP stack, and bounded reading from it.

use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use url::{Host, Url};

/// A client for `url`, which honours the proxy variables unless `url` is this machine.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    #[allow(
        deprecated,
        reason = "the alternative is a C library that adds minutes to every build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder =
        reqwest::Client::builder().user_agent(concat!("mcp-cost/", env!("CARGO_PKG_VERSION")));
    match (is_loopback(url), url.scheme()) {
        // Loading the system's certificates takes longer than a local server's whole answer.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// Completes a sentence that starts with the address.
#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("could not be fetched: {0}")]
    NotFetched(String),
    #[error("could not be read: {0}")]
    Broken(String),
    #[error(transparent)]
    Exceeded(#[from] Exceeded),
}

/// The whole body, decompressed, up to the limit on input.
pub async fn read_body(mut response: reqwest::Response) -> Result<Vec<u8>, BodyError> {
    let mut body = Vec::new();
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| BodyError::Broken(root_cause(&error.without_url())))?
    {
        body.extend_from_slice(&chunk);
        if body.len() > size_limits::INPUT_BYTES {
            return Err(Exceeded::Bytes.into());
        }
    }
    Ok(body)
}

/// The innermost error. The outer ones say little, and may hold the URL with its query.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}

pub fn header<'a>(headers: &'a http::HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Fetches a stored file, such as a published measurement.
pub async fn download(url: &Url) -> Result<Vec<u8>, BodyError> {
    let failed = |error: reqwest::Error| BodyError::NotFetched(root_cause(&error.without_url()));
    let client = client_for(url)
        .timeout(std::time::Duration::from_secs(60))
        .build()
        .map_err(failed)?;
    let response = client
        .get(url.clone())
        .send()
        .await
        .and_then(reqwest::Response::error_for_status)
        .map_err(failed)?;
    read_body(response).await
}

//! What both HTTP transports share: the address, the credentials, and the reading of answers.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Method, StatusCode};
use mcp_cost_core::framing::{Events, StreamEvent, messages_in};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::secrets::{Secrets, harmless};
use mcp_cost_core::text::encoding::decode_lossy;
use mcp_cost_core::text::phrases::quoted;
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use url::Url;

use super::Options;
use super::session::Refusal;
use crate::net;
use crate::net::BodyError;

type Headers = [(String, String)];

const EVENT_STREAM: &str = "text/event-stream";
/// After this much silence, an event that lacks only its closing blank line is taken as sent.
const IDLE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Endpoint {
    pub url: Url,
    pub secrets: Secrets,
    client: reqwest::Client,
    headers: Vec<(String, String)>,
    in_container: bool,
}

impl Endpoint {
    pub async fn new(url: &Url, options: &Options) -> Result<Self, Failure> {
        let origin = url.origin();
        // Credentials go to no other origin, and only 307 and 308 keep a POST's method and body.
        let redirects = Policy::custom(move |attempt| {
            let keeps_request = matches!(
                attempt.status(),
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
            );
            if keeps_request && attempt.url().origin() == origin && attempt.previous().len() <= 5 {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let mut client = net::client_for(url)
            .redirect(redirects)
            .referer(false)
            .connect_timeout(options.timeout);
        if options.public_only {
            // The checked addresses are pinned, so that a second lookup cannot give a private one.
            let addresses = public_addresses(url).await?;
            client = client.resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses);
        }
        let client = client.build().map_err(|error| {
            let message = format!("HTTP cannot be set up: {}.", net::root_cause(&error));
            Failure::new(ErrorKind::Unreachable, message)
        })?;
        Ok(Self {
            url: url.clone(),
            secrets: options.secrets.clone(),
            client,
            headers: options.headers.clone(),
            in_container: options.in_container,
        })
    }

    pub fn shown(&self) -> String {
        quoted(&harmless::url(&self.url))
    }

    /// An address that the server named.
    pub fn show(&self, url: &Url) -> String {
        self.secrets.quote(&harmless::resource(url.as_str()))
    }

    pub fn request(&self, method: Method, url: &Url, headers: &Headers) -> RequestBuilder {
        let mut request = self.client.request(method, url.clone());
        request = request.header("Accept-Encoding", "identity");
        for (name, value) in self.headers.iter().chain(headers) {
            request = request.header(name, value);
        }
        request
    }

    pub async fn post(
        &self,
        url: &Url,
        headers: &Headers,
        body: &str,
    ) -> Result<Response, Failure> {
        let request = self
            .request(Method::POST, url, headers)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream");
        self.send(request.body(body.to_owned())).await
    }

    /// Asks for an event stream, which the answer need not be.
    pub async fn get_stream(&self, headers: &Headers) -> Result<Response, Failure> {
        let request = self.request(Method::GET, &self.url, headers);
        self.send(request.header("Accept", EVENT_STREAM)).await
    }

    /// Whether anything answers there at all. The method is one that opens no session.
    pub async fn answers(&self) -> bool {
        self.request(Method::OPTIONS, &self.url, &[])
            .timeout(Duration::from_secs(2))
            .send()
            .await
            .is_ok()
    }

    /// Sends a request. A login wall, or a redirect that is not followed, is a failure.
    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let sent = request.send().await;
        let response = sent.map_err(|error| self.unreachable(error))?;
        let status = response.status();
        let header = |name| net::header(response.headers(), name);
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            let challenge = header("www-authenticate")
                .map(|challenge| format!(" with the challenge {}", self.secrets.quote(challenge)))
                .unwrap_or_default();
            let next_step = if self.headers.is_empty() {
                "Pass a token in `headers` (the flag is `--header`), such as `Authorization: Bearer TOKEN`"
            } else {
                "Check that `headers` holds a current token with enough scope, such as `Authorization: Bearer TOKEN`"
            };
            let shown = self.shown();
            let message = format!("{shown} needs a login: HTTP {status}{challenge}. {next_step}.");
            return Err(Failure::new(ErrorKind::Auth, message));
        }
        if status.is_redirection()
            && let Some(location) = header("location")
            && let Ok(location) = self.url.join(location)
        {
            let message = format!(
                "{} redirects to {} (HTTP {status}), which is not followed. If that is the server, give it as `url`.",
                self.shown(),
                self.show(&location)
            );
            return Err(Failure::new(ErrorKind::NotMcp, message));
        }
        if let Some(encoding) =
            header("content-encoding").filter(|encoding| *encoding != "identity")
        {
            let message = format!(
                "The answer has the encoding {}, which was not asked for. Turn off compression for this path.",
                self.secrets.quote(encoding)
            );
            return Err(Failure::new(ErrorKind::Protocol, message));
        }
        Ok(response)
    }

    fn unreachable(&self, error: reqwest::Error) -> Failure {
        let kind = if error.is_timeout() {
            ErrorKind::Timeout
        } else {
            ErrorKind::Unreachable
        };
        let next_step = if self.in_container && net::is_loopback(&self.url) {
            "Here `localhost` is the action's own container. Start the server with `command`, or use the `runner/` action."
        } else {
            "Check the address, and that the server is running."
        };
        let cause = net::root_cause(&error.without_url());
        let cause = self.secrets.scrub_log(&cause);
        let message = format!("{} cannot be reached: {cause}. {next_step}", self.shown());
        Failure::new(kind, message)
    }

    /// The messages in an answer that is no stream, or the refusal that it amounts to.
    pub async fn read(&self, response: Response) -> Result<Result<Vec<Json>, Refusal>, Failure> {
        let status = response.status();
        let is_page = has_type(&response, "text/html");
        let body = match net::read_body(response).await {
            Ok(body) => body,
            Err(BodyError::Exceeded(limit)) => return Err(limit.into()),
            Err(broken) => {
                let message = format!("The server's answer {broken}. Check its log.");
                return Err(Failure::new(ErrorKind::Unreachable, message));
            }
        };
        let body = decode_lossy(&body);
        let messages = messages_in(&body)?;
        // An error in a POST's answer belongs to that POST, whatever its id.
        let said = match messages.iter().find_map(|message| message.given("error")) {
            Some(error) => Refusal::from_error(error, &self.secrets),
            None if status.is_success() && !messages.is_empty() => return Ok(Ok(messages)),
            None if is_page => Refusal::new("a web page"),
            None if body.trim().is_empty() => Refusal::new("no body"),
            None => Refusal::new(self.secrets.quote(&body)),
        };
        Ok(Err(Refusal {
            http_status: Some(status.as_u16()),
            text: format!("HTTP {} with {}", status.as_u16(), said.text),
            ..said
        }))
    }
}

fn has_type(response: &Response, media_type: &str) -> bool {
    net::header(response.headers(), "content-type")
        .is_some_and(|value| value.to_lowercase().starts_with(media_type))
}

pub fn error_status(response: &Response) -> Option<u16> {
    let status = response.status();
    (!status.is_success()).then_some(status.as_u16())
}

pub fn is_stream(response: &Response) -> bool {
    response.status().is_success() && has_type(response, EVENT_STREAM)
}

async fn public_addresses(url: &Url) -> Result<Vec<SocketAddr>, Failure> {
    let shown = quoted(&harmless::url(url));
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or(443);
    let found = tokio::net::lookup_host(format!("{host}:{port}")).await;
    let addresses = found.map(Vec::from_iter).map_err(|error| {
        let message = format!("{shown} cannot be reached: {error}. Check the address.");
        Failure::new(ErrorKind::Unreachable, message)
    })?;
    if addresses.iter().all(|address| is_public(address.ip())) {
        return Ok(addresses);
    }
    let message = format!(
        "{shown} leads to a private address. If you trust the list, give `--allow-private`."
    );
    Err(Failure::new(ErrorKind::UnsafeUrl, message))
}

fn is_public(address: IpAddr) -> bool {
    let address = match address.to_canonical() {
        // NAT64 leads to the IPv4 address in its last 32 bits.
        IpAddr::V6(address) if address.segments()[..2] == [0x64, 0xff9b] => {
            IpAddr::V4((address.to_bits() as u32).into())
        }
        address => address,
    };
    ip_network::IpNetwork::from(address).is_global() && !address.is_multicast()
}

/// An answer that is an event stream.
pub struct Stream {
    response: Response,
    pub framer: Events,
    /// It has gone silent within an event. This is shared, since another task may read the stream.
    pub is_stalled: Arc<AtomicBool>,
    ready: VecDeque<StreamEvent>,
}

impl Stream {
    pub fn new(response: Response) -> Self {
        Self {
            response,
            framer: Events::default(),
            is_stalled: Arc::default(),
            ready: VecDeque::new(),
        }
    }

    /// `None` at the end of the stream. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<StreamEvent>, Failure> {
        let mut has_idled = false;
        loop {
            if let Some(event) = self.ready.pop_front() {
                return Ok(Some(event));
            }
            let read = tokio::time::timeout(IDLE, self.response.chunk()).await;
            if let Ok(Ok(Some(bytes))) = &read {
                self.ready.extend(self.framer.push(bytes)?);
                self.is_stalled.store(false, Ordering::Relaxed);
                has_idled = false;
                continue;
            }
            let data = if std::mem::replace(&mut has_idled, true) {
                String::new()
            } else {
                self.framer.unfinished()
            };
            if !messages_in(&data)?.is_empty() {
                self.framer.discard_unfinished();
                return Ok(Some(StreamEvent {
                    kind: "message".to_owned(),
                    data,
                }));
            }
            self.is_stalled
                .fetch_or(!data.is_empty(), Ordering::Relaxed);
            if read.is_ok() {
                return Ok(None);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_global_addresses_are_public() {
        for address in [
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "169.254.1.1",
            "100.64.0.1",
            "::1",
            "fd00::1",
            "fe80::1",
            "::ffff:192.168.0.1",
            "64:ff9b::a01:203",
        ] {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in ["93.184.215.14", "2606:2800:21f::1"] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }
}

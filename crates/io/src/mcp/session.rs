//! JSON-RPC over any transport: one request at a time, answering the server's own meanwhile.

use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::list::resolved::PackageVersions;
use mcp_cost_core::text::phrases::series;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Options;

pub const METHOD_NOT_FOUND: i64 = -32601;
pub const LEGACY_VERSION: &str = "2025-11-25";
pub const MODERN_VERSION: &str = "2026-07-28";

pub trait Transport {
    /// As a measurement records it.
    const NAME: &str;

    async fn send(&mut self, message: &Outgoing) -> Result<(), Failure>;

    /// Safe to cancel: no message is lost.
    async fn receive(&mut self) -> Result<Incoming, Failure>;

    /// Starts to hear what the server says unasked, where that takes a connection of its own.
    fn listen(&mut self) {}

    /// The HTTP status with which the server refused the last notification.
    fn refused_with(&self) -> Option<u16> {
        None
    }

    /// Whether a part of a message has come, and not its end.
    fn is_mid_message(&self) -> bool;

    /// The package and SDK versions, known only while a process that we started is running.
    fn resolved(&self) -> PackageVersions {
        PackageVersions::default()
    }

    async fn close(self) -> ClosingOutput;
}

pub struct Outgoing {
    pub body: String,
    /// `None` for a notification or a reply.
    pub id: Option<i64>,
    /// What HTTP repeats of the message in its headers.
    pub headers: Vec<(String, String)>,
}

pub enum Incoming {
    Message(Json),
    /// The transport's own answer to the pending request, such as an HTTP error.
    Refusal(Refusal),
}

#[derive(Clone, Debug, Default)]
pub struct Refusal {
    /// `None` unless it was a JSON-RPC error.
    pub code: Option<i64>,
    pub http_status: Option<u16>,
    /// The answer's stream ended before the answer came.
    pub was_cut_off: bool,
    /// Fit to show, with secrets masked.
    pub text: String,
}

#[derive(Default)]
pub struct ClosingOutput {
    /// What the server said while it was being closed.
    pub messages: Vec<Json>,
    pub stderr: String,
    /// The first line on stdout that was no message.
    pub noise: Option<String>,
}

/// A result, or the server's refusal to give one.
pub type Reply = Result<Json, Refusal>;

pub struct Session<'a, T> {
    pub transport: T,
    pub options: &'a Options,
    pub deadline: Instant,
    /// The agreed revision; `None` until there is one.
    pub version: Option<String>,
    /// The server has announced new tools since this was last cleared.
    pub tools_changed: bool,
    pub started: Instant,
    last_id: i64,
    /// A probe's arguments and its answer are the user's data, so no log has them.
    is_probing: bool,
    stray_ids: Vec<String>,
}

pub fn announces_new_tools(message: &Json) -> bool {
    message.text("method") == Some("notifications/tools/list_changed")
}

impl Refusal {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn from_error(error: &Json, secrets: &mcp_cost_core::secrets::Secrets) -> Self {
        let code = error.get("code").and_then(Json::as_integer);
        let said = secrets.quote(error.text("message").unwrap_or(&error.canonical()));
        let supported = error
            .at("/data/supported")
            .map(|versions| format!(" (it supports {})", secrets.quote(&versions.canonical())));
        let number = code.map(|code| format!("{code}, ")).unwrap_or_default();
        let text = format!("error {number}{said}{}", supported.unwrap_or_default());
        Self {
            code,
            ..Self::new(text)
        }
    }
}

impl<'a, T: Transport> Session<'a, T> {
    pub fn new(transport: T, options: &'a Options, deadline: Instant) -> Self {
        Self {
            transport,
            options,
            deadline,
            version: None,
            tools_changed: false,
            started: Instant::now(),
            last_id: 0,
            is_probing: false,
            stray_ids: Vec::new(),
        }
    }

    pub fn is_modern(&self) -> bool {
        self.version.as_deref() == Some(MODERN_VERSION)
    }

    pub fn client_info(&self) -> Value {
        json!({"name": self.options.client_name, "version": env!("CARGO_PKG_VERSION")})
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Result<Reply, Failure> {
        self.request_with(method, params, Vec::new()).await
    }

    pub async fn request_with(
        &mut self,
        method: &str,
        params: Value,
        headers: Vec<(String, String)>,
    ) -> Result<Reply, Failure> {
        let first_try = self.request_once(method, params.clone(), headers.clone());
        match first_try.await? {
            // The newest revision cannot resume a stream. It has the client send the request again.
            Err(refusal) if refusal.was_cut_off && self.is_modern() => {
                self.request_once(method, params, headers).await
            }
            reply => Ok(reply),
        }
    }

    async fn request_once(
        &mut self,
        method: &str,
        mut params: Value,
        mut headers: Vec<(String, String)>,
    ) -> Result<Reply, Failure> {
        self.last_id += 1;
        self.is_probing = ["tools/call", "resources/read", "prompts/get"].contains(&method);
        if self.is_modern() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
                "io.modelcontextprotocol/clientCapabilities": self.options.client_capabilities,
                "io.modelcontextprotocol/clientInfo": self.client_info(),
            });
            headers.push(("Mcp-Method".to_owned(), method.to_owned()));
        }
        let deadline = self.deadline;
        let id = self.last_id;
        let body = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let exchange = async {
            self.send(body.to_string(), Some(id), headers).await?;
            loop {
                let incoming = self.transport.receive().await?;
                if let Some(reply) = self.handle(incoming).await? {
                    return Ok::<_, Failure>(reply);
                }
            }
        };
        match timeout_at(deadline, exchange).await {
            Ok(Err(failure)) => Err(Failure {
                message: failure.message.replace(PENDING, method),
                ..failure
            }),
            Ok(reply) => reply,
            Err(_) => Err(self.timed_out(method)),
        }
    }

    pub async fn notify(&mut self, method: &str) -> Result<(), Failure> {
        let body = json!({"jsonrpc": "2.0", "method": method}).to_string();
        timeout_at(self.deadline, self.send(body, None, Vec::new()))
            .await
            .unwrap_or_else(|_| Err(self.timed_out(method)))
    }

    /// Listens until the server announces new tools, or it is `end`.
    pub async fn await_change(&mut self, end: Instant) {
        let end = self.deadline.min(end);
        let listen = async {
            while !self.tools_changed {
                let incoming = self.transport.receive().await?;
                self.handle(incoming).await?;
            }
            Ok::<_, Failure>(())
        };
        // An error is ignored here, because the server has already given its whole list.
        let _ = timeout_at(end, listen).await;
    }

    async fn send(
        &mut self,
        body: String,
        id: Option<i64>,
        mut headers: Vec<(String, String)>,
    ) -> Result<(), Failure> {
        if let Some(version) = &self.version {
            headers.push(("MCP-Protocol-Version".to_owned(), version.clone()));
        }
        self.log(">", || body.clone());
        self.transport.send(&Outgoing { body, id, headers }).await
    }

    /// Returns the reply, if this is the one to the last request.
    async fn handle(&mut self, incoming: Incoming) -> Result<Option<Reply>, Failure> {
        let mut message = match incoming {
            Incoming::Message(message) => message,
            Incoming::Refusal(refusal) => {
                self.log("<", || refusal.text.clone());
                return Ok(Some(Err(refusal)));
            }
        };
        self.log("<", || message.canonical());
        // A request is recognised by its `method`. The server numbers its own requests, so its ids
        // can equal ours.
        if let Some(method) = message.text("method") {
            self.tools_changed |= announces_new_tools(&message);
            if let Some(id) = message.given("id") {
                let answer = self.answer_to(method);
                let body = format!(r#"{{"jsonrpc":"2.0","id":{},{answer}}}"#, id.canonical());
                self.send(body, None, Vec::new()).await?;
            }
            return Ok(None);
        }
        match (message.given("id"), message.given("error")) {
            (Some(id), _) if !is_id(id, self.last_id) => {
                if self.stray_ids.len() < 3 {
                    self.stray_ids
                        .push(self.options.secrets.quote(&id.canonical()));
                }
                Ok(None)
            }
            (_, Some(error)) => Ok(Some(Err(Refusal::from_error(error, &self.options.secrets)))),
            (Some(_), None) => Ok(Some(Ok(message.take("result").unwrap_or(Json::Null)))),
            (None, None) => Ok(None),
        }
    }

    fn log(&self, direction: &str, message: impl FnOnce() -> String) {
        if self.is_probing {
            log::debug!("mcp {direction} {} bytes of a probe", message().len());
        } else {
            log::debug!(
                "mcp {direction} {}",
                self.options.secrets.scrub_quote(&message())
            );
        }
    }

    fn answer_to(&self, method: &str) -> &'static str {
        match method {
            "ping" => r#""result":{}"#,
            "roots/list" if self.options.client_capabilities.get("roots").is_some() => {
                r#""result":{"roots":[]}"#
            }
            _ => r#""error":{"code":-32601,"message":"Method not found"}"#,
        }
    }

    fn timed_out(&self, method: &str) -> Failure {
        let timeout = humantime::format_duration(self.options.timeout);
        if self.transport.is_mid_message() {
            let message = format!(
                "The server's answer to `{method}` began and then stopped, and had not ended within {timeout}. Check that it flushes each whole message, with a line break on stdio and the right `Content-Length` over HTTP."
            );
            return Failure::new(ErrorKind::Timeout, message);
        }
        let mut message = format!("The server did not answer `{method}` within {timeout}.");
        if self.stray_ids.is_empty() {
            message += " If it is slow to start, build or install it in an earlier step, or raise `timeout`.";
        } else {
            let strays = series(self.stray_ids.clone(), 3);
            message += &format!(
                " It answered with the id {strays}, but the request's was {}. Make it echo the id.",
                self.last_id
            );
        }
        Failure::new(ErrorKind::Timeout, message)
    }
}

/// A placeholder in a transport's error message. The session replaces it with the method's name.
pub const PENDING: &str = "<pending method>";

/// Some servers send a numeric id back as a string.
pub fn is_id(value: &Json, id: i64) -> bool {
    value.as_integer().or_else(|| value.as_str()?.parse().ok()) == Some(id)
}

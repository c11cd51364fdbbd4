//! Streamable HTTP: a POST for each message, answered with JSON or with an event stream.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Method, StatusCode};
use mcp_cost_core::framing::messages_in;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::endpoint::{Endpoint, Stream, error_status, is_stream};
use super::session::{ClosingOutput, Incoming, Outgoing, Refusal, Transport, is_id};
use crate::net;

const SESSION_HEADER: &str = "Mcp-Session-Id";
const DELETE_TIMEOUT: Duration = Duration::from_secs(2);

type Received = Result<Incoming, Failure>;
/// A delivery, with the id of the request that it answers, if it answers one.
type Addressed = (Option<i64>, Received);

pub struct Streamable<'a> {
    endpoint: &'a Endpoint,
    /// The session's id and the agreed revision, which every later request repeats.
    session_id: Option<String>,
    version: Option<(String, String)>,
    ready: VecDeque<Incoming>,
    /// The request that is waiting for its answer.
    pending: Option<i64>,
    is_mid_message: Arc<AtomicBool>,
    refused_with: Option<u16>,
    streams: JoinSet<()>,
    channel: (mpsc::Sender<Addressed>, mpsc::Receiver<Addressed>),
}

impl<'a> Streamable<'a> {
    pub fn new(endpoint: &'a Endpoint) -> Self {
        Self {
            endpoint,
            session_id: None,
            version: None,
            ready: VecDeque::new(),
            pending: None,
            is_mid_message: Arc::default(),
            refused_with: None,
            streams: JoinSet::new(),
            channel: mpsc::channel(1),
        }
    }

    fn session_header(&self) -> Option<(String, String)> {
        Some((SESSION_HEADER.to_owned(), self.session_id.clone()?))
    }

    fn lasting_headers(&self) -> Vec<(String, String)> {
        let headers = [self.session_header(), self.version.clone()];
        headers.into_iter().flatten().collect()
    }

    fn reader(&self) -> Reader {
        Reader {
            endpoint: self.endpoint.clone(),
            headers: self.lasting_headers(),
            deliveries: self.channel.0.clone(),
        }
    }
}

impl Transport for Streamable<'_> {
    const NAME: &'static str = "http";

    async fn send(&mut self, message: &Outgoing) -> Result<(), Failure> {
        let header = |wanted| message.headers.iter().find(|(name, _)| name == wanted);
        self.version = header("MCP-Protocol-Version").cloned();
        // The modern era has no sessions, so an id left by a refused `initialize` is not sent.
        let is_modern = header("Mcp-Method").is_some();
        if is_modern {
            self.session_id = None;
        }
        let mut headers = message.headers.clone();
        headers.extend(self.session_header());
        let url = &self.endpoint.url;
        self.is_mid_message = Arc::default();
        let response = self.endpoint.post(url, &headers, &message.body).await?;
        self.refused_with = error_status(&response);
        let Some(id) = message.id else { return Ok(()) };
        self.pending = Some(id);
        if response.status() == StatusCode::NOT_FOUND && self.session_id.is_some() {
            let message = "The server forgot its session twice (HTTP 404). If it runs as several replicas, make its sessions sticky or turn them off.";
            return Err(Failure::new(ErrorKind::Session, message));
        }
        if self.version.is_none() && response.status().is_success() {
            self.session_id = net::header(response.headers(), SESSION_HEADER).map(str::to_owned);
        }
        if is_stream(&response) {
            let stream = Stream::new(response);
            self.is_mid_message = Arc::clone(&stream.is_stalled);
            self.streams
                .spawn(self.reader().answer(stream, id, !is_modern));
            return Ok(());
        }
        self.is_mid_message.store(true, Ordering::Relaxed);
        let answer = self.endpoint.read(response).await;
        self.is_mid_message.store(false, Ordering::Relaxed);
        match answer? {
            Ok(messages) => self
                .ready
                .extend(messages.into_iter().map(Incoming::Message)),
            Err(refusal) => self.ready.push_back(Incoming::Refusal(refusal)),
        }
        Ok(())
    }

    async fn receive(&mut self) -> Received {
        if let Some(incoming) = self.ready.pop_front() {
            return Ok(incoming);
        }
        while let Some((answers, delivery)) = self.channel.1.recv().await {
            // The late answer to a request whose time ran out must not be taken for this one's.
            if answers.is_none() || answers == self.pending {
                return delivery;
            }
        }
        Err(Failure::new(
            ErrorKind::Unreachable,
            "The connection ended.",
        ))
    }

    fn listen(&mut self) {
        self.streams.spawn(self.reader().unprompted());
    }

    fn refused_with(&self) -> Option<u16> {
        self.refused_with
    }

    fn is_mid_message(&self) -> bool {
        self.is_mid_message.load(Ordering::Relaxed)
    }

    async fn close(mut self) -> ClosingOutput {
        self.streams.abort_all();
        if self.session_id.is_some() {
            let _ = self
                .endpoint
                .request(Method::DELETE, &self.endpoint.url, &self.lasting_headers())
                .timeout(DELETE_TIMEOUT)
                .send()
                .await;
        }
        ClosingOutput::default()
    }
}

/// Reads one stream beside the session.
struct Reader {
    endpoint: Endpoint,
    headers: Vec<(String, String)>,
    deliveries: mpsc::Sender<Addressed>,
}

impl Reader {
    async fn open(&self, last_id: Option<String>) -> Option<Stream> {
        let mut headers = self.headers.clone();
        headers.extend(last_id.map(|id| ("Last-Event-ID".to_owned(), id)));
        let response = self.endpoint.get_stream(&headers).await.ok()?;
        is_stream(&response).then(|| Stream::new(response))
    }

    /// The stream for what the server says unasked, which it need not offer.
    async fn unprompted(self) {
        let Some(mut stream) = self.open(None).await else {
            return;
        };
        while let Ok(Some(event)) = stream.next().await {
            for message in messages_in(&event.data).unwrap_or_default() {
                if message.get("method").is_some() {
                    self.pass_on(message).await;
                }
            }
        }
    }

    /// Delivers a message that answers no request.
    async fn pass_on(&self, message: Json) {
        let delivery = Ok(Incoming::Message(message));
        let _ = self.deliveries.send((None, delivery)).await;
    }

    async fn answer(self, stream: Stream, id: i64, may_resume: bool) {
        let answer = self.until_answered(stream, id, may_resume).await;
        let _ = self.deliveries.send((Some(id), answer)).await;
    }

    /// Stops at the answer, since the server may hold the stream open after it.
    async fn until_answered(&self, mut stream: Stream, id: i64, may_resume: bool) -> Received {
        loop {
            while let Some(event) = stream.next().await? {
                for message in messages_in(&event.data)? {
                    let is_reply = message.get("method").is_none();
                    if is_reply && let Some(error) = message.given("error") {
                        let refusal = Refusal::from_error(error, &self.endpoint.secrets);
                        return Ok(Incoming::Refusal(refusal));
                    }
                    if is_reply && is_id(message.get("id").unwrap_or(&Json::Null), id) {
                        return Ok(Incoming::Message(message));
                    }
                    self.pass_on(message).await;
                }
            }
            if may_resume && let Some(resumed) = self.resume(&stream).await {
                stream = resumed;
            } else {
                return Ok(Incoming::Refusal(Refusal {
                    was_cut_off: true,
                    ..Refusal::new("a stream that ended without an answer")
                }));
            }
        }
    }

    /// Before revision 2026-07-28, once it has sent an event id, a server may hang up and be polled.
    async fn resume(&self, ended: &Stream) -> Option<Stream> {
        let last_id = ended.framer.last_id.clone()?;
        let retry_ms = ended.framer.retry_ms;
        tokio::time::sleep(Duration::from_millis(retry_ms.unwrap_or(250).max(10))).await;
        let mut stream = self.open(Some(last_id.clone())).await?;
        stream.framer.last_id = Some(last_id);
        stream.framer.retry_ms = retry_ms;
        Some(stream)
    }
}

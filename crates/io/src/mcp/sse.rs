//! HTTP+SSE, from revision 2024-11-05: messages are POSTed, and answered on one long stream.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;

use mcp_cost_core::framing::messages_in;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::endpoint::{Endpoint, Stream, error_status, is_stream};
use super::session::{ClosingOutput, Incoming, Outgoing, PENDING, Refusal, Transport};

/// A Streamable HTTP server answers a GET with a stream too, which never names an endpoint.
const ENDPOINT_WAIT: std::time::Duration = std::time::Duration::from_secs(5);

pub struct Sse<'a> {
    endpoint: &'a Endpoint,
    stream: Stream,
    /// Where the server said to POST.
    inbox: Url,
    ready: VecDeque<Incoming>,
    refused_with: Option<u16>,
}

impl<'a> Sse<'a> {
    /// The inner error means that the address does not offer this transport.
    pub async fn connect(
        endpoint: &'a Endpoint,
        deadline: Instant,
    ) -> Result<Result<Self, Refusal>, Failure> {
        let connect = async {
            let response = endpoint.get_stream(&[]).await?;
            if !is_stream(&response) {
                // An error here is about the GET, and says nothing of how the server speaks MCP.
                return Ok(Err(match endpoint.read(response).await? {
                    Ok(_) => Refusal::new("no stream"),
                    Err(said) => Refusal { code: None, ..said },
                }));
            }
            let base = response.url().clone();
            let mut stream = Stream::new(response);
            while let Some(event) = stream.next().await? {
                if event.kind != "endpoint" {
                    continue;
                }
                let Ok(inbox) = base.join(event.data.trim()) else {
                    continue;
                };
                if inbox.origin() != base.origin() {
                    let message = format!(
                        "{} says to post to {}, on another origin. Make the server's `endpoint` relative.",
                        endpoint.shown(),
                        endpoint.show(&inbox)
                    );
                    return Err(Failure::new(ErrorKind::Protocol, message));
                }
                return Ok(Ok(Self {
                    endpoint,
                    stream,
                    inbox,
                    ready: VecDeque::new(),
                    refused_with: None,
                }));
            }
            Ok(Err(Refusal::new("a stream without an `endpoint` event")))
        };
        timeout_at(deadline.min(Instant::now() + ENDPOINT_WAIT), connect)
            .await
            .unwrap_or_else(|_| Ok(Err(Refusal::new("no `endpoint` event in time"))))
    }
}

impl Transport for Sse<'_> {
    const NAME: &'static str = "sse";

    async fn send(&mut self, message: &Outgoing) -> Result<(), Failure> {
        let Outgoing { body, id, headers } = message;
        let response = self.endpoint.post(&self.inbox, headers, body).await?;
        self.refused_with = error_status(&response);
        if self.refused_with.is_none() || id.is_none() {
            return Ok(());
        }
        let stream = self.endpoint.shown();
        let inbox = self.endpoint.show(&self.inbox);
        let message = format!(
            "{stream} says to post to {inbox}, which answers HTTP {}. Behind a proxy, the server's `endpoint` needs the proxy's prefix.",
            response.status()
        );
        Err(Failure::new(ErrorKind::Protocol, message))
    }

    async fn receive(&mut self) -> Result<Incoming, Failure> {
        loop {
            if let Some(incoming) = self.ready.pop_front() {
                return Ok(incoming);
            }
            let Some(event) = self.stream.next().await? else {
                let message = format!(
                    "The server's stream ended before it answered `{PENDING}`. Check its log."
                );
                return Err(Failure::new(ErrorKind::Unreachable, message));
            };
            self.ready
                .extend(messages_in(&event.data)?.into_iter().map(Incoming::Message));
        }
    }

    fn refused_with(&self) -> Option<u16> {
        self.refused_with
    }

    fn is_mid_message(&self) -> bool {
        self.stream.is_stalled.load(Ordering::Relaxed)
    }

    async fn close(self) -> ClosingOutput {
        ClosingOutput::default()
    }
}

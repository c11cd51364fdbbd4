//! Token counts from the Anthropic and Gemini counting APIs. A failed call only omits its count.

use std::time::Duration;

use mcp_cost_core::clients::{Acceptable, Client};
use mcp_cost_core::formats::sizes::ProviderCount;
use mcp_cost_core::json::{Json, canonical_array};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tokens::{claude, inline, views};
use serde_json::{Value, json};
use url::Url;

use crate::net;

const ANTHROPIC_VERSION: &str = "2026-10-21";
const TRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Neither API counts a request without a message.
const FILLER: &str = ".";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Claude,
    Gemini,
}

#[derive(Clone)]
pub struct Account {
    pub provider: Provider,
    pub key: String,
    pub model: String,
    pub base: Url,
}

/// Why a provider gave no count.
#[derive(Debug, thiserror::Error)]
enum NoCount {
    #[error("{0}")]
    Unreachable(String),
    #[error("the answer {0}")]
    BadAnswer(#[from] net::BodyError),
    #[error("HTTP {status}, {said}")]
    Refused { status: u16, said: String },
    #[error("the list holds a credential, so it was not sent")]
    HoldsACredential,
    #[error("the API counted nothing for the tools")]
    Nothing,
}

impl From<reqwest::Error> for NoCount {
    fn from(error: reqwest::Error) -> Self {
        Self::Unreachable(net::root_cause(&error.without_url()))
    }
}

impl Account {
    pub async fn count(&self, tools: &[Json], secrets: &Secrets) -> ProviderCount {
        let (name, api) = match self.provider {
            Provider::Claude => ("claude", Client::AnthropicApi),
            Provider::Gemini => ("gemini", Client::GeminiApi),
        };
        let acceptable = Acceptable::new(api, tools);
        let definitions: Vec<_> = acceptable
            .tools
            .iter()
            .filter_map(views::model_tool)
            .map(|tool| tool.to_value())
            .collect();
        let inlined = inline::list(tools).map(|tools| canonical_array(tools.into_iter().flatten()));
        let as_text = async { self.ask(inlined.as_ref()?, &[], secrets).await.ok() };
        let (bare, with_tools, as_text) = if secrets.appear_in(&canonical_array(tools)) {
            let withheld = || Err(NoCount::HoldsACredential);
            (withheld(), withheld(), None)
        } else {
            tokio::join!(
                self.ask(FILLER, &[], secrets),
                self.ask(FILLER, &definitions, secrets),
                as_text
            )
        };
        let tokens = bare.and_then(|bare| match with_tools? - bare {
            ..=0 if !definitions.is_empty() => Err(NoCount::Nothing),
            tokens => Ok(tokens),
        });
        ProviderCount {
            provider: name.to_owned(),
            model: self.model.clone(),
            tokens: tokens.as_ref().ok().copied(),
            inlined_text_tokens: as_text,
            unavailable: tokens.err().map(|cause| cause.to_string()),
            offline_tokens: (self.provider == Provider::Claude)
                .then(|| claude::count_tools(&acceptable.tools)),
            rewritten: acceptable.rewritten,
            left_out: acceptable.left_out,
        }
    }

    fn request(
        &self,
        client: &reqwest::Client,
        text: &str,
        tools: &[Value],
    ) -> reqwest::RequestBuilder {
        let base = self.base.as_str().trim_end_matches('/');
        match self.provider {
            Provider::Claude => {
                let mut body =
                    json!({"model": self.model, "messages": [{"role": "user", "content": text}]});
                if !tools.is_empty() {
                    body["tools"] = tools.into();
                }
                client
                    .post(format!("{base}/v1/messages/count_tokens"))
                    .json(&body)
                    .header("x-api-key", &self.key)
                    .header("anthropic-version", ANTHROPIC_VERSION)
            }
            Provider::Gemini => {
                let model = format!("models/{}", self.model.trim_start_matches("models/"));
                let mut request = json!({"model": model, "contents": [{"role": "user", "parts": [{"text": text}]}]});
                // `parameters` takes only a subset of JSON Schema.
                let declaration = |tool: &Value| json!({"name": tool["name"], "description": tool["description"], "parametersJsonSchema": tool["input_schema"]});
                if !tools.is_empty() {
                    request["tools"] = json!([{"functionDeclarations": tools.iter().map(declaration).collect::<Vec<_>>()}]);
                }
                client
                    .post(format!("{base}/v1beta/{model}:countTokens"))
                    .header("x-goog-api-key", &self.key)
                    .json(&json!({"generateContentRequest": request}))
            }
        }
    }

    async fn ask(&self, text: &str, tools: &[Value], secrets: &Secrets) -> Result<i64, NoCount> {
        // A redirect would carry the key's header to another host.
        let client = net::client_for(&self.base)
            .timeout(Duration::from_secs(30))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        let mut tries = 0;
        loop {
            let response = self.request(&client, text, tools).send().await?;
            let status = response.status().as_u16();
            let named_wait = net::header(response.headers(), "retry-after")
                .and_then(|seconds| seconds.parse().ok())
                .map(Duration::from_secs);
            let body = net::read_body(response).await?;
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let count = body.get("input_tokens").or(body.get("totalTokens"));
            if status == 200
                && let Some(count) = count.and_then(Value::as_i64)
            {
                return Ok(count);
            }
            tries += 1;
            let wait = named_wait.unwrap_or(Duration::from_millis(500) * tries);
            if !(status == 429 || status >= 500) || tries == TRIES || wait > LONGEST_WAIT {
                let said = secrets.quote(body["error"]["message"].as_str().unwrap_or("no count"));
                return Err(NoCount::Refused { status, said });
            }
            tokio::time::sleep(wait).await;
        }
    }
}

//! `measurement.json`: key for key that of mcp-context-cost, so that each tool verifies the
//! other's.

use serde::Serialize;
use serde_json::value::RawValue;

use super::masking::masked;
use super::sizes::{ProbeSize, ProviderCount, SideList};
use crate::json::Json;
use crate::list::capture::Capture;
use crate::list::observation::{Delivery, ErrorKind, Failure, Observation, Status};
use crate::list::resolved::PackageVersions;
use crate::list::saved::FORMAT_VERSION;
use crate::secrets::Secrets;
use crate::size_limits::MIB;
use crate::tokens;
use crate::tokens::Tokenizer;

pub const METHODOLOGY: &str = "1.0";

/// How a measurement was taken. It holds names, never values.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub name: String,
    pub measured_at: String,
    pub launch_command: Option<String>,
    pub env_names: Vec<String>,
    pub header_names: Vec<String>,
    pub docker_image: Option<String>,
    pub timeout_ms: u64,
    pub auth_scope: Option<String>,
    pub client: Option<serde_json::Value>,
    pub remote: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    methodology_version: &'static str,
    provider: &'static str,
    encoding: &'static str,
    pub status: Status,
    total_tokens: Option<i64>,
    tool_count: Option<usize>,
    tools: Vec<ToolRow>,
    canonical_sha256: Option<String>,
    raw_tools_capture: Option<Box<RawValue>>,
    measured_at: String,
    server_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    server_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    launch_command: Option<String>,
    env_var_names: Vec<String>,
    isolation: serde_json::Value,
    timeout_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<String>,
    format_version: i64,
    /// Null if the server has none, and absent if the source does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    server_instructions: Option<Option<String>>,
    protocol_version: Option<String>,
    transport: Option<String>,
    auth_scope: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    header_names: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_lists: Vec<SideList>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probes: Vec<ProbeSize>,
    #[serde(skip_serializing_if = "Delivery::is_usual")]
    delivery: Delivery,
    #[serde(skip_serializing_if = "PackageVersions::is_unknown")]
    resolved: PackageVersions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub provider_counts: Vec<ProviderCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_kind: Option<ErrorKind>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub metadata: serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolRow {
    name: String,
    tokens: i64,
    description_tokens: i64,
    input_schema_tokens: i64,
}

impl Measurement {
    pub fn from_observation(
        Observation { counted, facts }: &Observation,
        provenance: Provenance,
        secrets: &Secrets,
    ) -> Self {
        let rows = counted
            .tools
            .iter()
            .zip(counted.capture.tools())
            .map(|(tool, json)| ToolRow {
                name: tool.name.clone(),
                tokens: tool.wire,
                description_tokens: tokens::count_description(json),
                input_schema_tokens: tokens::count_input_schema(json),
            });
        let instructions = counted.capture.instructions();
        let blank = Self::blank(facts.status(), provenance);
        Self {
            total_tokens: Some(counted.wire),
            tool_count: Some(counted.tools.len()),
            tools: rows.collect(),
            canonical_sha256: Some(counted.canonical_hash()),
            raw_tools_capture: RawValue::from_string(readable(&counted.capture)).ok(),
            server_name: facts.server_name.clone().unwrap_or(blank.server_name),
            server_version: facts.server_version.clone(),
            notes: (!facts.warnings.is_empty())
                .then(|| secrets.scrub(&super::sentences(&facts.warnings).join("\n"))),
            server_instructions: instructions
                .map(|text| (!text.is_empty()).then(|| text.to_owned())),
            protocol_version: facts.protocol_version.clone(),
            transport: facts.transport.clone(),
            delivery: facts.delivery,
            resolved: facts.resolved.clone(),
            other_lists: facts.side_lists.clone(),
            probes: masked(super::converted(&facts.probes), secrets),
            ..blank
        }
    }

    pub fn from_failure(failure: &Failure, provenance: Provenance, secrets: &Secrets) -> Self {
        let notes = match failure.stderr.as_str() {
            "" => failure.message.clone(),
            stderr => format!("{}\nstderr: {stderr}", failure.message),
        };
        Self {
            notes: Some(secrets.scrub(&notes)),
            error_kind: Some(failure.kind),
            ..Self::blank(failure.status(provenance.remote), provenance)
        }
    }

    fn blank(status: Status, provenance: Provenance) -> Self {
        Self {
            methodology_version: METHODOLOGY,
            provider: "tiktoken",
            encoding: Tokenizer::O200k.name(),
            status,
            total_tokens: None,
            tool_count: None,
            tools: Vec::new(),
            canonical_sha256: None,
            raw_tools_capture: None,
            measured_at: provenance.measured_at,
            server_name: provenance.name,
            server_version: None,
            launch_command: provenance.launch_command,
            env_var_names: provenance.env_names,
            isolation: match provenance.docker_image {
                Some(image) => {
                    serde_json::json!({"docker": true, "image": image, "network": "bridge"})
                }
                None => serde_json::json!({"docker": false}),
            },
            timeout_ms: provenance.timeout_ms,
            notes: None,
            format_version: FORMAT_VERSION,
            server_instructions: None,
            protocol_version: None,
            transport: None,
            auth_scope: provenance.auth_scope,
            header_names: provenance.header_names,
            client: provenance.client,
            other_lists: Vec::new(),
            probes: Vec::new(),
            delivery: Delivery::default(),
            resolved: PackageVersions::default(),
            provider_counts: Vec::new(),
            error_kind: None,
            metadata: serde_json::Map::new(),
        }
    }
}

/// Indented, unless that could take the file past the size that can be read back.
fn readable(capture: &Capture) -> String {
    let tools = capture.tools();
    let indentation: usize = tools
        .iter()
        .map(|tool| 4 * (tool.depth() + 2) * tool.value_count())
        .sum();
    if capture.canonical().len() + indentation > 8 * MIB {
        return capture.as_written();
    }
    Json::Array(tools.to_vec()).indented(1)
}

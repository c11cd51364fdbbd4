//! Reading a tool list in any of the forms in which people save one.

mod conversion;
mod note;
mod snapshot;

pub use note::Note;
use serde_json::value::RawValue;

use super::capture::Capture;
use super::observation::{Delivery, Facts, Observation, ProbeSize, SideList};
use super::resolved::{Package, PackageVersions};
use super::warning::ListWarning;
use crate::framing::Events;
use crate::json::{Json, ParseError};
use crate::size_limits;
use crate::size_limits::Exceeded;
use crate::text::phrases::quoted;
use crate::tokens::{Counted, hashes};

pub const FORMAT_VERSION: i64 = 1;

/// Each message completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum SavedError {
    #[error("is empty. Save the server's `tools/list` answer in it, or run `mcp-cost measure`")]
    Empty,
    #[error(
        "is not valid JSON: {0}. Save the answer to `tools/list` alone, without log lines or comments"
    )]
    Syntax(serde_json::Error),
    #[error(
        "is a snapshot of {0}, which is not JSON. Save the list with `mcp-cost measure`, and give the `measurement.json` that it writes"
    )]
    Snapshot(&'static str),
    #[error(transparent)]
    Exceeded(#[from] Exceeded),
    #[error(
        "holds no tool list. It should be a tool, an array of tools, an object with `tools`, a `tools/list` response or a measurement"
    )]
    NoList,
    #[error(
        "is not one tool with a name and an input schema, as each file in a folder of tools must be. Move it elsewhere, or give this file in place of the folder"
    )]
    NotOneTool,
    #[error(
        "is a partial list: its last page has a `nextCursor` or a `next_cursor`. Save every page, one to a line, or measure the server itself"
    )]
    Partial,
    #[error("holds more than one whole list. Keep one, or the pages of one")]
    SeveralLists,
    #[error("holds an error instead of a list: {0}. Save it again once the server answers")]
    Refusal(String),
    #[error("records a failed measurement ({0}), which has no list. Measure the server again")]
    FailedMeasurement(String),
    #[error(
        "has `formatVersion` {0}, and this release reads up to {FORMAT_VERSION}. Upgrade mcp-cost"
    )]
    Newer(String),
}

impl From<ParseError> for SavedError {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::Syntax(error) => Self::Syntax(error),
            ParseError::Exceeded(limit) => Self::Exceeded(limit),
        }
    }
}

/// Refuses a stored document that a later release wrote in a newer format.
pub fn check_version(document: &Json) -> Result<(), SavedError> {
    let Some(version) = document.given("formatVersion") else {
        return Ok(());
    };
    match version.as_integer() {
        Some(..=FORMAT_VERSION) => Ok(()),
        _ => Err(SavedError::Newer(quoted(&version.canonical()))),
    }
}

pub fn read(text: &str) -> Result<Observation, SavedError> {
    let mut documents = documents(snapshot::json_within(text)?)?;
    documents.iter().try_for_each(check_version)?;
    let is_message = |item: &Json| item.get("jsonrpc").is_some();
    let is_lone_tool = |item: &Json| conversion::is_tool(item) && item.get("tools").is_none();
    if !documents.is_empty() && documents.iter().all(is_lone_tool) {
        return from_dump(documents, None, Facts::default());
    }
    match documents.as_mut_slice() {
        [] => Err(SavedError::Empty),
        [Json::Array(batch)] if batch.iter().any(is_message) => {
            from_messages(std::mem::take(batch))
        }
        [Json::Array(items)]
            if !items.is_empty() && items.iter().all(|item| item.as_object().is_none()) =>
        {
            Err(SavedError::NoList)
        }
        [Json::Array(tools)] => from_dump(std::mem::take(tools), None, Facts::default()),
        [measurement] if is_measurement(measurement) => from_measurement(measurement),
        _ => from_messages(documents),
    }
}

/// One file of a folder of tools.
pub fn one_tool(text: &str) -> Result<Json, SavedError> {
    let tool = Json::parse(snapshot::json_within(text)?)?;
    if conversion::is_tool(&tool) {
        Ok(tool)
    } else {
        Err(SavedError::NotOneTool)
    }
}

/// A folder has no order of its own, so its tools are put in the order of their names.
pub fn from_separate_tools(mut tools: Vec<Json>) -> Result<Observation, SavedError> {
    tools.sort_by_cached_key(|tool| conversion::definition(tool).text("name").map(str::to_owned));
    from_dump(tools, None, Facts::default())
}

/// The list as an MCP server would send it. `None` if it already is in that form.
pub fn converted(capture: &Capture) -> Result<Option<(Counted, Note)>, Exceeded> {
    let Some((tools, note)) = conversion::to_mcp(capture.tools()) else {
        return Ok(None);
    };
    let capture = Capture::new(tools, capture.instructions().map(str::to_owned))?;
    Ok(Some((Counted::new(capture), note)))
}

/// Whether the document is a capture as `Capture::stored` writes it.
fn is_stored_capture(document: &Json) -> bool {
    let is_ours = |key| ["formatVersion", "instructions", "tools"].contains(&key);
    document.get("formatVersion").is_some() && document.entries().all(|(key, _)| is_ours(key))
}

/// A measurement's own `tools` are figures, which must never be counted as a list.
pub fn is_measurement(document: &Json) -> bool {
    document.has_any(&["rawToolsCapture", "methodologyVersion", "canonicalSha256"])
}

fn documents(text: &str) -> Result<Vec<Json>, SavedError> {
    let opens_as_json = text.trim_start().starts_with(['[', '{']);
    if !opens_as_json && text.lines().any(|line| line.starts_with("data:")) {
        let mut framer = Events::default();
        let mut events = framer.push(text.as_bytes())?;
        events.extend(framer.push(b"\n\n")?);
        events.retain(|event| event.kind == "message");
        return parse_all(events.iter().map(|event| event.data.as_str()));
    }
    match Json::parse(text) {
        Err(ParseError::Syntax(_)) => {
            let pieces = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
            let pieces: Vec<_> = pieces
                .collect::<Result<_, _>>()
                .map_err(SavedError::Syntax)?;
            parse_all(pieces.into_iter().map(RawValue::get))
        }
        whole => Ok(vec![whole?]),
    }
}

fn parse_all<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Vec<Json>, SavedError> {
    let mut values = 0;
    let parse = |text| {
        let document = Json::parse(text)?;
        values += document.value_count();
        if values > size_limits::JSON_VALUES {
            Err(Exceeded::Values.into())
        } else {
            Ok(document)
        }
    };
    texts.map(parse).collect()
}

pub fn from_measurement(measurement: &mut Json) -> Result<Observation, SavedError> {
    let Some(Json::Array(tools)) = measurement.take("rawToolsCapture") else {
        return Err(SavedError::FailedMeasurement(quoted(
            measurement.text("status").unwrap_or("no capture"),
        )));
    };
    let text = |key| measurement.text(key).map(str::to_owned);
    let side_list = |list: &Json| {
        let number = |key| list.get(key).and_then(Json::as_integer);
        Some(SideList {
            kind: list.text("kind")?.to_owned(),
            count: number("count"),
            tokens: number("tokens"),
        })
    };
    let probe = |probe: &Json| {
        let number = |key| {
            probe
                .get(key)
                .and_then(Json::as_integer)
                .filter(|number| (0..1 << 40).contains(number))
        };
        Some(ProbeSize {
            name: probe.text("name")?.to_owned(),
            bytes: number("bytes")?,
            tokens: number("tokens")?,
            image_tokens: number("imageTokens"),
            uncounted_blocks: number("uncountedBlocks").unwrap_or(0) as usize,
            savings: None,
        })
    };
    let package = |key| {
        let package = measurement.get("resolved")?.get(key)?;
        Package::new(package.text("name")?, package.text("version")?)
    };
    let side_lists = measurement.items("otherLists").iter();
    let facts = Facts {
        server_name: text("serverName"),
        server_version: text("serverVersion"),
        protocol_version: text("protocolVersion"),
        resolved: PackageVersions {
            package: package("package"),
            sdk: package("sdk"),
        },
        dynamic: measurement.text("status") == Some("dynamic"),
        delivery: delivery(measurement.get("delivery").unwrap_or(&Json::Null)),
        side_lists: side_lists.filter_map(side_list).collect(),
        probes: measurement
            .items("probes")
            .iter()
            .filter_map(probe)
            .collect(),
        ..Facts::default()
    };
    let instructions = measurement
        .get("serverInstructions")
        .map(|_| text("serverInstructions").unwrap_or_default());
    observation(tools, instructions, facts)
}

fn delivery(stored: &Json) -> Delivery {
    serde_json::from_value(stored.to_value()).unwrap_or_default()
}

fn from_messages(messages: Vec<Json>) -> Result<Observation, SavedError> {
    let mut tools = Vec::new();
    let mut instructions = None;
    let mut facts = Facts::default();
    let mut pages = 0;
    let mut first_page_size = 0;
    let mut complete = false;
    // What a server sent, and what we stored, is evidence. To convert it would hide its faults.
    let is_evidence = messages
        .iter()
        .any(|message| message.get("jsonrpc").is_some() || is_stored_capture(message));
    for mut message in messages {
        if let Some(error) = message.given("error") {
            return Err(SavedError::Refusal(quoted(
                error.text("message").unwrap_or(&error.canonical()),
            )));
        }
        let mut result = message.take("result").unwrap_or(message);
        if let Some(server) = result.get("serverInfo") {
            facts.server_name = server.text("name").map(str::to_owned);
            facts.server_version = server.text("version").map(str::to_owned);
        }
        if !is_evidence && let Some(dumped) = conversion::instructions(&result) {
            instructions = Some(dumped.to_owned());
        } else if result.has_any(&["instructions", "serverInfo", "supportedVersions"]) {
            instructions = Some(result.text("instructions").unwrap_or_default().to_owned());
        }
        let Some(Json::Array(page)) = result.take("tools") else {
            continue;
        };
        if complete {
            return Err(SavedError::SeveralLists);
        }
        pages += 1;
        if pages > size_limits::PAGES {
            return Err(Exceeded::Pages.into());
        }
        complete = result.given("nextCursor").is_none() && result.given("next_cursor").is_none();
        if pages > 1 && !page.is_empty() {
            facts.delivery.first_page_size = Some(first_page_size);
        } else if pages == 1 {
            first_page_size = page.len();
        }
        tools.extend(page);
    }
    match (pages, complete) {
        (0, _) => Err(SavedError::NoList),
        (_, false) => Err(SavedError::Partial),
        _ if is_evidence => observation(tools, instructions, facts),
        _ => from_dump(tools, instructions, facts),
    }
}

/// For a list that some other program wrote, which need not be what the server sends.
fn from_dump(
    tools: Vec<Json>,
    instructions: Option<String>,
    mut facts: Facts,
) -> Result<Observation, SavedError> {
    let as_saved = Capture::new(tools, instructions)?;
    let mut notes = Vec::new();
    let counted = match converted(&as_saved)? {
        Some((counted, note)) => {
            notes.push(note);
            facts.unconverted_hash = Some(hashes::sorted(as_saved.tools()));
            counted
        }
        None => Counted::new(as_saved),
    };
    notes.extend(Note::detect_nulls(counted.capture.tools()));
    notes.extend(Note::detect_mcptools(counted.capture.tools()));
    notes.extend(Note::detect_missing_schemas(counted.capture.tools()));
    facts.warnings = notes.into_iter().map(ListWarning::Saved).collect();
    Ok(Observation { counted, facts })
}

fn observation(
    tools: Vec<Json>,
    instructions: Option<String>,
    facts: Facts,
) -> Result<Observation, SavedError> {
    let counted = Counted::new(Capture::new(tools, instructions)?);
    Ok(Observation { counted, facts })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = r#"[{"name":"a"},{"name":"b"}]"#;
    const FIRST: &str =
        r#"{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"a"}],"nextCursor":"2"}}"#;
    const LAST: &str =
        r#"{"jsonrpc":"2.0","id":3,"result":{"tools":[{"name":"b"}],"nextCursor":null}}"#;

    #[test]
    fn every_form_gives_the_same_list() {
        for text in [
            LIST.to_owned(),
            format!(r#"{{"tools":{LIST}}}"#),
            format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":{LIST}}}}}"#),
            format!("{FIRST}\r\n\r\n{{\"method\":\"notifications/message\"}}\n{LAST}"),
            format!("[{FIRST},{LAST}]"),
            format!("HTTP/1.1 200 OK\r\n\r\nevent: message\r\ndata: {FIRST}\r\n\r\ndata: {LAST}"),
            format!(r#"{{"tools":[{{"name":"a","tokens":5}}],"rawToolsCapture":{LIST}}}"#),
        ] {
            let capture = read(&text).unwrap().counted.capture;
            assert_eq!(
                (capture.canonical(), capture.instructions()),
                (LIST, None),
                "{text}"
            );
        }
    }

    #[test]
    fn a_dump_keeps_its_instructions_under_any_spelling() {
        for member in [
            r#""server_instructions":"Hi""#,
            r#""serverInstructions":"Hi","setup_instructions":"Run it""#,
            r#""serverInfo":{"name":"s","instructions":"Hi"}"#,
        ] {
            let list = read(&format!(r#"{{{member},"tools":{LIST}}}"#)).unwrap();
            assert_eq!(list.counted.capture.instructions(), Some("Hi"), "{member}");
        }
    }

    #[test]
    fn a_stored_capture_reads_back_whole() {
        for instructions in [None, Some(String::new()), Some("Say \"hi\"".to_owned())] {
            let capture =
                Capture::new(vec![Json::object([("name", "a".into())])], instructions).unwrap();
            assert_eq!(read(&capture.stored()).unwrap().counted.capture, capture);
        }
    }

    #[test]
    fn what_is_no_whole_list_is_refused_by_its_cause() {
        for (text, cause) in [
            (" \n", "is empty"),
            (FIRST, "partial"),
            (&format!("{LAST}\n{LAST}"), "more than one"),
            (
                &format!("{FIRST}\n{{\"error\":{{\"message\":\"boom\"}}}}"),
                "boom",
            ),
            (
                r#"{"status":"timeout","tools":[],"rawToolsCapture":null}"#,
                "timeout",
            ),
            (
                r#"{"methodologyVersion":"1.0","tools":[{"name":"a","tokens":5}]}"#,
                "no capture",
            ),
            (r#"{"formatVersion":2,"tools":[]}"#, "`formatVersion` `2`"),
            (r#"{"name":"package"}"#, "no tool list"),
            (r#"["a","b"]"#, "no tool list"),
            ("[{\"name\":\n", "line 2"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}

//! What `view --json` prints.

use mcp_cost_core::clients::{Client, View};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::secrets::Secrets;

/// It is built from our own JSON value, which keeps a schema exactly as the client holds it.
pub fn json(client: Client, view: &View, secrets: &Secrets) -> String {
    let tools = view.sent_tools().iter().map(|tool| {
        let mut shown = tool.definition("schema");
        if let (Some(members), Some(text)) = (shown.as_object_mut(), &tool.text) {
            members.insert("text".into(), text.to_string().as_str().into());
        }
        secrets.scrub_json(&shown)
    });
    let document = Json::object([
        ("formatVersion", Json::from(FORMAT_VERSION as f64)),
        ("client", client.id().into()),
        ("version", client.spec().version.into()),
        ("tools", Json::Array(tools.collect())),
    ]);
    document.indented(0) + "\n"
}

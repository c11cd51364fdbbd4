//! MCP servers for tests: scripted ones, loopback ones, and the real ones from npm.

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::{Folder, Ran, source};

/// The text of a server script: the library, then `script`, then the loop.
pub fn script(script: &str) -> String {
    format!("{}\n{script}\nserve\n", include_str!("server.sh"))
}

/// Measures a scripted server. The folder keeps what it left behind.
pub fn measure_script(text: &str, flags: &str) -> (Ran, Folder) {
    let folder = Folder::new();
    (
        folder
            .write("server.sh", script(text))
            .run(&format!("measure --json {flags} -- sh server.sh")),
        folder,
    )
}

/// What a plain legacy server answers to a request; `None` for a notification.
pub fn answer(request: &Request) -> Option<Value> {
    let id = request.body.get("id")?;
    Some(match request.call() {
        "initialize" => result(
            request,
            json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "remote", "version": "1"}}),
        ),
        "tools/list" => result(request, json!({"tools": [super::tool("a", 3)]})),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
        }
    })
}

pub fn result(request: &Request, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result})
}

/// A plain Streamable HTTP server's response.
pub fn respond(request: &Request) -> Response {
    match answer(request) {
        Some(answer) => Response::json(200, &answer),
        None => Response::empty(if request.method == "POST" { 202 } else { 405 }),
    }
}

/// The command of a real server, by its name in `tests/real/npm/package.json`.
pub fn real(name: &str) -> String {
    let entry = if name.starts_with("playwright") {
        "cli.js"
    } else {
        "dist/index.js"
    };
    let path = source(&format!("tests/real/npm/node_modules/{name}/{entry}"));
    assert!(
        path.exists(),
        "run `npm ci` in tests/real/npm, as .ci/run does"
    );
    format!(
        "node {}{}",
        path.display(),
        if name.starts_with("filesystem") {
            " ."
        } else {
            ""
        }
    )
}

//! Stand-ins for npm and PyPI on loopback. Each serves an upload only after it was asked for it in vain.

use std::sync::{Arc, Mutex};

use base64::Engine;
use regex::bytes::Regex;
use serde_json::{Value, json};

use super::http::{Request, Response, Server};

struct Upload {
    /// A package of npm, or the file of a wheel.
    name: String,
    /// npm's upload, or the wheel's hash.
    content: Value,
    looks_in_vain: usize,
}

#[derive(Default)]
pub struct State {
    uploads: Vec<Upload>,
    /// The next upload whose name ends so is refused.
    pub refusals: Vec<&'static str>,
    /// Another account owns the name that ends so. PyPI's is `pypi`.
    pub foreign: Option<&'static str>,
}

pub struct Registries {
    pub server: Server,
    pub state: Arc<Mutex<State>>,
}

impl Registries {
    /// `tell` is given a line when a package is taken, and when it is first served.
    pub fn start(tell: impl Fn(String) + Send + Sync + 'static) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let server = Server::start(move |request| shared.lock().unwrap().answer(request, &tell));
        Self { server, state }
    }
}

impl State {
    fn owner_of(&self, name: &str) -> &str {
        if self.foreign.is_some_and(|end| name.ends_with(end)) {
            "acme-fan"
        } else {
            "acme"
        }
    }

    fn take(&mut self, name: &str, content: Value, tell: &impl Fn(String)) -> Response {
        if let Some(index) = self.refusals.iter().position(|end| name.ends_with(end)) {
            self.refusals.remove(index);
            return Response::json(403, &json!({"error": "Not now."}));
        }
        if self.uploads.iter().any(|upload| upload.name == name) {
            return Response::json(
                403,
                &json!({"error": "You cannot publish over the previously published versions."}),
            );
        }
        tell(format!("taken {name}"));
        let looks_in_vain = if name.ends_with("linux-x64") || name.contains("linux_2_31_x86") {
            3
        } else {
            0
        };
        self.uploads.push(Upload {
            name: name.to_owned(),
            content,
            looks_in_vain,
        });
        Response::json(200, &json!({}))
    }

    fn served(&mut self, is_wanted: impl Fn(&str) -> bool, tell: &impl Fn(String)) -> Vec<&Upload> {
        let mut served = Vec::new();
        for upload in self
            .uploads
            .iter_mut()
            .filter(|upload| is_wanted(&upload.name))
        {
            if upload.looks_in_vain > 0 {
                upload.looks_in_vain -= 1;
            } else {
                tell(format!("served {}", upload.name));
                served.push(&*upload);
            }
        }
        served
    }

    fn answer(&mut self, request: &Request, tell: &impl Fn(String)) -> Response {
        let name = &request.path[1..];
        match (request.method.as_str(), name) {
            ("GET", "pypi/mcp-cost/json") => {
                let roles = json!([{"role": "Owner", "user": self.owner_of("pypi")}, {"role": "Maintainer", "user": "acme"}]);
                Response::json(
                    200,
                    &json!({"ownership": {"organization": null, "roles": roles}}),
                )
            }
            ("GET", "simple/mcp-cost/") => {
                let link = |wheel: &Upload| {
                    format!(
                        r#"<a href="/{0}#sha256={1}">{0}</a>"#,
                        wheel.name,
                        wheel.content.as_str().unwrap()
                    )
                };
                let wheels = self.served(|name| name.ends_with(".whl"), tell);
                Response::bytes(
                    200,
                    "text/html",
                    String::from_iter(wheels.into_iter().map(link)),
                )
            }
            ("POST", "legacy/") => {
                let field = |pattern| {
                    let found = Regex::new(pattern)
                        .unwrap()
                        .captures(&request.bytes)
                        .unwrap();
                    String::from_utf8_lossy(&found[1]).into_owned()
                };
                let (file, hash) = (
                    field(r#"filename="(.+?)""#),
                    json!(field(r#"sha256_digest"\s+(\w+)"#)),
                );
                // PyPI takes the same file again, and no other of that name.
                if self
                    .uploads
                    .iter()
                    .any(|known| known.name == file && known.content == hash)
                {
                    return Response::empty(200);
                }
                self.take(&file, hash, tell)
            }
            ("PUT", _) => self.take(name, request.body.clone(), tell),
            _ => match name.split_once("/-/") {
                Some((package, _)) => {
                    let upload = self
                        .uploads
                        .iter()
                        .find(|upload| upload.name == package)
                        .unwrap();
                    let (_, file) = upload.content["_attachments"]
                        .as_object()
                        .unwrap()
                        .iter()
                        .next()
                        .unwrap();
                    let bytes = base64::engine::general_purpose::STANDARD
                        .decode(file["data"].as_str().unwrap());
                    Response::bytes(200, "application/octet-stream", bytes.unwrap())
                }
                None => {
                    let mut package = json!({"name": name, "versions": {"0.0.0": {"name": name, "version": "0.0.0"}}, "dist-tags": {"latest": "0.0.0"}});
                    if let Some(upload) = self.served(|known| known == name, tell).first() {
                        package = upload.content.clone();
                    }
                    package["maintainers"] =
                        json!([{"name": self.owner_of(name), "email": "owner@example.com"}]);
                    Response::json(200, &package)
                }
            },
        }
    }
}

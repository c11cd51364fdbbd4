//! Listing over Streamable HTTP and HTTP+SSE. Most tests show a way in which real servers bend the protocol.

use std::io::Write;
use std::net::TcpStream;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;

use crate::support::http::{Request, Response, Server, free_port, hold_open};
use crate::support::servers::{answer, respond, result};
use crate::support::{Folder, Ran, Runs, tool};

const STREAM: &str = "text/event-stream; charset=utf-8";

fn measure(server: &Server, flags: &str) -> Ran {
    Folder::new().run(&format!(
        "measure --json --launches 1 --url {}/mcp {flags}",
        server.url
    ))
}

fn measure_with(handle: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Ran {
    measure(&Server::start(handle), "")
}

/// Answers each request with a stream of `frame`'s text, which is then held open or not.
fn streaming(frame: fn(String) -> String, holds_open: bool) -> Ran {
    measure_with(move |request| match answer(request) {
        Some(answer) => Response::streaming(200, STREAM, move |stream| {
            let _ = stream.write_all(frame(answer.to_string()).as_bytes());
            if holds_open {
                hold_open(stream);
            }
        }),
        None => respond(request),
    })
}

/// A server of the older transport, which names `endpoint` and takes messages at `/messages`.
fn older(endpoint: &'static str) -> Server {
    let open: &Mutex<Option<TcpStream>> = Box::leak(Box::default());
    Server::start(
        move |request| match (request.method.as_str(), request.target.as_str()) {
            ("GET", "/mcp") => Response::streaming(200, STREAM, move |stream| {
                *open.lock().unwrap() = stream.try_clone().ok();
                let _ = write!(stream, "event: endpoint\ndata: {endpoint}\n\n");
                hold_open(stream);
            }),
            ("POST", "/messages?session=s3cret") => {
                answer(request).inspect(|answer| {
                    _ = write!(
                        open.lock().unwrap().as_mut().unwrap(),
                        "event: message\ndata: {answer}\n\n"
                    )
                });
                Response::empty(202)
            }
            _ => Response::bytes(404, "text/html", "<pre>Cannot POST</pre>"),
        },
    )
}

#[test]
fn keeps_a_session_and_ends_it() {
    let server = Server::start(|request| respond(request).with("Mcp-Session-Id", "s-1"));
    let measurement = measure(&server, "--header 'Authorization: Bearer hunter2-token'")
        .lists(&["a"])
        .never_says("hunter2")
        .json();
    assert_eq!(
        json!([measurement["transport"], measurement["headerNames"]]),
        json!(["http", ["Authorization"]])
    );
    let seen = |request: &Request| {
        format!(
            "{} {} {}",
            request.call(),
            request.header("mcp-session-id"),
            request.header("mcp-protocol-version")
        )
    };
    let expected = [
        "initialize  ",
        "notifications/initialized s-1 2025-06-18",
        "tools/list s-1 2025-06-18",
        "DELETE s-1 2025-06-18",
    ];
    assert_eq!(
        server.requests().iter().map(seen).collect::<Vec<_>>(),
        expected
    );
    assert!(
        server
            .requests()
            .iter()
            .all(
                |request| request.header("authorization") == "Bearer hunter2-token"
                    && request.header("origin").is_empty()
            )
    );
}

#[test]
fn an_expired_session_is_opened_again_once() {
    let forgetful = |times: usize| {
        let lists = AtomicUsize::new(0);
        measure_with(move |request| match request.call() {
            "tools/list" if lists.fetch_add(1, SeqCst) < times => Response::empty(404),
            _ => respond(request).with("Mcp-Session-Id", "s-1"),
        })
    };
    forgetful(1).lists(&["a"]);
    forgetful(2)
        .fails_as("startup-failure", "session")
        .says("replicas");
}

#[test]
fn a_stateless_server_gets_its_headers_and_no_session() {
    let ran =
        measure_with(|request| {
            let is_sound = request.header("mcp-method") == request.call()
                && request.header("mcp-protocol-version") == "2026-07-28"
                && request.header("mcp-session-id").is_empty();
            match request.call() {
            "server/discover" if is_sound => Response::json(
                200,
                &result(request, json!({"supportedVersions": ["2026-07-28"], "capabilities": {}})),
            ),
            "tools/list" if is_sound => respond(request),
            _ => Response::json(
                400,
                &json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32022, "message": "no"}}),
            )
            .with("Mcp-Session-Id", "left-over"),
        }
        });
    assert_eq!(ran.lists(&["a"]).json()["protocolVersion"], "2026-07-28");
}

#[test]
fn a_stream_that_is_cut_is_resumed() {
    let ran = measure_with(
        |request| match (request.call(), request.header("last-event-id")) {
            ("tools/list", _) => Response::bytes(200, STREAM, "id: e1\nretry: 20\ndata:\n\n"),
            ("GET", "e1") => Response::bytes(
                200,
                STREAM,
                format!(
                    "data: {}\n\n",
                    json!({"id": 2, "result": {"tools": [tool("resumed", 1)]}})
                ),
            ),
            _ => respond(request),
        },
    );
    ran.lists(&["resumed"]);
}

#[test]
fn falls_back_to_the_older_transport() {
    assert_eq!(
        measure(&older("/messages?session=s3cret"), "")
            .lists(&["a"])
            .json()["transport"],
        "sse"
    );
}

#[test]
fn each_failure_names_its_next_step() {
    let wall = || {
        Server::start(|_| Response::empty(401).with("WWW-Authenticate", "Bearer scope=\"tools\""))
    };
    measure(&wall(), "")
        .fails_as("remote-auth-wall", "auth")
        .says("`Authorization: Bearer TOKEN`")
        .says("scope=");
    measure_with(|_| Response::bytes(200, "text/html", "<h1>Welcome</h1>"))
        .fails_as("startup-failure", "not-mcp")
        .says("is no MCP endpoint")
        .says("a web page");
    measure_with(|_| Response::bytes(502, "text/plain", "Bad Gateway"))
        .fails_as("startup-failure", "unreachable")
        .says("HTTP 502");
    measure(
        &Server::start(|_| Response::streaming(200, STREAM, hold_open)),
        "--timeout 1s",
    )
    .fails_as("timeout", "timeout");
    let cut = measure_with(|request| {
        if request.call() == "tools/list" {
            Response::bytes(200, STREAM, "data: {\"id\":2,\"result\":{\"tools\":[")
        } else {
            respond(request)
        }
    });
    cut.fails_as("startup-failure", "protocol")
        .says("ended without an answer");
    let url = format!(
        "http://me:pa55word@127.0.0.1:{}/mcp?key=k3y-value",
        free_port()
    );
    Folder::new()
        .run(&format!("measure --json --url {url}"))
        .fails_as("startup-failure", "unreachable")
        .never_says("pa55word")
        .never_says("k3y-value");
}

#[test]
fn goes_through_a_proxy() {
    let proxy = Server::start(respond);
    Folder::new()
        .mcp_cost("measure --json --url http://server.invalid/mcp")
        .env("HTTP_PROXY", &proxy.url)
        .ran()
        .lists(&["a"]);
    assert_eq!(proxy.requests()[0].target, "http://server.invalid/mcp");
}

#[test]
fn a_command_that_never_serves_its_url_is_an_error() {
    let line = |rest: &str| {
        format!(
            "measure --json --url http://127.0.0.1:{}/mcp {rest}",
            free_port()
        )
    };
    Folder::new()
        .run(&line("-- sh -c 'echo port in use; exit 1'"))
        .fails_as("startup-failure", "unreachable")
        .says("| port in use");
    Folder::new()
        .run(&line("--timeout 1s -- sleep 60"))
        .fails_as("timeout", "timeout")
        .says("Check the port");
}

#[test]
fn a_server_that_refuses_the_modern_opening_in_any_way() {
    for status in [200, 401, 404] {
        measure_with(move |request| {
            if request.call() == "server/discover" {
                Response::bytes(status, "text/plain", "what?")
            } else {
                respond(request)
            }
        })
        .lists(&["a"]);
    }
}

#[test]
fn an_error_in_a_posts_answer_is_that_posts() {
    let error = json!({"jsonrpc": "2.0", "id": "server-error", "error": {"code": -32603, "message": "boom"}});
    measure_with(move |request| {
        if request.call() == "tools/list" {
            Response::json(200, &error)
        } else {
            respond(request)
        }
    })
    .fails_as("startup-failure", "protocol")
    .says("`boom`");
}

#[test]
fn carriage_returns_and_an_empty_first_event() {
    streaming(
        |answer| {
            format!("id: 0\r\ndata:\r\n\r\n: ping\r\nevent: message\r\ndata: {answer}\r\n\r\n")
        },
        false,
    )
    .lists(&["a"]);
}

#[test]
fn a_stream_that_stays_open_or_lacks_its_blank_line() {
    streaming(|answer| format!("data: {answer}\n\n"), true).lists(&["a"]);
    streaming(|answer| format!("data: {answer}\n"), true).lists(&["a"]);
    streaming(|answer| format!("data: {answer}"), false).lists(&["a"]);
}

#[test]
fn redirects_are_followed_only_within_the_origin() {
    let slash = Server::start(
        |request| match (request.path.as_str(), request.header("x-key")) {
            ("/mcp/", "s3cret-key") => respond(request),
            _ => Response::empty(307).with("Location", "/mcp/"),
        },
    );
    measure(&slash, "--header 'X-Key: s3cret-key'").lists(&["a"]);
    let elsewhere = Server::start(respond);
    let location = format!("{}/mcp", elsewhere.url);
    measure_with(move |_| Response::empty(307).with("Location", &location))
        .exits(3)
        .says(&format!("redirects to `{}/mcp`", elsewhere.url));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn both_media_types_are_named() {
    measure_with(|request| {
        if request.header("accept") == "application/json, text/event-stream" {
            respond(request)
        } else {
            Response::empty(406)
        }
    })
    .lists(&["a"]);
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compression_that_was_not_asked_for() {
    let compress = |encoding: &str, text: &[u8]| match encoding {
        "zstd" => zstd::encode_all(text, 1).unwrap(),
        "br" => std::io::Read::bytes(std::io::BufReader::new(brotli::CompressorReader::new(
            text, 4096, 1, 22,
        )))
        .map(Result::unwrap)
        .collect(),
        _ => gzip(text),
    };
    let compressed = |encoding: &'static str| {
        Server::start(move |request| match answer(request) {
            Some(answer) => Response::bytes(
                200,
                "application/json",
                compress(encoding, answer.to_string().as_bytes()),
            )
            .with("Content-Encoding", encoding),
            None => respond(request),
        })
    };
    for server in ["gzip", "br", "zstd"].map(compressed) {
        measure(&server, "").lists(&["a"]);
        assert_eq!(server.requests()[0].header("accept-encoding"), "identity");
    }
    measure(&compressed("lzma"), "")
        .fails_as("startup-failure", "protocol")
        .says("`lzma`");
}

#[test]
fn any_success_will_do_for_a_notification() {
    for status in [200, 204] {
        measure_with(move |request| {
            if answer(request).is_none() {
                Response::bytes(status, "text/plain", "fine")
            } else {
                respond(request)
            }
        })
        .lists(&["a"]);
    }
}

#[test]
fn an_endpoint_that_leads_nowhere() {
    measure(&older("/lost?session=s3cret"), "")
        .fails_as("startup-failure", "protocol")
        .says("/mcp` says to post to")
        .says("/lost`")
        .never_says("s3cret");
    measure(
        &older("http://internal.invalid/messages?session=s3cret"),
        "",
    )
    .exits(3)
    .says("`http://internal.invalid/messages`")
    .never_says("s3cret");
}

#[test]
fn a_change_announced_on_the_other_stream() {
    let lists = AtomicUsize::new(0);
    let server = Server::start(move |request| match request.call() {
        "GET" => Response::streaming(200, STREAM, |stream| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            let _ = write!(
                stream,
                "data: {}\n\n",
                json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
            );
            hold_open(stream);
        }),
        "tools/list" if lists.fetch_add(1, SeqCst) > 0 => {
            Response::json(200, &result(request, json!({"tools": [tool("late", 1)]})))
        }
        _ => respond(request),
    });
    measure(&server, "--settle 1s").lists(&["late"]);
}

#[test]
fn a_ping_on_the_stream_is_answered_by_a_post() {
    let ponged: &AtomicUsize = Box::leak(Box::default());
    let ran = measure_with(move |request| match (request.call(), answer(request)) {
        ("tools/list", Some(answer)) => Response::streaming(200, STREAM, move |stream| {
            let _ = write!(
                stream,
                "data: {}\n\n",
                json!({"jsonrpc": "2.0", "id": 2, "method": "ping"})
            );
            crate::support::eventually("the ping is answered", || ponged.load(SeqCst) > 0);
            let _ = write!(stream, "data: {answer}\n\n");
        }),
        ("POST", _) if request.body["result"] == json!({}) => {
            ponged.fetch_add(1, SeqCst);
            Response::empty(202)
        }
        _ => respond(request),
    });
    ran.lists(&["a"]);
}

#[test]
fn a_late_error_is_not_blamed_on_the_next_request() {
    let calls: &AtomicUsize = Box::leak(Box::default());
    let server = Server::start(move |request| match request.call() {
        "initialize" => Response::json(
            200,
            &result(
                request,
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "prompts": {}}}),
            ),
        ),
        "prompts/list" => {
            let error = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": {"code": -32603, "message": "too slow"}});
            Response::streaming(200, STREAM, move |stream| {
                crate::support::eventually("the probe is made", || calls.load(SeqCst) == 1);
                let _ = write!(stream, "data: {error}\n\n");
                calls.store(2, SeqCst);
            })
        }
        "tools/call" => {
            let answer = result(request, json!({"content": []}));
            Response::streaming(200, STREAM, move |stream| {
                calls.store(1, SeqCst);
                crate::support::eventually("the error is sent", || calls.load(SeqCst) == 2);
                std::thread::sleep(std::time::Duration::from_millis(100));
                let _ = write!(stream, "data: {answer}\n\n");
            })
        }
        _ => respond(request),
    });
    let config = format!(
        "url: {}\nlaunches: 1\ntimeout: 3s\nprobes: [{{tool: a}}]",
        server.url
    );
    Folder::new()
        .write(".mcp-cost.yml", config)
        .run("check")
        .exits(0)
        .says("did not answer in time");
}

#[test]
fn in_the_newest_revision_a_cut_stream_is_asked_for_again() {
    let lists = AtomicUsize::new(0);
    let server = Server::start(move |request| match request.call() {
        "server/discover" => Response::json(
            200,
            &result(request, json!({"supportedVersions": ["2026-07-28"]})),
        ),
        "tools/list" if lists.fetch_add(1, SeqCst) == 0 => {
            Response::bytes(200, STREAM, "id: e1\nretry: 20\ndata:\n\n")
        }
        _ => respond(request),
    });
    measure(&server, "--protocol modern").lists(&["a"]);
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.method == "POST")
    );
}

#[test]
fn docker_with_a_url_is_refused_inside_the_container_action() {
    Folder::new()
        .mcp_cost("measure --docker --url http://localhost:1/mcp -- node")
        .env("MCP_COST_CONTAINER", "1")
        .ran()
        .exits(2)
        .says("`runner/`");
}

#[test]
fn a_refused_notification_is_a_warning_with_its_status() {
    let refusing = measure_with(|request| match request.call() {
        "notifications/initialized" => Response::empty(500),
        _ => respond(request),
    });
    refusing
        .lists(&["a"])
        .says("`notifications/initialized` with HTTP 500");
    measure_with(respond).never_says("notifications/initialized");
}

#[test]
fn an_answer_that_stops_halfway_is_told_from_one_that_never_begins() {
    for (content_type, part, words) in [
        (
            "application/json",
            r#"{"jsonrpc":"#,
            "began and then stopped",
        ),
        (STREAM, r#"data: {"jsonrpc":"#, "began and then stopped"),
        (STREAM, ": still working\n\n", "did not answer"),
    ] {
        let server = Server::start(move |request| match request.call() {
            "tools/list" => Response::streaming(200, content_type, move |stream| {
                let _ = stream.write_all(part.as_bytes());
                hold_open(stream);
            }),
            _ => respond(request),
        });
        measure(&server, "--timeout 2s").exits(3).says(words);
    }
}

//! A loopback HTTP server with full control of the bytes, so that a test can stream, stall or hang
//! up.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: HashMap<String, String>,
    /// The request line's target as it came, which for a proxy is a whole URL.
    pub target: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub bytes: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The JSON-RPC method, or else the HTTP one.
    pub fn call(&self) -> &str {
        self.body["method"].as_str().unwrap_or(&self.method)
    }
}

type Body = Box<dyn FnOnce(&mut TcpStream)>;

pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    /// `None` hangs up without an answer.
    body: Option<Body>,
}

impl Response {
    pub fn streaming(
        status: u16,
        content_type: &str,
        body: impl FnOnce(&mut TcpStream) + 'static,
    ) -> Self {
        Self {
            status,
            headers: vec![("Content-Type".into(), content_type.into())],
            body: Some(Box::new(body)),
        }
    }

    pub fn bytes(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let length = body.len().to_string();
        Self::streaming(status, content_type, move |stream| {
            _ = stream.write_all(&body)
        })
        .with("Content-Length", &length)
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::bytes(status, "application/json", body.to_string())
    }

    pub fn empty(status: u16) -> Self {
        Self::bytes(status, "text/plain", "")
    }

    pub fn lost() -> Self {
        Self {
            status: 0,
            headers: Vec::new(),
            body: None,
        }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

/// Blocks until the client hangs up.
pub fn hold_open(stream: &mut TcpStream) {
    let _ = stream.read(&mut [0]);
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(handle: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let shared = Arc::new((handle, Arc::clone(&server.requests)));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    let Some(request) = read_request(&mut stream) else {
                        return;
                    };
                    shared.1.lock().unwrap().push(request.clone());
                    write_response(&mut stream, shared.0(&request));
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// A port on which nothing listens.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

fn read_request(stream: &mut TcpStream) -> Option<Request> {
    let mut bytes = Vec::new();
    loop {
        let mut chunk = vec![0; 1 << 16];
        let length = stream.read(&mut chunk).ok().filter(|length| *length > 0)?;
        bytes.extend_from_slice(&chunk[..length]);
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(start) = head.parse(&bytes).ok()? else {
            continue;
        };
        let headers: HashMap<_, _> = head
            .headers
            .iter()
            .map(|header| {
                (
                    header.name.to_lowercase(),
                    String::from_utf8_lossy(header.value).into_owned(),
                )
            })
            .collect();
        let is_whole = match headers.get("content-length") {
            Some(length) => bytes.len() >= start + length.parse::<usize>().ok()?,
            None => !headers.contains_key("transfer-encoding") || bytes.ends_with(b"0\r\n\r\n"),
        };
        if is_whole {
            let url = url::Url::parse("http://loopback")
                .ok()?
                .join(head.path?)
                .ok()?;
            let path = percent_encoding::percent_decode_str(url.path())
                .decode_utf8_lossy()
                .into_owned();
            let body = if headers.contains_key("transfer-encoding") {
                unchunked(&bytes[start..])?
            } else {
                bytes[start..].to_vec()
            };
            let query = url.query_pairs().into_owned().collect();
            return Some(Request {
                method: head.method?.to_owned(),
                path,
                query,
                target: head.path?.to_owned(),
                headers,
                body: serde_json::from_slice(&body).unwrap_or_default(),
                bytes: body,
            });
        }
    }
}

fn unchunked(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let httparse::Status::Complete((start, size @ 1..)) =
        httparse::parse_chunk_size(rest).ok()?
    {
        body.extend_from_slice(&rest[start..start + size as usize]);
        rest = &rest[start + size as usize + 2..];
    }
    Some(body)
}

fn write_response(stream: &mut TcpStream, response: Response) {
    let Some(body) = response.body else { return };
    let headers: String = response
        .headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let _ = stream.write_all(
        format!(
            "HTTP/1.1 {} \r\nConnection: close\r\n{headers}\r\n",
            response.status
        )
        .as_bytes(),
    );
    body(stream);
}

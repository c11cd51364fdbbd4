//! The parts of a command, an address or a probe that may be stored and posted.
//!
//! A key can stand anywhere in these, under any name. So a part is kept only if it is known to be
//! harmless, and every other part is masked.

use serde_json::Value;
use url::Url;

use super::shapes::{is_plain, names_a_credential};
use super::{MASK, Secrets};

/// The word after one of these names a package, a module or a script.
const RUNNERS: [&str; 9] = [
    "npx",
    "uvx",
    "bunx",
    "dlx",
    "exec",
    "run",
    "-m",
    "--from",
    "--package",
];
/// These may stand between a runner and that name, and take no value.
const RUNNER_FLAGS: [&str; 5] = ["-y", "--yes", "-q", "--quiet", "--silent"];
const COMMON_WORDS: [&str; 9] = [
    "stdio",
    "http",
    "sse",
    "streamable-http",
    "mcp",
    "serve",
    "server",
    "start",
    "tool",
];
const SCRIPT_ENDINGS: [&str; 9] = [
    ".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".rb", ".jar", ".dll",
];
const COMMON_SEGMENTS: [&str; 12] = [
    "", "mcp", "sse", "api", "messages", "message", "http", "stream", "rpc", "v1", "v2", "v3",
];

/// The words of a command, with all that may be secret masked and added to `secrets`.
/// `is_file` says whether a word names a file or a folder that exists.
pub fn command(
    words: &[String],
    is_file: impl Fn(&str) -> bool,
    secrets: &mut Secrets,
) -> Vec<String> {
    secrets.add_text(
        &words
            .iter()
            .filter(|word| !is_file(word))
            .cloned()
            .collect::<Vec<_>>()
            .join(" "),
    );
    let mut shown = Vec::new();
    let mut awaits_a_name = true;
    let mut previous = "";
    for word in words {
        let is_known = RUNNERS.contains(&word.as_str())
            || COMMON_WORDS.contains(&word.as_str())
            || is_file(word);
        let is_script = SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
        let is_port = previous == "--port" && word.parse::<u16>().is_ok();
        let follows_a_credential = previous.starts_with("--") && names_a_credential(previous);
        let is_harmless = is_known
            || (shown.is_empty() && is_a_windows_path(word))
            || is_port
            || ((awaits_a_name || is_script) && is_name(word));
        shown.push(match word.split_once('=') {
            _ if is_flag(word) || (is_harmless && !follows_a_credential) => word.clone(),
            Some((flag, value)) if is_flag(flag) => format!("{flag}={}", withheld(value, secrets)),
            _ => withheld(word, secrets),
        });
        let program = word.rsplit('/').next().unwrap_or(word);
        awaits_a_name =
            RUNNERS.contains(&program) || (awaits_a_name && RUNNER_FLAGS.contains(&program));
        previous = word;
    }
    shown
}

/// A config that was written on Windows names its program so.
pub fn is_a_windows_path(word: &str) -> bool {
    word.get(1..3) == Some(":\\") && is_plain(word)
}

/// `-p` or `--api-key`, but not `-pVALUE`.
fn is_flag(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(name) => {
            is_plain(name)
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        }
        None => word.len() == 2 && word.starts_with('-'),
    }
}

/// A program, a path or a package with its version.
fn is_name(word: &str) -> bool {
    let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || "@/._-".contains(c);
    // An npm scope is often several words run together.
    let unscoped = match word
        .strip_prefix('@')
        .and_then(|scoped| scoped.split_once('/'))
    {
        Some((_, name)) => name,
        None => word,
    };
    !word.starts_with('-')
        && word.replace("==", "@").chars().all(is_in_a_name)
        && is_plain(unscoped)
}

fn withheld(word: &str, secrets: &mut Secrets) -> String {
    match Url::parse(word) {
        Ok(address) if ["http", "https"].contains(&address.scheme()) => {
            add_url(&address, secrets);
            url(&address)
        }
        _ => {
            secrets.add_withheld(word);
            MASK.to_owned()
        }
    }
}

/// A server's address: its host, and the usual parts of its path.
pub fn url(address: &Url) -> String {
    masked_url(address, |segment| COMMON_SEGMENTS.contains(&segment))
}

/// Adds the parts of a server's address that `url` leaves out.
pub fn add_url(address: &Url, secrets: &mut Secrets) {
    secrets.add_text(address.as_str());
    for segment in address
        .path()
        .split('/')
        .filter(|segment| !COMMON_SEGMENTS.contains(segment))
    {
        secrets.add_withheld(segment);
    }
    for (_, value) in address.query_pairs() {
        secrets.add_withheld(&value);
    }
}

/// The address of a resource, or one that a server named. Words in its path are kept, because they
/// are all that tells one from another.
pub fn resource(uri: &str) -> String {
    match Url::parse(uri) {
        Ok(address) => masked_url(&address, is_name),
        Err(_) if is_name(uri) => uri.to_owned(),
        Err(_) => MASK.to_owned(),
    }
}

/// The login, the query and the fragment are always left out.
fn masked_url(address: &Url, is_kept: impl Fn(&str) -> bool) -> String {
    let mut shown = format!("{}:", address.scheme());
    if address.has_authority() {
        let labels = address.host_str().unwrap_or_default().split('.');
        let labels: Vec<_> = labels
            .map(|label| if is_plain(label) { label } else { MASK })
            .collect();
        shown += &format!("//{}", labels.join("."));
    }
    if let Some(port) = address.port() {
        shown += &format!(":{port}");
    }
    let segments: Vec<_> = address
        .path()
        .split('/')
        .map(|segment| if is_kept(segment) { segment } else { MASK })
        .collect();
    shown + &segments.join("/")
}

/// The shape of a JSON setting: its keys and its switches.
pub fn shape(value: &Value) -> Value {
    match value {
        Value::Null | Value::Bool(_) => value.clone(),
        Value::Number(_) | Value::String(_) => MASK.into(),
        Value::Array(items) => items.iter().map(shape).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (if is_name(key) { key } else { MASK }, shape(member)))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str) -> String {
        let words = shell_words::split(line).unwrap();
        command(&words, |word| word == "data", &mut Secrets::default()).join(" ")
    }

    #[test]
    fn usual_commands_stay_readable() {
        for line in [
            "node dist/index.js --port 8080 data",
            "npx -y @modelcontextprotocol/server-filesystem@2026.7.10 data",
            "uvx --from mcp-server-git==1.2 stdio",
            "python3 -m weather.server --transport stdio",
            "npx mcp-remote https://mcp.example.com/v1/sse",
        ] {
            assert_eq!(shown(line), line);
        }
    }

    #[test]
    fn a_value_is_masked_even_if_it_is_an_ordinary_word() {
        for (line, expected) in [
            (
                "server -p open -popen --pin=open open",
                "server -p *** *** --pin=*** ***",
            ),
            ("sh -c 'server --api-key open'", "sh -c ***"),
            ("server --password data", "server --password ***"),
            (
                "server 'Server=h;Password=open' mongodb://me:open@a,b/c",
                "server *** ***",
            ),
            (
                "server https://me:open@host/open/mcp?open#open",
                "server https://host/***/mcp",
            ),
        ] {
            assert_eq!(shown(line), expected);
        }
    }

    #[test]
    fn a_resource_keeps_its_words_and_a_setting_its_shape() {
        assert_eq!(
            resource("weather://stations/paris"),
            "weather://stations/paris"
        );
        assert_eq!(
            resource("db://me:open@host/x9f3k2/rows?key=open"),
            "db://host/***/rows"
        );
        let capabilities =
            serde_json::json!({"roots": {"listChanged": true}, "experimental": {"key": "open"}});
        assert_eq!(
            shape(&capabilities).to_string(),
            capabilities.to_string().replace("open", MASK)
        );
    }
}

//! Tells keys from words by how they are written, and credentials by their names.

use std::net::IpAddr;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::text::similarity::fragments;

const LONGEST_WORD: usize = 15;
/// Enough for a year, a version or a port.
const LONGEST_NUMBER: usize = 5;
/// Short runs such as `k8s` are abbreviations.
const LONGEST_ABBREVIATION: usize = 3;
/// A word of a name that ends in one of these, as in `APIKEY`, names a credential.
const CREDENTIAL_WORDS: &str = "key token secret password passwd passphrase pat auth authorization credential credentials creds cookie sig signature";
const PASSWORD_WORDS: &str = "password passwd passphrase pass secret";
/// A name that ends in one of these only says something about a credential.
const HARMLESS_ENDINGS: &str = "mode type method name file path dir sock url";

const SWITCHES: &str = "true false yes no on off none null enabled disabled required optional";
const PUBLIC_PASSWORDS: &str = "postgres mysql root admin password secret example changeme test";
const SIGNS_OF_A_DUMMY: &str = "dummy test fake example placeholder your real";
/// A port, a size or a time. A longer number may well be a key.
const LONGEST_SETTING_NUMBER: usize = 10;
const SHORTEST_WITH_SYMBOLS: usize = 10;
const SHORTEST_PASSWORD: usize = 6;
/// Together they are under a tenth of English text, and over a third of random letters.
const RARE_LETTERS: &str = "bfjkqvwxyz";

pub fn names_a_credential(name: &str) -> bool {
    let words = crate::text::similarity::terms(name);
    let is_credential = |word: &String| {
        word == "pass"
            || CREDENTIAL_WORDS
                .split(' ')
                .any(|end| word == end || (end.len() > 4 || end == "key") && word.ends_with(end))
    };
    words.iter().any(is_credential)
        && !words
            .last()
            .is_some_and(|last| HARMLESS_ENDINGS.split(' ').any(|ending| ending == last))
}

/// Whether the value is a password that cannot be taken for a word of a tool's description.
pub fn is_a_distinct_password(name: &str, value: &str) -> bool {
    PASSWORD_WORDS
        .split(' ')
        .any(|end| name.to_lowercase().ends_with(end))
        && names_a_credential(name)
        && value.len() >= SHORTEST_PASSWORD
        && !is_one_word(value)
        && !is_no_credential(value)
        && !is_made_up(value)
}

pub fn is_one_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
        && is_plain(text)
        && fragments(text).len() == 1
}

/// Whether a generator seems to have written this, and not a person.
pub fn looks_random(text: &str) -> bool {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    let random_runs = runs.filter(|run| !is_plain_run(run) && !is_words_run_together(run));
    let random_length: usize = random_runs.map(str::len).sum();
    text.len() >= super::CREDENTIAL_LENGTH && (2 * random_length > text.len() || is_a_jumble(text))
}

/// A commit's id looks random, but is public, and servers report it as their version.
pub fn is_a_commit(name: &str, value: &str) -> bool {
    let words = crate::text::similarity::terms(name);
    words
        .iter()
        .any(|word| is_among("sha commit revision", word))
        && value.len() == 40
        && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Such as `modelcontextprotocol`.
fn is_words_run_together(run: &str) -> bool {
    let rare = run.chars().filter(|c| RARE_LETTERS.contains(*c)).count();
    run.bytes().all(|byte| byte.is_ascii_lowercase()) && 7 * rare <= run.len()
}

/// A password with many symbols has no long runs, but keeps changing its kind of character.
fn is_a_jumble(text: &str) -> bool {
    let kind = |c: char| (c.is_lowercase(), c.is_uppercase(), c.is_numeric());
    let changes = text.chars().map(kind).dedup().count();
    text.contains(|c: char| "!#$%&*?@^~".contains(c))
        && text.contains(char::is_alphabetic)
        && logins_in(text).next().is_none()
        && 2 * changes > text.len()
}

/// Whether the text is made of words and small numbers, as `weather-server` and `us-east-1` are.
pub fn is_plain(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .all(is_plain_run)
}

/// `run` holds only ASCII letters and digits.
fn is_plain_run(run: &str) -> bool {
    if run.len() <= LONGEST_ABBREVIATION {
        return true;
    }
    let letters = run.trim_end_matches(|c: char| c.is_ascii_digit());
    let words = fragments(letters);
    let shortest = if words.len() > 1 { 3 } else { 1 };
    let is_word = |word: &&str| {
        (shortest..=LONGEST_WORD).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    run.len() - letters.len() <= LONGEST_NUMBER && words.iter().all(is_word)
}

/// Whether the text is words with nothing but the usual marks between them.
pub fn is_wordlike(text: &str) -> bool {
    is_plain(text)
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_. /\\".contains(c))
}

/// Whether a value is a switch, a number, a path or a word that everybody uses in place of a
/// password, whatever its name says.
pub fn is_no_credential(value: &str) -> bool {
    let is_number = value.len() <= LONGEST_SETTING_NUMBER && value.parse::<f64>().is_ok();
    is_switch(value) || is_number || is_a_path(value) || is_among(PUBLIC_PASSWORDS, value)
}

/// A key in Base64 can start with a slash too, but not with a folder's name.
fn is_a_path(value: &str) -> bool {
    let Some(from_the_root) = value.strip_prefix('/') else {
        return ["./", "../", "~/"]
            .iter()
            .any(|start| value.starts_with(start))
            || value.get(1..3) == Some(":\\");
    };
    let first = from_the_root.split(['/', '.']).next().unwrap_or_default();
    is_one_word(first) && !value.contains(['+', '='])
}

pub fn is_switch(value: &str) -> bool {
    is_among(SWITCHES, value)
}

fn is_among(words: &str, value: &str) -> bool {
    words
        .split(' ')
        .any(|word| word.eq_ignore_ascii_case(value))
}

/// Whether a value that was given as a credential is too long to be a coincidence in a list, and
/// does not say of itself that it is made up.
pub fn is_surely_real(value: &str) -> bool {
    keys_in(value).any(|key| key.len() >= super::CREDENTIAL_LENGTH)
        || looks_random(value)
        || (!is_made_up(value)
            && value.len()
                >= if is_wordlike(value) {
                    super::CREDENTIAL_LENGTH
                } else {
                    SHORTEST_WITH_SYMBOLS
                })
}

fn is_made_up(value: &str) -> bool {
    let words = crate::text::similarity::terms(value);
    words.iter().any(|word| is_among(SIGNS_OF_A_DUMMY, word))
}

/// The parts of a text that are written as keys are.
pub fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_a_key = |c: char| c.is_ascii_alphanumeric() || "_-+".contains(c);
    text.split(move |c| !is_in_a_key(c))
        .filter(|part| !is_plain(part))
}

/// The names of credentials in a text, each with its value, as in `--token X`, `Password=X;` or
/// `"apiKey":"X"`.
pub fn named_credentials_in(text: &str) -> Vec<(&str, &str)> {
    let is_separator = |c: char| c.is_whitespace() || "=:;,&?\"'{}".contains(c);
    let mut found = Vec::new();
    let mut name = "";
    let mut is_assigned = false;
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let is_scheme =
            is_assigned && ["bearer", "basic", "token"].contains(&word.to_lowercase().as_str());
        if !word.is_empty() && !is_scheme {
            let is_value = is_assigned || (name.starts_with("--") && !word.starts_with('-'));
            if is_value && names_a_credential(name) {
                found.push((name, word));
            }
            name = word;
            is_assigned = false;
        }
        is_assigned |= piece.ends_with(['=', ':']);
    }
    found
}

/// The login in an address such as `postgres://user:password@host/db`.
pub struct UrlLogin<'a> {
    /// Where the address has only a user, that is the credential, and stands here too.
    pub password: &'a str,
    pub user: &'a str,
    pub host: &'a str,
}

impl UrlLogin<'_> {
    /// Whether it is what people give a database that only their tests reach.
    pub fn is_for_tests(&self) -> bool {
        let is_loopback = self.host == "localhost"
            || (self.host.trim_matches(['[', ']']).parse())
                .is_ok_and(|ip: IpAddr| ip.is_loopback());
        is_loopback || self.password == self.user || self.password == super::STAND_IN
    }
}

/// The logins of the addresses in a text, whatever characters their passwords hold.
pub fn logins_in(text: &str) -> impl Iterator<Item = UrlLogin<'_>> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        // The forms, in order: `://user:password@`, the same with a `/` in the password (but not
        // `host:port/path@`), and Go's `user:password@tcp(`.
        let forms = [
            r"://(?:([^\s/:]*):)?([^\s/]+)@",
            r"://([^\s/:@]*):(\d*[^\s\d/]\S*)@",
            r"(\w+):(\S+)@(?:tcp|unix)\(",
        ];
        let host = r"(\[[\da-f:]*\]|[\w.-]*)";
        Regex::new(&format!("(?:{}){host}", forms.join("|"))).expect("the pattern is valid")
    });
    // Most runs meet no login, and need not wait for the pattern to compile.
    let logins = text.contains('@').then(|| LOGIN.captures_iter(text));
    logins.into_iter().flatten().filter_map(|found| {
        let parts: Vec<_> = found
            .iter()
            .skip(1)
            .flatten()
            .map(|part| part.as_str())
            .collect();
        match parts[..] {
            [user, password, host] | [user @ password, host] => Some(UrlLogin {
                password,
                user,
                host,
            }),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_judged_by_its_words() {
        for name in [
            "API_KEY",
            "apiKey",
            "PGPASSWORD",
            "DB_PASS",
            "--token",
            "Authorization",
            "GITHUB_PAT",
            "SECRET_KEY_PROD",
        ] {
            assert!(names_a_credential(name), "{name}");
        }
        for name in [
            "--max-tokens",
            "--auth-mode",
            "KEYBOARD",
            "DESIGN",
            "GIT_AUTHOR_EMAIL",
            "SSH_AUTH_SOCK",
            "BYPASS",
            "COMPAT",
        ] {
            assert!(!names_a_credential(name), "{name}");
        }
    }

    #[test]
    fn words_are_plain_and_keys_are_not() {
        for text in [
            "weather-server",
            "us-east-1",
            "@scope/server@2026.7.10",
            "my-k8s",
            "listIssues",
            "python3",
        ] {
            assert!(is_plain(text), "{text}");
        }
        for text in [
            "s3cret",
            "sk-live-123456",
            "qwhfkzpxmvnbtrld",
            "aBxQzRtY",
            "550e8400-e29b-41d4",
        ] {
            assert!(!is_plain(text), "{text}");
        }
    }

    #[test]
    fn a_credential_is_found_by_its_name_in_any_syntax() {
        for text in [
            "server --api-key open",
            "--header Authorization:Bearer open",
            r#"{"url":"x","apiKey":"open"}"#,
            "Server=h;Password=open;Port=1",
            "https://host/mcp?mode=a&token=open",
        ] {
            assert!(
                matches!(named_credentials_in(text)[..], [(_, "open")]),
                "{text}"
            );
        }
        assert_eq!(
            named_credentials_in("mcp-auth server.js --no-auth --port 80"),
            []
        );
    }

    #[test]
    fn generated_values_look_random_and_names_do_not() {
        for text in [
            "q7Zp2LxV9mK4tRw8Yb3N",
            "qwhfkzpxmvnbtrld",
            "550e8400-e29b-41d4-a716-446655440000",
            "/K7MDENG/bPxRfiCY9dk2/Wq8rT",
            "k9#Lm2$vQ8!xR4&tZ7@p",
        ] {
            assert!(looks_random(text), "{text}");
        }
        for text in [
            "@modelcontextprotocol/server-filesystem",
            "https://raw.githubusercontent.com/acme",
            "mcp-server-web3auth",
            "x86_64-unknown-linux-gnu",
            "2026-12-31T23:00:00Z",
            "support@weather.example",
        ] {
            assert!(!looks_random(text), "{text}");
        }
    }
}

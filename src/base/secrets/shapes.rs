//! Tells keys from words by how they are written, and credentials by their names.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::similarity::fragments;

const LONGEST_WORD: usize = 15;
/// Enough for a year, a version or a port.
const LONGEST_NUMBER: usize = 5;
/// Short runs such as `k8s` are abbreviations.
const LONGEST_ABBREVIATION: usize = 3;
/// A word of a name that ends in one of these, as in `APIKEY`, names a credential.
const CREDENTIAL_WORDS: &str = "key token secret password passwd passphrase pat auth authorization credential credentials cookie sig signature";
/// A name that ends in one of these only says something about a credential.
const HARMLESS_ENDINGS: &str = "mode type method name file path dir sock url";

const SWITCHES: &str = "true false yes no on off none null enabled disabled required optional";
const PUBLIC_PASSWORDS: &str = "postgres mysql root admin password secret example changeme test";
const SIGNS_OF_A_DUMMY: &str = "dummy test fake example placeholder your real";
/// A port, a size or a time. A longer number may well be a key.
const LONGEST_SETTING_NUMBER: usize = 10;
const SHORTEST_WITH_SYMBOLS: usize = 10;

pub fn names_a_credential(name: &str) -> bool {
    let words = crate::base::similarity::terms(name);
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
    let path = ["/", "./", "../", "~/"]
        .iter()
        .find_map(|start| value.strip_prefix(start));
    let path = path.or(value.get(1..).and_then(|rest| rest.strip_prefix(":\\")));
    is_switch(value)
        || is_number
        || path.is_some_and(|path| {
            is_wordlike(path) || path.matches('/').count() > 1 && !path.contains(['+', '='])
        })
        || is_among(PUBLIC_PASSWORDS, value)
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
    let is_made_up = crate::base::similarity::terms(value)
        .iter()
        .any(|word| is_among(SIGNS_OF_A_DUMMY, word));
    keys_in(value).any(|key| key.len() >= super::CREDENTIAL_LENGTH)
        || (!is_made_up
            && value.len()
                >= if is_wordlike(value) {
                    super::CREDENTIAL_LENGTH
                } else {
                    SHORTEST_WITH_SYMBOLS
                })
}

/// The parts of a text that are written as keys are.
pub fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_a_key = |c: char| c.is_ascii_alphanumeric() || "_-+".contains(c);
    text.split(move |c| !is_in_a_key(c))
        .filter(|part| !is_plain(part))
}

/// The values that a text gives to names of credentials, as in `--token X`, `Password=X;` or
/// `"apiKey":"X"`, and the passwords of the URLs in it.
pub fn named_credentials_in(text: &str) -> Vec<&str> {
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
                found.push(word);
            }
            name = word;
            is_assigned = false;
        }
        is_assigned |= piece.ends_with(['=', ':']);
    }
    found.extend(passwords_in(text));
    found
}

/// The passwords of the addresses in a text, whatever characters they hold. A user name is the
/// credential only where there is no password.
pub fn passwords_in(text: &str) -> impl Iterator<Item = &str> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
        // In turn: a login before the path, one with a slash that no port explains, and Go's form.
        let forms = [
            r"://(?:[^\s/:]*:)?([^\s/]+)@",
            r"://[^\s/:@]*:(\d*[^\s\d/]\S*)@",
            r"\w:(\S+)@(?:tcp|unix)\(",
        ];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    // Most runs meet no login, and need not wait for the pattern to compile.
    let logins = text.contains('@').then(|| LOGIN.captures_iter(text));
    logins
        .into_iter()
        .flatten()
        .filter_map(|found| found.iter().skip(1).flatten().next())
        .map(|password| password.as_str())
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
            "mongodb://me:open@one,two/db",
            "https://host/mcp?mode=a&token=open",
        ] {
            assert_eq!(named_credentials_in(text), ["open"], "{text}");
        }
        assert_eq!(
            named_credentials_in("mcp-auth server.js --no-auth --port 80"),
            [""; 0]
        );
    }
}

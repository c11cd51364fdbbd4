//! Keeping the values of variables, headers and URL credentials out of what we write.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::base::json::Json;

const MASK: &str = "***";
/// What a server is given where it wants a key that nobody has.
pub const STAND_IN: &str = "dummy";
/// Masking `1` or `on` everywhere would hide no secret and ruin every message.
const SHORTEST_MASKED: usize = 4;
/// A value this long is taken for a credential whatever its name.
const CREDENTIAL_LENGTH: usize = 12;
/// A word of a name that ends in one of these, as in `APIKEY`, names a credential.
const CREDENTIAL_WORDS: &str = "key token secret password passwd passphrase pat auth authorization credential credentials cookie sig signature";
/// A name that ends in one of these only says something about a credential.
const HARMLESS_ENDINGS: &str = "mode type method name file path dir sock url";

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Each form of each value, the longest first, and whether it looks like a credential.
    values: Vec<(String, bool)>,
}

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

pub fn looks_like_a_credential(name: &str, value: &str) -> bool {
    names_a_credential(name) || value.len() >= CREDENTIAL_LENGTH
}

impl Secrets {
    /// Adds the value of a variable or a header.
    pub fn add(&mut self, name: &str, value: &str) {
        if value == STAND_IN {
            return;
        }
        let credential = looks_like_a_credential(name, value);
        let in_json = Json::from(value).canonical();
        let mut forms = vec![
            in_json[1..in_json.len() - 1].to_owned(),
            utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        ];
        forms.extend(value.lines().map(|line| line.trim().to_owned()));
        let scheme =
            |scheme: &str| ["bearer", "basic", "token"].contains(&scheme.to_lowercase().as_str());
        forms.extend(
            value
                .split_once(' ')
                .filter(|(first, _)| scheme(first))
                .map(|(_, token)| token.trim().to_owned()),
        );
        self.values.extend(
            forms
                .into_iter()
                .filter(|form| form.len() >= SHORTEST_MASKED)
                .map(|form| (form, credential)),
        );
        self.put_longest_first();
        self.add_url(value);
    }

    pub fn add_all(&mut self, other: Self) {
        self.values.extend(other.values);
        self.put_longest_first();
    }

    /// A value that holds a shorter one must be masked before that one splits it.
    fn put_longest_first(&mut self) {
        self.values
            .sort_by(|a, b| (b.0.len(), b).cmp(&(a.0.len(), a)));
        self.values.dedup();
    }

    /// Adds the user, the password and the query values of `text`, if it is a URL.
    pub fn add_url(&mut self, text: &str) {
        let Ok(url) = url::Url::parse(text) else {
            return;
        };
        // A user name is the credential only where there is no password.
        let login = ("password", url.password().unwrap_or(url.username()));
        let query = url
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'))
            .filter_map(|pair| pair.split_once('='));
        for (name, value) in query.chain([login]) {
            self.add(name, value);
            self.add(name, &percent_decode_str(value).decode_utf8_lossy());
        }
    }

    /// Adds what a command line gives away: URL credentials, and values such as that of
    /// `--api-key`.
    pub fn add_command(&mut self, words: &[String]) {
        for (index, word) in words.iter().enumerate() {
            self.add_url(word);
            let next = words
                .get(index + 1)
                .filter(|next| word.starts_with("--") && !next.starts_with('-'));
            let named = word
                .split_once('=')
                .or(word.split_once(": "))
                .or(next.map(|next| (word.as_str(), next.as_str())));
            match named {
                Some((name, value)) if names_a_credential(name) => self.add(name, value),
                Some((_, value)) => self.add_url(value),
                None => {}
            }
        }
    }

    /// For a server's logs and errors: masks every value.
    pub fn scrub_log(&self, text: &str) -> String {
        self.values
            .iter()
            .fold(text.to_owned(), |text, (value, _)| {
                text.replace(value, MASK)
            })
    }

    /// For text from a tool list: masks credentials only, so that `TOOLSET=issues` leaves the name
    /// `list_issues` readable.
    pub fn scrub(&self, text: &str) -> String {
        self.credentials()
            .fold(text.to_owned(), |text, value| text.replace(value, MASK))
    }

    /// A server's own words, for use inside a message. Masked first, since cutting could split a
    /// value.
    pub fn quote(&self, text: &str) -> String {
        crate::base::words::quoted(self.scrub_log(text).trim())
    }

    /// Whether `scrub` has nothing to mask.
    pub fn is_empty(&self) -> bool {
        self.credentials().next().is_none()
    }

    pub fn appear_in(&self, text: &str) -> bool {
        self.credentials().any(|value| text.contains(value))
    }

    fn credentials(&self) -> impl Iterator<Item = &str> {
        self.values
            .iter()
            .filter(|(_, credential)| *credential)
            .map(|(value, _)| value.as_str())
    }
}

/// A URL without its credentials, query and fragment.
pub fn shown_url(url: &url::Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_each_form_of_a_value() {
        let mut secrets = Secrets::default();
        secrets.add("Authorization", "Bearer abc/def");
        secrets.add("DATABASE", "postgres://me:p%40ssw@db/app");
        secrets.add("PEM_KEY", "line-one\nline-two");
        secrets.add("DEBUG", "1");
        secrets.add_command(
            &["run", "--api-key", "k-123", "--port", "8080", "TOKEN=t-456"].map(String::from),
        );
        assert_eq!(
            secrets.scrub_log(
                r"1 abc/def p@ssw line-two line-one\nline-two Bearer%20abc%2Fdef k-123 8080 t-456"
            ),
            "1 *** *** *** *** *** *** 8080 ***"
        );
    }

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
    fn a_short_plain_value_is_masked_in_logs_but_not_in_tool_names() {
        let mut secrets = Secrets::default();
        secrets.add("TOOLSET", "issues");
        assert_eq!(secrets.scrub_log("loading issues"), "loading ***");
        assert_eq!(secrets.scrub("list_issues"), "list_issues");
    }
}

//! Keeping secrets out of what we write.
//!
//! Of our own settings, only what `harmless` lets through is stored or posted. A server can repeat
//! what it was given, so its text is masked as well, by `Secrets`.

pub mod harmless;
mod shapes;
mod verbatim;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};
use shapes::UrlLogin;
pub use shapes::{logins_in, named_credentials_in, names_a_credential};
pub use verbatim::Verbatim;

use crate::json::{Json, Object};
use crate::text::phrases::quoted;

const MASK: &str = "***";
/// What a server is given where it wants a key that nobody has.
pub const STAND_IN: &str = "dummy";
/// Masking `1` or `on` everywhere would hide no secret and ruin every message.
const SHORTEST_MASKED: usize = 4;
/// The environment is full of short values that nobody meant for the server.
pub const SHORTEST_INHERITED: usize = 8;
/// Every substring of a key of this length is masked, which catches a truncated or wrapped key.
const PIECE: usize = 8;
/// A key this long is taken for a credential whatever its name.
const CREDENTIAL_LENGTH: usize = 16;
/// A quote shows a few lines. Reading this far covers any value that starts within them.
const QUOTE_BYTES_READ: usize = 256 * 1024;

/// Where a value is masked. Each place includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// A server's words inside one of our messages, which may be posted.
    Quotes,
    Logs,
    /// The text of a tool list too.
    Everywhere,
}

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    values: FxHashMap<String, Scope>,
    pieces: FxHashMap<[u8; PIECE], Scope>,
    /// Passwords that may also be words of ordinary text, each with what stands before it in its
    /// address. They are masked only there.
    in_place: FxHashSet<(String, String)>,
    /// The forms of the credentials that must never be stored.
    real: FxHashSet<String>,
}

/// Whether a value should be kept out of a file that is committed.
pub fn looks_like_a_credential(name: &str, value: &str) -> bool {
    !shapes::is_switch(value) && (names_a_credential(name) || value.len() >= 12)
}

impl Secrets {
    /// Adds the value of a variable or a header that the server is given.
    pub fn add(&mut self, name: &str, value: &str) {
        if names_a_credential(name) && !shapes::is_no_credential(value) {
            self.add_credential(name, value);
        } else if !shapes::is_switch(value) {
            self.add_value(value, Scope::Logs);
        }
        if !shapes::is_no_credential(value) {
            self.add_text(value);
            self.add_random_parts(value);
        }
    }

    /// Adds a variable that the server inherits. Most of those are no secret.
    pub fn add_inherited(&mut self, name: &str, value: &str) {
        if value.len() < SHORTEST_INHERITED && !shapes::is_a_distinct_password(name, value) {
            return;
        }
        if names_a_credential(name) {
            return self.add(name, value);
        }
        self.add_keys(value, Scope::Logs);
        self.add_credentials_within(value);
        if !shapes::is_no_credential(value) && !shapes::is_a_commit(name, value) {
            self.add_random_parts(value);
        }
    }

    /// What looks random is a credential under any name, as the end of a webhook's address is.
    fn add_random_parts(&mut self, value: &str) {
        for part in shapes::keys_in(value).chain(value.split_whitespace()) {
            if shapes::looks_random(part) {
                self.add_credential("", part);
            }
        }
    }

    /// Adds the keys and the named credentials in a command line, an address or JSON.
    pub fn add_text(&mut self, text: &str) {
        for key in shapes::keys_in(text) {
            self.add_keys(
                key,
                if key.len() >= CREDENTIAL_LENGTH {
                    Scope::Everywhere
                } else {
                    Scope::Logs
                },
            );
        }
        self.add_credentials_within(text);
    }

    fn add_credentials_within(&mut self, text: &str) {
        let logins: Vec<_> = logins_in(text).collect();
        for login in &logins {
            self.add_login(login, text);
        }
        for (name, value) in named_credentials_in(text) {
            if shapes::is_switch(value) || logins.iter().any(|login| login.password == value) {
                continue;
            }
            if shapes::is_no_credential(value) {
                self.add_value(value, Scope::Logs);
            } else {
                self.add_credential(name, value);
            }
        }
    }

    fn add_login(&mut self, login: &UrlLogin, address: &str) {
        let password = login.password;
        let before = address
            .split(&format!("{password}@"))
            .next()
            .unwrap_or_default();
        let lead = &before[before.floor_char_boundary(before.len().saturating_sub(3))..];
        self.in_place.insert((lead.to_owned(), password.to_owned()));
        let is_a_word = shapes::is_one_word(password);
        if !is_a_word || !login.is_for_tests() {
            self.real.extend(forms_of(&format!("{lead}{password}@")));
        }
        if is_a_word || password.len() < PIECE {
            self.add_value(password, Scope::Logs);
        } else {
            self.add_credential("password", password);
        }
    }

    fn add_credential(&mut self, name: &str, value: &str) {
        self.add_value(value, Scope::Everywhere);
        self.add_keys(value, Scope::Everywhere);
        let is_real =
            |text: &str| shapes::is_surely_real(text) || shapes::is_a_distinct_password(name, text);
        if is_real(value) {
            let forms = forms_of(value).into_iter();
            self.real.extend(forms.filter(|form| is_real(form)));
        }
    }

    /// Adds a word that is not known to be harmless, so that the server cannot quote it to a comment.
    pub fn add_withheld(&mut self, word: &str) {
        self.add_value(word, Scope::Quotes);
        self.add_text(word);
        if !shapes::is_no_credential(word) {
            self.add_random_parts(word);
        }
    }

    pub fn add_all(&mut self, other: Self) {
        for (value, scope) in other.values {
            widen(&mut self.values, value, scope);
        }
        self.in_place.extend(other.in_place);
        self.real.extend(other.real);
        for (piece, scope) in other.pieces {
            widen(&mut self.pieces, piece, scope);
        }
    }

    fn add_value(&mut self, value: &str, scope: Scope) {
        for form in forms_of(value) {
            if form.len() >= SHORTEST_MASKED && form != STAND_IN {
                widen(&mut self.values, form, scope);
            }
        }
    }

    fn add_keys(&mut self, text: &str, scope: Scope) {
        for key in shapes::keys_in(text) {
            // Mask only pieces that are at least half random. A key's plain words, such as its
            // prefix, also occur in ordinary text.
            let mut is_random = Vec::new();
            for run in key.split_inclusive(['_', '-', '+']) {
                is_random.resize(is_random.len() + run.len(), !shapes::is_plain(run));
            }
            for (piece, random) in key
                .as_bytes()
                .array_windows::<PIECE>()
                .zip(is_random.windows(PIECE))
            {
                if random.iter().filter(|is_random| **is_random).count() >= PIECE / 2 {
                    widen(&mut self.pieces, *piece, scope);
                }
            }
        }
    }

    /// For a server's log. Colours go first, since one can stand in the middle of a key.
    pub fn scrub_log(&self, text: &str) -> String {
        self.mask(&without_control_codes(text), Scope::Logs)
    }

    /// For text from a tool list. It masks only credentials, so that `TOOLSET=issues` leaves the
    /// name `list_issues` readable.
    pub fn scrub(&self, text: &str) -> String {
        self.mask(text, Scope::Everywhere)
    }

    /// A server's own words, for use inside a message. They are masked before they are cut.
    pub fn quote(&self, text: &str) -> String {
        quoted(self.scrub_quote(text).trim())
    }

    /// The start of the text, with all that may be secret masked.
    pub fn scrub_quote(&self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(QUOTE_BYTES_READ)];
        self.mask(&without_control_codes(start), Scope::Quotes)
    }

    /// Whether `scrub` has nothing to mask.
    pub fn is_empty(&self) -> bool {
        self.in_place.is_empty()
            && !self
                .values
                .values()
                .chain(self.pieces.values())
                .any(|scope| *scope == Scope::Everywhere)
    }

    /// Whether the text holds a credential, or a part of one. An ordinary word in an address is none.
    pub fn appear_in(&self, text: &str) -> bool {
        self.surely_appear_in(text)
            || (!self.is_empty() && self.hidden_bytes(text, Scope::Everywhere).contains(&true))
    }

    /// Whether the text holds the whole of a credential that cannot be a dummy or a coincidence.
    pub fn surely_appear_in(&self, text: &str) -> bool {
        self.real.iter().any(|value| text.contains(value))
    }

    /// Masks the strings and the keys of a value, so that it is still JSON when it is written.
    pub fn scrub_json(&self, value: &Json) -> Json {
        match value {
            _ if self.is_empty() => value.clone(),
            Json::String(text) if self.scrub(text.as_str()) != text.as_str() => {
                self.scrub(text.as_str()).as_str().into()
            }
            Json::Array(items) => {
                Json::Array(items.iter().map(|item| self.scrub_json(item)).collect())
            }
            Json::Object(members) => {
                let masked = members.iter().map(|(key, member)| {
                    (
                        self.scrub(key.as_str()).as_str().into(),
                        self.scrub_json(member),
                    )
                });
                masked.collect::<Object>().into()
            }
            _ => value.clone(),
        }
    }

    fn mask(&self, text: &str, place: Scope) -> String {
        let mut hidden = self.hidden_bytes(text, place);
        for (lead, password) in &self.in_place {
            for (start, _) in text.match_indices(&format!("{lead}{password}@")) {
                hidden[start + lead.len()..][..password.len()].fill(true);
            }
        }
        let mut masked = String::with_capacity(text.len());
        for (index, character) in text.char_indices() {
            if !hidden[index] {
                masked.push(character);
            } else if index == 0 || !hidden[index - 1] {
                masked.push_str(MASK);
            }
        }
        masked
    }

    fn hidden_bytes(&self, text: &str, place: Scope) -> Vec<bool> {
        let mut hidden = vec![false; text.len()];
        for (value, _) in self.values.iter().filter(|(_, scope)| **scope >= place) {
            for (start, _) in text.match_indices(value) {
                hidden[start..start + value.len()].fill(true);
            }
        }
        if self.pieces.is_empty() {
            return hidden;
        }
        // Whitespace is passed over, because a logger may wrap a key over two lines.
        let mut piece = [0; PIECE];
        let mut positions = [0; PIECE];
        for (position, byte) in text
            .bytes()
            .enumerate()
            .filter(|(_, byte)| !byte.is_ascii_whitespace())
        {
            piece.copy_within(1.., 0);
            positions.copy_within(1.., 0);
            piece[PIECE - 1] = byte;
            positions[PIECE - 1] = position;
            if self.pieces.get(&piece).is_some_and(|scope| *scope >= place) {
                hidden[positions[0]..=position].fill(true);
            }
        }
        hidden
    }
}

/// Each form in which a server may repeat the value.
fn forms_of(value: &str) -> Vec<String> {
    let in_json = Json::from(value).canonical();
    let mut forms = vec![
        in_json[1..in_json.len() - 1].to_owned(),
        utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        percent_decode_str(value).decode_utf8_lossy().into_owned(),
    ];
    forms.extend(value.lines().map(|line| line.trim().to_owned()));
    if let Some((scheme, token)) = value.split_once(' ')
        && ["bearer", "basic", "token"].contains(&scheme.to_lowercase().as_str())
    {
        forms.push(token.trim().to_owned());
    }
    forms
}

fn widen<K: std::hash::Hash + Eq>(scopes: &mut FxHashMap<K, Scope>, key: K, scope: Scope) {
    let known = scopes.entry(key).or_insert(scope);
    *known = scope.max(*known);
}

fn without_control_codes(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "q7Zp2LxV9mK4tRw8Yb3N";

    #[test]
    fn masks_each_form_of_a_value() {
        let mut secrets = Secrets::default();
        secrets.add("Authorization", "Bearer abc/def");
        secrets.add("DATABASE", "postgres://me:p%40ssw@db/app");
        secrets.add("PEM_KEY", "line-one\nline-two");
        secrets.add("DEBUG", "1");
        secrets.add_text("run --api-key k-123 --port 8080 TOKEN=t-456");
        assert_eq!(
            secrets.scrub_log(
                r"1 abc/def p@ssw line-two line-one\nline-two Bearer%20abc%2Fdef k-123 8080 t-456"
            ),
            "1 *** *** *** *** *** *** 8080 ***"
        );
    }

    #[test]
    fn a_key_is_masked_when_it_is_wrapped_coloured_or_cut() {
        let mut secrets = Secrets::default();
        secrets.add("SETTINGS", &format!(r#"{{"region":"eu","id":"{KEY}"}}"#));
        let (start, end) = KEY.split_at(3);
        for text in [
            format!("{start}\n   {end}"),
            format!("{start}\u{1b}[31m{end}"),
            KEY[..9].to_owned(),
        ] {
            assert_eq!(secrets.scrub_log(&format!("got {text}.")), "got ***.");
        }
        assert_eq!(secrets.scrub(&format!("`{}…`", &KEY[..12])), "`***…`");
    }

    #[test]
    fn a_plain_value_is_masked_in_logs_but_not_in_names() {
        let mut secrets = Secrets::default();
        secrets.add("TOOLSET", "issues");
        secrets.add("SERVICE_NAME", "weather-server");
        secrets.add("API_KEY", &format!("production-{KEY}"));
        assert_eq!(secrets.scrub_log("loading issues"), "loading ***");
        let names = "list_issues of weather-server in production";
        assert_eq!(secrets.scrub(names), names);
    }

    #[test]
    fn a_password_in_an_address_is_a_credential_whatever_it_holds_and_whoever_set_it() {
        for (address, password) in [
            ("postgres://app:@@db/shop", "hunter2"),
            ("postgres://app:@@db/shop", "x/9#k?@q!z"),
            ("redis://:@@cache:6379", "Tr0ub4dor&3"),
            ("https://@@errors.example/1", "4f9c2d7e1a"),
            ("app:@@tcp(db)/shop", "p4ss-w0rd"),
        ] {
            let mut secrets = Secrets::default();
            let text = address.replacen('@', password, 1);
            secrets.add_inherited("DATABASE", &text);
            assert_eq!(secrets.scrub(&text), address.replacen('@', MASK, 1));
            assert!(secrets.surely_appear_in(&text), "{text}");
        }
    }

    #[test]
    fn an_ordinary_word_is_masked_only_in_its_address_and_blocks_nothing() {
        let mut secrets = Secrets::default();
        secrets.add_inherited("DB", "postgres://postgres:postgres@db:5432/users/@me");
        secrets.add("POSTGRES_PASSWORD", "postgres");
        let text = "Query postgres at postgres://postgres:postgres@db";
        assert_eq!(
            secrets.scrub(text),
            "Query postgres at postgres://postgres:***@db"
        );
        assert!(!secrets.appear_in(text));
    }

    #[test]
    fn what_is_harmless_in_a_list_blocks_nothing() {
        for (name, value) in [
            (
                "DATABASE_URL",
                "postgres://app:swordfish@localhost:5432/app",
            ),
            ("DATABASE_URL", "app:swordfish@tcp(127.0.0.1)/app"),
            ("REPOSITORY", "ssh://git@github.com/acme/weather"),
            ("GIT_SHA", "2223d96f0c1a4b7e8d9c0b1a2f3e4d5c6b7a8901"),
            ("AUTH_PROVIDER", "azure-oauth2"),
            ("SHOP_PASSWORD", "test-password"),
            ("DATA", "/var/lib/550e8400-e29b-41d4-a716-446655440000"),
            ("npm_package_name", "@modelcontextprotocol/server-memory"),
        ] {
            let mut secrets = Secrets::default();
            secrets.add_inherited(name, value);
            assert!(!secrets.surely_appear_in(value), "{value}");
        }
    }

    #[test]
    fn switches_numbers_and_paths_are_no_credentials() {
        let mut secrets = Secrets::default();
        for (name, value) in [
            ("USE_AUTH", "false"),
            ("TOKEN_LIMIT", "4096"),
            ("GOOGLE_CREDENTIALS", "/etc/shop/key.json"),
        ] {
            secrets.add(name, value);
        }
        secrets.add_text("server --auth none");
        assert!(secrets.is_empty());
    }

    #[test]
    fn addresses_within_addresses_are_read_once() {
        let mut secrets = Secrets::default();
        secrets.add("X", &"a:?x=".repeat(2000));
        assert!(secrets.values.len() < 5);
    }
}

//! Takes the credentials out of a script that is to be committed.

use std::sync::LazyLock;

use mcp_cost_core::secrets::{Secrets, logins_in, named_credentials_in};
use regex::{Captures, Regex};

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|[\s;&(])([A-Za-z_]\w*)=('[^']*'|"[^"]*"|[^\s;&|)]+)"#)
        .expect("the pattern is valid")
});

pub struct PackageScript {
    pub text: String,
    /// The variables that stand where the credentials stood.
    pub secrets: Vec<String>,
}

/// The variable, and the repository's secret, that a value of this name is taken from.
pub fn source_of(name: &str) -> String {
    let name = name
        .to_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    // GitHub keeps that prefix for its own variables and secrets.
    if name.starts_with("GITHUB_") {
        format!("MCP_{name}")
    } else {
        name
    }
}

/// `setting` is `install` or `build`.
pub fn without_credentials(setting: &str, script: &str) -> PackageScript {
    let mut secrets = Vec::new();
    let refer = |found: &Captures| {
        let [whole, before, name, value] = [0, 1, 2, 3].map(|group| &found[group]);
        let mut known = Secrets::default();
        known.add(name, value.trim_matches(['\'', '"']));
        if value.trim_start_matches('"').starts_with('$') || known.is_empty() {
            return whole.to_owned();
        }
        secrets.push(source_of(name));
        format!(r#"{before}{name}="${}""#, source_of(name))
    };
    let mut text = ASSIGNMENT.replace_all(script, refer).into_owned();
    let written = text.clone();
    let named = named_credentials_in(&written).into_iter();
    let passwords = logins_in(&written).map(|login| login.password);
    for credential in named.map(|(_, value)| value).chain(passwords) {
        let mut known = Secrets::default();
        known.add("KEY", credential);
        if let Some(start) = text
            .find(credential)
            .filter(|_| !credential.starts_with('$') && !known.is_empty())
        {
            let name = format!(
                "MCP_{}_SECRET_{}",
                setting.to_uppercase(),
                secrets.len() + 1
            );
            let is_in_single_quotes = text[..start].matches('\'').count() % 2 == 1;
            let reference = if is_in_single_quotes {
                format!(r#"'"${name}"'"#)
            } else {
                format!("${{{name}}}")
            };
            text = text.replace(credential, &reference);
            secrets.push(name);
        }
    }
    PackageScript { text, secrets }
}

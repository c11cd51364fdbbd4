//! The packages that a server's command resolved to. One command can give two lists only because of these.

use serde::{Deserialize, Serialize};

use crate::text::phrases::quoted;

const LONGEST_TEXT: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageVersions {
    /// Each is `None` where it could not be learnt.
    pub package: Option<Package>,
    pub sdk: Option<Package>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
}

impl PackageVersions {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}

impl Package {
    /// `None` unless both are plain, since they come from the server's files.
    pub fn new(name: &str, version: &str) -> Option<Self> {
        let is_plain = |text: &str| {
            (1..=LONGEST_TEXT).contains(&text.len())
                && text
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "@/._+-".contains(c))
        };
        (is_plain(name) && is_plain(version)).then(|| Self {
            name: name.to_owned(),
            version: version.to_owned(),
        })
    }

    /// As in "from `mcp` `1.9.4` to `1.30.0`". `None` unless both are known and they differ.
    pub fn change(before: Option<&Self>, after: Option<&Self>) -> Option<String> {
        let (before, after) = before
            .zip(after)
            .filter(|(before, after)| before != after)?;
        Some(if before.name == after.name {
            format!("from {before} to {}", quoted(&after.version))
        } else {
            format!("from {before} to {after}")
        })
    }
}

impl std::fmt::Display for Package {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} {}",
            quoted(&self.name),
            quoted(&self.version)
        )
    }
}

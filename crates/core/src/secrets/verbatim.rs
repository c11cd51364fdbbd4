//! Marks the text that masking leaves alone.

use serde::{Deserialize, Serialize};

/// Text that no server wrote and that is read back as a key, such as a rule's id or a hash.
/// It is the only kind of string that is not masked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Verbatim(String);

impl From<&str> for Verbatim {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl std::ops::Deref for Verbatim {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<String> for Verbatim {
    fn from(text: String) -> Self {
        Self(text)
    }
}

//! Which of a server's tools a client's config lets through.

use wildmatch::WildMatch;

/// The last rule that matches a tool decides. Without any, the tool is kept.
#[derive(Default)]
pub struct ToolFilter {
    rules: Vec<(Matcher, bool)>,
}

enum Matcher {
    Any,
    Name(String),
    /// Matches the name that the model sees, which is `prefix` and then the tool's own.
    Pattern {
        prefix: String,
        pattern: WildMatch,
    },
}

impl ToolFilter {
    pub fn keeps(&self, tool: &str) -> bool {
        let matches = |matcher: &Matcher| match matcher {
            Matcher::Any => true,
            Matcher::Name(name) => name == tool,
            Matcher::Pattern { prefix, pattern } => {
                pattern.matches(&portable(&format!("{prefix}{tool}")))
            }
        };
        let last = self.rules.iter().rfind(|(matcher, _)| matches(matcher));
        last.is_none_or(|(_, is_kept)| *is_kept)
    }

    pub(super) fn keep_only(&mut self, names: Vec<String>) {
        let kept: Vec<_> = names.into_iter().filter(|name| self.keeps(name)).collect();
        self.rules = vec![(Matcher::Any, false)];
        self.rules
            .extend(kept.into_iter().map(|name| (Matcher::Name(name), true)));
    }

    pub(super) fn deny(&mut self, names: Vec<String>) {
        self.rules
            .extend(names.into_iter().map(|name| (Matcher::Name(name), false)));
    }

    pub(super) fn add_pattern(&mut self, prefix: &str, pattern: &str, is_kept: bool) {
        let matcher = Matcher::Pattern {
            prefix: prefix.to_owned(),
            pattern: WildMatch::new(pattern),
        };
        self.rules.push((matcher, is_kept));
    }
}

/// The name as clients rewrite it for a model.
pub fn portable(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

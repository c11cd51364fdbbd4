//! The page that the badge links to.

use itertools::Itertools;

use super::measurement;
use crate::formats::badge;
use crate::formats::layout::Layout;
use crate::gate::history::Entry;
use crate::render::document::paragraph;
use crate::render::{escape, markdown};
use crate::secrets::Secrets;
use crate::text::phrases::{day, plural, quoted};
use crate::tokens::Counted;

/// Where a repository's published files can be fetched and seen.
pub struct Links {
    /// For the bytes of a file, and for GitHub's page of it. Each ends at the layout's root.
    raw: String,
    blob: String,
    /// Shields cannot fetch from a private repository or a private host.
    shields_can_fetch: bool,
}

impl Links {
    /// `root` is the data branch, followed by `publish-dir` if there is one.
    pub fn new(server_url: &str, repository: &str, root: &str, is_private: bool) -> Self {
        let parts = root.split('/').filter(|part| !part.is_empty());
        let root = parts.map(in_url).join("/");
        let is_github_com = server_url == "https://github.com";
        let raw = if is_github_com && !is_private {
            format!("https://raw.githubusercontent.com/{repository}/{root}")
        } else {
            format!("{server_url}/{repository}/raw/{root}")
        };
        Self {
            raw,
            blob: format!("{server_url}/{repository}/blob/{root}"),
            shields_can_fetch: is_github_com && !is_private,
        }
    }

    pub fn snippet(&self, name: &str) -> String {
        let layout = Layout {
            slug: in_url(&Layout::for_server(name).slug),
        };
        let image = if self.shields_can_fetch {
            badge::shields_url(&format!("{}/{}", self.raw, layout.badge_json()))
        } else {
            format!("{}/{}", self.raw, layout.badge_svg())
        };
        badge::snippet(&image, &format!("{}/{}", self.blob, layout.page()))
    }
}

pub fn in_url(part: &str) -> String {
    percent_encoding::utf8_percent_encode(part, badge::URL_PART).to_string()
}

/// Encodes each part of a path, and keeps the slashes.
pub fn path_in_url(path: &str) -> String {
    path.split('/').map(in_url).join("/")
}

pub fn render(
    name: &str,
    counted: &Counted,
    entry: &Entry,
    links: &Links,
    secrets: &Secrets,
) -> String {
    let layout = Layout::for_server(name);
    let commit = entry.commit.as_deref().unwrap_or_default();
    let measured = format!(
        "Last changed on {}, on {} at {commit:.7}. {}",
        day(&entry.date),
        quoted(entry.branch.as_deref().unwrap_or_default()),
        measurement::other_figures(counted)
    );
    let source = if links.shields_can_fetch {
        format!("{}/{}", links.raw, layout.measurement())
    } else {
        "measurement.json".to_owned()
    };
    format!(
        "# Context cost of {name}\n\n\
         **{total}** in {tools}.\n\n{measured}\n\
         ## Trend\n\n![Tokens at each change](trend.svg)\n\nA red ring is a run that failed the gate.\n\n\
         ## Where the tokens go\n\n{heaviest}\n\
         ## Verify it\n\n\
         [`measurement.json`](measurement.json) holds the whole tool list, so anyone can count it again with mcp-cost:\n\n\
         ```sh\nmcp-cost verify {source}\n```\n\n\
         The list's SHA-256 is `{hash}`.\n\n\
         ## Badge\n\n```markdown\n{snippet}\n```\n",
        name = escape::code(name, false),
        total = plural(counted.wire, "token"),
        tools = plural(counted.tools.len(), "tool"),
        measured = markdown::render(&[paragraph(measured)]),
        heaviest = markdown::render(&measurement::heaviest(counted, secrets)),
        hash = counted.canonical_hash(),
        snippet = links.snippet(name),
    )
}

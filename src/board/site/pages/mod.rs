//! The static site. It loads nothing from elsewhere, and its templates escape every value.

mod calculator;
mod cause;
pub mod leaderboard;
mod refusals;
mod sent;
mod spreadsheet;
pub mod trend;

use leaderboard::{Leaderboard, Row};
use mcp_cost_core::error::RunError;
use mcp_cost_core::formats::estimate::Certainty;
use mcp_cost_core::formats::layout::FileChange;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::pricing::loading;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::quality::hygiene::Grade;
use mcp_cost_core::render::document::{Block, paragraph, table};
use mcp_cost_core::render::{escape, markdown};
use mcp_cost_core::report::{badge_page, profile_advice};
use mcp_cost_core::text::phrases::{plural, quoted, round, thousands};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;
use trend::Trend;

const TEMPLATES: [(&str, &str); 6] = [
    ("figure.html", include_str!("figure.html")),
    ("layout.html", include_str!("layout.html")),
    ("index.html", include_str!("index.html")),
    ("server.html", include_str!("server.html")),
    ("calculator.html", include_str!("calculator.html")),
    ("method.html", include_str!("method.html")),
];
const ASSETS: [(&str, &str); 2] = [
    ("site.css", include_str!("site.css")),
    (
        "site.js",
        concat!(
            include_str!("scripts/common.js"),
            include_str!("scripts/leaderboard.js"),
            include_str!("scripts/picker.js"),
            include_str!("scripts/calculator.js"),
            include_str!("scripts/snippets.js"),
        ),
    ),
];
const TOOLS_CHARTED: usize = 25;

pub struct Site(Environment<'static>);

fn failed(error: impl std::fmt::Display) -> RunError {
    RunError::new(format!("The site cannot be built: {error}."))
}

impl Site {
    pub fn new() -> Result<Self, RunError> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_filter("number", number);
        templates.add_filter("plural", |count: i64, noun: &str| plural(count, noun));
        templates.add_filter("dollars", dollars);
        templates.add_filter("in_url", badge_page::in_url);
        templates.add_filter("line", escape::line);
        templates.add_filter("log", |text: &str| escape::log_lines(text).join("\n"));
        templates.add_filter("cause", cause::explain_failure);
        templates.add_filter("prose", prose);
        templates.add_filter("json", |value: minijinja::Value| json!(value).to_string());
        for (name, source) in TEMPLATES {
            templates.add_template(name, source).map_err(failed)?;
        }
        Ok(Self(templates))
    }

    pub fn page_path(slug: &str) -> String {
        format!("servers/{slug}.html")
    }

    fn render(&self, template: &str, context: &serde_json::Value) -> Result<String, RunError> {
        self.0
            .get_template(template)
            .and_then(|template| template.render(Serde(context)))
            .map_err(failed)
    }

    pub fn server_page(
        &self,
        row: &Row,
        measured: Option<(&Observation, &Profile)>,
        trend: Option<Trend>,
    ) -> Result<FileChange, RunError> {
        let figures = measured.map(|(Observation { counted, facts }, profile)| {
            json!({
                "views": profile.views,
                "claude": counted.claude(),
                "tools": profile.heaviest().into_iter().take(TOOLS_CHARTED).collect::<Vec<_>>(),
                "cuts": profile_advice::cuts_by_kind(profile),
                "findings": profile_advice::findings(profile, false),
                "clients": calculator::clients(),
                "estimates": Vec::from_iter(profile.estimates.values().filter(|estimate| !matches!(estimate.kind, Some(Certainty::Counted))).map(mcp_cost_core::report::cost::estimate)),
                "resolved": mcp_cost_core::report::measurement::resolved(&facts.resolved),
                "problems": profile_advice::client_problems(profile, false),
                "hygiene": profile.hygiene,
                "retrievability": profile.retrievability,
                "hash": counted.canonical_hash(),
                "sorted_hash": counted.sorted_hash(),
            })
        });
        let context = json!({"root": "../", "page": "", "row": row, "figures": figures, "trend": trend, "repository": env!("CARGO_PKG_REPOSITORY")});
        let html = self.render("server.html", &context)?;
        Ok(FileChange::write(Self::page_path(&row.slug), html))
    }

    pub fn shared_files(
        &self,
        board: &Leaderboard,
        window: i64,
        prices: &Prices,
    ) -> Result<Vec<FileChange>, RunError> {
        let grades = [Grade::A, Grade::B, Grade::C, Grade::D]
            .map(|grade| json!({"letter": grade, "floor": grade.floor()}));
        let mut context = json!({
            "root": "",
            "board": board,
            "window": window,
            "models": calculator::models(prices),
            "clients": calculator::clients(),
            "holding_back": calculator::holding_back(),
            "grades": grades,
            "prices_as_of": prices.as_of,
            "search_loads": loading::SEARCH_LOADS,
        });
        let mut files = Vec::from(ASSETS.map(|(path, content)| (path, content.to_owned())));
        for page in ["index.html", "calculator.html", "method.html"] {
            context["page"] = page.into();
            files.push((page, self.render(page, &context)?));
        }
        files.extend([
            ("leaderboard.md", markdown::render(&document(board))),
            (
                "leaderboard.csv",
                spreadsheet::write(board).map_err(failed)?,
            ),
        ]);
        // Without it, GitHub Pages would run the files through Jekyll.
        files.push((".nojekyll", String::new()));
        Ok(files
            .into_iter()
            .map(|(path, content)| FileChange::write(path.to_owned(), content))
            .collect())
    }
}

fn number(count: Option<i64>) -> String {
    count.map(thousands).unwrap_or_default()
}

/// What stands between backticks is code.
fn prose(text: &str) -> minijinja::Value {
    let part = |(index, part): (usize, &str)| match index % 2 {
        1 => format!("<code>{}</code>", escape::html(part)),
        _ => escape::html(part),
    };
    minijinja::Value::from_safe_string(text.split('`').enumerate().map(part).collect())
}

/// To the cent, or finer where a price needs it.
fn dollars(amount: f64) -> String {
    let exact = round(amount, 6);
    if round(amount, 2) == exact {
        format!("${exact:.2}")
    } else {
        format!("${exact}")
    }
}

fn document(board: &Leaderboard) -> Vec<Block> {
    let spread = board.spread.as_ref().map(|spread| {
        let [median, mean, p25, p75, p90] = [spread.median, spread.mean, spread.p25, spread.p75, spread.p90].map(thousands);
        format!(" The median is {median} tokens and the mean {mean}; the 25th, 75th and 90th percentiles are {p25}, {p75} and {p90}.")
    });
    let row = |row: &Row| {
        let status = row.reason.as_ref().map_or(row.status.clone(), |reason| {
            format!("{}: {}", row.status, cause::explain_failure(reason))
        });
        [
            row.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            quoted(&row.name),
            number(row.tokens),
            number(row.model_tokens),
            number(row.tools.map(|tools| tools as i64)),
            status,
        ]
    };
    let summary = paragraph(format!(
        "{} of {} measured.{}",
        board.measured,
        plural(board.rows.len(), "server"),
        spread.unwrap_or_default()
    ));
    let heading = Block::Heading("Context cost of MCP servers".to_owned(), None);
    let header = [
        ">Rank",
        "Server",
        ">Tokens",
        ">Model view",
        ">Tools",
        "Status",
    ];
    let rows = table(header, board.rows.iter().map(row));
    [heading, summary].into_iter().chain(rows).collect()
}

//! The settings that hold for a whole run, with their defaults applied.

use mcp_cost_core::error::UsageError;
use mcp_cost_core::pricing::loading;
use mcp_cost_core::pricing::prices::{Price, Prices};
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_core::tokens::claude;
use mcp_cost_io::files::FileError;
use mcp_cost_io::providers::{Account, Provider};
use mcp_cost_io::{console, files};

use super::raw_value::Given;
use super::values::{Count, List};
use super::{CommentMode, Settings, environment, values, yaml};

pub const DEFAULT_PUBLISH_BRANCH: &str = "mcp-cost";

#[derive(PartialEq)]
pub struct RunSettings {
    pub accept: bool,
    pub uses_the_cache: bool,
    pub accept_label: String,
    pub comment: CommentMode,
    /// How many rows of a table are shown unfolded.
    pub rows_shown: usize,
    pub publish: bool,
    /// Empty for the repository's default branch.
    pub publish_from: Vec<String>,
    pub publish_branch: String,
    pub publish_dir: Option<String>,
    pub output: Option<String>,
    pub sarif: Option<String>,
    pub from_report: Option<String>,
    pub stack: Vec<String>,
    pub context: i64,
    pub github_token: Option<String>,
    pub prices_file: Option<String>,
    wants_provider_counts: bool,
    claude: ProviderSettings,
    gemini: ProviderSettings,
}

#[derive(PartialEq)]
struct ProviderSettings {
    key: Option<String>,
    model: String,
}

impl From<&Settings> for RunSettings {
    fn from(given: &Settings) -> Self {
        let List(publish_from) = given.publish_from.or_default();
        let wants_provider_counts = given.provider_counts.unwrap_or(false);
        // A key in the environment may be for other programs, so using it takes `provider-counts`.
        let provider_key = |input: &Given<String>, variable: &str| {
            let from_the_environment = environment::variable(variable);
            input
                .text()
                .or(from_the_environment.filter(|_| wants_provider_counts))
        };
        Self {
            accept: given.accept.unwrap_or(false),
            uses_the_cache: given.cache.unwrap_or(true),
            accept_label: given.accept_label.text_or("mcp-cost: accept"),
            comment: given.comment.or_default(),
            rows_shown: match *given.max_tool_changes {
                None => 10,
                Some(Count(0)) => usize::MAX,
                Some(Count(rows)) => rows as usize,
            },
            publish: given.publish.unwrap_or(true),
            publish_from: publish_from.iter().map(|name| branch(name)).collect(),
            publish_branch: branch(&given.publish_branch.text_or(DEFAULT_PUBLISH_BRANCH)),
            publish_dir: given.publish_dir.text(),
            output: given.output.text(),
            sarif: given.sarif.text(),
            from_report: given.from_report.text(),
            stack: given.stack.or_default().0,
            context: given
                .context
                .map_or(loading::DEFAULT_CONTEXT, |tokens| tokens.0),
            github_token: (given.github_token.text()).or(environment::variable("GITHUB_TOKEN")),
            prices_file: given.prices.text(),
            wants_provider_counts,
            claude: ProviderSettings {
                key: provider_key(&given.anthropic_api_key, "ANTHROPIC_API_KEY"),
                model: given.claude_model.text_or(claude::MODEL),
            },
            gemini: ProviderSettings {
                key: provider_key(&given.gemini_api_key, "GEMINI_API_KEY"),
                model: given.gemini_model.text_or("gemini-3.1-pro-preview"),
            },
        }
    }
}

fn branch(name: &str) -> String {
    name.trim_start_matches("refs/heads/").to_owned()
}

impl RunSettings {
    /// A path of the layout, as it lies on the data branch.
    pub fn published_path(&self, path: &str) -> String {
        match &self.publish_dir {
            Some(folder) => format!("{folder}/{path}"),
            None => path.to_owned(),
        }
    }

    pub fn prices(&self) -> Result<Prices, FileError> {
        let Some(path) = &self.prices_file else {
            return Ok(Prices::default());
        };
        let prices: Prices = yaml::read(
            &files::read_config(path.as_ref())?,
            std::marker::PhantomData,
        )
        .map_err(|problem| FileError::new(path, problem))?;
        let is_sound = |price: &Price| {
            [price.input, price.write, price.read]
                .iter()
                .all(|figure| (0.0..1e6).contains(figure))
        };
        if prices.models.is_empty() || !prices.models.iter().all(is_sound) {
            return Err(FileError::new(
                path,
                "needs at least one entry under `models`, with prices from zero up",
            ));
        }
        Ok(prices)
    }

    /// The counting APIs that the user wants to ask, and has a key for.
    pub fn accounts(&self) -> Result<Vec<Account>, UsageError> {
        let providers = [
            (
                Provider::Claude,
                &self.claude,
                "ANTHROPIC_BASE_URL",
                "https://api.anthropic.com",
            ),
            (
                Provider::Gemini,
                &self.gemini,
                "GOOGLE_GEMINI_BASE_URL",
                "https://generativelanguage.googleapis.com",
            ),
        ];
        let mut accounts = Vec::new();
        for (provider, settings, variable, default_base) in providers {
            let Some(key) = settings.key.clone() else {
                continue;
            };
            let base = values::web_url(
                environment::variable(variable)
                    .as_deref()
                    .unwrap_or(default_base),
            )
            .map_err(|problem| problem.into_error_about(&quoted(variable)))?;
            accounts.push(Account {
                provider,
                key,
                model: settings.model.clone(),
                base,
            });
        }
        // A fork's run has no keys, so this is no error.
        if self.wants_provider_counts && accounts.is_empty() {
            console::warn(
                "`provider-counts` is on, but there is no key. Set `ANTHROPIC_API_KEY` or `GEMINI_API_KEY`.",
            );
        }
        Ok(accounts)
    }
}

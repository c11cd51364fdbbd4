//! The settings that hold for a whole run, with their defaults applied.

use serde::Deserialize;

use super::{Key, Layer, environment, value, yaml};
use crate::analysis::cost;
use crate::analysis::estimate::ESTIMATED_MODEL;
use crate::analysis::prices::{Price, Prices};
use crate::base::error::UsageError;
use crate::io::files::{self, FileError};
use crate::io::providers::{Account, Provider};

#[derive(PartialEq)]
pub struct RunSettings {
    pub accept: bool,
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
    prices_file: Option<String>,
    claude: ProviderSettings,
    gemini: ProviderSettings,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CommentMode {
    #[default]
    Changes,
    Always,
    Never,
}

#[derive(PartialEq)]
struct ProviderSettings {
    key: Option<String>,
    model: String,
}

impl From<&Layer> for RunSettings {
    fn from(layer: &Layer) -> Self {
        let branch = |name: &str| name.trim_start_matches("refs/heads/").to_owned();
        let secret = |key, variable| layer.text(key).or_else(|| environment::variable(variable));
        Self {
            accept: layer.switch(Key::Accept).unwrap_or(false),
            accept_label: layer.text_or(Key::AcceptLabel, "mcp-cost: accept"),
            comment: layer.choice(Key::Comment).unwrap_or_default(),
            rows_shown: match layer.count(Key::MaxToolChanges) {
                None => 10,
                Some(0) => usize::MAX,
                Some(rows) => rows as usize,
            },
            publish: layer.switch(Key::Publish).unwrap_or(true),
            publish_from: layer
                .list(Key::PublishFrom)
                .iter()
                .map(|name| branch(name))
                .collect(),
            publish_branch: branch(&layer.text_or(Key::PublishBranch, "mcp-cost")),
            publish_dir: layer.text(Key::PublishDir),
            output: layer.text(Key::Output),
            sarif: layer.text(Key::Sarif),
            from_report: layer.text(Key::FromReport),
            stack: layer.list(Key::Stack),
            context: layer.count(Key::Context).unwrap_or(cost::DEFAULT_CONTEXT),
            github_token: secret(Key::GithubToken, "GITHUB_TOKEN"),
            prices_file: layer.text(Key::Prices),
            claude: ProviderSettings {
                key: secret(Key::AnthropicApiKey, "ANTHROPIC_API_KEY"),
                model: layer.text_or(Key::ClaudeModel, ESTIMATED_MODEL),
            },
            gemini: ProviderSettings {
                key: secret(Key::GeminiApiKey, "GEMINI_API_KEY"),
                model: layer.text_or(Key::GeminiModel, "gemini-3.1-pro-preview"),
            },
        }
    }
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

    /// The counting APIs for which there is a key.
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
            let base = value::web_url(
                environment::variable(variable)
                    .as_deref()
                    .unwrap_or(default_base),
            )
            .map_err(|problem| UsageError::new(format!("`{variable}` {problem}.")))?;
            accounts.push(Account {
                provider,
                key,
                model: settings.model.clone(),
                base,
            });
        }
        Ok(accounts)
    }
}

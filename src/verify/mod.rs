//! `mcp-cost verify`.

pub mod recount;

use mcp_cost_core::error::RunError;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::render;
use mcp_cost_core::render::escape;
use mcp_cost_core::text::encoding;
use mcp_cost_core::text::phrases::{plural, series};
use mcp_cost_io::files::FileError;
use mcp_cost_io::{console, files, net};
use recount::{Verification, verify};
use serde_json::json;

use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::settings::values::web_url;

#[derive(clap::Args)]
pub struct Arguments {
    /// The measurements to check, as files or web addresses
    #[arg(required = true, value_name = "FILE|URL")]
    sources: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments) -> Result<Exit, Error> {
    let mut exit = Exit::Passed;
    let mut results = Vec::new();
    for source in &arguments.sources {
        let shown = web_url(source).map_or(source.clone(), |url| without_login_or_query(&url));
        let (outcome, recounted, problems) = match check(source, &shown).await {
            Ok(found) if found.mismatches.is_empty() => (Exit::Passed, found.recounted, Vec::new()),
            Ok(found) => (Exit::Failed, found.recounted, found.mismatches),
            Err(error) => (error.exit(), None, vec![error.to_string()]),
        };
        exit = exit.max(outcome);
        let (tokens, hash) = recounted
            .as_ref()
            .map(|counted| (counted.wire, counted.canonical_hash()))
            .unzip();
        let line = match &recounted {
            Some(counted) if problems.is_empty() => {
                format!(
                    "OK {shown}: {} in {}, SHA-256 {}",
                    plural(counted.wire, "token"),
                    plural(counted.tools.len(), "tool"),
                    counted.canonical_hash()
                )
            }
            Some(_) => format!("FAIL {shown}: {}", series(problems.clone(), 10)),
            None => format!("FAIL {shown}: {}", problems.concat()),
        };
        if !arguments.output.is_json() {
            console::print(&(escape::line(&line) + "\n"))?;
        }
        results.push(json!({"source": shown, "ok": problems.is_empty(), "totalTokens": tokens, "canonicalSha256": hash, "problems": problems}));
    }
    if arguments.output.is_json() {
        console::print(&render::json(
            &json!({"formatVersion": FORMAT_VERSION, "results": results}),
        ))?;
    }
    Ok(exit)
}

async fn check(source: &str, shown: &str) -> Result<Verification, Error> {
    let text = match web_url(source) {
        Ok(url) => {
            let bytes = net::download(&url)
                .await
                .map_err(|problem| RunError::new(FileError::new(shown, problem).to_string()))?;
            encoding::decode(&bytes).map_err(|problem| FileError::new(shown, problem))?
        }
        Err(_) => files::read(source.as_ref())?,
    };
    Ok(verify(&text).map_err(|problem| FileError::new(shown, problem))?)
}

fn without_login_or_query(url: &url::Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

//! Every page of one list. A partial list is a failure, never a smaller number.

use std::collections::HashSet;

use mcp_cost_core::json::{Json, canonical_array};
use mcp_cost_core::list::observation::{Delivery, ErrorKind, Failure};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_core::tokens::hashes;
use serde_json::json;

use super::session::{Refusal, Session, Transport};

#[derive(Default)]
pub struct Pages {
    pub items: Vec<Json>,
    pub delivery: Delivery,
}

/// The items of all pages. The inner error is a refusal of the first page.
pub async fn pages<T: Transport>(
    session: &mut Session<'_, T>,
    method: &'static str,
    key: &str,
    warnings: &mut Vec<ListWarning>,
) -> Result<Result<Pages, Refusal>, Failure> {
    let mut gathered = Gathered::default();
    let mut cursor: Option<String> = None;
    for number in 1..=size_limits::PAGES {
        let partial = |cause: &str| {
            let message = format!(
                "Page {number} of `{method}` failed, and a partial list is not counted. {cause}"
            );
            Failure::new(ErrorKind::PartialSurface, message)
        };
        let params = cursor
            .as_ref()
            .map_or(json!({}), |cursor| json!({"cursor": cursor}));
        let mut result = match session.request(method, params).await {
            Ok(Ok(result)) => result,
            Ok(Err(refusal)) if number == 1 => return Ok(Err(refusal)),
            Ok(Err(refusal)) if cursor.as_deref() == Some("") && refusal.code.is_some() => {
                warnings.push(ListWarning::EmptyCursor { method });
                return Ok(Ok(gathered.finish()));
            }
            Ok(Err(refusal)) => {
                return Err(partial(&format!(
                    "The server answered with {}. Check its paging.",
                    refusal.text
                )));
            }
            Err(failure)
                if number == 1
                    || matches!(failure.kind, ErrorKind::TooLarge | ErrorKind::Session) =>
            {
                return Err(failure);
            }
            Err(failure) if failure.kind == ErrorKind::Timeout => {
                return Err(Failure {
                    kind: failure.kind,
                    ..partial(&failure.message)
                });
            }
            Err(failure) => return Err(partial(&failure.message)),
        };
        let malformed = |flaw: &str| {
            let message = format!(
                "The server's answer to `{method}` {flaw}. Check it against the MCP specification."
            );
            if number == 1 {
                Failure::new(ErrorKind::Protocol, message)
            } else {
                partial(&message)
            }
        };
        if result
            .given("resultType")
            .is_some_and(|kind| kind.as_str() != Some("complete"))
        {
            return Err(malformed("has a `resultType` other than `complete`"));
        }
        if session.is_modern()
            && ["resultType", "ttlMs", "cacheScope"]
                .iter()
                .any(|key| result.get(key).is_none())
        {
            warnings.push(ListWarning::MissingResultFields { method });
        }
        let Some(Json::Array(page)) = result.take(key) else {
            return Err(malformed(&format!("has no `{key}` array")));
        };
        cursor = match result.get("nextCursor") {
            None => None,
            Some(Json::Null) => {
                gathered.delivery.ends_with_null_cursor = true;
                warnings.push(ListWarning::NullCursor { method });
                None
            }
            Some(Json::String(next)) => Some(next.as_str().to_owned()),
            Some(_) => return Err(malformed("has a `nextCursor` that is no string")),
        };
        // One page is within the limits on a message, and can repeat no other.
        if number == 1 && cursor.is_none() && page.len() <= size_limits::TOOLS {
            gathered.items = page;
            return Ok(Ok(gathered.finish()));
        }
        let is_new_page = gathered.add(page)?;

        if !is_new_page {
            warnings.push(ListWarning::RepeatedPage {
                method,
                page: number,
            });
            return Ok(Ok(gathered.finish()));
        }
        let Some(next) = &cursor else {
            return Ok(Ok(gathered.finish()));
        };
        let is_new_cursor = gathered.cursors.insert(hashes::sha256(next));
        if !is_new_cursor {
            return Err(partial(
                "It gave an earlier cursor again, with new items. Check the server's paging.",
            ));
        }
    }
    Err(Exceeded::Pages.into())
}

#[derive(Default)]
struct Gathered {
    items: Vec<Json>,
    delivery: Delivery,
    bytes: usize,
    values: usize,
    page_hashes: HashSet<String>,
    cursors: HashSet<String>,
}

impl Gathered {
    fn finish(mut self) -> Pages {
        if self.delivery.first_page_size == Some(self.items.len()) {
            self.delivery.first_page_size = None;
        }
        Pages {
            items: self.items,
            delivery: self.delivery,
        }
    }

    /// False, and nothing is added, if the page repeats an earlier one.
    fn add(&mut self, page: Vec<Json>) -> Result<bool, Exceeded> {
        let text = canonical_array(&page);
        if !page.is_empty() && !self.page_hashes.insert(hashes::sha256(&text)) {
            return Ok(false);
        }
        self.bytes += text.len();
        self.values += page.iter().map(Json::value_count).sum::<usize>();
        self.delivery.first_page_size.get_or_insert(page.len());
        self.items.extend(page);
        if self.items.len() > size_limits::TOOLS {
            Err(Exceeded::Tools)
        } else if self.bytes > size_limits::INPUT_BYTES {
            Err(Exceeded::Bytes)
        } else if self.values > size_limits::JSON_VALUES {
            Err(Exceeded::Values)
        } else {
            Ok(true)
        }
    }
}

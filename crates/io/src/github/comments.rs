//! The one comment on a pull request, found by a hidden marker and its author, and edited in place.

use http::Method;
use mcp_cost_core::gate::history::RecordedResult;
use serde::Deserialize;
use serde_json::{Value, json};

use super::PullRequest;
use super::api::{Api, ApiError, RetryBudget, confirmed, if_found};

const MARKER_START: &str = "<!-- mcp-cost ";
const ACTIONS_BOT: &str = "github-actions[bot]";

/// The hidden first line of our comment.
pub struct CommentMarker {
    /// The servers' slugs. A comment that shares one is the same comment, so that adding a server
    /// to the config leaves no stale one behind.
    pub servers: Vec<String>,
    pub head: String,
    /// The run measured the branch alone, and not its merge.
    pub from_push: bool,
    pub outcomes: Vec<RecordedResult>,
}

impl CommentMarker {
    pub fn line(&self) -> String {
        format!(
            "{MARKER_START}{} {} {} {}-->",
            self.servers.join(","),
            if self.from_push { "push" } else { "merge" },
            self.head,
            self.outcomes
                .iter()
                .map(|outcome| outcome.word() + " ")
                .collect::<String>()
        )
    }

    fn read(body: &str) -> Option<Self> {
        let mut words = body.lines().next()?.strip_prefix(MARKER_START)?.split(' ');
        let servers = words.next()?.split(',').map(str::to_owned).collect();
        Some(Self {
            servers,
            from_push: words.next()? == "push",
            head: words.next()?.to_owned(),
            outcomes: words.filter_map(RecordedResult::read).collect(),
        })
    }
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    /// `None` once the account is deleted.
    user: Option<User>,
}

impl Comment {
    fn marker(&self) -> Option<CommentMarker> {
        CommentMarker::read(self.body.as_deref()?)
    }

    fn path(&self) -> String {
        format!("issues/comments/{}", self.id)
    }
}

#[derive(Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type", default)]
    kind: String,
}

impl Api {
    /// Edits our comment. Where there is none, makes one if `may_create`.
    pub async fn upsert_comment(
        &self,
        number: u64,
        marker: &CommentMarker,
        text: &str,
        may_create: bool,
    ) -> Result<(), ApiError> {
        let body = format!("{}\n{text}", marker.line());
        let mut retries = RetryBudget::new();
        let mut posted = false;
        let payload = json!({"body": body});
        let shares_a_server = |theirs: CommentMarker| {
            marker
                .servers
                .iter()
                .any(|server| theirs.servers.contains(server))
        };
        // Each try looks first: a POST whose reply was lost may have landed, and so may another
        // job's.
        loop {
            let ours = self.our_comments(number, shares_a_server).await?;
            for later in ours.iter().skip(1) {
                if later.body.as_ref() == Some(&body) {
                    let path = self.path(&later.path());
                    if_found(self.bytes(Method::DELETE, &path, None, "*/*").await)?;
                }
            }
            if let Some(first) = ours.first() {
                let knows_better = first.marker().is_some_and(|earlier| {
                    marker.from_push && !earlier.from_push && earlier.head == marker.head
                });
                if first.body.as_ref() == Some(&body) || knows_better {
                    return Ok(());
                }
                let path = first.path();
                match self.write::<Value>(Method::PATCH, &path, &payload).await {
                    // It was deleted meanwhile.
                    Err(error) if error.status == Some(404) => {}
                    edited => return edited.map(drop),
                }
            }
            if posted || !may_create {
                return Ok(());
            }
            let path = format!("issues/{number}/comments");
            match self.post_once(&path, &payload).await {
                Ok(()) => posted = true,
                Err(error) => retries.wait(error).await?,
            }
        }
    }

    /// What our comments record of the runs on a pull request's last commit.
    pub async fn outcomes(
        &self,
        pull_request: &PullRequest,
    ) -> Result<Vec<RecordedResult>, ApiError> {
        let is_of_head = |marker: CommentMarker| marker.head == pull_request.head.sha;
        let ask = async || self.our_comments(pull_request.number, is_of_head).await;
        // Without a recorded result a label accepts more growth, so ask twice if none is found.
        let comments = confirmed(ask, |comments| {
            comments.is_empty() && !pull_request.labels.is_empty()
        })
        .await?;
        let markers = comments.iter().filter_map(Comment::marker);
        Ok(markers.flat_map(|marker| marker.outcomes).collect())
    }

    /// The oldest first. Anyone can write the marker, so the author must be the token's too.
    async fn our_comments(
        &self,
        number: u64,
        is_same: impl Fn(CommentMarker) -> bool,
    ) -> Result<Vec<Comment>, ApiError> {
        let mut comments: Vec<Comment> = self.get_all(&format!("issues/{number}/comments")).await?;

        comments.retain(|comment| comment.marker().is_some_and(&is_same));
        let by = |comment: &Comment, test: &dyn Fn(&User) -> bool| {
            comment.user.as_ref().is_some_and(test)
        };
        let is_by_actions = |comment: &Comment| by(comment, &|user| user.login == ACTIONS_BOT);
        if comments.is_empty() || comments.iter().any(is_by_actions) {
            comments.retain(is_by_actions);
            return Ok(comments);
        }
        // A personal token can ask whose it is. An app's cannot, and comments as a bot.
        match self.call::<User>(Method::GET, "/user", None).await {
            Ok(us) => comments.retain(|comment| by(comment, &|user| user.login == us.login)),
            Err(error) if error.is_refusal() => {
                comments.retain(|comment| by(comment, &|user| user.kind == "Bot"))
            }
            Err(error) => return Err(error),
        }
        Ok(comments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_in_a_stored_comment_opens_whole() {
        let comment = include_str!("../../../../tests/fixtures/v1-extended/comment.md");
        let marker = CommentMarker::read(comment).unwrap();
        assert_eq!(marker.outcomes[0].after, 346);
        assert_eq!(Some(marker.line().as_str()), comment.lines().next());

        let comment = include_str!("../../../../tests/fixtures/v1-2223d96/comment.md");
        let marker = CommentMarker::read(comment).unwrap();
        assert_eq!(Some(marker.line().as_str()), comment.lines().next());
    }
}

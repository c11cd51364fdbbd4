//! The fake's answers, with every field that GitHub's description requires.

use serde_json::{Value, json};

use super::{Comment, Commit, REPOSITORY, State};

const URL: &str = "https://github.example/";
const DATE: &str = "2026-01-01T00:00:00Z";

/// Adds the fields that mean nothing to the tests: for each list of names, one value.
fn filled(mut object: Value, groups: &[(&str, Value)]) -> Value {
    for (names, value) in groups {
        for name in names.split_whitespace() {
            object[name] = value.clone();
        }
    }
    object
}

/// `names` are the fields that end in `_url`.
fn addressed(mut object: Value, names: &str) -> Value {
    for name in names.split_whitespace() {
        object[format!("{name}_url")] = URL.into();
    }
    filled(object, &[("url", URL.into()), ("node_id", "N".into())])
}

pub fn account(login: &str) -> Value {
    let user = json!({"login": login, "id": 1, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }, "site_admin": false});
    let user = addressed(
        user,
        "avatar events followers following gists html organizations received_events repos starred subscriptions",
    );
    let empty = "gravatar_id bio blog company email hireable location name";
    filled(
        user,
        &[
            (empty, Value::Null),
            ("followers following public_gists public_repos", 0.into()),
            ("created_at updated_at", DATE.into()),
        ],
    )
}

pub fn repository() -> Value {
    let urls = "archive assignees blobs branches collaborators comments commits compare contents contributors deployments downloads \
        events forks git_commits git_refs git_tags hooks html issue_comment issue_events issues keys labels languages merges \
        milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees clone git ssh svn";
    let repository = json!({"name": "weather", "full_name": REPOSITORY, "owner": account("acme"), "private": true, "default_branch": "main"});
    let counts = "id forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count subscribers_count";
    let flags = "fork has_downloads has_issues has_projects has_wiki has_pages has_discussions archived disabled";
    let empty = "description homepage language mirror_url license";
    let dates = "pushed_at created_at updated_at";
    filled(
        addressed(repository, urls),
        &[
            (counts, 1.into()),
            (flags, false.into()),
            (empty, Value::Null),
            (dates, DATE.into()),
        ],
    )
}

fn object(sha: &str) -> Value {
    json!({"sha": sha, "url": URL, "html_url": URL})
}

pub fn reference(branch: &str, sha: &str) -> Value {
    addressed(
        json!({"ref": format!("refs/heads/{branch}"), "object": {"type": "commit", "sha": sha, "url": URL}}),
        "",
    )
}

pub fn git_commit(sha: &str, commit: &Commit) -> Value {
    let verification = filled(
        json!({"verified": false, "reason": "unsigned"}),
        &[("signature payload verified_at", Value::Null)],
    );
    let parents: Vec<_> = commit.parents.iter().map(|parent| object(parent)).collect();
    let commit = json!({"sha": sha, "tree": object(&commit.tree), "message": commit.message, "parents": parents, "verification": verification, "comment_count": 0});
    filled(
        addressed(commit, "html"),
        &[(
            "author committer",
            json!({"name": "test", "email": "test@example.com", "date": DATE}),
        )],
    )
}

pub fn commit(sha: &str, commit: &Commit) -> Value {
    let inner = git_commit(sha, commit);
    addressed(
        json!({"sha": sha, "parents": inner["parents"], "commit": inner, "author": null, "committer": null}),
        "html comments",
    )
}

pub fn comparison(status: &str, base: Value, merge_base: Value) -> Value {
    let comparison = json!({"status": status, "base_commit": base, "merge_base_commit": merge_base, "commits": []});
    filled(
        addressed(comparison, "html permalink diff patch"),
        &[("ahead_by behind_by total_commits", 0.into())],
    )
}

pub fn entry(path: &str, kind: &str) -> Value {
    let links = filled(json!({}), &[("git html self", URL.into())]);
    addressed(
        json!({"name": path.rsplit('/').next(), "path": path, "type": kind, "sha": super::sha(path), "size": 0, "_links": links}),
        "git html download",
    )
}

pub fn label(name: &str) -> Value {
    let label = addressed(
        json!({"id": 1, "name": name, "description": "", "color": "ededed", "default": false}),
        "",
    );
    filled(label, &[("archived_at archived_by", Value::Null)])
}

pub fn comment(comment: &Comment) -> Value {
    let comment = json!({"id": comment.id, "body": comment.body, "user": comment.author.as_deref().map(account)});
    filled(
        addressed(comment, "html issue"),
        &[("created_at updated_at", DATE.into())],
    )
}

pub fn pull(state: &State, number: u64) -> Value {
    let pull = &state.pulls[number as usize - 1];
    let side = |branch: &str| json!({"label": branch, "ref": branch, "sha": state.branches[branch], "repo": repository(), "user": account(&pull.owner)});
    let is_merged = !pull.landed.is_empty();
    let links = filled(
        json!({}),
        &[(
            "comments commits statuses html issue review_comments review_comment self",
            json!({"href": URL}),
        )],
    );
    let pull = json!({
        "number": number, "state": if is_merged { "closed" } else { "open" }, "merged": is_merged, "merge_commit_sha": pull.landed.last(), "merged_at": is_merged.then_some(DATE),
        "head": side(&pull.branch), "base": side(&pull.base), "labels": pull.labels.iter().map(|name| label(name)).collect::<Vec<_>>(),
        "user": account(&pull.owner), "title": "Change", "author_association": "NONE", "mergeable_state": "clean", "_links": links,
    });
    let pull = addressed(
        pull,
        "comments commits diff html issue patch review_comment review_comments statuses",
    );
    let empty = "assignee body closed_at milestone auto_merge mergeable merged_by";
    let counts = "id additions changed_files comments commits deletions review_comments";
    filled(
        pull,
        &[
            (empty, Value::Null),
            (counts, 1.into()),
            ("locked maintainer_can_modify", false.into()),
            ("created_at updated_at", DATE.into()),
        ],
    )
}

impl State {
    /// A pull request as an event's payload holds it.
    pub fn pull_payload(&self, number: u64) -> Value {
        pull(self, number)
    }
}

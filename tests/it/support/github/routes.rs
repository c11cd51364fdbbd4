//! The REST routes of the fake.

use base64::Engine;
use serde_json::{Value, json};

use super::{
    BOT, JOB_TOKEN, PERSONAL_TOKEN, PULL_REQUEST_TOKEN, READ_ONLY_TOKEN, REPOSITORY, State, shapes,
};
use crate::support::http::{Request, Response};

/// A body, or a status and its message.
type Answer = Result<Value, (u16, &'static str)>;
type Handler = fn(&mut State, &Request, &str) -> Answer;

const NOT_FOUND: (u16, &str) = (404, "Not Found");
const LONGEST_COMMENT: usize = 65_536;

/// The method, the route within the repository as GitHub's description names it, the status of a
/// success, and the handler, which gets the route's one parameter.
pub const ROUTES: [(&str, &str, u16, Handler); 21] = [
    ("GET", "", 200, |_, _, _| Ok(shapes::repository())),
    ("GET", "/git/ref/{ref}", 200, get_ref),
    ("GET", "/git/matching-refs/{ref}", 200, |state, _, start| {
        let matching = state
            .branches
            .iter()
            .filter(|(branch, _)| format!("heads/{branch}").starts_with(start));
        Ok(matching
            .map(|(branch, sha)| shapes::reference(branch, sha))
            .collect())
    }),
    ("POST", "/git/refs", 201, create_ref),
    ("PATCH", "/git/refs/{ref}", 200, update_ref),
    ("GET", "/git/commits/{commit_sha}", 200, |state, _, sha| {
        Ok(shapes::git_commit(
            sha,
            state.commits.get(sha).ok_or(NOT_FOUND)?,
        ))
    }),
    ("POST", "/git/commits", 201, create_commit),
    ("POST", "/git/trees", 201, create_tree),
    ("GET", "/contents/{path}", 200, contents),
    ("GET", "/commits", 200, list_commits),
    ("GET", "/commits/{commit_sha}/pulls", 200, pulls_of_commit),
    ("GET", "/compare/{basehead}", 200, compare),
    ("GET", "/pulls", 200, list_pulls),
    ("GET", "/pulls/{pull_number}", 200, |state, _, number| {
        Ok(shapes::pull(state, pull_number(state, number)?))
    }),
    ("GET", "/issues/{issue_number}/labels", 200, labels),
    ("GET", "/labels/{name}", 200, |state, _, name| {
        if state.has_no_labels {
            Err(NOT_FOUND)
        } else {
            Ok(shapes::label(name))
        }
    }),
    ("GET", "/issues/{issue_number}/comments", 200, list_comments),
    (
        "POST",
        "/issues/{issue_number}/comments",
        201,
        create_comment,
    ),
    (
        "PATCH",
        "/issues/comments/{comment_id}",
        200,
        update_comment,
    ),
    (
        "DELETE",
        "/issues/comments/{comment_id}",
        204,
        delete_comment,
    ),
    ("GET", "/user", 200, |_, request, _| {
        if token(request) == PERSONAL_TOKEN {
            Ok(shapes::account("maintainer"))
        } else {
            Err(NO_ACCESS)
        }
    }),
];
const NO_ACCESS: (u16, &str) = (403, "Resource not accessible by integration");

fn token(request: &Request) -> &str {
    request
        .header("authorization")
        .trim_start_matches("Bearer ")
}

pub fn route(state: &mut State, request: &Request) -> Response {
    let refusal =
        |(status, message): (u16, &str)| Response::json(status, &json!({"message": message}));
    let path = (state.new_names.iter().map(String::as_str))
        .chain([REPOSITORY])
        .find_map(|name| request.path.strip_prefix(&format!("/api/v3/repos/{name}")))
        .or((request.path == "/api/v3/user").then_some("/user"));
    let matched = ROUTES
        .iter()
        .filter(|(method, ..)| *method == request.method)
        .find_map(|route| {
            let Some((before, rest)) = route.1.split_once('{') else {
                return (path? == route.1).then_some((route, ""));
            };
            Some((
                route,
                path?
                    .strip_prefix(before)?
                    .strip_suffix(rest.split_once('}')?.1)?,
            ))
        });
    let Some(((method, route, status, handler), parameter)) = matched else {
        return refusal(NOT_FOUND);
    };
    let answer = match token(request) {
        _ if request.header("user-agent").is_empty() => {
            Err((403, "Request forbidden by administrative rules"))
        }
        READ_ONLY_TOKEN if *method != "GET" => Err(NO_ACCESS),
        PULL_REQUEST_TOKEN if *method != "GET" && route.starts_with("/git/") => Err(NO_ACCESS),
        JOB_TOKEN | PERSONAL_TOKEN | PULL_REQUEST_TOKEN | READ_ONLY_TOKEN => {
            handler(state, request, parameter)
        }
        // The repository is private.
        "" => Err(NOT_FOUND),
        _ => Err((401, "Bad credentials")),
    };
    match answer {
        Err(error) => refusal(error),
        Ok(Value::String(raw)) => Response::bytes(200, "application/vnd.github.raw+json", raw),
        Ok(body) => {
            state.exchanges.push(json!({"method": method, "route": route, "status": status, "request": request.body, "response": body}));
            if body.is_null() {
                Response::empty(*status)
            } else {
                Response::json(*status, &body)
            }
        }
    }
}

fn paged(request: &Request, items: impl Iterator<Item = Value>) -> Answer {
    let number = |name: &str, default| {
        request
            .query
            .get(name)
            .map_or(default, |text| text.parse::<usize>().unwrap())
    };
    let size = number("per_page", 30).min(100);
    Ok(items
        .skip((number("page", 1) - 1) * size)
        .take(size)
        .collect())
}

fn text<'a>(request: &'a Request, key: &str) -> Result<&'a str, (u16, &'static str)> {
    request.body[key].as_str().ok_or((422, "Invalid request"))
}

fn get_ref(state: &mut State, _: &Request, reference: &str) -> Answer {
    let branch = reference.strip_prefix("heads/").ok_or(NOT_FOUND)?;
    Ok(shapes::reference(
        branch,
        state.branches.get(branch).ok_or(NOT_FOUND)?,
    ))
}

fn set_ref(state: &mut State, branch: &str, sha: &str) -> Answer {
    if !state.commits.contains_key(sha) {
        return Err((422, "Object does not exist"));
    }
    if state.protected.contains(branch) {
        return Err((
            422,
            "Repository rule violations found\n\nChanges must be made through a pull request.",
        ));
    }
    state.branches.insert(branch.to_owned(), sha.to_owned());
    Ok(shapes::reference(branch, sha))
}

fn create_ref(state: &mut State, request: &Request, _: &str) -> Answer {
    let branch = text(request, "ref")?
        .strip_prefix("refs/heads/")
        .ok_or((422, "Reference name must start with 'refs/'"))?;
    if state.branches.contains_key(branch) {
        return Err((422, "Reference already exists"));
    }
    if state
        .branches
        .keys()
        .any(|other| other.starts_with(&format!("{branch}/")))
    {
        return Err((422, "Reference update failed"));
    }
    set_ref(state, branch, text(request, "sha")?)
}

fn update_ref(state: &mut State, request: &Request, reference: &str) -> Answer {
    let branch = reference.trim_start_matches("heads/");
    let sha = text(request, "sha")?;
    let now = state
        .branches
        .get(branch)
        .ok_or((422, "Reference does not exist"))?;
    if request.body["force"] != true && !state.ancestry(sha).contains(now) {
        return Err((422, "Update is not a fast forward"));
    }
    set_ref(state, branch, sha)
}

fn create_commit(state: &mut State, request: &Request, _: &str) -> Answer {
    let parents: Vec<String> =
        serde_json::from_value(request.body["parents"].clone()).unwrap_or_default();
    let tree = text(request, "tree")?;
    if !state.trees.contains_key(tree)
        || !parents
            .iter()
            .all(|parent| state.commits.contains_key(parent))
    {
        return Err((422, "Tree or parent SHA does not exist"));
    }
    let sha = state.add_commit(tree.to_owned(), parents, text(request, "message")?);
    Ok(shapes::git_commit(&sha, &state.commits[&sha]))
}

fn create_tree(state: &mut State, request: &Request, _: &str) -> Answer {
    let mut files = match request.body["base_tree"].as_str() {
        Some(base) => state
            .trees
            .get(base)
            .ok_or((422, "base_tree is not a valid tree oid"))?
            .clone(),
        None => super::Files::new(),
    };
    for entry in request.body["tree"]
        .as_array()
        .filter(|entries| !entries.is_empty())
        .ok_or((422, "Invalid tree info"))?
    {
        let is_sound = |path: &&str| {
            path.split('/')
                .all(|part| !["", ".", "..", ".git"].contains(&part))
        };
        let path = entry["path"]
            .as_str()
            .filter(is_sound)
            .ok_or((422, "tree.path contains a malformed path component"))?;
        match (entry["content"].as_str(), entry.get("sha")) {
            (Some(content), None) => drop(files.insert(path.to_owned(), content.to_owned())),
            (None, Some(Value::Null)) => {
                drop(files.remove(path).ok_or((422, "GitRPC::BadObjectState"))?)
            }
            _ => return Err((422, "Must supply either tree.sha or tree.content")),
        }
    }
    Ok(json!({"sha": state.add_tree(files), "tree": [], "truncated": false}))
}

fn contents(state: &mut State, request: &Request, path: &str) -> Answer {
    let revision = request.query.get("ref").map_or("main", String::as_str);
    let files = state.files(
        &state
            .resolve(revision)
            .ok_or((404, "No commit found for the ref"))?,
    );
    if let Some(content) = files.get(path) {
        if request.header("accept").contains("raw") {
            return Ok(content.as_str().into());
        }
        let mut file = shapes::entry(path, "file");
        let is_large = content.len() > 1 << 20;
        file["encoding"] = if is_large { "none" } else { "base64" }.into();
        file["content"] = base64::engine::general_purpose::STANDARD
            .encode(if is_large { "" } else { content })
            .into();
        return Ok(file);
    }
    let within = files
        .keys()
        .filter_map(|file| file.strip_prefix(path)?.strip_prefix('/'));
    let names: std::collections::BTreeSet<_> = within
        .map(|rest| {
            rest.split_once('/')
                .map_or((rest, "file"), |(name, _)| (name, "dir"))
        })
        .collect();
    (!names.is_empty())
        .then(|| {
            names
                .iter()
                .take(1000)
                .map(|(name, kind)| shapes::entry(&format!("{path}/{name}"), kind))
                .collect()
        })
        .ok_or(NOT_FOUND)
}

fn list_commits(state: &mut State, request: &Request, _: &str) -> Answer {
    let start = state
        .resolve(request.query.get("sha").map_or("main", String::as_str))
        .ok_or(NOT_FOUND)?;
    paged(
        request,
        state
            .ancestry(&start)
            .iter()
            .map(|sha| shapes::commit(sha, &state.commits[sha])),
    )
}

fn compare(state: &mut State, _: &Request, range: &str) -> Answer {
    let (base, head) = range.split_once("...").ok_or(NOT_FOUND)?;
    let base = state.resolve(base).ok_or(NOT_FOUND)?;
    let head = state.resolve(head).ok_or(NOT_FOUND)?;
    let shared = state
        .merge_base(&base, &head)
        .ok_or((404, "No common ancestor"))?;
    let status = match (shared == base, shared == head) {
        (true, true) => "identical",
        (true, false) => "ahead",
        (false, true) => "behind",
        (false, false) => "diverged",
    };
    Ok(shapes::comparison(
        status,
        shapes::commit(&base, &state.commits[&base]),
        shapes::commit(&shared, &state.commits[&shared]),
    ))
}

fn pull_number(state: &State, number: &str) -> Result<u64, (u16, &'static str)> {
    number
        .parse()
        .ok()
        .filter(|number| (1..=state.pulls.len() as u64).contains(number))
        .ok_or(NOT_FOUND)
}

fn pulls_where(state: &State, request: &Request, test: impl Fn(&super::Pull) -> bool) -> Answer {
    paged(
        request,
        state
            .pulls
            .iter()
            .zip(1..)
            .filter(|(pull, _)| test(pull))
            .map(|(_, number)| shapes::pull(state, number)),
    )
}

fn pulls_of_commit(state: &mut State, request: &Request, sha: &str) -> Answer {
    let sha = state.resolve(sha).ok_or((422, "No commit found for SHA"))?;
    let has = |branch: &String| state.ancestry(&state.branches[branch]).contains(&sha);
    pulls_where(state, request, |pull| {
        (pull.landed.contains(&sha) && !state.lags_behind_merges)
            || (pull.landed.is_empty() && has(&pull.branch) && !has(&pull.base))
    })
}

fn list_pulls(state: &mut State, request: &Request, _: &str) -> Answer {
    pulls_where(state, request, |pull| {
        pull.landed.is_empty() != (request.query["state"] == "closed")
            && request
                .query
                .get("head")
                .is_none_or(|head| *head == format!("{}:{}", pull.owner, pull.branch))
    })
}

fn labels(state: &mut State, request: &Request, number: &str) -> Answer {
    paged(
        request,
        state.pulls[pull_number(state, number)? as usize - 1]
            .labels
            .iter()
            .map(|name| shapes::label(name)),
    )
}

fn list_comments(state: &mut State, request: &Request, number: &str) -> Answer {
    let number = pull_number(state, number)?;
    paged(
        request,
        state
            .comments
            .iter()
            .filter(|comment| comment.number == number)
            .map(shapes::comment),
    )
}

fn comment_body(request: &Request) -> Result<&str, (u16, &'static str)> {
    Some(text(request, "body")?)
        .filter(|body| (1..=LONGEST_COMMENT).contains(&body.chars().count()))
        .ok_or((422, "Body is too long (maximum is 65536 characters)"))
}

fn create_comment(state: &mut State, request: &Request, number: &str) -> Answer {
    let number = pull_number(state, number)?;
    let author = if token(request) == PERSONAL_TOKEN {
        "maintainer"
    } else {
        BOT
    };
    Ok(shapes::comment(state.add_comment(
        number,
        Some(author),
        comment_body(request)?,
    )))
}

fn comment_index(state: &State, id: &str) -> Result<usize, (u16, &'static str)> {
    state
        .comments
        .iter()
        .position(|comment| comment.id.to_string() == id)
        .ok_or(NOT_FOUND)
}

fn update_comment(state: &mut State, request: &Request, id: &str) -> Answer {
    let index = comment_index(state, id)?;
    state.comments[index].body = comment_body(request)?.to_owned();
    Ok(shapes::comment(&state.comments[index]))
}

fn delete_comment(state: &mut State, _: &Request, id: &str) -> Answer {
    let index = comment_index(state, id)?;
    state.comments.remove(index);
    Ok(Value::Null)
}

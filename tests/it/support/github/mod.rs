//! A fake GitHub on loopback. It keeps real state, and refuses what GitHub refuses.

mod routes;
mod shapes;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;
pub use routes::ROUTES;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::http::{Request, Response, Server};

pub const REPOSITORY: &str = "acme/weather";
pub const BOT: &str = "github-actions[bot]";
pub const JOB_TOKEN: &str = "job-token-for-tests";
pub const READ_ONLY_TOKEN: &str = "read-only-token-for-tests";
/// It may write comments, and no files.
pub const PULL_REQUEST_TOKEN: &str = "pull-request-token-for-tests";
/// It belongs to the account `maintainer`.
pub const PERSONAL_TOKEN: &str = "personal-token-for-tests";

pub type Files = BTreeMap<String, String>;

pub struct Commit {
    pub tree: String,
    pub parents: Vec<String>,
    pub message: String,
}

pub struct Comment {
    pub id: u64,
    pub number: u64,
    /// `None` for a deleted account.
    pub author: Option<String>,
    pub body: String,
}

#[derive(Default)]
pub struct Pull {
    pub branch: String,
    pub base: String,
    pub owner: String,
    pub labels: Vec<String>,
    /// The commits that it brought to its base, once merged.
    pub landed: Vec<String>,
}

pub enum Effect {
    /// A status, its message, and a header.
    Fail(u16, &'static str, Option<(&'static str, String)>),
    /// The call takes effect, and its answer never arrives.
    LoseReply,
    /// The answer is a success with this body.
    Answer(&'static str),
    /// The answer comes from a copy in which this branch is still one commit behind.
    Lag(&'static str),
    /// Something happens just before the call.
    Before(Box<dyn Fn(&mut State) + Send>),
}

struct Fault {
    /// Matches `METHOD path` by its start and by a later part.
    call: (&'static str, &'static str),
    /// How many such calls go well first.
    spared: usize,
    times: usize,
    effect: Effect,
}

#[derive(Default)]
pub struct State {
    /// Parents before children.
    pub commits: IndexMap<String, Commit>,
    pub trees: HashMap<String, Files>,
    pub branches: HashMap<String, String>,
    pub protected: HashSet<String>,
    pub comments: Vec<Comment>,
    /// Pull request N is at N - 1.
    pub pulls: Vec<Pull>,
    /// For up to half a minute after a merge, GitHub does not tie its commits to the pull request.
    pub lags_behind_merges: bool,
    pub has_no_labels: bool,
    /// The repository was renamed to each of these in turn. Its earlier names still lead to it.
    pub new_names: Vec<String>,
    /// Each call that reached a route, for the check against GitHub's own description.
    pub exchanges: Vec<Value>,
    faults: Vec<Fault>,
    last_id: u64,
}

fn sha(text: &str) -> String {
    hex::encode(Sha256::digest(text))[..40].to_owned()
}

impl State {
    pub fn add_tree(&mut self, files: Files) -> String {
        let id = sha(&json!(files).to_string());
        self.trees.insert(id.clone(), files);
        id
    }

    pub fn add_commit(&mut self, tree: String, parents: Vec<String>, message: &str) -> String {
        let id = sha(&self.commits.len().to_string());
        self.commits.insert(
            id.clone(),
            Commit {
                tree,
                parents,
                message: message.to_owned(),
            },
        );
        id
    }

    /// Commits these files on top of a branch.
    pub fn commit(&mut self, branch: &str, changes: &[(&str, &str)]) -> String {
        let mut files = self.files(branch);
        files.extend(
            changes
                .iter()
                .map(|(path, content)| ((*path).to_owned(), (*content).to_owned())),
        );
        let tree = self.add_tree(files);
        let commit = self.add_commit(
            tree,
            self.branches.get(branch).cloned().into_iter().collect(),
            "Change",
        );
        self.branches.insert(branch.to_owned(), commit.clone());
        commit
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.branches.get(revision).cloned().or(self
            .commits
            .contains_key(revision)
            .then(|| revision.to_owned()))
    }

    pub fn files(&self, revision: &str) -> Files {
        self.resolve(revision)
            .map(|commit| self.trees[&self.commits[&commit].tree].clone())
            .unwrap_or_default()
    }

    /// The commit and its ancestors, the newest first.
    pub fn ancestry(&self, commit: &str) -> Vec<String> {
        let mut wanted = HashSet::from([commit]);
        let mut reached = Vec::new();
        for (id, commit) in self.commits.iter().rev() {
            if wanted.contains(id.as_str()) {
                wanted.extend(commit.parents.iter().map(String::as_str));
                reached.push(id.clone());
            }
        }
        reached
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        let others = self.ancestry(other);
        self.ancestry(one)
            .into_iter()
            .find(|commit| others.contains(commit))
    }

    pub fn add_comment(&mut self, number: u64, author: Option<&str>, body: &str) -> &Comment {
        self.last_id += 1;
        self.comments.push(Comment {
            id: self.last_id,
            number,
            author: author.map(str::to_owned),
            body: body.to_owned(),
        });
        self.comments.last().unwrap()
    }

    /// Makes the next `times` calls with this method, and this text in their path, go wrong.
    pub fn inject(
        &mut self,
        method: &'static str,
        path: &'static str,
        times: usize,
        effect: Effect,
    ) {
        self.faults.push(Fault {
            call: (method, path),
            spared: 0,
            times,
            effect,
        });
    }

    /// Makes one call go wrong, after this many of any kind.
    pub fn inject_at(&mut self, spared: usize, effect: Effect) {
        self.faults.push(Fault {
            call: ("", ""),
            spared,
            times: 1,
            effect,
        });
    }

    pub fn clear_faults(&mut self) {
        self.faults.clear();
    }

    fn handle(&mut self, request: &Request) -> Response {
        let is_due = |fault: &Fault| {
            fault.times > 0
                && request.method.contains(fault.call.0)
                && request.path.contains(fault.call.1)
        };
        let Some(index) = self.faults.iter().position(is_due) else {
            return routes::route(self, request);
        };
        if self.faults[index].spared > 0 {
            self.faults[index].spared -= 1;
            return routes::route(self, request);
        }
        let mut fault = self.faults.remove(index);
        let response = match &fault.effect {
            Effect::Fail(status, message, header) => header.iter().fold(
                Response::json(*status, &json!({"message": message})),
                |response, (name, value)| response.with(name, value),
            ),
            Effect::Answer(body) => Response::bytes(200, "application/json", *body),
            Effect::Lag(branch) => {
                let current = self.branches.clone();
                if let Some(tip) = self.branches.get_mut(*branch)
                    && let Some(parent) = self.commits[&*tip].parents.first()
                {
                    tip.clone_from(parent);
                }
                let response = routes::route(self, request);
                self.branches = current;
                response
            }
            Effect::LoseReply => {
                routes::route(self, request);
                Response::lost()
            }
            Effect::Before(event) => {
                event(self);
                routes::route(self, request)
            }
        };
        fault.times -= 1;
        self.faults.insert(index, fault);
        response
    }
}

pub struct GitHub {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self {
            server: Server::start(move |request| shared.lock().unwrap().handle(request)),
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// With a path, as on GitHub Enterprise Server.
    pub fn api_url(&self) -> String {
        format!("{}/api/v3", self.server.url)
    }
}

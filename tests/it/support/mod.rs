//! Running the binary in a folder of its own, and the servers and fakes that it talks to.

pub mod github;
pub mod homes;
pub mod http;
pub mod project;
pub mod registries;
pub mod servers;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcp-cost");

/// A file of this repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder that `.ci/run` prepares. Without it the test fails.
pub fn prepared(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}, as .ci/run does"))
        .into()
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
        self
    }

    /// A program under `bin/` is found by the commands that start here.
    pub fn write_program(&self, path: &str, content: &str) -> &Self {
        self.write(path, content);
        // Another test's child could still hold a file that this process has written, and then it could not be run.
        let script = r#"cp "$0" "$0.new" && chmod +x "$0.new" && mv "$0.new" "$0""#;
        self.command("sh").args(["-c", script, path]).ran().exits(0);
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn json(&self, path: &str) -> Value {
        read_json(self.path(path))
    }

    /// A program that starts here, with none of the machine's tokens, proxies or git settings.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_clear()
            .env(
                "PATH",
                format!(
                    "{}:{}",
                    self.path("bin").display(),
                    std::env::var("PATH").unwrap()
                ),
            )
            .env("HOME", self.path("home"));
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.0.path().parent().unwrap());
        command
    }

    /// The binary, with `line` split like shell words.
    pub fn mcp_cost(&self, line: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(shell_words::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.mcp_cost(line).ran()
    }

    pub fn git(&self, line: &str) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(shell_words::split(line).unwrap());
        git.ran().exits(0).stdout.trim().to_owned()
    }
}

pub trait Runs {
    fn ran(&mut self) -> Ran;
}

impl Runs for Command {
    fn ran(&mut self) -> Ran {
        self.output()
            .unwrap_or_else(|error| panic!("{self:?}: {error}"))
            .into()
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        has(&self.all(), text);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        lacks(&self.all(), text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.all()))
    }

    /// For `measure --json`: checks the status and the kind of a failure, which has no number.
    #[track_caller]
    pub fn fails_as(self, status: &str, kind: &str) -> Self {
        let measurement = self.json();
        assert_eq!(
            json!([
                measurement["status"],
                measurement["errorKind"],
                measurement["totalTokens"]
            ]),
            json!([status, kind, null]),
            "{}",
            self.all()
        );
        self.exits(3)
    }

    /// For `measure --json`: checks the names of the tools.
    #[track_caller]
    pub fn lists(self, names: &[&str]) -> Self {
        assert_eq!(
            column(&self.json()["tools"], "name"),
            json!(names),
            "{}",
            self.all()
        );
        self.exits(0)
    }
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// One key of each row.
#[track_caller]
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

/// A sound tool whose description is this many tokens.
pub fn tool(name: &str, tokens: usize) -> Value {
    json!({"name": name, "description": vec!["word"; tokens].join(" "), "inputSchema": {"type": "object"}})
}

/// A list of one tool, `find`, that is exactly this many tokens in all.
pub fn list_of(tokens: usize) -> String {
    json!([tool("find", tokens - 17)]).to_string()
}

/// Waits for a condition that another process brings about.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

pub fn send(signal: Signal, pid: u32) {
    kill(Pid::from_raw(pid as i32), signal).unwrap();
}

/// A zombie, which a container's first process may never collect, is not running.
pub fn is_running(pid: &str) -> bool {
    let is_zombie = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()))
        .is_ok_and(|stat| stat.contains(") Z "));
    kill(Pid::from_raw(pid.trim().parse().unwrap()), None).is_ok() && !is_zombie
}

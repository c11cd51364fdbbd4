//! The release script, against a local remote and stand-ins for all else that it talks to.

use std::io::Write;

use super::installs::copy_of_this_repository;
use crate::support::registries::Registries;
use crate::support::{Folder, Ran, Runs, has, lacks, prepared};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DIGEST: &str = "sha256:abababababababababababababababababababababababababababababababab";
const ASSETS: [&str; 5] = [
    "linux-x86_64",
    "linux-aarch64",
    "darwin-x86_64",
    "darwin-aarch64",
    "windows-x86_64.exe",
];
/// A call fails once if the file `fail-WORD` is there, where WORD is its second argument.
const FAIL_ONCE: &str =
    r#"if rm "$OUTSIDE/fail-$2" 2> /dev/null; then echo "$2 failed" >&2; exit 1; fi"#;
const GH: &str = r#"case $2 in
  view) cat "$OUTSIDE/is-draft" ;;
  create) echo "$*" | grep -q -e "--target main$" && ! test -f "$OUTSIDE/is-draft" && echo true > "$OUTSIDE/is-draft" ;;
  upload) echo binaries >> "$OUTSIDE/events" ;;
  edit) echo false > "$OUTSIDE/is-draft" && echo release >> "$OUTSIDE/events" ;;
esac"#;

struct Rehearsal {
    work: Folder,
    /// It holds the remote, the stand-ins, and the file `events` with what became public.
    outside: Folder,
    registries: Registries,
}

impl Rehearsal {
    fn new() -> Self {
        let (work, outside) = (copy_of_this_repository(), Folder::new());
        let events = outside.write("events", "").path("events");
        let registries = Registries::start(move |event| {
            let mut file = std::fs::File::options().append(true).open(&events).unwrap();
            writeln!(file, "{event}").unwrap();
        });
        let address = registries.server.url.trim_start_matches("http:");
        let tools = prepared("MCP_COST_TOOLS")
            .join("python/bin")
            .display()
            .to_string();
        // `uv run` would fetch the packages that this Python has.
        let uv = format!(
            r#"if [ "$1" = run ]; then shift 3; exec {tools}/python "$@"; fi; exec {tools}/uv "$@""#
        );
        let docker = format!(r#"if [ "$3" = inspect ]; then echo '{{"digest": "{DIGEST}"}}'; fi"#);
        for (program, text) in [("gh", GH), ("docker", &docker), ("uv", &uv)] {
            outside.write_program(
                &format!("bin/{program}"),
                &format!("#!/bin/sh\n{FAIL_ONCE}\n{text}"),
            );
        }
        outside.write(
            "home/.npmrc",
            format!(
                "registry=http:{address}/\n{address}/:_authToken=dummy\nupdate-notifier=false\n"
            ),
        );
        outside.git("init -q --bare remote");
        outside.write_program(
            "remote/hooks/update",
            "#!/bin/sh\n! test -f \"../refuse-${1##*/}\" && echo \"$1\" >> ../events",
        );
        for asset in ASSETS {
            outside.write(&format!("binaries/mcp-cost-{asset}"), asset);
        }
        work.git(&format!(
            "remote add origin {}",
            outside.path("remote").display()
        ));
        Self {
            work,
            outside,
            registries,
        }
    }

    fn script(&self, arguments: &[&str]) -> Ran {
        let mut script = self.outside.command("bash");
        script
            .arg(self.work.path("scripts/release.sh"))
            .args(arguments);
        script
            .env("OUTSIDE", self.outside.path(""))
            .env("PYPI_URL", &self.registries.server.url);
        script.envs([
            ("GITHUB_REPOSITORY", "Acme/Gate"),
            ("GITHUB_SERVER_URL", "https://github.com"),
            ("GITHUB_REF_NAME", "main"),
            ("NPM_OWNER", "acme"),
            ("PYPI_OWNER", "acme"),
            ("UV_PUBLISH_TOKEN", "dummy"),
            ("SECONDS_BETWEEN_LOOKS", "0"),
        ]);
        script.ran()
    }

    fn adopt(&self) {
        self.script(&["adopt", "Acme/Gate"]).exits(0);
        self.work.git("commit -qam adopt");
        self.work.git("push -q origin main");
    }

    fn publish(&self) -> Ran {
        self.script(&["publish", self.outside.path("binaries").to_str().unwrap()])
    }

    fn remote(&self, line: &str) -> String {
        self.outside.git(&format!("--git-dir=remote {line}"))
    }
}

#[test]
#[ignore = "needs a git checkout, npm, uv and jq"]
fn a_release_stops_unless_the_repository_and_every_package_name_are_ours() {
    let rehearsal = Rehearsal::new();
    rehearsal
        .script(&["check"])
        .exits(1)
        .says("adopt Acme/Gate");
    rehearsal
        .script(&["adopt", "https://github.com/Acme/Gate"])
        .exits(1)
        .says("OWNER/REPO");
    rehearsal.adopt();
    let old_name = env!("CARGO_PKG_REPOSITORY").trim_start_matches("https://github.com/");
    for sign in [old_name, "<!-- until adopted -->"] {
        rehearsal
            .work
            .command("git")
            .args([
                "grep",
                "-F",
                sign,
                "--",
                ":!scripts/release.sh",
                ":!tests/it/release/script.rs",
            ])
            .ran()
            .exits(1);
    }
    rehearsal.script(&["check"]).exits(0).says(VERSION);
    for (name, complaint) in [
        ("mcp-cost", "own mcp-cost on npm"),
        ("pypi", "own mcp-cost on PyPI"),
        ("darwin-arm64", "own @mcp-cost/darwin-arm64"),
    ] {
        rehearsal.registries.state.lock().unwrap().foreign = Some(name);
        rehearsal.script(&["check"]).exits(1).says(complaint);
    }
}

#[test]
#[ignore = "needs a git checkout, npm, uv and jq"]
fn a_release_that_fails_at_each_step_goes_on_in_order_when_it_is_run_again() {
    let rehearsal = Rehearsal::new();
    let outside = &rehearsal.outside;
    rehearsal.adopt();
    let source = rehearsal.remote("rev-parse main");
    for file in ["fail-inspect", "fail-upload", "fail-edit", "refuse-main"] {
        outside.write(file, "");
    }
    rehearsal.registries.state.lock().unwrap().refusals = vec!["linux-x64", "-any.whl"];
    for complaint in [
        "Make the package public",
        "upload failed",
        "edit failed",
        "npm refused @mcp-cost/linux-x64",
        "403",
    ] {
        let ran = rehearsal.publish().says(complaint);
        assert_ne!(ran.code, Some(0));
        assert_eq!(rehearsal.remote("rev-parse main"), source);
    }
    rehearsal
        .publish()
        .exits(0)
        .says(&format!("Merge the branch release-v{VERSION}"));
    std::fs::remove_file(outside.path("refuse-main")).unwrap();
    rehearsal.publish().exits(0);

    // Nothing is public before all that it names can be had.
    let events = outside.read("events");
    let wheel = format!("mcp_cost-{VERSION}-py3-none");
    let order = [
        "binaries".to_owned(),
        format!("refs/tags/v{VERSION}"),
        "release".to_owned(),
        "refs/tags/v1".to_owned(),
        "taken @mcp-cost/linux-x64".to_owned(),
        "served @mcp-cost/linux-x64".to_owned(),
        "taken mcp-cost".to_owned(),
        format!("served {wheel}-manylinux_2_31_x86_64.whl"),
        format!("taken {wheel}-any.whl"),
        format!("served {wheel}-any.whl"),
        format!("refs/heads/release-v{VERSION}"),
    ];
    let place = |event: String| {
        events
            .lines()
            .position(|line| line == event)
            .expect(&events)
    };
    assert!(order.map(place).is_sorted(), "{events}");
    // The wheels of the systems may be served in any order.
    assert!(
        place(format!("served {wheel}-win_amd64.whl")) < place(format!("taken {wheel}-any.whl"))
    );
    assert_eq!(events.matches("taken ").count(), 12);

    assert_eq!(rehearsal.remote("rev-parse v1~"), source);
    assert_eq!(rehearsal.remote("ls-tree v1 .github/workflows"), "");
    has(
        &rehearsal.remote("show v1:action.yml"),
        &format!("image: docker://ghcr.io/acme/gate@{DIGEST}"),
    );
    assert_eq!(
        rehearsal.remote("show v1:runner/release-url.txt"),
        format!("https://github.com/Acme/Gate/releases/download/v{VERSION}")
    );
    outside.write(
        "tagged.txt",
        rehearsal.remote("show v1:runner/checksums.txt") + "\n",
    );
    outside
        .command("sha256sum")
        .args(["--check", "../tagged.txt"])
        .current_dir(outside.path("binaries"))
        .ran()
        .exits(0)
        .says("mcp-cost-darwin-aarch64: OK");

    // Main changes only its README, and is where `pre-commit autoupdate` looks for a tag.
    assert_eq!(
        rehearsal.remote(&format!("diff --name-only {source} main -- :!README.md")),
        ""
    );
    for text in ["npx mcp-cost", "uvx mcp-cost"] {
        has(&rehearsal.remote("show main:README.md"), text);
    }
    has(
        &rehearsal.remote("show main:docs/recipes.md"),
        "uses: Acme/Gate@v1",
    );
    lacks(
        &rehearsal.remote("show main:README.md"),
        "cd ../your-server",
    );
    assert_eq!(
        rehearsal.remote("describe --tags --abbrev=0 --match=*.* main"),
        format!("v{VERSION}")
    );
    rehearsal.script(&["check"]).exits(1).says("tagged already");
    outside.write("binaries/mcp-cost-linux-x86_64", "built again");
    rehearsal.publish().exits(1).says("other binaries");
}

//! `init` on a developer's own machine: what it starts, what it leaves, and what it keeps.

use crate::layouts::{CONFIG, OPENS_A_TRANSPORT, WORKFLOW, repository, serving};
use crate::support::{BINARY, Folder, Runs, has, lacks};

/// Beside the server there are programs that only leave a mark.
fn with_several_programs(server: &str) -> Folder {
    let package = r#"{"name": "shop", "scripts": {"dev": "node dev-server.js"},
        "bin": {"mcp-server": "setup-mcp-server.js", "server": "uninstall-server.js", "shop": "index.js"}}"#;
    repository(&[
        ("package.json", package),
        ("index.js", server),
        ("setup-mcp-server.js", "touch mark"),
        ("uninstall-server.js", "touch mark"),
        ("dev-server.js", "touch mark"),
    ])
}

#[test]
fn only_the_server_is_started_and_it_has_a_home_of_its_own() {
    let intrudes =
        r#"touch ~/mark "${XDG_CONFIG_HOME:-$HOME}/mark"; test -f ~/.cargo/config || exit 1"#;
    for (server, code) in [(serving("a"), 0), (format!("exit 1\n{}", serving("a")), 3)] {
        let folder = with_several_programs(&format!("{intrudes}\n{server}"));
        folder.write("home/.cargo/config", "");
        let mut init = folder.mcp_cost("init");
        init.env("XDG_CONFIG_HOME", folder.path("home"))
            .ran()
            .exits(code);
        assert!(!folder.path("mark").exists() && !folder.path("home/mark").exists());
    }
    let folder = with_several_programs("touch mark");
    folder.run("init").exits(2).says("opens an MCP transport");
    assert!(!folder.path("mark").exists());
}

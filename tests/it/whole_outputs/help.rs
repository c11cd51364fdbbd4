//! The help of the program and of each command.

use crate::support::{Folder, Runs, has};

/// The commands that the overview lists, in its order.
pub fn commands() -> Vec<String> {
    let overview = Folder::new().run("-h").exits(0).stdout;
    let (groups, _) = overview.split_once("Options:").unwrap();
    let rows = groups.lines().filter_map(|line| line.strip_prefix("  "));
    rows.map(|row| row.split(' ').next().unwrap().to_owned())
        .collect()
}

fn on_a_small_screen(line: &str) -> String {
    let folder = Folder::new();
    let ran = folder.mcp_cost(line).env("COLUMNS", "80").ran();
    ran.exits(0).stdout
}

#[test]
fn the_short_help_fits_a_screen() {
    let of_commands = commands()
        .into_iter()
        .map(|name| (format!("{name} -h"), name));
    for (line, name) in of_commands.chain([("-h".into(), "overview".into())]) {
        let help = on_a_small_screen(&line);
        assert!(help.lines().count() <= 45, "{help}");
        assert!(help.lines().all(|line| line.len() <= 80), "{help}");
        insta::assert_snapshot!(name, help);
    }
}

#[test]
fn the_long_help_has_every_setting_in_groups() {
    insta::assert_snapshot!(on_a_small_screen("check --help"));
}

#[test]
fn the_overview_lists_every_command_that_completions_offer() {
    let script = Folder::new().run("completions fish").exits(0).stdout;
    let offered: Vec<_> = script
        .lines()
        .filter_map(|line| line.split_once("_needs_command\" -f -a \""))
        .filter_map(|(_, rest)| rest.split('"').next())
        .filter(|name| !["help", "stand-in"].contains(name))
        .collect();
    let listed = commands();
    assert_eq!(offered.len(), listed.len());
    for name in offered {
        has(&listed.join(" "), name);
    }
}

//! The help of the program and of each command.

use crate::support::Folder;

#[test]
fn of_each_command() {
    let folder = Folder::new();
    let overview = folder.run("--help").exits(0).stdout;
    insta::assert_snapshot!("overview", overview);

    let (_, listed) = overview.split_once("Commands:\n").unwrap();
    let commands = listed
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    for command in commands {
        let help = folder.run(&format!("{command} --help")).exits(0).stdout;
        insta::assert_snapshot!(command, help);
    }
}

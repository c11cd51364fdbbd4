//! Finding the program that a command names. A config is shared between systems, so the command may
//! have been written on another one.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::platform;

const WINDOWS_ENDINGS: [&str; 3] = [".exe", ".cmd", ".bat"];

static PROGRAM_OF_A_VENV: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?<venv>(?:^|[\s/\\"'])\.?v?env)[/\\](?:bin|Scripts)[/\\](?<program>[\w.-]+?)(?:\.exe)?(?<end>[\s"';)]|$)"#)
        .expect("the pattern is valid")
});

/// The text, with each program of a Python virtual environment in this `folder` of it.
pub fn with_venv_layout<'a>(text: &'a str, folder: &str) -> Cow<'a, str> {
    PROGRAM_OF_A_VENV.replace_all(text, format!("${{venv}}/{folder}/${{program}}${{end}}"))
}

/// The ways to write this program, the best first.
fn spellings(program: &str) -> Vec<String> {
    let with_slashes = with_venv_layout(program, platform::VENV_PROGRAMS).replace('\\', "/");
    let bare = WINDOWS_ENDINGS
        .iter()
        .find_map(|ending| with_slashes.strip_suffix(ending));
    let names = match bare.unwrap_or(&with_slashes) {
        // Windows has a `python3` that only opens its store.
        "python3" if cfg!(windows) => vec!["python", "python3", "py"],
        "python" | "python3" | "py" => vec![program, "python3", "python"],
        bare => vec![program, &with_slashes, bare],
    };
    // Clients start their servers without `PATHEXT`, which would name these endings.
    let endings = WINDOWS_ENDINGS
        .iter()
        .filter(|_| cfg!(windows))
        .chain(&[""]);
    names
        .iter()
        .cartesian_product(endings)
        .map(|(name, ending)| format!("{name}{ending}"))
        .collect()
}

/// The program's file, for a process in `directory` whose `PATH` is `search_path`.
pub fn find(program: &str, directory: &Path, search_path: Option<&OsStr>) -> Option<PathBuf> {
    let directory = std::path::absolute(directory).ok()?;
    let found = |name: &String| which::which_in(name, search_path, &directory).ok();
    spellings(program).iter().find_map(found)
}

pub fn is_installed(program: &str) -> bool {
    find(program, Path::new("."), std::env::var_os("PATH").as_deref()).is_some()
}

/// A command that starts in `directory`, and gets our own environment.
pub fn command(program: &str, arguments: &[impl AsRef<OsStr>], directory: &Path) -> Command {
    command_on(
        std::env::var_os("PATH").as_deref(),
        program,
        arguments,
        directory,
    )
}

/// A command that starts in `directory`, and gets these variables alone.
pub fn command_with_only(
    environment: &[(OsString, OsString)],
    program: &str,
    arguments: &[impl AsRef<OsStr>],
    directory: &Path,
) -> Command {
    let is_the_path =
        |name: &OsStr| name == "PATH" || (cfg!(windows) && name.eq_ignore_ascii_case("PATH"));
    let search_path = environment.iter().rfind(|(name, _)| is_the_path(name));
    let search_path = search_path.map(|(_, value)| value.as_os_str());
    let mut command = command_on(search_path, program, arguments, directory);
    command.env_clear().envs(environment.iter().cloned());
    command
}

fn command_on(
    search_path: Option<&OsStr>,
    program: &str,
    arguments: &[impl AsRef<OsStr>],
    directory: &Path,
) -> Command {
    // For a program that is not found, starting it gives the system's own error.
    let file_of = |program: &str| find(program, directory, search_path);
    let file = file_of(program).unwrap_or(program.into());
    let mut command = match platform::interpreter_of(&directory.join(&file)).split_first() {
        Some((interpreter, flags)) => {
            let found = file_of(interpreter).or_else(|| {
                platform::shell()
                    .ok()
                    .filter(|_| interpreter.ends_with("sh"))
            });
            let mut command = Command::new(found.unwrap_or(interpreter.into()));
            command.args(flags).arg(file);
            command
        }
        None => Command::new(file),
    };
    let arguments = arguments
        .iter()
        .map(|word| own_spelling(word.as_ref(), directory));
    command.args(arguments).current_dir(directory);
    command
}

/// `dist\index.js` becomes `dist/index.js`, but only where that is a file's name and the other is not.
fn own_spelling(argument: &OsStr, directory: &Path) -> OsString {
    let with_slashes = argument.to_string_lossy().replace('\\', "/");
    let names_a_file =
        with_slashes.contains(char::is_alphanumeric) && directory.join(&with_slashes).exists();
    if names_a_file && !directory.join(argument).exists() {
        with_slashes.into()
    } else {
        argument.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_virtual_environment_from_windows_is_respelt_and_no_other_folder() {
        for (written, own) in [
            (r".venv\Scripts\python.exe", ".venv/bin/python"),
            (
                r"cd a && venv\Scripts\pip install .",
                "cd a && venv/bin/pip install .",
            ),
            (
                "api/.venv/Scripts/python3.12 -V",
                "api/.venv/bin/python3.12 -V",
            ),
            (".venv/bin/pip", ".venv/bin/pip"),
            ("tools/Scripts/build.exe", "tools/Scripts/build.exe"),
            ("pyenv/Scripts/x", "pyenv/Scripts/x"),
        ] {
            assert_eq!(with_venv_layout(written, "bin"), own);
        }
    }
}

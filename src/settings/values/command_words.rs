//! Splitting a command into words as a POSIX shell does, except that paths of Windows stay whole.
//! The rule is the same on every system, since a config is shared between them.

use std::sync::LazyLock;

use regex::Regex;

/// Windows starts `C:\Program Files\nodejs\node.exe` without quotes too.
static PROGRAM_WITH_SPACES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)^[a-z]:\\[^:"'/.]*\\[^:"'/\\ ]+\.(exe|cmd|bat)(?: |$)"#)
        .expect("the pattern is valid")
});
/// A word that has a name after a backslash, or a quoted one that opens with a drive or a host.
static PATH_OR_OTHER_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let path = r#"(?:[^\s"'\\]*|\\)\\[\w.@][^\s"']*"#;
    let quoted_path = r#"(?:[A-Za-z]:|\\)\\[\w.@][^"$`]*"#;
    let other = r#"(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\S)+"#;
    Regex::new(&format!(
        r#"(?s)(?:(?<path>{path})|"(?<quoted>{quoted_path})")(?:\s|$)|{other}"#
    ))
    .expect("the pattern is valid")
});

pub fn split(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    let program = PROGRAM_WITH_SPACES.find(line).map(|found| found.as_str());
    let rest = &line[program.map_or(0, str::len)..];
    let protected = PATH_OR_OTHER_WORD.replace_all(rest, |found: &regex::Captures| {
        match found.name("path").or(found.name("quoted")) {
            Some(path) => format!("{} ", shell_words::quote(path.as_str())),
            None => found[0].to_owned(),
        }
    });
    let program = program.map(|program| program.trim_end().to_owned());
    Ok(program
        .into_iter()
        .chain(shell_words::split(&protected)?)
        .collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn paths_keep_their_backslashes_and_escapes_still_work() {
        let node = r"C:\Program Files\nodejs\node.exe";
        for (line, words) in [
            (
                r"node dist\index.js .\data\ --in=C:\a\b",
                &["node", r"dist\index.js", r".\data\", r"--in=C:\a\b"][..],
            ),
            (
                &format!(r#""{node}" "C:\My Sites\" x"#),
                &[node, r"C:\My Sites\", "x"],
            ),
            (&format!(r"{node} C:\a\b.cmd"), &[node, r"C:\a\b.cmd"]),
            (r"C:\tools\run a.exe", &[r"C:\tools\run", "a.exe"]),
            (
                r#"\\host\share\s.exe "my dir\s.js""#,
                &[r"\\host\share\s.exe", r"my dir\s.js"],
            ),
            (
                r#"node my\ file.js \$a "b\"c\n" 'd\e'"#,
                &["node", "my file.js", "$a", r#"b"c\n"#, r"d\e"],
            ),
            ("node a.js \\\n  --b", &["node", "a.js", "--b"]),
        ] {
            assert_eq!(split(line).unwrap(), words, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(256))]

        #[test]
        fn words_that_we_join_are_split_again_as_they_were(words in prop::collection::vec(r#"[aC:\\ "'$./]{0,6}"#, 1..4)) {
            prop_assert_eq!(split(&shell_words::join(&words)).unwrap(), words);
        }
    }
}

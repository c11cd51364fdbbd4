//! The one line that says why a server could not be measured.

use mcp_cost_core::render::escape;
use mcp_cost_core::text::phrases::shorten;

const LONGEST_LINE: usize = 200;
/// What stands before the server's log, in our notes and in those of mcp-context-cost.
const LOG_MARKS: [&str; 2] = ["\nstderr: ", "; stderr tail: "];
/// A summary with one of these says that the server stopped, but not why.
const STOPPED: [&str; 3] = ["exited", "was ended by", "closed its output"];
const TROUBLE: [&str; 17] = [
    "error",
    "fatal",
    "fail",
    "not found",
    "no such",
    "missing",
    "required",
    "not set",
    "must be",
    "cannot",
    "can't",
    "could not",
    "unable",
    "denied",
    "refused",
    "invalid",
    "unauthorized",
];
/// How the lines start that runtimes and package managers print around a cause.
const CHATTER: [&str; 13] = [
    "at ",
    "throw ",
    "node:",
    "node.js v",
    "traceback ",
    "warn",
    "(node:",
    "note: ",
    "npm warn",
    "npm notice",
    "npm error code",
    "npm err! code",
    "npm error a complete log",
];

/// `notes` is a failed measurement's summary, which the end of the server's log may follow.
pub fn explain_failure(notes: &str) -> String {
    let (summary, log) = LOG_MARKS
        .iter()
        .find_map(|mark| notes.split_once(mark))
        .unwrap_or((notes, ""));
    let summary = shorten(summary.lines().next().unwrap_or_default(), LONGEST_LINE);
    let lines = escape::log_lines(log);
    let has_stopped = STOPPED.iter().any(|words| summary.contains(words));
    let shown = |line: &str| shorten(line.trim(), LONGEST_LINE);
    let sentence = summary.trim_end_matches('.');
    match (telling_line(&lines), has_stopped) {
        (Some(line), true) => shown(line),
        (Some(line), false) => format!("{sentence}. Its log says: {}", shown(line)),
        (None, true) => match lines.iter().rfind(|line| is_message(line)) {
            Some(line) => format!("{sentence}. Its log ends: {}", shown(line)),
            None if lines.is_empty() => format!("{sentence}. No log was saved."),
            None => format!("{sentence}. The saved end of its log names no cause."),
        },
        (None, false) => summary,
    }
}

/// The last exception, since that one ended the program, or else the first word of trouble.
fn telling_line(lines: &[String]) -> Option<&String> {
    let names_trouble = |line: &str| {
        let line = line.to_lowercase();
        TROUBLE.iter().any(|word| line.contains(word))
    };
    let exception = lines.iter().rfind(|line| is_exception(line));
    let mut messages = lines.iter().filter(|line| is_message(line));
    exception.or_else(|| messages.find(|line| names_trouble(line)))
}

/// Such as `KeyError: 'TOKEN'` or `Error [ERR_MODULE_NOT_FOUND]: Cannot find package`.
fn is_exception(line: &str) -> bool {
    let Some((label, _)) = line.trim().split_once(": ") else {
        return false;
    };
    let class = label.split(" [").next().unwrap_or(label);
    !class.contains(' ') && (class.ends_with("Error") || class.ends_with("Exception"))
}

/// Whether it is written for people, unlike a stack frame, quoted source or a dumped object.
fn is_message(line: &str) -> bool {
    let lowered = line.to_lowercase();
    // A saved log may start in the middle of a frame, so a frame is also known by its end.
    let is_frame = line
        .trim_end_matches(')')
        .rsplit_once(':')
        .is_some_and(|(place, number)| {
            number.parse::<u32>().is_ok() && (line.ends_with(')') || !place.contains(' '))
        });
    let is_cut_frame = line.contains("()") && !line.contains(' ');
    line.contains(char::is_alphabetic)
        && !line.starts_with(' ')
        && !is_frame
        && !is_cut_frame
        && !CHATTER.iter().any(|start| lowered.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_exit(log: &str) -> String {
        explain_failure(&format!("server exited (code 1); stderr tail: {log}"))
    }

    #[test]
    fn finds_the_cause_in_the_log_of_each_runtime() {
        for (log, cause) in [
            (
                "/app/index.js:3\n  throw new Error(\"no key\");\n  ^\n\nError: no key\n    at main (/app/index.js:3:9)\n\nNode.js v22.1.0\n",
                "Error: no key",
            ),
            (
                "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'KEY'\n\nDuring handling, another exception occurred:\n\nValueError: Set KEY\n",
                "ValueError: Set KEY",
            ),
            (
                "npm warn deprecated old@1: invalid\r\n\u{1b}[31mLogin not found.\u{1b}[0m\r\n",
                "Login not found.",
            ),
            (
                "npm error code E404\nnpm error 404 Not Found - GET /kiln\nnpm error A complete log is in x\n",
                "npm error 404 Not Found - GET /kiln",
            ),
            (
                "cannot reach 127.0.0.1:6379\n",
                "cannot reach 127.0.0.1:6379",
            ),
        ] {
            assert_eq!(after_exit(log), cause);
        }
    }

    #[test]
    fn claims_no_cause_that_the_log_does_not_name() {
        assert_eq!(
            after_exit(
                "onError (/app/a.js:20:30)\n    at run (/app/a.js:8:5) {\n  error: null\n}\n\nNode.js v22.1.0\n"
            ),
            "server exited (code 1). The saved end of its log names no cause."
        );
        assert_eq!(
            explain_failure("server exited (code 1)"),
            "server exited (code 1). No log was saved."
        );
        assert_eq!(
            after_exit("Starting\nUsage: kiln FOLDER\n"),
            "server exited (code 1). Its log ends: Usage: kiln FOLDER"
        );
    }

    #[test]
    fn a_summary_that_names_a_cause_stays() {
        assert_eq!(
            explain_failure("No answer in 60 s.\nstderr: Listening"),
            "No answer in 60 s."
        );
        assert_eq!(
            explain_failure("No answer in 60 s.\nstderr: Connection refused"),
            "No answer in 60 s. Its log says: Connection refused"
        );
        assert_eq!(explain_failure(""), "");
    }
}

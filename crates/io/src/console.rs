//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::{IsTerminal, Write};

use anstyle::AnsiColor;
use mcp_cost_core::error::RunError;
use mcp_cost_core::render::escape;

/// A closed pipe ends the output quietly, since its reader has all that it wants.
pub fn print(text: &str) -> Result<(), RunError> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(RunError::new(
            format!("The output cannot be written: {error}. Check where it is sent."),
        )),
        _ => Ok(()),
    }
}

/// For a job's log, whose loss must not change the job's result.
pub fn log(text: &str) {
    let _ = print(text);
}

pub fn note(message: &str) {
    let _ = writeln!(anstream::stderr(), "{}", escape::line(message));
}

/// Asks a question whose usual answer is yes. `None` if there is no terminal to ask on.
pub fn confirm(facts: &[String], question: &str) -> Option<bool> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return None;
    }
    facts.iter().for_each(|line| note(line));
    let _ = write!(anstream::stderr(), "{question} [Y/n] ");
    let answer = std::io::stdin().lines().next().and_then(Result::ok);
    Some(
        answer.is_some_and(|answer| {
            ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str())
        }),
    )
}

pub fn warn(message: &str) {
    labelled("warning", AnsiColor::Yellow, message);
}

/// `log` is the end of a server's stderr, if there is one.
pub fn error(message: &str, log: &str) {
    labelled("error", AnsiColor::Red, message);
    for line in escape::log_lines(log).iter() {
        note(&format!("  | {line}"));
    }
}

fn labelled(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}:{style:#} {}",
        escape::line(message)
    );
}

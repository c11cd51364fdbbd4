//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::Write;

use anstyle::AnsiColor;

use crate::base::error::RunError;
use crate::render::escape;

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

//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::Write;

use anstyle::AnsiColor;

use crate::render::escape;

/// A closed pipe ends the output quietly.
pub fn print(text: &str) {
    let _ = anstream::stdout().lock().write_all(text.as_bytes());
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

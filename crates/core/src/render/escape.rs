//! Keeping a server's text as text, in each format that we write.

/// Breaks a mention, a link or a reference without showing.
const BREAK: char = '\u{200b}';

/// No passage of ours is longer. The limit keeps a forged report's text from filling the comment.
const LONGEST_PROSE: usize = 10_000;

fn is_hazard(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line with no control codes, in which a runner finds no workflow command.
pub fn line(text: &str) -> String {
    let visible = |character: char| match character {
        _ if character.is_whitespace() => ' ',
        _ if is_hazard(character) => '\u{fffd}',
        _ => character,
    };
    let line = text
        .chars()
        .map(visible)
        .collect::<String>()
        .replace("##[", "## [");
    if line.trim_start().starts_with("::") {
        line.replacen("::", ": :", 1)
    } else {
        line
    }
}

/// The lines of a log, without its colours.
pub fn log_lines(text: &str) -> Vec<String> {
    anstream::adapter::strip_str(text)
        .to_string()
        .lines()
        .map(line)
        .collect()
}

/// Serialized JSON, with the same value, but safe to print in a terminal or a workflow's log.
pub fn json(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut copied = 0;
    for (index, hazard) in text.match_indices(|character| character > '~' && is_hazard(character)) {
        escaped += &text[copied..index];
        escaped.extend(hazard.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        copied = index + hazard.len();
    }
    escaped += &text[copied..];
    escaped.replace("##[", "#\\u0023[")
}

pub fn markdown(text: &str) -> String {
    let text = line(&crate::text::phrases::shorten(text, LONGEST_PROSE));
    let mut escaped = String::new();
    for (index, character) in text.char_indices() {
        let before = &text[..index];
        let after = &text[index + character.len_utf8()..];
        // `- `, `+ ` and `1. ` open a list, and `---` a rule.
        let opens_block = (before.trim().is_empty()
            && "-+=".contains(character)
            && !after.starts_with(|c: char| c.is_ascii_digit()))
            || (".)".contains(character)
                && after.starts_with(' ')
                && before.trim().parse::<u32>().is_ok());
        if "\\`*_[]<>#|~&$".contains(character) || opens_block {
            escaped.push('\\');
        }
        escaped.push(character);
        // GitHub links `www.` and `GH-1` whatever follows, so the break goes inside those.
        let ends = |word: &str| {
            text.get((index + 1).saturating_sub(word.len())..=index)
                .is_some_and(|end| end.eq_ignore_ascii_case(word))
        };
        if "@#".contains(character)
            || (character == ':' && after.starts_with("//"))
            || (ends("www") && after.starts_with('.'))
            || (ends("gh")
                && after
                    .strip_prefix('-')
                    .is_some_and(|rest| !rest.starts_with(char::is_alphabetic)))
        {
            escaped.push(BREAK);
        }
    }
    escaped
}

/// A code span, in which GitHub makes no links or mentions.
pub fn code(text: &str, in_table: bool) -> String {
    let text = line(text).replace('`', "'");
    // A backslash in front of our own would cancel it, so the two are kept apart.
    let text = if in_table {
        text.replace("\\|", &format!("\\{BREAK}|"))
            .replace('|', "\\|")
    } else {
        text
    };
    format!("`{}`", if text.is_empty() { " " } else { &text })
}

pub fn html(text: &str) -> String {
    line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// A cell that no spreadsheet takes for a formula.
pub fn spreadsheet(text: &str) -> String {
    let text = line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

//! Numbers and names as they appear in sentences.

use itertools::Itertools;

/// `2823` as `2,823`.
pub fn thousands(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A change, with its sign.
pub fn signed(number: i64) -> String {
    format!("{}{}", if number > 0 { "+" } else { "" }, thousands(number))
}

pub fn signed_percent(percent: f64) -> String {
    // One decimal would show a small change as none.
    if percent != 0.0 && percent.abs() < 0.05 {
        format!("{percent:+.2}%")
    } else {
        format!("{percent:+.1}%")
    }
}

/// `1 tool`, `14 tools`.
pub fn plural(count: impl TryInto<i64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(i64::MAX);
    let ending = if count.unsigned_abs() == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", thousands(count))
}

/// `a`, `a and b`, `a, b and c`; past `most` items, the rest are counted.
pub fn series(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if is_abridged(items.len(), most) {
        let rest = items.len() - most;
        items.truncate(most);
        items.push(format!("{} more", thousands(rest as i64)));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Whether `series` leaves some items out. A single one is named, since "1 more" would take as much room.
pub fn is_abridged(items: usize, most: usize) -> bool {
    items.saturating_sub(1) > most
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn capitalised(text: &str) -> String {
    text.split_at_checked(1)
        .map_or(text.to_owned(), |(first, rest)| first.to_uppercase() + rest)
}

/// The day of an RFC 3339 time.
pub fn day(time: &str) -> String {
    time.chars().take(10).collect()
}

/// A name inside a message. Renderers show what stands between backticks as code.
pub fn quoted(name: &str) -> String {
    format!("`{}`", shorten(name, 240).replace('`', "'"))
}

/// The known name that is the fewest edits away, or that goes on from what was typed.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = shorten(typed, 64).to_lowercase().replace('_', "-");
    let is_start_of = |name: &str| {
        name.strip_prefix(&typed)
            .is_some_and(|rest| rest.starts_with('-'))
    };
    known.into_iter().min_by_key(|name| {
        if is_start_of(name) {
            1
        } else {
            strsim::damerau_levenshtein(&typed, name)
        }
    })
}

/// A name as one safe part of a path, an address or an HTML comment.
pub fn slug(name: &str) -> String {
    let parts = name.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'));
    let joined = parts.filter(|part| !part.is_empty()).join("-");
    let bounded = &joined[..joined.floor_char_boundary(100)];
    match bounded.trim_matches(['.', '-']) {
        "" => "server".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}

/// Rounds halves up, to `places` decimals.
pub fn round(value: f64, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    // Adding zero turns -0.0 into 0.0.
    (value * scale).round() / scale + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers() {
        assert_eq!(
            [0, 999, 1000, -1_234_567].map(thousands),
            ["0", "999", "1,000", "-1,234,567"]
        );
        assert_eq!([183, 0, -2].map(signed), ["+183", "0", "-2"]);
        assert_eq!(
            [6.93, 0.02, -50.0].map(signed_percent),
            ["+6.9%", "+0.02%", "-50.0%"]
        );
    }

    #[test]
    fn a_slug_is_never_a_path() {
        assert_eq!(slug("@scope/My Server"), "scope-My-Server");
        assert_eq!(slug("../../etc/passwd"), "etc-passwd");
        assert_eq!(slug(".."), "server");
        assert_eq!(slug("a --> b"), "a-b");
        assert_eq!(slug(&"é".repeat(300)).len(), 100);
    }
}

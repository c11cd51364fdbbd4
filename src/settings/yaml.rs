//! Reading YAML that may come from a pull request.

use std::cell::Cell;
use std::fmt::Formatter;

use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::raw_value::THE_SETTING;

/// What a document may weigh with its aliases expanded: its text, and this much for each value.
const EXPANDED_BYTES: usize = 8 * size_limits::CONFIG_BYTES;
const BYTES_PER_VALUE: usize = 16;

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("{}", Exceeded::Nesting)]
    TooDeep,
    #[error("has aliases that expand past the limit of 8 MiB. Write the values out")]
    TooLarge,
    #[error("is not valid YAML: {error}{unseen_cause}")]
    Syntax {
        error: serde_yaml::Error,
        unseen_cause: &'static str,
    },
    #[error("has a mistake at line {line}: {problem}")]
    Mistake { line: usize, problem: String },
}

pub fn read<'de, S: DeserializeSeed<'de>>(text: &'de str, seed: S) -> Result<S::Value, YamlError> {
    // The scanner takes quadratic time in the depth of brackets, before it would refuse them.
    let depths = text.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(matches!(byte, b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b']' | b'}')));
        Some(*depth)
    });
    if depths.max().unwrap_or(0) > size_limits::NESTING {
        return Err(YamlError::TooDeep);
    }
    // A few kilobytes of aliases can stand for gigabytes, so they are weighed before anything is
    // kept.
    let spent = Cell::new(0);
    SizeCheck(&spent)
        .deserialize(serde_yaml::Deserializer::from_str(text))
        .map_err(|error| {
            if spent.get() > EXPANDED_BYTES || error.to_string().contains("repetition limit") {
                YamlError::TooLarge
            } else {
                YamlError::Syntax {
                    error,
                    unseen_cause: unseen_cause(text),
                }
            }
        })?;
    seed.deserialize(serde_yaml::Deserializer::from_str(text))
        .map_err(|error| YamlError::Mistake {
            line: error.location().map_or(1, |place| place.line()),
            problem: problem_in(&error.to_string()),
        })
}

/// The parser puts the value's path before a message, and its line after it. Our own messages name
/// their setting, so they need no path.
fn problem_in(said: &str) -> String {
    let said = said.rsplit_once(" at line ").map_or(said, |(said, _)| said);
    let Some((path, message)) = said
        .split_once(": ")
        .filter(|(path, _)| !path.contains(' '))
    else {
        return said.to_owned();
    };
    match message.strip_prefix(THE_SETTING) {
        Some(problem) => format!("`{}`{problem}", path.rsplit('.').next().unwrap_or(path)),
        None if message.starts_with('`') => message.to_owned(),
        None => said.to_owned(),
    }
}

/// The parser's own message does not help with a character that cannot be seen.
fn unseen_cause(text: &str) -> &'static str {
    if text
        .lines()
        .any(|line| line.trim_start_matches(' ').starts_with('\t'))
    {
        ". Indent with spaces, not tabs"
    } else if text.contains('\u{a0}') {
        ". It holds a no-break space, as text copied from a web page can; type a plain one"
    } else {
        ""
    }
}

#[derive(Clone, Copy)]
struct SizeCheck<'a>(&'a Cell<usize>);

impl SizeCheck<'_> {
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get() + bytes + BYTES_PER_VALUE);
        if self.0.get() > EXPANDED_BYTES {
            Err(E::custom("too large"))
        } else {
            Ok(())
        }
    }
}

impl<'de> DeserializeSeed<'de> for SizeCheck<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! weigh_scalars {
    ($($method:ident($kind:ty)),*) => {
        $(fn $method<E: de::Error>(self, _: $kind) -> Result<(), E> { self.add(0) })*
    };
}

impl<'de> Visitor<'de> for SizeCheck<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a value without a tag; put quotes around text that opens with `!`")
    }

    weigh_scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        self.add(0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while members.next_entry_seed(self, self)?.is_some() {}
        self.add(0)
    }
}

//! Token counts, exactly as tiktoken gives them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tiktoken_rs::CoreBPE;

/// A long run of punctuation is slow to count, and comes again in each client's view.
const REMEMBERED_LONG_BYTES: usize = 6 << 20;
/// An inline picture of a few megabytes has about this many, and is counted in several views.
const REMEMBERED_SHORT_CHUNKS: usize = 900_000;
const SHORT_CHUNK_BYTES: usize = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tokenizer {
    #[default]
    O200k,
    Cl100k,
}

thread_local! {
    static KNOWN: RefCell<[KnownCounts; 2]> = RefCell::default();
}

#[derive(Default)]
struct KnownCounts {
    /// The key holds the chunk's bytes and its length, so a lookup follows no pointer.
    short: FxHashMap<[u8; SHORT_CHUNK_BYTES + 1], u8>,
    long: FxHashMap<Box<str>, usize>,
    long_bytes: usize,
}

impl KnownCounts {
    fn count(&mut self, chunk: &str, tokenizer: Tokenizer) -> usize {
        let counted = || tokenizer.vocabulary().count_ordinary(chunk);
        if chunk.len() > SHORT_CHUNK_BYTES {
            if let Some(count) = self.long.get(chunk) {
                return *count;
            }
            let count = counted();
            if self.long_bytes + chunk.len() <= REMEMBERED_LONG_BYTES {
                self.long_bytes += chunk.len();
                self.long.insert(chunk.into(), count);
            }
            count
        } else {
            let mut key = [chunk.len() as u8; SHORT_CHUNK_BYTES + 1];
            key[..chunk.len()].copy_from_slice(chunk.as_bytes());
            if let Some(count) = self.short.get(&key) {
                return usize::from(*count);
            }
            let count = counted();
            if self.short.len() < REMEMBERED_SHORT_CHUNKS {
                self.short.insert(key, count as u8);
            }
            count
        }
    }
}

impl Tokenizer {
    pub fn name(self) -> &'static str {
        match self {
            Self::O200k => "o200k_base",
            Self::Cl100k => "cl100k_base",
        }
    }

    /// Loads the vocabulary on first use, which takes about 150 ms.
    pub fn vocabulary(self) -> &'static CoreBPE {
        match self {
            Self::O200k => tiktoken_rs::o200k_base_singleton(),
            Self::Cl100k => tiktoken_rs::cl100k_base_singleton(),
        }
    }

    /// Special-token text counts as ordinary text.
    pub fn count(self, text: &str) -> i64 {
        KNOWN.with_borrow_mut(|known| {
            let known = &mut known[self as usize];
            chunks(text)
                .map(|chunk| known.count(chunk, self) as i64)
                .sum()
        })
    }
}

/// The `o200k_base` count, on which the badge and the gate rest.
pub fn tokens(text: &str) -> i64 {
    Tokenizer::O200k.count(text)
}

/// Cuts after each ASCII word. Both encodings end a piece there and neither looks behind, so the
/// chunks can be counted alone; and schemas repeat the same few chunks all the time.
fn chunks(mut rest: &str) -> impl Iterator<Item = &str> {
    let ends_word = |pair: &[u8]| {
        pair[0].is_ascii_alphabetic()
            && pair[1].is_ascii()
            && !pair[1].is_ascii_alphabetic()
            && pair[1] != b'\''
    };
    std::iter::from_fn(move || {
        let end = rest
            .as_bytes()
            .windows(2)
            .position(ends_word)
            .map_or(rest.len(), |index| index + 1);
        let (chunk, after) = rest.split_at(end);
        rest = after;
        (!chunk.is_empty()).then_some(chunk)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::size_limits::UNBROKEN_RUN;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn counting_in_chunks_equals_tiktoken(
            text in r#"([a-eA-E]{1,4}|'[sStTdD]|'ll|'ſ|[ \t\r\n]{1,3}|[0-9]{1,4}|[":,{}/\\_.-]{1,3}|[é語\u{301}\u{85}\u{feff}ǅ]|<\|endoftext\|>|\PC){0,30}"#
        ) {
            for tokenizer in [Tokenizer::O200k, Tokenizer::Cl100k] {
                prop_assert_eq!(tokenizer.count(&text), tokenizer.vocabulary().encode_ordinary(&text).len() as i64);
            }
        }
    }

    #[test]
    fn a_long_run_is_remembered_with_its_whole_count() {
        let run = "{},".repeat(2000);
        let mut known = KnownCounts::default();
        let count = known.count(&run, Tokenizer::O200k);
        assert!(count > 255);
        assert_eq!(known.long.get(run.as_str()), Some(&count));
    }

    #[test]
    fn the_longest_run_that_is_let_in_can_be_counted() {
        for unit in [" ", "a", "!"] {
            assert!(
                tokens(&format!("{}x", unit.repeat(UNBROKEN_RUN))) > 1000,
                "{unit:?}"
            );
        }
    }
}

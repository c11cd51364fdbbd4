//! Token counts, exactly as tiktoken gives them.

use std::cell::RefCell;
use std::panic::resume_unwind;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::o200k;

/// A long run of punctuation is slow to count, and comes again in each client's view.
const REMEMBERED_LONG_BYTES: usize = 6 << 20;
/// A list is counted many times over: in each view, and with each cut.
const REMEMBERED_PASSAGE_BYTES: usize = 6 << 20;
/// An inline picture of a few megabytes has about this many, and is counted in several views.
const REMEMBERED_SHORT_CHUNKS: usize = 900_000;
const SHORT_CHUNK_BYTES: usize = 15;
pub(super) const BYTES_WORTH_A_THREAD: usize = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tokenizer {
    #[default]
    O200k,
    Cl100k,
}

thread_local! {
    static KNOWN: RefCell<[KnownCounts; 2]> = RefCell::default();
}

#[derive(Clone, Default)]
struct KnownCounts {
    /// The key holds the chunk's bytes and its length, so a lookup follows no pointer.
    short: FxHashMap<[u64; 2], u8>,
    long: KnownTexts<REMEMBERED_LONG_BYTES>,
    passages: KnownTexts<REMEMBERED_PASSAGE_BYTES>,
}

#[derive(Clone, Default)]
struct KnownTexts<const MOST_BYTES: usize> {
    counts: FxHashMap<SmolStr, usize>,
    bytes: usize,
}

impl<const MOST_BYTES: usize> KnownTexts<MOST_BYTES> {
    fn remember(&mut self, text: &str, count: usize) -> usize {
        if self.bytes + text.len() <= MOST_BYTES {
            self.bytes += text.len();
            self.counts.insert(text.into(), count);
        }
        count
    }

    fn absorb(&mut self, other: Self) {
        for (text, count) in other.counts {
            let length = text.len();
            if self.bytes + length <= MOST_BYTES && self.counts.insert(text, count).is_none() {
                self.bytes += length;
            }
        }
    }
}

impl KnownCounts {
    fn absorb(&mut self, other: Self) {
        let room = REMEMBERED_SHORT_CHUNKS.saturating_sub(self.short.len());
        self.short.extend(other.short.into_iter().take(room));
        self.long.absorb(other.long);
        self.passages.absorb(other.passages);
    }

    fn count_passage(&mut self, passage: &str, tokenizer: Tokenizer) -> usize {
        if passage.len() <= SHORT_CHUNK_BYTES {
            return self.count_chunk(passage, tokenizer);
        }
        if let Some(count) = self.passages.counts.get(passage) {
            return *count;
        }
        let words = cut_at_word_ends(passage, 1..passage.len());
        let count = words.map(|word| self.count_chunk(word, tokenizer)).sum();
        self.passages.remember(passage, count)
    }

    fn count_chunk(&mut self, chunk: &str, tokenizer: Tokenizer) -> usize {
        let counted = || tokenizer.count_afresh(chunk);
        if chunk.len() > SHORT_CHUNK_BYTES {
            let known = self.long.counts.get(chunk).copied();
            known.unwrap_or_else(|| self.long.remember(chunk, counted()))
        } else {
            let key = short_key(chunk.as_bytes());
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

/// The first and the last bytes, which may overlap, and the length. Reads of a fixed size are far
/// quicker than a copy of any size.
fn short_key(chunk: &[u8]) -> [u64; 2] {
    let length = chunk.len() as u64;
    if let (Some(first), Some(last)) = (chunk.first_chunk(), chunk.last_chunk()) {
        // The byte that is shifted out is among the first eight too.
        return [
            u64::from_be_bytes(*first),
            u64::from_be_bytes(*last) << 8 | length,
        ];
    }
    if let (Some(first), Some(last)) = (chunk.first_chunk(), chunk.last_chunk()) {
        let [first, last] = [first, last].map(|bytes| u64::from(u32::from_be_bytes(*bytes)));
        return [first << 32 | last, length];
    }
    [
        chunk
            .iter()
            .fold(0, |key, byte| key << 8 | u64::from(*byte)),
        length,
    ]
}

impl Tokenizer {
    pub fn name(self) -> &'static str {
        match self {
            Self::O200k => "o200k_base",
            Self::Cl100k => "cl100k_base",
        }
    }

    fn count_afresh(self, text: &str) -> usize {
        match self {
            Self::O200k => o200k::count(text),
            Self::Cl100k => tiktoken_rs::cl100k_base_singleton().count_ordinary(text),
        }
    }

    /// Special-token text counts as ordinary text.
    pub fn count(self, text: &str) -> i64 {
        KNOWN.with_borrow_mut(|known| {
            let known = &mut known[self as usize];
            // In JSON a passage is a key, or a value and the key after it.
            let quotes = memchr::memchr_iter(b'"', text.as_bytes());
            cut_at_word_ends(text, quotes)
                .map(|passage| known.count_passage(passage, self) as i64)
                .sum()
        })
    }
}

/// The `o200k_base` count, on which the badge and the gate rest.
pub fn count_tokens(text: &str) -> i64 {
    Tokenizer::O200k.count(text)
}

/// The same count, but each half of a long text is first learnt on a thread of its own.
pub fn count_long_text(text: &str) -> i64 {
    // A second list is mostly known already.
    let is_new = KNOWN.with_borrow(|[known, _]| known.passages.bytes < text.len() / 10);
    if text.len() > BYTES_WORTH_A_THREAD && is_new {
        let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let learn_the_end = || {
            count_tokens(end);
            KNOWN.take()
        };
        let (_, [learnt, _]) = side_by_side(|| count_tokens(start), learn_the_end);
        KNOWN.with_borrow_mut(|[known, _]| known.absorb(learnt));
    }
    count_tokens(text)
}

/// Does two pieces of work at once. The second thread starts with the counts that this one knows.
pub fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let known = KNOWN.with_borrow(Clone::clone);
    std::thread::scope(|scope| {
        // The limit on nesting is set for a stack as large as the main thread's.
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        let second = thread.spawn_scoped(scope, || {
            KNOWN.set(known);
            second()
        });
        let second = second.expect("a thread can be started");
        let first = first();
        let second = second.join().unwrap_or_else(|panic| resume_unwind(panic));
        (first, second)
    })
}

/// Cuts at those of the `places` where an ASCII word ends. Both encodings end a piece there and
/// neither looks behind, so the chunks can be counted alone; and schemas repeat the same few chunks
/// all the time.
fn cut_at_word_ends(text: &str, places: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let ends_word = |place: &usize| {
        let next = bytes[*place];
        bytes[..*place].last().is_some_and(u8::is_ascii_alphabetic)
            && next.is_ascii()
            && !next.is_ascii_alphabetic()
            && next != b'\''
    };
    let mut start = 0;
    let ends = places.filter(ends_word).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::size_limits::UNBROKEN_RUN;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn counting_in_chunks_equals_tiktoken(
            text in r#"([a-eA-E]{1,4}|'[sStTdD]|'ll|'ſ|[ \t\r\n]{1,3}|[0-9]{1,4}|[":,{}/\\_.-]{1,3}|[é語\u{301}\u{85}\u{feff}ǅ]|<\|endoftext\|>|\PC){0,30}"#
        ) {
            for (tokenizer, tiktoken) in [
                (Tokenizer::O200k, tiktoken_rs::o200k_base_singleton()),
                (Tokenizer::Cl100k, tiktoken_rs::cl100k_base_singleton()),
            ] {
                prop_assert_eq!(tokenizer.count(&text), tiktoken.encode_ordinary(&text).len() as i64);
            }
        }
    }

    #[test]
    fn every_byte_of_a_short_chunk_is_in_its_key() {
        let mut keys = std::collections::HashSet::new();
        for length in 0..=SHORT_CHUNK_BYTES {
            assert!(keys.insert(short_key(&vec![0; length])));
            for place in 0..length {
                let mut chunk = vec![0; length];
                chunk[place] = 0xFF;
                assert!(keys.insert(short_key(&chunk)), "{chunk:?}");
            }
        }
    }

    #[test]
    fn a_text_that_is_learnt_in_halves_counts_as_in_tiktoken() {
        let mut random = fastrand::Rng::with_seed(1);
        let letters = Vec::from_iter("abc \":,é語".chars());
        let text: String = (0..BYTES_WORTH_A_THREAD)
            .map(|_| letters[random.usize(..letters.len())])
            .collect();
        let expected = tiktoken_rs::o200k_base_singleton().count_ordinary(&text);
        assert_eq!(count_long_text(&text), expected as i64);
    }

    #[test]
    fn a_long_run_is_remembered_with_its_whole_count() {
        let run = "{},".repeat(2000);
        let mut known = KnownCounts::default();
        let count = known.count_chunk(&run, Tokenizer::O200k);
        assert!(count > 255);
        assert_eq!(known.long.counts.get(run.as_str()), Some(&count));
    }

    #[test]
    fn the_longest_run_that_is_let_in_can_be_counted() {
        for unit in [" ", "a", "!"] {
            assert!(
                count_tokens(&format!("{}x", unit.repeat(UNBROKEN_RUN))) > 1000,
                "{unit:?}"
            );
        }
    }
}

//! Counting in `o200k_base`, with the vocabulary that `build.rs` takes from tiktoken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use fancy_regex::Regex;

use super::slots::{EMPTY_SLOT, RANK_BITS, slots_and_tag};

/// A hash table of ranks.
static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.slots"));
/// All tokens in the order of their ranks, and where each starts.
static TOKENS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.tokens"));
static STARTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.starts"));

/// No token spans two of its matches.
const PIECE_PATTERN: &str = include_str!(concat!(env!("OUT_DIR"), "/o200k.pattern"));

/// The ASCII characters of each of the pattern's Unicode classes.
const ASCII_PARTS: [(&str, &str); 8] = [
    (r"\p{L}", "[A-Za-z]"),
    (r"\p{Lu}", "[A-Z]"),
    (r"\p{Ll}", "[a-z]"),
    (r"\p{N}", "[0-9]"),
    (r"\p{Lt}", ""),
    (r"\p{Lm}", ""),
    (r"\p{Lo}", ""),
    (r"\p{M}", ""),
];

static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(PIECE_PATTERN).expect("the pattern is valid"));

/// Most lists are plain ASCII, and this compiles many times faster.
static ASCII_PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let mut pattern = PIECE_PATTERN.to_owned();
    for (class, ascii_part) in ASCII_PARTS {
        pattern = pattern.replace(class, ascii_part);
    }
    Regex::new(&pattern).expect("the pattern is valid")
});

pub fn count(text: &str) -> usize {
    let pattern = if text.is_ascii() {
        &ASCII_PIECE
    } else {
        &PIECE
    };
    let pieces = pattern
        .find_iter(text)
        .map(|piece| piece.expect("a run that is too long for the pattern was refused earlier"));
    pieces
        .map(|piece| count_piece(piece.as_str().as_bytes()))
        .sum()
}

fn rank_of(token: &[u8]) -> Option<usize> {
    let number = |table: &[u8], index: usize| u32::from_le_bytes(table.as_chunks().0[index]);
    let token_of =
        |rank: usize| &TOKENS[number(STARTS, rank) as usize..number(STARTS, rank + 1) as usize];
    let (slots, tag) = slots_and_tag(token);
    slots
        .map(|slot| number(SLOTS, slot))
        .take_while(|entry| *entry != EMPTY_SLOT)
        .filter(|entry| entry >> RANK_BITS == tag)
        .map(|entry| (entry % (1 << RANK_BITS)) as usize)
        .find(|rank| token_of(*rank) == token)
}

/// Starts with single bytes, and keeps joining the two neighbours that make the token of the lowest rank.
fn count_piece(piece: &[u8]) -> usize {
    if rank_of(piece).is_some() {
        return 1;
    }
    let join = |start: usize, end: usize| Some(Reverse((rank_of(&piece[start..end])?, start, end)));
    let mut joins: BinaryHeap<_> = (2..=piece.len())
        .filter_map(|end| join(end - 2, end))
        .collect();
    // `ends[i]` is the end of the token that starts at `i`, and `starts[i]` is the start of the
    // token that ends at `i`.
    let mut ends: Vec<_> = (1..=piece.len()).map(Some).chain([None]).collect();
    let mut starts: Vec<_> = (0..=piece.len()).map(|end| end.checked_sub(1)).collect();
    let mut count = piece.len();
    while let Some(Reverse((_, start, end))) = joins.pop() {
        // One of the two may have been joined to another neighbour since.
        let Some(middle) = ends[start].filter(|middle| ends[*middle] == Some(end)) else {
            continue;
        };
        ends[middle] = None;
        ends[start] = Some(end);
        starts[end] = Some(start);
        count -= 1;
        joins.extend(starts[start].and_then(|before| join(before, end)));
        joins.extend(ends[end].and_then(|after| join(start, after)));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vocabulary_has_every_ordinary_token() {
        let tiktoken = tiktoken_rs::o200k_base_singleton();
        let tokens = (0..).map_while(|rank| tiktoken.decode_bytes(&[rank]).ok());
        for (rank, token) in tokens.enumerate() {
            assert_eq!(rank_of(&token), Some(rank));
        }
        assert_eq!(rank_of(b"no token at all"), None);
    }

    #[test]
    fn ascii_text_counts_as_in_tiktoken() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..12).map(|_| char::from(random.u8(..128))).collect();
            let expected = tiktoken_rs::o200k_base_singleton().count_ordinary(&text);
            assert_eq!(count(&text), expected, "{text:?}");
        }
    }

    #[test]
    fn long_pieces_count_as_in_tiktoken() {
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in ["ab", "etaoinshrdlu", "-=*#{}", " \t", "語言模型の", "😀👍é"] {
            let letters: Vec<_> = alphabet.chars().collect();
            for length in (1..400).step_by(7) {
                let text: String = (0..length)
                    .map(|_| letters[random.usize(..letters.len())])
                    .collect();
                let expected = tiktoken_rs::o200k_base_singleton().count_ordinary(&text);
                assert_eq!(count(&text), expected, "{text}");
            }
        }
    }
}

//! Finding texts that are nearly alike, without comparing every pair.

use rustc_hash::FxHashMap;

/// The Jaccard similarity from which two sets of words are alike.
const ALIKE: f64 = 0.6;

const STOPWORDS: &str = "about above after against all also an and any are as at be been before being below between \
    both but by can do does each either for from further had has have if in into is it its may more most must no nor \
    not of off on once only or other our out over own per same should so some such than that the their them then there \
    these they this those through to too under until up use used using very was we were what when where which while \
    who will with would you your";

/// Splits at what is neither letter nor digit, and at the humps of `camelCase` and `HTTPServer`.
pub fn fragments(text: &str) -> Vec<&str> {
    let mut fragments = Vec::new();
    for word in text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        let mut start = 0;
        let mut previous = ' ';
        for (index, current) in word.char_indices() {
            let before_small = || word[index..].chars().nth(1).is_some_and(char::is_lowercase);
            let hump = previous.is_lowercase()
                || previous.is_numeric()
                || (previous.is_uppercase() && before_small());
            if current.is_uppercase() && hump {
                fragments.push(&word[start..index]);
                start = index;
            }
            previous = current;
        }
        fragments.push(&word[start..]);
    }
    fragments
}

/// Fragments of two or more characters, in lower case.
pub fn terms(text: &str) -> Vec<String> {
    fragments(text)
        .into_iter()
        .filter(|fragment| fragment.chars().nth(1).is_some())
        .map(str::to_lowercase)
        .collect()
}

pub fn content_words(text: &str) -> Vec<String> {
    static STOP: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| STOPWORDS.split(' ').collect());
    terms(text)
        .into_iter()
        .filter(|term| !STOP.contains(term.as_str()))
        .collect()
}

/// Sets of words, indexed by their rarest words: two sets that are alike always share one of those.
pub struct Sets {
    /// Word numbers, the rarest first.
    sets: Vec<Vec<usize>>,
    /// For each word, the searchable sets that have it among their rarest.
    holders: Vec<Vec<usize>>,
}

impl Sets {
    /// Only the first `searchable` sets are ever found.
    pub fn new(mut texts: Vec<Vec<String>>, searchable: usize) -> Self {
        for words in &mut texts {
            words.sort_unstable();
            words.dedup();
        }
        let mut frequency: FxHashMap<&str, usize> = FxHashMap::default();
        for word in texts.iter().flatten() {
            *frequency.entry(word).or_default() += 1;
        }
        let mut by_rarity: Vec<_> = frequency
            .into_iter()
            .map(|(word, count)| (count, word))
            .collect();
        by_rarity.sort_unstable();
        let numbers: FxHashMap<_, _> = by_rarity.iter().map(|(_, word)| *word).zip(0..).collect();
        let mut sets: Vec<Vec<usize>> = texts
            .iter()
            .map(|words| words.iter().map(|word| numbers[word.as_str()]).collect())
            .collect();
        for set in sets.iter_mut() {
            set.sort_unstable();
        }
        let mut holders = vec![Vec::new(); numbers.len()];
        for (index, set) in sets.iter().enumerate().take(searchable) {
            for word in rarest(set).iter() {
                holders[*word].push(index);
            }
        }
        Self { sets, holders }
    }

    /// The other sets that may be like this one, the likeliest first. One may come twice.
    pub fn candidates(&self, index: usize) -> impl Iterator<Item = usize> {
        rarest(&self.sets[index])
            .iter()
            .flat_map(|word| &self.holders[*word])
            .copied()
            .filter(move |other| *other != index)
    }

    /// The similarity of two sets, if they are alike.
    pub fn likeness(&self, one: usize, other: usize) -> Option<f64> {
        let one = &self.sets[one];
        let other = &self.sets[other];
        let mut left = 0;
        let mut right = 0;
        let mut shared = 0;
        // Each word that only one set has lowers the best similarity still within reach.
        let spare = (one.len() + other.len()) as f64 * (1.0 - ALIKE) / (1.0 + ALIKE) + 1.0;
        while left < one.len() && right < other.len() && (left + right - 2 * shared) as f64 <= spare
        {
            let a = one[left];
            let b = other[right];
            shared += usize::from(a == b);
            left += usize::from(a <= b);
            right += usize::from(a >= b);
        }
        let similarity = shared as f64 / (one.len() + other.len() - shared) as f64;
        (similarity >= ALIKE).then_some(similarity)
    }
}

fn rarest(set: &[usize]) -> &[usize] {
    let must_share = (set.len() as f64 * ALIKE).floor() as usize;
    &set[..(set.len() - must_share + 1).min(set.len())]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn splits_names() {
        assert_eq!(
            fragments("HTTPServer get_fileV2Info"),
            ["HTTP", "Server", "get", "file", "V2", "Info"]
        );
        assert_eq!(content_words("Use a file in the Store"), ["file", "store"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn the_index_finds_what_comparing_every_pair_finds(
            sets in prop::collection::vec(prop::collection::btree_set("[a-j]", 0..10), 1..12)
        ) {
            let index = Sets::new(sets.iter().map(|set| set.iter().cloned().collect()).collect(), sets.len());
            for (one, set) in sets.iter().enumerate() {
                let alike = |other: &usize| {
                    let shared = set.intersection(&sets[*other]).count();
                    *other != one && shared > 0 && shared * 5 >= set.union(&sets[*other]).count() * 3
                };
                let found: BTreeSet<_> = index.candidates(one).filter(|other| index.likeness(one, *other).is_some()).collect();
                prop_assert_eq!(found, (0..sets.len()).filter(alike).collect::<BTreeSet<_>>());
            }
        }
    }
}

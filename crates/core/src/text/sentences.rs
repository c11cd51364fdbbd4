//! A text as its sentences.

const ABBREVIATIONS: [&str; 5] = ["e.g.", "i.e.", "vs.", "etc.", "cf."];

/// Each is a slice of the text. A line ends one too, since lists and examples have no full stops.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(split_line)
}

fn split_line(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let (mut start, mut end) = (0, 0);
    for piece in line.split_inclusive([' ', '。']) {
        end += piece.len();
        if ends_a_sentence(piece.trim_end())
            && !(piece.len() < 6 && is_a_list_number(&line[start..end]))
        {
            sentences.push(line[start..end].trim());
            start = end;
        }
    }
    sentences.push(line[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

fn is_a_list_number(text: &str) -> bool {
    text.trim().trim_end_matches('.').parse::<u8>().is_ok()
}

fn ends_a_sentence(word: &str) -> bool {
    word.ends_with(['.', '!', '?', '。']) && !ABBREVIATIONS.contains(&word.trim_start_matches('('))
}

pub fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_may_start_with_a_name_and_hold_an_abbreviation() {
        let text = "Books a seat (e.g. 4A). book_seat holds it!\n\n  1. Pay first\n名前。返す。";
        assert_eq!(
            Vec::from_iter(sentences(text)),
            [
                "Books a seat (e.g. 4A).",
                "book_seat holds it!",
                "1. Pay first",
                "名前。",
                "返す。"
            ]
        );
    }
}

//! Splits a description into parts that can be taken out of it, and takes them out tidily.

use std::ops::Range;

use super::sentences::sentences;

/// Bytes of a text.
pub type Span = Range<usize>;

fn span_of(part: &str, text: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn is_a_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

fn is_a_heading(line: &str) -> bool {
    let line = line.trim().trim_end_matches('*');
    line.ends_with(':') || line.starts_with('#')
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Each sentence or item of a list, also where it is wrapped over several lines. Fenced code has none.
/// `opens_an_item` tells the lines that continue nothing, although they start with a small letter.
pub fn statements(text: &str, opens_an_item: impl Fn(&str) -> bool) -> Vec<Span> {
    let mut statements: Vec<Span> = Vec::new();
    let (mut is_code, mut is_unfinished) = (false, false);
    for line in text.lines() {
        is_code ^= is_a_fence(line);
        if is_code || is_a_fence(line) || line.trim().is_empty() {
            is_unfinished = false;
            continue;
        }
        let mut continues = is_unfinished
            && line
                .trim_start()
                .starts_with(|first: char| first.is_lowercase() || first == '(')
            && !opens_an_item(line);
        for sentence in sentences(line) {
            match statements.last_mut().filter(|_| continues) {
                Some(last) => last.end = span_of(sentence, text).end,
                None => statements.push(span_of(sentence, text)),
            }
            continues = false;
        }
        is_unfinished = !line.trim_end().ends_with(['.', '!', '?', ':', '。']);
    }
    statements
}

/// Each line that opens an item, with the lines that are indented below it.
pub fn items(text: &str, opens_an_item: impl Fn(&str) -> bool) -> Vec<Span> {
    let mut items: Vec<Span> = Vec::new();
    let mut margin = None;
    for line in text.lines() {
        let span = span_of(line.trim(), text);
        let is_nested = margin.is_some_and(|margin| indentation(line) > margin) && !span.is_empty();
        if let Some(item) = items.last_mut().filter(|_| is_nested) {
            item.end = span.end;
        } else {
            margin = opens_an_item(line).then(|| indentation(line));
            items.extend(margin.map(|_| span));
        }
    }
    items
}

/// A paragraph keeps the heading above it, its fenced code, and what is indented below it.
fn paragraphs(text: &str) -> Vec<Span> {
    let mut paragraphs: Vec<Span> = Vec::new();
    let (mut is_code, mut follows_a_gap, mut follows_a_heading) = (false, true, false);
    let mut margin = 0;
    for line in text.lines() {
        if line.trim().is_empty() {
            follows_a_gap = true;
            continue;
        }
        // A docstring's first line has no margin, so nothing counts as indented below it.
        let is_nested = paragraphs.len() > 1 && indentation(line) > margin;
        let continues = !follows_a_gap || is_code || is_nested || follows_a_heading;
        let span = span_of(line.trim(), text);
        match paragraphs.last_mut().filter(|_| continues) {
            Some(last) => last.end = span.end,
            None => {
                paragraphs.push(span);
                margin = indentation(line);
            }
        }
        is_code ^= is_a_fence(line);
        (follows_a_gap, follows_a_heading) = (false, is_a_heading(line));
    }
    paragraphs
}

/// The first sentence, and then each paragraph. A paragraph of one line is given sentence by sentence.
pub fn passages(text: &str) -> Vec<Span> {
    let mut passages = Vec::new();
    for paragraph in paragraphs(text) {
        let part = &text[paragraph.clone()];
        let within = |span: Span| paragraph.start + span.start..paragraph.start + span.end;
        let statements = statements(part, |_| false);
        match &statements[..] {
            [_, _, ..] if !part.contains('\n') => {
                passages.extend(statements.into_iter().map(within))
            }
            [first, ..]
                if passages.is_empty()
                    && first.start == 0
                    && first.end < part.len()
                    && !is_a_heading(&part[first.clone()]) =>
            {
                passages.push(within(first.clone()));
                passages.push(span_of(part[first.end..].trim_start(), text));
            }
            _ => passages.push(paragraph),
        }
    }
    passages
}

/// The text less these spans, which are in order and do not overlap. A line or a heading that
/// is left with nothing goes too.
pub fn without(text: &str, spans: &[Span]) -> String {
    let mut spans = spans.iter().peekable();
    // `None` is a line that is gone.
    let mut lines: Vec<Option<String>> = Vec::new();
    for line in text.split('\n') {
        let Span { start, end } = span_of(line, text);
        let (mut kept, mut from) = (String::new(), start);
        let mut is_cut = false;
        while let Some(span) = spans.peek().filter(|span| span.start <= end) {
            kept += &text[from..span.start.max(from)];
            from = span.end.min(end);
            is_cut = true;
            if span.end > end {
                break;
            }
            if kept.is_empty() || kept.ends_with(' ') {
                from += indentation(&text[from..end]);
            }
            spans.next();
        }
        kept += &text[from..end];
        if is_cut {
            kept.truncate(kept.trim_end().len());
        }
        lines.push(Some(kept).filter(|kept| !is_cut || !kept.trim().is_empty()));
    }
    remove_emptied_headings(&mut lines);
    join_without_spare_gaps(lines)
}

fn remove_emptied_headings(lines: &mut [Option<String>]) {
    let (mut some_are_gone, mut some_are_left) = (false, false);
    for line in lines.iter_mut().rev() {
        match line {
            None => some_are_gone = true,
            Some(text) if text.trim().is_empty() => (some_are_gone, some_are_left) = (false, false),
            Some(text)
                if some_are_gone
                    && !some_are_left
                    && is_a_heading(text)
                    && sentences(text).count() == 1 =>
            {
                *line = None
            }
            Some(_) => some_are_left = true,
        }
    }
}

fn join_without_spare_gaps(lines: Vec<Option<String>>) -> String {
    let mut kept: Vec<String> = Vec::new();
    let mut follows_a_cut = false;
    for line in lines {
        let Some(line) = line else {
            follows_a_cut = true;
            continue;
        };
        let is_a_gap = line.trim().is_empty();
        if !(is_a_gap && follows_a_cut && kept.last().is_none_or(|last| last.trim().is_empty())) {
            kept.push(line);
        }
        follows_a_cut &= is_a_gap;
    }
    let text = kept.join("\n");
    if follows_a_cut {
        text.trim_end().to_owned()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, spans: Vec<Span>) -> Vec<&str> {
        spans.into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn a_passage_keeps_its_heading_its_code_and_its_nested_lines() {
        let text = "Finds notes\nby their words. Fast.\nReally.\n\nArgs:\n  a: One.\n\n  b: Two.\n\n## Example\n\n```\nfind()\n\nfind(1)\n```\n\nIt is free. It is slow.";
        assert_eq!(
            texts(text, passages(text)),
            [
                "Finds notes\nby their words.",
                "Fast.\nReally.",
                "Args:\n  a: One.\n\n  b: Two.",
                "## Example\n\n```\nfind()\n\nfind(1)\n```",
                "It is free.",
                "It is slow."
            ]
        );
    }

    #[test]
    fn what_is_taken_out_leaves_no_hole() {
        let text = "Finds. Twice over. Fast.\n\nNotes:\n- Twice over.\n\nTwice\nover.\n\nLast. Twice over.";
        let mut spans = statements(text, |_| false);
        spans.retain(|span| text[span.clone()].contains("Twice"));
        assert_eq!(without(text, &spans), "Finds. Fast.\n\nLast.");
    }
}

//! Cutting a stream of bytes into messages, wherever its reads happen to end.

mod events;
mod lines;
mod messages;

pub use events::{Events, StreamEvent};
pub use lines::Lines;
pub use messages::{Overheard, messages_in};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pieces<'a>(bytes: &'a [u8], cuts: &[prop::sample::Index]) -> Vec<&'a [u8]> {
        let mut ends: Vec<_> = cuts
            .iter()
            .map(|cut| cut.index(bytes.len() + 1))
            .chain([0, bytes.len()])
            .collect();
        ends.sort_unstable();
        ends.windows(2)
            .map(|pair| &bytes[pair[0]..pair[1]])
            .collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn any_split_gives_the_same_lines(
            lines in prop::collection::vec("[a{} é語🚀]{0,8}", 0..8),
            end in "\r?\n",
            cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
        ) {
            let text: String = lines.iter().map(|line| format!("\u{feff}{line}{end}")).collect();
            let mut framer = Lines::default();
            let read: Vec<_> = pieces(text.as_bytes(), &cuts).into_iter().flat_map(|piece| framer.push(piece).unwrap()).collect();
            prop_assert_eq!(read, lines);
        }

        #[test]
        fn any_split_gives_the_same_events(
            messages in prop::collection::vec(prop::collection::vec("[a:é🚀][a: é🚀]{0,6}", 1..3), 0..6),
            end in "\r\n|\n|\r",
            cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..12),
        ) {
            let event = |lines: &Vec<String>| lines.iter().map(|line| format!("data: {line}{end}")).collect::<String>() + ": ping" + &end + &end;
            let text = format!("\u{feff}data:{end}{end}{}", messages.iter().map(event).collect::<String>());
            let mut framer = Events::default();
            let read = pieces(text.as_bytes(), &cuts).into_iter().flat_map(|piece| framer.push(piece).unwrap());
            let expected: Vec<_> = messages.iter().map(|lines| lines.join("\n")).collect();
            prop_assert_eq!(read.map(|event| event.data).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn fields_of_an_event_stream() {
        let mut framer = Events::default();
        let events = framer
            .push(b"event: endpoint\nid: 7\nretry: 20\ndata:/a\n\nx\ndata:  b\n\ndata: {\ndata: }")
            .unwrap();
        let read: Vec<_> = events
            .iter()
            .map(|event| (event.kind.as_str(), event.data.as_str()))
            .collect();
        assert_eq!(read, [("endpoint", "/a"), ("message", " b")]);
        assert_eq!(
            (framer.last_id.as_deref(), framer.retry_ms),
            (Some("7"), Some(20))
        );
        assert_eq!(framer.unfinished(), "{\n}");
    }
}

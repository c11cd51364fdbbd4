//! What must hold for any input to the parsers that we wrote. `scripts/fuzz.sh` searches for a
//! breach.

use crate::analysis::{lint, savings};
use crate::base::framing::{Events, Lines};
use crate::base::json::Json;
use crate::base::secrets::Secrets;
use crate::clients::Basis;
use crate::formats::limits::StoredLimits;
use crate::gate::Limits;
use crate::list::count::Tokenizer;
use crate::settings::{ServerSettings, config};

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 4] = [
    ("json", json),
    ("framing", framing),
    ("saved", saved),
    ("config", settings),
];

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static CHOSEN: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::var("TARGET").unwrap());
    TARGETS.iter().find(|(name, _)| *name == *CHOSEN).unwrap().1(bytes);
});

fn json(bytes: &[u8]) {
    let Ok(value) = Json::parse(&String::from_utf8_lossy(bytes)) else {
        return;
    };
    for text in [value.canonical(), value.indented(1)] {
        assert_eq!(
            Json::parse(&text).map(|again| again.canonical()).ok(),
            Some(value.canonical())
        );
    }
}

/// The first byte is the size of each read.
fn framing(bytes: &[u8]) {
    let Some((size, stream)) = bytes.split_first() else {
        return;
    };
    let read = |size: usize| {
        let mut lines = Lines::default();
        let mut events = Events::default();
        let framed: (Vec<_>, Vec<_>) = stream
            .chunks(size)
            .map(|piece| (lines.push(piece), events.push(piece)))
            .unzip();
        let framed = (
            framed.0.into_iter().flatten().flatten().collect::<Vec<_>>(),
            framed.1.into_iter().flatten().flatten().collect::<Vec<_>>(),
        );
        (framed, lines.finish(), events.unfinished(), events.last_id)
    };
    assert_eq!(read(usize::from(*size) + 1), read(usize::MAX));
}

/// Two lists, with a zero byte between them.
fn saved(bytes: &[u8]) {
    let lists: Vec<_> = String::from_utf8_lossy(bytes)
        .splitn(2, '\0')
        .filter_map(|text| crate::list::saved::read(text).ok())
        .collect();
    for list in lists.iter().map(|list| &list.counted.capture) {
        lint::check("server", list);
        savings::suggest(list.tools(), Tokenizer::O200k, |_| true);
        crate::analysis::hygiene::of_capture(list);
        for slim in list.tools().iter().map(savings::slim) {
            assert_eq!(savings::slim(&slim), slim);
        }
    }
    if let [old, new] = &lists[..] {
        let comparison = crate::diff::compare(
            &old.counted,
            &new.counted,
            Basis::Wire.for_server("s"),
            &Secrets::default(),
        );
        assert_eq!(
            comparison
                .causes
                .iter()
                .map(|cause| cause.delta)
                .sum::<i64>(),
            comparison.delta
        );
    }
}

fn settings(bytes: &[u8]) {
    if let Ok(config) = config::read(&String::from_utf8_lossy(bytes)) {
        let limits = ServerSettings::from(&config.top).limits;
        let stored = serde_json::json!(StoredLimits::from(limits.clone()));
        assert_eq!(
            serde_json::from_value::<StoredLimits>(stored)
                .ok()
                .map(Limits::from),
            Some(limits)
        );
    }
}

#[test]
fn damaged_examples_breach_nothing() {
    let lists = [
        include_str!("../examples/weather/baseline.json"),
        include_str!("../examples/weather/tools.json"),
    ];
    let examples = [
        lists[0],
        "\x03id: 1\r\ndata: {}\r\n\r\n",
        &lists.join("\0"),
        include_str!("../tests/fixtures/v1/config.yml"),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for ((_, target), example) in TARGETS.into_iter().zip(examples) {
        for _ in 0..200 {
            let mut bytes = example.as_bytes().to_vec();
            bytes[random.usize(..example.len())] = random.u8(..);
            target(&bytes);
        }
    }
}

//! What must hold for any input to the parsers that we wrote. `scripts/fuzz.sh` searches for a
//! breach.

mod schemas;

use mcp_cost_core::clients::Basis;
use mcp_cost_core::formats::limits::StoredLimits;
use mcp_cost_core::formats::profile::{Options, Profile};
use mcp_cost_core::formats::report::{Report, RunDetails, ServerReport};
use mcp_cost_core::framing::{Events, Lines};
use mcp_cost_core::gate::{Baseline, Limits, Review, RunKind};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::Capture;
use mcp_cost_core::list::observation::{Facts, Observation};
use mcp_cost_core::list::saved;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::render::markdown;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tasks::TaskFile;
use mcp_cost_core::tokens::{Counted, Tokenizer};
use mcp_cost_core::{render, report};

use crate::profile::overview::Overview;
use crate::profile::{detail_wording, overview_wording};
use crate::settings::{ServerSettings, config};

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 5] = [
    ("json", json),
    ("framing", framing),
    ("saved", saved),
    ("config", settings),
    ("schemas", schema_pairs),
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
    // The value is tried as a tool, and as a tool's two schemas.
    let tool = Json::object([
        ("name", "t".into()),
        ("inputSchema", value.clone()),
        ("outputSchema", value.clone()),
    ]);
    if let Ok(capture) = Capture::new(vec![value.clone(), tool], None) {
        let list = Observation {
            counted: Counted::new(capture),
            facts: Facts::default(),
        };
        profile_and_check(&list, &example(), &strict_limits());
    }
    for text in [value.canonical(), value.indented(1)] {
        assert_eq!(
            Json::parse(&text).map(|again| again.canonical()).ok(),
            Some(value.canonical())
        );
    }
}

/// Runs what `profile` and `check` run, up to their Markdown and JSON.
fn profile_and_check(list: &Observation, baseline: &Observation, limits: &Limits) {
    let secrets = Secrets::default();
    let options = Options {
        name: "s",
        tokenizer: Tokenizer::O200k,
        clients: &limits.clients,
        ignore: &limits.ignore,
        tasks: None,
        context: 1000,
        prices: &Prices::default(),
        provider_counts: &[],
        remote: false,
    };
    let profile = Profile::build(list, &options, &secrets);
    markdown::render(&detail_wording::document(&profile));
    markdown::render(&overview_wording::document(&Overview::new(
        "s",
        list,
        &ServerSettings::from(&Default::default()),
        None,
        &secrets,
    )));

    let baseline = Baseline::given(baseline.clone(), "baseline".to_owned());
    let requests = list.counted.capture.tools().iter().map(
        |tool| serde_json::json!({"query": tool.text("description"), "tool": tool.text("name")}),
    );
    let tasks = TaskFile::new(&requests.collect()).ok();
    let mut review = Review::new("s", list, Some(&baseline), limits, &secrets)
        .with_tasks(tasks.as_ref(), &secrets);
    review.judge(RunKind::Proposal);
    let run = RunDetails {
        name: "s",
        basis: limits.basis,
        report_only: false,
        how_to_accept: "",
        provider_counts: &[],
        changed_settings: &[],
        secrets: &secrets,
    };
    let report = Report::new(vec![ServerReport::judged(&review, &run)]);
    assert!(
        markdown::within(&report::document(&report, 10), markdown::COMMENT_BYTES).len()
            <= markdown::COMMENT_BYTES
    );
    assert!(Report::read(&render::json(&report)).is_ok());
}

fn example() -> Observation {
    saved::read(
        r#"[{"name":"t","inputSchema":{"type":"object","properties":{"a":{"type":"integer"}}}}]"#,
    )
    .expect("the example is a list")
}

/// With these, every check of the gate has something to say.
fn strict_limits() -> Limits {
    let config = "{max-tokens: 1, max-tool-tokens: 1, fail-on-breaking: true, fail-on-client: true, fail-on-lint: info, min-grade: A}";
    ServerSettings::from(&config::read(config).expect("the config is valid").top).limits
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
    let whole = read(usize::MAX);
    assert_eq!(read(usize::from(*size) + 1), whole);
    let ((_, events), ..) = whole;
    if let Some(list) = events
        .iter()
        .find_map(|event| saved::read(&event.data).ok())
    {
        profile_and_check(&list, &list, &strict_limits());
    }
}

/// Two lists, with a zero byte between them.
fn saved(bytes: &[u8]) {
    let lists: Vec<_> = String::from_utf8_lossy(bytes)
        .splitn(2, '\0')
        .filter_map(|text| saved::read(text).ok())
        .collect();
    for list in &lists {
        for slim in list
            .counted
            .capture
            .tools()
            .iter()
            .map(|tool| cuts::slim(tool, &Default::default()))
        {
            assert_eq!(cuts::slim(&slim, &Default::default()), slim);
        }
    }
    if let (Some(old), Some(new)) = (lists.first(), lists.last()) {
        profile_and_check(new, old, &strict_limits());
        let comparison = mcp_cost_core::diff::compare(
            &old.counted,
            &new.counted,
            Basis::Wire.for_server("s"),
            &Secrets::default(),
            &|_| false,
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

/// What `diff` does, for two lists of up to 1 MB that the bytes are a recipe for.
fn schema_pairs(bytes: &[u8]) {
    let most_bytes = if cfg!(fuzzing) { 1_000_000 } else { 3000 };
    let [Ok(old), Ok(new)] =
        [false, true].map(|is_new| saved::read(&schemas::list(bytes, is_new, most_bytes)))
    else {
        return;
    };
    let baseline = Baseline::given(old, "baseline".to_owned());
    let limits = strict_limits();
    let review = Review::new("s", &new, Some(&baseline), &limits, &Secrets::default());
    let report = Report::new(vec![ServerReport::compared(&review)]);
    markdown::render(&report::document(&report, 10));
}

fn settings(bytes: &[u8]) {
    if let Ok(config) = config::read(&String::from_utf8_lossy(bytes)) {
        let limits = ServerSettings::from(&config.top).limits;
        profile_and_check(&example(), &example(), &limits);
        let stored = serde_json::json!(StoredLimits::from(&limits));
        assert_eq!(
            serde_json::from_value::<StoredLimits>(stored)
                .ok()
                .as_ref()
                .map(Limits::from),
            Some(limits)
        );
    }
}

#[test]
fn damaged_examples_breach_nothing() {
    let lists = [
        include_str!("../../examples/weather/baseline.json"),
        include_str!("../../examples/weather/tools.json"),
    ];
    let examples = [
        lists[0],
        "\x03id: 1\r\ndata: {}\r\n\r\n",
        &lists.join("\0"),
        include_str!("../../tests/fixtures/v1/config.yml"),
        "\0A recipe may be any bytes at all, such as these.",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for ((_, target), example) in TARGETS.into_iter().zip(examples) {
        for _ in 0..60 {
            let mut bytes = example.as_bytes().to_vec();
            bytes[random.usize(..example.len())] = random.u8(..);
            target(&bytes);
        }
    }
}

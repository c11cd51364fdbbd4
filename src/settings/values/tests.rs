use super::*;
use crate::settings::raw_value::Value;

#[test]
fn counts_as_people_type_them() {
    for text in ["5000", "5,000", "5_000", "5 000", "5k", "5K", " 5.0k "] {
        assert_eq!(count(text), Ok(5000), "{text}");
    }
    assert_eq!(count("1.1k"), Ok(1100));
    for text in [
        "5.000",
        "5,00",
        "-5",
        "5e3",
        "",
        "k",
        "1.0005k",
        "five",
        "99999999999999999999",
    ] {
        assert!(count(text).is_err(), "{text}");
    }
}

#[test]
fn percentages_and_times() {
    for text in ["5", "5%", "5.0 %"] {
        assert_eq!(Percent::from_text(text), Ok(Percent(Some(5.0))));
    }
    assert_eq!(Percent::from_text("Off"), Ok(Percent(None)));
    for text in ["2,5", "NaN", "-1", "inf"] {
        assert!(Percent::from_text(text).is_err(), "{text}");
    }
    assert_eq!(
        ["90", "999", "1000ms", "2m", "500ms"]
            .map(|text| <Time>::from_text(text).unwrap().0.as_millis()),
        [90_000, 999_000, 1000, 120_000, 500]
    );
    for text in ["0", "1000", "soon", "9999years"] {
        assert!(<Time>::from_text(text).is_err(), "{text}");
    }
    assert!(Time::<true>::from_text("0s").unwrap().0.is_zero());
}

#[test]
fn a_command_that_is_no_valid_line_is_written_as_a_list() {
    let written = |words: &[&str]| {
        serde_json::json!(CommandLine(
            words.iter().map(|&word| word.to_owned()).collect()
        ))
    };
    assert_eq!(written(&["node", "a b"]), "node 'a b'");
    assert_eq!(written(&["serve", ";"]), serde_json::json!(["serve", ";"]));
}

#[test]
fn a_refusal_shows_no_secret() {
    for refusal in [
        Headers::from_text("Bearer hunter2").unwrap_err(),
        Variables::from_text("hunter2").unwrap_err(),
        WebUrl::from_text("hunter2@host").unwrap_err(),
        CommandLine::from_text("KEY=hunter2 node").unwrap_err(),
    ] {
        assert!(!refusal.to_string().contains("hunter2"), "{refusal}");
    }
}

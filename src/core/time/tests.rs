use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;

use super::*;

fn reading(text: &str) -> Result<Reading, TimeError> {
    Reading::at(text, "2026-03-09T23:30:00Z".parse().unwrap())
}

fn read(text: &str) -> Result<Typed, TimeError> {
    Ok(reading(text)?.time)
}

#[rstest]
#[case("2026-12-18T15:07:11+01:00", "2026-12-18T14:07:11Z", "1s")]
#[case("2026-12-18t14:07:11.5z", "2026-12-18T14:07:11.5Z", "0s")]
#[case("2026-12-18 14:07", "2026-12-18T14:07:00Z", "1m")]
#[case(" 2026-12-18  14:07 UTC\r\n", "2026-12-18T14:07:00Z", "1m")]
#[case("2026-12-18 9:00", "2026-12-18T09:00:00Z", "1m")]
#[case("2026-12-18 15:00 +0100", "2026-12-18T14:00:00Z", "1m")]
#[case("2026-12-18 09:00-05", "2026-12-18T14:00:00Z", "1m")]
#[case("2026-12-18T15:00[Europe/Berlin]", "2026-12-18T14:00:00Z", "1m")]
#[case("2026-07-18 15:00 europe/berlin", "2026-07-18T13:00:00Z", "1m")]
#[case("2026-10-25T02:30+01:00[Europe/Berlin]", "2026-10-25T01:30:00Z", "1m")]
#[case("2026-12-18", "2026-12-18T00:00:00Z", "24h")]
#[case("2026-3-2", "2026-03-02T00:00:00Z", "24h")]
#[case::a_short_day("2026-03-29 Europe/Berlin", "2026-03-28T23:00:00Z", "23h")]
#[case::helm_history("Fri Dec 18 14:07:11 2026", "2026-12-18T14:07:11Z", "1s")]
#[case::helm_history_pads("Tue Dec  8 14:07:11 2026", "2026-12-08T14:07:11Z", "1s")]
#[case::helm_list("2026-12-18 15:07:11.25 +0100 CET", "2026-12-18T14:07:11.25Z", "0s")]
#[case::date("Fri Dec 18 14:07:11 UTC 2026", "2026-12-18T14:07:11Z", "1s")]
#[case::kubectl("Fri, 18 Dec 2026 15:07:11 +0100", "2026-12-18T14:07:11Z", "1s")]
#[case("20261218T140711Z", "2026-12-18T14:07:11Z", "0s")]
#[case("2026-12-18T15[Europe/Berlin]", "2026-12-18T14:00:00Z", "0s")]
#[case("Now", "2026-03-09T23:30:00Z", "0s")]
#[case("today", "2026-03-09T00:00:00Z", "24h")]
#[case("today +0100", "2026-03-09T23:00:00Z", "24h")]
#[case("Yesterday 9:15", "2026-03-08T09:15:00Z", "1m")]
#[case::a_page("2026-12-29 03:00 GMT+1", "2026-12-29T02:00:00Z", "1m")]
#[case::a_page("2026-12-29 02:00 UTC (03:00 GMT+1)", "2026-12-29T02:00:00Z", "1m")]
#[case::a_page("(2026-12-28 22:30 GMT-3:30)", "2026-12-29T02:00:00Z", "1m")]
#[case("2026-12-29 03:00 UTC+01:00", "2026-12-29T02:00:00Z", "1m")]
#[case("2026/12/29", "2026-12-29T00:00:00Z", "24h")]
#[case("December 29, 2025, 2:00:07 PM", "2025-12-29T14:00:07Z", "1s")]
#[case("2026-12-18 12:05am", "2026-12-18T00:05:00Z", "1m")]
#[case("yesterday at 12 pm", "2026-03-08T12:00:00Z", "1m")]
#[case("2026-12-18 9:00 America/New_York", "2026-12-18T14:00:00Z", "1m")]
#[case("a week ago", "2026-03-02T23:30:00Z", "0s")]
#[case("An hour ago", "2026-03-09T22:30:00Z", "0s")]
#[case("90m", "2026-03-09T22:00:00Z", "0s")]
#[case("7D", "2026-03-02T23:30:00Z", "0s")]
#[case("2 hours ago", "2026-03-09T21:30:00Z", "0s")]
#[case("PT1H30M", "2026-03-09T22:00:00Z", "0s")]
#[case("1y", "2025-03-09T23:30:00Z", "0s")]
fn reads_and_writes(#[case] text: &str, #[case] start: Timestamp, #[case] span: SignedDuration) {
    let Reading { time, is_completed } = reading(text).unwrap();
    assert_eq!((time, is_completed), (Typed { start, span }, false));
    assert_eq!(read(&time.to_string()).unwrap(), time);
}

#[rstest]
#[case("14:00", "2026-03-09T14:00:00Z")]
#[case("2:00 PM", "2026-03-09T14:00:00Z")]
#[case("23:30", "2026-03-09T23:30:00Z")]
#[case("23:45:10", "2026-03-08T23:45:10Z")]
#[case::past_midnight_there("0:15 GMT+1", "2026-03-09T23:15:00Z")]
#[case::past_midnight_there("14:00 Europe/Berlin", "2026-03-09T13:00:00Z")]
#[case("Dec 29", "2025-12-29T00:00:00Z")]
#[case("3 mar 00:00 GMT+14", "2026-03-02T10:00:00Z")]
#[case::tomorrow("March 10", "2026-03-10T00:00:00Z")]
fn completes_a_missing_day_or_year_and_says_so(#[case] text: &str, #[case] start: Timestamp) {
    let Reading { time, is_completed } = reading(text).unwrap();
    assert_eq!((time.start, is_completed), (start, true));
}

#[rstest]
#[case("03/02/2026", "expected a time")]
#[case("2026-02-30", "expected a time")]
#[case("2026-12-18 25:00", "expected a time")]
#[case("12/29", "expected a time")]
#[case("1400", "expected a time")]
#[case("14:00 PM", "expected a time")]
#[case("0:30 am", "expected a time")]
#[case("Dec 2025", "expected a time")]
#[case("Dec 29 25", "expected a time")]
#[case("Feb 29", "expected a time")]
#[case("5 decades", "expected a time")]
#[case("last week", "expected a time")]
#[case("", "expected a time")]
#[case("2026-12-18 15:00 (CET)", "unknown time zone")]
#[case("15:00 GMT+130", "unknown time zone")]
#[case("2026-12-18 15:00 CST", "unknown time zone")]
#[case("2026-12-18 15:00 UTC +1", "unknown time zone")]
#[case("2026-12-18T15:00[Europe/Atlantis]", "unknown time zone")]
#[case("2026-10-25 02:30 Europe/Berlin", "clocks changed")]
#[case("3M", "months")]
fn refuses(#[case] text: &str, #[case] expected: &str) {
    let error = read(text).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[rstest]
#[case("2026-12-18", "2026-12-18T23:59:59.999999999Z")]
#[case("2026-12-18 14:07", "2026-12-18T14:07:59.999999999Z")]
#[case("now", "2026-03-09T23:30:00Z")]
fn ends_with_what_was_typed(#[case] text: &str, #[case] end: Timestamp) {
    assert_eq!(read(text).unwrap().end(), end);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn fuzzed_text_is_refused_or_else_survives_being_sent(
        text in r"(2026-12-18|9999-12-30|0000-1-1|today|7|Dec 31|Dec 31 9999|)([T ](9:00|23:59:60|٣:٠٠|٣))?( ?(Z|pm|GMT|\+25|-0130|d|é|\[|\[UTC\]|\[span=-?PT9999999999H\])){0,2}"
    ) {
        if let Ok(time) = read(&text) {
            prop_assert!(time.start() <= time.end());
            prop_assert_eq!(read(&time.to_string()).ok(), Some(time));
        }
    }
}

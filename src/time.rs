//! Times as people type them.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

/// RFC 3339; a date, or a date and time, in UTC; or an age such as `90m` or `7d`.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    parse_at(text.trim(), Timestamp::now()).ok_or_else(|| {
        "expected a time such as 2026-03-02T14:07:00Z, a date such as 2026-03-02 (in UTC), or an age such as 90m or 7d".into()
    })
}

fn parse_at(text: &str, now: Timestamp) -> Option<Timestamp> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || {
        let age = text.parse::<Span>().ok()?.abs();
        Some(now.to_zoned(TimeZone::UTC).checked_sub(age).ok()?.timestamp())
    };
    text.parse().ok().or_else(in_utc).or_else(ago)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("2026-03-02T15:07:00+01:00", Some("2026-03-02T14:07:00Z"))]
    #[case("2026-03-02 14:07", Some("2026-03-02T14:07:00Z"))]
    #[case("2026-03-02", Some("2026-03-02T00:00:00Z"))]
    #[case("90m", Some("2026-03-09T22:30:00Z"))]
    #[case("7d", Some("2026-03-03T00:00:00Z"))]
    #[case("1y", Some("2025-03-10T00:00:00Z"))]
    #[case("03/02/2026", None)]
    #[case("14:00", None)]
    fn reads(#[case] text: &str, #[case] expected: Option<&str>) {
        let now = "2026-03-10T00:00:00Z".parse().unwrap();
        assert_eq!(parse_at(text, now).map(|time| time.to_string()).as_deref(), expected);
    }
}

//! Times as people type them, and as Helm, kubectl and this program print them.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, ToSpan};
use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize};

/// A time and how much it takes in: `2026-12-18` names a day, and `2026-12-18 14:07` a minute.
///
/// It is written as RFC 3339 with a suffix of RFC 9557, as in `2026-12-18T00:00:00Z[span=PT24H]`.
/// A daemon that does not know the suffix reads the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Typed {
    start: Timestamp,
    /// Zero for an instant.
    span: SignedDuration,
}

#[derive(Debug, thiserror::Error)]
pub enum TimeError {
    #[error(
        "expected a time such as 2026-03-02T14:07:00Z, '2026-03-02 14:07' (in UTC) or '2026-03-02 15:07 +0100', a date such as 2026-03-02 or yesterday, or an age such as 90m or 7d"
    )]
    Unreadable,
    #[error(
        "unknown time zone: write UTC, an offset such as +0100, or a name such as Europe/Berlin"
    )]
    UnknownZone,
    #[error(
        "the clocks changed then, so that time came twice or never: add an offset such as +0100"
    )]
    ClocksChanged,
    #[error("M could mean either: write m for minutes, or mo for months")]
    MinutesOrMonths,
}

impl From<jiff::Error> for TimeError {
    fn from(_: jiff::Error) -> Self {
        Self::Unreadable
    }
}

/// The instant at which a typed time starts.
pub fn parse(text: &str) -> Result<Timestamp, TimeError> {
    text.parse().map(Typed::start)
}

/// [`parse`], for `#[serde(default, deserialize_with)]`.
pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Typed::start))
}

/// [`optional`] for the end of a period, which includes all that it names.
pub fn optional_end<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Typed::end))
}

impl Typed {
    pub fn start(self) -> Timestamp {
        self.start
    }

    /// The last instant of the day, minute or second that was typed.
    pub fn end(self) -> Timestamp {
        let rest = (self.span - SignedDuration::from_nanos(1)).max(SignedDuration::ZERO);
        self.start.checked_add(rest).unwrap_or(Timestamp::MAX)
    }

    fn parse_at(text: &str, now: Timestamp) -> Result<Self, TimeError> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.eq_ignore_ascii_case("now") {
            return Ok(now.into());
        }
        if let Some((start, span)) = text.strip_suffix(']').and_then(|t| t.split_once("[span=")) {
            let span = span.parse::<SignedDuration>()?.max(SignedDuration::ZERO);
            return Ok(Self { start: start.parse()?, span });
        }
        match Calendar::read(&text, now)? {
            Some(calendar) => calendar.resolve(),
            None => ago(&text, now).map(Self::from),
        }
    }
}

/// What a clock and a calendar showed somewhere.
struct Calendar {
    date: Date,
    /// With the length of its last unit.
    time: Option<(Time, SignedDuration)>,
    zone: TimeZone,
}

impl Calendar {
    /// `None` if the text names no date.
    fn read(text: &str, now: Timestamp) -> Result<Option<Self>, TimeError> {
        static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let time = r"(?<time>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)";
            [
                format!(r"(?<date>\d{{4}}-\d\d?-\d\d?|today|yesterday)(?:[T ]{time})? ?(?<zone>\D.*)?"),
                // `helm history`, and `date` with its zone.
                format!(r"[a-z]{{3}} (?<date>[a-z]{{3}} \d\d?) {time}(?: (?<zone>\S+))? (?<year>\d{{4}})"),
                // `kubectl describe`.
                format!(r"[a-z]{{3}}, (?<date>\d\d? [a-z]{{3}}) (?<year>\d{{4}}) {time} (?<zone>\S+)"),
            ]
            .map(|shape| Regex::new(&format!("(?i)^{shape}$")).expect("the shapes are tested"))
        });
        let parts = SHAPES.iter().find_map(|shape| shape.captures(text));
        let part = |name| parts.as_ref()?.name(name).map(|part| part.as_str());
        let zone = part("zone").map_or(Ok(TimeZone::UTC), read_zone);
        let (date, zone) = match (part("date"), zone, Pieces::parse(text)) {
            (Some(date), Ok(zone), _) => (date.to_ascii_lowercase(), zone),
            (_, _, Ok(pieces)) => return Self::from_iso_8601(&pieces).map(Some),
            (Some(_), Err(error), _) if part("time").is_some() => return Err(error),
            _ => return Ok(None),
        };
        let today = zone.to_datetime(now).date();
        let date = match (date.as_str(), part("year")) {
            ("today", _) => today,
            ("yesterday", _) => today.yesterday()?,
            (date, None) => Date::strptime("%Y-%m-%d", date)?,
            (day, Some(year)) => {
                let date = format!("{day} {year}");
                Date::strptime("%b %d %Y", &date).or_else(|_| Date::strptime("%d %b %Y", &date))?
            }
        };
        Ok(Some(Self { date, time: part("time").map(read_time).transpose()?, zone }))
    }

    /// The rarer forms of the standard, such as `20261218T140711Z`.
    fn from_iso_8601(pieces: &Pieces) -> Result<Self, TimeError> {
        let zone = match pieces.to_numeric_offset() {
            Some(offset) => offset.to_time_zone(),
            None => {
                pieces.to_time_zone().map_err(|_| TimeError::UnknownZone)?.unwrap_or(TimeZone::UTC)
            }
        };
        let time = pieces.time().map(|time| (time, SignedDuration::ZERO));
        Ok(Self { date: pieces.date(), time, zone })
    }

    fn resolve(self) -> Result<Typed, TimeError> {
        let Some((time, span)) = self.time else {
            // A day on which the clocks change is not 24 hours long.
            let start = self.date.to_zoned(self.zone)?;
            let next = start.checked_add(1.day())?.start_of_day()?;
            return Ok(Typed { start: start.timestamp(), span: start.duration_until(&next) });
        };
        let start = self.zone.to_ambiguous_timestamp(self.date.to_datetime(time));
        if start.is_ambiguous() {
            return Err(TimeError::ClocksChanged);
        }
        Ok(Typed { start: start.unambiguous()?, span })
    }
}

fn read_time(text: &str) -> Result<(Time, SignedDuration), TimeError> {
    let padding = if text.find(':') == Some(1) { "0" } else { "" };
    let padded = format!("{padding}{text}");
    let span = match padded.len() {
        5 => SignedDuration::from_mins(1),
        8 => SignedDuration::from_secs(1),
        _ => SignedDuration::ZERO,
    };
    Ok((padded.parse()?, span))
}

/// An offset decides, whatever name follows it, as in `+0100 CET` from `helm list`. An abbreviation
/// alone is refused, since several zones share most of them.
fn read_zone(text: &str) -> Result<TimeZone, TimeError> {
    let name = text.trim_start_matches('[').split([' ', '[', ']']).next().unwrap_or_default();
    let is_alone = !text.contains(' ');
    let zone = if name.starts_with(['+', '-']) {
        let parser = jiff::fmt::temporal::DateTimeParser::new();
        parser.parse_time_zone(name).ok()
    } else if ["Z", "UTC", "GMT"].iter().any(|utc| name.eq_ignore_ascii_case(utc)) && is_alone {
        Some(TimeZone::UTC)
    } else if (name.contains('/') || text.starts_with('[')) && is_alone {
        TimeZone::get(name).ok()
    } else {
        None
    };
    zone.ok_or(TimeError::UnknownZone)
}

/// The time that lies so far ahead: `90m`, `4h`.
pub fn ahead(text: &str) -> Result<Timestamp, TimeError> {
    let span =
        Some(length(text.trim())?).filter(|it| it.is_positive()).ok_or(TimeError::Unreadable)?;
    Ok(Timestamp::now().to_zoned(TimeZone::UTC).checked_add(span)?.timestamp())
}

fn ago(text: &str, now: Timestamp) -> Result<Timestamp, TimeError> {
    Ok(now.to_zoned(TimeZone::UTC).checked_sub(length(text)?.abs())?.timestamp())
}

fn length(text: &str) -> Result<Span, TimeError> {
    // As a span, `14:07:11` would be fourteen hours ago, but it is a time of day without its date.
    if text.contains(':') {
        return Err(TimeError::Unreadable);
    }
    let number = text.trim_end_matches(" ago").strip_suffix('M');
    if number.is_some_and(|number| number.trim().parse::<f64>().is_ok()) {
        return Err(TimeError::MinutesOrMonths);
    }
    Ok(text.to_ascii_lowercase().parse()?)
}

impl From<Timestamp> for Typed {
    fn from(start: Timestamp) -> Self {
        Self { start, span: SignedDuration::ZERO }
    }
}

impl FromStr for Typed {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        Self::parse_at(text, Timestamp::now())
    }
}

impl TryFrom<String> for Typed {
    type Error = TimeError;

    fn try_from(text: String) -> Result<Self, TimeError> {
        text.parse()
    }
}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.span.is_zero() {
            true => write!(f, "{:.9}", self.start),
            false => write!(f, "{}[span={}]", self.start, self.span),
        }
    }
}

impl From<Typed> for String {
    fn from(time: Typed) -> Self {
        time.to_string()
    }
}

#[cfg(test)]
mod tests;

//! Times as people type them, and as Helm, kubectl and this program print them.
//!
//! The crates that read English dates guess: they take `03/02/2026` and `CST` one way or the other,
//! `Dec 29` as the next one, and the `a` of `a week ago` as a time zone. So the shapes are ours, and
//! jiff does the rest.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, ToSpan, Zoned};
use regex::{Regex, regex};
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// How far a machine's clock may be ahead before its dates are called wrong.
const CLOCK_ALLOWANCE: SignedDuration = SignedDuration::from_mins(5);
/// A date without a year may lie so far ahead, as the end of a period or the day in another zone.
const DAYS_AHEAD: i64 = 31;

/// A time and how much it takes in: `2026-12-18` names a day, and `2026-12-18 14:07` a minute.
///
/// It is written as RFC 3339 with a suffix of RFC 9557, as in `2026-12-18T00:00:00Z[span=PT24H]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Typed {
    start: Timestamp,
    /// Zero for an instant.
    span: SignedDuration,
}

/// What a text was taken to mean.
pub struct Reading {
    pub time: Typed,
    /// The text named no day or no year, so its writer should be told which was taken.
    pub is_completed: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum TimeError {
    #[error(
        "expected a time such as 14:07 or '2026-03-02 14:07' (in UTC) or '2026-03-02 15:07 GMT+1', a date such as 2026-03-02, 'Mar 2' or yesterday, or an age such as 90m or 7d"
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

pub fn read(text: &str) -> Result<Reading, TimeError> {
    Reading::at(text, Timestamp::now())
}

pub fn is_in_future(time: Timestamp) -> bool {
    time.duration_since(Timestamp::now()) > CLOCK_ALLOWANCE
}

/// To the minute, in UTC, which the caller must say.
pub fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

/// To the second, in a form that [`parse`] reads.
pub fn in_utc(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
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
}

impl Reading {
    fn at(text: &str, now: Timestamp) -> Result<Self, TimeError> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        // As a page puts the local time beside UTC.
        let text = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(&text);
        let whole = |time| Self { time, is_completed: false };
        if text.eq_ignore_ascii_case("now") {
            return Ok(whole(now.into()));
        }
        if let Some((start, span)) = text.strip_suffix(']').and_then(|t| t.split_once("[span=")) {
            let span = span.parse::<SignedDuration>()?.max(SignedDuration::ZERO);
            return Ok(whole(Typed { start: start.parse()?, span }));
        }
        Ok(match Calendar::read(text, now)? {
            Some(calendar) => {
                Self { is_completed: calendar.is_completed, time: calendar.resolve()? }
            }
            None => whole(ago(text, now)?.into()),
        })
    }
}

/// What a clock and a calendar showed somewhere.
struct Calendar {
    date: Date,
    /// With the length of its last unit.
    time: Option<(Time, SignedDuration)>,
    zone: TimeZone,
    is_completed: bool,
}

impl Calendar {
    /// `None` if the text names neither a date nor a time of day.
    fn read(text: &str, now: Timestamp) -> Result<Option<Self>, TimeError> {
        static SHAPES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            let weekday = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*";
            let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
            let day = format!(r"(?<day>{month} \d\d?|\d\d? {month})");
            let date = r"(?<date>\d{4}[-/.]\d\d?[-/.]\d\d?|today|yesterday)";
            let clock = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?";
            let time = format!(r"(?<time>(?:{clock}|\d\d?) ?[ap]m\b|{clock})");
            [
                // `helm history`, and `date` with its zone.
                format!(r"{weekday} {day} {time}(?: (?<zone>\S+))? (?<year>\d{{4}})"),
                format!(
                    r"(?:{date}|(?:{weekday},? )?{day}(?:,? (?<year>\d{{4}}))?)?(?:(?:^|T|,? (?:at )?){time})? ?(?<zone>\D.*)?"
                ),
            ]
            .map(|shape| Regex::new(&format!("(?i)^{shape}$")).expect("the shapes are tested"))
        });
        let parts = SHAPES.iter().find_map(|shape| shape.captures(text));
        let part = |name| parts.as_ref()?.name(name).map(|part| part.as_str());
        let is_named = part("date").or(part("day")).or(part("time")).is_some();
        let zone = part("zone").map_or(Ok(TimeZone::UTC), read_zone);
        let zone = match (zone, Pieces::parse(text)) {
            (Ok(zone), _) if is_named => zone,
            (_, Ok(pieces)) => return Self::from_iso_8601(&pieces).map(Some),
            (Err(error), _) if part("time").is_some() => return Err(error),
            _ => return Ok(None),
        };
        let (time, now) = (part("time").map(read_time).transpose()?, now.to_zoned(zone.clone()));
        let date = match (part("date").map(str::to_ascii_lowercase).as_deref(), part("day")) {
            (Some("today"), _) => now.date(),
            (Some("yesterday"), _) => now.date().yesterday()?,
            (Some(date), _) => Date::strptime("%Y-%m-%d", date.replace(['/', '.'], "-"))?,
            (None, Some(day)) => read_day(day, part("year"), &now)?,
            // A time of day alone is the last that there was.
            (None, None) if time.is_some_and(|(time, _)| time <= now.time()) => now.date(),
            (None, None) => now.date().yesterday()?,
        };
        let is_completed = part("date").or(part("year")).is_none();
        Ok(Some(Self { date, time, zone, is_completed }))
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
        Ok(Self { date: pieces.date(), time, zone, is_completed: false })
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

/// `Dec 29` or `29 December`. Without a `year`, it is the latest that is not far ahead.
fn read_day(day: &str, year: Option<&str>, now: &Zoned) -> Result<Date, TimeError> {
    let in_year = |year: i16| {
        let formats = ["%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"];
        formats.iter().find_map(|format| Date::strptime(format, format!("{day} {year:04}")).ok())
    };
    let latest = now.date().checked_add(DAYS_AHEAD.days())?;
    let date = match year {
        Some(year) => year.parse().ok().and_then(in_year),
        None => {
            [0, 1].iter().filter_map(|ago| in_year(latest.year() - ago)).find(|it| *it <= latest)
        }
    };
    date.ok_or(TimeError::Unreadable)
}

fn read_time(text: &str) -> Result<(Time, SignedDuration), TimeError> {
    let clock = text.trim_end_matches(char::is_alphabetic).trim_end();
    let (hour, rest) = clock.split_once(':').unwrap_or((clock, "00"));
    let hour = match text[clock.len()..].trim() {
        "" => hour.to_owned(),
        half => Time::strptime("%I %p", format!("{hour} {half}"))?.hour().to_string(),
    };
    let span = match rest.len() {
        2 => SignedDuration::from_mins(1),
        5 => SignedDuration::from_secs(1),
        _ => SignedDuration::ZERO,
    };
    Ok((format!("{hour:0>2}:{rest}").parse()?, span))
}

/// An offset decides, whatever name follows it, as in `+0100 CET` from `helm list`. An abbreviation
/// alone is refused, since several zones share most of them. `GMT+1` is ahead of UTC, as browsers
/// write it.
fn read_zone(text: &str) -> Result<TimeZone, TimeError> {
    let offset = regex!(r"(?i)^(?:GMT|UTC)?([+-])(\d\d?)(?::?(\d\d))?(?:[ \[].*)?$");
    // The web pages put the local time in brackets after UTC.
    let utc = regex!(r"(?i)^(?:Z|GMT|UTC(?: \(\d.*)?)$");
    let zone = if let Some(parts) = offset.captures(text) {
        // `+130` could be an hour and a half, or thirteen.
        let minutes = parts.get(3).map_or("00", |minutes| minutes.as_str());
        let is_clear = parts[2].len() == 2 || parts.get(3).is_none() || text.contains(':');
        let offset = format!("{}{:0>2}:{minutes}", &parts[1], &parts[2]);
        jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(offset).ok().filter(|_| is_clear)
    } else if utc.is_match(text) {
        Some(TimeZone::UTC)
    } else if text.contains('/') || text.starts_with('[') {
        TimeZone::get(text.trim_matches(['[', ']'])).ok()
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
    // jiff would take `1:30:00` for a length, but people mean a time of day.
    if text.contains(':') {
        return Err(TimeError::Unreadable);
    }
    let number = text.trim_end_matches(" ago").strip_suffix('M');
    if number.is_some_and(|number| number.trim().parse::<f64>().is_ok()) {
        return Err(TimeError::MinutesOrMonths);
    }
    let text = text.to_ascii_lowercase();
    Ok(match text.split_once(' ') {
        Some(("a" | "an", unit)) => format!("1 {unit}").parse()?,
        _ => text.parse()?,
    })
}

impl From<Timestamp> for Typed {
    fn from(start: Timestamp) -> Self {
        Self { start, span: SignedDuration::ZERO }
    }
}

impl FromStr for Typed {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        Ok(read(text)?.time)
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

#[cfg(test)]
mod tests;

//! A supplied key that the chart does not read. Helm accepts any key, so a misspelled one silently
//! does nothing.
//!
//! A wrong accusation costs more than a miss. So where templates that are not on record could read
//! a key, it takes a second sign: a known key that it resembles, or a manifest that lacks its
//! value.

mod dependencies;
mod level;
mod library;
mod rendered;
mod search;
mod spelling;
mod stray;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::{Case, Detail, Report, Severity, remarks};
use crate::values::Path;

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let now = case.now;
    if now.record.supplied.is_empty() {
        return None;
    }
    let mut found = search::run(now);
    if found.is_empty() {
        return None;
    }
    found.sort_by_key(|unread| unread.meant.is_none());
    let faults: BTreeSet<_> = found.iter().map(|unread| unread.fault).collect();

    let mut advice = "Correct each key's spelling or nesting, or remove it.".to_owned();
    let would_schema_help = faults.iter().any(|fault| *fault != Fault::Offered);
    if would_schema_help && now.record.chart.schema.is_empty() {
        advice += " The chart has no values.schema.json: with one that sets additionalProperties to false, Helm refuses such keys.";
    }
    let detail = Detail {
        summary: format!(
            "Revision {} supplies values that the chart does not read.",
            now.record.revision
        ),
        reasons: faults.iter().map(|fault| fault.reason().into()).collect(),
        advice,
        keys: remarks::keys(case, found.into_iter().map(Unread::into_remark)),
        ..Detail::default()
    };
    Some(Report { severity: Severity::Warning, detail })
}

struct Unread {
    path: Path,
    fault: Fault,
    meant: Option<Path>,
}

impl Unread {
    fn into_remark(self) -> (Path, String) {
        let verdict = self.fault.verdict();
        (
            self.path,
            self.meant
                .map_or_else(|| verdict.into(), |meant| format!("{verdict} Did you mean {meant}?")),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    /// The chart does not know the key, and all templates that could read it were seen.
    Unread,
    /// The chart does not know the key, but some templates are not on record.
    ProbablyUnread,
    /// The defaults have the key, and yet no template reads it.
    Offered,
    /// It belongs further up, and stands in a map that is rendered whole.
    Strayed,
}

impl Fault {
    fn verdict(self) -> &'static str {
        match self {
            Self::Unread => "No template reads this key.",
            Self::ProbablyUnread => "Probably no template reads this key.",
            Self::Offered => "The chart's defaults have this key, but no template reads it.",
            Self::Strayed => {
                "This key is probably indented too far, and is only copied with the map around it."
            }
        }
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Unread => {
                "Neither the stored templates, the defaults nor a schema know these keys, and Helm ignores them without a word."
            }
            Self::ProbablyUnread => {
                "Helm stores no templates of subcharts or libraries, so some keys were judged by the defaults and the manifest."
            }
            Self::Offered => {
                "A key among the chart's defaults does nothing unless a template reads it."
            }
            Self::Strayed => {
                "A map that is rendered whole takes any key, but the chart looks for these elsewhere."
            }
        }
    }
}

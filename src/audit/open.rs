//! Following a finding until the release no longer suffers from it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Finding, Key, Kind, Outcome, Report, Revision};
use crate::release::{Digest, digest_of};
use crate::values::{Path, Value, same_or_absent};

/// A controller may retry a failing upgrade for ever. After this many, a further attempt is not news.
const MOST_ATTEMPTS: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct OpenFinding {
    pub id: String,
    kind: Kind,
    is_lasting: bool,
    chart: Digest,
    keys: Vec<Outstanding>,
}

/// A key that is not yet put right.
#[derive(Serialize, Deserialize)]
pub struct Outstanding {
    pub path: Path,
    pub outcome: Option<Outcome>,
    before: Digest,
    after: Digest,
    entries_before: usize,
    was_supplied: bool,
    had_default: bool,
}

impl OpenFinding {
    pub(super) fn new(finding: &Finding, is_lasting: bool, now: &Revision) -> Self {
        let outstanding = |key: &Key| Outstanding {
            path: key.path.clone(),
            outcome: key.outcome,
            before: digest_of(&key.before),
            after: digest_of(&now.computed(&key.path)),
            entries_before: key.before.as_array().map_or(0, Vec::len),
            was_supplied: now.supplied(&key.path).is_some(),
            had_default: now.default(&key.path).is_some(),
        };
        let keys = finding.detail.counted().map(outstanding).collect();
        Self { id: finding.id.clone(), kind: finding.kind, is_lasting, chart: now.chart(), keys }
    }

    pub(super) fn is_lasting(&self) -> bool {
        self.is_lasting
    }

    /// Worst first.
    pub fn outstanding(&self) -> &[Outstanding] {
        &self.keys
    }

    /// Drops the keys that `now` puts right, given its lasting `conditions`, and says whether that resolves the finding.
    pub(super) fn settle(&mut self, now: &Revision, conditions: &[(Kind, Report)]) -> bool {
        if self.is_lasting {
            let Some((_, report)) = conditions.iter().find(|(kind, _)| *kind == self.kind) else { return true };
            if self.keys.is_empty() {
                return false;
            }
            let reported: HashSet<_> = report.detail.keys.iter().map(|key| &key.path).collect();
            self.keys.retain(|key| reported.contains(&key.path));
        } else if self.kind == Kind::ValuesLost {
            let is_deliberate = std::cell::LazyCell::new(|| !now.supplies_the_defaults_file());
            self.keys.retain(|key| !key.is_restored(now, || *is_deliberate));
        } else {
            self.keys.retain(|key| now.chart() == self.chart && digest_of(&now.computed(&key.path)) == key.after);
        }
        self.keys.is_empty()
    }
}

impl Outstanding {
    /// Whether the value is back, was set anew, or no longer means anything to the chart.
    fn is_restored(&self, now: &Revision, is_deliberate: impl Fn() -> bool) -> bool {
        let (supplied, computed) = (now.supplied(&self.path), now.computed(&self.path));
        let digest = digest_of(&computed);
        let is_set_anew = if self.outcome == Some(Outcome::Shrunk) {
            digest != self.after
                && computed.and_then(Value::as_array).is_some_and(|list| list.len() >= self.entries_before)
        } else {
            let overrides = || !same_or_absent(computed, now.default(&self.path)) && digest != self.after;
            supplied.is_some() && (overrides() || (!self.was_supplied && is_deliberate()))
        };
        digest == self.before || is_set_anew || (self.had_default && now.default(&self.path).is_none())
    }
}

/// Takes from `report` what an open finding already covers, and says whether anything is left.
pub(super) fn is_news(open: &[OpenFinding], kind: Kind, is_lasting: bool, report: &mut Report) -> bool {
    let alike: Vec<_> = open.iter().filter(|open| (open.kind, open.is_lasting) == (kind, is_lasting)).collect();
    let keys = &mut report.detail.keys;
    if !is_lasting {
        let paths = || keys.iter().filter(|key| key.counts()).map(|key| &key.path);
        return alike.iter().filter(|open| open.keys.iter().map(|key| &key.path).eq(paths())).count() < MOST_ATTEMPTS;
    }
    let covered: HashSet<_> = alike.iter().flat_map(|open| &open.keys).map(|key| &key.path).collect();
    keys.retain(|key| !covered.contains(&key.path));
    alike.is_empty() || !keys.is_empty()
}

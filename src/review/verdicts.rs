//! Squaring the findings of a review with those on record.
//!
//! More history may change any verdict, so that the order of arrival does not matter. But a
//! revision that was first judged by other rules is *settled*: its findings keep their ids and
//! first severity, and none of them starts to page. So is one that was judged before retention
//! removed some of its past. While the rules stay the same, what a settled finding says stands as
//! it is, and only whether it is over can change.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use super::Recorded;
use super::replay::Restored;
use crate::audit::{Detail, Finding, Kind, NotRead, OpenFinding, Outcome, Severity, Verdict};
use crate::seal::Masker;
use crate::text::enumerate;
use crate::timeline::RevisionPk;
use crate::values::Path;

const JUDGED_EARLIER: &str =
    "Today's rules or policy would page for this, but it was judged before they applied.";

/// A finding as the last review left it.
#[derive(Clone)]
pub struct Earlier {
    pub id: String,
    pub baseline_id: Option<String>,
    pub kind: Kind,
    pub severity: Severity,
    /// Whether a label or the policy acknowledged it.
    pub is_declared: bool,
    /// Whether a later revision put it right.
    pub is_repaired: bool,
    pub is_resolved: bool,
    /// The release's generation when its revision was first judged.
    pub generation: i64,
    pub detail: Detail,
}

/// A finding, masked, with the revision that it is about.
pub struct Written {
    pub revision: RevisionPk,
    pub finding: Finding,
    /// The severity that it was first given stands, whatever this one is.
    pub is_settled: bool,
}

/// Whether a finding is over, and if not, what is left of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub resolved_at: Option<Timestamp>,
    pub resolved_revision: Option<u32>,
    /// Whether it ended by later deployments keeping the change.
    pub is_kept: bool,
    pub outstanding: Vec<Path>,
    /// How many of those fell back to a default.
    pub defaulted: usize,
    pub not_read: Vec<NotRead>,
}

/// A finding that is new and still open, for the log.
pub struct NewFinding {
    pub id: String,
    pub revision: u32,
    pub kind: Kind,
    pub severity: Severity,
    pub text: String,
    pub pages: bool,
}

/// What only the end of a review shows, by the findings' ids.
#[derive(Default)]
pub struct Settlement {
    pub standings: BTreeMap<String, Standing>,
    /// Those that stay on record with another severity or text.
    pub amended: Vec<(String, Severity, Detail)>,
    /// Those that came of a history with pieces missing.
    pub retracted: Vec<String>,
    pub news: Vec<NewFinding>,
}

pub struct Verdicts {
    generation: i64,
    has_same_rules: bool,
    /// Findings on record that this review has not made again yet.
    unconfirmed: HashMap<String, Earlier>,
    /// Settled findings that it has made again, and that stay as they are on record.
    upheld: HashMap<String, Earlier>,
    /// Settled findings that paged and were resolved. Stricter rules may find them open.
    were_over: HashMap<String, Detail>,
    /// Findings that a restore has brought back, whatever ended them before.
    reopened: HashSet<String>,
    settlement: Settlement,
}

impl Verdicts {
    pub fn new(earlier: Vec<Earlier>, generation: i64, has_same_rules: bool) -> Self {
        Self {
            generation,
            has_same_rules,
            unconfirmed: earlier.into_iter().map(|earlier| (earlier.id.clone(), earlier)).collect(),
            upheld: HashMap::new(),
            were_over: HashMap::new(),
            reopened: HashSet::new(),
            settlement: Settlement::default(),
        }
    }

    /// Returns the findings that are to be written.
    pub fn add(&mut self, recorded: &Recorded, verdict: Verdict, masker: &Masker) -> Vec<Written> {
        let Verdict { revision, findings, resolved, kept } = verdict;
        let facts = &recorded.facts;
        let is_install = facts.first_deployed == facts.deployed_at;
        for id in resolved {
            let standing = Standing {
                resolved_revision: Some(facts.number).filter(|_| !is_install),
                is_kept: kept.contains(&id),
                ..Standing::resolved(facts.deployed_at)
            };
            self.settlement.standings.insert(id, standing);
        }

        let is_settled = recorded.generation.is_some_and(|first| first < self.generation);
        let mut written = Vec::new();
        for finding in findings {
            let earlier = self.unconfirmed.remove(&finding.id);
            // Retention leaves gaps, across which many edits would read as one loss.
            let baseline = finding.baseline.as_ref().map(|(_, id)| id);
            let is_of_other_history = revision.entry.follows_gap
                && earlier.as_ref().is_none_or(|earlier| earlier.baseline_id.as_ref() != baseline);
            if is_settled && (self.has_same_rules || is_of_other_history) {
                self.upheld.extend(earlier.map(|earlier| (finding.id, earlier)));
                continue;
            }
            let mut finding = finding.masked(masker);
            if is_settled {
                self.keep_from_paging(&mut finding, earlier.as_ref());
            }
            if earlier.is_none() {
                self.settlement.news.push(NewFinding::of(&finding, facts.number));
            }
            written.push(Written { revision: facts.pk, finding, is_settled });
        }
        written
    }

    /// Old history neither starts to page, nor raises a ticket.
    fn keep_from_paging(&mut self, finding: &mut Finding, earlier: Option<&Earlier>) {
        finding.detail.nearly_paged &= earlier.is_some_and(|earlier| earlier.detail.nearly_paged);
        let paged = earlier.filter(|it| it.severity == Severity::Critical && !it.is_declared);
        match paged {
            _ if !finding.pages() => {}
            None => {
                finding.severity = Severity::Warning;
                finding.detail.reasons.push(JUDGED_EARLIER.into());
            }
            Some(earlier) if earlier.is_resolved => {
                self.were_over.insert(finding.id.clone(), finding.detail.clone());
            }
            Some(_) => {}
        }
    }

    pub fn restore(&mut self, Restored { at, ended, reopened }: Restored) {
        for id in ended {
            // It may have gone forward again, to beyond the revision that repaired the finding.
            let standing = self.settlement.standings.entry(id).or_default();
            standing.resolved_at = Some(at);
        }
        self.reopened.extend(reopened);
    }

    /// `open` are the findings that the auditor holds open at the end.
    pub fn settle(
        mut self,
        open: &[OpenFinding],
        uninstalled_at: Option<Timestamp>,
        masker: &Masker,
        now: Timestamp,
    ) -> Settlement {
        let Settlement { standings, amended, retracted, news } = &mut self.settlement;
        for finding in open {
            let standing = uninstalled_at.map_or_else(|| Standing::of(finding), Standing::resolved);
            standings.insert(finding.id.clone(), standing);
        }
        // The revision that repaired one may be gone.
        let stays_repaired = |id: &String| {
            self.upheld.get(id).is_some_and(|it| it.is_repaired) && !self.reopened.contains(id)
        };
        standings.retain(|id, _| !stays_repaired(id));
        let is_open = |id: &String| standings.get(id).is_some_and(|it| it.resolved_at.is_none());
        news.retain(|finding| is_open(&finding.id));

        for (id, mut detail) in self.were_over {
            if is_open(&id) && !self.reopened.contains(&id) {
                detail.reasons.push(JUDGED_EARLIER.into());
                amended.push((id, Severity::Warning, detail));
            }
        }
        let mut kept: Vec<_> = self.upheld.into_values().collect();
        for (id, mut earlier) in self.unconfirmed {
            if earlier.generation >= self.generation {
                retracted.push(id);
                continue;
            }
            // Today's rules do not make it, so it is closed.
            if !earlier.is_resolved {
                earlier.severity = Severity::Info;
                standings.insert(id, Standing::resolved(now));
            }
            kept.push(earlier);
        }
        for Earlier { id, kind, severity, mut detail, .. } in kept {
            detail.mask(kind, masker);
            amended.push((id, severity, detail));
        }
        self.settlement
    }
}

impl Standing {
    fn of(open: &OpenFinding) -> Self {
        let keys = open.outstanding();
        Self {
            outstanding: keys.iter().map(|key| key.path.clone()).collect(),
            defaulted: keys.iter().filter(|key| key.outcome == Some(Outcome::Default)).count(),
            not_read: open.not_read(),
            ..Self::default()
        }
    }

    fn resolved(at: Timestamp) -> Self {
        Self { resolved_at: Some(at), ..Self::default() }
    }
}

impl NewFinding {
    fn of(finding: &Finding, revision: u32) -> Self {
        let Finding { id, kind, severity, detail, .. } = finding;
        let keys = enumerate(detail.counted().map(|key| &key.path), 3);
        let text = match keys.is_empty() {
            true => detail.summary.clone(),
            false => format!("{} Keys: {keys}.", detail.summary),
        };
        let pages = finding.pages();
        Self { id: id.clone(), revision, kind: *kind, severity: *severity, text, pages }
    }
}

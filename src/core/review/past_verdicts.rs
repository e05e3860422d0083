//! Which verdicts on record stand when a review passes their revisions again.
//!
//! All do, but for one case. A revision that arrives late changes what the later ones should have
//! been held against, so those are judged afresh, provided that the rules and the policy are still
//! the same. The order of arrival then does not matter. Under other rules, or once one of them has
//! been acknowledged, they keep their findings and gain new ones only if their baseline has changed.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::Recorded;
use crate::audit::{Finding, RecordedVerdict, Severity};
use crate::timeline::{Facts, News, Placement, RevisionPk};

/// How a revision was judged.
#[derive(Clone)]
pub struct PastVerdict {
    /// The digest of the rules and the policy, which formats 1 and 2 did not keep.
    pub rules: Option<String>,
    pub baseline: Option<RevisionPk>,
    pub findings: Vec<Finding>,
}

/// How a finding on record came to its end.
#[derive(Clone)]
pub struct PastEnding {
    pub finding: String,
    /// The revision that the finding is about.
    pub revision: RevisionPk,
    pub severity: Severity,
    pub resolved_at: Timestamp,
    pub resolved_revision: Option<u32>,
}

pub struct PastVerdicts {
    /// The findings that each revision is on record as ending.
    ended: HashMap<RevisionPk, Vec<String>>,
    /// Whether a revision so far is new, or is known better than when it was judged.
    has_news: bool,
    acknowledged: HashSet<String>,
}

impl PastVerdicts {
    pub fn new(
        revisions: &HashMap<RevisionPk, Recorded>,
        endings: Vec<PastEnding>,
        acknowledged: HashSet<String>,
    ) -> Self {
        let name = |it: &Facts| (it.deployed_at, Some(it.number).filter(|_| !it.is_install()));
        let by_name: HashMap<_, _> =
            revisions.iter().map(|(pk, recorded)| (name(&recorded.facts), *pk)).collect();
        let mut ended = HashMap::<_, Vec<_>>::new();
        for ending in endings {
            // Retention may have removed the repair, and format 2 closed some as `info`.
            let is_over = ending.resolved_revision.is_some() || ending.severity == Severity::Info;
            let by = by_name.get(&(ending.resolved_at, ending.resolved_revision)).copied();
            if let Some(by) = by.or(is_over.then_some(ending.revision)) {
                ended.entry(by).or_default().push(ending.finding);
            }
        }
        Self { ended, has_news: false, acknowledged }
    }

    /// What stands for the next revision, given the digest of today's `rules`.
    pub fn next(
        &mut self,
        recorded: &Recorded,
        placement: &Placement,
        rules: &str,
    ) -> RecordedVerdict {
        let has_moved = recorded.facts.position != Some(placement.node.position);
        let is_altered = recorded.facts.news == Some(News::Substance);
        self.has_news |=
            recorded.verdict.is_none() || is_altered || (has_moved && placement.has_returned);
        let Some(past) = &recorded.verdict else { return RecordedVerdict::default() };
        let is_acknowledged_by_a_person =
            |it: &Finding| it.acknowledgement.is_none() && self.acknowledged.contains(&it.id);
        let may_change = past.rules.as_deref() == Some(rules)
            && !past.findings.iter().any(is_acknowledged_by_a_person);
        // A revision that was restored from before the horizon keeps its earlier findings.
        if self.has_news && may_change && !placement.has_returned {
            return RecordedVerdict::default();
        }
        RecordedVerdict {
            findings: past.findings.clone(),
            ended: self.ended.remove(&recorded.facts.pk).unwrap_or_default(),
            is_final: !self.has_news || past.baseline == placement.baseline,
        }
    }
}

//! Squaring the findings of a pass with those on record.
//!
//! More history may change any verdict, so that the order of arrival does not matter. But a
//! revision that was first judged by other rules is *settled*: its findings keep their ids and
//! first severity, and none of them starts to page. So is one that was judged before retention
//! removed some of its past. While the rules stay the same, what a settled finding says stands as
//! it is, and only whether it is over can change.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::audit::{Finding, Kind, OpenFinding, Severity, Verdict};
use crate::recorder::Health;
use crate::seal::Masker;
use crate::store::{Earlier, Facts, Result, Standing, UnderReview, Written};
use crate::text::{enumerate, printable};

const JUDGED_EARLIER: &str =
    "Today's rules or policy would page for this, but it was judged before they applied.";

pub struct Verdicts<'a> {
    store: &'a UnderReview<'a>,
    /// Findings on record that this pass has not made again yet.
    unconfirmed: HashMap<String, Earlier>,
    /// Settled findings that this pass has made again, and that stay as they are on record.
    upheld: HashMap<String, Earlier>,
    /// Settled findings that paged and were resolved. Stricter rules may find them open.
    were_over: HashSet<String>,
    has_same_rules: bool,
    written: Vec<Written>,
    standings: Vec<Standing>,
    /// The findings that are new, and still open.
    news: Vec<News>,
}

/// A new finding, for the log.
pub struct News {
    id: String,
    cluster: String,
    namespace: String,
    release: String,
    revision: u32,
    kind: Kind,
    severity: Severity,
    text: String,
    pages: bool,
}

impl<'a> Verdicts<'a> {
    pub fn new(store: &'a UnderReview<'a>, rules: &str, earlier: Vec<Earlier>) -> Self {
        let unconfirmed =
            earlier.into_iter().map(|earlier| (earlier.id.clone(), earlier)).collect();
        let (upheld, has_same_rules) =
            (HashMap::new(), store.release.rules.as_deref() == Some(rules));
        Self {
            store,
            unconfirmed,
            upheld,
            were_over: HashSet::new(),
            has_same_rules,
            written: Vec::new(),
            standings: Vec::new(),
            news: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        facts: &Facts,
        Verdict { revision, findings, resolved, kept }: Verdict,
        masker: &Masker,
    ) {
        self.news.retain(|news| !resolved.contains(&news.id));
        let by_revision = Some(facts.number).filter(|_| facts.first_deployed != facts.deployed_at);
        for id in resolved {
            let is_kept = kept.contains(&id);
            self.standings
                .push(Standing::resolved(id, facts.deployed_at, by_revision).kept_if(is_kept));
        }

        let is_settled =
            facts.generation.is_some_and(|generation| generation < self.store.release.generation);
        for mut finding in findings.into_iter().map(|finding| finding.masked(masker)) {
            let earlier = self.unconfirmed.remove(&finding.id);
            // Retention leaves gaps, across which many edits would read as one loss.
            let is_of_other_history = revision.entry.follows_gap
                && earlier.as_ref().is_none_or(|earlier| {
                    earlier.baseline_id.as_ref() != finding.baseline.as_ref().map(|(_, id)| id)
                });
            if is_settled && (self.has_same_rules || is_of_other_history) {
                self.upheld.extend(earlier.map(|earlier| (finding.id, earlier)));
                continue;
            }
            let paged = earlier.as_ref().is_some_and(|earlier| {
                earlier.severity == Severity::Critical && !earlier.is_declared
            });
            if is_settled && finding.pages() && !paged {
                finding.severity = Severity::Warning;
                finding.detail.reasons.push(JUDGED_EARLIER.into());
            }
            if is_settled
                && finding.pages()
                && earlier.as_ref().is_some_and(|earlier| earlier.is_resolved)
            {
                self.were_over.insert(finding.id.clone());
            }
            // Nor does old history raise a ticket.
            finding.detail.nearly_paged &=
                !is_settled || earlier.as_ref().is_some_and(|earlier| earlier.nearly_paged);
            if earlier.is_none() {
                self.news.push(News::new(self.store, facts.number, &finding));
            }
            self.written.push(Written { revision: facts.pk, finding, is_settled });
        }
    }

    pub async fn flush(&mut self) -> Result<()> {
        // The revision that repaired one may be gone.
        self.standings.retain(|standing| {
            !self.upheld.get(&standing.id).is_some_and(|upheld| upheld.is_repaired)
        });
        self.store.put_findings(&std::mem::take(&mut self.written)).await?;
        self.store.put_standings(&std::mem::take(&mut self.standings)).await
    }

    pub async fn finish(
        mut self,
        open: &[OpenFinding],
        uninstalled_at: Option<Timestamp>,
        masker: &Masker<'_>,
    ) -> Result<Vec<News>> {
        self.standings.extend(open.iter().map(|open| match uninstalled_at {
            Some(at) => Standing::resolved(open.id.clone(), at, None),
            None => Standing::open(open),
        }));
        self.flush().await?;
        for reopened in
            open.iter().filter(|open| uninstalled_at.is_none() && self.were_over.contains(&open.id))
        {
            self.store.demote(&reopened.id, JUDGED_EARLIER).await?;
        }
        for (id, earlier) in &self.unconfirmed {
            match earlier.is_settled {
                true => self.store.withdraw(id).await?,
                false => self.store.retract(id).await?,
            }
        }
        for earlier in self
            .unconfirmed
            .values()
            .chain(self.upheld.values())
            .filter(|earlier| earlier.is_settled)
        {
            self.store.mask_again(&earlier.id, |detail| detail.mask(earlier.kind, masker)).await?;
        }
        Ok(if uninstalled_at.is_some() { Vec::new() } else { self.news })
    }
}

impl News {
    fn new(store: &UnderReview, revision: u32, finding: &Finding) -> Self {
        let Finding { id, kind, severity, detail, .. } = finding;
        let keys = enumerate(detail.counted().map(|key| &key.path), 3);
        let text = if keys.is_empty() {
            detail.summary.clone()
        } else {
            format!("{} Keys: {keys}.", detail.summary)
        };
        let (cluster, namespace, release) = (
            store.release.cluster.clone(),
            store.release.namespace.clone(),
            store.release.name.clone(),
        );
        Self {
            id: id.clone(),
            cluster,
            namespace,
            release,
            revision,
            kind: *kind,
            severity: *severity,
            text,
            pages: finding.pages(),
        }
    }

    pub fn announce(&self, health: &Health) {
        let Self { id, revision, kind, severity, .. } = self;
        health.count(|counts| *counts.findings.entry((*kind, *severity)).or_default() += 1);
        let [cluster, namespace, release, text] =
            [&self.cluster, &self.namespace, &self.release, &self.text].map(|text| printable(text));
        macro_rules! log {
            ($level:ident) => {
                tracing::$level!(target: "finding", %id, %cluster, %namespace, %release, revision, %kind, %severity, "{text}")
            };
        }
        if self.pages { log!(warn) } else { log!(info) }
    }
}

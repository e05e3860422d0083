//! What the earlier revisions of a release say about the next one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::chart_use::ChartUse;
use super::versions::names_version;
use super::{
    Acknowledger, Cause, Finding, FindingKey, Harm, Kind, OpenFinding, Revision, Severity,
};
use crate::release::{Digest, digest_of};
use crate::text::enumerate;
use crate::values::Path;

/// These limits keep the cost of judging a revision independent of the history's length.
const REVISIONS_KEPT: usize = 50;
const FORMER_VALUES_KEPT: usize = 8;
const LOSSES_KEPT: usize = 32;
/// A later return to earlier values is judged as any other upgrade.
const REVERTED_WITHIN: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Past {
    recent: VecDeque<Summary>,
    /// How many revisions there were, and how many of them were deployed.
    pub revisions: u32,
    pub deployments: u32,
    /// For each override of the baseline, since when it has had its value.
    ages: BTreeMap<Path, Age>,
    /// The same for those that the baseline lost or changed. A value that a repair brings back is
    /// not new.
    displaced: BTreeMap<Path, Age>,
    /// The paths, overridden now or before, that the baseline's chart no longer reads, with how the
    /// last chart that read them used them.
    ignored: BTreeMap<Path, ChartUse>,
    /// Each value that the label `logbook-intended` has had, with the chart and the values that it
    /// first came with.
    pub intents: BTreeMap<String, Digest>,
    /// The ids of the findings that were acknowledged for good after they were made.
    meant: BTreeSet<String>,
    /// The latest losses that warned or paged, however long ago.
    #[serde(default)]
    losses: VecDeque<EarlierLoss>,
}

#[derive(Clone, Serialize, Deserialize)]
struct EarlierLoss {
    finding: String,
    revision: u32,
    change: Digest,
    harm: Option<Harm>,
    has_label: bool,
}

/// A digest that is equal for two losses that change the same values in the same way. Any two
/// `--set` without the values files would match, so for those it includes what was supplied.
pub fn change_digest(now: &Revision, keys: &[FindingKey], cause: Option<Cause>) -> Digest {
    let change = |key: &FindingKey| {
        let before = (!names_version(&key.path)).then_some(&key.before);
        digest_of(&(&key.path, key.outcome, before, &key.after))
    };
    let changes: BTreeSet<_> = keys.iter().filter(|key| key.counts()).map(change).collect();
    digest_of(&(changes, (cause == Some(Cause::HandSet)).then_some(now.supplied_digest)))
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Age {
    value: Digest,
    /// The revision that set the value, and how many deployments came before that one.
    pub revision: u32,
    pub deployment: u32,
    pub at: Timestamp,
    /// The last deployment in which it replaced an older value. A repair that brings an older value
    /// back does not count.
    pub last_change: u32,
    /// The deployment since which it has held without a break.
    pub held_since: u32,
    /// The values that were supplied at this path before, the latest last.
    pub former: Vec<Digest>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub revision: u32,
    pub was_deployed: bool,
    /// The ids of the findings that it paged with, or whose accident it prolonged.
    pages: Vec<String>,
    repaired: Vec<Repaired>,
    pub actor: Option<String>,
    pub at: Option<Timestamp>,
    pub chart: Digest,
    pub supplied: Digest,
    /// The digest of the record's `chart.values`.
    defaults: Option<Digest>,
    #[serde(default)]
    is_remediation: bool,
    config_hash: Option<Digest>,
    /// The digest of its overrides other than versions, which a pipeline sets anew on each run.
    pub settings: Digest,
    /// The digest of the paths that it overrode, whatever their values.
    pub overridden: Digest,
}

/// A critical loss that has ended.
#[derive(Clone, Serialize, Deserialize)]
pub struct Repaired {
    pub finding: String,
    /// How many revisions came before it began.
    pub since: u32,
}

impl Summary {
    /// Whether `revision` has the very chart and values that this one had.
    pub fn is_repeated_by(&self, revision: &Revision) -> bool {
        (self.chart, self.supplied) == (revision.chart(), revision.supplied_digest)
            && self.defaults.is_none_or(|it| it == revision.record.chart.values_digest())
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.chart, self.supplied, self.defaults) == (other.chart, other.supplied, other.defaults)
    }
}

pub fn settings_digest(revision: &Revision) -> Digest {
    let settings = revision
        .overrides
        .iter()
        .filter(|path| !names_version(path) && !revision.is_guessed_override(path));
    digest_of(&settings.map(|path| (path, revision.computed(path))).collect::<Vec<_>>())
}

impl Past {
    /// The latest first.
    pub fn recent(&self) -> impl Iterator<Item = &Summary> {
        self.recent.iter().rev()
    }

    /// The latest first, which is the baseline.
    pub fn deployed(&self) -> impl Iterator<Item = &Summary> {
        self.recent().filter(|earlier| earlier.was_deployed)
    }

    pub fn is_meant(&self, finding: &str) -> bool {
        self.meant.contains(finding)
    }

    /// Whether the revision paged, and nobody has since said that it was meant.
    pub fn was_accident(&self, revision: &Summary) -> bool {
        revision.pages.iter().any(|finding| !self.is_meant(finding))
    }

    /// The number of a revision that made the very same change on purpose, and with no less harm.
    pub fn meant_before(&self, change: Digest, harm: Harm) -> Option<u32> {
        let is_same =
            |it: &&EarlierLoss| it.change == change && it.harm.is_none_or(|it| it >= harm);
        let mut same = self.losses.iter().filter(is_same);
        same.find(|it| it.has_label || self.is_meant(&it.finding)).map(|it| it.revision)
    }

    /// Whether the team has gone back to the values of two or more edits ago on purpose.
    pub fn has_gone_back(&self) -> bool {
        let sound = self.deployed().filter(|earlier| !self.was_accident(earlier));
        let mut states: Vec<_> = sound.map(|earlier| earlier.supplied).collect();
        states.dedup();
        let distance = |at: usize| states[at + 1..].iter().position(|it| *it == states[at]);
        (0..states.len()).filter_map(distance).any(|edits_undone| edits_undone >= 2)
    }

    /// Whether `now` is an exact return to what ran before the latest change, as after `git revert`.
    pub fn is_reverted_by(&self, now: &Revision) -> bool {
        let Some(running) = self.deployed().next() else { return false };
        let changed =
            self.deployed().take_while(|it| it.is_like(running)).last().unwrap_or(running);
        let Some(before) = self.deployed().find(|it| !it.is_like(running)) else { return false };
        let is_recent = |at| now.record.last_deployed.duration_since(at) <= REVERTED_WITHIN;
        before.is_repeated_by(now)
            && !changed.is_remediation
            && (changed.at.is_some_and(is_recent) || self.accidents_returned_to(now).is_some())
    }

    /// Whether Helm may have copied the label of k3s to `now`. k3s itself deploys a new hash, or
    /// repeats an upgrade that failed.
    pub fn explains_config_hash(&self, now: &Revision) -> bool {
        let has_it = |earlier: &Summary| earlier.config_hash == now.entry.config_hash;
        let is_retried = |latest: &Summary| !latest.was_deployed && latest.is_repeated_by(now);
        now.entry.is_rollback
            || self.deployed().next().is_some_and(has_it)
            || self.recent().next().is_some_and(|latest| has_it(latest) && !is_retried(latest))
    }

    /// If `now` repeats an earlier revision: the ids of the accidents that were open while that one
    /// ran and have been repaired since, and a sentence that says so.
    pub fn accidents_returned_to(&self, now: &Revision) -> Option<(Vec<String>, String)> {
        let (age, original) = self.recent().enumerate().find(|(_, it)| it.is_repeated_by(now))?;
        let repaired = self.recent().take(age).flat_map(|later| &later.repaired);
        let were_open = repaired.filter(|it| it.since + (age as u32) < self.revisions);
        let accidents: Vec<_> =
            were_open.map(|it| it.finding.clone()).filter(|id| !self.is_meant(id)).collect();
        let (revision, findings) = (original.revision, enumerate(&accidents, 3));
        let sentence = format!(
            "This rollback returns to revision {revision}, and so to the loss of finding {findings}."
        );
        (!accidents.is_empty()).then_some((accidents, sentence))
    }

    /// Notes which findings are acknowledged. Retention removes acknowledgements with their
    /// findings, so one that is missing from `acknowledged` is remembered for as long as anything
    /// refers to it.
    pub fn note_meant(&mut self, acknowledged: &HashMap<String, bool>, open: &[OpenFinding]) {
        let repaired = self.recent.iter().flat_map(|it| &it.repaired).map(|it| &it.finding);
        let paged = self.recent.iter().flat_map(|it| &it.pages);
        let losses = self.losses.iter().map(|it| &it.finding);
        let referred_to: HashSet<_> = repaired
            .chain(paged)
            .chain(losses)
            .chain(open.iter().flat_map(OpenFinding::related))
            .collect();
        self.meant.retain(|finding| referred_to.contains(finding));
        for (finding, is_meant) in acknowledged {
            match is_meant {
                true => self.meant.insert(finding.clone()),
                false => self.meant.remove(finding),
            };
        }
    }

    pub fn age(&self, path: &Path) -> Option<&Age> {
        self.ages.get(path)
    }

    /// Whether the baseline gave the override its value. The first deployment sets all of them, and
    /// so changes none.
    pub fn has_just_changed(&self, path: &Path) -> bool {
        self.age(path)
            .is_some_and(|age| age.last_change > 0 && age.last_change + 1 == self.deployments)
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.ignored.contains_key(path)
    }

    pub fn ignored(&self) -> impl Iterator<Item = &Path> {
        self.ignored.keys()
    }

    /// Labels and findings end with their installation. The values' history goes on.
    pub fn begin_installation(&mut self) {
        self.intents.clear();
        self.recent.iter_mut().for_each(|earlier| earlier.repaired.clear());
    }

    /// `findings` are its own, and `open` all that are now open.
    pub fn remember(
        &mut self,
        now: &Revision,
        baseline: Option<&Revision>,
        findings: &[Finding],
        repaired: Vec<Repaired>,
        open: &[OpenFinding],
    ) {
        if now.entry.was_deployed {
            self.remember_loss(now, findings);
        }
        let mut pages: Vec<_> =
            findings.iter().filter(|it| it.pages()).map(|it| it.id.clone()).collect();
        let overridden = digest_of(&now.overrides);
        // Another hand-run upgrade on top of an accident loses nothing more, but is no better.
        let prolonged = self.deployed().next().filter(|baseline| baseline.overridden == overridden);
        let prolongs_accident = prolonged.is_some_and(|baseline| self.was_accident(baseline));
        if pages.is_empty() {
            pages.extend(prolonged.into_iter().flat_map(|baseline| baseline.pages.clone()));
        }
        self.revisions += 1;
        self.recent.push_back(Summary {
            revision: now.record.revision,
            was_deployed: now.entry.was_deployed,
            pages,
            repaired,
            actor: now.entry.actor.clone(),
            at: Some(now.record.last_deployed),
            chart: now.chart(),
            supplied: now.supplied_digest,
            defaults: Some(now.record.chart.values_digest()),
            is_remediation: now.entry.is_remediation,
            config_hash: now.entry.config_hash,
            settings: settings_digest(now),
            overridden,
        });
        self.recent.drain(..self.recent.len().saturating_sub(REVISIONS_KEPT));

        for intent in now.intents() {
            self.intents.entry(intent).or_insert_with(|| now.state());
        }
        if now.entry.was_deployed {
            self.update_ages(now, prolongs_accident);
            self.update_ignored(now, baseline, open);
            self.deployments += 1;
        }
    }

    fn remember_loss(&mut self, now: &Revision, findings: &[Finding]) {
        let is_serious = |it: &&Finding| it.kind.is_loss() && it.severity > Severity::Info;
        self.losses.extend(findings.iter().filter(is_serious).map(|loss| EarlierLoss {
            finding: loss.id.clone(),
            revision: now.record.revision,
            change: match loss.kind {
                Kind::ChartEffect => digest_of(&loss.detail.effects),
                _ => change_digest(now, &loss.detail.keys, loss.detail.cause),
            },
            harm: loss.detail.harm,
            has_label: loss.acknowledgement.as_ref().is_some_and(|it| it.by == Acknowledger::Label),
        }));
        self.losses.drain(..self.losses.len().saturating_sub(LOSSES_KEPT));
    }

    fn update_ages(&mut self, now: &Revision, prolongs_accident: bool) {
        let mut before = std::mem::take(&mut self.ages);
        for path in &now.overrides {
            let value = digest_of(&now.computed(path));
            let has_value = |age: &Age| age.value == value;
            let age = match before.remove_entry(path) {
                Some((_, age)) if has_value(&age) => age,
                previous => {
                    let restored = self.displaced.get(path).filter(|age| has_value(age)).cloned();
                    let displaces_older = |age: &Age| {
                        previous.as_ref().is_some_and(|(_, old)| old.deployment < age.deployment)
                    };
                    let restored =
                        restored.map(|age| match displaces_older(&age) || names_version(path) {
                            true => Age { last_change: self.deployments, ..age },
                            false => age,
                        });
                    let age = restored.unwrap_or_else(|| Age {
                        value,
                        revision: now.record.revision,
                        deployment: self.deployments,
                        last_change: self.deployments,
                        held_since: self.deployments,
                        at: now.record.last_deployed,
                        former: previous.as_ref().map(|(_, age)| age.values()).unwrap_or_default(),
                    });
                    before.extend(previous);
                    Age { held_since: self.deployments, ..age }
                }
            };
            self.ages.insert(path.clone(), age);
        }
        if prolongs_accident {
            before.append(&mut self.displaced);
        }
        self.displaced = before;
    }

    fn update_ignored(
        &mut self,
        now: &Revision,
        baseline: Option<&Revision>,
        open: &[OpenFinding],
    ) {
        if baseline.is_some_and(|baseline| !baseline.has_chart_of(now)) {
            let chart_uses = ChartUse::of(now, &self.ignored.keys().collect::<Vec<_>>());
            let earlier = std::mem::take(&mut self.ignored).into_iter().zip(chart_uses);
            let is_still_ignored = |((path, then), later): &((Path, ChartUse), ChartUse)| match now
                .overrides
                .contains(path)
            {
                true => then.is_lost_in(*later),
                false => then.is_dropped_in(*later),
            };
            self.ignored = earlier.filter(is_still_ignored).map(|(entry, _)| entry).collect();
        }
        let ignored = open
            .iter()
            .flat_map(OpenFinding::ignored)
            .filter(|(path, _)| now.overrides.contains(path));
        self.ignored.extend(ignored.map(|(path, chart_use)| (path.clone(), chart_use)));
    }
}

impl Age {
    /// The former values and this one, as many as are kept.
    fn values(&self) -> Vec<Digest> {
        let kept = &self.former[self.former.len().saturating_sub(FORMER_VALUES_KEPT - 1)..];
        [kept, &[self.value]].concat()
    }
}

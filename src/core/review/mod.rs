//! Deriving a release's values, changes and findings from its records.
//!
//! A [`Plan`] lays out the release's timeline from a [`Checkpoint`] on. A [`Review`] then asks for
//! the records that it needs, a chunk at a time: first for its survey, and then to derive [`Rows`].
//! It ends in a [`Conclusion`]. Nothing here reads a database or a clock, so the same history always gives the
//! same result. A verdict on record is a fact: passing a revision again only masks it anew.

mod leaves;
mod past_verdicts;
mod plan;
mod replay;
mod survey;
#[cfg(test)]
mod tests;
mod verdicts;

use std::mem::take;
use std::sync::Arc;

use jiff::Timestamp;

pub use self::leaves::{Choices, Leaf, LeafRow, Source};
pub use self::past_verdicts::{PastEnding, PastVerdict};
pub use self::plan::{Checkpoint, Plan, PlanInput, Recorded};
pub use self::replay::Parsed;
use self::replay::{Judged, Progress, Replay};
use self::survey::Survey;
pub use self::verdicts::{FindingUpdates, NewFinding, Written};
use crate::audit::{Memory, Preview, RULES_VERSION, Revision};
use crate::mask::{Masker, Secrets};
use crate::policy::ReleasePolicy;
use crate::release::{Container, HELMS_LABELS, Labels, Status};
use crate::seal::Key;
use crate::timeline::{Placement, RevisionPk, SeenStatus, Timeline};

/// How much JSON is parsed and held at once.
const BYTES_PER_CHUNK: usize = 512 << 10;

/// By a generous estimate, for the records that wait between the two passes. Each worker has as much.
const BYTES_KEPT: usize = 8 << 20;

/// What a release is judged and masked by.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub policy: &'a ReleasePolicy<'a>,
    pub key: &'a Key,
    /// Where Helm stores the release.
    pub namespace: &'a str,
}

pub struct Review {
    replay: Replay,
    updates: FindingUpdates,
    at_horizon: Option<Arc<Revision>>,
    survey: Survey,
}

/// What one chunk of records yields, with sensitive values masked.
#[derive(Default)]
pub struct Rows {
    pub revisions: Vec<RevisionRow>,
    pub findings: Vec<Written>,
}

pub struct RevisionRow {
    pub placement: Placement,
    /// By Helm's clock, unless that was plainly wrong.
    pub written_at: Timestamp,
    pub was_deployed: bool,
    pub is_rollback: bool,
    pub overrides: usize,
    pub description: String,
    pub labels: Labels,
    pub containers: Vec<Container>,
    pub leaves: Vec<LeafRow>,
}

pub struct Conclusion {
    pub timeline: Timeline,
    pub updates: FindingUpdates,
    /// Every leaf of the revision at the horizon, if the review began there.
    pub leaves_at_horizon: Vec<LeafRow>,
    pub rules: String,
    pub checkpoint: Checkpoint,
    pub secrets: Secrets,
    pub learned: Learned,
}

/// The sensitive values that a review was the first to recognise.
#[derive(Default)]
pub struct Learned {
    pub spellings: Vec<String>,
    /// Whether a text that earlier rows mask has turned out to be no secret.
    pub has_unmasked: bool,
}

/// Changes whenever the same records might be judged or masked differently.
pub fn digest_of_rules(policy: &ReleasePolicy) -> String {
    let policy = serde_json::to_vec(policy).expect("a policy serializes as JSON");
    format!("{RULES_VERSION}-{}", &blake3::hash(&policy).to_hex()[..16])
}

impl Review {
    /// `secrets` are those that earlier reviews have recognised.
    pub fn new(plan: Plan, secrets: Secrets) -> Self {
        let replay = Replay::new(plan);
        let survey = Survey::new(replay.reads().collect(), secrets, BYTES_KEPT);
        Self { replay, survey, updates: FindingUpdates::default(), at_horizon: None }
    }

    /// The revisions whose records are to be fed next, in this order. None once all have been.
    pub fn wanted(&self) -> Vec<&Recorded> {
        match self.survey.ahead.is_empty() {
            true => self.replay.chunk(self.replay.reads(), BYTES_PER_CHUNK),
            false => self.replay.chunk(self.survey.ahead.iter().copied(), BYTES_PER_CHUNK),
        }
    }

    pub fn feed(&mut self, mut records: Vec<Parsed>, rules: Rules) -> Rows {
        let (Rules { policy, key, namespace }, mut rows) = (rules, Rows::default());
        if !self.survey.ahead.is_empty() {
            self.survey.feed(records, policy);
            if !self.survey.ahead.is_empty() {
                return rows;
            }
            records = take(&mut self.survey.kept);
        }

        let masker = Masker::new(key, namespace, &self.survey.secrets, policy);
        self.replay.advance(records, policy, |progress| match progress {
            Progress::Judged(judged) => {
                rows.revisions.push(revision_row(&judged, &masker));
                let now = judged.verdict.revision.clone();
                let sides = judged.baseline.into_iter().chain([&*now]);
                let masker = masker.about(sides.map(|side| &side.record));
                rows.findings.extend(self.updates.add(judged.recorded, judged.verdict, &masker));
            }
            Progress::Resumed(revision) => self.at_horizon = Some(revision),
            Progress::Restored { at, ended } => self.updates.restore(at, ended),
        });
        rows
    }

    pub fn conclude(mut self, rules: Rules) -> Conclusion {
        // Some steps need no record.
        self.feed(Vec::new(), rules);
        let (timeline, checkpoint, memory) = self.replay.finish();
        let Survey { mut secrets, spellings, .. } = self.survey;
        let learned = Learned { spellings, has_unmasked: secrets.has_unmasked() };
        let masker = Masker::new(rules.key, rules.namespace, &secrets, rules.policy);
        self.updates.finish(memory.open_findings(), timeline.uninstalled_at);
        let leaves_at_horizon = self.at_horizon.map(|it| leaves::rows(&it, None, None, &masker));
        Conclusion {
            timeline,
            updates: self.updates,
            leaves_at_horizon: leaves_at_horizon.unwrap_or_default(),
            rules: digest_of_rules(rules.policy),
            checkpoint,
            secrets,
            learned,
        }
    }
}

/// Goes through a history as far as one revision, for what the auditor then remembers.
pub struct Summarizer(Replay);

impl Summarizer {
    /// `None` unless `last` lies ahead in the plan.
    pub fn new(plan: Plan, last: RevisionPk) -> Option<Self> {
        Replay::new(plan).until(last).map(Self)
    }

    pub fn wanted(&self) -> Vec<&Recorded> {
        self.0.chunk(self.0.reads(), BYTES_PER_CHUNK)
    }

    pub fn feed(&mut self, records: Vec<Parsed>, policy: &ReleasePolicy) {
        self.0.advance(records, policy, |_| {});
    }

    pub fn finish(self) -> Memory {
        self.0.finish().2
    }
}

/// Goes through all that is left of a history at once, to judge a revision that would come next.
pub struct Previewer(Replay);

impl Previewer {
    pub fn new(plan: Plan) -> Self {
        Self(Replay::new(plan))
    }

    /// For when only losses matter and time is short: it does not read the chart's templates.
    pub fn quick(plan: Plan) -> Self {
        Self(Replay::new(plan).without_conditions())
    }

    pub fn wanted(&self) -> Vec<&Recorded> {
        self.0.chunk(self.0.reads(), usize::MAX)
    }

    pub fn preview<'a>(
        mut self,
        records: Vec<Parsed>,
        secrets: Secrets,
        policy: &'a ReleasePolicy<'a>,
    ) -> Preview<'a> {
        let mut survey = Survey::new(self.0.reads().collect(), secrets, usize::MAX);
        survey.feed(records, policy);
        self.0.advance(survey.kept, policy, |_| {});
        self.0.into_preview(survey.secrets, policy)
    }
}

fn revision_row(judged: &Judged, masker: &Masker) -> RevisionRow {
    let Judged { placement, recorded, labels, verdict, previous, baseline } = judged;
    let now = &verdict.revision;
    let baseline = placement.has_known_past.then_some(*baseline);
    let labels = labels.iter().filter(|(name, _)| !HELMS_LABELS.contains(&name.as_str()));
    let masked = |Container { resource, name, image }| Container {
        resource: masker.known(&resource),
        name: masker.known(&name),
        image: masker.known(&image),
    };
    // A patch that fails quotes what it would have replaced.
    let earlier = [*previous, baseline.flatten()].into_iter().flatten();
    let about = masker.about(earlier.map(|it| &it.record).chain([&now.record]));
    RevisionRow {
        labels: labels.map(|(name, value)| (name.clone(), about.label(name, value))).collect(),
        containers: now.record.containers().into_iter().map(masked).collect(),
        placement: placement.clone(),
        written_at: placement.written_at.unwrap_or(recorded.facts.deployed_at),
        was_deployed: now.entry.was_deployed,
        is_rollback: now.entry.is_rollback,
        overrides: now.overrides.len(),
        description: describe(&recorded.facts.statuses, &about),
        leaves: leaves::rows(now, *previous, baseline, masker),
    }
}

/// What Helm said when it had finished with the revision. Superseding or uninstalling it later
/// says nothing about the revision itself.
fn describe(statuses: &[SeenStatus], masker: &Masker) -> String {
    let relevance = |seen: &&SeenStatus| match seen.status {
        Status::Uninstalling | Status::Uninstalled => 0,
        status if status.is_pending() => 1,
        Status::Superseded => 2,
        _ => 3,
    };
    let latest = statuses.iter().max_by_key(relevance);
    masker.message(latest.map_or("", |seen| &seen.description))
}

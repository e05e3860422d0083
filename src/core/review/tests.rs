mod expected;

use std::collections::BTreeMap;

use serde_json::json;

use super::verdicts::FindingStatus;
use super::*;
use crate::audit::{Kind, Severity};
use crate::release::fixture::Fixture;
use crate::release::{Labels, Size};
use crate::timeline::{Facts, News, Restore};
use crate::values::{Change, Value};

/// A release's history, and what its last review left.
#[derive(Default)]
struct Release {
    revisions: Vec<(Recorded, Fixture)>,
    restores: Vec<Restore>,
    endings: Vec<PastEnding>,
}

struct Derived {
    rows: Vec<RevisionRow>,
    /// Those of lost values.
    findings: Vec<Written>,
    other_findings: Vec<Written>,
    conclusion: Conclusion,
}

fn production() -> Value {
    json!({"replicas": 6, "host": "db.prod", "pool": 20, "memory": "2Gi", "tag": "2"})
}

fn defaults() -> Value {
    json!({"replicas": 1, "host": "localhost", "pool": 2, "memory": "1Gi", "tag": "1"})
}

impl Release {
    fn of(supplied: impl IntoIterator<Item = Value>) -> Self {
        let mut release = Self::default();
        supplied.into_iter().for_each(|values| _ = release.deploy(values));
        release
    }

    fn deploy(&mut self, supplied: Value) -> &mut Recorded {
        let number = self.revisions.len() as u32 + 1;
        self.add(Fixture::new(number).defaults(defaults()).supplied(supplied))
    }

    /// Each record claims a whole chunk, so that every review here is fed in several.
    fn add(&mut self, fixture: Fixture) -> &mut Recorded {
        let record = fixture.record();
        let number = record.revision;
        let recorded = Recorded {
            facts: Facts::dumped(
                number.into(),
                number,
                record.first_deployed,
                record.last_deployed,
            ),
            id: number.to_string(),
            record: Default::default(),
            size: Size { bytes: BYTES_PER_CHUNK as u32, values: 0 },
            actor: None,
            client: None,
            verdict: None,
        };
        &mut self.revisions.push_mut((recorded, fixture)).0
    }

    fn restore(&mut self, revision: i64) {
        let after = self.revisions.len() as i64;
        self.restores.push(Restore { revision, after, at: Timestamp::MAX });
    }

    fn review(&mut self) -> Derived {
        self.review_from(Checkpoint::default(), Secrets::default())
    }

    fn review_from(&mut self, checkpoint: Checkpoint, secrets: Secrets) -> Derived {
        let revisions = self.revisions.iter().map(|(recorded, _)| recorded.clone()).collect();
        let history = PlanInput {
            checkpoint,
            revisions,
            restores: self.restores.clone(),
            is_meant: Default::default(),
            endings: self.endings.clone(),
        };
        let (policy, key) = (ReleasePolicy::default(), Key::derive(b"the same masks every time"));
        let rules = Rules { policy: &policy, key: &key, namespace: "prod" };
        let plan = Plan::new(history, Timestamp::MAX).unwrap();
        let mut review = Review::new(plan, secrets);

        let (mut rows, mut findings) = (Vec::new(), Vec::<Written>::new());
        while let [wanted] = review.wanted()[..] {
            let record = self.revisions[wanted.facts.pk as usize - 1].1.record();
            let chunk = review.feed(vec![Parsed { record, labels: Labels::new() }], rules);
            rows.extend(chunk.revisions);
            findings.extend(chunk.findings);
        }
        for RevisionRow { placement, .. } in &rows {
            let (recorded, _) = &mut self.revisions[placement.node.pk as usize - 1];
            recorded.facts.position = Some(placement.node.position);
            let own = findings.iter().filter(|it| it.revision == placement.node.pk);
            recorded.verdict = Some(PastVerdict {
                rules: Some(digest_of_rules(&policy)),
                baseline: placement.baseline,
                findings: own.map(|it| it.finding.clone()).collect(),
            });
        }
        let (findings, other_findings) =
            findings.into_iter().partition(|written| written.finding.kind == Kind::ValuesLost);
        Derived { rows, findings, other_findings, conclusion: review.conclude(rules) }
    }

    /// As if older rules had given revision `number` these `findings`.
    fn judged_by_older_rules(&mut self, number: usize, findings: &[Written]) {
        let verdict = self.revisions[number - 1].0.verdict.as_mut().unwrap();
        verdict.rules = None;
        verdict.findings = findings.iter().map(|it| it.finding.clone()).collect();
    }
}

impl Derived {
    fn status(&self, id: &str) -> &FindingStatus {
        &self.conclusion.updates.statuses[id]
    }

    fn is_open(&self, id: &str) -> bool {
        self.status(id).resolved_at.is_none()
    }

    fn only_loss(&self) -> String {
        let [Written { finding, .. }] = &self.findings[..] else { panic!("not one loss") };
        finding.id.clone()
    }

    fn last_changes(&self) -> BTreeMap<String, &leaves::LeafChange> {
        let leaves = self.rows.last().unwrap().leaves.iter();
        leaves.filter_map(|row| Some((row.path.to_string(), row.change.as_ref()?))).collect()
    }
}

fn hotfix() -> Value {
    json!({"tag": "3"})
}

#[test]
fn going_on_from_a_checkpoint_derives_what_a_whole_review_does() {
    let mut release = Release::of([production(), production(), hotfix()]);
    let first = release.review();
    let loss = first.only_loss();
    release.deploy(production());

    let resumed = release.review_from(first.conclusion.checkpoint, first.conclusion.secrets);
    let whole = release.review();
    assert!(
        resumed.rows.iter().map(|it| &it.leaves).eq(whole.rows[2..].iter().map(|it| &it.leaves))
    );
    assert_eq!(resumed.status(&loss).resolved_revision, Some(4));
}

#[test]
fn a_restore_opens_what_was_open_then_and_ends_what_came_later() {
    let mut release = Release::of([production(), hotfix(), production()]);
    let loss = release.review().only_loss();
    release.restore(2);
    assert!(release.review().is_open(&loss));
    release.restore(1);
    assert!(!release.review().is_open(&loss));
}

#[test]
fn a_revision_that_older_rules_passed_does_not_start_to_page() {
    let mut release = Release::of([production(), hotfix()]);
    release.review();
    release.judged_by_older_rules(2, &[]);
    release.revisions[1].0.facts.news = Some(News::Substance);
    assert!(release.review().findings.is_empty());
}

#[test]
fn a_page_that_todays_rules_would_not_raise_stays_until_its_values_are_back() {
    let mut release = Release::of([production(), json!({"replicas": 6, "pool": 20, "tag": "2"})]);
    let mut first = release.review();
    let loss = first.only_loss();
    first.findings[0].finding.severity = Severity::Critical;
    first.findings[0].finding.detail.summary = "As older rules saw it.".into();
    release.judged_by_older_rules(2, &first.findings);

    (3..8).for_each(|tag| _ = release.deploy(json!({"replicas": 6, "pool": 20, "tag": tag})));
    let later = release.review();
    assert!(later.is_open(&loss) && later.findings[0].finding.pages());
    assert_eq!(later.findings[0].finding.detail.summary, "As older rules saw it.");

    release.deploy(production());
    assert_eq!(release.review().status(&loss).resolved_revision, Some(8));
}

#[test]
fn a_page_that_older_rules_ended_stays_ended_until_a_restore_brings_it_back() {
    let mut release = Release::of([production(), hotfix(), json!({"tag": "4"})]);
    let loss = release.review().only_loss();
    release.endings.push(PastEnding {
        finding: loss.clone(),
        revision: 2,
        severity: Severity::Critical,
        resolved_at: release.revisions[2].0.facts.deployed_at,
        resolved_revision: Some(3),
    });
    assert!(!release.review().conclusion.updates.statuses.contains_key(&loss));
    release.restore(2);
    assert!(release.review().is_open(&loss));
}

#[test]
fn only_a_revision_that_arrives_late_takes_a_finding_back() {
    let accident = Release::of([production(), hotfix()]).review();
    let mut release = Release::of([production(), production()]);
    release.review();
    let on_record = accident.findings.iter().map(|it| it.finding.clone());
    release.revisions[1].0.verdict.as_mut().unwrap().findings = on_record.collect();
    assert!(release.review().conclusion.updates.retracted.is_empty());

    release.revisions[0].0.verdict = None;
    assert_eq!(release.review().conclusion.updates.retracted, [accident.only_loss()]);
}

#[test]
fn a_retry_changes_what_was_running_and_not_what_the_failure_had() {
    let mut release = Release::of([json!({"replicas": 2})]);
    release.deploy(json!({"replicas": 20})).facts.statuses[0].status = Status::Failed;
    release.deploy(json!({"replicas": 20}));
    let retry = release.review();
    assert_eq!(retry.last_changes()["replicas"].before, Some(json!(2)));
}

#[test]
fn an_empty_map_in_place_of_a_number_was_the_users_doing() {
    let derived = Release::of([json!({"replicas": {}}), json!({})]).review();
    let change = derived.last_changes()["replicas"];
    assert_eq!((change.kind, change.source), (Change::Added, Source::User));
}

#[test]
fn what_a_later_revision_gives_away_is_masked_in_the_earlier_rows_too() {
    let host = "tiger.example.org";
    let first_note = |later| {
        let derived = Release::of([json!({"note": host}), later]).review();
        let row = derived.rows[0].leaves.iter().find(|row| row.path.to_string() == "note");
        row.unwrap().leaf.clone().unwrap().computed.unwrap()
    };
    assert_eq!(first_note(json!({})), host);
    assert!(crate::mask::holds_mask(&first_note(json!({"password": host}))));
}

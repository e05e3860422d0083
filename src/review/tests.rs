use std::collections::BTreeMap;

use serde_json::json;

use super::verdicts::Standing;
use super::*;
use crate::audit::{Kind, Severity};
use crate::release::fixture::Fixture;
use crate::release::{Labels, Size};
use crate::timeline::{Facts, Restore};
use crate::values::{Change, Value};

/// A release's history, and what its last review left.
#[derive(Default)]
struct Release {
    revisions: Vec<(Recorded, Fixture)>,
    restores: Vec<Restore>,
    precedent: Precedent,
}

struct Derived {
    rows: Vec<RevisionRow>,
    findings: Vec<Written>,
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

    /// Each record claims a whole chunk, so that every review here is fed in several.
    fn deploy(&mut self, supplied: Value) -> &mut Recorded {
        let number = self.revisions.len() as u32 + 1;
        let fixture = Fixture::new(number).defaults(defaults()).supplied(supplied);
        let record = fixture.record();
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
            generation: None,
        };
        &mut self.revisions.push_mut((recorded, fixture)).0
    }

    fn restore(&mut self, revision: i64) {
        let after = self.revisions.len() as i64;
        self.restores.push(Restore { revision, after, at: Timestamp::MAX });
    }

    fn review(&mut self) -> Derived {
        self.review_from(Checkpoint::default())
    }

    fn review_from(&mut self, checkpoint: Checkpoint) -> Derived {
        let revisions = self.revisions.iter().map(|(recorded, _)| recorded.clone()).collect();
        let history = History { checkpoint, revisions, restores: self.restores.clone() };
        let (policy, key) = (ReleasePolicy::default(), Key::ephemeral().unwrap());
        let rules = Rules { policy: &policy, key: &key };
        let plan = Plan::new(history, Timestamp::MAX).unwrap();
        let mut review = Review::new(plan, std::mem::take(&mut self.precedent), &policy);

        let (mut rows, mut findings) = (Vec::new(), Vec::new());
        while let [wanted] = review.wanted()[..] {
            let record = self.revisions[wanted.facts.pk as usize - 1].1.record();
            let chunk = review.feed(vec![Parsed { record, labels: Labels::new() }], rules);
            rows.extend(chunk.revisions);
            findings.extend(chunk.findings);
        }
        for RevisionRow { placement, .. } in &rows {
            let (recorded, _) = &mut self.revisions[placement.node.pk as usize - 1];
            recorded.facts.position = Some(placement.node.position);
            recorded.generation.get_or_insert(0);
        }
        findings.retain(|written| written.finding.kind == Kind::ValuesLost);
        Derived { rows, findings, conclusion: review.conclude(rules, Timestamp::MAX) }
    }

    /// As after an upgrade of the rules, or after retention if they are the `same`.
    fn settle(&mut self, last: &Derived, same: bool) {
        let earlier = |Written { finding, .. }: &Written| {
            let standing = last.standing(finding.id.as_str());
            Earlier {
                id: finding.id.clone(),
                baseline_id: finding.baseline.clone().map(|(_, id)| id),
                kind: finding.kind,
                severity: finding.severity,
                is_declared: false,
                is_repaired: standing.resolved_revision.is_some(),
                is_resolved: standing.resolved_at.is_some(),
                generation: 0,
                detail: finding.detail.clone(),
            }
        };
        self.precedent = Precedent {
            rules: Some(if same { last.conclusion.rules.clone() } else { "older".into() }),
            generation: 1,
            secrets: Secrets::default(),
            findings: last.findings.iter().map(earlier).collect(),
        };
    }
}

impl Derived {
    fn standing(&self, id: &str) -> &Standing {
        &self.conclusion.settlement.standings[id]
    }

    fn is_open(&self, id: &str) -> bool {
        self.standing(id).resolved_at.is_none()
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

    let resumed = release.review_from(first.conclusion.checkpoint);
    let whole = release.review();
    assert!(
        resumed.rows.iter().map(|it| &it.leaves).eq(whole.rows[2..].iter().map(|it| &it.leaves))
    );
    assert_eq!(resumed.standing(&loss).resolved_revision, Some(4));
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
fn a_restore_opens_a_settled_finding_that_was_repaired_and_it_pages() {
    for has_same_rules in [false, true] {
        let mut release = Release::of([production(), hotfix(), production()]);
        let first = release.review();
        release.restore(2);
        release.settle(&first, has_same_rules);

        let again = release.review();
        assert!(again.is_open(&first.only_loss()));
        let amended = &again.conclusion.settlement.amended;
        assert!(amended.iter().all(|(_, severity, _)| *severity == Severity::Critical));
    }
}

#[test]
fn settled_history_does_not_start_to_page() {
    let mut release = Release::of([production(), hotfix()]);
    let first = Derived { findings: Vec::new(), ..release.review() };
    release.settle(&first, false);
    assert_eq!(release.review().findings[0].finding.severity, Severity::Warning);
}

#[test]
fn a_finding_that_is_not_made_again_is_closed_if_settled_and_else_retracted() {
    let accident = Release::of([production(), hotfix()]).review();
    let loss = accident.only_loss();
    let mut release = Release::of([production(), production()]);

    release.settle(&accident, false);
    let closed = release.review();
    assert!(!closed.is_open(&loss));
    assert_eq!(closed.conclusion.settlement.amended[0].1, Severity::Info);

    release.settle(&accident, true);
    release.precedent.generation = 0;
    assert_eq!(release.review().conclusion.settlement.retracted, [loss]);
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
fn a_value_that_is_recognised_after_rows_have_shown_it_came_late() {
    let secret = "correct-horse-7Qx";
    let early = Release::of([json!({"password": secret}), json!({"note": secret})]).review();
    let late = Release::of([json!({"note": secret}), json!({"password": secret})]).review();
    assert!(late.conclusion.learned.spellings.contains(&secret.to_owned()));
    assert_eq!([early, late].map(|derived| derived.conclusion.learned.came_late), [false, true]);
}

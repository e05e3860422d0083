//! What a controller's revisions mean: values files in the chart, reverts, and retries.

use super::*;
use crate::audit::{Cause, Controller, ControllerKind};
use crate::release::digest_of;
use crate::values::{NullRules, coalesce, tree};

fn by(kind: ControllerKind) -> impl Fn(&mut Entry) {
    move |entry| entry.controller = Some(Controller { kind, namespace: None, name: None })
}

fn flux(entry: &mut Entry) {
    by(ControllerKind::Flux)(entry);
    entry.client = Some("helm-controller".into());
}

fn failed(entry: &mut Entry) {
    flux(entry);
    entry.was_deployed = false;
}

fn remediation(entry: &mut Entry) {
    flux(entry);
    (entry.is_rollback, entry.is_remediation) = (true, true);
}

impl History {
    fn reconcile(&mut self, supplied: Value) -> Verdict {
        self.judge_as(self.next(supplied), flux)
    }

    /// With `file` among the HelmRelease's `valuesFiles`, and `build` behind the chart's version.
    fn merge(&mut self, build: &str, file: Value) -> Verdict {
        let base =
            with(defaults(), "ingress", json!({"enabled": false, "host": "", "class": "nginx"}));
        let files =
            json!([{"name": "values-prod.yaml", "data": format!("{:?}", digest_of(&file))}]);
        let values = coalesce(&tree(file), &tree(base), NullRules::Helm3);
        let next = self.next(hotfix()).defaults(values.into()).with("/chart/files", files);
        self.judge_as(next.with("/chart/metadata/version", format!("1.0.0{build}")), flux)
    }
}

fn file() -> Value {
    let ingress = json!({"enabled": true, "host": "shop.example.org"});
    with(without(with_database(), "/image"), "ingress", ingress)
}

fn merging(build: &str, file: Value) -> History {
    let mut history = History::new(defaults()).reading("{{ toYaml .Values }}");
    history.merge(build, file);
    history
}

#[rstest]
#[case::the_last_entry("+1", "")]
#[case::one_of_several("+1", "+2")]
#[case::from_git("+0a1b2c3d4e5f.4", "+9a1b2c3d4e5f.5")]
#[case::a_file_that_is_missing("+0a1b2c3d4e5f.4", "+9a1b2c3d4e5f.4")]
fn a_values_file_that_goes_pages_until_its_values_are_back(
    #[case] old: &str,
    #[case] new: &str,
    #[values(true, false)] keeps_password: bool,
) {
    let database = json!({"database": {"password": "hunter2"}});
    let mut history = merging(old, file());
    let verdict = history.merge(new, if keeps_password { database } else { json!({}) });
    let finding = verdict.find(Kind::ValuesLost).unwrap();
    assert!(finding.pages() && finding.detail.reasons[0].contains("among the chart's values"));
    assert_eq!(finding.detail.counted().count(), 9 - usize::from(keeps_password));
    assert_eq!((finding.detail.cause, verdict.findings.len()), (Some(Cause::FileLeftOut), 1));

    history.merge("+7", json!({"replicas": 6, "database": {"password": "hunter2"}}));
    assert_eq!(history.open_pages(), 1);
    let repair = history.merge("+8", with(file(), "resources.memory", json!("2Gi")));
    assert_eq!((history.open_pages(), repair.findings.len()), (0, 0));
}

#[test]
fn a_small_values_file_that_only_made_things_larger_is_a_loss_too() {
    let mut history = merging("+1", json!({"replicas": 6, "resources": {"memory": "2Gi"}}));
    let verdict = history.merge("+2", json!({}));
    assert_eq!(verdict.find(Kind::ValuesLost).unwrap().detail.counted().count(), 2);
}

#[rstest]
#[case::more_replicas(with(file(), "replicas", json!(8)), None)]
#[case::fewer_replicas(with(file(), "replicas", json!(3)), None)]
#[case::a_new_key(with(file(), "annotations.tier", json!("web")), None)]
#[case::one_key_less(without(file(), "/annotations"), Some(Severity::Info))]
#[case::one_feature_less(without(file(), "/ingress"), Some(Severity::Info))]
#[case::no_password(with(file(), "database.password", json!("")), Some(Severity::Critical))]
#[case::nonsense(with(file(), "ingress.host", json!("${HOST}")), Some(Severity::Critical))]
#[case::a_slip(
    with(without(file(), "/annotations"), "ingress.annotations", file()["annotations"].clone()),
    Some(Severity::Critical),
)]
fn an_edit_of_a_values_file_is_judged_as_one_of_supplied_values(
    #[values("+9a1b2c3d4e5f.4", "+9a1b2c3d4e5f.5")] build: &str,
    #[case] edited: Value,
    #[case] expected: Option<Severity>,
) {
    let mut history = merging("+0a1b2c3d4e5f.4", file());
    assert_eq!(severity(&history.merge(build, edited)), expected);
}

#[rstest]
fn a_values_file_that_comes_is_no_loss(#[values("", "+1")] build: &str) {
    assert!(merging(build, json!({})).merge("+2", file()).findings.is_empty());
}

#[test]
fn the_defaults_of_another_chart_are_its_own() {
    let mut history = merging("+1", file()).reading("{{ toJson .Values }}");
    assert_eq!(severity(&history.merge("+2", json!({}))), None);
}

#[test]
fn an_edit_of_the_chart_hides_no_loss_of_supplied_values() {
    let mut history = running(prod()).defaulting_to(with(defaults(), "env", json!(["a"])));
    assert_eq!(severity(&history.reconcile(hotfix())), Some(Severity::Critical));
}

fn with_database() -> Value {
    with(prod(), "database.password", json!("hunter2"))
}

#[rstest]
#[case::by_a_controller(flux, "2026-03-09T00:00:00Z", Severity::Info)]
#[case::by_hand(|_: &mut Entry| {}, "2026-03-09T00:00:00Z", Severity::Critical)]
#[case::months_later(flux, "2026-06-01T00:00:00Z", Severity::Critical)]
fn a_return_to_the_state_before_is_a_rollback_only(
    #[case] writer: fn(&mut Entry),
    #[case] at: &str,
    #[case] expected: Severity,
) {
    let mut history = running(prod());
    (0..2).for_each(|_| _ = history.reconcile(with_database()));
    let revert = history.next(prod()).with("/info/last_deployed", at);
    assert_eq!(severity(&history.judge_as(revert, writer)), Some(expected));
}

#[test]
fn a_return_to_no_values_at_all_is_a_revert_only_for_a_day() {
    let mut history = running(json!({}));
    history.reconcile(prod());
    let emptied = history.next(json!({})).with("/info/last_deployed", "2026-03-09T00:00:00Z");
    assert_eq!(severity(&history.judge_as(emptied, flux)), Some(Severity::Critical));
}

#[test]
fn a_revert_of_a_repair_pages_again() {
    let mut history = running(prod());
    let accident = history.reconcile(hotfix()).findings.remove(0);
    assert!(history.reconcile(prod()).findings.is_empty());
    let again = history.reconcile(hotfix()).findings.remove(0);
    assert_eq!((again.pages(), again.detail.returns_to), (true, vec![accident.id]));
}

#[rstest]
#[case::the_upgrade_fails(failed)]
#[case::its_test_fails(flux)]
fn retries_are_one_finding_until_somebody_ends_it(
    #[case] attempt: fn(&mut Entry),
    #[values(true, false)] by_rollback: bool,
) {
    let (mut history, mut findings) = (running(prod()), Vec::new());
    for _ in 0..6 {
        findings.extend(history.judge_as(history.next(hotfix()), attempt).findings);
        findings.extend(history.judge_as(history.next(prod()), remediation).findings);
        assert_eq!((findings.len(), history.open_pages()), (1, 1));
    }
    let last = history.judge_as(history.next(prod()), |entry| {
        flux(entry);
        entry.is_rollback = by_rollback;
    });
    assert_eq!((last.resolved, history.open_pages()), (vec![findings.remove(0).id], 0));
}

#[rstest]
#[case::inherited("a", None)]
#[case::new("b", Some(ControllerKind::K3s))]
fn the_label_of_k3s_counts_only_if_it_is(
    #[case] hash: &str,
    #[case] expected: Option<ControllerKind>,
) {
    let mut history = History::new(defaults());
    let mut upgrade = |values, hash: &str| {
        history.judge_as(history.next(values), |entry| {
            by(ControllerKind::K3s)(entry);
            entry.config_hash = Some(digest_of(&hash));
        })
    };
    upgrade(prod(), "a");
    let loss = upgrade(hotfix(), hash).findings.remove(0);
    assert_eq!(loss.detail.controller.map(|it| it.kind), expected);
}

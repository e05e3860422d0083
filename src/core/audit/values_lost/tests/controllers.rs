//! What a controller's revisions mean: values files in the chart, reverts, and retries.

use base64::Engine;

use super::*;
use crate::audit::{Cause, Controller, ControllerKind};
use crate::release::{base64, digest_of};
use crate::values::{NullRules, coalesce, overlay, tree};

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

    /// With all of `files` in the chart, and those that are `listed` among the `valuesFiles`.
    fn merge_own(&mut self, build: &str, files: &Value, listed: &[&str]) -> Verdict {
        let mut values = tree(with(defaults(), "bucket", json!("scratch")));
        listed.iter().for_each(|name| overlay(&mut values, &tree(files[name].clone())));
        let files = files.as_object().unwrap().iter().map(|(name, file)| {
            json!({"name": format!("{name}.yaml"), "data": base64().encode(file.to_string())})
        });
        let next = self.next(json!({})).defaults(values.into());
        let next = next.with("/chart/files", Vec::from_iter(files));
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
#[case::an_edit("+9a1b2c3d4e5f.4", Severity::Info)]
#[case::with_another_list_of_files("+9a1b2c3d4e5f.5", Severity::Warning)]
fn one_section_less_may_have_been_a_file_of_its_own(
    #[values("/annotations", "/ingress")] section: &str,
    #[case] build: &str,
    #[case] expected: Severity,
) {
    let mut history = merging("+0a1b2c3d4e5f.4", file());
    assert_eq!(severity(&history.merge(build, without(file(), section))), Some(expected));
}

#[test]
fn a_values_file_that_only_set_names_warns_when_it_goes() {
    let names = json!({"ingress": {"class": "public"}, "config": {"timeout": "short"}});
    assert_eq!(severity(&merging("+1", names).merge("+2", json!({}))), Some(Severity::Warning));
}

fn own_files() -> Value {
    json!({"base": prod(), "names": {"bucket": "receipts"}, "small": {"replicas": 3}})
}

fn merging_own(listed: &[&str]) -> History {
    let mut history = History::new(defaults()).reading("{{ toYaml .Values }}");
    history.merge_own("+0a1b2c3d4e5f.1", &own_files(), listed);
    history
}

#[rstest]
#[case::no_longer_listed("+0a1b2c3d4e5f.2", own_files())]
#[case::deleted("+9a1b2c3d4e5f.1", without(own_files(), "/names"))]
fn a_file_in_the_chart_is_known_to_be_gone(
    #[case] build: &str,
    #[case] files: Value,
    #[values("{{ toYaml .Values }}", "{{ toJson .Values }}")] template: &str,
) {
    let verdict = merging_own(&["names"]).reading(template).merge_own(build, &files, &[]);
    assert_eq!(verdict.paths(Kind::ValuesLost), ["bucket"]);
    assert_eq!(severity(&verdict), Some(Severity::Critical));

    let mut history = merging_own(&["base", "small", "names"]);
    let verdict = history.merge_own(build, &files, &["base", "small"]);
    assert_eq!(verdict.paths(Kind::ValuesLost), ["bucket"]);
    assert_eq!(severity(&verdict), Some(Severity::Warning));
    let repair = history.merge_own("+0a1b2c3d4e5f.3", &own_files(), &["base", "small", "names"]);
    assert_eq!((repair.resolved.len(), repair.findings.len()), (1, 0));
}

#[rstest]
#[case::another_name(with(own_files(), "names.bucket", json!("invoices")), None)]
#[case::one_key_less(without(own_files(), "/base/annotations"), Some(Severity::Info))]
#[case::an_empty_name(with(own_files(), "names.bucket", json!("")), Some(Severity::Critical))]
fn an_edit_of_a_file_in_the_chart_is_no_lost_file(
    #[values("+9a1b2c3d4e5f.1", "+9a1b2c3d4e5f.2")] build: &str,
    #[case] files: Value,
    #[case] expected: Option<Severity>,
) {
    let listed = ["base", "names"];
    assert_eq!(severity(&merging_own(&listed).merge_own(build, &files, &listed)), expected);
}

#[test]
fn a_file_in_the_chart_that_comes_is_no_loss() {
    let verdict = merging_own(&["base"]).merge_own("+2", &own_files(), &["base", "names"]);
    assert!(verdict.findings.is_empty());
}

#[rstest]
fn a_values_file_that_comes_is_no_loss(#[values("", "+1")] build: &str) {
    assert!(merging(build, json!({})).merge("+2", file()).findings.is_empty());
}

#[test]
fn the_defaults_of_another_version_of_the_chart_are_its_own() {
    let mut history = merging("+1", file());
    assert_eq!(severity(&history.merge("-rc1+2", json!({}))), None);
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
#[case::by_a_controller(flux, "2026-03-01T20:00:00Z", Severity::Warning)]
#[case::by_hand(|_: &mut Entry| {}, "2026-03-01T20:00:00Z", Severity::Critical)]
#[case::days_later(flux, "2026-03-09T00:00:00Z", Severity::Critical)]
fn a_return_that_loses_a_password_is_spared_the_page_only_if_it_may_be_a_revert(
    #[case] writer: fn(&mut Entry),
    #[case] at: &str,
    #[case] expected: Severity,
) {
    let mut history = running(prod());
    (0..2).for_each(|_| _ = history.reconcile(with_database()));
    let revert = history.next(prod()).with("/info/last_deployed", at);
    assert_eq!(severity(&history.judge_as(revert, writer)), Some(expected));
}

#[rstest]
fn a_harmless_revert_asks_nothing_of_anybody(
    #[values("2026-03-01T20:00:00Z", "2026-03-09T00:00:00Z")] at: &str,
) {
    let mut history = running(prod());
    history.reconcile(with(prod(), "annotations.tier", json!("web")));
    let revert = history.next(prod()).with("/info/last_deployed", at);
    assert_eq!(severity(&history.judge_as(revert, flux)), Some(Severity::Info));
}

#[test]
fn a_revert_of_a_chart_that_deletes_data_warns() {
    let mut history = History::new(defaults());
    let mut reconcile = |version: &str, manifest: &str| {
        let next = history.next(prod()).with("/chart/metadata/version", version);
        history.judge_as(next.with("/manifest", manifest), flux)
    };
    reconcile("1.0.0", "kind: A");
    reconcile("1.1.0", "kind: PersistentVolumeClaim");
    let revert = reconcile("1.0.0", "kind: A");
    assert_eq!(revert.find(Kind::ChartEffect).unwrap().severity, Severity::Warning);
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

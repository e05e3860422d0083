//! Values that stop being in force although they, or others in their place, are still supplied.

use super::*;
use crate::audit::values_lost::Cause;

fn ruling(verdict: &Verdict) -> Option<(Severity, Cause)> {
    verdict.find(Kind::ValuesLost).map(|finding| (finding.severity, finding.detail.cause.unwrap()))
}

fn counted(verdict: &Verdict) -> Vec<String> {
    let keys = verdict.find(Kind::ValuesLost).unwrap().detail.counted();
    let mut keys: Vec<_> =
        keys.map(|key| format!("{} {}", key.path, key.outcome.unwrap())).collect();
    keys.sort();
    keys
}

fn environment(name: &str, replicas: u8) -> Value {
    json!({
        "replicas": replicas, "image": {"tag": "1.4.0"}, "annotations": {"team": "payments"},
        "config": {"profile": name, "timeout": "2s"}, "database": {"host": format!("db.{name}.example.org")},
    })
}

#[test]
fn an_empty_text_pages_until_something_else_is_supplied() {
    let mut history = running(prod());
    let verdict = history.upgrade(with(prod(), "config.timeout", json!("")));
    assert_eq!(ruling(&verdict), Some((Severity::Critical, Cause::EmptyVariable)));
    assert_eq!(counted(&verdict), ["config.timeout blanked"]);
    assert!(
        history
            .upgrade(with(with(prod(), "config.timeout", json!("")), "replicas", json!(7)))
            .resolved
            .is_empty()
    );
    assert_eq!(history.upgrade(with(prod(), "config.timeout", json!("3s"))).resolved.len(), 1);
}

#[rstest]
#[case::without_quotes("config.profile", json!(null), "config.profile blanked")]
#[case::in_a_list("env", json!([{"name": "KEY", "value": ""}]), "env blanked")]
fn an_unset_variable_pages(#[case] path: &str, #[case] value: Value, #[case] key: &str) {
    let values = with(prod(), "env", json!([{"name": "KEY", "value": "sk-4711"}]));
    let verdict = running(values.clone()).upgrade(with(values, path, value));
    assert_eq!(ruling(&verdict), Some((Severity::Critical, Cause::EmptyVariable)));
    assert_eq!(counted(&verdict), [key]);
}

#[test]
fn a_password_that_is_often_rotated_still_pages_when_it_is_blanked() {
    let mut history = running(prod());
    let verdicts = ["one-4711", "two-4711", "three-4711", ""]
        .map(|text| history.upgrade(with(prod(), "database.password", json!(text))));
    assert_eq!(severity(&verdicts[3]), Some(Severity::Critical));
}

#[rstest]
#[case::with_its_feature(json!({"enabled": false, "password": ""}))]
#[case::for_a_secret(json!({"enabled": true, "password": "", "existingSecret": "db"}))]
fn a_password_may_be_emptied(#[case] database: Value) {
    let mut history =
        running(with(prod(), "database", json!({"enabled": true, "password": "hunter2"})));
    assert_eq!(
        severity(&history.upgrade(with(prod(), "database", database))),
        Some(Severity::Info)
    );
}

#[test]
fn another_environments_file_repairs_nothing() {
    let mut history = running(with(prod(), "database.host", json!("db.example.org")));
    history.upgrade(hotfix());
    let staging =
        with(with(prod(), "database.host", json!("db.stg.example.org")), "replicas", json!(1));
    assert!(history.upgrade(staging).resolved.is_empty());
}

#[rstest]
#[case::indented("/resources", "image.resources", "resources.cpu default")]
#[case::in_another_case("/config", "Config", "config.timeout default")]
#[case::outdented("/config/timeout", "timeout", "config.timeout default")]
fn a_section_at_the_wrong_level_pages_and_putting_it_back_is_the_repair(
    #[case] from: &str,
    #[case] to: &str,
    #[case] key: &str,
) {
    let mut history = running(prod());
    let verdict =
        history.upgrade(with(without(prod(), from), to, prod().pointer(from).unwrap().clone()));
    assert_eq!(ruling(&verdict), Some((Severity::Critical, Cause::Indentation)));
    assert!(counted(&verdict).contains(&key.to_owned()));

    let repair = history.upgrade(prod());
    assert_eq!(ruling(&repair), None);
    assert!(repair.resolved.contains(&verdict.find(Kind::ValuesLost).unwrap().id));
}

#[test]
fn another_environments_values_page_until_all_are_back_but_for_the_new_build() {
    let mut history = running(environment("prod", 6));
    let newer = |values| with(values, "image.tag", json!("1.5.0"));
    let verdict = history.upgrade(newer(environment("staging", 3)));
    assert_eq!(ruling(&verdict), Some((Severity::Critical, Cause::OtherEnvironment)));
    assert_eq!(
        counted(&verdict),
        ["config.profile replaced", "database.host replaced", "replicas replaced"]
    );

    assert!(history.upgrade(newer(environment("staging", 6))).resolved.is_empty());
    let repair = history.upgrade(newer(environment("prod", 6)));
    assert_eq!((repair.resolved.len(), ruling(&repair)), (1, None));
}

#[rstest]
#[case::the_last_edit_is_a_revert(3, None)]
#[case::several_edits_are_an_older_checkout(0, Some((Severity::Critical, Cause::OlderCheckout)))]
fn taking_back(#[case] to: usize, #[case] expected: Option<(Severity, Cause)>) {
    let edits = [
        ("replicas", json!(8)),
        ("image.tag", json!("1.5.0")),
        ("config.timeout", json!("3s")),
        ("replicas", json!(9)),
    ];
    let mut states = vec![prod()];
    let mut history = running(prod());
    for (path, value) in edits {
        states.push(with(states.last().unwrap().clone(), path, value));
        history.upgrade(states.last().unwrap().clone());
    }
    assert_eq!(ruling(&history.upgrade(states[to].clone())), expected);
}

#[rstest]
#[case::resized(json!({"replicas": 3, "resources": {"cpu": "250m", "memory": "512Mi"}}))]
#[case::retuned(json!({"replicas": 8, "config": {"timeout": "3s"}, "annotations": {"team": "billing"}}))]
#[case::an_older_image(json!({"image": {"tag": "1.3.0"}}))]
fn an_ordinary_change_of_values_is_no_finding(#[case] edit: Value) {
    let edited = crate::values::leaves(edit.as_object().unwrap()).into_iter();
    let edited =
        edited.fold(prod(), |values, (path, value)| with(values, &path.to_string(), value.clone()));
    assert_eq!(ruling(&running(prod()).upgrade(edited)), None);
}

#[rstest]
#[case(without(prod(), "/config/timeout"), Severity::Info, 1)]
#[case(without(without(prod(), "/config/timeout"), "/replicas"), Severity::Warning, 0)]
#[case(hotfix(), Severity::Critical, 0)]
fn only_info_closes_once_three_deployments_have_kept_it(
    #[case] values: Value,
    #[case] expected: Severity,
    #[case] closed: usize,
) {
    let mut history = running(prod());
    assert_eq!(severity(&history.upgrade(values.clone())), Some(expected));
    history.judge_as(history.next(values.clone()), |entry| entry.was_deployed = false);
    let kept: Vec<_> = (0..4).map(|_| history.upgrade(values.clone()).kept.len()).collect();
    assert_eq!(kept, [0, 0, closed, 0]);
}

#[rstest]
#[case::two_weeks_later(&[2, 3, 4], "2026-04-01T00:00:00Z", Some(Severity::Critical))]
#[case::on_the_same_day(&[2, 3, 4], "2026-03-01T09:00:00Z", None)]
#[case::in_a_release_that_does_so(&[2, 3, 4, 2, 5], "2026-04-01T00:00:00Z", None)]
fn going_back_by_several_edits(
    #[case] builds: &[u8],
    #[case] at: &str,
    #[case] expected: Option<Severity>,
) {
    let build = |number: &u8| with(prod(), "image.tag", json!(format!("{number}.0")));
    let mut history = running(prod());
    builds.iter().for_each(|number| _ = history.upgrade(build(number)));
    let verdict = history.judge(history.next(prod()).with("/info/last_deployed", at));
    assert_eq!(severity(&verdict), expected);
}

#[test]
fn a_rollback_to_an_accident_that_was_repaired_pages_again() {
    let mut history = running(prod());
    history.upgrade(hotfix());
    let mut roll_back =
        |values| history.judge_as(history.next(values), |entry| entry.is_rollback = true);
    assert_eq!(roll_back(prod()).resolved.len(), 1);
    assert_eq!(ruling(&roll_back(hotfix())), Some((Severity::Critical, Cause::Rollback)));
}

#[rstest]
#[case::a_copy_of_an_earlier_revision(hotfix(), Severity::Info)]
#[case::anything_else(json!({}), Severity::Critical)]
fn a_failure_in_a_rollbacks_words_is_one_only_as(
    #[case] values: Value,
    #[case] expected: Severity,
) {
    let mut history = running(hotfix());
    history.upgrade(prod());
    let timed_out = |entry: &mut Entry| (entry.was_deployed, entry.timed_out) = (false, true);
    assert_eq!(severity(&history.judge_as(history.next(values), timed_out)), Some(expected));
}

#[rstest]
#[case::an_edit(defaults(), with(prod(), "config.timeout", json!("3s")), "config.timeout replaced")]
#[case::a_new_default(with(defaults(), "database.existingSecret", json!("db")), prod(), "database.existingSecret default")]
fn a_pinned_path_pages_for(#[case] new_defaults: Value, #[case] values: Value, #[case] key: &str) {
    let mut history =
        History::new(defaults()).under("rules: [{pinned: [config, database], ignore: ['*']}]");
    history.upgrade(prod());
    let mut history = history.defaulting_to(new_defaults);
    let verdict = history.upgrade(values);
    assert!(verdict.find(Kind::ValuesLost).unwrap().pages());
    assert_eq!(counted(&verdict), [key]);

    let repair = history.defaulting_to(defaults()).upgrade(prod());
    assert_eq!((repair.resolved.len(), ruling(&repair)), (1, None));
}

#[rstest]
#[case("low", Severity::Warning)]
#[case("normal", Severity::Warning)]
#[case("high", Severity::Critical)]
fn sensitivity_moves_the_limit(#[case] sensitivity: &str, #[case] expected: Severity) {
    let mut history =
        History::new(defaults()).under(&format!("rules: [{{sensitivity: {sensitivity}}}]"));
    history.upgrade(with(prod(), "flags", json!({"a": 1, "b": 2, "c": 3})));
    let verdict = history.upgrade(with(without(prod(), "/config/timeout"), "flags.a", json!(1)));
    let finding = verdict.find(Kind::ValuesLost).unwrap();
    assert_eq!(finding.severity, expected, "{:?}", finding.detail.signs);
}

mod chart;
mod controllers;
mod endings;
mod harm;
mod nonsense;
mod routes;

use rstest::rstest;
use serde_json::json;

use crate::audit::fixture::History;
use crate::audit::{Acknowledger, Entry, Harm, Kind, Outcome, Severity, Verdict};
use crate::values::{Value, insert};

fn defaults() -> Value {
    json!({
        "replicas": 2, "image": {"tag": "1.0.0"}, "config": {"profile": "", "timeout": "5s"}, "env": [],
        "resources": {"cpu": "50m", "memory": "256Mi"}, "database": {"password": "", "existingSecret": ""},
    })
}

fn prod() -> Value {
    json!({
        "replicas": 6, "image": {"tag": "1.4.0"}, "config": {"profile": "production", "timeout": "2s"},
        "resources": {"cpu": "500m", "memory": "1Gi"}, "annotations": {"team": "payments"},
    })
}

fn hotfix() -> Value {
    json!({"image": {"tag": "1.4.1"}})
}

fn with(mut values: Value, path: &str, value: Value) -> Value {
    insert(values.as_object_mut().unwrap(), &path.parse().unwrap(), value);
    values
}

fn without(mut values: Value, pointer: &str) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    values.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key).unwrap();
    values
}

fn running(values: Value) -> History {
    let mut history = History::new(defaults()).reading("{{ toYaml .Values }}");
    history.upgrade(values);
    history
}

fn severity(verdict: &Verdict) -> Option<Severity> {
    verdict.find(Kind::ValuesLost).map(|finding| finding.severity)
}

#[test]
fn a_hand_run_set_says_what_was_lost_and_why_it_pages() {
    let verdict = running(prod()).upgrade(hotfix());
    let finding = verdict.find(Kind::ValuesLost).unwrap();
    assert!(finding.pages());
    assert_eq!(
        finding.detail.summary,
        "Revision 2 lost 6 of the 7 values that revision 1 overrode; 5 fell back to chart defaults."
    );
    assert_eq!(
        finding.detail.reasons[0],
        "Only image.tag was supplied: probably `helm upgrade --set` without the values files."
    );
    assert_eq!((finding.detail.reasons.len(), finding.detail.harm), (3, Some(Harm::Capacity)));
    assert_eq!(finding.detail.effects[0], "Settings/app: replicas 6 to 2");

    let outcomes: Vec<_> = finding
        .detail
        .keys
        .iter()
        .map(|key| (key.path.to_string(), key.outcome.unwrap()))
        .collect();
    assert_eq!(outcomes[0], ("replicas".into(), Outcome::Default));
    assert_eq!(outcomes[5..], [("annotations.team".into(), Outcome::Removed)]);
}

#[rstest]
#[case::everything_reset(prod(), json!({}), Some(Severity::Critical))]
#[case::only_the_defaults_file(prod(), defaults(), Some(Severity::Critical))]
#[case::nested_under_the_chart_name(prod(), json!({"app": prod()}), Some(Severity::Critical))]
#[case::a_credential_goes(with(prod(), "database.password", json!("hunter2")), prod(), Some(Severity::Critical))]
#[case::an_entry_that_held_a_credential_goes(
    with(prod(), "env", json!([{"name": "A", "value": "1"}, {"name": "API_TOKEN", "value": "hunter2"}])),
    with(prod(), "env", json!([{"name": "A", "value": "1"}])),
    Some(Severity::Info),
)]
#[case::a_credential_gives_way(
    with(prod(), "database.password", json!("hunter2")),
    with(prod(), "database.existingSecret", json!("db")),
    Some(Severity::Info),
)]
#[case::a_credential_goes_after_its_reference_came(
    with(prod(), "database", json!({"password": "hunter2", "existingSecret": "db"})),
    with(prod(), "database.existingSecret", json!("db")),
    Some(Severity::Info),
)]
#[case::a_credential_gives_way_to_a_role(
    with(prod(), "database.password", json!("hunter2")),
    with(prod(), "serviceAccount.annotations.role-arn", json!("db-reader")),
    Some(Severity::Info),
)]
#[case::a_device_is_no_environment(with(prod(), "log", json!("/dev/stdout")), with(prod(), "log", json!("/var/log/integration.log")), None)]
#[case::one_default_typed_out(with(hotfix(), "config.timeout", json!("2s")), with(hotfix(), "config.timeout", json!("5s")), Some(Severity::Info))]
#[case::one_key_removed(prod(), without(prod(), "/config/timeout"), Some(Severity::Info))]
#[case::one_section_removed(prod(), without(prod(), "/resources"), Some(Severity::Info))]
#[case::scaled_down_to_the_default(prod(), with(prod(), "replicas", json!(2)), Some(Severity::Info))]
#[case::a_null_withdrawn(with(prod(), "env", json!(null)), prod(), Some(Severity::Info))]
#[case::a_value_edited(prod(), with(prod(), "replicas", json!(9)), None)]
#[case::a_default_no_longer_restated(with(prod(), "env", json!([])), prod(), None)]
#[case::a_value_moved(prod(), with(without(prod(), "/annotations"), "labels.team", json!("payments")), None)]
fn an_upgrade_is_judged(
    #[case] before: Value,
    #[case] after: Value,
    #[case] expected: Option<Severity>,
) {
    assert_eq!(severity(&running(before).upgrade(after)), expected);
}

#[rstest]
#[case::a_stranger(&["ci", "ci", "ci"], Some("kim"), Severity::Critical)]
#[case::an_occasional_deployer(&["ci", "kim", "ci", "ci"], Some("kim"), Severity::Critical)]
#[case::the_usual_deployer(&["ci", "ci", "ci"], Some("ci"), Severity::Warning)]
#[case::nobody_known(&["ci", "ci", "ci"], None, Severity::Warning)]
#[case::too_few_to_tell(&["ci", "ci"], Some("kim"), Severity::Info)]
#[case::a_team_that_takes_turns(&["ali", "kim", "ali", "kim", "ali"], Some("kim"), Severity::Warning)]
fn who_deployed_tips_the_scale(
    #[case] earlier: &[&str],
    #[case] actor: Option<&str>,
    #[case] expected: Severity,
) {
    let mut history = History::new(defaults());
    for user in earlier {
        history.judge_as(history.next(prod()), |entry| entry.actor = Some((*user).into()));
    }
    let next = history.next(without(prod(), "/replicas"));
    assert_eq!(
        severity(&history.judge_as(next, |entry| entry.actor = actor.map(Into::into))),
        Some(expected)
    );
}

#[test]
fn a_rollback_and_an_unchanged_manifest_page_nobody() {
    let mut history = running(prod());
    assert_eq!(
        severity(&history.judge_as(history.next(hotfix()), |entry| entry.is_rollback = true)),
        Some(Severity::Info)
    );

    let mut history = History::new(defaults());
    history.judge(history.next(prod()).with("/manifest", "kind: A"));
    assert_eq!(
        severity(&history.judge(history.next(hotfix()).with("/manifest", "kind: A"))),
        Some(Severity::Info)
    );
}

#[test]
fn a_failed_revision_is_judged_but_is_no_baseline_and_repairs_nothing() {
    let failed = |entry: &mut Entry| entry.was_deployed = false;
    let mut history = running(prod());
    assert_eq!(
        severity(&history.judge_as(history.next(hotfix()), failed)),
        Some(Severity::Critical)
    );
    assert!(history.judge_as(history.next(prod()), failed).resolved.is_empty());
    assert_eq!(history.upgrade(prod()).resolved.len(), 1);
}

#[test]
fn a_controller_that_retries_for_ever_does_not_open_findings_for_ever() {
    let mut history = running(prod());
    let attempts = (0..10)
        .map(|_| history.judge_as(history.next(hotfix()), |entry| entry.was_deployed = false));
    assert_eq!(attempts.filter_map(|verdict| severity(&verdict)).count(), 3);
}

#[test]
fn a_loss_is_open_until_every_value_is_back_or_set_anew() {
    let mut history = running(prod());
    history.upgrade(hotfix());
    assert!(history.upgrade(with(hotfix(), "replicas", json!(6))).resolved.is_empty());
    assert!(
        history
            .upgrade(with(with(defaults(), "replicas", json!(6)), "image.tag", json!("1.4.1")))
            .resolved
            .is_empty()
    );
    assert_eq!(history.upgrade(with(prod(), "resources.cpu", json!("1"))).resolved.len(), 1);
}

#[rstest]
#[case::with_the_same_values("app", without(prod(), "/replicas"), None)]
#[case::without_them("app", hotfix(), Some(Severity::Critical))]
#[case::of_another_chart("other", hotfix(), None)]
fn a_new_installation_ends_the_findings_and_is_held_against_the_one_before(
    #[case] chart: &str,
    #[case] values: Value,
    #[case] expected: Option<Severity>,
) {
    let mut history = running(prod());
    history.upgrade(without(prod(), "/replicas"));
    let next = history.next(values).with("/chart/metadata/name", chart);
    let verdict = history.judge_as(next, |entry| entry.installation = 2);
    assert_eq!((verdict.resolved.len(), severity(&verdict)), (1, expected));
}

#[test]
fn values_that_were_carried_are_not_mistaken_for_defaults() {
    let mut history = running(prod());
    assert_eq!(severity(&history.judge(history.reusing(without(prod(), "/replicas")))), None);
    assert_eq!(history.upgrade(without(prod(), "/replicas")).paths(Kind::ValuesLost), ["replicas"]);
}

#[test]
fn a_loss_shows_although_the_first_revision_on_record_was_a_reuse() {
    let computed = History::new(defaults()).next(prod()).record().computed();
    let mut history = History::new(defaults()).after_pruning(7);
    history.judge(history.next(prod()).defaults(computed.into()));
    assert_eq!(severity(&history.upgrade(hotfix())), Some(Severity::Critical));
}

#[test]
fn a_label_covers_its_own_revision_and_a_retry_but_not_what_inherits_it() {
    let mut history = running(prod());
    let mut attempt = |values: Value| {
        let verdict = history.judge_as(history.next(values), |entry| {
            (entry.intent, entry.was_deployed) = (Some("CHG-1".into()), false)
        });
        verdict
            .find(Kind::ValuesLost)
            .unwrap()
            .acknowledgement
            .as_ref()
            .map(|acknowledgement| acknowledgement.by)
    };
    assert_eq!(
        [attempt(json!({})), attempt(json!({})), attempt(hotfix())],
        [Some(Acknowledger::Label), Some(Acknowledger::Label), None]
    );
}

#[rstest]
#[case::always_page("alwaysPage: ['config.*']", without(prod(), "/config/timeout"), Some((Severity::Critical, false)))]
#[case::ignore_all("ignore: ['*']", hotfix(), Some((Severity::Critical, true)))]
#[case::ignore_all_but_one("ignore: [replicas, resources]", json!({"image": prod()["image"], "config": prod()["config"]}), Some((Severity::Info, false)))]
#[case::disable("disable: [values-lost]", hotfix(), None)]
fn the_policy_has_the_last_word(
    #[case] rule: &str,
    #[case] after: Value,
    #[case] expected: Option<(Severity, bool)>,
) {
    let mut history = History::new(defaults()).under(&format!("rules: [{{{rule}}}]"));
    history.upgrade(prod());
    let verdict = history.upgrade(after);
    assert_eq!(
        verdict
            .find(Kind::ValuesLost)
            .map(|finding| (finding.severity, finding.acknowledgement.is_some())),
        expected
    );
}

#[test]
fn an_accident_that_was_prolonged_and_repaired_pages_when_it_recurs() {
    let second_hotfix = json!({"image": {"tag": "1.4.2"}});
    let mut history = running(prod());
    for values in [hotfix(), second_hotfix.clone(), prod()] {
        history.upgrade(values);
    }
    assert_eq!(severity(&history.upgrade(second_hotfix)), Some(Severity::Critical));
}

#[test]
fn a_value_that_fell_back_is_not_where_another_moved() {
    let mut history = History::new(json!({"db": {"enabled": true}}));
    history.upgrade(json!({"db": {"enabled": false}, "monitor": {"enabled": true}}));
    assert_eq!(
        history.upgrade(json!({})).paths(Kind::ValuesLost),
        ["db.enabled", "monitor.enabled"]
    );
}

#[rstest]
#[case::forgotten(prod(), Severity::Critical)]
#[case::switched_off(with(prod(), "db.enabled", json!(false)), Severity::Info)]
fn a_subchart_that_goes_pages_unless_someone_switched_it_off(
    #[case] after: Value,
    #[case] expected: Severity,
) {
    let metadata = json!({"name": "app", "version": "1.0.0", "dependencies": [{"name": "db"}]});
    let mut history = History::new(with(defaults(), "db.enabled", json!(false)));
    let with_subchart = history
        .next(with(prod(), "db", json!({"enabled": true, "password": "hunter2"})))
        .defaults(with(defaults(), "db", json!({"enabled": false, "password": ""})));
    history.judge(with_subchart.with("/chart/metadata", metadata));
    let verdict = history.upgrade(after);
    assert_eq!(severity(&verdict), Some(expected));
    assert_eq!(verdict.find(Kind::ValuesLost).unwrap().detail.not_read, []);
}

#[rstest]
#[case::in_an_accident(defaults(), true)]
#[case::in_an_edit(without(prod(), "/config/timeout"), false)]
fn a_value_that_was_replaced_beside_a_lost_one_counts_only(
    #[case] values: Value,
    #[case] counts: bool,
) {
    let verdict = running(prod()).upgrade(with(values, "annotations.team", json!("billing")));
    let keys = &verdict.find(Kind::ValuesLost).unwrap().detail.keys;
    let replaced = keys.iter().find(|key| key.outcome == Some(Outcome::Replaced)).unwrap();
    assert_eq!((replaced.path.to_string(), replaced.counts()), ("annotations.team".into(), counts));
    assert!(keys.is_sorted_by_key(|key| !key.counts()));
}

#[rstest]
#[case::a_setting("logLevel", Severity::Info)]
#[case::a_credential("password", Severity::Critical)]
fn the_name_of_a_subchart_makes_no_credential_of_its_values(
    #[case] key: &str,
    #[case] expected: Severity,
) {
    let mut history = History::new(defaults());
    let mut upgrade = |values| {
        history.judge(
            history
                .next(values)
                .with("/chart/metadata", json!({"dependencies": [{"name": "team-secrets"}]})),
        )
    };
    upgrade(with(prod(), &format!("team-secrets.{key}"), json!("debug")));
    assert_eq!(upgrade(prod()).find(Kind::ValuesLost).unwrap().severity, expected);
}

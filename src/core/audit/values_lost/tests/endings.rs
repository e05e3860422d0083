//! What an acknowledgement, and a rollback that timed out, mean for later verdicts.

use super::*;

fn rolled_back(entry: &mut Entry) {
    entry.is_rollback = true;
}

fn timed_out(entry: &mut Entry) {
    (entry.was_deployed, entry.timed_out) = (false, true);
}

#[rstest]
#[case::meant(&[true], None)]
#[case::taken_back(&[true, false], Some(Severity::Critical))]
#[case::never_acknowledged(&[], Some(Severity::Critical))]
fn a_rollback_to_a_loss_pages_unless_that_was_meant(
    #[case] words: &[bool],
    #[case] expected: Option<Severity>,
) {
    let mut history = running(prod());
    let loss = history.upgrade(hotfix());
    words.iter().for_each(|word| history.say(loss.find(Kind::ValuesLost).unwrap(), *word));
    history.upgrade(prod());
    let verdict = history.judge_as(history.next(hotfix()), rolled_back);
    assert_eq!(severity(&verdict).filter(|it| *it == Severity::Critical), expected);
}

#[test]
fn bringing_back_what_was_meant_to_go_is_no_repair() {
    let old = with(prod(), "database.password", json!("hunter2"));
    let mut history = running(old.clone());
    let change = history.upgrade(prod());
    history.say(change.find(Kind::ValuesLost).unwrap(), true);
    let mut values = prod();
    for (path, value) in
        [("replicas", json!(8)), ("config.timeout", json!("9s")), ("resources.cpu", json!("2"))]
    {
        values = with(with(values, path, value), "image.tag", json!(format!("2.{}", path.len())));
        history.upgrade(values.clone());
    }
    assert_eq!(severity(&history.upgrade(old)), Some(Severity::Critical));
    history.judge_as(history.next(values), rolled_back);
    assert_eq!(history.open_pages(), 0);
}

#[test]
fn a_rollback_that_timed_out_ends_the_page_of_a_failed_upgrade() {
    let mut history = running(prod());
    history.judge_as(history.next(hotfix()), |entry| entry.was_deployed = false);
    assert_eq!(history.judge_as(history.next(prod()), timed_out).resolved.len(), 1);
    history.upgrade(hotfix());
    assert_eq!(history.open_pages(), 1);
}

#[rstest]
#[case::reuses_the_deployed_revision(hotfix(), true, 1)]
#[case::is_pending_with_them(hotfix(), false, 1)]
#[case::has_the_values(prod(), true, 0)]
#[case::is_pending_with_the_values(prod(), false, 0)]
fn after_a_rollback_that_timed_out_the_page_depends_on_an_upgrade_that(
    #[case] values: Value,
    #[case] was_deployed: bool,
    #[case] pages: usize,
) {
    let mut history = running(prod());
    history.upgrade(hotfix());
    assert_eq!(history.judge_as(history.next(prod()), timed_out).resolved.len(), 1);
    assert_eq!(history.open_pages(), 0);

    let next = history.judge_as(history.next(values), |entry| entry.was_deployed = was_deployed);
    assert_eq!((history.open_pages(), next.resolved.len()), (pages, 0));
}

#[test]
fn what_an_accident_put_in_the_wrong_place_is_not_lost_by_the_next() {
    let slipped =
        with(without(prod(), "/resources"), "database.resources", prod()["resources"].clone());
    let mut history = running(prod());
    for values in [slipped, hotfix()] {
        assert_eq!(severity(&history.upgrade(values)), Some(Severity::Critical));
    }
    history.upgrade(with(prod(), "image.tag", json!("1.5.0")));
    assert_eq!(history.open_pages(), 0);
}

#[test]
fn a_key_that_was_edited_as_its_section_slipped_has_slipped_too() {
    let edited = json!({"profile": "production", "timeout": "3s"});
    let verdict =
        running(prod()).upgrade(with(without(prod(), "/config"), "database.config", edited));
    let keys = &verdict.find(Kind::ValuesLost).unwrap().detail.keys;
    let strays: Vec<_> =
        keys.iter().flat_map(|key| &key.slipped_to).map(ToString::to_string).collect();
    assert_eq!(strays, ["database.config.profile", "database.config.timeout"]);
}

#[rstest]
#[case::the_same_change(true, &[], Severity::Info)]
#[case::one_that_nobody_called_meant(false, &[], Severity::Critical)]
#[case::one_that_takes_more(true, &["/replicas"], Severity::Critical)]
fn an_acknowledgement_excuses(
    #[case] is_meant: bool,
    #[case] more: &[&str],
    #[case] expected: Severity,
) {
    let window = |password| with(prod(), "database.password", json!(password));
    let mut history = running(window("hunter2"));
    let change = history.upgrade(prod());
    history.say(change.find(Kind::ValuesLost).unwrap(), is_meant);
    history.upgrade(window("hunter2"));
    (0..60).for_each(|_| _ = history.upgrade(window("hunter2")));
    let again = more.iter().fold(prod(), |values, pointer| without(values, pointer));
    assert_eq!(severity(&history.upgrade(again)), Some(expected));
}

#[test]
fn one_hand_run_set_that_was_meant_does_not_excuse_the_next() {
    let mut history = running(prod());
    let change = history.upgrade(hotfix());
    history.say(change.find(Kind::ValuesLost).unwrap(), true);
    history.upgrade(prod());
    let next = json!({"image": {"tag": "1.4.2"}});
    assert_eq!(severity(&history.upgrade(next)), Some(Severity::Critical));
}

#[rstest]
#[case::the_same_password("window-5512", Severity::Info)]
#[case::another_password("real-99812", Severity::Critical)]
fn what_was_meant_excuses_only_the_loss_of(#[case] password: &str, #[case] expected: Severity) {
    let having = |password| with(prod(), "database.password", json!(password));
    let mut history = running(having("window-5512"));
    let meant = history.upgrade(prod());
    history.say(meant.find(Kind::ValuesLost).unwrap(), true);
    history.upgrade(having(password));
    assert_eq!(severity(&history.upgrade(prod())), Some(expected));
}

#[rstest]
#[case("nodeSelector.role", Severity::Critical)]
#[case("ingress.tls", Severity::Critical)]
#[case("sites.miami", Severity::Critical)]
#[case("serviceAccount.name", Severity::Info)]
#[case("database.auth.method", Severity::Info)]
fn a_password_gives_way_only_to_what_can_replace_it(
    #[case] added: &str,
    #[case] expected: Severity,
) {
    let mut history = running(with(prod(), "database.password", json!("hunter2")));
    assert_eq!(severity(&history.upgrade(with(prod(), added, json!("x")))), Some(expected));
}

#[test]
fn the_repair_of_an_accident_that_lasted_is_no_stale_checkout() {
    let mut history = running(prod());
    let weeks_later = |fixture: crate::release::fixture::Fixture| {
        fixture.with("/info/last_deployed", "2026-06-01T00:00:00Z")
    };
    for tag in ["1.4.1", "2", "3"] {
        history.upgrade(json!({"image": {"tag": tag}}));
    }
    assert_eq!(severity(&history.judge(weeks_later(history.next(prod())))), None);
    assert_eq!(history.open_pages(), 0);
}

//! Harm in the rendered resources that no lost value explains: a new default took a workload or a
//! volume away, a switch deleted or unmounted a claim, or a template made up another password.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Regex, regex};
use serde::{Deserialize, Serialize};

use super::harm::{self, WORKLOADS};
use super::intent::is_declaration;
use super::values_lost::amount;
use super::versions::names_version;
use super::{
    Case, Detail, Effect, EffectKind, FindingKey, Harm, Report, Revision, Severity, effects,
};
use crate::mask::{Needles, names_credential};
use crate::release::{Manifest, Resource, digest_of};
use crate::text::{enumerate, stands_alone};
use crate::values::{Difference, Path, Value, as_text, edits, is_blank, same_or_absent, scalars};

const MOST_NAMED: usize = 5;
const SHORTEST_PASSWORD: usize = 6;

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    let is_reinstall = baseline.entry.installation != now.entry.installation;
    let is_a_repair = case.open.iter().any(|open| open.is_left_by(now));
    if is_reinstall || now.record.manifest == baseline.record.manifest {
        return None;
    }
    let edits = edits_in_force(baseline, now);
    let mut gone = gone(case, baseline, &edits);
    let loses_data = gone.iter().any(|gone| gone.effect.harm == Harm::Data);
    let returns_to = now.entry.is_rollback.then(|| case.past.accidents_returned_to(now)).flatten();
    let may_be_a_revert = now.entry.is_revert && returns_to.is_none();
    if now.entry.is_rollback && !(loses_data && (returns_to.is_some() || may_be_a_revert)) {
        return None;
    }
    let mut rotated = rotated(&baseline.record.manifest, &now.record.manifest, &edits);
    // Going back to the chart before takes away what the later one made, which may hold data by now.
    if is_a_repair {
        gone.retain(|gone| gone.effect.harm == Harm::Data);
        rotated.clear();
    }
    if gone.is_empty() && rotated.is_empty() {
        return None;
    }

    gone.sort_by_key(|gone| std::cmp::Reverse(gone.effect.harm));
    let harms =
        gone.iter().map(|gone| gone.effect.harm).chain(rotated.first().map(|_| Harm::Access));
    let texts = gone.iter().flat_map(|gone| effects::describe([&gone.effect]));
    let effects: Vec<_> = texts.chain(rotated.iter().map(|entry| entry.text.clone())).collect();
    let deletes = gone.iter().any(|gone| gone.effect.kind != EffectKind::LostVolume);
    // An ordinary edit may change what a workload mounts. Of a deletion, a new chart is the more
    // likely cause.
    let blames_chart = !baseline.has_chart_of(now) && deletes;
    let is_suspect =
        |edit: &&Difference| may_remove_resources(edit) && (!blames_chart || is_switch(edit));
    let suspects: Vec<_> =
        edits.iter().filter(|edit| !gone.is_empty() && is_suspect(edit)).collect();
    let keys = changed_defaults(baseline, now, &gone, &rotated);
    let (what, cause, advice) = if !suspects.is_empty() {
        let paths = enumerate(suspects.iter().map(|edit| &edit.path), 3);
        (
            if deletes { "deleted data" } else { "unmounted data" },
            format!("It came with a change of {paths}."),
            "If the data is still needed, save its volume and take the change back.",
        )
    } else if gone.is_empty() && keys.is_empty() {
        (
            "did what no supplied value explains",
            "A template probably generates this anew on each upgrade, while whatever checks it keeps the old one.".into(),
            "Supply the value, or have the chart use an existing Secret. `helm-logbook export-secret` has the former one.",
        )
    } else {
        (
            "did what no supplied value explains",
            "The chart's templates or defaults changed.".into(),
            "Read the chart's upgrade notes. To keep things as they were, supply the former default, or roll back.",
        )
    };
    let (revision, chart) = (now.record.revision, now.chart_change_since(baseline));
    let (returns_to, mut reason) = returns_to.unwrap_or((Vec::new(), cause));
    let harm = harms.max();
    let pages = loses_data && suspects.is_empty() && !is_a_repair && !may_be_a_revert;
    let mut severity = if pages { Severity::Critical } else { Severity::Warning };
    if let Some(earlier) = harm.and_then(|harm| case.past.meant_before(digest_of(&effects), harm)) {
        severity = Severity::Info;
        reason = format!("Revision {earlier} did the same, and that was meant.");
    }
    let detail = Detail {
        summary: format!("Revision {revision}{chart} {what}: {}.", enumerate(&effects, MOST_NAMED)),
        harm,
        reasons: vec![reason],
        returns_to,
        effects,
        // No later manifest shows whether a password was put right.
        effects_by_field: (gone.iter().filter(|_| rotated.is_empty()))
            .map(|gone| gone.effect.clone())
            .take(effects::MOST_KEPT)
            .collect(),
        advice: advice.into(),
        keys,
        ..Detail::for_undoing(baseline, now)
    };
    Some(Report { severity, detail })
}

fn edits_in_force(baseline: &Revision, now: &Revision) -> Vec<Difference> {
    let mut edits = edits(&baseline.record.supplied, &now.record.supplied);
    edits.retain(|edit| {
        !same_or_absent(baseline.computed(&edit.path), now.computed(&edit.path))
            && !is_declaration(&edit.path)
    });
    edits
}

/// Another version, size or count takes no workload away. Anything else might.
fn may_remove_resources(edit: &Difference) -> bool {
    let is_amount = |value: &Value| amount(value).is_some_and(|amount| amount > 0.0);
    !names_version(&edit.path) && !is_amount(&edit.after)
}

/// Whether it turns something on or off, or chooses what kind of thing is made.
fn is_switch(edit: &Difference) -> bool {
    let choice_pattern =
        regex!("(?i)persist|storage|volume|claim|crd|name|kind|type|mode|architecture");
    let sides = [&edit.before, &edit.after];
    edit.after.is_null()
        || sides.iter().any(|side| !(side.is_string() || side.is_null()) || **side == "")
        || choice_pattern.is_match(&edit.path.to_string())
}

/// A resource that went, or that lost some of its persistent volumes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Removed {
    kind: String,
    name: String,
    claims: Vec<String>,
}

impl Removed {
    fn of(resource: &Resource) -> Self {
        let claims = harm::claims(resource).into_iter().map(str::to_owned).collect();
        Self { kind: resource.kind.clone(), name: resource.name.clone(), claims }
    }

    fn has_claims_in(&self, resource: &Resource) -> bool {
        let present = harm::claims(resource);
        self.claims.iter().all(|claim| present.contains(&claim.as_str()))
    }
}

struct Gone {
    resource: Removed,
    effect: Effect,
}

/// The resources that must come back for the finding to be resolved.
pub(super) fn removed(case: &Case) -> Vec<Removed> {
    let gone = |baseline| gone(case, baseline, &edits_in_force(baseline, case.now));
    let mut gone = case.baseline.map(gone).unwrap_or_default();
    let worst = gone.iter().map(|gone| gone.effect.harm).max();
    gone.retain(|gone| Some(gone.effect.harm) == worst);
    gone.into_iter().map(|gone| gone.resource).collect()
}

pub(super) fn are_back(removed: &[Removed], now: &Revision) -> bool {
    let manifest = &now.record.manifest;
    if !removed.iter().all(|it| [&it.kind, &it.name].iter().all(|it| manifest.text().contains(*it)))
    {
        return false;
    }
    let nothing = Manifest::new(String::new());
    let resources = manifest.changed_resources(&nothing, |document| KINDS.is_match(document));
    let present: HashMap<_, _> = resources.iter().map(|it| ((&it.kind, &it.name), it)).collect();
    removed
        .iter()
        .all(|it| present.get(&(&it.kind, &it.name)).is_some_and(|now| it.has_claims_in(now)))
}

/// The resources that the revision created or gave a volume. A repair may remove those without a
/// finding of its own.
pub(super) fn added(case: &Case) -> Vec<Removed> {
    let Some(baseline) = case.baseline else { return Vec::new() };
    let (old, new) = (&baseline.record.manifest, &case.now.record.manifest);
    let is_of_interest = |document: &str| KINDS.is_match(document);
    let before = old.changed_resources(new, is_of_interest);
    let before = Resource::by_identity(&before);
    let added = |resource: &Resource| {
        let it = Removed::of(resource);
        before.get(&resource.identity()).is_none_or(|old| !it.has_claims_in(old)).then_some(it)
    };
    new.changed_resources(old, is_of_interest).iter().filter_map(added).collect()
}

/// Matches the kinds whose removal is reported, and the field that mounts a claim.
static KINDS: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = format!("{}|Namespace|CustomResourceDefinition", WORKLOADS.join("|"));
    Regex::new(&format!(r#"kind["']?\s*:\s*["']?(?:{kinds})|ersistentVolume"#))
        .expect("the pattern is tested")
});

/// The resources that were removed or lost a volume. If an edit may explain that, only those that
/// held data count.
fn gone(case: &Case, baseline: &Revision, edits: &[Difference]) -> Vec<Gone> {
    let (old, new) = (&baseline.record.manifest, &case.now.record.manifest);
    let is_edited = edits.iter().any(may_remove_resources);
    // Parsing is slow, and most upgrades change a Deployment. So the words are counted first.
    let words = |manifest: &Manifest| -> Vec<String> {
        KINDS.find_iter(manifest.text()).map(|word| word.as_str().to_owned()).collect()
    };
    let old_words = words(old);
    let is_stateless = |word: &String| {
        !word.ends_with("StatefulSet") && WORKLOADS.iter().any(|it| word.ends_with(it))
    };
    let has_state = !old_words.iter().all(is_stateless);
    if !has_state && (is_edited || old_words == words(new)) {
        return Vec::new();
    }

    let is_of_interest = |document: &str| KINDS.is_match(document);
    let (before, after) =
        (old.changed_resources(new, is_of_interest), new.changed_resources(old, is_of_interest));
    let mut growth = HashMap::<&str, i32>::new();
    before.iter().for_each(|resource| *growth.entry(&resource.kind).or_default() -= 1);
    after.iter().for_each(|resource| *growth.entry(&resource.kind).or_default() += 1);
    let successors = Resource::by_identity(&after);
    // A StatefulSet that someone takes out leaves its claims behind.
    let is_chosen = is_edited && baseline.has_chart_of(case.now);
    let gone = |resource: &Resource| {
        let (kind, removed) = (resource.kind.as_str(), Removed::of(resource));
        let mut accidents = case.open.iter().filter(|open| open.is_accident(case.past));
        if is_edited && accidents.any(|accident| accident.added.contains(&removed)) {
            return None;
        }
        let effect = match successors.get(&resource.identity()) {
            Some(successor) if !removed.has_claims_in(successor) => {
                Effect::new(resource, EffectKind::LostVolume, Harm::Data)
            }
            Some(_) => return None,
            None => Effect::of_removal(resource, harm::of_removal(resource, false)),
        };
        let matters = match effect.harm {
            Harm::Data => {
                resource.holds_data() || effect.kind == EffectKind::LostVolume || !is_chosen
            }
            _ if is_edited => false,
            _ => kind == Resource::CLAIM || (WORKLOADS.contains(&kind) && growth[kind] < 0),
        };
        matters.then_some(Gone { resource: removed, effect })
    };
    before.iter().filter_map(gone).collect()
}

struct Rotated {
    text: String,
    /// The earlier password, which must not leave this module.
    former: String,
}

/// The entries of Secrets that hold another password than before, and none of the `edits`.
fn rotated(old: &Manifest, new: &Manifest, edits: &[Difference]) -> Vec<Rotated> {
    // A template may hash or encode a supplied password, and then the entry does not show it.
    if old.secret_contents().is_empty() || edits.iter().any(|edit| names_credential(&edit.path)) {
        return Vec::new();
    }
    let before = old.changed_resources(new, Manifest::may_hold_secret);
    if before.is_empty() {
        return Vec::new();
    }
    let after = new.changed_resources(old, Manifest::may_hold_secret);
    let successors = Resource::by_identity(&after);
    let edited = edits.iter().flat_map(|edit| [&edit.before, &edit.after]).flat_map(scalars);
    let edited = Needles::new(edited.map(as_text));
    let is_edited = |content: &str| {
        let mut places = edited.find(content);
        places.any(|place| place.len() >= SHORTEST_PASSWORD || stands_alone(content, &place))
    };

    // A chart may keep any setting in a Secret, in a form that does not show the edit.
    let has_other_edits = edits.iter().any(|edit| !names_version(&edit.path));
    let may_be_a_setting =
        |name: &str| has_other_edits && !names_credential(&Path::root().key(name));

    let mut rotated = Vec::new();
    for secret in before.iter().filter(|resource| resource.is_secret()) {
        let Some(successor) = successors.get(&secret.identity()) else { continue };
        let entries = successor.secret_entries();
        for (name, former) in secret.secret_entries() {
            let Some(content) = entries.get(name).filter(|content| **content != former) else {
                continue;
            };
            let is_made_up = |content: &&String| is_password(content) && !is_edited(content);
            if [&former, content].iter().all(is_made_up) && !may_be_a_setting(name) {
                rotated.push(Rotated {
                    text: format!("the entry {name} of {secret} changed"),
                    former,
                });
            }
        }
    }
    rotated
}

/// Not a file, a certificate or a salted hash, all of which change in ordinary upgrades.
fn is_password(content: &str) -> bool {
    let content = content.trim();
    content.len() >= SHORTEST_PASSWORD
        && !content.contains([' ', '\n', '{'])
        && !content.contains("$2")
}

/// The changed defaults that may have caused the harm.
fn changed_defaults(
    baseline: &Revision,
    now: &Revision,
    gone: &[Gone],
    rotated: &[Rotated],
) -> Vec<FindingKey> {
    let formers: HashSet<_> = rotated.iter().map(|entry| entry.former.as_str()).collect();
    let is_kind = |value: &Value| value.as_str().is_some_and(names_workload);
    let is_suspect = |change: &Difference| {
        let switches_off =
            change.before == true || (change.after == false && !is_blank(Some(&change.before)));
        let takes_away =
            !gone.is_empty() && (switches_off || is_kind(&change.before) || is_kind(&change.after));
        takes_away || change.before.as_str().is_some_and(|text| formers.contains(text))
    };
    let mut changes = edits(baseline.defaults(), now.defaults());
    changes.retain(|change| now.supplied(&change.path).is_none() && is_suspect(change));

    let kinds: HashSet<_> = gone.iter().map(|gone| gone.resource.kind.as_str()).collect();
    let texts: Vec<_> =
        gone.iter().map(|gone| effects::describe([&gone.effect]).concat().to_lowercase()).collect();
    let keys = changes.iter().flat_map(|change| change.path.keys());
    let keys = Needles::new(keys.map(str::to_lowercase));
    let named: HashSet<_> =
        texts.iter().flat_map(|text| keys.find(text).map(|range| &text[range])).collect();
    let is_named = |change: &Difference| {
        change.path.keys().any(|key| named.contains(&*key.to_lowercase()))
            || change.before.as_str().is_some_and(|kind| kinds.contains(kind))
    };
    changes.sort_by_cached_key(|change| (!is_named(change), change.after.is_null()));
    let key = |change: Difference| {
        FindingKey::new(change.path, Some(&change.before), Some(&change.after))
            .noting("The chart's default changed.")
    };
    changes.into_iter().take(MOST_NAMED).map(key).collect()
}

fn names_workload(text: &str) -> bool {
    WORKLOADS.iter().chain(&[Resource::CLAIM]).any(|kind| kind.eq_ignore_ascii_case(text))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use crate::audit::fixture::History;
    use crate::audit::{Kind, Severity, Verdict};
    use crate::values::Value;

    const DATABASE: &str =
        "kind: StatefulSet\nmetadata: {name: db}\nspec: {volumeClaimTemplates: [{}]}";

    fn deploy(history: &mut History, supplied: Value, manifest: &str) -> Verdict {
        history.judge(history.next(supplied).with("/manifest", manifest))
    }

    fn secret(content: &str) -> String {
        json!({"kind": "Secret", "metadata": {"name": "app"}, "stringData": {"PASSWORD": content}})
            .to_string()
    }

    fn effects(verdict: &Verdict) -> String {
        verdict
            .find(Kind::ChartEffect)
            .map(|finding| finding.detail.effects.join("; "))
            .unwrap_or_default()
    }

    #[test]
    fn a_workload_that_went_is_named_with_the_default_that_changed() {
        let mut history = History::new(json!({"db": {"enabled": true}, "timeout": 1}));
        deploy(&mut history, json!({}), DATABASE);
        let next = history
            .next(json!({"tag": "2"}))
            .defaults(json!({"db": {"enabled": false}, "timeout": 2}));
        let verdict = history.judge(next.with("/manifest", "kind: A"));
        assert_eq!(effects(&verdict), "StatefulSet/db is gone");
        assert_eq!(verdict.paths(Kind::ChartEffect), ["db.enabled"]);
    }

    #[rstest]
    #[case::a_volume(DATABASE, "kind: StatefulSet\nmetadata: {name: db}", json!({}), "StatefulSet/db lost a persistent volume")]
    #[case::switched_off(DATABASE, "kind: A", json!({"db": false}), "")]
    #[case::renamed("kind: Deployment\nmetadata: {name: a}", "kind: Deployment\nmetadata: {name: b}", json!({}), "")]
    #[case::generated(&secret("Xk29dLq0"), &secret("p0Zr81Ab"), json!({"tag": "2"}), "the entry PASSWORD of Secret/app changed")]
    #[case::supplied(&secret("Xk29dLq0"), &secret("p0Zr81Ab"), json!({"phrase": "p0Zr81Ab"}), "")]
    #[case::a_file(&secret("level: info\nport: 1"), &secret("level: warn\nport: 1"), json!({}), "")]
    fn only_unexplained_harm_is_reported(
        #[case] before: &str,
        #[case] after: &str,
        #[case] supplied: Value,
        #[case] expected: &str,
    ) {
        let mut history = History::new(json!({}));
        deploy(&mut history, json!({}), before);
        assert_eq!(effects(&deploy(&mut history, supplied, after)), expected);
    }

    #[rstest]
    #[case::by_the_chart_alone(json!({"tag": "2"}), Severity::Critical)]
    #[case::beside_an_edit_of_the_same_chart(json!({"log": "debug"}), Severity::Warning)]
    #[case::with_a_switch(json!({"other": true}), Severity::Warning)]
    fn deleted_data_stays_open_until_the_resource_is_back(
        #[case] supplied: Value,
        #[case] expected: Severity,
        #[values("Namespace", "CustomResourceDefinition", "PersistentVolumeClaim")] kind: &str,
    ) {
        let resource = format!("kind: {kind}\nmetadata: {{name: a}}");
        let mut history = History::new(json!({}));
        deploy(&mut history, json!({}), &resource);
        let verdict = deploy(&mut history, supplied.clone(), "kind: A");
        assert_eq!(verdict.find(Kind::ChartEffect).unwrap().severity, expected);

        let mut resolved =
            |manifest| deploy(&mut history, supplied.clone(), manifest).resolved.len();
        assert_eq!(["kind: B", "kind: C", "kind: D", &resource].map(&mut resolved), [0, 0, 0, 1]);
    }

    fn workload(kind: &str, volume: bool, mount: bool) -> String {
        let claim = json!({"name": "data", "persistentVolumeClaim": {"claimName": "files"}});
        let mounts = Vec::from_iter(mount.then(|| json!({"name": "data", "mountPath": "/data"})));
        let pod = json!({
            "containers": [{"name": "app", "volumeMounts": mounts}],
            "volumes": Vec::from_iter(volume.then_some(claim)),
        });
        let spec = json!({"template": {"spec": pod}});
        let spec = if kind == "CronJob" { json!({"jobTemplate": {"spec": spec}}) } else { spec };
        json!({"kind": kind, "metadata": {"name": "app"}, "spec": spec}).to_string()
    }

    #[rstest]
    fn a_switch_that_only_unmounts_a_volume_warns_until_it_is_mounted_again(
        #[values("Deployment", "CronJob")] kind: &str,
        #[values(true, false)] keeps_volume: bool,
    ) {
        let mut history = History::new(json!({"persist": true}));
        deploy(&mut history, json!({}), &workload(kind, true, true));
        let unmounted = workload(kind, keeps_volume, false);
        let verdict = deploy(&mut history, json!({"persist": false}), &unmounted);
        assert_eq!(effects(&verdict), format!("{kind}/app lost a persistent volume"));
        assert_eq!(severity(&verdict), Some(Severity::Warning));

        let repair = deploy(&mut history, json!({}), &workload(kind, true, true));
        assert_eq!(repair.resolved.len(), 1);
    }

    const DEFINITION: &str = "kind: CustomResourceDefinition\nmetadata: {name: a}";

    fn severity(verdict: &Verdict) -> Option<Severity> {
        verdict.find(Kind::ChartEffect).map(|finding| finding.severity)
    }

    #[test]
    fn a_new_chart_that_deletes_data_pages_beside_an_edit_but_not_once_that_was_meant() {
        let mut history = History::new(json!({}));
        for expected in [Severity::Critical, Severity::Info] {
            deploy(&mut history, json!({"log": "info"}), DEFINITION);
            let next =
                history.next(json!({"log": "debug"})).with("/chart/metadata/version", "2.0.0");
            let verdict = history.judge(next.with("/manifest", "kind: A"));
            assert_eq!(severity(&verdict), Some(expected));
            history.say(verdict.find(Kind::ChartEffect).unwrap(), true);
        }
    }

    #[test]
    fn a_claim_template_with_another_name_starts_empty() {
        let named = |name| DATABASE.replace("[{}]", &format!("[{{metadata: {{name: {name}}}}}]"));
        let mut history = History::new(json!({}));
        deploy(&mut history, json!({}), &named("data"));
        assert_eq!(
            severity(&deploy(&mut history, json!({}), &named("storage"))),
            Some(Severity::Critical)
        );
    }

    #[rstest]
    #[case::that_was_there_before(DEFINITION, Some(Severity::Warning))]
    #[case::that_the_accident_made("kind: A", None)]
    fn an_open_accident_excuses_deleting_only_data(
        #[case] first: &str,
        #[case] expected: Option<Severity>,
    ) {
        let mut history = History::new(json!({"password": ""}));
        deploy(&mut history, json!({"password": "hunter2", "a": 1}), first);
        deploy(&mut history, json!({"password": "", "a": 1}), &format!("{DEFINITION}\nx: 1"));
        assert_eq!(history.open_pages(), 1);
        assert_eq!(
            severity(&deploy(&mut history, json!({"a": 1, "b": true}), "kind: B")),
            expected
        );
    }

    #[test]
    fn a_password_that_rotates_on_every_upgrade_is_one_finding_that_stays_open() {
        let mut history = History::new(json!({}));
        let verdicts: Vec<_> = (0..8)
            .map(|n| deploy(&mut history, json!({}), &secret(&format!("random-{n}"))))
            .collect();
        assert_eq!(verdicts.iter().flat_map(|verdict| &verdict.findings).count(), 1);
        assert!(verdicts.iter().all(|verdict| verdict.resolved.is_empty()));
    }
}

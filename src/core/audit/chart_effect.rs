//! Harm in the rendered resources that no supplied value explains: a new default took a workload or
//! a volume away, or a template made up another password.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::values_lost::amount;
use super::versions::names_version;
use super::{Case, Detail, FindingKey, Report, Revision, Severity};
use crate::mask::{Needles, names_credential};
use crate::release::{Manifest, Resource};
use crate::text::{enumerate, stands_alone};
use crate::values::{Difference, Value, edits, is_blank, same_or_absent, scalars};

const STATELESS: [&str; 3] = ["Deployment", "DaemonSet", "CronJob"];
/// Under another name, these start without their data.
const STATEFUL: [&str; 2] = ["StatefulSet", "PersistentVolumeClaim"];
const MOST_NAMED: usize = 5;
const SHORTEST_PASSWORD: usize = 6;

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    let is_reinstall = baseline.entry.installation != now.entry.installation;
    if now.entry.is_rollback || is_reinstall || now.record.manifest == baseline.record.manifest {
        return None;
    }
    let mut edits = edits(&baseline.record.supplied, &now.record.supplied);
    edits.retain(|edit| !same_or_absent(baseline.computed(&edit.path), now.computed(&edit.path)));
    let (old, new) = (&baseline.record.manifest, &now.record.manifest);
    let gone = if edits.iter().any(may_remove_resources) { Vec::new() } else { gone(old, new) };
    let rotated = rotated(old, new, &edits);
    if gone.is_empty() && rotated.is_empty() {
        return None;
    }

    let keys = changed_defaults(baseline, now, &gone, &rotated);
    let gone = gone.into_iter().map(|gone| gone.text);
    let effects: Vec<_> = gone.chain(rotated.iter().map(|entry| entry.text.clone())).collect();
    let (cause, advice) = match keys.is_empty() && !rotated.is_empty() {
        true => (
            "A template probably generates this anew on each upgrade, while whatever checks it keeps the old one.",
            "Supply the value, or have the chart use an existing Secret. `helm-logbook export-secret` has the former one.",
        ),
        false => (
            "The chart's templates or defaults changed.",
            "Read the chart's upgrade notes. To keep things as they were, supply the former default, or roll back.",
        ),
    };
    let summary = format!(
        "Revision {}{} did what no supplied value explains: {}.",
        now.record.revision,
        now.chart_change_since(baseline),
        enumerate(&effects, MOST_NAMED),
    );
    let detail = Detail {
        summary,
        reasons: vec![cause.into()],
        effects,
        advice: advice.into(),
        keys,
        ..Detail::default()
    };
    Some(Report { severity: Severity::Warning, detail })
}

/// Another version, size or count takes no workload away. Anything else might.
fn may_remove_resources(edit: &Difference) -> bool {
    let is_amount = |value: &Value| amount(value).is_some_and(|amount| amount > 0.0);
    !names_version(&edit.path) && !is_amount(&edit.after)
}

struct Gone {
    kind: String,
    text: String,
}

fn gone(old: &Manifest, new: &Manifest) -> Vec<Gone> {
    // Parsing is slow, and most upgrades change a Deployment. So the words are counted first.
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("Deployment|DaemonSet|CronJob|StatefulSet|ersistentVolumeClaim")
            .expect("the pattern is tested")
    });
    let words = |manifest: &Manifest| -> Vec<String> {
        WORDS.find_iter(manifest.text()).map(|word| word.as_str().to_owned()).collect()
    };
    let old_words = words(old);
    let has_state = old_words.iter().any(|word| !STATELESS.contains(&word.as_str()));
    if !has_state && old_words == words(new) {
        return Vec::new();
    }

    let is_of_interest = |document: &str| WORDS.is_match(document);
    let (before, after) =
        (old.changed_resources(new, is_of_interest), new.changed_resources(old, is_of_interest));
    let [had, has] = [&before, &after].map(|resources| count_by_kind(resources));
    let successors = Resource::by_identity(&after);
    let mut gone = Vec::new();
    for resource in &before {
        let kind = resource.kind.as_str();
        let is_renamed = has.get(kind) >= had.get(kind);
        let matters = STATEFUL.contains(&kind) || (STATELESS.contains(&kind) && !is_renamed);
        let text = match successors.get(&resource.identity()) {
            Some(successor) => (claims(successor) < claims(resource))
                .then(|| format!("{resource} lost a persistent volume")),
            None => matters.then(|| super::effects::removal(resource)),
        };
        gone.extend(text.map(|text| Gone { kind: kind.into(), text }));
    }
    gone
}

fn count_by_kind(resources: &[Resource]) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for resource in resources {
        *counts.entry(resource.kind.as_str()).or_default() += 1;
    }
    counts
}

/// How many persistent volumes a workload has.
fn claims(workload: &Resource) -> usize {
    let spec = &workload.body["spec"];
    let templates = spec["volumeClaimTemplates"].as_array().map_or(0, Vec::len);
    let volumes = spec["template"]["spec"]["volumes"].as_array().into_iter().flatten();
    templates + volumes.filter(|volume| volume["persistentVolumeClaim"].is_object()).count()
}

struct Rotated {
    text: String,
    /// It never leaves this module.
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
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let edited = Needles::new(edited.map(as_text));
    let is_edited = |content: &str| {
        let mut places = edited.find(content);
        places.any(|place| place.len() >= SHORTEST_PASSWORD || stands_alone(content, &place))
    };

    let mut rotated = Vec::new();
    for secret in before.iter().filter(|resource| resource.is_secret()) {
        let Some(successor) = successors.get(&secret.identity()) else { continue };
        let entries = successor.secret_entries();
        for (name, former) in secret.secret_entries() {
            let Some(content) = entries.get(name).filter(|content| **content != former) else {
                continue;
            };
            if [&former, content].iter().all(|content| is_password(content) && !is_edited(content))
            {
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

/// The defaults in force that changed, and that could have done it.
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

    let kinds: HashSet<_> = gone.iter().map(|gone| gone.kind.as_str()).collect();
    let texts: Vec<_> = gone.iter().map(|gone| gone.text.to_lowercase()).collect();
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
    STATELESS.iter().chain(&STATEFUL).any(|kind| kind.eq_ignore_ascii_case(text))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use crate::audit::fixture::History;
    use crate::audit::{Kind, Verdict};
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

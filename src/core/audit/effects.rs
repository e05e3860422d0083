//! What a revision did to the rendered resources. Nothing here quotes a value that could be
//! sensitive.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::FindingKey;
use super::harm::{self, Harm, WORKLOADS};
use super::versions::{is_older, is_version_label, names_version};
use crate::release::{Record, Resource};
use crate::text::{count, enumerate};
use crate::values::{Difference, NullRules, Path, Segment, Value, as_text, edits_at, is_blank};
use crate::words::words;

const MOST_SHOWN: usize = 12;
/// How many effects a finding stores one by one.
pub const MOST_KEPT: usize = 100;

words! {
    pub enum EffectKind {
        Gone = "gone",
        /// It left the release, and `helm.sh/resource-policy` kept it.
        Kept = "kept",
        New = "new",
        LostVolume = "lost-volume",
        LostField = "lost-field",
        Changed = "changed",
    }
}

/// What happened to one resource, or to the fields of one name in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Effect {
    /// `Kind/name`.
    pub resource: String,
    pub kind: EffectKind,
    pub harm: Harm,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
    /// Before and after, of a field that is safe to quote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<(String, String)>,
}

/// Where in its resource an effect shows.
pub(super) enum Site<'a> {
    Absence,
    Presence,
    Claim(&'a str),
    Field(&'a Difference),
}

/// The effects, worst first. `was_off` says that a lost value was `false`, which makes a new
/// workload a harm.
pub fn between(before: &Record, after: &Record, was_off: bool) -> Vec<Effect> {
    let mut effects = Vec::new();
    visit(before, after, was_off, |effect, _, _| effects.push(effect));
    effects.sort_by_key(|effect| (Reverse(effect.harm), effect.is_merged()));
    let mut seen = HashSet::new();
    effects.retain(|effect| seen.insert(Effect { harm: Harm::None, ..effect.clone() }));
    effects
}

/// Calls `found` for each effect with its resource, which is the later one unless it was removed.
pub(super) fn visit(
    before: &Record,
    after: &Record,
    was_off: bool,
    mut found: impl FnMut(Effect, &Resource, Site),
) {
    let (old, new) = (
        before.manifest.resources_unlike(&after.manifest),
        after.manifest.resources_unlike(&before.manifest),
    );
    let (existed, successors) = (Resource::by_identity(&old), Resource::by_identity(&new));
    let added: Vec<_> = new.iter().filter(|it| !existed.contains_key(&it.identity())).collect();
    let added_kinds: HashSet<_> = added.iter().map(|resource| &resource.kind).collect();
    let kept: HashSet<_> = old.iter().filter(|it| it.is_kept()).map(|it| &*it.name).collect();

    for resource in &old {
        let Some(successor) = successors.get(&resource.identity()) else {
            let harm = harm::of_removal(resource, added_kinds.contains(&resource.kind));
            found(Effect::of_removal(resource, harm), resource, Site::Absence);
            continue;
        };
        let differences = edits_at(&Path::root(), &resource.body, &successor.body);
        let differences = differences.into_iter().filter(|it| !is_version_label(&it.path));
        for difference in differences.flat_map(by_variable) {
            found(Effect::of_change(successor, &difference), successor, Site::Field(&difference));
        }
        let left = harm::claims(successor);
        for claim in harm::claims(resource).into_iter().filter(|claim| !left.contains(claim)) {
            let harm = if kept.contains(claim) { Harm::Service } else { Harm::Data };
            found(
                Effect::new(resource, EffectKind::LostVolume, harm),
                successor,
                Site::Claim(claim),
            );
        }
    }
    for resource in added {
        let starts = was_off && WORKLOADS.contains(&resource.kind.as_str());
        let harm = if starts { Harm::Service } else { Harm::Configuration };
        found(Effect::new(resource, EffectKind::New, harm), resource, Site::Presence);
    }
}

/// Splits a container's whole `env` that came or went into its variables.
fn by_variable(difference: Difference) -> Vec<Difference> {
    let Difference { path, before, after, .. } = &difference;
    let none = Value::Array(Vec::new());
    match (before, after) {
        _ if path.keys().next_back() != Some("env") => vec![difference],
        (Value::Array(_), Value::Null) => edits_at(path, before, &none),
        (Value::Null, Value::Array(_)) => edits_at(path, &none, after),
        _ => vec![difference],
    }
}

/// `env NAME`, for a difference in an environment variable of `resource`, which is its later side.
fn variable(resource: &Resource, difference: &Difference) -> Option<String> {
    let Difference { path, before, after, .. } = difference;
    let segments = path.segments();
    let env = segments.iter().position(|it| matches!(it, Segment::Key(key) if &**key == "env"))?;
    let name = match &segments[env + 1..] {
        [] => None,
        [Segment::Key(name), ..] => Some(&**name),
        [Segment::Index(_)] => before["name"].as_str().or(after["name"].as_str()),
        _ => Segment::follow(&segments[..env + 2], &resource.body)?["name"].as_str(),
    };
    Some(format!("env {}", name?))
}

/// The effects that belong to a loss. A new image is one only if it is older than before, or if one
/// of the lost `keys` chose it.
pub fn of_loss(effects: &[Effect], keys: &[FindingKey]) -> Vec<Effect> {
    let chose = |key: &FindingKey, old: &str, new: &str| {
        let is_in = |image: &str, part: &str| !part.is_empty() && image.contains(part);
        let (before, after) = (as_text(&key.before), as_text(&key.after));
        is_in(&before, old)
            || names_version(&key.path) && (is_in(old, &before) || is_in(new, &after))
    };
    let listed = effects.iter().filter_map(|effect| match &effect.values {
        Some((old, new)) if effect.field == "image" && effect.harm == Harm::None => {
            let is_lost = keys.iter().any(|key| key.counts() && chose(key, old, new));
            let harm = Harm::Configuration;
            (is_lost || is_older(new, old)).then(|| Effect { harm, ..effect.clone() })
        }
        _ => Some(effect.clone()),
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by_key(|effect| (Reverse(effect.harm), effect.is_merged()));
    listed
}

impl Effect {
    pub(super) fn new(resource: &Resource, kind: EffectKind, harm: Harm) -> Self {
        Self { resource: resource.to_string(), kind, harm, field: String::new(), values: None }
    }

    pub(super) fn of_removal(resource: &Resource, harm: Harm) -> Self {
        let kind = if resource.is_kept() { EffectKind::Kept } else { EffectKind::Gone };
        Self::new(resource, kind, harm)
    }

    fn of_change(resource: &Resource, difference: &Difference) -> Self {
        let Difference { path, before, after, .. } = difference;
        let keys: Vec<_> = path.keys().collect();
        let last = || keys.last().copied().unwrap_or_default().to_owned();
        let quotable = match keys[..] {
            _ if resource.is_secret() || [before, after].iter().any(|it| it.is_object()) => None,
            ["spec", "replicas" | "minReplicas" | "maxReplicas"]
            | ["spec", .., "containers" | "initContainers", "image"]
            | ["spec", "image"] => Some(last()),
            ["spec", .., "resources", bound @ ("requests" | "limits"), what] => {
                Some(format!("{what} {bound}"))
            }
            _ => None,
        };
        let shown = |value: &Value| if value.is_null() { "none".into() } else { as_text(value) };
        let has_gone = after.is_null() || (is_blank(Some(after)) && !is_blank(Some(before)));
        let is_lost = has_gone && quotable.is_none();
        let kind = if is_lost { EffectKind::LostField } else { EffectKind::Changed };
        Self {
            values: quotable.as_ref().map(|_| (shown(before), shown(after))),
            field: quotable.or_else(|| variable(resource, difference)).unwrap_or_else(last),
            ..Self::new(resource, kind, harm::of_change(resource, difference))
        }
    }

    /// Whether it shares a line with the other fields of its resource.
    fn is_merged(&self) -> bool {
        !self.field.is_empty() && self.values.is_none()
    }
}

/// One line for each resource that came or went, one for each field that is quoted, and one for the
/// other fields of a resource.
pub fn describe<'a>(effects: impl IntoIterator<Item = &'a Effect>) -> Vec<String> {
    let mut lines = Vec::<Vec<&Effect>>::new();
    let mut more = HashSet::new();
    for effect in effects {
        let shares = |line: &Vec<&Effect>| {
            effect.is_merged() && line[0].is_merged() && line[0].resource == effect.resource
        };
        match lines.iter().position(shares) {
            Some(line) => lines[line].push(effect),
            None if lines.len() < MOST_SHOWN => lines.push(vec![effect]),
            None => _ = more.insert((&effect.resource, effect.values.as_ref().map(|_| effect))),
        }
    }
    let more = (!more.is_empty()).then(|| format!("and {}", count(more.len(), "more change")));
    lines.iter().map(|line| sentence(line)).chain(more).collect()
}

/// One sentence for the effects on one resource, which come worst first.
fn sentence(effects: &[&Effect]) -> String {
    let Effect { resource, kind, harm, field, values } = effects[0];
    if let Some((before, after)) = values {
        return format!("{resource}: {field} {before} to {after}");
    }
    let fields = |kind| {
        // A changed checksum is not worth naming beside the change that caused it.
        let matters = |effect: &Effect| effect.harm > Harm::None || *harm == Harm::None;
        let of_kind = effects.iter().filter(|effect| effect.kind == kind && matters(effect));
        Some(enumerate(of_kind.map(|effect| &effect.field), 4)).filter(|names| !names.is_empty())
    };
    let mut parts = [
        fields(EffectKind::LostField).map(|names| format!("lost {names}")),
        fields(EffectKind::Changed).map(|names| format!("{names} changed")),
    ];
    match kind {
        EffectKind::Gone => return format!("{resource} is gone"),
        EffectKind::Kept => {
            return format!("{resource} is kept, but is no longer part of the release");
        }
        EffectKind::New => return format!("{resource} is new"),
        EffectKind::LostVolume => return format!("{resource} lost a persistent volume"),
        EffectKind::LostField => {}
        EffectKind::Changed => parts.reverse(),
    }
    format!("{resource}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", and "))
}

/// One line for each resource that was harmed, worst first, with no value in it.
pub fn by_resource<'a>(effects: impl IntoIterator<Item = &'a Effect>) -> Vec<String> {
    let mut resources = Vec::<Vec<Effect>>::new();
    for effect in effects.into_iter().filter(|effect| effect.harm > Harm::None) {
        let effect = Effect { values: None, ..effect.clone() };
        match resources.iter_mut().find(|own| own[0].resource == effect.resource) {
            Some(own) if own.iter().any(|it| it.field == effect.field) => {}
            Some(own) => own.push(effect),
            None => resources.push(vec![effect]),
        }
    }
    let line = |own: &Vec<Effect>| {
        let has_fallen = |it: &&Effect| it.harm == Harm::Capacity && it.kind == EffectKind::Changed;
        let fallen = enumerate(own.iter().take_while(has_fallen).map(|it| &it.field), 4);
        match fallen.is_empty() {
            true => sentence(&own.iter().collect::<Vec<_>>()),
            false => format!("{}: {fallen} fell by half or more", own[0].resource),
        }
    };
    resources.iter().map(line).collect()
}

/// The resources of `before` that `after` does not have in any form.
pub fn dropped(before: &Record, after: &Record) -> Vec<Resource> {
    let new = after.manifest.resources_unlike(&before.manifest);
    let mut old = before.manifest.resources_unlike(&after.manifest);
    let successors: HashSet<_> = new.iter().map(Resource::identity).collect();
    old.retain(|resource| !successors.iter().any(|it| *it == resource.identity()));
    old
}

/// Whether `helm rollback` is sure to work. Helm 4 fails on a field that someone has changed by
/// hand, Helm 3 fails on a removed resource that still exists, and neither restores what a hook
/// wrote.
pub fn is_plain_rollback_enough(records: [&Record; 2], dropped: &[Resource]) -> bool {
    let may_linger = |resource: &Resource| {
        let has_finalizers = !resource.body["metadata"]["finalizers"].is_null();
        resource.is_kept() || resource.holds_data() || has_finalizers
    };
    records.iter().all(|record| record.null_rules == NullRules::Helm3)
        && !dropped.iter().any(may_linger)
        && (records[0].hooks == records[1].hooks || records[0].lasting_hooks().is_empty())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::release::fixture::Fixture;

    const KEPT: &str = "kind: PersistentVolumeClaim\n\
                        metadata: {name: a, annotations: {helm.sh/resource-policy: keep}}";

    fn pod(spec: &str) -> String {
        format!("kind: Deployment\nspec: {{template: {{spec: {spec}}}}}")
    }

    fn memory(amount: &str) -> String {
        pod(&format!("{{containers: [{{name: a, resources: {{limits: {{memory: {amount}}}}}}}]}}"))
    }

    #[rstest]
    #[case("kind: CustomResourceDefinition", "", Harm::Data)]
    #[case(&pod("{volumes: [{persistentVolumeClaim: {claimName: a}}]}"), &pod("{}"), Harm::Data)]
    #[case(KEPT, "", Harm::Configuration)]
    #[case("kind: NetworkPolicy", "", Harm::Access)]
    #[case(
        "kind: Secret\ndata: {PASSWORD: YQ==}",
        "kind: Secret\ndata: {PASSWORD: ''}",
        Harm::Access
    )]
    #[case(
        "kind: Secret\ndata: {COUNTRY: YQ==}",
        "kind: Secret\ndata: {COUNTRY: ''}",
        Harm::Configuration
    )]
    #[case(
        "kind: Secret\nmetadata: {name: a1}",
        "kind: Secret\nmetadata: {name: a2}",
        Harm::Configuration
    )]
    #[case(&pod("{securityContext: {runAsNonRoot: true}}"), &pod("{}"), Harm::Access)]
    #[case("kind: Ingress\nspec: {tls: [{secretName: a}]}", "kind: Ingress", Harm::Access)]
    #[case("kind: HTTPRoute", "", Harm::Service)]
    #[case("kind: A\nspec: {replicas: 0}", "kind: A\nspec: {replicas: 2}", Harm::Service)]
    #[case("kind: A\nspec: {replicas: 40}", "kind: A\nspec: {replicas: 2}", Harm::Capacity)]
    #[case("kind: A\nspec: {replicas: 3}", "kind: A\nspec: {replicas: 2}", Harm::Configuration)]
    #[case(&memory("1Gi"), &memory("512Mi"), Harm::Capacity)]
    #[case(&memory("900M"), &memory("1Gi"), Harm::Configuration)]
    #[case(
        "kind: A\nmetadata: {annotations: {prometheus.io/scrape: a}}",
        "kind: A",
        Harm::Configuration
    )]
    #[case("kind: A\nmetadata: {annotations: {example.org/author: a}}", "kind: A", Harm::None)]
    fn the_worst_effect_comes_first(#[case] before: &str, #[case] after: &str, #[case] harm: Harm) {
        let [before, after] =
            [before, after].map(|text| Fixture::new(1).with("/manifest", text).record());
        assert_eq!(between(&before, &after, false)[0].harm, harm);
    }

    #[rstest]
    #[case::changed("[{name: A, value: a}, {name: B, value: c}]", "env B changed")]
    #[case::one_goes_and_one_changes("[{name: B, value: c}]", "lost env A, and env B changed")]
    #[case::emptied("[{name: A, value: ''}, {name: B, value: b}]", "lost env A")]
    #[case::all_go("null", "lost env A and env B")]
    fn a_variable_is_named(#[case] env: &str, #[case] expected: &str) {
        let [before, after] = ["[{name: A, value: a}, {name: B, value: b}]", env].map(|env| {
            let manifest = pod(&format!("{{containers: [{{name: a, env: {env}}}]}}"));
            Fixture::new(1).with("/manifest", manifest).record()
        });
        assert_eq!(
            describe(&between(&before, &after, false)),
            [format!("Deployment/: {expected}")]
        );
    }

    fn deployment(version: &str, replicas: u32) -> Record {
        let labels =
            format!("{{helm.sh/chart: app-{version}, app.kubernetes.io/version: {version}}}");
        let containers = format!("{{containers: [{{name: a, image: 'app:{version}'}}]}}");
        let manifest = format!(
            "kind: Deployment\nmetadata: {{name: a, labels: {labels}}}\n\
             spec: {{replicas: {replicas}, template: {{spec: {containers}}}}}"
        );
        Fixture::new(1).with("/manifest", manifest).record()
    }

    #[rstest]
    #[case::the_point_of_the_upgrade("1.5.0", "replicas", None)]
    #[case::a_tag_that_was_lost("2.0.0", "image.tag", Some("image app:1.4.0 to app:2.0.0"))]
    #[case::an_older_build("1.3.0", "replicas", Some("image app:1.4.0 to app:1.3.0"))]
    fn another_version_is_an_effect_only_by_accident(
        #[case] version: &str,
        #[case] lost: &str,
        #[case] expected: Option<&str>,
    ) {
        let key = FindingKey::new(lost.parse().unwrap(), Some(&"1.4.0".into()), None);
        let all = between(&deployment("1.4.0", 6), &deployment(version, 2), false);
        let effects = of_loss(&all, &[key]);
        let expected = ["replicas 6 to 2"].into_iter().chain(expected);
        let expected: Vec<_> = expected.map(|what| format!("Deployment/a: {what}")).collect();
        assert_eq!(describe(&effects), expected);
        assert_eq!(by_resource(&effects), ["Deployment/a: replicas fell by half or more"]);
    }
}

//! What a revision did to the rendered resources. Nothing here quotes a value that could be
//! sensitive.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::harm::{self, Harm, WORKLOADS};
use crate::release::{Record, Resource};
use crate::text::{count, enumerate};
use crate::values::{Difference, NullRules, Path, Value, edits_at};

const MOST_SHOWN: usize = 12;

pub struct Effect {
    pub harm: Harm,
    pub text: String,
}

/// Worst first. If a switch that `was_off` is among the losses, a new workload is a harm.
pub fn between(before: &Record, after: &Record, was_off: bool) -> Vec<Effect> {
    let (old, new) = (
        before.manifest.resources_unlike(&after.manifest),
        after.manifest.resources_unlike(&before.manifest),
    );
    let (existed, successors) = (Resource::by_identity(&old), Resource::by_identity(&new));
    let added: Vec<_> = new.iter().filter(|it| !existed.contains_key(&it.identity())).collect();
    let added_kinds: HashSet<_> = added.iter().map(|resource| &resource.kind).collect();
    let kept: HashSet<_> = old.iter().filter(|it| it.is_kept()).map(|it| &*it.name).collect();

    let mut effects = Vec::new();
    for resource in &old {
        let Some(successor) = successors.get(&resource.identity()) else {
            let harm = harm::of_removal(resource, added_kinds.contains(&resource.kind));
            effects.push(Effect { harm, text: removal(resource) });
            continue;
        };
        effects.extend(changes(resource, successor));
        let left = harm::claims(successor);
        if let Some(claim) = harm::claims(resource).iter().find(|claim| !left.contains(claim)) {
            let harm = if kept.contains(claim) { Harm::Service } else { Harm::Data };
            effects.push(Effect { harm, text: format!("{resource} lost a persistent volume") });
        }
    }
    effects.extend(added.iter().map(|resource| {
        let starts = was_off && WORKLOADS.contains(&resource.kind.as_str());
        let harm = if starts { Harm::Service } else { Harm::Configuration };
        Effect { harm, text: format!("{resource} is new") }
    }));
    effects.sort_by_key(|effect| Reverse(effect.harm));
    effects
}

pub fn removal(resource: &Resource) -> String {
    match resource.is_kept() {
        true => format!("{resource} is kept, but is no longer part of the release"),
        false => format!("{resource} is gone"),
    }
}

/// The resources of `before` that `after` does not have in any form.
pub fn dropped(before: &Record, after: &Record) -> Vec<Resource> {
    let new = after.manifest.resources_unlike(&before.manifest);
    let mut old = before.manifest.resources_unlike(&after.manifest);
    let successors: HashSet<_> = new.iter().map(Resource::identity).collect();
    old.retain(|resource| !successors.iter().any(|it| *it == resource.identity()));
    old
}

pub fn deleted_claims(dropped: &[Resource]) -> Vec<String> {
    let claims = dropped.iter().filter(|it| it.kind == Resource::CLAIM && !it.is_kept());
    claims.map(|claim| claim.name.clone()).collect()
}

/// Helm 4 stops at a field that someone has changed by hand, and Helm 3 at a resource that has
/// outlived its removal. Neither puts back what a hook has written.
pub fn is_plain_rollback_enough(records: [&Record; 2], dropped: &[Resource]) -> bool {
    let may_linger = |resource: &Resource| {
        let has_finalizers = !resource.body["metadata"]["finalizers"].is_null();
        resource.is_kept() || resource.holds_data() || has_finalizers
    };
    records.iter().all(|record| record.null_rules == NullRules::Helm3)
        && !dropped.iter().any(may_linger)
        && (records[0].hooks == records[1].hooks || records[0].lasting_hooks().is_empty())
}

pub fn describe(effects: &[Effect]) -> Vec<String> {
    let more = effects.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0);
    let shown = effects.iter().take(MOST_SHOWN).map(|effect| effect.text.clone());
    shown.chain(more.map(|more| format!("and {}", count(more, "more change")))).collect()
}

/// One effect for each field that is safe to quote, and one for all the others.
fn changes(old: &Resource, new: &Resource) -> Vec<Effect> {
    let (mut effects, mut others) = (Vec::new(), BTreeSet::new());
    for difference in edits_at(&Path::root(), &old.body, &new.body) {
        let harm = harm::of_change(old, &difference);
        match quoted(&difference).filter(|_| !old.is_secret()) {
            Some(what) => effects.push(Effect { harm, text: format!("{old}: {what}") }),
            None => others.extend(
                difference.path.keys().next_back().map(|it| (Reverse(harm), it.to_owned())),
            ),
        }
    }
    if let Some(&(Reverse(harm), _)) = others.first() {
        let mut seen = HashSet::new();
        let names = others.iter().map(|(_, name)| name).filter(|name| seen.insert(*name));
        effects.push(Effect { harm, text: format!("{old}: {} changed", enumerate(names, 4)) });
    }
    effects
}

fn quoted(Difference { path, before, after, .. }: &Difference) -> Option<String> {
    let shown = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let change = || format!("{} to {}", shown(before), shown(after));
    let keys: Vec<_> = path.keys().collect();
    Some(match keys[..] {
        ["spec", field @ ("replicas" | "minReplicas" | "maxReplicas")] => {
            format!("{field} {}", change())
        }
        ["spec", .., field @ ("volumes" | "rules" | "tls")] if after.is_null() => {
            format!("lost {field}")
        }
        ["spec", .., "containers", "image"] => format!("image {}", change()),
        ["spec", .., "resources", bound @ ("requests" | "limits"), what] => {
            format!("{what} {bound} {}", change())
        }
        _ => return None,
    })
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
}

//! What a revision did to the rendered resources. Nothing here quotes a value that could be
//! sensitive.

use std::collections::{BTreeSet, HashSet};

use crate::release::{Record, Resource};
use crate::text::{count, enumerate};
use crate::values::{Difference, NullRules, Path, Value, edits_at};

const MOST_SHOWN: usize = 12;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Effect {
    pub harm: Harm,
    text: String,
}

/// Worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// A resource, replicas, a volume or a host went.
    Removal,
    /// Another image, or other requests and limits.
    Workload,
    Other,
}

/// Worst first.
pub fn between(before: &Record, after: &Record) -> Vec<Effect> {
    let (old, new) = (
        before.manifest.resources_unlike(&after.manifest),
        after.manifest.resources_unlike(&before.manifest),
    );
    let successors = Resource::by_identity(&new);
    let mut effects = BTreeSet::new();
    for resource in &old {
        match successors.get(&resource.identity()) {
            Some(successor) => effects.extend(changes(resource, successor)),
            None => effects.extend([Effect { harm: Harm::Removal, text: removal(resource) }]),
        }
    }
    let existed: HashSet<_> = old.iter().map(Resource::identity).collect();
    let added = new.iter().filter(|resource| !existed.contains(&resource.identity()));
    effects.extend(
        added.map(|resource| Effect { harm: Harm::Other, text: format!("{resource} is new") }),
    );
    effects.into_iter().collect()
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

fn changes(old: &Resource, new: &Resource) -> Vec<Effect> {
    let (mut effects, mut others) = (Vec::new(), BTreeSet::new());
    for difference in edits_at(&Path::root(), &old.body, &new.body) {
        match notable(&difference).filter(|_| !old.is_secret()) {
            Some((harm, what)) => effects.push(Effect { harm, text: format!("{old}: {what}") }),
            None => others.extend(difference.path.keys().next_back().map(str::to_owned)),
        }
    }
    if !others.is_empty() {
        effects.push(Effect {
            harm: Harm::Other,
            text: format!("{old}: {} changed", enumerate(others, 4)),
        });
    }
    effects
}

fn notable(Difference { path, before, after, .. }: &Difference) -> Option<(Harm, String)> {
    let shown = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let change = || format!("{} to {}", shown(before), shown(after));
    let keys: Vec<_> = path.keys().collect();
    match keys[..] {
        ["spec", field @ ("replicas" | "minReplicas" | "maxReplicas")] => {
            let harm =
                if after.as_u64() < before.as_u64() { Harm::Removal } else { Harm::Workload };
            Some((harm, format!("{field} {}", change())))
        }
        [
            "spec",
            ..,
            field
            @ ("volumes" | "volumeClaimTemplates" | "persistentVolumeClaim" | "rules" | "tls"),
        ] if after.is_null() => Some((Harm::Removal, format!("lost {field}"))),
        ["spec", .., "containers", "image"] => {
            Some((Harm::Workload, format!("image {}", change())))
        }
        ["spec", .., "resources", bound @ ("requests" | "limits"), what] => {
            Some((Harm::Workload, format!("{what} {bound} {}", change())))
        }
        _ => None,
    }
}

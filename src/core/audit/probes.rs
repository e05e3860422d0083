//! Whether the effects of an open finding still show in a later revision's resources.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::effects::{self, Effect, Site};
use super::harm;
use crate::release::{Digest, Manifest, Record, Resource, digest_of};
use crate::values::{Difference, ENTRY_NAMES, Segment, Value};

/// An effect on more fields than this is not followed, and lasts as long as its finding.
const MOST_PER_EFFECT: usize = 200;

/// One thing that is true of a resource while an effect lasts.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Probe {
    /// The effect's index among the finding's.
    effect: usize,
    kind: String,
    namespace: Option<String>,
    name: String,
    test: Test,
}

#[derive(Clone, Serialize, Deserialize)]
enum Test {
    IsAbsent,
    IsPresent,
    LacksClaim(String),
    Holds(Vec<PathStep>, Digest),
}

#[derive(Clone, Serialize, Deserialize)]
enum PathStep {
    Key(String),
    Index(usize),
    /// By its [`identity`], since a repair may shift a list.
    Entry(Digest),
}

/// The probes for those `listed` effects that the two records show.
pub(super) fn of(listed: &[Effect], before: &Record, after: &Record) -> Vec<Probe> {
    let mut probes = vec![Vec::new(); listed.len()];
    effects::visit(before, after, false, |found, resource, site| {
        let is_it = |it: &Effect| {
            (&it.resource, it.kind, &it.field, &it.values)
                == (&found.resource, found.kind, &found.field, &found.values)
        };
        let Some(effect) = listed.iter().position(is_it) else { return };
        let test = match site {
            Site::Absence => Test::IsAbsent,
            Site::Presence => Test::IsPresent,
            Site::Claim(claim) => Test::LacksClaim(claim.into()),
            Site::Field(field) => {
                Test::Holds(steps(field, &resource.body), digest_of(&field.after))
            }
        };
        let Resource { kind, namespace, name, .. } = resource;
        let (kind, namespace, name) = (kind.clone(), namespace.clone(), name.clone());
        probes[effect].push(Probe { effect, kind, namespace, name, test });
    });
    probes.into_iter().filter(|own| own.len() <= MOST_PER_EFFECT).flatten().collect()
}

/// The indexes of the effects of which nothing shows in `now`.
pub(super) fn put_right(probes: &[Probe], now: &Record) -> Vec<usize> {
    let is_wanted =
        |text: &str| probes.iter().any(|it| text.contains(&it.kind) && text.contains(&it.name));
    let resources = now.manifest.changed_resources(&Manifest::new(String::new()), is_wanted);
    let resources: HashMap<_, _> = Resource::by_identity(&resources);
    let mut effects: BTreeSet<_> = probes.iter().map(|probe| probe.effect).collect();
    for Probe { effect, kind, namespace, name, test } in probes {
        let lasts = match (test, resources.get(&(kind.as_str(), namespace.as_deref(), &**name))) {
            (Test::IsPresent, resource) => resource.is_some(),
            // Deleting a resource does not mend it.
            (_, None) => true,
            (Test::IsAbsent, Some(_)) => false,
            (Test::LacksClaim(claim), Some(it)) => !harm::claims(it).contains(&claim.as_str()),
            (Test::Holds(steps, value), Some(it)) => digest_of(follow(steps, &it.body)) == *value,
        };
        if lasts {
            effects.remove(effect);
        }
    }
    effects.into_iter().collect()
}

fn name_of(entry: &Value) -> Option<&Value> {
    ENTRY_NAMES.iter().find_map(|field| entry.get(field))
}

fn identity(entry: &Value) -> Digest {
    digest_of(name_of(entry).unwrap_or(entry))
}

/// The steps that lead to a difference in `body`, which is its later side.
fn steps(Difference { path, before, after, .. }: &Difference, body: &Value) -> Vec<PathStep> {
    let segments = path.segments();
    let step = |(depth, segment): (usize, &Segment)| match segment {
        Segment::Key(key) => PathStep::Key(key.to_string()),
        Segment::Index(_) if depth + 1 == segments.len() => {
            PathStep::Entry(identity(if after.is_null() { before } else { after }))
        }
        Segment::Index(index) => Segment::follow(&segments[..=depth], body)
            .and_then(name_of)
            .map_or(PathStep::Index(*index), |name| PathStep::Entry(digest_of(name))),
    };
    segments.iter().enumerate().map(step).collect()
}

fn follow<'a>(steps: &[PathStep], body: &'a Value) -> &'a Value {
    steps.iter().fold(body, |value, step| match step {
        PathStep::Key(key) => &value[key],
        PathStep::Index(index) => &value[*index],
        PathStep::Entry(wanted) => {
            let mut entries = value.as_array().into_iter().flatten();
            entries.find(|entry| identity(entry) == *wanted).unwrap_or(&Value::Null)
        }
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::release::fixture::Fixture;

    #[rstest]
    #[case::a_resource_is_back("kind: Service", "", "kind: Service", true)]
    #[case::another_is("kind: Service", "", "kind: Ingress", false)]
    #[case::set_anew("kind: A\na: 6", "kind: A\na: 2", "kind: A\na: 8", true)]
    #[case::deleted_since("kind: A\na: 6", "kind: A\na: 2", "", false)]
    #[case::one_entry_of_two(
        "kind: A\na: [p, q, r]",
        "kind: A\na: [r]",
        "kind: A\na: [p, r]",
        false
    )]
    #[case::both("kind: A\na: [p, q, r]", "kind: A\na: [r]", "kind: A\na: [q, r, p]", true)]
    #[case::only_shifted(
        "kind: A\na: [{name: p, value: 1}]",
        "kind: A\na: [{name: p, value: 2}]",
        "kind: A\na: [{name: q, value: 1}, {name: p, value: 2}]",
        false
    )]
    fn an_effect_is_put_right_once_nothing_shows_of_it(
        #[case] before: &str,
        #[case] after: &str,
        #[case] later: &str,
        #[case] expected: bool,
    ) {
        let [before, after, later] =
            [before, after, later].map(|text| Fixture::new(1).with("/manifest", text).record());
        let probes = of(&effects::between(&before, &after, false), &before, &after);
        assert!(!probes.is_empty() && put_right(&probes, &after).is_empty());
        assert_eq!(put_right(&probes, &later) == [0], expected);
    }
}

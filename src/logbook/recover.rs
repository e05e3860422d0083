//! A values file that brings lost values back, and keeps whatever has been supplied since.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::values::tree_of;
use super::{Finding, Layer, Logbook, LogbookError, Question, Release, Result, Revision, RevisionRef, Selector, State};
use crate::audit::{Key, Kind, Origin, Outcome, Severity};
use crate::seal::holds_mask;
use crate::store::FindingFilter;
use crate::text::enumerate;
use crate::values::{ENTRY_NAMES, Path, Tree, Value, insert, leaves, pair_entries, same, same_or_absent};

/// Undoes the release's open critical losses, or the one finding that is named. It refuses rather than hold a mask.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct RecoverValues {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    /// The id of any `values-lost` finding of the release.
    pub finding: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Recovery {
    pub release: Release,
    /// The ids of the findings that it undoes.
    pub findings: Vec<String>,
    /// For `helm upgrade -f`: what the latest revision supplies or carries, and what was lost.
    #[schema(value_type = Object)]
    pub values: Tree,
    /// The paths that were put back.
    #[schema(value_type = Vec<String>)]
    pub restored: Vec<Path>,
    /// Values that gave way to another supplied one. Only a person can tell which was meant, so the later one stays.
    pub replaced: Vec<Replaced>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Replaced {
    #[schema(value_type = String)]
    pub path: Path,
    pub before: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Masked,
    Revealed,
}

impl Question for RecoverValues {
    type Answer = Recovery;

    async fn answer(&self, logbook: &Logbook) -> Result<Recovery> {
        let recovery = self.recover(logbook, Sight::Masked).await?;
        let masked: Vec<_> = leaves(&recovery.values).into_iter().filter(|(_, value)| holds_mask(value)).collect();
        if masked.is_empty() {
            return Ok(recovery);
        }
        Err(LogbookError::Invalid(format!(
            "the values of {} are sensitive at {}, and Helm would deploy a mask as it is: \
             run `helm-logbook recover-values` with --reveal where the database and its key are",
            recovery.release,
            enumerate(masked.iter().map(|(path, _)| path), 3),
        )))
    }
}

impl RecoverValues {
    /// The answer with its sensitive values. It needs the key, and is not a [`Question`].
    pub async fn reveal(&self, logbook: &Logbook) -> Result<Recovery> {
        self.recover(logbook, Sight::Revealed).await
    }

    async fn recover(&self, logbook: &Logbook, sight: Sight) -> Result<Recovery> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let findings = self.findings(logbook, &release).await?;
        let mut values = chosen(logbook, &release, &logbook.revision(&release, None).await?, sight).await?;
        let (mut restored, mut replaced) = (Vec::new(), BTreeMap::new());
        for finding in &findings {
            let Some(baseline) = finding.baseline_id.clone().map(RevisionRef::Id) else { continue };
            let baseline =
                chosen(logbook, &release, &logbook.revision(&release, Some(&baseline)).await?, sight).await?;
            for key in &finding.detail.keys {
                let (path, now) = (&key.path, key.path.get(&values));
                // Where the baseline's defaults were in doubt, a lost value need not have been told from them.
                let before = match path.get(&baseline) {
                    Some(before) => before.clone(),
                    None if sight == Sight::Masked || !holds_mask(&key.before) => key.before.clone(),
                    None => computed_at(logbook, &release, finding, path).await?,
                };
                if now.is_some_and(|now| same(now, &before)) {
                    continue;
                }
                if !is_still_lost(finding, key, now) {
                    replaced.insert(path.clone(), before);
                    continue;
                }
                let value = match (key.outcome, &before, now) {
                    (Some(Outcome::Shrunk), Value::Array(old), Some(Value::Array(new))) => {
                        refill(old, new, |index, entry| _ = replaced.insert(path.index(index), entry.clone())).into()
                    }
                    _ => before,
                };
                insert(&mut values, path, value);
                restored.push(path.clone());
            }
        }
        restored.sort();
        restored.dedup();
        replaced.retain(|path, before| !same_or_absent(Some(before), path.get(&values)));
        Ok(Recovery {
            release,
            findings: findings.into_iter().map(|finding| finding.id).collect(),
            values,
            restored,
            replaced: replaced.into_iter().map(|(path, before)| Replaced { path, before }).collect(),
        })
    }

    /// The latest first, so that they are undone in turn.
    async fn findings(&self, logbook: &Logbook, release: &Release) -> Result<Vec<Finding>> {
        let Some(id) = &self.finding else {
            let filter = FindingFilter { releases: release.filter(), id: None, state: Some(State::Open) };
            let mut findings = logbook.store.findings(filter).await?;
            findings.retain(|finding| finding.kind == Kind::ValuesLost && finding.severity == Severity::Critical);
            return Ok(findings);
        };
        let finding = logbook.finding(id).await?;
        let Finding { id, kind, cluster, namespace, release: name, .. } = &finding;
        if (*kind, cluster, namespace, name)
            != (Kind::ValuesLost, &release.cluster, &release.namespace, &release.release)
        {
            return Err(LogbookError::Invalid(format!(
                "finding {id} is {kind} of {name} in {namespace}: name a values-lost finding of {release}"
            )));
        }
        Ok(vec![finding])
    }
}

/// A resolved finding has nothing outstanding. Whoever names it wants back what nobody supplies now.
fn is_still_lost(finding: &Finding, key: &Key, supplied_now: Option<&Value>) -> bool {
    match finding.state {
        State::Resolved => key.counts() && supplied_now.is_none(),
        _ => finding.outstanding.contains(&key.path),
    }
}

/// What the user chose for a revision: what was supplied, and what `--reuse-values` carried, which a file must now say.
async fn chosen(logbook: &Logbook, release: &Release, revision: &Revision, sight: Sight) -> Result<Tree> {
    let leaves = logbook.store.leaves(release, revision).await?;
    let carried: Vec<_> =
        leaves.iter().filter(|(_, (_, leaf))| leaf.origin == Origin::Carried).map(|(path, _)| path.clone()).collect();
    let (mut values, computed) = match sight {
        Sight::Masked => (tree_of(leaves.clone(), Layer::Supplied), tree_of(leaves, Layer::Computed)),
        Sight::Revealed => logbook.record(revision).await.map(|record| (record.supplied.clone(), record.computed()))?,
    };
    for path in carried {
        insert(&mut values, &path, path.get(&computed).cloned().unwrap_or_default());
    }
    Ok(values)
}

/// Unmasked, in the baseline of `finding`.
async fn computed_at(logbook: &Logbook, release: &Release, finding: &Finding, path: &Path) -> Result<Value> {
    let baseline = logbook.revision(release, finding.baseline_id.clone().map(RevisionRef::Id).as_ref()).await?;
    Ok(path.get(&logbook.record(&baseline).await?.computed()).cloned().unwrap_or_default())
}

/// The list `now` with the entries that it lost since `before`, in their old places.
fn refill(before: &[Value], now: &[Value], mut displaced: impl FnMut(usize, &Value)) -> Vec<Value> {
    // `--set 'env[2].value=x'` supplies nulls before that index, and there a part of an entry.
    let patches = |old: &Value, new: &Value| match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.keys().all(|key| old.contains_key(key) && !ENTRY_NAMES.contains(&key.as_str()))
        }
        _ => false,
    };
    let is_by_index =
        now.first().is_some_and(Value::is_null) || before.iter().zip(now).any(|(old, new)| patches(old, new));
    let pairs = match is_by_index {
        true => (0..before.len().max(now.len())).map(|index| (Some(index), Some(index))).collect(),
        false => pair_entries(before, now),
    };
    let entry = |(index, (old, new)): (usize, (Option<usize>, Option<usize>))| match (
        old.and_then(|old| before.get(old)),
        new.and_then(|new| now.get(new)).filter(|new| !new.is_null()),
    ) {
        (Some(old @ Value::Object(entry)), Some(new @ Value::Object(patch))) if patches(old, new) => {
            Some(entry.clone().into_iter().chain(patch.clone()).collect())
        }
        (Some(old), Some(new)) if !same(old, new) => {
            displaced(index, old);
            Some(new.clone())
        }
        (old, new) => new.or(old).cloned(),
    };
    pairs.into_iter().enumerate().filter_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case::a_new_entry_follows_the_old_ones(
        json!([{"name": "A"}, {"name": "B"}]), json!([{"name": "C"}]), json!([{"name": "A"}, {"name": "B"}, {"name": "C"}]), 0,
    )]
    #[case::an_edited_entry_keeps_its_place(
        json!([{"name": "A", "value": 1}, {"name": "B", "value": 2}]), json!([{"name": "B", "value": 3}]),
        json!([{"name": "A", "value": 1}, {"name": "B", "value": 3}]), 1,
    )]
    #[case::set_by_index(json!(["a", "b", "c"]), json!([null, "x"]), json!(["a", "x", "c"]), 1)]
    #[case::set_within_an_entry(
        json!([{"name": "A", "value": 1}, {"name": "B"}]), json!([{"value": 3}]), json!([{"name": "A", "value": 3}, {"name": "B"}]), 0,
    )]
    #[case::scalars_that_were_dropped(json!(["a", "b", "c"]), json!(["c"]), json!(["a", "b", "c"]), 0)]
    fn a_shrunk_list_is_refilled(
        #[case] before: Value,
        #[case] now: Value,
        #[case] expected: Value,
        #[case] displaced: usize,
    ) {
        let mut count = 0;
        let list = refill(before.as_array().unwrap(), now.as_array().unwrap(), |_, _| count += 1);
        assert_eq!((Value::from(list), count), (expected, displaced));
    }
}

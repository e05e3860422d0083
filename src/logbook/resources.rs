//! What differs between the resources that two revisions rendered. They are masked first, and
//! compared then.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::diff::Side;
use super::{Delta, Logbook, Masking, Result};
use crate::mask::{Masker, align_masks};
use crate::release::{Manifest, Record, Resource};
use crate::values::{Change, Difference, Path, Value};

/// What makes two resources the same one: whether it is a hook, its kind, its namespace and its
/// name.
type Identity = (bool, String, Option<String>, String);

/// A masked resource.
struct Shown {
    title: String,
    body: Value,
    plain: Value,
}

impl Logbook {
    pub(super) async fn compare_resources(
        &self,
        from: Option<Side<'_>>,
        to: Side<'_>,
        masking: Masking,
    ) -> Result<Vec<Delta>> {
        let store = self.store()?;
        let key = store.key().await?;
        let mut sides = Vec::new();
        for (release, revision) in [Some(to), from].into_iter().flatten() {
            let (record, mut secrets) =
                (self.record(revision).await?, store.secrets(&key, release).await?);
            let runs_in = record.runs_in(&release.namespace);
            let policy = self.policy.for_release(&release.cluster, runs_in, &release.release);
            secrets.learn(&record, &policy);
            sides.push((release.namespace.as_str(), record, secrets, policy));
        }
        // Nothing of one namespace decides how another's is masked, or it could be guessed from there.
        let maskers: Vec<_> = (sides.iter())
            .map(|(namespace, _, secrets, policy)| {
                let neighbours = sides.iter().filter(|side| side.0 == *namespace);
                Masker::new(&key, namespace, secrets, policy).about(neighbours.map(|side| &side.1))
            })
            .collect();
        let side = |at: usize| {
            Some((&sides.get(at)?.1, maskers.get(at).filter(|_| masking == Masking::On)))
        };
        Ok(side(0).map(|after| compare(side(1), after)).unwrap_or_default())
    }
}

/// A record, with its masker unless it is revealed.
type Rendering<'a> = (&'a Record, Option<&'a Masker<'a>>);

fn compare(before: Option<Rendering>, after: Rendering) -> Vec<Delta> {
    let mut old = before.map(|before| unshared(before, Some(after.0))).unwrap_or_default();
    let mut new = unshared(after, before.map(|before| before.0));
    let mut deltas = Vec::new();
    for identity in old.keys().chain(new.keys()).cloned().collect::<BTreeSet<_>>() {
        let [mut old, mut new] =
            [&mut old, &mut new].map(|side| side.remove(&identity).unwrap_or_default().into_iter());
        loop {
            let whole = |change, before, after| {
                vec![Difference { path: Path::root(), change, before, after }.into()]
            };
            let (title, found) = match (old.next(), new.next()) {
                (Some(mut old), Some(new)) => {
                    align_masks((&mut old.body, &old.plain), (&new.body, &new.plain));
                    (new.title, Delta::all(&Path::root(), Some(&old.body), Some(&new.body)))
                }
                (Some(old), None) => (old.title, whole(Change::Removed, old.body, Value::Null)),
                (None, Some(new)) => (new.title, whole(Change::Added, Value::Null, new.body)),
                (None, None) => break,
            };
            let found =
                found.into_iter().filter(|delta| !delta.before.is_null() || !delta.after.is_null());
            deltas.extend(found.map(|delta| Delta { resource: Some(title.clone()), ..delta }));
        }
    }
    deltas
}

/// Each YAML document, and whether it is a hook.
fn documents(record: &Record) -> impl Iterator<Item = (bool, &str)> {
    let hooks =
        record.hooks.iter().flat_map(Manifest::document_texts).map(|document| (true, document));
    let others = record.manifest.document_texts().map(|document| (false, document));
    others.chain(hooks).map(|(is_hook, text)| (is_hook, text.trim_end()))
}

/// The resources of `record` that `other` does not have in just this form. Hooks may share a name.
fn unshared((record, masker): Rendering, other: Option<&Record>) -> BTreeMap<Identity, Vec<Shown>> {
    let shared: HashSet<_> = other.into_iter().flat_map(documents).collect();
    // Charts name resources after the release.
    let is_other_release = other.is_some_and(|other| other.name != record.name);
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (is_hook, document) in documents(record).filter(|document| !shared.contains(document)) {
        for resource in resources(document, masker) {
            let namespace =
                resource.namespace.clone().filter(|namespace| *namespace != record.namespace);
            let place =
                namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
            let mut title = format!("{resource}{place}{}", if is_hook { " (hook)" } else { "" });
            let Resource { kind, name, body, .. } = resource;
            let plain = std::sync::Arc::unwrap_or_clone(body);
            let name = if is_other_release { name.replacen(&record.name, "", 1) } else { name };
            let mut body = plain.clone();
            if let Some(masker) = masker {
                hide_opaque(&mut body, masker);
                (title, body) = (masker.known(&title), masker.resource(&body));
            }
            let shown = Shown { title, body, plain };
            found.entry((is_hook, kind, namespace, name)).or_default().push(shown);
        }
    }
    found
}

/// A document that cannot be read still shows as changed, though not how.
fn resources(document: &str, masker: Option<&Masker>) -> Vec<Resource> {
    let resources = Manifest::new(document.into()).resources();
    let has_content =
        document.lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with('#'));
    if resources.is_empty() && has_content {
        let body = masker.map_or_else(|| document.into(), |masker| masker.whole(document));
        let body = Value::String(body).into();
        let (kind, name) = ("Document".into(), "unreadable".into());
        return vec![Resource { kind, namespace: None, name, body }];
    }
    resources
}

/// Masks what recognition cannot see into: the data of a Secret at any depth, a text that holds a
/// Secret, encoded files, and checksums, against which a weak password could be guessed.
fn hide_opaque(value: &mut Value, masker: &Masker) {
    static OPAQUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)kind[\\"']*\s*:\s*[\\"']*Secret(?-u:\b)|^[0-9a-f]{64}$"#).expect("valid")
    });
    // A mask would make a password that was lost look like one that was changed.
    let hide = |value: &mut Value| match &*value {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::String(text) => *value = masker.by_line(text).into(),
        other => *value = masker.whole(&other.to_string()).into(),
    };
    match value {
        Value::String(text) if OPAQUE.is_match(text) => hide(value),
        Value::Array(list) => list.iter_mut().for_each(|entry| hide_opaque(entry, masker)),
        Value::Object(map) => {
            let is_secret = map.get("kind").is_some_and(|kind| kind == "Secret");
            for (key, mut child) in std::mem::take(map) {
                let is_data = key == "binaryData"
                    || (is_secret && Resource::SECRET_FIELDS.contains(&key.as_str()));
                match &mut child {
                    Value::Null => {}
                    Value::Object(entries) if is_data => {
                        entries.values_mut().for_each(hide);
                        let named = std::mem::take(entries).into_iter();
                        *entries = named.map(|(name, it)| (masker.private(&name), it)).collect();
                    }
                    // No open resource shows what a template makes of a value for these.
                    metadata @ Value::Object(_) if is_secret && key == "metadata" => {
                        let annotations =
                            metadata.get_mut("annotations").and_then(Value::as_object_mut);
                        let own = annotations.into_iter().flatten();
                        own.filter(|(name, _)| !name.starts_with("helm.sh/"))
                            .for_each(|(_, it)| hide(it));
                    }
                    child if is_data || key.ends_with("/last-applied-configuration") => hide(child),
                    child @ Value::String(_) if key.contains("checksum") => hide(child),
                    child => hide_opaque(child, masker),
                }
                map.insert(masker.known(&key), child);
            }
        }
        _ => {}
    }
}

//! Comparing masked values for somebody who may not see them.

use foldhash::HashMap;

use super::{Masker, holds_mask};
use crate::release::{Manifest, Record, Resource};
use crate::values::{ENTRY_NAMES, Path, Tree, Value, insert, is_blank, leaves, same};

/// Two namespaces give one value different masks. Wherever both sides mask the same value at the
/// same place, this copies the mask of `other` into `masked`. Each side is a pair of the masked and
/// the plain value.
pub fn align_masks((masked, plain): (&mut Value, &Value), other: (&Value, &Value)) {
    let (other_masked, other_plain) = other;
    match masked {
        Value::Object(map) => {
            for (key, child) in map {
                align_masks((child, &plain[key]), (&other_masked[key], &other_plain[key]));
            }
        }
        Value::Array(list) => {
            let mut counterparts = Counterparts::among(other_plain);
            for (index, child) in list.iter_mut().enumerate() {
                let at = counterparts.take(&plain[index], index);
                align_masks((child, &plain[index]), (&other_masked[at], &other_plain[at]));
            }
        }
        _ if holds_mask(masked) && holds_mask(other_masked) && same(plain, other_plain) => {
            *masked = other_masked.clone();
        }
        Value::String(text) => {
            if let (Some(plain), Some(other_masked), Some(other_plain)) =
                (plain.as_str(), other_masked.as_str(), other_plain.as_str())
                && let Some((own, other)) = lines(text, plain).zip(lines(other_masked, other_plain))
            {
                *text = align_lines(&own, &other);
            }
        }
        _ => {}
    }
}

/// Pairs each masked line with its plain one. `None` if a mask covers several lines.
fn lines<'a>(masked: &'a str, plain: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let lines: Vec<_> = masked.split('\n').zip(plain.split('\n')).collect();
    [masked, plain].iter().all(|text| text.split('\n').count() == lines.len()).then_some(lines)
}

/// Compares a line only with those at the same distance from the start or the end. Otherwise a long
/// text could test a list of guesses.
fn align_lines(own: &[(&str, &str)], other: &[(&str, &str)]) -> String {
    let aligned = own.iter().enumerate().map(|(index, &(masked, plain))| {
        let places = [Some(index), (other.len() + index).checked_sub(own.len())];
        let mut counterparts = places.into_iter().filter_map(|place| other.get(place?));
        let equal = counterparts.find(|it| it.1 == plain && it.0 != plain && masked != plain);
        equal.map_or(masked, |it| it.0)
    });
    aligned.collect::<Vec<_>>().join("\n")
}

/// The positions of a list's entries, by their names.
struct Counterparts<'a>(HashMap<&'a str, usize>);

impl<'a> Counterparts<'a> {
    fn among(list: &'a Value) -> Self {
        let entries = list.as_array().into_iter().flatten().enumerate();
        Self(entries.filter_map(|(index, entry)| Some((name_of(entry)?, index))).collect())
    }

    /// The entry of the same name, or else the one at the same `index`.
    fn of(&self, entry: &Value, index: usize) -> usize {
        let at = name_of(entry).and_then(|name| self.0.get(name));
        at.copied().unwrap_or(index)
    }

    /// Like [`Self::of`], but each name matches only once, so that many entries of one name cannot
    /// each test a guess.
    fn take(&mut self, entry: &Value, index: usize) -> usize {
        name_of(entry).and_then(|name| self.0.remove(name)).unwrap_or(index)
    }
}

fn name_of(entry: &Value) -> Option<&str> {
    ENTRY_NAMES.into_iter().find_map(|field| entry[field].as_str())
}

/// Whether a candidate's value may equal the one on record. It must use only what a finding may
/// reveal of them.
pub type Plausible = fn(&Value, &Value) -> bool;

/// A copy of `candidate` that has the masked values and the Secrets' entries of `baseline` in place
/// of its own, so that a right guess and a wrong one get the same verdict. Values that are left
/// out, blanked or not `plausible` stay as they are. Also returns the paths of the replaced values.
pub fn assume_unchanged(
    candidate: &Record,
    baseline: &Record,
    masker: &Masker,
    plausible: Plausible,
) -> (Record, Vec<Path>) {
    let mut assumed = Vec::new();
    let mut assume_in = |given: &Tree, recorded: &Tree, present: &Tree| {
        // A value may have slipped or moved to another path.
        let all = leaves(recorded);
        let gone = all.iter().filter(|(path, _)| path.get(present).is_none());
        let gone: HashMap<_, _> = gone.map(|it| (it.0.keys().next_back(), it)).collect();
        let mut blind = given.clone();
        for (path, value) in leaves(given) {
            let moved = || gone.get(&path.keys().next_back()).map(|(from, value)| (from, *value));
            let same_path = path.get(recorded).map(|value| (&path, value));
            let Some((from, recorded)) = same_path.or_else(moved) else { continue };
            let mut value = value.clone();
            if assume(&mut value, recorded, &masker.value(from, recorded), plausible) {
                insert(&mut blind, &path, value);
                assumed.push(path);
            }
        }
        blind
    };
    let Record { supplied, chart, .. } = candidate;
    let (supplied, chart) = if baseline.chart.has_values_files() {
        let values = assume_in(&chart.values, &baseline.chart.values, &chart.values);
        let supplied = assume_in(supplied, &baseline.computed(), &candidate.computed());
        (supplied, chart.with_values(values).into())
    } else {
        (assume_in(supplied, &baseline.supplied, supplied), chart.clone())
    };

    let is_kept = |(path, value): &(Path, &Value)| path.get(&supplied) == Some(*value);
    let keeps_values = leaves(&baseline.supplied).iter().all(is_kept)
        && (!baseline.chart.has_values_files() || chart.values == baseline.chart.values);
    let secrets = secrets_of(baseline);
    let blind = |manifest: &Manifest| {
        // What lies between the documents stays, since manifests are compared as texts.
        let (mut text, mut rest) = (String::new(), manifest.text());
        for document in manifest.document_texts() {
            let (between, after) = rest.split_once(document).unwrap_or(("", rest));
            text += between;
            text += &with_entries_of(&secrets, document, keeps_values);
            rest = after;
        }
        Manifest::new(text + rest)
    };
    let record = Record {
        name: candidate.name.clone(),
        namespace: candidate.namespace.clone(),
        description: candidate.description.clone(),
        chart,
        supplied,
        manifest: blind(&candidate.manifest),
        hooks: candidate.hooks.iter().map(blind).collect(),
        ..*candidate
    };
    (record, assumed)
}

/// Returns whether `masked` hides anything for which `value` has a counterpart.
fn assume(value: &mut Value, recorded: &Value, masked: &Value, plausible: Plausible) -> bool {
    let mut any = false;
    match value {
        _ if masked == recorded => {}
        Value::Object(map) => {
            for (key, child) in map {
                any |= assume(child, &recorded[key], &masked[key], plausible);
            }
        }
        Value::Array(list) => {
            let counterparts = Counterparts::among(recorded);
            for (index, child) in list.iter_mut().enumerate() {
                let at = counterparts.of(child, index);
                any |= assume(child, &recorded[at], &masked[at], plausible);
            }
        }
        _ if masked.is_string() && !is_blank(Some(value)) && plausible(value, recorded) => {
            (*value, any) = (recorded.clone(), true)
        }
        _ => {}
    }
    any
}

/// Each Secret with the document that holds it.
fn secrets_of(record: &Record) -> Vec<(Resource, &str)> {
    let documents = record.manifests().flat_map(Manifest::document_texts);
    let documents = documents.filter(|document| Manifest::may_hold_secret(document));
    let resources = documents.flat_map(|document| {
        Manifest::new(document.into()).resources().into_iter().map(move |it| (it, document))
    });
    resources.filter(|(resource, _)| resource.is_secret()).collect()
}

/// A loss may have changed nothing but a Secret, and must not read as one without effect. So a
/// Secret gets the very text on record only if the candidate `keeps_values`.
fn with_entries_of(secrets: &[(Resource, &str)], document: &str, keeps_values: bool) -> String {
    if !Manifest::may_hold_secret(document) {
        return document.into();
    }
    let mut resources = Manifest::new(document.into()).resources();
    if !resources.iter().any(Resource::is_secret) {
        return document.into();
    }
    let is_alone = resources.len() == 1;
    for resource in &mut resources {
        let recorded = secrets.iter().find(|(it, _)| it.identity() == resource.identity());
        let Some((recorded, text)) = recorded else { continue };
        let mut plain = recorded.secret_entries();
        plain.retain(|_, text| !text.is_empty());
        for field in Resource::SECRET_FIELDS {
            let entries = std::sync::Arc::make_mut(&mut resource.body)
                .get_mut(field)
                .and_then(Value::as_object_mut);
            for (name, entry) in entries.into_iter().flatten() {
                let Some(text) = plain.get(name.as_str()).filter(|_| !is_blank(Some(entry))) else {
                    continue;
                };
                *entry = match recorded.body[field].get(name) {
                    Some(written) => written.clone(),
                    None if field == "data" => {
                        base64::Engine::encode(crate::release::base64(), text).into()
                    }
                    None => text.as_str().into(),
                };
            }
        }
        if keeps_values && is_alone && resource.body == recorded.body {
            return (*text).into();
        }
    }
    resources.iter().map(|it| it.body.to_string()).collect::<Vec<_>>().join("\n---\n")
}

//! Comparing masked values for somebody who may not see them.

use foldhash::{HashMap, HashSet};

use super::{Masker, holds_mask};
use crate::release::{Manifest, Record, Resource};
use crate::values::{ENTRY_NAMES, Path, Tree, Value, insert, is_blank, leaves, same, scalars};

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

/// Takes out of a candidate whatever could be a guess at a masked value, so that a right guess and
/// a wrong one get the same verdict.
pub struct Blinder<'a> {
    /// Masks the values on record.
    pub recorded: &'a Masker<'a>,
    /// Knows nothing of the release, so what it masks tells nothing of the record.
    pub stranger: &'a Masker<'a>,
    /// Whether two values may be equal. It must use only what a finding may reveal of them.
    pub could_equal: fn(&Value, &Value) -> bool,
    /// Where the caller says that the candidate differs from its baseline.
    pub changed: &'a [Path],
    /// Where it has put the masked value on record in place of the candidate's.
    pub assumed: Vec<Path>,
    /// Where it has made a value unlike any on record.
    pub salted: Vec<Path>,
}

impl Blinder<'_> {
    /// `present` is all that the candidate has in place of `recorded`.
    fn tree(&mut self, given: &Tree, recorded: &Tree, present: &Tree) -> Tree {
        let all = leaves(recorded);
        let masked: Vec<_> = all.iter().map(|(path, it)| self.recorded.value(path, it)).collect();
        let readable = masked.iter().flat_map(scalars).collect();
        // A value may have slipped or moved to another path.
        let gone = all.iter().filter(|(path, _)| path.get(present).is_none());
        let gone: HashMap<_, _> = gone.map(|it| (it.0.keys().next_back(), it)).collect();
        let mut blind = given.clone();
        for (path, value) in leaves(given) {
            let moved = || gone.get(&path.keys().next_back()).map(|(from, value)| (from, *value));
            let same_path = path.get(recorded).map(|value| (&path, value));
            let (from, recorded) = same_path.or_else(moved).unwrap_or((&path, &Value::Null));
            let masked = [
                self.stranger.value(&path, value),
                self.recorded.value(&path, value),
                self.recorded.value(from, recorded),
            ];
            let mut value = value.clone();
            self.value(&path, &mut value, recorded, masked.each_ref(), &readable);
            insert(&mut blind, &path, value);
        }
        blind
    }

    /// `masked` is `value` as each of the two maskers shows it, and then `recorded` with its masks.
    fn value(
        &mut self,
        path: &Path,
        value: &mut Value,
        recorded: &Value,
        masked: [&Value; 3],
        readable: &HashSet<&Value>,
    ) {
        let [by_stranger, by_record, counterpart] = masked;
        let replaces_masked = counterpart != recorded && counterpart.is_string();
        // The record's masker alone would hide a harmless text only if it were a right guess.
        let may_be_secret = by_stranger != value && by_record != value;
        let may_be_unchanged = || !self.changed.iter().any(|changed| path.starts_with(changed));
        match value {
            Value::Object(map) => {
                for (key, child) in map {
                    let masked = masked.map(|side| &side[key]);
                    self.value(&path.key(key), child, &recorded[key], masked, readable);
                }
            }
            Value::Array(list) => {
                let counterparts = Counterparts::among(recorded);
                for (index, child) in list.iter_mut().enumerate() {
                    let at = counterparts.of(child, index);
                    let masked = [&by_stranger[index], &by_record[index], &counterpart[at]];
                    self.value(&path.index(index), child, &recorded[at], masked, readable);
                }
            }
            _ if is_blank(Some(value)) => {}
            _ if replaces_masked && (self.could_equal)(value, recorded) && may_be_unchanged() => {
                *value = recorded.clone();
                self.assumed.push(path.clone());
            }
            _ if (replaces_masked || may_be_secret) && !readable.contains(value) => {
                // A placeholder that the salt would hide is no secret.
                if let Some(salted) = salted(value).filter(|it| (self.could_equal)(it, value)) {
                    *value = salted;
                    self.salted.push(path.clone());
                }
            }
            _ => {}
        }
    }
}

/// Much the same value, which nobody would supply.
fn salted(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => Some(format!("{text}\u{200b}").into()),
        _ => Some((value.as_f64()? + 0.123_456).into()),
    }
}

/// A copy of `candidate` with blinded values, and with the Secrets' entries of `baseline` in place
/// of its own.
pub fn blinded(candidate: &Record, baseline: &Record, blinder: &mut Blinder) -> Record {
    let Record { supplied, chart, .. } = candidate;
    let (supplied, chart) = if baseline.chart.has_values_files() {
        let values = blinder.tree(&chart.values, &baseline.chart.values, &chart.values);
        let supplied = blinder.tree(supplied, &baseline.computed(), &candidate.computed());
        (supplied, chart.with_values(values).into())
    } else {
        (blinder.tree(supplied, &baseline.supplied, supplied), chart.clone())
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
    Record {
        name: candidate.name.clone(),
        namespace: candidate.namespace.clone(),
        description: candidate.description.clone(),
        chart,
        supplied,
        manifest: blind(&candidate.manifest),
        hooks: candidate.hooks.iter().map(blind).collect(),
        ..*candidate
    }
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

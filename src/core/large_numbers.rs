//! Whole numbers of a million or more, which a values file cannot give Helm as `--set` does.
//!
//! `--set` makes an integer, and a file a float, which a template prints as `1.5e+06`. The record
//! does not say which it was, but its manifest shows how the number came out.

use base64::Engine;

use crate::release::{Manifest, Record, base64};
use crate::template::{self, IntegerForm, PathReads};
use crate::values::{Path, Tree, Value, scalars, with_exponent};

/// A float rounds the integers above this.
const LARGEST_EXACT: u64 = 1 << 53;

pub fn are_among(values: &Tree) -> bool {
    values.values().flat_map(scalars).any(|value| large(value).is_some())
}

/// Quotes each large number that needs quotes to render as it did in `sources`. The first source
/// has the chart to upgrade with. Returns the paths of the numbers that may need `--set`.
pub fn keep_rendering(values: &mut Tree, sources: &[Record]) -> Vec<Path> {
    let mut needs_set = Vec::new();
    let Some(base) = sources.first() else {
        for (key, value) in values {
            each_large(Path::root().key(key), value, None, &mut |path, _, _| needs_set.push(path));
        }
        return needs_set;
    };
    let (chart, computed) = (&base.chart, base.computed());
    let templates: Vec<_> =
        chart.templates.iter().filter_map(|file| Some((&*file.name, file.text()?))).collect();
    let files: Vec<_> = chart.files.iter().filter_map(|file| file.text()).collect();
    let texts = computed.values().chain(values.values()).flat_map(scalars);
    let snippets = texts.filter_map(Value::as_str).chain(files.iter().map(String::as_str));
    let reads = template::scan(
        templates.iter().map(|(name, text)| (*name, &**text)),
        snippets.filter(|text| template::is_snippet(text)),
    );

    let schema = base64().decode(&chart.schema).unwrap_or_default();
    let schema = String::from_utf8_lossy(&schema);

    for (key, section) in values {
        let is_shared = key == "global" || chart.subcharts().any(|name| name == key);
        let reads = (!is_shared).then(|| reads.root().key(key));
        each_large(Path::root().key(key), section, reads, &mut |path, value, form| {
            let Some((number, exponent)) = large(value) else { return };
            let digits = number.unsigned_abs().to_string();
            let showing: Vec<_> = sources.iter().filter(|record| shows(record, &digits)).collect();
            let was_integer = showing.iter().any(|record| !shows(record, &exponent));
            // A schema that names the key probably refuses a text there.
            let is_in_schema = path.keys().next_back().is_some_and(|key| schema.contains(key));
            match form {
                _ if showing.is_empty() => {}
                Some(IntegerForm::Float) if number.unsigned_abs() <= LARGEST_EXACT => {}
                Some(IntegerForm::Text) if was_integer && !is_in_schema => {
                    *value = number.to_string().into();
                }
                _ => needs_set.push(path),
            }
        });
    }
    needs_set
}

/// The `--set` arguments that make large numbers render as in the first of `records` that shows
/// them. Anybody on a machine can read arguments, so a number that only a Secret shows is quoted in
/// `values` instead.
pub fn take_integers(values: &mut Tree, records: &[&Record]) -> Vec<String> {
    let mut arguments = Vec::new();
    for (key, section) in values {
        each_large(Path::root().key(key), section, None, &mut |path, value, _| {
            let Some((number, exponent)) = large(value) else { return };
            let digits = number.unsigned_abs().to_string();
            let source = records.iter().find(|it| shows(it, &digits) || shows(it, &exponent));
            let Some(source) = source.filter(|it| !shows(it, &exponent)) else { return };
            let mut documents = source.manifests().flat_map(Manifest::document_texts);
            if documents.any(|text| !Manifest::may_hold_secret(text) && has_number(text, &digits)) {
                arguments.push(format!("{path}={number}"));
            } else if source.secret_contents().any(|text| has_number(text, &digits)) {
                *value = number.to_string().into();
            }
        });
    }
    arguments
}

/// The number, and how a template prints it as a float.
fn large(value: &Value) -> Option<(i64, String)> {
    let number = value.as_i64()?;
    Some((number, with_exponent(number as f64)?))
}

/// Visits the large numbers in `value`. There are no `reads` where the templates are not on record.
fn each_large(
    path: Path,
    value: &mut Value,
    reads: Option<PathReads>,
    visit: &mut impl FnMut(Path, &mut Value, Option<IntegerForm>),
) {
    match value {
        Value::Object(map) => {
            for (key, inner) in map {
                each_large(path.key(key), inner, reads.as_ref().map(|it| it.key(key)), visit);
            }
        }
        Value::Array(list) => {
            for (index, entry) in list.iter_mut().enumerate() {
                each_large(path.index(index), entry, reads.as_ref().map(PathReads::entry), visit);
            }
        }
        _ if large(value).is_some() => visit(path, value, reads.and_then(|it| it.integer_form())),
        _ => {}
    }
}

fn shows(record: &Record, spelling: &str) -> bool {
    let texts = record.manifests().map(Manifest::text);
    texts.chain(record.secret_contents()).any(|text| has_number(text, spelling))
}

/// A unit may follow the number, but no other digit.
fn has_number(text: &str, spelling: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices(spelling).any(|(at, _)| {
        !text[..at].ends_with(is_digit) && !text[at + spelling.len()..].starts_with(is_digit)
    })
}

//! Helm reads every number in a values file as a float, which from a million up renders as
//! `1.5e+06`. Only `--set` gives an integer, and only a manifest shows which one a value was.

use crate::release::{Manifest, Record};
use crate::values::{Path, Tree, Value, with_exponent};

/// The arguments for `--set` that have `values` render their large numbers as in the first of
/// `records` that shows them. Anybody on a machine can read arguments, so a number that only a
/// Secret shows becomes a text in `values` instead.
pub fn take_integers(values: &mut Tree, records: &[&Record]) -> Vec<String> {
    let rendered: Vec<_> = records.iter().map(|record| Rendered::of(record)).collect();
    let mut arguments = Vec::new();
    for (key, value) in values {
        visit(&Path::root().key(key), value, &rendered, &mut arguments);
    }
    arguments
}

struct Rendered {
    open: String,
    secret: String,
}

impl Rendered {
    fn of(record: &Record) -> Self {
        let documents = record.manifests().flat_map(|manifest| manifest.documents());
        let open = documents.filter(|text| !Manifest::may_hold_secret(text));
        Self {
            open: open.collect::<Vec<_>>().join("\n"),
            secret: record.secret_contents().collect::<Vec<_>>().join("\n"),
        }
    }
}

fn visit(path: &Path, value: &mut Value, rendered: &[Rendered], arguments: &mut Vec<String>) {
    match value {
        Value::Object(map) => {
            map.iter_mut().for_each(|(key, it)| visit(&path.key(key), it, rendered, arguments))
        }
        Value::Array(list) => {
            let entries = list.iter_mut().enumerate();
            entries.for_each(|(index, it)| visit(&path.index(index), it, rendered, arguments))
        }
        _ => {
            let Some(number) = value.as_i64() else { return };
            let Some(float) = with_exponent(number as f64) else { return };
            let integer = number.unsigned_abs().to_string();
            for Rendered { open, secret } in rendered {
                if shows(open, &float) || shows(secret, &float) {
                    return;
                } else if shows(open, &integer) {
                    return arguments.push(format!("{path}={number}"));
                } else if shows(secret, &integer) {
                    return *value = number.to_string().into();
                }
            }
        }
    }
}

/// A unit may follow the number, but no other digit.
fn shows(text: &str, number: &str) -> bool {
    text.match_indices(number).any(|(start, _)| {
        !text[..start].ends_with(|c: char| c.is_ascii_digit())
            && !text[start + number.len()..].starts_with(|c: char| c.is_ascii_digit())
    })
}

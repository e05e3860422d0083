//! Bounds on a record, checked before anything is built from it.
//!
//! What a review takes in memory depends less on a record's length than on what is in it, so the
//! main bound is on an [`Estimate`] of that. Its weights are measured, on histories in which all of
//! it changes: `benches/scale/memory.rs` holds them to the daemon's limit.

use std::borrow::Cow;

use memchr::memmem;

use super::Unreadable;
use super::yaml_size::{MAP, tree_bytes};

/// Unpacked size. Kubernetes caps the packed record at 1 MiB, which real charts unpack to about 10.
pub const MOST_MEBIBYTES: usize = 16;
pub const MOST_RESOURCES: usize = 20_000;
const MOST_NESTING: usize = 100;
/// Of the daemon's 256 MiB, the rest is for the program, its queues and the reviews of others.
const MOST_ESTIMATED_MEBIBYTES: usize = 150;

// Bytes of memory for each thing in a record.
const BYTE: usize = 8;
/// Values and descriptions are also masked, compared and stored, each in a copy of its own.
const BYTE_OF_VALUES: usize = 48;
const VALUE: usize = 1800;
/// The keys above a value are repeated in its path.
const KEY_OF_A_PATH: usize = 600;
const BYTE_OF_A_PATH: usize = 16;
const WORD_OF_A_TEMPLATE: usize = 350;
const ENTRY_OF_A_SCHEMA: usize = 200;

/// An estimate up to this is an ordinary record's.
const ORDINARY_BYTES: usize = 16 << 20;
/// A shorter text cannot grow to much when it is parsed.
const LONG_TEXT: usize = 1024;

/// How large a record is, unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub bytes: u32,
    /// Its JSON values, or more if other things in it take the memory of more.
    pub values: u32,
}

impl Size {
    /// A generous estimate of the memory that the record takes when it is parsed.
    pub fn parsed_bytes(self) -> usize {
        self.bytes as usize + self.values as usize * 200
    }
}

/// The bytes of memory that judging a record takes, by what they are for.
#[derive(Default)]
pub struct Estimate {
    size: Size,
    length: usize,
    values: usize,
    texts: usize,
    pub manifest: usize,
    chart: usize,
}

impl Estimate {
    /// Begins with what the JSON shows without being parsed.
    pub fn of_shape(json: &[u8]) -> Result<Self, Unreadable> {
        let mut path_lengths = Vec::new();
        let (mut values, mut bytes, mut key_length) = (0, 0, 0);
        let mut at = 0;
        while let Some(byte) = json.get(at) {
            let parent = path_lengths.last().copied().unwrap_or(0);
            match byte {
                b'"' => {
                    let end = end_of_string(json, at + 1);
                    key_length = end - at;
                    at = end;
                }
                b':' => bytes += (parent + key_length) * BYTE_OF_A_PATH,
                b',' => {
                    values += 1;
                    bytes += VALUE + path_lengths.len().saturating_sub(1) * KEY_OF_A_PATH;
                }
                b'{' | b'[' => {
                    values += 1;
                    bytes += VALUE + MAP;
                    path_lengths.push(parent + std::mem::take(&mut key_length));
                }
                b'}' | b']' => {
                    path_lengths.pop();
                    key_length = 0;
                }
                _ => {}
            }
            if path_lengths.len() > MOST_NESTING {
                return Err(Unreadable::Limit(MOST_NESTING, "levels of nesting"));
            }
            at += 1;
        }
        let size = Size { bytes: json.len() as u32, values };
        let estimate = Self { size, length: json.len() * BYTE, values: bytes, ..Self::default() };
        estimate.check().map(|_| estimate)
    }

    /// Takes the JSON of values or of a description. Their texts may be YAML or templates, and are
    /// parsed one at a time.
    pub fn add_texts(&mut self, json: &str) -> Result<(), Unreadable> {
        self.texts += json.len() * BYTE_OF_VALUES + template_bytes(json.as_bytes());
        self.check()?;
        let long = strings(json).filter(|text| text.len() >= LONG_TEXT);
        self.texts += long.map(|text| tree_bytes(&unquoted(text))).max().unwrap_or(0);
        Ok(())
    }

    /// Takes any file of the chart, since `tpl` can make a template of it.
    pub fn add_file(&mut self, content: &[u8]) {
        self.chart += template_bytes(content);
    }

    pub fn add_schema(&mut self, json: &[u8]) {
        self.chart += memchr::memchr2_iter(b'{', b'[', json).count() * MAP
            + memchr::memchr_iter(b',', json).count() * ENTRY_OF_A_SCHEMA;
    }

    /// The record's size, unless judging it would take too much memory.
    pub fn check(&self) -> Result<Size, Unreadable> {
        let parts = [
            (self.length, "its length"),
            (self.values, "the number and depth of its values"),
            (self.texts, "the texts among its values"),
            (self.manifest, "the fields of its manifest"),
            (self.chart, "its chart's templates and schema"),
        ];
        let total: usize = parts.iter().map(|(bytes, _)| bytes).sum();
        if total > MOST_ESTIMATED_MEBIBYTES << 20 {
            let (_, largest) = parts.into_iter().max().unwrap_or_default();
            return Err(Unreadable::Memory(MOST_ESTIMATED_MEBIBYTES, largest));
        }
        let as_values = total.saturating_sub(ORDINARY_BYTES) / VALUE;
        Ok(Size { values: self.size.values.max(as_values as u32), ..self.size })
    }
}

/// By the words and parentheses between `{{` and `}}`.
fn template_bytes(text: &[u8]) -> usize {
    let (mut words, mut end) = (0, 0);
    for start in memmem::find_iter(text, b"{{") {
        if start >= end {
            end = start + action_length(&text[start..]);
            let counts = |&&[before, byte]: &&[u8; 2]| {
                matches!(byte, b'(' | b')' | b'|')
                    | (before.is_ascii_whitespace() & !byte.is_ascii_whitespace())
            };
            words += 1 + text[start..end].array_windows().filter(counts).count();
        }
    }
    words * WORD_OF_A_TEMPLATE
}

fn action_length(text: &[u8]) -> usize {
    let is_closed = |&brace: &usize| text.get(brace + 1) == Some(&b'}');
    memchr::memchr_iter(b'}', text).find(is_closed).unwrap_or(text.len())
}

/// The strings in `json`, with their quotes.
fn strings(mut json: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = json.find('"')?;
        let (string, rest) =
            json.split_at_checked(end_of_string(json.as_bytes(), start + 1) + 1)?;
        json = rest;
        Some(&string[start..])
    })
}

/// Empty for anything but a string, which parsing the record then refuses.
fn unquoted(json: &str) -> Cow<'_, str> {
    serde_json::from_str(json).unwrap_or_default()
}

fn end_of_string(json: &[u8], start: usize) -> usize {
    let escaped = |quote: usize| {
        json[start..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let mut quotes = memchr::memchr_iter(b'"', &json[start..]).map(|offset| start + offset);
    quotes.find(|&quote| !escaped(quote)).unwrap_or(json.len())
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use rstest::rstest;
    use serde_json::{Value, json};

    use super::*;
    use crate::release::{RawRecord, base64};

    fn size_with(pointer: &str, content: Value) -> Result<Size, Unreadable> {
        let mut record = json!({
            "info": {"description": ""},
            "chart": {"values": {}, "schema": "", "templates": [{"name": "a", "data": ""}]},
            "config": {},
            "manifest": "",
            "hooks": [{"manifest": ""}],
        });
        *record.pointer_mut(pointer).unwrap() = content;
        RawRecord::new(record.to_string().as_bytes()).map(|(_, size)| size)
    }

    fn keys(number: usize) -> Value {
        (0..number).map(|key| (key.to_string(), json!(0))).collect()
    }

    fn nested(depth: usize, inner: Value) -> Value {
        (0..depth).fold(inner, |inner, _| Value::from_iter([("a", inner)]))
    }

    fn encoded(text: String) -> Value {
        base64().encode(text).into()
    }

    #[test]
    fn brackets_inside_strings_are_not_nesting() {
        let json = format!(r#"{{"a":"\\","b":"\"{}"}}"#, "[".repeat(1000));
        assert_eq!(Estimate::of_shape(json.as_bytes()).unwrap().size.values, 2);
    }

    #[rstest]
    #[case::nesting("/config", nested(100, json!(0)), "levels of nesting")]
    #[case::many_keys("/config", keys(80_000), "number and depth")]
    #[case::deep_keys("/config", nested(90, keys(5000)), "number and depth")]
    #[case::a_long_key("/config", json!({"k".repeat(20_000): keys(1000)}), "number and depth")]
    #[case::a_supplied_text("/config", json!({"a": "a".repeat(5 << 20)}), "the texts")]
    #[case::a_default_text("/chart/values", json!({"a": "a".repeat(5 << 20)}), "the texts")]
    #[case::a_description("/info/description", "a".repeat(5 << 20).into(), "the texts")]
    #[case::yaml_in_a_text("/config", json!({"a": "- a: 1\n".repeat(100_000)}), "the texts")]
    #[case::a_manifest("/manifest", "- a: 1\n".repeat(120_000).into(), "its manifest")]
    #[case::a_hook("/hooks/0/manifest", "- a: 1\n".repeat(120_000).into(), "its manifest")]
    #[case::a_template("/chart/templates/0/data", encoded("{{ a 1 }}".repeat(200_000)), "templates")]
    #[case::a_schema("/chart/schema", encoded("{},".repeat(120_000)), "schema")]
    fn a_refusal_names_what_is_too_large(
        #[case] pointer: &str,
        #[case] content: Value,
        #[case] cause: &str,
    ) {
        let refusal = size_with(pointer, content).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }

    #[test]
    fn megabytes_of_dashboards_are_text_and_no_fields() {
        let panels = r#"{"id": 1, "targets": [{"expr": "up", "refId": "A"}]},"#.repeat(2000);
        let config_map = format!("---\nkind: ConfigMap\ndata:\n  a.json: |\n    [{panels} 0]\n");
        let size = size_with("/manifest", config_map.repeat(50).into()).unwrap();
        assert!(size.bytes > 5 << 20);
    }
}

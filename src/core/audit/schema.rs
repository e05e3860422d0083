//! The keys that a chart's `values.schema.json` declares.

use std::collections::BTreeMap;

use base64::Engine;

use crate::release::base64;
use crate::values::Value;

/// References can form cycles, and multiply what they point to.
const MAX_DEPTH: usize = 16;
const MAX_VISITS: usize = 20_000;

#[derive(Default)]
pub struct Declared {
    properties: BTreeMap<String, Declared>,
    /// What holds for every entry of a list, or for any key of a map.
    entries: Option<Box<Declared>>,
}

static NOTHING: Declared = Declared { properties: BTreeMap::new(), entries: None };

impl Declared {
    /// A schema that cannot be read declares nothing.
    pub fn parse(encoded: &str) -> Self {
        let json = base64().decode(encoded).unwrap_or_default();
        let schema = serde_json::from_slice(&json).unwrap_or_default();
        let mut declared = Self::default();
        declared.add(&schema, &schema, 0, &mut 0);
        declared
    }

    fn add(&mut self, schema: &Value, document: &Value, depth: usize, visits: &mut usize) {
        *visits += 1;
        let Some(schema) = schema.as_object().filter(|_| depth < MAX_DEPTH) else { return };
        let members =
            |keyword| schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
        let reference = schema
            .get("$ref")
            .and_then(|target| document.pointer(target.as_str()?.strip_prefix('#')?));
        let alternatives =
            ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|word| schema.get(word)?.as_array());
        let entries =
            ["items", "additionalProperties"].into_iter().filter_map(|word| schema.get(word));

        for (key, property) in members("properties") {
            if *visits < MAX_VISITS {
                self.properties.entry(key.clone()).or_default().add(
                    property,
                    document,
                    depth + 1,
                    visits,
                );
            }
        }
        for entry in entries.chain(members("patternProperties").map(|(_, entry)| entry)) {
            if *visits < MAX_VISITS {
                self.entries.get_or_insert_default().add(entry, document, depth + 1, visits);
            }
        }
        for part in alternatives.flatten().chain(reference) {
            if *visits < MAX_VISITS {
                self.add(part, document, depth + 1, visits);
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.properties.contains_key(key)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().map(String::as_str)
    }

    pub fn key(&self, key: &str) -> &Self {
        self.properties.get(key).unwrap_or(self.entry())
    }

    pub fn entry(&self) -> &Self {
        self.entries.as_deref().unwrap_or(&NOTHING)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_and_alternatives_are_followed_even_in_a_circle() {
        let node = json!({"$ref": "#/$defs/node"});
        let schema = json!({
            "allOf": [{"$ref": "#"}, {"$ref": "https://example.org/schema"}],
            "properties": {"routes": {"items": {"oneOf": [{"type": "string"}, node]}}},
            "$defs": {"node": {"properties": {"a": node, "b": node, "c": node, "d": node}}},
        });
        let declared = Declared::parse(&base64().encode(schema.to_string()));
        assert_eq!(
            declared.key("routes").entry().key("a").names().collect::<Vec<_>>(),
            ["a", "b", "c", "d"]
        );
    }
}

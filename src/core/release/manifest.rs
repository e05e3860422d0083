//! The resources that a revision rendered.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};
use std::{fmt, mem};

use base64::Engine;
use memchr::memmem;
use regex::Regex;

use super::base64;
use crate::values::{Value, as_text, read_resource};

const SEPARATOR: &str = "\n---";

/// YAML documents as text. Parsing them is slow, so each is parsed when it is first needed, and only
/// once for all the revisions that have it.
#[derive(Clone)]
pub struct Manifest {
    text: String,
    documents: OnceLock<Vec<(Range<usize>, Parsed)>>,
    secret_contents: OnceLock<Vec<String>>,
}

type Parsed = Arc<OnceLock<Option<Vec<Resource>>>>;

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub text: &'a str,
    parsed: &'a Parsed,
}

impl<'a> Document<'a> {
    /// `None` if it is not YAML. A `List` has several.
    pub fn resources(self) -> Option<&'a [Resource]> {
        self.parsed.get_or_init(|| parse(self.text)).as_deref()
    }

    pub(super) fn is_shared(self) -> bool {
        Arc::strong_count(self.parsed) > 1
    }

    /// Orders by length first, so that few comparisons read the text.
    fn key(text: &str) -> (usize, &str) {
        (text.trim_end().len(), text.trim_end())
    }
}

impl PartialEq for Manifest {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

#[derive(Clone)]
pub struct Resource {
    pub kind: String,
    /// `None` stands for the release's own.
    pub namespace: Option<String>,
    pub name: String,
    pub body: Arc<Value>,
}

/// What names an object in the cluster: its kind, namespace and name.
type Identity<'a> = (&'a str, Option<&'a str>, &'a str);

impl Manifest {
    pub fn new(text: String) -> Self {
        Self { text, documents: OnceLock::new(), secret_contents: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn document_texts(&self) -> impl Iterator<Item = &str> {
        self.documents().map(|document| document.text)
    }

    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        let documents = self.documents.get_or_init(|| self.cut(&BTreeMap::new())).iter();
        documents.map(|(range, parsed)| Document { text: &self.text[range.clone()], parsed })
    }

    /// Shares the parsing of the documents that `earlier` has too. It must come before any is read.
    pub fn follow(&self, earlier: &Self) {
        self.documents.get_or_init(|| self.cut(&earlier.by_text()));
    }

    fn by_text(&self) -> BTreeMap<(usize, &str), &Parsed> {
        self.documents().map(|it| (Document::key(it.text), it.parsed)).collect()
    }

    fn cut(&self, known: &BTreeMap<(usize, &str), &Parsed>) -> Vec<(Range<usize>, Parsed)> {
        let (text, mut documents) = (&self.text, Vec::new());
        let mut start = if text.starts_with("---") { 3 } else { 0 };
        for end in memmem::find_iter(text.as_bytes(), SEPARATOR).chain([text.len()]) {
            let document = text[start..end].trim_start_matches(['\r', '\n']);
            if !document.is_empty() {
                let parsed = known.get(&Document::key(document)).copied().cloned();
                documents.push((end - document.len()..end, parsed.unwrap_or_default()));
            }
            start = end + SEPARATOR.len();
        }
        documents
    }

    /// Those that `other` does not have.
    pub fn documents_unlike(&self, other: &Self) -> impl Iterator<Item = Document<'_>> {
        let shared = other.by_text();
        self.documents().filter(move |it| !shared.contains_key(&Document::key(it.text)))
    }

    pub fn resources(&self) -> Vec<Resource> {
        self.documents().filter_map(Document::resources).flatten().cloned().collect()
    }

    /// The resources that `other` does not have in just this form. A document that is not YAML has
    /// none.
    pub fn resources_unlike(&self, other: &Self) -> Vec<Resource> {
        self.changed_resources(other, |_| true)
    }

    /// The same, from the documents whose text `is_wanted`.
    pub fn changed_resources(
        &self,
        other: &Self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Resource> {
        let changed = self.documents_unlike(other).filter(|document| is_wanted(document.text));
        changed.filter_map(Document::resources).flatten().cloned().collect()
    }

    pub fn may_hold_secret(text: &str) -> bool {
        static SECRET: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"kind["']?\s*:\s*["']?Secret(?-u:\b)"#).expect("valid"));
        SECRET.is_match(text)
    }

    /// A schema speaks of containers and credentials at great length, and has none.
    pub fn is_schema(document: &str) -> bool {
        const KIND: &str = "kind: CustomResourceDefinition";
        document.contains(KIND) && document.lines().any(|line| line.trim_end() == KIND)
    }

    /// What the Secrets among the resources hold: each entry as written and, where that is base64,
    /// decoded.
    pub fn secret_contents(&self) -> &[String] {
        self.secret_contents.get_or_init(|| self.read_secrets())
    }

    fn read_secrets(&self) -> Vec<String> {
        if !Self::may_hold_secret(&self.text) {
            return Vec::new();
        }
        let mut contents = Vec::new();
        for document in self.documents().filter(|document| Self::may_hold_secret(document.text)) {
            let Some(resources) = document.resources() else {
                // There is no telling which part of it is the data.
                contents.push(document.text.to_owned());
                continue;
            };
            for secret in resources.iter().filter(|resource| resource.is_secret()) {
                for (_, written) in
                    Resource::SECRET_FIELDS.iter().flat_map(|field| secret.entries(field))
                {
                    contents.extend(decoded(&written));
                    contents.push(written);
                }
            }
        }
        contents
    }
}

fn decoded(written: &str) -> Option<String> {
    String::from_utf8(base64().decode(written.split_whitespace().collect::<String>()).ok()?).ok()
}

impl Resource {
    /// The maps of a Secret that hold its data.
    pub const SECRET_FIELDS: [&str; 2] = ["data", "stringData"];

    pub const CLAIM: &str = "PersistentVolumeClaim";
    /// With the value `keep`, this annotation has Helm leave a resource that it would delete.
    pub const POLICY: &str = "helm.sh/resource-policy";

    pub fn is_kept(&self) -> bool {
        self.body["metadata"]["annotations"][Self::POLICY] == "keep"
    }

    /// Whether deleting it deletes data.
    pub fn holds_data(&self) -> bool {
        [Self::CLAIM, "PersistentVolume", "Namespace", "CustomResourceDefinition"]
            .contains(&self.kind.as_str())
    }

    pub fn is_secret(&self) -> bool {
        self.kind == "Secret"
    }

    /// Of a Secret: the text of each entry, by its name.
    pub fn secret_entries(&self) -> BTreeMap<&str, String> {
        let data =
            self.entries("data").filter_map(|(name, written)| Some((name, decoded(&written)?)));
        data.chain(self.entries("stringData")).collect()
    }

    fn entries(&self, field: &str) -> impl Iterator<Item = (&str, String)> + use<'_> {
        let entries = self.body[field].as_object().into_iter().flatten();
        entries.map(|(name, value)| (name.as_str(), as_text(value)))
    }

    /// Of several resources with one identity, the first.
    pub fn by_identity(resources: &[Self]) -> HashMap<Identity<'_>, &Self> {
        resources.iter().rev().map(|resource| (resource.identity(), resource)).collect()
    }

    pub fn identity(&self) -> Identity<'_> {
        (&self.kind, self.namespace.as_deref(), &self.name)
    }

    fn from_body(body: Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Some(Self {
            kind: text(&body["kind"])?,
            namespace: text(&body["metadata"]["namespace"]),
            name: text(&body["metadata"]["name"]).unwrap_or_default(),
            body: Arc::new(body),
        })
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

fn parse(document: &str) -> Option<Vec<Resource>> {
    let mut body = read_resource(document.trim_end())?;
    let is_list = body["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    let bodies = match body.get_mut("items") {
        Some(Value::Array(items)) if is_list => mem::take(items),
        _ => vec![body],
    };
    Some(bodies.into_iter().filter_map(Resource::from_body).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_resources_that_differ_are_parsed() {
        let before = Manifest::new(
            "---\nkind: A\nmetadata: {name: a}\n---\nkind: B\nmetadata: {name: b}\n".into(),
        );
        let after = Manifest::new("---\nkind: A\nmetadata: {name: a}\n".into());
        assert_eq!(
            before.resources_unlike(&after).iter().map(Resource::to_string).collect::<Vec<_>>(),
            ["B/b"]
        );
        assert!(after.resources_unlike(&before).is_empty());
    }

    #[test]
    fn a_resource_reads_as_kubernetes_reads_it() {
        let text = "kind: A\nspec:\n  id: 9007199254740993\n  mode: 0644\n  a: &a {x: 1, x: off}\n  b: {<<: *a}\n  c: |\n    end";
        let expected = serde_json::json!({
            "id": 9_007_199_254_740_993_u64, "mode": 420, "a": {"x": false}, "b": {"x": false}, "c": "end\n",
        });
        assert_eq!(parse(text).unwrap()[0].body["spec"], expected);
    }

    #[test]
    fn aliases_may_not_make_a_short_document_huge() {
        let level = |n: usize| format!("l{}: &l{0} [{}]\n", n + 1, format!("*l{n},").repeat(9));
        let nested =
            |levels| format!("kind: A\nl0: &l0 x\n{}", (0..levels).map(level).collect::<String>());
        assert!(parse(&nested(2)).is_some() && parse(&nested(5)).is_none());
    }

    #[test]
    fn secrets_are_found_in_lists_and_in_json() {
        let manifest = Manifest::new(
            r#"---
kind: List
items:
- {kind: Secret, data: {a: aHVudGVyMg==}}
- {kind: ConfigMap, data: {a: public}}
---
{"kind": "Secret", "stringData": {"pin": 123456}}
---
kind: SecretStore
data: {a: public}"#
                .into(),
        );
        assert_eq!(manifest.secret_contents(), ["hunter2", "aHVudGVyMg==", "123456"]);
    }
}

//! What the place of a scalar in a tree says about it.

use super::appearance::{is_placeholder, looks_random};
use super::names::{NameClass, classify, names_url};
use crate::policy::ReleasePolicy;
use crate::values::{Path, Segment, Value, is_blank};

/// Where a value stands, with what its own name and the names above it say.
#[derive(Clone)]
pub struct Location {
    pub path: Path,
    name: NameClass,
    among_credentials: bool,
}

#[derive(PartialEq)]
pub enum Exposure {
    /// All of it is a credential.
    Sensitive,
    /// The policy says that it is none.
    Exempt,
    /// A tag or a count, which a Secret does not make sensitive by holding a copy.
    Public,
    /// Only its content can tell.
    Open,
}

impl Location {
    pub fn root() -> Self {
        Self { path: Path::root(), name: NameClass::Ordinary, among_credentials: false }
    }

    pub fn of(path: &Path) -> Self {
        path.segments().iter().fold(Self::root(), |location, segment| match segment {
            Segment::Key(key) => location.key(key, None),
            Segment::Index(index) => location.entry(*index, None),
        })
    }

    /// The place of `key` in the map here. In `{name: API_TOKEN, value: ...}`, `title` is what
    /// names the value.
    pub fn key(&self, key: &str, title: Option<&str>) -> Self {
        let among_credentials = match self.name {
            NameClass::Credential | NameClass::HoldsCredentials => true,
            NameClass::Reference => false,
            _ => self.among_credentials,
        };
        let called = title.filter(|_| key == "value").unwrap_or(key);
        let name = match classify(called) {
            // Whoever files an address among credentials has a token in it.
            NameClass::Reference if among_credentials && names_url(called) => NameClass::Ordinary,
            name => name,
        };
        Self { path: self.path.key(key), name, among_credentials }
    }

    /// The place of an entry of the list here. In `["--password", ...]`, the entry before is what
    /// names it.
    pub fn entry(&self, index: usize, before: Option<&Value>) -> Self {
        let flag = before
            .and_then(Value::as_str)
            .filter(|flag| flag.starts_with('-') && !flag.contains(['=', ' ']));
        // In a list of credentials, that is only one that happens to begin with a dash.
        let flag = flag
            .filter(|_| !matches!(self.name, NameClass::Credential | NameClass::HoldsCredentials));
        Self { path: self.path.index(index), name: flag.map_or(self.name, classify), ..*self }
    }

    /// The last key of the path.
    pub fn label(&self) -> &str {
        self.path.keys().next_back().unwrap_or_default()
    }

    fn exposure(&self, text: &str, is_number: bool, policy: &ReleasePolicy) -> Exposure {
        let by_name = match self.name {
            NameClass::Credential => true,
            // `MAX_TOKENS` is a count also in quotes, as the value of an environment variable is.
            NameClass::HoldsCredentials => !(text.len() < 8 && text.parse::<f64>().is_ok()),
            NameClass::Doubtful => looks_random(text),
            NameClass::Ordinary => self.among_credentials && !is_number,
            NameClass::Reference | NameClass::Public => false,
        };
        match policy.is_sensitive(&self.path) {
            Some(true) => Exposure::Sensitive,
            Some(false) => Exposure::Exempt,
            None if by_name && !is_placeholder(text) => Exposure::Sensitive,
            None if self.name == NameClass::Public => Exposure::Public,
            None => Exposure::Open,
        }
    }
}

/// A number, or a string that is not empty.
pub struct Located<'a> {
    pub location: &'a Location,
    pub text: &'a str,
    pub exposure: Exposure,
}

/// Most of a chart's defaults are switches or empty, and need no [`Location`].
pub fn may_hold_scalar(value: &Value) -> bool {
    !value.is_boolean() && !is_blank(Some(value))
}

/// Shows `visit` each scalar in `value`. If it replaces any, returns a copy of `value` with the
/// replacements.
pub fn rewrite(
    location: &Location,
    value: &Value,
    policy: &ReleasePolicy,
    visit: &mut impl FnMut(Located) -> Option<String>,
) -> Option<Value> {
    let mut scalar = |text: &str| {
        visit(Located {
            location,
            text,
            exposure: location.exposure(text, value.is_number() && text.len() < 8, policy),
        })
        .map(Value::String)
    };
    let mut copy: Option<Value> = None;
    match value {
        Value::String(text) if !text.is_empty() => return scalar(text),
        Value::Number(number) => return scalar(&number.to_string()),
        Value::Object(map) => {
            let title = map.get("name").or(map.get("key")).and_then(Value::as_str);
            for (key, child) in map.iter().filter(|(_, child)| may_hold_scalar(child)) {
                if let Some(replacement) = rewrite(&location.key(key, title), child, policy, visit)
                {
                    copy.get_or_insert_with(|| value.clone())[key] = replacement;
                }
            }
        }
        Value::Array(list) => {
            for (index, child) in list.iter().enumerate() {
                if let Some(replacement) =
                    rewrite(&location.entry(index, list[..index].last()), child, policy, visit)
                {
                    copy.get_or_insert_with(|| value.clone())[index] = replacement;
                }
            }
        }
        _ => {}
    }
    copy
}

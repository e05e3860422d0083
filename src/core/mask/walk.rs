//! What the place of a scalar in a tree says about it.

use std::cell::LazyCell;
use std::ops::Range;

use super::appearance::{
    is_harmless, is_placeholder, is_setting, is_setting_or_place, may_name_image, pattern,
};
use super::names::{Certainty, Hint, Name, NameClass, names_url};
use super::taint::TextKind;
use super::{command, random, shapes};
use crate::policy::ReleasePolicy;
use crate::values::{Path, Segment, Value, is_blank};

/// Where a value stands, with what its own name and the names above it say.
#[derive(Clone)]
pub struct Location {
    pub path: Path,
    pub name: Name,
    /// Whether a name above it is that of credentials.
    among_credentials: Option<Certainty>,
    /// Whether it holds the arguments of a `command` beside it that logs in.
    follows_login: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exposure {
    /// All of it is a credential.
    Sensitive(Certainty),
    /// The policy says that it is none.
    Exempt,
    /// Only its content can tell.
    Open,
}

impl Location {
    pub fn root() -> Self {
        Self {
            path: Path::root(),
            name: Name::ORDINARY,
            among_credentials: None,
            follows_login: false,
        }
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
            name if name.is_of_credential() => Some(Certainty::Certain),
            Name { class: NameClass::Reference, .. } => None,
            Name { hint: Hint::Credentials, .. } => {
                self.among_credentials.or(Some(Certainty::Suspected))
            }
            _ => self.among_credentials,
        };
        let called = title.filter(|_| key == "value").unwrap_or(key);
        let mut name = Name::of(called);
        // A URL among credentials probably holds a token.
        if name.class == NameClass::Reference && among_credentials.is_some() && names_url(called) {
            name = Name::ORDINARY;
        }
        // A map of users has their passwords, where a list of them has their properties.
        let is_user = self.name.hint == Hint::Users
            && matches!(self.path.segments().last(), Some(Segment::Key(_)))
            && name.class == NameClass::Ordinary
            && matches!(name.hint, Hint::None | Hint::Login);
        if is_user {
            name.hint = Hint::Credential;
        }
        Self { path: self.path.key(key), name, among_credentials, follows_login: false }
    }

    /// The place of an entry of the list here. In `["--password", ...]`, the entry before is what
    /// names it, unless this is a list of credentials.
    pub fn entry(&self, index: usize, before: Option<&Value>) -> Self {
        let flag = before.and_then(Value::as_str).filter(|_| !self.name.is_of_credential());
        let name = flag.and_then(command::name_of_next).unwrap_or(self.name);
        Self { path: self.path.index(index), name, ..*self }
    }

    /// The last key of the path.
    pub fn label(&self) -> &str {
        self.path.keys().next_back().unwrap_or_default()
    }

    fn exposure(&self, text: &str, is_number: bool, policy: &ReleasePolicy) -> Exposure {
        let by_section = self.among_credentials.filter(|_| !is_number).and_then(|certainty| {
            match self.name.class {
                NameClass::Ordinary => Some(certainty),
                NameClass::Doubtful if self.label() == "key" && is_setting_or_place(text) => None,
                NameClass::Doubtful if !is_setting(text) && !names_entry(text) => {
                    Some(Certainty::Suspected)
                }
                _ => None,
            }
        });
        match policy.is_sensitive(&self.path) {
            Some(true) => Exposure::Sensitive(Certainty::Certain),
            Some(false) => Exposure::Exempt,
            None => {
                let certainty = self.name.judge(text).max(by_section);
                certainty
                    .filter(|_| !is_placeholder(text))
                    .map_or(Exposure::Open, Exposure::Sensitive)
            }
        }
    }
}

/// Whether `text` reads like the name of a Secret or of one of its entries, such as `db-password`.
fn names_entry(text: &str) -> bool {
    pattern!(r"^(?:[a-z]+[._-])*(?:password|token|secret|key|user|username|credentials)$")
        .is_match(text)
}

/// A number, or a string that is not empty.
pub struct Located<'a> {
    pub location: &'a Location,
    pub text: &'a str,
    pub is_number: bool,
    pub exposure: Exposure,
}

impl Located<'_> {
    /// The parts of it that are credentials, by their own look. They may overlap.
    pub fn sensitive_parts(&self, text_kind: TextKind) -> Vec<Range<usize>> {
        self.named_parts(text_kind).chain(self.random_parts()).collect()
    }

    pub fn named_parts(&self, text_kind: TextKind) -> impl Iterator<Item = Range<usize>> {
        shapes::find(self.text, text_kind).into_iter().map(|found| found.range)
    }

    pub fn random_parts(&self) -> Vec<Range<usize>> {
        let Name { class, hint } = self.location.name;
        let may_look_so = class == NameClass::Public || hint == Hint::Identifier;
        if may_look_so { Vec::new() } else { random::find(self.text) }
    }

    /// An image with its tag in a map of images, or the name of a protocol. Shared values files have
    /// many that a chart does not use. Strict masking hides them.
    pub fn is_image_or_protocol(&self) -> bool {
        let is_among_images =
            || self.location.path.keys().any(|key| pattern!("[iI]mages$").is_match(key));
        pattern!("^(?i-u:tcp|udp|sctp|https?|grpc)$").is_match(self.text)
            || (self.text.contains(':') && is_among_images() && may_name_image(self.text))
    }

    /// Whether it needs no evidence to be readable.
    pub fn is_harmless(&self) -> bool {
        let mut keys = self.location.path.keys().rev();
        let names_image = self.location.name.class == NameClass::Public
            || (keys.next(), keys.next()) == (Some("name"), Some("image"));
        is_harmless(self.text) || (names_image && may_name_image(self.text))
    }
}

fn logs_in(command: &Value) -> bool {
    let words = command.as_array().map_or(std::slice::from_ref(command), Vec::as_slice);
    words.iter().filter_map(Value::as_str).any(command::logs_in)
}

/// Most of a chart's defaults are switches or empty, and need no [`Location`].
pub fn may_hold_scalar(value: &Value) -> bool {
    !value.is_boolean() && !is_blank(Some(value))
}

/// Shows `visitor` each scalar in `value`.
pub fn visit(location: &Location, value: &Value, mut visitor: impl FnMut(Located)) {
    rewrite(location, value, &ReleasePolicy::default(), &mut |located| {
        visitor(located);
        None
    });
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
            is_number: value.is_number(),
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
            let is_secret = map.get("kind").is_some_and(|kind| kind == "Secret");
            for (key, child) in map.iter().filter(|(_, child)| may_hold_scalar(child)) {
                let mut inner = location.key(key, title);
                if is_secret && key == "data" {
                    inner.name.hint = Hint::Credentials;
                }
                inner.follows_login = key == "args" && map.get("command").is_some_and(logs_in);
                if let Some(replacement) = rewrite(&inner, child, policy, visit) {
                    copy.get_or_insert_with(|| value.clone())[key] = replacement;
                }
            }
        }
        Value::Array(list) => {
            let logs_in = LazyCell::new(|| location.follows_login || logs_in(value));
            for (index, child) in list.iter().enumerate() {
                let mut entry = location.entry(index, list[..index].last());
                if child.as_str().is_some_and(command::has_password_attached) && *logs_in {
                    entry.name.hint = Hint::Credential;
                }
                if let Some(replacement) = rewrite(&entry, child, policy, visit) {
                    copy.get_or_insert_with(|| value.clone())[index] = replacement;
                }
            }
        }
        _ => {}
    }
    copy
}

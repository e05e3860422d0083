//! One place in the values, as the templates, the defaults and the schema know it.

use super::spelling::Speller;
use crate::audit::chart_index::ChartIndex;
use crate::audit::schema::Declared;
use crate::template::PathReads;
use crate::values::{Path, Tree, Value};

#[derive(Clone)]
pub struct Level<'a> {
    pub path: Path,
    pub reads: PathReads<'a>,
    pub defaults: Option<&'a Tree>,
    pub schema: &'a Declared,
}

impl<'a> Level<'a> {
    pub fn root(chart_index: &'a ChartIndex, defaults: &'a Tree) -> Self {
        Self {
            path: Path::root(),
            reads: chart_index.reads.root(),
            defaults: Some(defaults),
            schema: &chart_index.schema,
        }
    }

    pub fn key(&self, key: &str) -> Self {
        let defaults = self.defaults.and_then(|defaults| defaults.get(key)?.as_object());
        Self {
            path: self.path.key(key),
            reads: self.reads.key(key),
            defaults,
            schema: self.schema.key(key),
        }
    }

    pub fn entry(&self, index: usize) -> Self {
        Self {
            path: self.path.index(index),
            reads: self.reads.entry(),
            defaults: None,
            schema: self.schema.entry(),
        }
    }

    pub fn declares(&self, key: &str) -> bool {
        self.defaults.is_some_and(|defaults| defaults.contains_key(key)) || self.schema.has(key)
    }

    pub fn default(&self, key: &str) -> Option<&'a Value> {
        self.defaults?.get(key)
    }

    pub fn knows(&self, key: &str) -> bool {
        self.declares(key) || self.reads.has_name(key)
    }

    /// All keys that are known here, some of them twice.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let defaults = self.defaults.into_iter().flat_map(Tree::keys).map(String::as_str);
        self.reads.names().chain(defaults).chain(self.schema.names())
    }

    /// Where the unread `key` of this level probably belongs.
    pub fn meant_by(
        &self,
        key: &str,
        value: &Value,
        parent: Option<&Self>,
        speller: &mut Speller,
    ) -> Option<Path> {
        let misspelled = speller.misspelling(key, self.names()).map(|name| self.path.key(name));
        let can_move = is_telling(key)
            && value.as_object().is_none_or(|map| map.keys().any(|key| is_telling(key)));
        misspelled
            .or_else(|| self.unwrapped(value))
            .or_else(|| self.written_flat(key))
            .or_else(|| speller.abbreviation(key, self.names()).map(|name| self.path.key(name)))
            .or_else(|| self.renamed(value, speller))
            .or_else(|| parent.filter(|parent| can_move && parent.knows(key))?.holding(key, value))
            .or_else(|| {
                can_move.then(|| self.only_child(key, speller, |_| true))??.holding(key, value)
            })
    }

    /// The place next to this one where the defaults have `key` with all that it holds: one level
    /// up, or in one section further down. It asks for more than [`Self::meant_by`], as it has
    /// to show that the key is misplaced.
    pub fn home_of(
        &self,
        key: &str,
        value: &Value,
        parent: Option<&Self>,
        speller: &mut Speller,
    ) -> Option<Path> {
        // A map of which the defaults say nothing may be meant to hold any key.
        let defaults = self.defaults.filter(|defaults| !defaults.is_empty() && is_telling(key))?;
        let is_home = |default: Option<&Value>| default.is_some_and(|it| fits(value, it));
        if let Some(parent) = parent.filter(|parent| is_home(parent.default(key))) {
            return Some(parent.path.key(key));
        }
        let mut sections = defaults.iter().take(speller.spend(defaults.len()));
        let (home, _) = sections.find(|(_, section)| is_home(section.get(key)))?;
        sections.all(|(_, other)| !is_home(other.get(key))).then(|| self.path.key(home).key(key))
    }

    /// `app: {image: {tag: 1}}` for `image: {tag: 1}`.
    fn unwrapped(&self, value: &Value) -> Option<Path> {
        let inner = value.as_object().filter(|inner| inner.keys().all(|key| self.knows(key)))?;
        inner
            .iter()
            .filter(|(key, _)| is_telling(key))
            .find_map(|(key, value)| self.holding(key, value))
    }

    /// `image.tag: 1` in a file, where the dot is part of one key.
    fn written_flat(&self, key: &str) -> Option<Path> {
        let (first, rest) = key.split_once('.').filter(|(first, _)| self.knows(first))?;
        let known = rest
            .split('.')
            .try_fold(self.key(first), |level, key| level.knows(key).then(|| level.key(key)));
        known.map(|level| level.path)
    }

    /// The one sibling that knows all keys of a map.
    fn renamed(&self, value: &Value, speller: &mut Speller) -> Option<Path> {
        let inner = value
            .as_object()
            .filter(|inner| inner.keys().filter(|key| is_telling(key)).count() > 1)?;
        let knows_all = |child: &Self| inner.keys().all(|key| child.knows(key));
        Some(self.only_child(inner.keys().next()?, speller, knows_all)?.path)
    }

    /// The one child that knows `key` and `fits`.
    fn only_child(
        &self,
        key: &str,
        speller: &mut Speller,
        fits: impl Fn(&Self) -> bool,
    ) -> Option<Self> {
        // Making its path is most of what a level costs.
        let knows_key = |name: &&str| {
            self.default(name).is_some_and(|default| default.get(key).is_some())
                || self.schema.key(name).has(key)
                || self.reads.key(name).has_name(key)
        };
        let knowing = speller.afford(self.names()).filter(knows_key);
        let mut fitting = knowing.map(|name| self.key(name)).filter(fits);
        let first = fitting.next()?;
        fitting.all(|other| other.path == first.path).then_some(first)
    }

    /// The first path of `value` if it stood under `key` here, provided that it fits what is known
    /// there.
    fn holding(&self, key: &str, value: &Value) -> Option<Path> {
        let below = self.key(key);
        let has_names = below.names().next().is_some();
        match value.as_object().and_then(|map| map.iter().next()) {
            Some((first, value)) if below.knows(first) => below.holding(first, value),
            Some(_) => (!has_names || below.reads.is_used_whole()).then_some(below.path),
            None => (!has_names).then_some(below.path),
        }
    }
}

/// Whether `default` has the shape of `value`, and all of its keys. An empty default is there to be
/// filled.
pub fn fits(value: &Value, default: &Value) -> bool {
    match (value, default) {
        (_, Value::Null) => true,
        (Value::Object(map), Value::Object(defaults)) => {
            let is_known = |(key, value)| {
                defaults.get::<String>(key).is_some_and(|default| fits(value, default))
            };
            defaults.is_empty() || map.iter().all(is_known)
        }
        _ => value.is_object() == default.is_object() && value.is_array() == default.is_array(),
    }
}

/// False for keys that occur in so many sections that finding one elsewhere says nothing.
pub fn is_telling(key: &str) -> bool {
    !matches!(key, "enabled" | "create" | "name" | "type" | "port" | "annotations" | "labels")
}

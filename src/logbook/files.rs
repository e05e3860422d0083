//! Holding a pipeline's values files against what was deployed.
//!
//! This runs where the files are, on answers that may be masked. Its result quotes a value from a
//! file only where the masked record shows the same value anyway.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Blamed;
use crate::audit::Origin;
use crate::mask::holds_mask;
use crate::values::{
    Path, PathPattern, Surprise, SurpriseKind, Tree, Value, ValuesFile, is_empty_map, is_leaf,
    leaves, overlay, same,
};
use crate::words::words;

/// Files in the order in which Helm is given them, each with its name.
pub struct ValuesFiles(pub Vec<(String, ValuesFile)>);

/// What a revision supplied.
pub struct Supplied {
    pub masked: Tree,
    /// Where the key is at hand.
    pub revealed: Option<Tree>,
}

words! {
    pub enum Agreement {
        /// The files give the value that was supplied.
        Same = "same",
        /// They give another: a `--set` won, or a file has changed since.
        Differs = "differs",
        /// The value was supplied, or carried, but no file gives it.
        NoFile = "no-file",
        /// The files give a value that the revision was not supplied with.
        NotSupplied = "not-supplied",
        /// A file sets it, and a later one replaces something above or below it.
        Shadowed = "shadowed",
        /// It is masked, and without the key cannot be compared.
        Unknown = "unknown",
    }
}

#[derive(Serialize)]
pub struct Traced {
    #[serde(flatten)]
    pub subject: Subject,
    /// Null for a default that no file mentions.
    pub agreement: Option<Agreement>,
    /// The file that wins, unless its value is known not to be the deployed one.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The files that set it and lost, and their lines in the same order.
    pub shadowed: Vec<String>,
    pub shadowed_lines: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Subject {
    Deployed(Box<Blamed>),
    /// The revision has no such value, so all but the path are null.
    Absent {
        path: Path,
        value: (),
        origin: (),
        since: (),
    },
}

impl Subject {
    pub fn path(&self) -> &Path {
        match self {
            Self::Deployed(blamed) => &blamed.path,
            Self::Absent { path, .. } => path,
        }
    }

    /// Whether `pattern` names it or something in it, or spells out a place that it is in the way of.
    pub fn concerns(&self, pattern: &PathPattern) -> bool {
        let value = match self {
            Self::Deployed(blamed) => &blamed.holding.value,
            Self::Absent { .. } => &Value::Null,
        };
        !pattern.find(self.path(), value).is_empty()
            || (!pattern.has_wildcards() && pattern.may_reach_into(self.path()))
    }
}

impl Supplied {
    /// Whether `value` from a file is what was supplied at `path`.
    fn agreement(&self, path: &Path, value: &Value) -> Agreement {
        match path.get(self.revealed.as_ref().unwrap_or(&self.masked)) {
            None => Agreement::NotSupplied,
            Some(supplied)
                if same(supplied, value) || (is_empty_map(value) && supplied.is_object()) =>
            {
                Agreement::Same
            }
            Some(supplied) if could_hide(supplied, value) => Agreement::Unknown,
            Some(_) => Agreement::Differs,
        }
    }

    fn may_be(&self, path: &Path, value: &Value) -> bool {
        matches!(self.agreement(path, value), Agreement::Same | Agreement::Unknown)
    }
}

impl ValuesFiles {
    /// Each of the `deployed` values, and each that only the files have.
    pub fn trace(&self, deployed: Vec<Blamed>, supplied: &Supplied) -> Vec<Traced> {
        let merged = self.merged(0..self.0.len());
        let in_files = self.0.iter().flat_map(|(_, file)| settings(file));
        let absent =
            in_files.map(|(path, _)| Subject::Absent { path, value: (), origin: (), since: () });
        let subjects = absent.chain(deployed.into_iter().map(|it| Subject::Deployed(it.into())));
        let subjects: BTreeMap<_, _> = subjects.map(|it| (it.path().clone(), it)).collect();
        subjects.into_values().map(|subject| self.trace_one(subject, &merged, supplied)).collect()
    }

    fn trace_one(&self, subject: Subject, merged: &Tree, supplied: &Supplied) -> Traced {
        let path = subject.path();
        let setters = self.0.iter().filter(|(_, file)| path.get(&file.values).is_some_and(is_leaf));
        let mut setters: Vec<_> = setters
            .filter_map(|(name, file)| Some((name.clone(), *file.lines.get(path)?)))
            .collect();
        let is_users = matches!(&subject, Subject::Deployed(blamed) if blamed.holding.origin != Some(Origin::Default));
        let agreement = match path.get(merged).filter(|value| is_leaf(value)) {
            Some(value) => Some(supplied.agreement(path, value)),
            None if is_users => Some(Agreement::NoFile),
            None => (!setters.is_empty()).then_some(Agreement::Shadowed),
        };
        let (file, line) = setters
            .pop_if(|_| matches!(agreement, Some(Agreement::Same | Agreement::Unknown)))
            .unzip();
        let (shadowed, shadowed_lines) = setters.into_iter().unzip();
        Traced { subject, agreement, file, line, shadowed, shadowed_lines }
    }

    fn merged(&self, order: impl IntoIterator<Item = usize>) -> Tree {
        let mut merged = Tree::new();
        order.into_iter().for_each(|index| overlay(&mut merged, &self.0[index].1.values));
        merged
    }

    /// The names in an order that gives more of the supplied values than the present one, and how
    /// many more.
    pub fn better_order(&self, supplied: &Supplied) -> Option<(Vec<&str>, usize)> {
        let settings: Vec<_> = self.0.iter().map(|(_, file)| settings(file)).collect();
        // What no file has right came from elsewhere, and says nothing about their order.
        let mut undecided: BTreeSet<_> = settings
            .iter()
            .flatten()
            .filter(|(path, value)| supplied.may_be(path, value))
            .map(|(path, _)| path)
            .collect();
        let explainable = undecided.clone();
        let explained = |merged: Tree| {
            explainable
                .iter()
                .filter(|path| path.get(&merged).is_some_and(|value| supplied.may_be(path, value)))
                .count()
        };

        // The last file wins all that it sets, so it is one that has nothing wrong. And so on,
        // backwards.
        let (mut left, mut order): (Vec<_>, Vec<_>) = ((0..self.0.len()).collect(), Vec::new());
        while !left.is_empty() {
            let is_wrong = |(path, value): &&(Path, &Value)| {
                undecided.contains(path) && !supplied.may_be(path, value)
            };
            let last = (0..left.len())
                .rev()
                .min_by_key(|&at| settings[left[at]].iter().filter(is_wrong).count())?;
            settings[left[last]].iter().for_each(|(path, _)| _ = undecided.remove(path));
            order.insert(0, left.remove(last));
        }
        let gain = explained(self.merged(order.iter().copied()))
            .saturating_sub(explained(self.merged(0..self.0.len())));
        (gain > 0)
            .then(|| (order.into_iter().map(|index| self.0[index].0.as_str()).collect(), gain))
    }

    /// A sentence for each place where a file does not mean what it says.
    pub fn surprises(&self, supplied: &Supplied) -> Vec<String> {
        let describe = |name: &str, Surprise { line, path, kind }: &Surprise| {
            let text = match kind {
                SurpriseKind::Value { written, read }
                    if path.get(&supplied.masked).is_some_and(|shown| same(shown, read)) =>
                {
                    format!(
                        "{path} is written {written}, which Helm reads as {read}. Quote it if it is text."
                    )
                }
                SurpriseKind::Value { read: Value::Bool(_), .. } => {
                    format!("Helm reads {path} as true or false. Quote it if it is text.")
                }
                SurpriseKind::Value { .. } => format!(
                    "Helm reads {path} as a number that is spelled otherwise. Quote it if it is text."
                ),
                SurpriseKind::Key { written } => {
                    format!("the key {written} arrives as {path}. Quote it.")
                }
                SurpriseKind::Repeats(earlier) => {
                    format!("{path} is repeated, so all of it on line {earlier} is ignored.")
                }
                SurpriseKind::MergesOver(earlier) => {
                    format!(
                        "a `<<` brings this over {path} on line {earlier}. Move the `<<` above that line."
                    )
                }
                SurpriseKind::IgnoredDocument => {
                    "Helm 3, which wrote this revision, reads only the first document.".into()
                }
            };
            format!("{name}:{line}: {text}")
        };
        self.0
            .iter()
            .flat_map(|(name, file)| file.surprises.iter().map(|surprise| describe(name, surprise)))
            .collect()
    }
}

/// The leaves of a file, without `{}`, which sets nothing.
fn settings(file: &ValuesFile) -> Vec<(Path, &Value)> {
    leaves(&file.values).into_iter().filter(|(_, value)| !is_empty_map(value)).collect()
}

/// Whether `masked` agrees with `plain` wherever it has no mask.
fn could_hide(masked: &Value, plain: &Value) -> bool {
    match (masked, plain) {
        (Value::String(_), Value::String(_) | Value::Number(_)) if holds_mask(masked) => true,
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| could_hide(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| could_hide(&masked[key], &plain[key]))
        }
        _ => same(masked, plain),
    }
}

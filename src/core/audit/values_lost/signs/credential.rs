//! The sign that a password, token or key went while something still needs it.

use std::cell::OnceCell;
use std::collections::HashSet;

use regex::regex;

use super::Strength;
use crate::audit::chart_use::Reach;
use crate::audit::harm::names_access;
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::values_lost::losses::Losses;
use crate::audit::{FindingKey, Outcome, Revision};
use crate::mask::{holds_credential, is_distinctive, names_credential};
use crate::values::{Path, Value, is_empty_map};

/// Tells which of a revision's values are credentials.
pub struct CredentialFinder<'a> {
    revision: &'a Revision,
    entries: OnceCell<HashSet<&'a str>>,
}

impl<'a> CredentialFinder<'a> {
    pub fn of(revision: &'a Revision) -> Self {
        Self { revision, entries: OnceCell::new() }
    }

    pub fn include(&self, path: &Path, value: &Value) -> bool {
        let is_entry = |text: &str| is_token(text) && self.entries().contains(text);
        // A subchart's name, such as `vault`, does not make its values credentials.
        let is_in_subchart = path.segments().len() > 1 && self.revision.is_in_subchart(path);
        let own_path = path.segments().iter().skip(is_in_subchart.into()).cloned().collect();
        holds_credential(&own_path, value) || value.as_str().is_some_and(is_entry)
    }

    /// The entries of the revision's Secrets. Empty if the chart keeps most of its settings there,
    /// since an entry then proves nothing.
    fn entries(&self) -> &HashSet<&'a str> {
        self.entries.get_or_init(|| {
            let revision = self.revision;
            let entries: HashSet<_> = revision.record.secret_contents().collect();
            let words: HashSet<_> = entries
                .iter()
                .flat_map(|content| content.split(['\n', ' ', '"', '\'', '=', ',']))
                .collect();
            let texts: Vec<_> = revision
                .overrides
                .iter()
                .filter_map(|path| revision.computed(path)?.as_str())
                .collect();
            let copied = texts.iter().filter(|text| words.contains(*text)).count();
            if copied >= 3 && copied * 2 > texts.len() { HashSet::new() } else { entries }
        })
    }
}

fn is_token(text: &str) -> bool {
    is_distinctive(text) && !text.contains(['.', '/', ' '])
}

/// Removing a credential together with what used it is an edit. A list's entry is both the
/// credential and its use.
pub fn gone(evidence: &Evidence) -> Strength {
    let Evidence { baseline, now, .. } = evidence;
    let known = CredentialFinder::of(baseline);
    let whole = evidence
        .lost
        .iter()
        .copied()
        .filter(|key| key.outcome != Some(Outcome::Shrunk) && !key.before.is_array());
    let (credentials, others): (Vec<&FindingKey>, Vec<_>) =
        whole.partition(|key| known.include(&key.path, &key.before));
    if credentials.is_empty() {
        return None;
    }

    let lists = evidence.lost.iter().copied().filter(|key| key.before.is_array());
    let switched_off = evidence.losses.replaced.iter().filter(|key| key.after == false);
    let users = others.iter().copied().chain(lists).chain(switched_off).map(|key| &key.path);
    let switches =
        evidence.losses.added.iter().filter(|path| now.computed(path) == Some(&Value::Bool(false)));
    let retired = evidence.sections(users.chain(switches));
    let key = credentials.iter().find(|key| {
        // A key that the user named, such as an environment variable, is its own use. But if a
        // whole map of them goes, a file was probably left out.
        let is_expected = !is_made_up(&key.path, now)
            || (credentials.len() >= 2 && now.supplied(&key.path.parent()).is_none());
        let goes_with_its_user =
            retired.contains(&evidence.section(&key.path)) && !evidence.lost_a_subchart;
        (is_expected || evidence.lost_a_subchart) && !goes_with_its_user
    })?;
    Some((1, format!("The credential in {} went with nothing in its place.", key.path)))
}

fn is_made_up(path: &Path, now: &Revision) -> bool {
    let is_in_free_map =
        now.reach(path) == Reach::Copied || now.default(&path.parent()).is_some_and(is_empty_map);
    let is_variable =
        path.keys().rev().nth(1).is_some_and(|parent| parent.to_lowercase().contains("env"));
    !now.expects(path) && (is_in_free_map || is_variable)
}

/// Where a credential may now come from instead.
pub struct Replacements {
    /// Whether a new override names an identity or a store of secrets, which may serve any part of
    /// the release.
    names_source: bool,
    /// The maps that hold a new credential or way of access, at any depth.
    with_access: HashSet<Path>,
    /// The maps that hold a new override, at any depth.
    with_additions: HashSet<Path>,
    /// The maps that hold a reference to a Secret, which may have come in an earlier step.
    with_references: HashSet<Path>,
}

impl Replacements {
    pub fn among(losses: &Losses, now: &Revision) -> Self {
        let refers_to_secret = |path: &&Path| {
            let name = path.keys().next_back().unwrap_or_default().to_lowercase();
            ["existingsecret", "secretname", "secretref"].iter().any(|word| name.contains(word))
        };
        let above = |path: &Path, from: usize| -> Vec<_> {
            (from..path.segments().len()).map(|length| path.prefix(length)).collect()
        };
        let (added, references) = (&losses.added, now.overrides.iter().filter(refers_to_secret));
        let source = regex!(
            "(?i)service-?account|role-?arn|identity|(^|[./])iam|vault|envfrom|\
             (external|sealed|existing)-?secret"
        );
        let grants_access = |path: &&Path| names_credential(path) || names_access(path);
        Self {
            names_source: added.iter().any(|path| source.is_match(&path.to_string())),
            with_access: added
                .iter()
                .filter(grants_access)
                .flat_map(|path| above(path, 1))
                .collect(),
            with_additions: added.iter().flat_map(|path| above(path, 1)).collect(),
            with_references: references.flat_map(|path| above(path, 0)).collect(),
        }
    }

    pub fn has_reference_beside(&self, path: &Path) -> bool {
        self.with_references.contains(&path.parent())
    }

    pub fn replace(&self, path: &Path) -> bool {
        let section = path.prefix(path.segments().len().saturating_sub(2).max(1));
        self.names_source
            || self.with_access.contains(&section)
            || self.with_additions.contains(&path.parent())
            || self.has_reference_beside(path)
    }
}

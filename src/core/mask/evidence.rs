//! The evidence that a text is no secret.
//!
//! It holds for a text under one key throughout a release's history. So a value is masked in all
//! revisions or in none, and a mask never reads as a change.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::resources::{Sought, search};
use super::walk::{Located, Location, visit};
use crate::release::{Digest, Record, digest_of};
use crate::values::{Path, Value, leaves, mostly_restates, same_or_absent};

/// What is known of a text under one key.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Basis {
    /// It is among the defaults, where `--reuse-values` may have put it.
    Doubted,
    /// It was supplied, and nothing shows it.
    Missing,
    /// A resource other than a Secret shows it, a template quotes it, or it is an image or a protocol.
    Shown,
    /// It is the chart's own default, or the name of the release, its namespace or its chart.
    Default,
}

#[derive(Default)]
pub struct Evidence {
    bases: BTreeMap<Digest, Basis>,
    /// The digest of the last defaults that were all trusted, which need not be read again.
    trusted_defaults: Option<Digest>,
    /// The texts that no row has masked yet.
    new: HashSet<Digest>,
    has_unmasked: bool,
    /// Whether texts that stored rows mask must stay masked, whatever evidence comes.
    is_final: bool,
}

impl Evidence {
    pub fn of(bases: Vec<(Digest, Basis)>) -> Self {
        Self { bases: bases.into_iter().collect(), ..Self::default() }
    }

    pub fn bases(&self) -> Vec<(&Digest, &Basis)> {
        self.bases.iter().collect()
    }

    pub fn basis(&self, text: &str, label: &str) -> Option<Basis> {
        self.bases.get(&digest_of(&(label, text))).copied()
    }

    pub fn has_unmasked(&mut self) -> bool {
        self.new.clear();
        std::mem::take(&mut self.has_unmasked)
    }

    pub fn make_final(&mut self) {
        self.new.clear();
        self.is_final = true;
    }

    /// Returns the texts, each with its key, that a resource shows under the name of a credential.
    pub fn gather(&mut self, before: Option<&Record>, record: &Record) -> Vec<(String, String)> {
        let mut sought = BTreeSet::new();
        self.read_defaults(before, record, &mut sought);
        for (key, value) in record.users_values().flatten() {
            visit(&Location::root().key(key, None), value, |located| {
                self.seek(&located, Basis::Missing, record, &mut sought);
            });
        }

        let found = search(&sought, before, record);
        let mut named = Vec::new();
        for Sought { text, label, may_be_credential, .. } in &sought {
            if found.shows(text) {
                self.set(text, label, Basis::Shown);
            }
            if *may_be_credential && found.names_as_credential(text) {
                named.push((text.clone(), label.clone()));
            }
        }
        named
    }

    fn read_defaults(
        &mut self,
        before: Option<&Record>,
        record: &Record,
        sought: &mut BTreeSet<Sought>,
    ) {
        let digest = Some(record.chart.values_digest());
        if self.trusted_defaults == digest || record.chart.has_values_files() {
            return;
        }
        let (reuse, mut trusts_all) = (Reuse::of(before, record), true);
        for (path, default) in leaves(&record.chart.values) {
            if default.is_boolean() || default.is_null() {
                continue;
            }
            let is_doubted = reuse.may_explain(&path, default);
            trusts_all &= !is_doubted;
            visit(&Location::of(&path), default, |located| {
                let (text, label) = (located.text, located.location.label());
                if is_doubted {
                    self.seek(&located, Basis::Doubted, record, sought);
                } else if !located.is_harmless() && self.basis(text, label) != Some(Basis::Missing)
                {
                    self.set(text, label, Basis::Default);
                }
            });
        }
        self.trusted_defaults = digest.filter(|_| trusts_all);
    }

    /// Adds a text to those that are `sought`, unless it is readable already.
    fn seek(
        &mut self,
        located: &Located,
        meanwhile: Basis,
        record: &Record,
        sought: &mut BTreeSet<Sought>,
    ) {
        let (text, label) = (located.text, located.location.label());
        let known = self.basis(text, label);
        if matches!(known, Some(Basis::Shown | Basis::Default)) || located.is_harmless() {
            return;
        }
        if record.own_names().contains(&text) {
            return self.set(text, label, Basis::Default);
        }
        if located.is_image_or_protocol() {
            return self.set(text, label, Basis::Shown);
        }
        if known != Some(Basis::Missing) {
            self.set(text, label, meanwhile);
        }
        sought.insert(Sought::new(located, known.is_none()));
    }

    fn set(&mut self, text: &str, label: &str, basis: Basis) {
        let digest = digest_of(&(label, text));
        let is_masked = |basis| matches!(basis, Basis::Doubted | Basis::Missing);
        match self.bases.get(&digest) {
            None if is_masked(basis) => _ = self.new.insert(digest),
            Some(&known)
                if is_masked(known) && !is_masked(basis) && !self.new.contains(&digest) =>
            {
                if self.is_final {
                    return;
                }
                self.has_unmasked = true;
            }
            _ => {}
        }
        self.bases.insert(digest, basis);
    }
}

/// `--reuse-values` stores the computed values of the revision before as the chart's defaults.
struct Reuse<'a> {
    record: &'a Record,
    /// The revision whose values it would have reused, if that is at hand.
    source: Option<&'a Record>,
    is_likely: bool,
}

impl<'a> Reuse<'a> {
    fn of(before: Option<&'a Record>, record: &'a Record) -> Self {
        let is_rollback = record.description.starts_with("Rollback ");
        let source =
            before.filter(|it| !is_rollback && record.revision.checked_sub(1) == Some(it.revision));
        let is_likely = mostly_restates(&record.chart.values, &source.unwrap_or(record).supplied);
        Self { record, source, is_likely }
    }

    fn may_explain(&self, path: &Path, default: &Value) -> bool {
        match self.source {
            _ if self.record.revision == 1 => false,
            Some(source) => {
                let computed = path.get(&source.supplied).or(path.get(&source.chart.values));
                self.is_likely && same_or_absent(computed, Some(default))
            }
            None => self.is_likely || path.get(&self.record.supplied).is_some(),
        }
    }
}

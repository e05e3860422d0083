//! Recognising the credentials among a record's values.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::appearance::{is_distinctive, pattern};
use super::evidence::Basis;
use super::names::Certainty;
use super::secrets::{Reason, Secrets};
use super::taint::TextKind;
use super::walk::{Exposure, Located, Location, rewrite};
use super::{resources, shapes};
use crate::policy::{Masking, ReleasePolicy};
use crate::release::Record;
use crate::values::{Path, Tree, Value};

/// A text, the key that holds it, and why it is or is not sensitive there.
pub type Classified = (String, String, Reason);

struct Learner<'a> {
    record: &'a Record,
    policy: &'a ReleasePolicy<'a>,
    known: &'a Secrets,
    references: OnceCell<HashSet<&'a str>>,
    classified: Vec<Classified>,
}

/// Finds the credentials in `record`, skipping what it shares with the one `before` it. `known`
/// must already have the evidence of `record`.
pub fn classify(
    before: Option<&Record>,
    record: &Record,
    policy: &ReleasePolicy,
    known: &Secrets,
) -> Vec<Classified> {
    let mut learner =
        Learner { record, policy, known, references: OnceCell::new(), classified: Vec::new() };
    let layers = [
        (&record.supplied, before.map(|before| &before.supplied), true),
        (
            &record.chart.values,
            before.map(|before| &*before.chart.values),
            record.chart.has_values_files(),
        ),
    ];
    for (tree, before, is_supplied) in layers {
        for (key, value) in unlike(tree, before) {
            rewrite(&Location::root().key(key, None), value, policy, &mut |located| {
                learner.visit(&located, is_supplied);
                None
            });
        }
    }
    learner.classified
}

impl Learner<'_> {
    fn visit(&mut self, located: &Located, is_supplied: bool) {
        let Located { location, text, exposure, .. } = *located;
        match exposure {
            Exposure::Exempt => return,
            Exposure::Open => {}
            _ if self.policy.is_sensitive(&location.path).is_some() => {
                return self.learn(text, location, Reason::Policy);
            }
            _ if self.is_reference(located) => self.learn(text, location, Reason::Cleared),
            Exposure::Sensitive(_) => return self.learn(text, location, Reason::Recognised),
        }
        let random = located.random_parts().into_iter();
        let random = random.filter(|part| is_worth_following(&text[part.clone()]));
        for part in located.named_parts(TextKind::Unknown).chain(random) {
            self.learn(&text[part], location, Reason::Recognised);
        }
        // A default that a supplied value hides may have come from `--reuse-values`.
        if self.policy.masking() == Some(Masking::Strict)
            && (is_supplied || location.path.get(&self.record.supplied).is_some())
            && !located.is_harmless()
            && self.known.evidence.basis(text, location.label()) != Some(Basis::Default)
        {
            self.learn(text, location, Reason::Strict);
        }
    }

    fn learn(&mut self, text: &str, location: &Location, reason: Reason) {
        self.classified.push((text.into(), location.label().into(), reason));
    }

    /// `secretKey` or `DB_PASSWORD` may hold a credential, or name the entry of a Secret that does.
    /// Only its use tells which. A password that is a plain word may be such a name by chance.
    fn is_reference(&self, Located { location, text, .. }: &Located) -> bool {
        let label = location.label();
        let is_used_so = || {
            self.known.reason(text, label) == Some(Reason::Cleared)
                || self.references.get_or_init(|| resources::references(self.record)).contains(text)
        };
        (is_distinctive(text) || pattern!("(?i-u:secret|key)$|^[A-Z_]+_[A-Z_]+$").is_match(label))
            && is_used_so()
            && !self.record.secret_contents().any(|content| content.contains(text))
    }
}

/// Whether a word that only looks random is also masked wherever else it stands. A commit is often
/// a tag and a label too, and what is longer than any key is an encoded file.
fn is_worth_following(word: &str) -> bool {
    word.len() <= 8192 && !pattern!("^[0-9a-f]{{40}}$").is_match(word)
}

fn unlike<'a>(
    tree: &'a Tree,
    before: Option<&'a Tree>,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    let is_shared = before.is_some_and(|before| std::ptr::eq(before, tree));
    let differs = move |&(key, value): &_| before.and_then(|before| before.get(key)) != Some(value);
    tree.iter().take_while(move |_| !is_shared).filter(differs)
}

/// Whether `value`, which stands at `path`, is or holds a password, token or key.
///
/// Narrower than what is masked: it goes by what a name or a format makes certain.
pub fn holds_credential(path: &Path, value: &Value) -> bool {
    let mut is_credential = |Located { text, exposure, .. }: Located| {
        let is_certain = exposure == Exposure::Sensitive(Certainty::Certain)
            || shapes::find(text, TextKind::Unknown)
                .iter()
                .any(|found| found.certainty == Certainty::Certain);
        is_certain.then(String::new)
    };
    rewrite(&Location::of(path), value, &ReleasePolicy::default(), &mut is_credential).is_some()
}

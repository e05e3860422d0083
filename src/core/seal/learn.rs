//! Deciding which of a record's values are sensitive.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::appearance::{is_setting, is_setting_or_place, may_hold_token, pattern};
use super::names::{Certainty, NameClass};
use super::rendered::{self, Place};
use super::secrets::Reason;
use super::shapes;
use super::spelling::escapings;
use super::taint::Genre;
use super::walk::{Exposure, Located, Location, rewrite};
use crate::policy::{Masking, ReleasePolicy};
use crate::release::Record;
use crate::values::{Path, Tree, Value};

/// A text, the key under which it stands, and what was concluded about it there.
pub type Lesson = (String, String, Reason);

/// A value that only the rendered resources can give away.
struct Candidate {
    text: String,
    label: String,
    /// It refers to something, or is a setting or a place.
    is_innocent: bool,
}

struct Learner<'a> {
    record: &'a Record,
    policy: &'a ReleasePolicy<'a>,
    /// After `--reuse-values`, the chart's defaults hold what an earlier revision was given. That
    /// does no harm if it has been learned from that revision.
    trusts_defaults: bool,
    /// The texts that its templates name as credentials.
    named: HashSet<&'a str>,
    references: OnceCell<HashSet<&'a str>>,
    lessons: Vec<Lesson>,
    candidates: Vec<Candidate>,
}

/// What `record` shares with the one `before` it is passed over.
pub fn lessons(before: Option<&Record>, record: &Record, policy: &ReleasePolicy) -> Vec<Lesson> {
    let mut learner = Learner {
        record,
        policy,
        trusts_defaults: before.map_or(0, |before| before.revision)
            == record.revision.saturating_sub(1),
        named: rendered::named_as_credentials(record, before),
        references: OnceCell::new(),
        lessons: Vec::new(),
        candidates: Vec::new(),
    };
    // A value that has not changed may yet be rendered as a credential for the first time.
    let before = before.filter(|before| {
        learner.named.is_empty() && before.secret_contents().eq(record.secret_contents())
    });
    let layers = [
        (&record.supplied, before.map(|before| &before.supplied), true),
        (&record.chart.values, before.map(|before| &before.chart.values), false),
    ];
    for (tree, before, is_supplied) in layers {
        for (key, value) in unlike(tree, before) {
            rewrite(&Location::root().key(key, None), value, policy, &mut |located| {
                learner.visit(&located, is_supplied);
                None
            });
        }
    }
    learner.conclude()
}

impl Learner<'_> {
    fn visit(&mut self, located: &Located, is_supplied: bool) {
        let Located { location, text, exposure } = *located;
        match exposure {
            Exposure::Exempt => return,
            Exposure::Open => {}
            _ if self.is_reference(located) => self.learn(text, location, Reason::Cleared),
            Exposure::Sensitive(_) => return self.learn(text, location, Reason::Recognised),
        }
        let random = located.random_parts().into_iter();
        let random = random.filter(|part| is_worth_following(&text[part.clone()]));
        for part in located.named_parts(Genre::Unknown).chain(random) {
            self.learn(&text[part], location, Reason::Recognised);
        }
        let may_be_reused =
            || !self.trusts_defaults && location.path.get(&self.record.supplied).is_some();
        let is_strict =
            (is_supplied || may_be_reused()) && self.policy.masking() == Some(Masking::Strict);
        if is_strict && !located.is_harmless() && !self.is_default(located) {
            self.learn(text, location, Reason::Strict);
        }

        let class = location.name.class;
        let may_be_rendered =
            !self.named.is_empty() || self.record.secret_contents().next().is_some();
        if may_be_rendered && class != NameClass::Public && !is_setting(text) {
            let is_plain =
                class == NameClass::Reference || is_setting_or_place(text) || located.is_harmless();
            let is_innocent = is_plain && !may_hold_token(text);
            self.candidates.push(Candidate {
                text: text.into(),
                label: location.label().into(),
                is_innocent,
            });
        }
    }

    fn learn(&mut self, text: &str, location: &Location, reason: Reason) {
        self.lessons.push((text.into(), location.label().into(), reason));
    }

    /// `secretKey` may hold a key or name an entry of a Secret. Only its use tells which.
    fn is_reference(&self, Located { location, text, .. }: &Located) -> bool {
        pattern!("(?i-u)(?:secret|key)$").is_match(location.label())
            && self.policy.is_sensitive(&location.path).is_none()
            && self.references.get_or_init(|| rendered::references(self.record)).contains(text)
            && !self.record.secret_contents().any(|content| content == *text)
    }

    fn is_default(&self, Located { location, text, .. }: &Located) -> bool {
        let default = location.path.get(&self.record.chart.values).filter(|_| self.trusts_defaults);
        default.is_some_and(|default| match default {
            Value::Number(number) => number.to_string() == *text,
            other => other == text,
        })
    }

    fn conclude(mut self) -> Vec<Lesson> {
        let places = rendered::places(self.record, self.candidates.iter().map(|it| &*it.text));
        for Candidate { text, label, is_innocent } in &self.candidates {
            let is_named = || escapings(text).iter().any(|form| self.named.contains(&**form));
            let reason = match places.get(&**text) {
                _ if !is_innocent && !self.named.is_empty() && is_named() => Reason::Recognised,
                Some(Place::CopiedAndShown) => Reason::Cleared,
                Some(Place::Copied) if *is_innocent => Reason::Cleared,
                Some(Place::Copied | Place::Secret) => Reason::Recognised,
                None => continue,
            };
            self.lessons.push((text.clone(), label.clone(), reason));
        }
        self.lessons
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
    tree.iter()
        .filter(move |&(key, value)| before.and_then(|before| before.get(key)) != Some(value))
}

/// Whether `value`, which stands at `path`, is or holds a password, token or key.
///
/// Narrower than what is masked: it goes by what a name or a format makes certain.
pub fn holds_credential(path: &Path, value: &Value) -> bool {
    let mut is_credential = |Located { text, exposure, .. }: Located| {
        let is_certain = exposure == Exposure::Sensitive(Certainty::Certain)
            || shapes::find(text, Genre::Unknown)
                .iter()
                .any(|found| found.certainty == Certainty::Certain);
        is_certain.then(String::new)
    };
    rewrite(&Location::of(path), value, &ReleasePolicy::default(), &mut is_credential).is_some()
}

//! Which texts the resources of a revision show in the clear.
//!
//! A long text counts where it is not part of a longer word. A short one could stand there by
//! chance, so it must be a whole value: of a field, a flag, or a setting in a file.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::appearance::{is_distinctive, is_setting_or_place, may_hold_token, pattern};
use super::names::NameClass;
use super::needles::Needles;
use super::spelling::escapings;
use super::taint::TextKind;
use super::walk::{Exposure, Located, Location, visit};
use crate::release::{ChartFile, Document, Manifest, Record};
use crate::text::stands_alone;
use crate::values::{Value, scalars, with_exponent};

const SHORTEST_LONG_TEXT: usize = 10;
/// Kubernetes stores no ConfigMap that is larger.
const LONGEST_SOUGHT: usize = 1 << 20;

/// A value for which there is no evidence yet.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Sought {
    pub text: String,
    pub label: String,
    /// False for a reference, a setting or a place, whatever a resource calls it.
    pub may_be_credential: bool,
    /// Whether no earlier revision has been searched for it.
    is_new: bool,
}

impl Sought {
    pub fn new(&Located { location, text, .. }: &Located, is_new: bool) -> Self {
        let is_plain = location.name.class == NameClass::Reference || is_setting_or_place(text);
        let may_be_credential = !is_plain || may_hold_token(text);
        Self { text: text.into(), label: location.label().into(), may_be_credential, is_new }
    }
}

pub struct Sightings<'a> {
    record: &'a Record,
    /// The texts that occur as a whole value.
    whole: HashSet<String>,
    /// The texts that occur at all, also within a longer one.
    parts: HashSet<String>,
    /// What may be a credential, and what a resource calls one.
    suspects: HashSet<String>,
    credentials: HashSet<String>,
}

pub fn search<'a>(
    sought: &BTreeSet<Sought>,
    before: Option<&Record>,
    record: &'a Record,
) -> Sightings<'a> {
    let [whole, parts, credentials] = Default::default();
    let suspects = sought.iter().filter(|it| it.may_be_credential);
    let suspects = suspects.map(|it| it.text.trim().to_owned()).collect();
    let mut found = Sightings { record, whole, parts, suspects, credentials };
    let texts = |is_new| {
        let wanted = sought.iter().filter(move |it| it.text.len() <= LONGEST_SOUGHT);
        wanted.filter(move |it| (it.is_new || before.is_none()) == is_new).map(|it| &*it.text)
    };
    let documents = worth_parsing(record, before, texts(true), texts(false));
    if !documents.is_empty() {
        let needles = Needles::new(texts(true).chain(texts(false)).flat_map(forms));
        documents.into_iter().for_each(|document| found.read(document, &needles));
    }

    let unseen: Vec<_> = texts(true).filter(|text| !found.shows(text)).collect();
    if !unseen.is_empty() {
        let quoted = Needles::new(unseen.iter().map(|text| format!("\"{text}\"")));
        for template in record.chart.templates.iter().filter_map(ChartFile::text) {
            let literals = quoted.find(&template).map(|it| &template[it.start + 1..it.end - 1]);
            found.whole.extend(literals.map(str::to_owned));
        }
    }
    found
}

impl Sightings<'_> {
    /// Whether the resources show `text` in the clear. A short text that is also an entry of a
    /// Secret does not count, since it is more likely a weak password.
    pub fn shows(&self, text: &str) -> bool {
        let shows_line = |line: &str| {
            self.whole.contains(line)
                || around_actions(line)
                    .is_some_and(|all| all.iter().all(|it| self.parts.contains(*it)))
        };
        let is_shown = text.len() <= LONGEST_SOUGHT
            && (escapings(text.trim()).iter().any(|form| self.whole.contains(form))
                || lines(text).all(shows_line));
        is_shown && (is_long(text) || self.record.secret_contents().all(|entry| entry != text))
    }

    pub fn names_as_credential(&self, text: &str) -> bool {
        self.credentials.contains(text.trim())
    }

    fn read(&mut self, document: Document, needles: &Needles) {
        let (resources, document) = (document.resources().unwrap_or_default(), document.text);
        // A custom resource may hold a Secret at any depth.
        let is_open = |body: &str| {
            !Manifest::may_hold_secret(body)
                || !pattern!(r#"\b(?:data|stringData)\\?"?:"#).is_match(body)
        };
        let is_all_open = is_open(document);
        for resource in resources.iter().filter(|it| !it.is_secret()) {
            if is_all_open || is_open(&resource.body.to_string()) {
                self.read_body(&resource.body, needles);
            }
        }
        // A text may also have become YAML of the resource itself. Comments never reach the cluster.
        if !resources.is_empty() && resources.iter().all(|it| !it.is_secret()) && is_all_open {
            for line in document.lines().filter(|line| !line.trim_start().starts_with('#')) {
                self.note(line.split(" #").next().unwrap_or(line), needles);
            }
        }
    }

    /// Reading the names above each value is slow, so it is done only where a suspect stands.
    fn read_body(&mut self, body: &Value, needles: &Needles) {
        let mut has_suspect = false;
        for scalar in scalars(body) {
            has_suspect |= match scalar {
                Value::String(text) => !self.note(text, needles).is_empty(),
                Value::Number(number) => !self.note(&number.to_string(), needles).is_empty(),
                _ => false,
            };
        }
        if has_suspect {
            visit(&Location::root(), body, |it| self.read_scalar(&it, needles));
        }
    }

    fn read_scalar(&mut self, located: &Located, needles: &Needles) {
        let places = self.note(located.text, needles);
        if places.is_empty() {
            return;
        }
        let credentials: Vec<_> = match located.exposure {
            Exposure::Sensitive(_) => std::iter::once(0..located.text.len()).collect(),
            _ => located.named_parts(TextKind::Unknown).collect(),
        };
        let is_named = |place: &Range<usize>| {
            credentials.iter().any(|it| it.start <= place.start && place.end <= it.end)
        };
        let named = places.into_iter().filter(is_named);
        self.credentials.extend(named.map(|place| located.text[place].to_owned()));
    }

    /// Returns where suspects stand in `text` as texts of their own.
    fn note(&mut self, text: &str, needles: &Needles) -> Vec<Range<usize>> {
        let add = |set: &mut HashSet<String>, found: &str| {
            if !set.contains(found) {
                set.insert(found.into());
            }
        };
        let mut places = Vec::new();
        for place in needles.find(text) {
            let found = &text[place.clone()];
            add(&mut self.parts, found);
            if (is_long(found) && stands_alone(text, &place)) || is_whole_value(text, &place) {
                add(&mut self.whole, found);
                places.extend(self.suspects.contains(found).then_some(place));
            }
        }
        places
    }
}

fn is_long(text: &str) -> bool {
    text.len() >= SHORTEST_LONG_TEXT && is_distinctive(text)
}

/// Whether quotes, the ends of a line or the signs that part values lie on both sides of `place`.
fn is_whole_value(text: &str, place: &Range<usize>) -> bool {
    const NEAR: usize = 128;
    const QUOTES: [char; 3] = ['"', '\'', '\\'];
    let before = &text[text.ceil_char_boundary(place.start.saturating_sub(NEAR))..place.start];
    let after = &text[place.end..text.floor_char_boundary(place.end + NEAR)];
    let is_padding = |c: char| c == ' ' || c == '\t' || QUOTES.contains(&c);
    let (lead, rest) = (before.trim_end_matches(is_padding), after.trim_start_matches(is_padding));
    let is_bullet = lead.ends_with('-') && before[lead.len()..].starts_with(' ');
    let opens = lead.is_empty()
        || is_bullet
        || before.ends_with(QUOTES)
        || before.ends_with("://")
        || lead.ends_with(['\n', ':', '=', ',', '[', '(', '{', '>', '|']);
    // A colon ends a key, unless a port or a tag follows it.
    let closes = rest.is_empty()
        || rest.starts_with(['\r', '\n', ',', ';', ']', ')', '}', '<', '&', '|'])
        || (after.starts_with(QUOTES) && !rest.starts_with(':'))
        || after.strip_prefix(':').is_some_and(|it| it.starts_with(char::is_alphanumeric));
    opens && closes
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// What `tpl` leaves of a line whose actions only refer to other things. `None` if it has none.
fn around_actions(line: &str) -> Option<Vec<&str>> {
    let action = pattern!(
        r#"\{{\{{-? *(?:end|else|(?:(?:include|template) "[\w.-]+" |[a-zA-Z]+ )?[.$][\w.$]*(?: *\| *[a-zA-Z]+(?: \d\d?)?)*) *-?\}}\}}"#
    );
    let parts = || action.split(line).map(str::trim).filter(|it| !it.is_empty()).collect();
    (line.contains("{{") && action.is_match(line)).then(parts)
}

/// All that [`Sightings::shows`] asks about.
fn forms(text: &str) -> BTreeSet<String> {
    let parts = lines(text).filter_map(around_actions).flatten();
    lines(text).chain(parts).map(str::to_owned).chain(escapings(text.trim())).collect()
}

/// The documents that are worth parsing, which is slow. They must have a word of a `new` text, or a
/// word of an `old` one in a line that the revision `before` lacked.
fn worth_parsing<'a, 'b>(
    record: &'a Record,
    before: Option<&Record>,
    new: impl Iterator<Item = &'b str>,
    old: impl Iterator<Item = &'b str>,
) -> Vec<Document<'a>> {
    let (new, old) = (telling_words(new), telling_words(old));
    if new.is_none() && old.is_none() {
        return Vec::new();
    }
    let earlier: BTreeSet<_> = before.into_iter().flat_map(documents).map(|it| it.text).collect();
    let earlier_lines = LazyCell::new(|| {
        let kept: BTreeSet<_> = documents(record).map(|it| it.text).collect();
        earlier.difference(&kept).flat_map(|it| it.lines()).collect::<HashSet<_>>()
    });
    let gains_word = |document: &str| {
        let words = old.iter().filter(|_| !earlier.contains(document));
        let mut places = words.flat_map(|words| words.find_iter(document));
        let mut read_up_to = 0;
        places.any(|place| {
            place.start() >= read_up_to && {
                let start = document[..place.start()].rfind('\n').map_or(0, |at| at + 1);
                let line = document[start..].lines().next().unwrap_or_default();
                read_up_to = start + line.len() + 1;
                !earlier_lines.contains(line)
            }
        })
    };
    let is_secret = |document: &str| {
        document.contains("kind: Secret")
            && document.lines().any(|it| it.trim_end() == "kind: Secret")
    };
    let is_wanted = |Document { text, .. }: &Document| {
        (new.as_ref().is_some_and(|words| words.is_match(text)) || gains_word(text))
            && !Manifest::is_schema(text)
            && !is_secret(text)
    };
    documents(record).filter(is_wanted).collect()
}

/// Finds the longest word of any line of `texts`, which no escaping or folding changes.
fn telling_words<'a>(texts: impl Iterator<Item = &'a str>) -> Option<AhoCorasick> {
    let longest_word = |text: &'a str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let word = words.max_by_key(|word| word.len()).unwrap_or_default();
        &word[..word.len().min(24)]
    };
    let parts = texts.flat_map(lines).flat_map(|line| around_actions(line).unwrap_or(vec![line]));
    // Helm may print a large number with an exponent.
    let spellings = |part: &'a str| {
        let exponent = part.parse::<u64>().ok().and_then(|number| with_exponent(number as f64));
        exponent.into_iter().chain([longest_word(part).to_owned()])
    };
    let words: BTreeSet<_> = parts.flat_map(spellings).collect();
    AhoCorasick::new(&words).ok().filter(|_| !words.is_empty())
}

fn documents(record: &Record) -> impl Iterator<Item = Document<'_>> {
    // Neither an install nor an upgrade creates a test.
    let is_test =
        |hook: &&Manifest| pattern!(r#"helm\.sh/hook["']?:\s*["']?test"#).is_match(hook.text());
    let hooks = record.hooks.iter().filter(move |hook| !is_test(hook));
    hooks.chain([&record.manifest]).flat_map(Manifest::documents)
}

/// The names of the Secrets that resources refer to, and of the entries that they take from them.
pub fn references(record: &Record) -> HashSet<&str> {
    let reference = pattern!(
        r"secretName:.*|(?:secret(?:Key)?|remote)Ref:(?:\s+(?:name|key|property|optional):.*){{1,3}}"
    );
    let references = documents(record).flat_map(|document| reference.find_iter(document.text));
    let lines = references.flat_map(|reference| reference.as_str().lines());
    lines
        .filter_map(|line| Some(line.split_once(':')?.1.trim().trim_matches(['"', '\''])))
        .collect()
}

//! A number, boolean or string that is probably not of the type that was meant.
//!
//! The record holds what YAML made of the user's text, never the text. The chart's default says
//! which type was expected, and the templates and the manifest say whether the difference matters.

mod rendering;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::HashSet;

use self::rendering::rendered_as_text;
use super::{Case, Detail, Report, Revision, Severity, remarks};
use crate::template::PathReads;
use crate::values::{Path, Segment, Value, same_or_absent, with_exponent};

/// File modes whose decimal value hardly anybody means for its own sake, unlike 0400's 256.
const FILE_MODES: [u64; 5] = [0o644, 0o666, 0o755, 0o775, 0o777];

enum Trap {
    /// With the spelling that Go prints.
    Exponent(String),
    Octal(u64),
    Version(f64),
    Word(bool),
    /// Text that says no, which a condition takes for yes.
    FalseAsText,
    /// Other text where the default is a switch or a number. Often it renders the same.
    Quoted(&'static str),
}

/// A supplied scalar.
struct Suspect<'a> {
    path: Path,
    value: &'a Value,
    default: Option<&'a Value>,
    /// Whether it is an entry of a list such as `[SE, NO, DK]`.
    is_among_codes: bool,
}

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let now = case.now;
    let mut traps = Vec::new();
    let mut examine = |suspect: Suspect| {
        let trap =
            suspect.trap().and_then(|trap| suspect.confirm(trap, &reads_at(now, &suspect.path)?));
        traps.extend(trap.map(|trap| (suspect.path, trap)));
    };
    for path in &now.overrides {
        if let Some(value) = now.computed(path) {
            Suspect {
                path: path.clone(),
                value,
                default: now.default(path),
                is_among_codes: false,
            }
            .visit(&mut examine);
        }
    }

    let spellings: HashSet<_> = traps.iter().filter_map(|(_, trap)| trap.spelling()).collect();
    let rendered = rendered_as_text(&now.record, &spellings);
    traps.retain(|(_, trap)| trap.spelling().is_none_or(|spelling| rendered.contains(&*spelling)));
    traps.sort_by_key(|(_, trap)| trap.is_mild());
    let severity = if traps.first()?.1.is_mild() { Severity::Info } else { Severity::Warning };

    let rendered_before =
        LazyCell::new(|| case.baseline.map(|before| rendered_as_text(&before.record, &spellings)));
    let is_from_reuse = |path: &Path, spelling: &str| {
        let is_unchanged = |before: &Revision| {
            before.chart() == now.chart()
                && same_or_absent(before.computed(path), now.computed(path))
        };
        case.baseline.is_some_and(is_unchanged)
            && rendered_before.as_ref().is_some_and(|found| !found.contains(spelling))
    };
    let remarks = traps.into_iter().map(|(path, trap)| {
        let mut note = trap.note();
        if matches!(&trap, Trap::Exponent(spelling) if is_from_reuse(&path, spelling)) {
            note +=
                " It did not before: probably it was given with --set, and has now been reused or read from a file.";
        }
        (path, note)
    });
    Some(Report {
        severity,
        detail: Detail {
            summary: format!("Revision {} has values that are probably not of the type that was meant.", now.record.revision),
            reasons: vec!["YAML and --set guess a value's type from how it is written, and Helm checks it only against a schema.".into()],
            advice: "Quote what is text, or pass it with --set-string. Leave switches and numbers unquoted, and pass them with --set.".into(),
            keys: remarks::keys(case, remarks),
            ..Detail::default()
        },
    })
}

fn reads_at<'a>(now: &'a Revision, path: &Path) -> Option<PathReads<'a>> {
    let section = now.reads_of_section(path.keys().next()?);
    Some(path.segments()[1..].iter().fold(section, |reads, segment| match segment {
        Segment::Key(key) => reads.key(key),
        Segment::Index(_) => reads.entry(),
    }))
}

impl Suspect<'_> {
    /// Lists have no defaults entry by entry, but their scalars can be traps too.
    fn visit(self, examine: &mut impl FnMut(Self)) {
        let mut inner = |path, value, is_among_codes| {
            Self { path, value, default: None, is_among_codes }.visit(examine)
        };
        match self.value {
            Value::Object(map) => {
                map.iter().for_each(|(key, value)| inner(self.path.key(key), value, false))
            }
            Value::Array(list) => {
                let is_code = |entry: &Value| {
                    entry.as_str().is_some_and(|text| text.len() <= 3 && is_word(text))
                };
                let are_codes = list.iter().any(is_code)
                    && list.iter().all(|entry| is_code(entry) || entry.is_boolean());
                list.iter()
                    .enumerate()
                    .for_each(|(index, value)| inner(self.path.index(index), value, are_codes));
            }
            _ => examine(self),
        }
    }

    /// What the value and its default alone suggest.
    fn trap(&self) -> Option<Trap> {
        let default_text = self.default.and_then(Value::as_str);
        match self.value {
            Value::Number(number) => {
                let number = number.as_f64()?;
                if let Some(spelling) = with_exponent(number) {
                    Some(Trap::Exponent(spelling))
                } else if number.fract() != 0.0 {
                    self.is_version().then_some(Trap::Version(number))
                } else {
                    let (number, default) = (number as u64, default_text?);
                    let has_leading_zero = default.len() > 2
                        && default.starts_with('0')
                        && default.parse::<u64>().is_ok();
                    ((has_leading_zero && number > 7) || FILE_MODES.contains(&number))
                        .then_some(Trap::Octal(number))
                }
            }
            Value::Bool(switch) => {
                let is_other_word =
                    |text: &str| is_word(text) && !is_one_of(text, &["true", "false", "auto"]);
                (self.is_among_codes || default_text.is_some_and(is_other_word))
                    .then_some(Trap::Word(*switch))
            }
            Value::String(text) => match self.default {
                None | Some(Value::Null | Value::Bool(_))
                    if is_one_of(text, &["false", "no", "off"]) =>
                {
                    Some(Trap::FalseAsText)
                }
                Some(Value::Bool(_)) if is_one_of(text, &["true", "yes", "on"]) => {
                    Some(Trap::Quoted("a switch"))
                }
                Some(Value::Number(_)) if self.is_needlessly_quoted(text) => {
                    Some(Trap::Quoted("a number"))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Confirms, softens or drops `trap`, by what the templates do with the value.
    fn confirm(&self, trap: Trap, reads: &PathReads) -> Option<Trap> {
        let is_printed = reads.is_used_whole() || reads.is_out_of_sight();
        match trap {
            Trap::Exponent(_) | Trap::Octal(_) | Trap::Version(_) => is_printed.then_some(trap),
            // `false` is also how people switch off a text that a template tests.
            Trap::Word(_) => (is_printed && !reads.is_tested()).then_some(trap),
            Trap::FalseAsText if !self.default.is_some_and(Value::is_boolean) => {
                (reads.is_tested() && !is_printed).then_some(trap)
            }
            Trap::FalseAsText if reads.is_tested() || reads.is_out_of_sight() => Some(trap),
            Trap::FalseAsText => is_printed.then_some(Trap::Quoted("a switch")),
            Trap::Quoted(_) => (is_printed || reads.is_tested()).then_some(trap),
        }
    }

    fn is_version(&self) -> bool {
        let key = self.path.keys().next_back().unwrap_or_default().to_lowercase();
        let is_named_so = key.ends_with("tag") || key.ends_with("version");
        match self.default {
            Some(Value::String(text)) => {
                is_named_so
                    || text.split('.').filter(|part| part.parse::<u32>().is_ok()).count() == 3
            }
            Some(Value::Number(_)) => false,
            _ => is_named_so,
        }
    }

    /// Kubernetes takes a quantity either way, and quotes are the cure for exponents, lost zeros
    /// and octals.
    fn is_needlessly_quoted(&self, text: &str) -> bool {
        let is_quantity = self
            .path
            .keys()
            .any(|key| is_one_of(key, &["cpu", "memory", "limits", "requests", "hard"]));
        let survives = |number: f64| number.to_string() == text && with_exponent(number).is_none();
        !is_quantity
            && text.parse().is_ok_and(|number: f64| number.fract() == 0.0 && survives(number))
    }
}

impl Trap {
    /// What the manifest must show as text for this to have done harm.
    fn spelling(&self) -> Option<String> {
        match self {
            Self::Exponent(spelling) => Some(spelling.clone()),
            Self::Octal(number) => Some(number.to_string()),
            _ => None,
        }
    }

    fn is_mild(&self) -> bool {
        matches!(self, Self::Quoted(_))
    }

    fn note(&self) -> String {
        match self {
            Self::Exponent(spelling) => {
                format!(
                    "It rendered as {spelling}. Quote it, or have the template pipe it through int64."
                )
            }
            Self::Octal(number) => {
                format!(
                    "It rendered as {number}, which is what YAML makes of an unquoted 0{number:o}. Quote it."
                )
            }
            Self::Version(number) => {
                format!(
                    "This version is a number, so {number}0 would also arrive as {number}. Quote it."
                )
            }
            Self::Word(switch) => {
                let words = if *switch { "yes, on and y" } else { "no, off and n" };
                format!(
                    "The chart has text here, but YAML reads an unquoted {words} as {switch}. Quote it."
                )
            }
            Self::FalseAsText => {
                "This is text, which never switches anything off. Write false without quotes."
                    .into()
            }
            Self::Quoted(expected) => {
                format!("This is text, where the chart has {expected}. Remove the quotes.")
            }
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic())
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

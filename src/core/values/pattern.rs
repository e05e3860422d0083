//! Paths as people type them in a question.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use regex::Regex;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::path::{ESCAPED, PathError};
use super::{Path, Value, same};

const LONGEST: usize = 1000;
const PATTERNS_OFFERED: usize = 3;
/// One character of a written path, with its backslash if it has one.
const CHARACTER: &str = r"(?:\\.|[^\\])";
/// A dot between keys or within one. The indices of lists before it may be left out.
const DOT: &str = r"(?:(?:\[[0-9]+\])*\.|\\\.)";

/// Names values, and all that lies below them.
///
/// It is a path as for `--set`, or as in a template (`.Values.image.tag`, `.image.tag`). A dot in a
/// key needs no backslash. `*` stands for any text and `?` for one character, and a leading `*.`
/// matches at the top level too. It reaches into lists: `*.value`, `env[*].value` and `env.value`
/// all name `env[1].value`.
#[derive(Clone, Debug, SerializeDisplay, DeserializeFromStr)]
pub struct PathPattern {
    typed: String,
    /// Matches how a [`Path`] is written.
    regex: Regex,
    /// Also matches a path that ends before the pattern does.
    partial: Regex,
}

impl PathPattern {
    /// Whether it names `path`, or a map or list that holds it.
    pub fn covers(&self, path: &Path) -> bool {
        self.regex.is_match(&path.to_string())
    }

    /// False if it can cover nothing at or below `path`, whatever stands there.
    pub fn may_reach_into(&self, path: &Path) -> bool {
        [".", "["].iter().any(|step| self.partial.is_match(&format!("{path}{step}")))
    }

    pub fn has_wildcards(&self) -> bool {
        self.typed.contains(['*', '?'])
    }

    /// The outermost places that it covers in a `value` that stands at `path`.
    pub fn find<'a>(&self, path: &Path, value: &'a Value) -> Vec<(Path, &'a Value)> {
        match value {
            _ if self.covers(path) => vec![(path.clone(), value)],
            Value::Object(map) => {
                map.iter().flat_map(|(key, value)| self.find(&path.key(key), value)).collect()
            }
            Value::Array(list) => {
                let entries = list.iter().enumerate();
                entries.flat_map(|(index, value)| self.find(&path.index(index), value)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether a change at `path` changes anything that it covers. The change may be that of a
    /// whole leaf, or one difference within it. An absent side is null.
    pub fn touches(&self, path: &Path, before: &Value, after: &Value) -> bool {
        if self.covers(path) {
            return true;
        }
        let (old, new) = (self.find(path, before), self.find(path, after));
        old.len() != new.len() || old.iter().zip(&new).any(|(a, b)| a.0 != b.0 || !same(a.1, b.1))
    }

    /// A text, maybe empty, with which the written path begins of every leaf that holds something
    /// that it covers.
    pub fn prefix(&self) -> &str {
        self.typed.split(|c| !is_plain(c)).next().unwrap_or_default()
    }

    /// A text, maybe empty, that each such leaf has in its written path, or else, if it is a list,
    /// in its JSON. It has only ASCII letters, digits and `-`, so it is literal in any pattern.
    pub fn fragment(&self) -> &str {
        let words = split_lead(self.typed.trim_end()).1.split(|c| !is_plain(c));
        // Digits alone may be an index, which is in neither.
        let words = words.filter(|word| word.contains(|c: char| c.is_ascii_alphabetic()));
        words.max_by_key(|word| word.len()).unwrap_or_default()
    }

    /// The few patterns most like it that name one of `leaves`, or a map above one. What is typed
    /// may be only the end of a path, so each end counts too, after `*.`.
    pub fn nearest(&self, leaves: &[Path]) -> Vec<String> {
        let typed = split_lead(self.typed.trim_end()).1.to_lowercase();
        let (is_anywhere, typed) =
            typed.strip_prefix("*.").map_or((false, &*typed), |it| (true, it));
        let length = typed.split('.').count();
        let mut candidates = BTreeSet::new();
        for leaf in leaves {
            let keys: Vec<_> = leaf.keys().collect();
            for end in 1..=keys.len() {
                let start = end.saturating_sub(length);
                let written = |keys: &[&str]| {
                    keys.iter().fold(Path::root(), |path, key| path.key(key)).to_string()
                };
                candidates.insert((is_anywhere, written(&keys[..end])));
                candidates.insert((is_anywhere || start > 0, written(&keys[start..end])));
            }
        }
        let most = (typed.len() / 2).max(2);
        let rank = |(anywhere, path): (bool, String)| {
            let is_above = typed
                .strip_prefix(&path.to_lowercase())
                .is_some_and(|rest| rest.starts_with(['.', '[']));
            let distance = (path.len().abs_diff(typed.len()) <= most)
                .then(|| strsim::osa_distance(typed, &path.to_lowercase()))
                .filter(|distance| *distance <= most)
                // The slip may be within a list, which is one leaf.
                .or(is_above.then(|| most + typed.len().saturating_sub(path.len())))?;
            Some((distance, anywhere, if anywhere { format!("*.{path}") } else { path }))
        };
        let ranked: BTreeSet<_> = candidates.into_iter().filter_map(rank).collect();
        ranked.into_iter().take(PATTERNS_OFFERED).map(|(.., pattern)| pattern).collect()
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

/// What a template writes before a path, and the path.
fn split_lead(text: &str) -> (&str, &str) {
    let trimmed = text.trim_start();
    let path = match trimmed {
        "." | ".Values" | "$.Values" => return (text, "*"),
        _ => ["$.Values.", ".Values.", "."].iter().find_map(|lead| trimmed.strip_prefix(lead)),
    };
    text.split_at(text.len() - path.unwrap_or(trimmed).len())
}

/// `or_else` is an alternative to each of its pieces.
fn compile(typed: &str, or_else: &str) -> Result<Regex, PathError> {
    let to_regex = |pattern: &str| -> Result<String, PathError> {
        Ok(pieces(pattern)?.iter().map(|piece| format!("(?:{piece}{or_else})")).collect())
    };
    let (text, spaces) = typed.split_at(typed.trim_end().len());
    let (lead, path) = split_lead(text);
    let path = match path.strip_prefix("*.") {
        Some(rest) => format!("(?:{})?{}", to_regex("*.")?, to_regex(rest)?),
        None => to_regex(path)?,
    };
    // What surrounds the path may also be meant, since a key can be empty or hold spaces.
    let (lead, spaces) = (to_regex(lead)?, to_regex(spaces)?);
    Regex::new(&format!(r"(?s)^(?:{lead})?{path}(?:{spaces})?(?:$|[.\[])"))
        .map_err(|_| PathError::TooLong(LONGEST))
}

/// A regular expression for each step through `pattern`.
fn pieces(pattern: &str) -> Result<Vec<String>, PathError> {
    let literal = |c: char| {
        let backslash = if ESCAPED.contains(c) { r"\" } else { "" };
        regex::escape(&format!("{backslash}{c}"))
    };
    let mut pieces = Vec::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let piece = match c {
            '*' => format!("{CHARACTER}*"),
            '?' => CHARACTER.into(),
            '.' => DOT.into(),
            '\\' => literal(chars.next().ok_or(PathError::TrailingBackslash)?),
            '[' => {
                let (index, rest) = chars.as_str().split_once(']').ok_or(PathError::BadIndex)?;
                let is_index = index.chars().all(|c| c.is_ascii_digit() || "*?".contains(c));
                if !is_index
                    || index.is_empty()
                    || !matches!(rest.chars().next(), None | Some('.' | '[' | '*' | '?'))
                {
                    return Err(PathError::BadIndex);
                }
                chars = rest.chars();
                pieces.push(r"\[".into());
                format!(r"{}\]", index.replace('*', "[0-9]*").replace('?', "[0-9]"))
            }
            c => literal(c),
        };
        pieces.push(piece);
    }
    Ok(pieces)
}

impl FromStr for PathPattern {
    type Err = PathError;

    fn from_str(typed: &str) -> Result<Self, PathError> {
        if typed.len() > LONGEST {
            return Err(PathError::TooLong(LONGEST));
        }
        Ok(Self { typed: typed.into(), regex: compile(typed, "")?, partial: compile(typed, "|$")? })
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::values::{leaves, tree};

    #[rstest]
    #[case("image.tag", &["image.tag"])]
    #[case(".image.tag", &["image.tag"])]
    #[case(" .Values.image.tag\r\n", &["image.tag"])]
    #[case("$.Values.image", &["image.tag"])]
    #[case("image.t?g", &["image.tag"])]
    #[case("imag", &[])]
    #[case("notes.prometheus.io/scrape", &[r"notes.prometheus\.io/scrape"])]
    #[case(r"notes.prometheus\.io/scrape", &[r"notes.prometheus\.io/scrape"])]
    #[case(r"image\.tag", &[])]
    #[case("notes.prometheus", &[])]
    #[case("*.value", &["env[1].value", "value"])]
    #[case("env[*].name", &["env[0].name", "env[1].name"])]
    #[case("env.value", &["env[1].value"])]
    #[case("env[1]", &["env[1]"])]
    #[case("*1*", &["env[1]"])]
    #[case(".Values", &["env", "image.tag", r"notes.prometheus\.io/scrape", "value"])]
    fn finds(#[case] pattern: PathPattern, #[case] expected: &[&str]) {
        let values = tree(json!({
            "env": [{"name": "A"}, {"name": "B", "value": 2}],
            "image": {"tag": "1"},
            "notes": {"prometheus.io/scrape": true},
            "value": 1,
        }));
        let mut found = Vec::new();
        for (path, value) in leaves(&values) {
            for (place, _) in pattern.find(&path, value) {
                assert!(path.to_string().starts_with(pattern.prefix()));
                assert!(format!("{path} {value}").contains(pattern.fragment()));
                assert!(pattern.may_reach_into(&path));
                found.push(place.to_string());
            }
        }
        assert_eq!(found, expected);
    }

    #[rstest]
    #[case(json!([{"name": "A", "value": 2}]), true)]
    #[case(json!([{"name": "A", "value": 1}, {"name": "B"}]), false)]
    #[case(json!(null), true)]
    fn a_change_of_a_list_touches_only_what_differs(#[case] after: Value, #[case] expected: bool) {
        let pattern: PathPattern = "*.value".parse().unwrap();
        let before = json!([{"name": "A", "value": 1}]);
        assert_eq!(pattern.touches(&Path::root().key("env"), &before, &after), expected);
    }

    #[test]
    fn it_does_not_reach_into_a_list_elsewhere() {
        let pattern: PathPattern = ".Values.api.env[*].value".parse().unwrap();
        assert!(pattern.may_reach_into(&"api.env".parse().unwrap()));
        assert!(!pattern.may_reach_into(&"api.en".parse().unwrap()));
    }

    #[rstest]
    #[case(r"a\", PathError::TrailingBackslash)]
    #[case("a[x]", PathError::BadIndex)]
    #[case("a[0]b", PathError::BadIndex)]
    #[case(&"a".repeat(1001), PathError::TooLong(1000))]
    fn a_malformed_pattern_is_refused(#[case] text: &str, #[case] expected: PathError) {
        assert_eq!(text.parse::<PathPattern>().err(), Some(expected));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_fuzzed_path_is_found_as_it_is_printed(
            keys in prop::collection::vec(r"[ab0*?$é\n .,=\[\]\\]{0,4}", 1..4),
            index in prop::option::of(0..20usize),
        ) {
            let leaf = keys.iter().fold(Path::root(), |path, key| path.key(key));
            let path = index.map_or(leaf.clone(), |index| leaf.index(index));
            let pattern: PathPattern = path.to_string().parse().unwrap();
            prop_assert!(pattern.covers(&path));
            prop_assert!(pattern.may_reach_into(&leaf));
            prop_assert!(leaf.to_string().starts_with(pattern.prefix()));
            prop_assert!(leaf.to_string().contains(pattern.fragment()));
        }
    }
}

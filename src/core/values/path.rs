//! The place of a value in a tree, written as for `helm --set`.

use std::fmt::{self, Write};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use smol_str::SmolStr;
use wildmatch::WildMatch;

use super::{Tree, Value};

/// What takes a backslash within a key.
pub(super) const ESCAPED: &str = ".[\\,=";

/// One step into a map or a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Key(SmolStr),
    Index(usize),
}

impl Segment {
    /// What `steps` lead to within `value`.
    pub fn follow<'a>(steps: &[Self], value: &'a Value) -> Option<&'a Value> {
        steps.iter().try_fold(value, |value, step| match step {
            Self::Key(key) => value.get(&**key),
            Self::Index(index) => value.get(index),
        })
    }
}

/// For example `podAnnotations.example\.org/team` or `env[0].value`. Copies share their segments.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    SerializeDisplay,
    DeserializeFromStr,
    utoipa::ToSchema,
)]
#[schema(value_type = String)]
pub struct Path(Arc<[Segment]>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("the path ends in a backslash that escapes nothing")]
    TrailingBackslash,
    #[error(
        "a list index is a number in brackets, as in env[0].name; write \\[ for a bracket in a key"
    )]
    BadIndex,
    #[error("a path's pattern is at most {0} bytes long")]
    TooLong(usize),
}

impl Path {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn key(&self, key: &str) -> Self {
        self.with(Segment::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.with(Segment::Index(index))
    }

    fn with(&self, segment: Segment) -> Self {
        self.0.iter().cloned().chain([segment]).collect()
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The map keys along the path, without list indices.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Key(key) => Some(&**key),
            Segment::Index(_) => None,
        })
    }

    /// The first `length` segments.
    pub fn prefix(&self, length: usize) -> Self {
        Self(self.0[..length.min(self.0.len())].into())
    }

    pub fn parent(&self) -> Self {
        self.prefix(self.0.len().saturating_sub(1))
    }

    /// Whether this is `ancestor` or lies below it.
    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// The value at this path. The root has none.
    pub fn get<'a>(&self, tree: &'a Tree) -> Option<&'a Value> {
        let (Segment::Key(first), rest) = self.0.split_first()? else {
            return None;
        };
        Segment::follow(rest, tree.get(&**first)?)
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    let mut rest = &**key;
                    while let Some(at) =
                        rest.bytes().position(|byte| ESCAPED.as_bytes().contains(&byte))
                    {
                        write!(f, "{}\\{}", &rest[..at], &rest[at..=at])?;
                        rest = &rest[at + 1..];
                    }
                    f.write_str(rest)?;
                }
            }
        }
        Ok(())
    }
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let mut segments = Vec::new();
        // `None` after an index, where only `.`, `[` or the end may follow.
        let mut key = Some(String::new());
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            if matches!(c, '.' | '[') {
                segments.extend(key.take().map(|key| Segment::Key(key.into())));
            }
            match c {
                '.' => key = Some(String::new()),
                '[' => {
                    let (digits, rest) =
                        chars.as_str().split_once(']').ok_or(PathError::BadIndex)?;
                    segments.push(Segment::Index(digits.parse().map_err(|_| PathError::BadIndex)?));
                    chars = rest.chars();
                }
                c => {
                    let c = if c == '\\' {
                        chars.next().ok_or(PathError::TrailingBackslash)?
                    } else {
                        c
                    };
                    key.as_mut().ok_or(PathError::BadIndex)?.push(c);
                }
            }
        }
        segments.extend(key.map(|key| Segment::Key(key.into())));
        Ok(Self(segments.into()))
    }
}

/// A pattern in which `*` stands for any text, dots included, and `?` for one character.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct Glob(WildMatch);

impl Glob {
    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }

    /// Whether it matches every text that `other` matches. Only a wildcard matches a wildcard, and
    /// only `*` matches both an empty and a long text.
    pub fn includes(&self, other: &Self) -> bool {
        let (own, other) = (self.0.to_string(), other.0.to_string());
        let long = "?".repeat(own.len() + 1);
        ["", &long].iter().all(|text| self.matches(&other.replace('*', text)))
    }

    /// Whether the pattern names `path` or a subtree that holds it.
    pub fn covers(&self, path: &Path) -> bool {
        (1..=path.0.len()).any(|length| self.matches(&path.prefix(length).to_string()))
    }
}

impl From<String> for Glob {
    fn from(pattern: String) -> Self {
        Self(WildMatch::new(&pattern))
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.0.to_string()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::values::tree;

    #[rstest]
    #[case(r"annotations.example\.org/team", json!("pay"))]
    #[case(r"env[1].name", json!("B"))]
    #[case(r"a\=b\,c\[\\", json!(1))]
    #[case(r"annotations.", json!("empty key"))]
    fn a_written_path_finds_its_value_and_is_written_the_same(
        #[case] text: &str,
        #[case] expected: Value,
    ) {
        let values = tree(json!({
            "annotations": {"example.org/team": "pay", "": "empty key"},
            "env": [{"name": "A"}, {"name": "B"}],
            "a=b,c[\\": 1,
        }));
        let path: Path = text.parse().unwrap();
        assert_eq!(path.get(&values), Some(&expected));
        assert_eq!(path.to_string(), text);
    }

    #[rstest]
    #[case(r"a\", PathError::TrailingBackslash)]
    #[case("a[", PathError::BadIndex)]
    #[case("a[x]", PathError::BadIndex)]
    #[case("a[0]b", PathError::BadIndex)]
    fn a_malformed_path_is_refused(#[case] text: &str, #[case] expected: PathError) {
        assert_eq!(text.parse::<Path>(), Err(expected));
    }

    const AWKWARD: &str = r"[ab01+é\x00 .,=\[\]\\]{0,8}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn fuzzed_text_is_refused_or_else_written_as_the_same_path(text in AWKWARD) {
            if let Ok(path) = text.parse::<Path>() {
                prop_assert_eq!(path.to_string().parse(), Ok(path));
            }
        }

        #[test]
        fn fuzzed_keys_and_indices_are_read_as_they_were_written(first in AWKWARD, rest in prop::collection::vec(prop::result::maybe_ok(AWKWARD, any::<usize>()), 0..5)) {
            let add = |path: Path, step: Result<String, usize>| step.map_or_else(|index| path.index(index), |key| path.key(&key));
            let path = rest.into_iter().fold(Path::root().key(&first), add);
            prop_assert_eq!(path.to_string().parse(), Ok(path));
        }
    }

    #[test]
    fn a_glob_covers_what_lies_below_its_match() {
        let glob = Glob::from("*.resources".to_owned());
        assert!(glob.covers(&"api.worker.resources.limits.cpu".parse().unwrap()));
        assert!(!glob.covers(&"api.resourcesPreset".parse().unwrap()));
    }
}

//! Versions of images and of charts. A new one is what most upgrades are for.

use crate::values::{Path, Value};

const NAME_ENDINGS: [&str; 6] = ["tag", "version", "image", "digest", "revision", "sha"];

/// Whether the value at `path` says which build runs.
pub fn names_version(path: &Path) -> bool {
    let Some(key) = path.keys().next_back().map(str::to_ascii_lowercase) else { return false };
    NAME_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// The leading numbers of `v1.4.0` or `2026-03-01-1200`. A commit's hash has none.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let tag = version.split('@').next()?.rsplit(':').next()?;
    let parts = tag.strip_prefix('v').unwrap_or(tag).split(['.', '-', '+']);
    let numbers: Vec<_> = parts.map_while(|part| part.parse().ok()).collect();
    (numbers.len() >= 2).then_some(numbers)
}

pub fn is_older(version: &str, than: &str) -> bool {
    numbers(version).zip(numbers(than)).is_some_and(|(version, than)| version < than)
}

pub fn is_older_value(version: &Value, than: &Value) -> bool {
    version.as_str().zip(than.as_str()).is_some_and(|(version, than)| is_older(version, than))
}

/// How many releases that may break things lie between two versions. Before 1.0, each minor version
/// is one.
pub fn breaking_steps(a: &str, b: &str) -> u64 {
    match numbers(a).as_deref().zip(numbers(b).as_deref()) {
        Some(([0, a, ..], [0, b, ..]) | ([a, ..], [b, ..])) => a.abs_diff(*b),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("1.9.0", "v1.10.0", true)]
    #[case("2026-03-01-1200-production", "2026-03-02-0900-production", true)]
    #[case("example.org:5000/app:1.3", "example.org:5000/app:1.4@sha256:00", true)]
    #[case("1.4.0", "1.4.0", false)]
    #[case("1234567", "7654321", false)]
    #[case("main", "1.4.0", false)]
    fn versions_compare_by_their_numbers(
        #[case] version: &str,
        #[case] than: &str,
        #[case] expected: bool,
    ) {
        assert_eq!(is_older(version, than), expected);
    }

    #[rstest]
    #[case("5.55.0", "7.9.0", 2)]
    #[case("0.9.1", "0.10.0", 1)]
    #[case("1.2.0", "1.9.0", 0)]
    #[case("0.4.1", "0.4.9", 0)]
    fn breaking_steps_follow_semantic_versioning(
        #[case] a: &str,
        #[case] b: &str,
        #[case] expected: u64,
    ) {
        assert_eq!(breaking_steps(a, b), expected);
    }
}

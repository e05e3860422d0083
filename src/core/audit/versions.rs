//! Versions of images and of charts. A new one is what most upgrades are for.

use semver::{Prerelease, Version};

use crate::values::{Path, Value};

const NAME_ENDINGS: [&str; 6] = ["tag", "version", "image", "digest", "revision", "sha"];

/// Whether the value at `path` says which build runs.
pub fn names_version(path: &Path) -> bool {
    let Some(key) = path.keys().next_back().map(str::to_ascii_lowercase) else { return false };
    NAME_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// Whether `path`, within a resource, is one of the labels in which a chart names its own version or
/// the application's. In a selector they are more than a name.
pub fn is_version_label(path: &Path) -> bool {
    matches!(
        path.keys().collect::<Vec<_>>()[..],
        [
            ..,
            "metadata",
            "labels" | "annotations",
            "helm.sh/chart" | "chart" | "app.kubernetes.io/version"
        ]
    )
}

/// `1.4.0` of `example.org/app:v1.4.0@sha256:…`, or of `1.4.0+3`.
fn bare(version: &str) -> &str {
    let tag = version.split(['@', '+']).next().and_then(|image| image.rsplit(':').next());
    tag.unwrap_or_default().trim_start_matches('v')
}

/// The leading numbers of any version, such as `1.4` or `2026-03-01-1200`. A commit's hash has none.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let parts = bare(version).split(['.', '-']);
    let numbers: Vec<_> = parts.map_while(|part| part.parse().ok()).collect();
    (numbers.len() >= 2).then_some(numbers)
}

/// True of `rc.2` or `7`. A hash, a branch or a variant such as `alpine` says nothing of age.
fn is_ordered(prerelease: &Prerelease) -> bool {
    let is_counter = |part: &str| part.len() < 7 && part.bytes().all(|it| it.is_ascii_digit());
    prerelease.split('.').all(|part| is_counter(part) || ["alpha", "beta", "rc"].contains(&part))
}

pub fn is_older(version: &str, than: &str) -> bool {
    match [version, than].map(|it| Version::parse(bare(it))) {
        [Ok(a), Ok(b)] if is_ordered(&a.pre) && is_ordered(&b.pre) => a < b,
        [Ok(a), Ok(b)] => (a.major, a.minor, a.patch) < (b.major, b.minor, b.patch),
        _ => numbers(version).zip(numbers(than)).is_some_and(|(a, b)| {
            let shared = a.len().min(b.len());
            a[..shared] < b[..shared]
        }),
    }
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
    #[case("2.0.0-1", "2.0.0", true)]
    #[case("2.0.0", "2.0.0-1", false)]
    #[case("2.0.0-rc.9", "2.0.0-rc.10", true)]
    #[case("2.0.0-beta.3", "2.0.0-rc.1", true)]
    #[case("1.0.0+2", "1.0.0+10", false)]
    #[case("1.0.0+f6e5d4c3b2a1", "1.0.1+918273645501", true)]
    #[case("0.1.0-1234567", "0.1.0-7654321", false)]
    #[case("0.1.0-1234567", "0.1.0-a1b2c3d", false)]
    #[case("0.1.0-f1b2c3d", "0.2.0-a1b2c3d", true)]
    #[case("1.25.3-alpine", "1.25.3", false)]
    #[case("1.2.3-debian-12-r10", "1.2.3-debian-12-r9", false)]
    #[case("1.4-a1b2c3d", "1.4-1234567", false)]
    fn a_version_is_older_only_where_it_says_so(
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

//! Charts that hand their context to a library, whose templates are not stored.
//!
//! Some leave everything to the library. Most only ask it for names and labels, and read their
//! values themselves.

use super::level::Level;
use crate::audit::Revision;

/// What the helpers of common libraries read from the context, whether or not the chart's defaults
/// have it.
const CONVENTIONAL_KEYS: &[&str] = &[
    "additionalLabels",
    "apiVersions",
    "clusterDomain",
    "commonAnnotations",
    "commonLabels",
    "diagnosticMode",
    "extraLabels",
    "fullnameOverride",
    "global",
    "imagePullSecrets",
    "kubeVersion",
    "kubeVersionOverride",
    "nameOverride",
    "namespaceOverride",
    "tags",
];

pub fn is_conventional(key: &str) -> bool {
    CONVENTIONAL_KEYS.contains(&key)
}

/// Whether the chart's own templates read at least three in four of the keys that its defaults have
/// at `level`, so that a library is unlikely to read one that the defaults lack.
pub fn is_only_helping(level: &Level, now: &Revision) -> bool {
    let Some(defaults) = level.defaults.filter(|_| level.reads.is_only_lent()) else {
        return false;
    };
    let is_own = |key: &&String| !is_conventional(key) && !now.has_subchart(key);
    let own: Vec<_> = defaults.keys().filter(is_own).collect();
    let read = own.iter().filter(|key| level.reads.has_name(key)).count();
    read >= 2 && read * 4 >= own.len() * 3
}

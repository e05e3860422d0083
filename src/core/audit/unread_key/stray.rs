//! A key of the chart that slipped into a map which is rendered whole, as `image` in `resources`.
//!
//! Such a map may hold anything as far as the templates care. But Kubernetes fixes what the most
//! common ones hold.

use super::level::{Level, fits, is_telling};
use crate::values::{Path, Segment, Value, leaves};

const RESOURCES: &[&str] = &["claims", "limits", "requests"];
const AFFINITY: &[&str] = &["nodeAffinity", "podAffinity", "podAntiAffinity"];
const STRATEGY: &[&str] = &["rollingUpdate", "type"];
const TOLERATION: &[&str] = &["effect", "key", "operator", "tolerationSeconds", "value"];
const VARIABLE: &[&str] = &["name", "value", "valueFrom"];
const PROBE: &[&str] = &[
    "exec",
    "failureThreshold",
    "grpc",
    "httpGet",
    "initialDelaySeconds",
    "periodSeconds",
    "successThreshold",
    "tcpSocket",
    "terminationGracePeriodSeconds",
    "timeoutSeconds",
];
/// Of a pod and of a container.
const SECURITY_CONTEXT: &[&str] = &[
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "sysctls",
    "windowsOptions",
];

const MAPS: &[(&str, Shape)] = &[
    ("affinity", Shape::Fields(AFFINITY)),
    ("annotations", Shape::Flat),
    ("labels", Shape::Flat),
    ("nodeselector", Shape::Flat),
    ("probe", Shape::Fields(PROBE)),
    ("resources", Shape::Fields(RESOURCES)),
    ("securitycontext", Shape::Fields(SECURITY_CONTEXT)),
    ("strategy", Shape::Fields(STRATEGY)),
];
const PARTS_OF_RESOURCES: &[(&str, Shape)] = &[("limits", Shape::Flat), ("requests", Shape::Flat)];
const LIST_ENTRIES: &[(&str, Shape)] = &[
    ("env", Shape::Fields(VARIABLE)),
    ("envs", Shape::Fields(VARIABLE)),
    ("envvars", Shape::Fields(VARIABLE)),
    ("tolerations", Shape::Fields(TOLERATION)),
];

/// What Kubernetes allows in a map.
#[derive(Clone, Copy)]
enum Shape {
    Fields(&'static [&'static str]),
    /// Any key, with a text or a quantity.
    Flat,
}

impl Shape {
    /// Charts name these maps as Kubernetes does, often after a prefix: `podAnnotations`,
    /// `initResources`.
    fn at(path: &Path) -> Option<Self> {
        let mut names = path.keys().rev().map(str::to_lowercase);
        let name = names.next()?;
        // `extraResources` holds whole manifests.
        if name.starts_with("extra") && name.ends_with("resources") {
            return None;
        }
        let is_entry = matches!(path.segments().last(), Some(Segment::Index(_)));
        let is_in_resources = names.next().is_some_and(|parent| parent.ends_with("resources"));
        let shapes = match (is_entry, is_in_resources) {
            (true, _) => LIST_ENTRIES,
            (false, true) => PARTS_OF_RESOURCES,
            (false, false) => MAPS,
        };
        shapes.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, shape)| *shape)
    }

    fn allows(self, key: &str, value: &Value) -> bool {
        match self {
            // Charts add a switch of their own, which they take out before they print the rest.
            Self::Fields(fields) => fields.contains(&key) || key == "enabled",
            Self::Flat => !value.is_object() && !value.is_array(),
        }
    }
}

/// Where `key` belongs, if it has strayed into `host` from one of the levels above it, given
/// outermost first.
pub fn home(key: &str, value: &Value, host: &Level, above: &[Level]) -> Option<Path> {
    // Some charts print a map without its name, and expect the name inside it: `affinity.affinity`.
    let repeats_host = host.path.keys().next_back() == Some(key);
    if repeats_host || host.knows(key) || !is_telling(key) || value.is_null() {
        return None;
    }
    let home = above.iter().rev().find(|level| expects(level, key, value))?;
    let has_strayed = match Shape::at(&host.path).filter(|shape| has_shape(host, key, *shape)) {
        // A label may share a plain word with a value, such as `region`, but hardly a name such as
        // `replicaCount`.
        Some(Shape::Flat) if is_camel_case(key) && !value.is_string() => true,
        Some(Shape::Flat) if key.ends_with("ClassName") || key.ends_with("Override") => true,
        Some(shape) => !shape.allows(key, value),
        None => {
            is_copied(host, key)
                && home.path == host.path.parent()
                && is_whole_section(key, value, home)
        }
    };
    has_strayed.then(|| home.path.key(key))
}

fn expects(level: &Level, key: &str, value: &Value) -> bool {
    let is_field =
        matches!(Shape::at(&level.path), Some(Shape::Fields(fields)) if fields.contains(&key));
    match level.default(key) {
        Some(default) => default.is_null() || default.is_object() == value.is_object(),
        None => is_field || level.knows(key),
    }
}

/// Whether the map is what its name suggests. Where no template shows that it is copied, the
/// defaults have to.
fn has_shape(host: &Level, key: &str, shape: Shape) -> bool {
    match host.defaults {
        Some(defaults) if !defaults.iter().all(|(key, value)| shape.allows(key, value)) => false,
        Some(_) if host.reads.is_out_of_sight() && host.reads.names().next().is_none() => true,
        _ => is_copied(host, key),
    }
}

fn is_copied(host: &Level, key: &str) -> bool {
    host.reads.key(key).is_used_whole()
}

/// Whether `value` spells out several keys of a section that the templates take apart, and no other
/// key.
fn is_whole_section(key: &str, value: &Value, home: &Level) -> bool {
    let section = home.key(key);
    let Some(map) = value.as_object() else { return false };
    let telling =
        leaves(map).into_iter().filter(|(path, _)| path.keys().next_back().is_some_and(is_telling));
    telling.count() >= 2
        && !section.reads.is_used_whole()
        && map.keys().all(|key| section.reads.has_name(key))
        && home.default(key).is_some_and(|default| fits(value, default))
}

fn is_camel_case(key: &str) -> bool {
    key.contains(char::is_uppercase) && key.chars().all(char::is_alphanumeric)
}

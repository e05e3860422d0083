//! How bad a change of the rendered resources is.

use regex::regex;

use crate::mask::names_credential;
use crate::release::Resource;
use crate::values::{Difference, Path, Value, is_blank};
use crate::words::words;

words! {
    /// What an upgrade did to the resources, mildest first.
    pub enum Harm {
        /// The same resources, or labels and annotations that nothing acts on.
        None = "none",
        /// Anything else that a process reads.
        Configuration = "configuration",
        /// Replicas or resources fell by half or more.
        Capacity = "capacity",
        /// A workload, a Service or a route went, or a workload that was switched off started.
        Service = "service",
        /// A credential, TLS, authentication, a NetworkPolicy or a security context went.
        Access = "access",
        /// A claim, a StatefulSet, a CRD or a Namespace was deleted, or a workload lost its volume.
        Data = "data",
    }
}

pub const WORKLOADS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "CronJob", "Rollout"];
/// How the names of kinds end, so that `HTTPRoute` and `VirtualService` count too.
const ROUTES: [&str; 4] = ["Service", "Ingress", "Route", "Gateway"];
const GUARDS: [&str; 6] =
    ["Secret", "NetworkPolicy", "Certificate", "Role", "RoleBinding", "ServiceAccount"];
const SCALERS: [&str; 3] = ["Autoscaler", "ScaledObject", "DisruptionBudget"];

/// The harm of removing a resource. `has_successor` says that another of its kind was added.
pub fn of_removal(resource: &Resource, has_successor: bool) -> Harm {
    let is_among = |endings: &[&str]| endings.iter().any(|ending| resource.kind.ends_with(ending));
    if resource.is_kept() {
        Harm::Configuration
    } else if resource.holds_data() || resource.kind == "StatefulSet" {
        Harm::Data
    } else if is_among(&WORKLOADS) || is_among(&ROUTES) {
        Harm::Service
    } else if has_successor {
        Harm::Configuration
    } else if is_among(&GUARDS) || is_about_access(&resource.kind) {
        Harm::Access
    } else if is_among(&SCALERS) {
        Harm::Capacity
    } else {
        Harm::Configuration
    }
}

/// The harm of changing one field of `resource`.
pub fn of_change(resource: &Resource, change: &Difference) -> Harm {
    let Difference { path, before, after, .. } = change;
    let has_gone = !is_blank(Some(before)) && is_blank(Some(after));
    let is_halved = quantity(before).is_some_and(|old| quantity(after).unwrap_or(0.0) * 2.0 <= old);
    let guards = || {
        let is_secret_variable = before["valueFrom"]["secretKeyRef"].is_object();
        names_access(path) || is_secret_variable || (resource.is_secret() && names_credential(path))
    };
    let keys: Vec<_> = path.keys().collect();
    match keys[..] {
        _ if (has_gone || (*before == true && *after == false)) && guards() => Harm::Access,
        [.., "metadata", "labels" | "annotations", name] if !is_acted_on(name, resource) => {
            Harm::None
        }
        ["spec", "replicas"] if (*before == 0) != (*after == 0) => Harm::Service,
        // Without a number, an autoscaler has taken over.
        ["spec", .., "replicas" | "minReplicas" | "maxReplicas"] if is_halved && !has_gone => {
            Harm::Capacity
        }
        ["spec", .., "resources", "requests", _] if is_halved => Harm::Capacity,
        ["spec", .., "resources", "limits", _] if is_halved && !has_gone => Harm::Capacity,
        ["spec", "rules" | "ports" | "hosts" | "hostnames"] if has_gone => Harm::Service,
        ["spec", "rules", "host"] if !before.is_null() => Harm::Service,
        // Another build is what most upgrades are for.
        ["spec", .., "image"] if repository(before) == repository(after) => Harm::None,
        _ => Harm::Configuration,
    }
}

/// The names of the persistent volumes that a workload mounts, from a claim or from a template.
pub fn claims(workload: &Resource) -> Vec<&str> {
    fn entries(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let spec = &workload.body["spec"];
    let pod = &spec.pointer("/jobTemplate/spec").unwrap_or(spec)["template"]["spec"];
    let is_mounted = |name: &Value| {
        let containers = entries(&pod["containers"]).chain(entries(&pod["initContainers"]));
        let lists = containers.flat_map(|it| [&it["volumeMounts"], &it["volumeDevices"]]);
        pod["containers"].is_null() || lists.flat_map(entries).any(|mount| mount["name"] == *name)
    };
    let templates = entries(&spec["volumeClaimTemplates"]).map(|it| &it["metadata"]["name"]);
    let made = templates.filter(|name| is_mounted(name)).map(|it| it.as_str().unwrap_or_default());
    let volumes = entries(&pod["volumes"]).filter(|volume| is_mounted(&volume["name"]));
    made.chain(volumes.filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str())).collect()
}

/// Whether a key in `path` is about authentication, authorization or a security context.
pub fn names_access(path: &Path) -> bool {
    path.keys().any(is_about_access)
}

fn is_about_access(name: &str) -> bool {
    let word_pattern = regex!("[A-Z]?[a-z]+|[A-Z]+");
    let access = regex!(
        "(?i)^(?:o?auth[nz]?|authenticat.*|authoriz.*|m?tls|ssl|oidc|saml|ldap|sso|rbac|\
         security|allowlist|whitelist)$"
    );
    name.contains("OAuth")
        || word_pattern.find_iter(name).any(|word| access.is_match(word.as_str()))
}

/// Whether a controller is likely to read this label or annotation. That holds for any on a
/// Service, Ingress or ServiceAccount, and elsewhere for names under a tool's domain.
fn is_acted_on(name: &str, resource: &Resource) -> bool {
    let domain = name.split_once('/').map_or("", |(domain, _)| domain);
    if ["app.kubernetes.io", "helm.sh"].contains(&domain) || name == "chart" {
        return name == Resource::POLICY;
    }
    let is_configured = ["Service", "Ingress", "ServiceAccount"].contains(&resource.kind.as_str());
    let tools = [".io", ".sh", ".dev", "hashicorp.com", "amazonaws.com", "datadoghq.com"];
    is_configured || tools.iter().any(|ending| domain.ends_with(ending))
}

fn repository(image: &Value) -> Option<&str> {
    let name = image.as_str()?.split('@').next()?;
    Some(name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(name, |(name, _)| name))
}

/// A number above zero, as Kubernetes writes one: `3`, `500m` or `2Gi`.
pub fn quantity(value: &Value) -> Option<f64> {
    let parse = |text: &str| {
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        let power = match unit.chars().next() {
            None => 0,
            Some('m') => -1,
            Some(prefix) => "KMGTP".find(prefix.to_ascii_uppercase())? as i32 + 1,
        };
        Some(number.parse::<f64>().ok()? * base.powi(power))
    };
    value.as_f64().or_else(|| parse(value.as_str()?)).filter(|number| *number > 0.0)
}

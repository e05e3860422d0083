//! What a comparison of fields misses about workloads: their scale, and what their pods have read.

use super::Job;
use super::live::{ObjectRef, managers};
use super::verify::Drift;
use crate::release::Resource;
use crate::text::shell_word;
use crate::values::{Value, scalars};

const RESTARTABLE: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];

impl Job<'_> {
    /// Whether a HorizontalPodAutoscaler that is to stay decides its replicas.
    pub(super) async fn is_autoscaled(
        &self,
        workload: &Resource,
        place: &ObjectRef,
    ) -> anyhow::Result<bool> {
        let kind = "HorizontalPodAutoscaler";
        let autoscalers = self.live.locate_in("autoscaling", kind, place.namespace.as_deref(), "");
        let Some(autoscalers) = autoscalers.await? else { return Ok(false) };
        let is_among = |resources: &[Resource], live: &Value| {
            resources.iter().any(|it| it.kind == kind && live["metadata"]["name"] == *it.name)
        };
        // Whoever may not list them gets the manifest's replicas.
        Ok(autoscalers.list().await.unwrap_or_default().iter().any(|live| {
            let target = &live["spec"]["scaleTargetRef"];
            (target["kind"] == *workload.kind && target["name"] == *workload.name)
                && (is_among(&self.wanted, live) || !is_among(&self.undone, live))
        }))
    }

    /// A warning if Helm will leave the workload with fewer replicas than it has.
    pub(super) fn scale_down(&self, workload: &Resource, live: &Value) -> Option<String> {
        let replicas = |body: &Value| body["spec"]["replicas"].as_u64();
        let latest = self.latest.iter().find(|it| it.identity() == workload.identity());
        // A field that Helm takes away falls back to its default.
        let then = replicas(&workload.body).or_else(|| replicas(&latest?.body).map(|_| 1))?;
        let now = replicas(live).filter(|now| *now > then)?;
        Some(format!("This scales {workload} down from {now} to {then}."))
    }

    /// Pods read a Secret or a ConfigMap when they start, and only a new pod template replaces them.
    pub(super) fn restarts(&self, drifts: &[(&Resource, Drift)]) -> Vec<String> {
        let restored = drifts.iter().filter(|(it, drift)| {
            (it.is_secret() || it.kind == "ConfigMap") && !drift.paths.is_empty()
        });
        let restored: Vec<_> = restored.map(|(it, _)| it.name.as_str()).collect();
        let keeps_its_pods = |drift: &Drift| {
            !drift.paths.iter().any(|path| path.keys().take(2).eq(["spec", "template"]))
        };
        let reads_one = |workload: &Resource| {
            let mut texts = scalars(&workload.body["spec"]["template"]["spec"]);
            texts.any(|text| text.as_str().is_some_and(|text| restored.contains(&text)))
        };
        let stale = drifts.iter().filter(|(it, drift)| {
            RESTARTABLE.contains(&it.kind.as_str()) && keeps_its_pods(drift) && reads_one(it)
        });
        let advice = |(workload, _): &(&Resource, Drift)| {
            let namespace = workload.namespace.as_deref().unwrap_or(&self.helm.namespace);
            format!(
                "Pods of {workload} that started during the loss still have its settings. Replace \
                 them with `kubectl rollout restart {} -n {}`.",
                shell_word(&workload.to_string().to_lowercase()),
                shell_word(namespace)
            )
        };
        stale.map(advice).collect()
    }
}

/// Why a workload does not roll out, if a field that its manifest does not set has paused it or
/// scaled it to zero.
pub(super) fn why_stalled(workload: &Resource, live: &Value) -> Option<String> {
    let is_set_by_others = |field: &str, value: Value| {
        RESTARTABLE.contains(&workload.kind.as_str())
            && workload.body["spec"][field].is_null()
            && live["spec"][field] == value
    };
    if is_set_by_others("paused", true.into()) {
        return Some(format!("{workload} is paused: `kubectl rollout resume` lets it roll out."));
    }
    // An autoscaler such as KEDA's scales to zero on purpose, and then owns the field.
    let mut owners =
        managers(live).filter(|(_, it)| it["fieldsV1"]["f:spec"].get("f:replicas").is_some());
    (is_set_by_others("replicas", 0.into())
        && owners.all(|(name, _)| name.starts_with("kubectl") || name == "helm"))
    .then(|| format!("{workload} is scaled to zero: `kubectl scale` starts it."))
}

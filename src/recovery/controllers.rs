//! All that a recovery knows of the controllers that write releases, and would undo a rollback.
//!
//! The facts come from the source of fluxcd/helm-controller, k3s-io/helm-controller, rancher/fleet
//! and hashicorp/terraform-provider-helm.

use serde_json::json;

use crate::audit::{Controller, ControllerKind, INTENT_LABEL};
use crate::text::shell_word;
use crate::values::Value;

/// How to take a release over from its controller, and give it back.
pub struct Handover {
    /// `None` where nothing in the release's cluster suspends it.
    pub switch: Option<Switch>,
    /// What keeps the fix in place.
    pub holding: String,
    /// Where to look for the cause.
    pub source: &'static str,
    pub resuming: &'static str,
}

/// The controller's object for a release, with the merge patches that suspend and resume it.
pub struct Switch {
    pub group: &'static str,
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    /// The field manager to patch it as.
    pub manager: &'static str,
    pub suspend: Value,
    resume: Value,
}

impl Handover {
    /// `namespace` is where Helm stores the release.
    pub fn with(controller: &Controller, namespace: &str, release: &str) -> Self {
        let namespace_or = |usual: &str| controller.namespace.clone().unwrap_or(usual.into());
        match controller.kind {
            ControllerKind::Flux => Self {
                switch: Some(Switch {
                    group: "helm.toolkit.fluxcd.io",
                    kind: "HelmRelease",
                    namespace: namespace_or(namespace),
                    name: controller.name.clone().unwrap_or(release.into()),
                    // A Kustomization takes back a field that kubectl has set under its own name.
                    manager: "flux-client-side-apply",
                    suspend: json!({"spec": {"suspend": true}}),
                    resume: json!({"spec": {"suspend": false}}),
                }),
                holding: "Flux would undo the fix, so that suspends its HelmRelease, unless Git \
                          says `suspend: false`. With `kubeConfig` that is in another cluster, \
                          where you must suspend it yourself."
                    .into(),
                source: "The cause is in Git: in the HelmRelease's `values`, `valuesFiles` or \
                         chart, or in a ConfigMap or Secret that its `valuesFrom` names.",
                resuming: "Once it is corrected there, resume the HelmRelease.",
            },
            ControllerKind::K3s => {
                let unmanaged = |value: Value| json!({"metadata": {"annotations": {"helmcharts.helm.cattle.io/unmanaged": value}}});
                Self {
                    switch: Some(Switch {
                        group: "helm.cattle.io",
                        kind: "HelmChart",
                        namespace: namespace_or("kube-system"),
                        name: release.into(),
                        manager: "kubectl-annotate",
                        suspend: unmanaged("true".into()),
                        resume: unmanaged(Value::Null),
                    }),
                    holding: "k3s would undo the fix, so that suspends its HelmChart.".into(),
                    source: "The cause is in `valuesContent`, `values`, `valuesSecrets` or `set` \
                             of the HelmChart or its HelmChartConfig, which is often a file in the \
                             server's manifests folder.",
                    resuming: "Once it is corrected there, resume the HelmChart, but only while \
                               the latest revision reads deployed: k3s reinstalls a failed release.",
                }
            }
            ControllerKind::Fleet => Self {
                switch: None,
                holding: format!(
                    "Rancher's Fleet deploys Bundle {} again at the next commit or forced sync, so \
                     set `spec.paused` on its GitRepo in the management cluster.",
                    controller.name.as_deref().unwrap_or(release)
                ),
                source: "The cause is in Git: in `helm.values`, `valuesFiles`, `valuesFrom` or a \
                         target customization of fleet.yaml.",
                resuming: "Once it is corrected there, set `spec.paused` back to false.",
            },
            ControllerKind::Terraform => Self {
                switch: None,
                holding:
                    "Terraform cannot be suspended from here, so hold every `terraform apply` \
                          of this release."
                        .into(),
                source: "The cause is in its `helm_release`: in `values`, `set`, `reset_values` or \
                         `version`.",
                resuming: "Correct it and apply. Until then a plan may show no change, and yet the \
                           next update brings the loss back.",
            },
            ControllerKind::Werf => Self {
                switch: None,
                holding: "werf or nelm deploys from its own files again, so hold its pipeline."
                    .into(),
                source: "The cause is in the values files, secret values or `--set` flags that the \
                         pipeline gives werf or nelm.",
                resuming: "Correct them and deploy again.",
            },
            ControllerKind::Operator => Self {
                switch: None,
                holding: "The operator undoes the fix at once, unless you scale it to zero first."
                    .into(),
                source: "The cause is in the `spec` of the custom resource that owns the release, \
                         or in the chart or `overrideValues` of a new version of the operator.",
                resuming: "Once it is corrected there, start the operator again.",
            },
        }
    }

    /// Where the cause is, and how a controller that has rolled back comes to deploy again.
    pub fn redeploying(&self) -> String {
        match &self.switch {
            Some(Switch { kind: "HelmRelease", namespace, name, .. }) => format!(
                "{} If you only revert the commit, Flux has nothing to deploy: then run \
                 `flux reconcile helmrelease {} -n {} --force`.",
                self.source,
                shell_word(name),
                shell_word(namespace)
            ),
            _ => self.source.into(),
        }
    }
}

impl Switch {
    pub fn command_to_resume(&self, context: Option<&str>) -> String {
        let Self { group, kind, namespace, name, manager, resume, .. } = self;
        let context = context.map(|name| format!(" --context {}", shell_word(name)));
        format!(
            "kubectl patch {}.{group} {} -n {}{} --field-manager={manager} --type=merge -p {}",
            kind.to_lowercase(),
            shell_word(name),
            shell_word(namespace),
            context.unwrap_or_default(),
            shell_word(&resume.to_string()),
        )
    }
}

/// How to say that a loss is meant. No controller can pass `--labels`, but all can supply a value.
pub fn way_through_the_guard(controller: Option<&Controller>) -> String {
    let Some(place) = controller.map(|controller| controller.kind.place_of_values()) else {
        return format!(
            "add --labels {INTENT_LABEL}=TICKET, with a value that this release has not had before. A controller \
             supplies the value global.{INTENT_LABEL} instead."
        );
    };
    format!(
        "set global.{INTENT_LABEL} in {place} to a ticket that this release has not had before. If the chart's schema \
         forbids that key, give the release `guard: warn` in helm-logbook's policy."
    )
}

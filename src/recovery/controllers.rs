//! What a recovery takes where a controller writes the release, and would undo a rollback.
//!
//! `docs/after-an-incident.md` names the source of each fact.

use super::Address;
use crate::audit::{Controller, ControllerKind, INTENT_LABEL};
use crate::text::shell_word;

pub struct Handover {
    /// The command that stops the controller, where one command can.
    pub suspend: Option<String>,
    /// What keeps the rollback in place.
    pub holding: Vec<String>,
    /// Where to look for the cause.
    pub source: &'static str,
    pub resuming: Vec<String>,
}

impl Handover {
    pub fn with(controller: &Controller, address: &Address) -> Self {
        match controller.kind {
            ControllerKind::Flux => flux(controller, address),
            ControllerKind::Terraform => terraform(),
            ControllerKind::Fleet => fleet(controller),
            ControllerKind::K3s => k3s(controller, address),
        }
    }
}

fn flux(controller: &Controller, address: &Address) -> Handover {
    let name =
        controller.name.as_deref().map_or_else(|| address.name(), |name| shell_word(name).into());
    let namespace = shell_word(controller.namespace.as_deref().unwrap_or(address.namespace));
    let object = format!("{name} -n {namespace}{}", address.context_flag("--context"));
    // A Kustomization takes back a field that kubectl has set under its own name.
    let patch = |is_suspended: bool| {
        format!(
            "kubectl patch helmreleases.helm.toolkit.fluxcd.io {object} --field-manager=flux-client-side-apply \
             --type=merge -p '{{\"spec\":{{\"suspend\":{is_suspended}}}}}'"
        )
    };
    let holding = format!(
        "Flux writes this release and undoes a rollback, so the command suspends its HelmRelease, as `flux suspend \
         helmrelease {object}` does. A `suspend: false` in Git overrules that. If Helm 4 reports conflicts, add \
         `--server-side=false`."
    );
    Handover {
        suspend: Some(patch(true)),
        holding: vec![holding],
        source: "The cause is in Git: in the HelmRelease's `values` or chart version, or in a ConfigMap or Secret that its \
                 `valuesFrom` names.",
        resuming: vec![
            "Once it is corrected there, resume, as `flux resume helmrelease` does:".into(),
            patch(false),
        ],
    }
}

fn terraform() -> Handover {
    let holding = "Terraform writes this release, and cannot be suspended from here. Hold every `terraform apply` of it.";
    let resuming = "Correct it and apply. Until then a plan may show no change, and yet the next update brings the loss back.";
    Handover {
        suspend: None,
        holding: vec![holding.into()],
        source: "The cause is in its `helm_release`: in `values`, `set`, `reset_values` or `version`.",
        resuming: vec![resuming.into()],
    }
}

fn fleet(controller: &Controller) -> Handover {
    let bundle = controller.name.as_deref().map_or("BUNDLE".into(), shell_word);
    let patch = |is_paused: bool| {
        format!(
            "kubectl patch bundles.fleet.cattle.io {bundle} -n \"${{WORKSPACE:?}}\" --type=merge \
             -p '{{\"spec\":{{\"paused\":{is_paused}}}}}'"
        )
    };
    let holding = "Rancher's Fleet writes this release, and deploys it again when its Bundle changes or a sync is forced. To \
                   suspend that, pause the Bundle on the management cluster, with WORKSPACE set to its namespace, such as \
                   fleet-default. That holds for all of its clusters:";
    Handover {
        suspend: None,
        holding: vec![holding.into(), patch(true)],
        source: "The cause is in Git: in `helm.values`, `valuesFiles`, `valuesFrom` or a target customization of fleet.yaml.",
        resuming: vec!["Once it is corrected there, resume:".into(), patch(false)],
    }
}

fn k3s(controller: &Controller, address: &Address) -> Handover {
    let namespace = shell_word(controller.namespace.as_deref().unwrap_or("kube-system"));
    let annotate = |change: &str| {
        let (name, context) = (address.name(), address.context_flag("--context"));
        format!(
            "kubectl annotate helmcharts.helm.cattle.io {name} -n {namespace}{context} \
             helmcharts.helm.cattle.io/unmanaged{change}"
        )
    };
    let resuming = "Once it is corrected there, resume. Do that only while the latest revision reads deployed, since k3s by \
                    default reinstalls a failed release:";
    Handover {
        suspend: Some(annotate("=true --overwrite")),
        holding: vec![
            "k3s writes this release and undoes a rollback, so the command suspends its HelmChart."
                .into(),
        ],
        source: "The cause is in `valuesContent`, `values`, `valuesSecrets` or `set` of the HelmChart or its \
                 HelmChartConfig, which is often a file in the server's manifests folder.",
        resuming: vec![resuming.into(), annotate("-")],
    }
}

/// How to say that a loss is meant. No controller can pass `--labels`, but all can supply a value.
pub fn way_through_the_guard(controller: Option<&Controller>) -> String {
    let place = match controller.map(|controller| controller.kind) {
        None => {
            return format!(
                "add --labels {INTENT_LABEL}=TICKET, with a value that this release has not had before. A controller \
                 supplies the value global.{INTENT_LABEL} instead."
            );
        }
        Some(ControllerKind::Flux) => "the HelmRelease's values",
        Some(ControllerKind::Terraform) => "the helm_release's values",
        Some(ControllerKind::Fleet) => "helm.values in fleet.yaml",
        Some(ControllerKind::K3s) => "the HelmChart's valuesContent",
    };
    format!(
        "set global.{INTENT_LABEL} in {place} to a ticket that this release has not had before. If the chart's schema \
         forbids that key, give the release `guard: warn` in helm-logbook's policy."
    )
}

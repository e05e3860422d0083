//! The controllers that write releases, and the marks by which a revision shows which one wrote it.

use regex::regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::release::{Labels, Record};
use crate::words::words;

/// k3s labels each revision with a hash of the HelmChart that it deploys.
pub(super) const CONFIG_HASH_LABEL: &str = "helmcharts.helm.cattle.io/configHash";

words! {
    pub enum ControllerKind {
        Flux = "flux",
        Terraform = "terraform",
        Fleet = "fleet",
        K3s = "k3s",
        Werf = "werf",
        Operator = "operator",
    }
}

impl ControllerKind {
    /// By the field manager of a revision's object.
    pub fn of_client(client: &str) -> Option<Self> {
        let patterns = [
            (regex!("^helm-controller"), Some(Self::Flux)),
            (regex!("^terraform-provider-helm"), Some(Self::Terraform)),
            (regex!("^fleet"), Some(Self::Fleet)),
            (regex!("^(werf|nelm)"), Some(Self::Werf)),
            // These only copy what Helm wrote.
            (regex!("backup|restore"), None),
            // The manager is the program's name, which Kubebuilder's projects leave at `manager`.
            (regex!("^manager$|operator|controller"), Some(Self::Operator)),
        ];
        patterns.into_iter().find(|(pattern, _)| pattern.is_match(client))?.1
    }

    /// Whether `client` sets both of a record's times to now whenever it writes the record.
    pub fn resets_times(client: &str) -> bool {
        Self::of_client(client) == Some(Self::Werf)
    }

    /// Whether it rolls back a failed upgrade with nobody watching, and may then try it again.
    pub(super) fn remediates(self) -> bool {
        matches!(self, Self::Flux | Self::Fleet | Self::Operator)
    }

    /// Where its users write a release's values.
    pub fn place_of_values(self) -> &'static str {
        match self {
            Self::Flux => "the HelmRelease's values",
            Self::Terraform => "the helm_release's values",
            Self::Fleet => "helm.values in fleet.yaml",
            Self::K3s => "the HelmChart's valuesContent",
            Self::Werf => "the values files of werf or nelm",
            Self::Operator => "the spec of the operator's custom resource",
        }
    }
}

/// What wrote a revision in place of Helm's own command, with its object for the release where that
/// is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Controller {
    pub kind: ControllerKind,
    /// The namespace of Flux's HelmRelease or of k3s's HelmChart.
    pub namespace: Option<String>,
    /// The name of Flux's HelmRelease or of Fleet's Bundle.
    pub name: Option<String>,
}

/// What a controller has done about an upgrade that loses something and fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Retries {
    /// How often it has tried again.
    pub count: u32,
    /// Whether it has rolled the last attempt back. The release then has what the upgrade lost, and
    /// the controller's source still lacks it.
    pub is_remediated: bool,
}

impl Retries {
    /// A sentence to follow a finding's summary.
    pub fn describe(self) -> String {
        let attempts = crate::text::count(self.count as usize + 1, "attempt");
        match self.is_remediated {
            true => format!(
                "The controller has rolled back after {attempts}, and its source still has the fault."
            ),
            false => format!("The controller has made {attempts}."),
        }
    }
}

impl Controller {
    /// `client` is the field manager of the revision's object. k3s, and usually Fleet, write as
    /// `Helm`.
    pub fn of(
        record: &Record,
        labels: &Labels,
        client: Option<&str>,
        actor: Option<&str>,
    ) -> Option<Self> {
        let by_client = client.and_then(ControllerKind::of_client);
        let bundle = record.chart.metadata.annotations["fleet.cattle.io/bundle-id"].as_str();
        let job_namespace = actor.and_then(|actor| k3s_job_namespace(actor, &record.name));
        let helm_release = flux_label(record, "name");

        // An upgrade by hand inherits this label. The actor tells the two apart, or else
        // `Past::explains_config_hash` does.
        let has_k3s_label = labels.contains_key(CONFIG_HASH_LABEL);

        let is_flux = by_client == Some(ControllerKind::Flux) || helm_release.is_some();
        let (kind, namespace, name) = if is_flux {
            (ControllerKind::Flux, flux_label(record, "namespace"), helm_release)
        } else if let Some(kind) = by_client.or(bundle.map(|_| ControllerKind::Fleet)) {
            (kind, None, bundle.filter(|_| kind == ControllerKind::Fleet).map(str::to_owned))
        } else if job_namespace.is_some() || (has_k3s_label && actor.is_none()) {
            (ControllerKind::K3s, job_namespace, None)
        } else {
            return None;
        };
        Some(Self { kind, namespace, name })
    }
}

/// Flux labels every resource with its HelmRelease.
fn flux_label(record: &Record, wanted: &str) -> Option<String> {
    let label_pattern =
        regex!(r#"\n {4}helm\.toolkit\.fluxcd\.io/(name|namespace): "?([a-z0-9][a-z0-9.-]*)"#);
    let mut labels = label_pattern.captures_iter(record.manifest.text());
    labels.find(|label| &label[1] == wanted).map(|label| label[2].to_owned())
}

/// k3s runs Helm in a job beside the HelmChart, under an account that is named for the release.
fn k3s_job_namespace(actor: &str, release: &str) -> Option<String> {
    let (namespace, account) = actor.strip_prefix("system:serviceaccount:")?.split_once(':')?;
    (account.strip_prefix("helm-") == Some(release)).then(|| namespace.into())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    const FLUX: &str = "kind: A\nmetadata:\n  labels:\n    helm.toolkit.fluxcd.io/name: shop-app\n    \
                        helm.toolkit.fluxcd.io/namespace: flux-system\n";

    #[rstest]
    #[case(Fixture::new(1), "Helm", "kim", json!(null))]
    #[case(Fixture::new(1), "helm-controller", "", json!(["flux", null, null]))]
    #[case(Fixture::new(1).with("/manifest", FLUX), "Helm", "", json!(["flux", "flux-system", "shop-app"]))]
    #[case(Fixture::new(1), "terraform-provider-helm_v3.0.2_x5", "", json!(["terraform", null, null]))]
    #[case(
        Fixture::new(1).with("/chart/metadata", json!({"annotations": {"fleet.cattle.io/bundle-id": "shop-app"}})),
        "Helm", "", json!(["fleet", null, "shop-app"]),
    )]
    #[case(Fixture::new(1), "Helm", "system:serviceaccount:kube-system:helm-app", json!(["k3s", "kube-system", null]))]
    #[case(Fixture::new(1), "nelm", "", json!(["werf", null, null]))]
    #[case(Fixture::new(1), "helm-operator", "", json!(["operator", null, null]))]
    #[case(Fixture::new(1), "manager", "", json!(["operator", null, null]))]
    #[case(Fixture::new(1), "gateway-operator", "", json!(["operator", null, null]))]
    #[case(Fixture::new(1), "backup-restore-operator", "", json!(null))]
    #[case(Fixture::new(1), "velero", "", json!(null))]
    fn a_controller_is_told_by_its_marks(
        #[case] revision: Fixture,
        #[case] client: &str,
        #[case] actor: &str,
        #[case] expected: serde_json::Value,
    ) {
        let controller =
            Controller::of(&revision.record(), &Labels::new(), Some(client), Some(actor));
        assert_eq!(
            json!(controller.map(|found| (found.kind, found.namespace, found.name))),
            expected
        );
    }

    #[rstest]
    #[case(None, Some(ControllerKind::K3s))]
    #[case(Some("kim"), None)]
    fn a_user_who_inherits_the_label_of_k3s_is_not_k3s(
        #[case] actor: Option<&str>,
        #[case] expected: Option<ControllerKind>,
    ) {
        let labels = [("helmcharts.helm.cattle.io/configHash".into(), "a".into())].into();
        let controller = Controller::of(&Fixture::new(2).record(), &labels, Some("Helm"), actor);
        assert_eq!(controller.map(|found| found.kind), expected);
    }
}

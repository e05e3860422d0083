//! Releases, revisions and findings as answers show them. Programs depend on these fields, and not
//! on how the store keeps them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Namespace, State};
use crate::audit::{Acknowledgement, Detail, Harm, Kind, Severity};
use crate::recovery::Route;
use crate::release::{Driver, Labels, Status};
use crate::store::{StoredFinding, StoredRelease, StoredRevision};
use crate::values::Path;

/// A release, with the revision that Helm would use now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub cluster: String,
    /// Where Helm stores it.
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub uninstalled_at: Option<Timestamp>,
    /// How many revisions are on record.
    pub revisions: u32,
    /// Without those of severity `info`.
    pub open_findings: u32,
    /// Why its latest revision has no verdict, so that `open_findings` may be too low.
    pub unjudged: Option<String>,
}

impl Release {
    pub fn place(&self) -> Namespace {
        Namespace { cluster: self.cluster.clone(), namespace: self.namespace.clone() }
    }
}

impl From<StoredRelease> for Release {
    fn from(row: StoredRelease) -> Self {
        Self {
            cluster: row.cluster,
            namespace: row.namespace,
            release: row.release,
            installation: row.installation,
            revision: row.revision,
            revision_id: row.revision_id,
            status: row.status,
            chart: row.chart,
            chart_version: row.chart_version,
            app_version: row.app_version,
            deployed_at: row.deployed_at,
            uninstalled_at: row.uninstalled_at,
            revisions: row.revisions,
            open_findings: row.open_findings,
            unjudged: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Revision {
    pub id: String,
    pub revision: u32,
    /// Counts from 1, and goes up when the release is installed anew.
    pub installation: u32,
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub recorded_at: Timestamp,
    pub description: String,
    /// The user who wrote it, where the guard saw that.
    pub actor: Option<String>,
    /// The program that wrote it.
    pub client: Option<String>,
    /// Of the Secret or ConfigMap that held it.
    pub uid: Option<String>,
    /// False once Helm has deleted it.
    pub in_cluster: bool,
    pub driver: Driver,
    pub is_rollback: bool,
    /// How many values it set against the chart's defaults.
    pub overrides: u32,
    /// Orders the revisions of a release, from 0 and across installations.
    pub position: i64,
    /// The revision that was running when it was written.
    pub baseline_id: Option<String>,
    /// Whether it is known what ran before it. For the first install, that is nothing.
    pub has_known_past: bool,
    /// The first of the revisions just before it that are not on record.
    pub missing_from: Option<u32>,
    /// What `--labels` gave it, without Helm's own.
    #[schema(value_type = Object)]
    pub labels: Labels,
}

impl From<StoredRevision> for Revision {
    fn from(row: StoredRevision) -> Self {
        Self {
            id: row.id,
            revision: row.revision,
            installation: row.installation,
            status: row.status,
            chart: row.chart,
            chart_version: row.chart_version,
            app_version: row.app_version,
            deployed_at: row.deployed_at,
            recorded_at: row.recorded_at,
            description: row.description,
            actor: row.actor,
            client: row.client,
            uid: row.uid,
            in_cluster: row.in_cluster,
            driver: row.driver,
            is_rollback: row.is_rollback,
            overrides: row.overrides,
            position: row.position,
            baseline_id: row.baseline_id,
            has_known_past: row.has_known_past,
            missing_from: row.missing_from,
            labels: row.labels.unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub id: String,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    pub baseline: Option<u32>,
    pub baseline_id: Option<String>,
    pub kind: Kind,
    pub severity: Severity,
    /// The severity when the revision was first judged. Later rules or another policy do not
    /// change it.
    pub first_severity: Severity,
    pub state: State,
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    pub detected_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub resolved_at: Option<Timestamp>,
    /// Null also for a finding that an uninstall, or a change of the rules or the policy,
    /// resolved.
    pub resolved_revision: Option<u32>,
    pub acknowledgement: Option<Acknowledgement>,
    /// False while its cluster has not taken an acknowledgement or a withdrawal that was made at
    /// the archive. Until then, that cluster's alerts go on as before.
    pub is_delivered: bool,
    pub actor: Option<String>,
    #[serde(flatten)]
    pub detail: Detail,
    /// The paths among `keys` that are not yet put right.
    #[schema(value_type = Vec<String>)]
    pub outstanding: Vec<Path>,
    /// A few sentences that go with the advice.
    pub steps: Vec<String>,
    /// How the advice brings the values back.
    pub route: Option<Route>,
    /// The one of `steps` that says where the advice leads, and what else it undoes.
    pub outcome: Option<String>,
    /// The revision whose values the advice brings back.
    pub target: Option<u32>,
    pub target_id: Option<String>,
    /// Of a resolved loss: the ids of the critical ones that the release still has.
    pub also_open: Vec<String>,
}

impl Finding {
    /// What follows from an acknowledgement or a withdrawal that its cluster does not have.
    pub fn delivery_warning(&self) -> Option<String> {
        let Self { cluster, state, severity, .. } = self;
        let (act, result) = match (state, severity) {
            _ if self.is_delivered => return None,
            (State::Resolved, _) => return None,
            (State::Acknowledged, Severity::Critical) => ("acknowledgement", "may go on paging"),
            (State::Acknowledged, _) => ("acknowledgement", "may still have it open"),
            (State::Open, _) => ("withdrawal", "may still have it acknowledged"),
        };
        Some(format!(
            "The {act} is not delivered: cluster {cluster} {result} until its daemon reaches the archive."
        ))
    }

    /// That of a value trap says nothing that its kind does not.
    pub fn harm_done(&self) -> Option<Harm> {
        self.detail.harm.filter(|_| self.kind.is_loss())
    }

    /// The end of a heading.
    pub fn harm_note(&self) -> String {
        self.harm_done().map(|harm| format!(", harm: {harm}")).unwrap_or_default()
    }

    /// Its id, its state, and when, where and by whom its revision was deployed, in one line.
    pub fn status_line(&self) -> String {
        let state = match (self.state, self.resolved_revision) {
            (State::Resolved, Some(revision)) if self.detail.kept => {
                format!("closed by itself, since the deployments up to revision {revision} kept it")
            }
            (State::Resolved, Some(revision)) => format!("resolved by revision {revision}"),
            (state, _) => state.to_string(),
        };
        let time = self.deployed_at.strftime("%Y-%m-%d %H:%M");
        let actor = self.actor.as_ref().map(|actor| format!(" by {actor}")).unwrap_or_default();
        format!("{}, {state}, deployed {time} UTC{actor} on {}", self.id, self.cluster)
    }
}

impl From<StoredFinding> for Finding {
    fn from(mut row: StoredFinding) -> Self {
        row.detail.summary.extend(row.detail.retries.map(|it| format!(" {}", it.describe())));
        Self {
            id: row.id,
            cluster: row.cluster,
            namespace: row.namespace,
            release: row.release,
            installation: row.installation,
            revision: row.revision,
            revision_id: row.revision_id,
            baseline: row.baseline,
            baseline_id: row.baseline_id,
            kind: row.kind,
            severity: row.severity,
            first_severity: row.first_severity,
            state: row.state,
            deployed_at: row.deployed_at,
            detected_at: row.detected_at,
            resolved_at: row.resolved_at,
            resolved_revision: row.resolved_revision,
            acknowledgement: row.acknowledgement,
            is_delivered: row.is_delivered,
            actor: row.actor,
            detail: row.detail.as_it_stands(),
            outstanding: row.outstanding,
            steps: Vec::new(),
            route: None,
            outcome: None,
            target: None,
            target_id: None,
            also_open: Vec::new(),
        }
    }
}

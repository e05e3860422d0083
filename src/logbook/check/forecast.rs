//! What one dry run would do to its release.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::{self, Auditor, INTENT_LABEL, Memory, Observed, Preview, Revision};
use crate::logbook::{Finding, LogbookError, Result, State};
use crate::mask::Secrets;
use crate::policy::ReleasePolicy;
use crate::recovery::{Address, ClientSetup, Plan, Situation};
use crate::release::{Driver, Labels, Object, Record};
use crate::seal::Key;
use crate::store::revision_id;
use crate::text::{count, enumerate};
use crate::values::Path;

/// What is the same for every dry run of one check.
pub struct Forecaster<'a> {
    pub cluster: &'a str,
    pub setup: &'a ClientSetup,
    /// Whether the asker may not learn if a value equals one that is masked on record.
    pub is_blind: bool,
    /// Where such an asker says that the values differ from those that run.
    pub changed: Option<&'a [Path]>,
    pub intended: Option<&'a str>,
    pub must_repair: bool,
    pub is_among_several_clusters: bool,
}

/// What a dry run goes on from.
pub struct PriorHistory<'a> {
    /// Where Helm stores the release.
    pub namespace: String,
    pub preview: Preview<'a>,
    pub situation: Situation,
    /// Those of the latest revision, which Helm copies to the next.
    pub labels: Labels,
}

impl<'a> PriorHistory<'a> {
    pub fn empty(namespace: String, policy: &'a ReleasePolicy<'a>) -> Self {
        let auditor = Auditor::resume(policy, Memory::default(), None);
        let preview = Preview::new(auditor, Secrets::default());
        Self { namespace, preview, situation: Situation::default(), labels: Labels::new() }
    }

    /// Takes in the next of the revisions that a cluster has.
    pub fn follow(&mut self, cluster: &str, record: Record, object: Object, driver: Driver) {
        let id = revision_id(cluster, &self.namespace, &record);
        let client = object.client().map(Into::into);
        let labels = object.metadata.labels.unwrap_or_default();
        let observed = Observed { client, ..Observed::once(id, record, labels.clone()) };
        let verdict = self.preview.follow(observed);
        self.situation.follow(&verdict, driver);
        self.labels = labels;
    }
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Forecast {
    pub namespace: String,
    pub release: String,
    pub findings: Vec<Finding>,
    /// Whether it would page, and what it would do about earlier losses.
    pub notes: Vec<String>,
    pub leaves_earlier_loss: bool,
    /// The paths of the masked values that the verdict could not take into account in full.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub not_compared: Vec<Path>,
}

impl Forecaster<'_> {
    pub fn forecast(&self, candidate: Record, past: PriorHistory) -> Result<Forecast> {
        let PriorHistory { namespace, preview, mut situation, mut labels } = past;
        let cluster = self.cluster;
        labels.extend(self.intended.map(|intent| (INTENT_LABEL.into(), intent.into())));
        let id = revision_id(cluster, &namespace, &candidate);
        let candidate = Observed::once(id, candidate, labels);
        // With the database's own key, a mask would tell the fingerprint of any guess.
        let key = Key::ephemeral().map_err(|error| LogbookError::Invalid(error.to_string()))?;
        let (verdict, not_compared) = match self.is_blind {
            true => preview.conclude_blind(candidate, self.changed, &key),
            false => (preview.conclude(candidate, &key), Vec::new()),
        };

        let release = &verdict.revision.record.name;
        let address = Address {
            cluster,
            namespace: &namespace,
            release,
            is_among_several_clusters: self.is_among_several_clusters,
            setup: self.setup,
        };
        let leaves_earlier_loss = situation.open().any(|loss| !verdict.resolved.contains(&loss.id));
        let earlier_plan = situation.plan(&address, &[]).filter(|_| leaves_earlier_loss);
        let earlier_losses = describe_earlier_losses(&situation, &verdict.resolved, earlier_plan);
        let is_pruned = situation.timeline.first().is_some_and(|first| first.number != 1);
        // Only the daemon judges blind, and its findings outlast Helm's pruning.
        if self.must_repair && earlier_losses.is_empty() && is_pruned && !self.is_blind {
            return Err(LogbookError::Invalid(format!(
                "Helm has pruned revisions of {release}, and those that are left show no loss to \
                 repair: leave out --repairs, and ask `helm-logbook findings` after the upgrade"
            )));
        }
        let driver = situation.timeline.last().map_or(Driver::Secret, |latest| latest.driver);
        situation.follow(&verdict, driver);
        let plan = situation.plan(&address, &[]);

        let mut findings: Vec<_> = verdict
            .findings
            .into_iter()
            .map(|finding| row(finding, &verdict.revision, cluster, &namespace))
            .collect();
        if let Some((finding, plan)) =
            findings.iter_mut().find(|finding| finding.is_paging()).zip(plan)
        {
            finding.steps = vec![
                format!(
                    "If it is applied as it is, this leads back to revision {}:",
                    plan.target.number
                ),
                plan.advice,
            ];
            (finding.target, finding.target_id) = (Some(plan.target.number), Some(plan.target.id));
        }

        let open = findings.iter().filter(|finding| finding.state == State::Open);
        let pages = match findings.iter().any(Finding::is_paging) {
            true => "page",
            false if not_compared.is_empty() => "not page",
            false => "not page for the values that could be compared",
        };
        let mut notes = vec![format!(
            "Revision {} of {release} in namespace {namespace} of cluster {cluster} would open {}, and {pages}.",
            verdict.revision.record.revision,
            count(open.count(), "finding"),
        )];
        notes.extend(earlier_losses);
        if !not_compared.is_empty() {
            let (values, paths) =
                (count(not_compared.len(), "masked value"), enumerate(&not_compared, 5));
            let limit = match self.changed {
                Some(_) => "whether an old value comes back",
                None => "what changes",
            };
            notes.push(format!(
                "For {values} ({paths}), only a check without --server can tell {limit}."
            ));
        }
        let release = release.clone();
        Ok(Forecast { namespace, release, findings, notes, leaves_earlier_loss, not_compared })
    }
}

/// What an upgrade would do about the critical losses that are open before it.
fn describe_earlier_losses(
    situation: &Situation,
    resolved: &[String],
    plan: Option<Plan>,
) -> Vec<String> {
    let notes = situation.open().map(|loss| {
        let verb = if resolved.contains(&loss.id) { "repair" } else { "not repair" };
        format!(
            "It would {verb} the loss of revision {}.",
            situation.timeline[loss.position].number
        )
    });
    let way_back =
        plan.map(|it| format!("To go back to revision {}: {}", it.target.number, it.advice));
    notes.chain(way_back).collect()
}

/// The finding as `findings` would show it.
fn row(finding: audit::Finding, of: &Revision, cluster: &str, namespace: &str) -> Finding {
    let audit::Finding { id, kind, severity, baseline, acknowledgement, detail } = finding;
    let (baseline, baseline_id) = baseline.unzip();
    Finding {
        id,
        release_pk: 0,
        cluster: cluster.into(),
        namespace: namespace.into(),
        release: of.record.name.clone(),
        installation: of.entry.installation,
        revision: of.record.revision,
        revision_id: of.entry.id.clone(),
        baseline,
        baseline_id,
        kind,
        severity,
        first_severity: severity,
        state: if acknowledgement.is_some() { State::Acknowledged } else { State::Open },
        deployed_at: of.record.last_deployed,
        detected_at: Timestamp::now(),
        resolved_at: None,
        resolved_revision: None,
        acknowledgement,
        is_delivered: true,
        actor: None,
        outstanding: detail.counted().map(|key| key.path.clone()).collect(),
        detail,
        effects_by_field: None,
        steps: Vec::new(),
        route: None,
        outcome: None,
        target: None,
        target_id: None,
        also_open: Vec::new(),
    }
}

//! Giving findings the plan for their release, from what is on record now.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use futures::{StreamExt, TryStreamExt, stream};

use super::{Finding, Logbook, Namespace, Result, State};
use crate::audit::{ControllerKind, Kind, Origin, Severity, Verdict, names_version};
use crate::recovery::{
    Address, ClientSetup, Edit, LogbookLocation, Loss, PastRevision, Plan, Situation,
    deleted_claims,
};
use crate::release::Driver;
use crate::store::{Ancestor, FindingFilter, Leaves, ReleaseFilter, StoredRelease};
use crate::values::{Path, is_empty_map, same_or_absent};

/// Other questions need the database's connections too.
const PLANNED_AT_ONCE: usize = 3;
/// How many releases have their histories read in one go.
const LOADED_AT_ONCE: usize = 50;
/// A plan holds several copies of each lost key, so larger losses take turns.
const MANY_KEYS: usize = 5000;

/// A cluster, a namespace and a release.
type Names = [String; 3];

/// What is on record of one release.
struct Records {
    release: StoredRelease,
    revisions: Vec<Ancestor>,
    critical: Vec<Finding>,
    positions: HashMap<String, usize>,
}

impl Finding {
    fn names(&self) -> Names {
        [&self.cluster, &self.namespace, &self.release].map(String::clone)
    }

    /// An acknowledgement without an end says that a loss was meant, as the label does. One for a
    /// time only silences it.
    fn is_accident(&self) -> bool {
        self.severity == Severity::Critical
            && self.acknowledgement.as_ref().is_none_or(|given| given.until.is_some())
    }

    /// Whether it is still to be undone by a recovery of the finding that is `named`, or else of
    /// the release's accidents.
    pub fn is_undone_by(&self, named: Option<&str>) -> bool {
        self.state != State::Resolved && named.map_or(self.is_accident(), |id| self.id == id)
    }

    pub fn is_paging(&self) -> bool {
        (self.severity, self.state) == (Severity::Critical, State::Open)
    }

    /// Whether its advice is a way back. A chart's lesser effects are better met with a value.
    pub fn has_plan(&self) -> bool {
        self.kind == Kind::ValuesLost || self.severity == Severity::Critical
    }
}

impl Logbook {
    /// While a critical loss is open, every unresolved loss of the release has the same plan.
    pub(super) async fn advise(&self, findings: &mut [Finding]) -> Result<()> {
        let is_among_several_clusters = self.has_several_clusters().await?;
        let address = |names| self.address(names, is_among_several_clusters);
        let is_large = findings.iter().any(|finding| finding.detail.keys.len() > MANY_KEYS);
        let mut findings: Vec<_> = findings.iter_mut().filter(|it| it.has_plan()).collect();
        let names: Vec<_> = findings.iter().map(|finding| finding.names()).collect();
        let resolved = findings.iter().zip(&names).filter(|(it, _)| it.state == State::Resolved);
        let with_resolved = BTreeSet::from_iter(resolved.map(|(_, names)| names));
        let paging = self.paging_among(with_resolved.into_iter()).await?;

        let mut unresolved = BTreeMap::<_, Vec<_>>::new();
        for (finding, names) in findings.iter_mut().zip(&names) {
            let baseline = finding.baseline_id.as_deref().unwrap_or_default();
            finding.detail.advice = address(names).diff(baseline, &finding.revision_id);
            if finding.state == State::Resolved {
                finding.also_open = paging.get(names).cloned().unwrap_or_default();
                // A rollback ends the finding, and leaves the claim terminating.
                finding.steps.extend(deleted_claims(&finding.detail.deleted_claims));
            } else {
                unresolved.entry(names).or_default().push(&mut **finding);
            }
        }

        let mut unresolved = Vec::from_iter(unresolved);
        for some in unresolved.chunks_mut(if is_large { 1 } else { LOADED_AT_ONCE }) {
            let ids = some.iter().map(|(_, findings)| findings[0].id.clone()).collect();
            let records = self.records(self.reader.releases_with_findings(ids).await?).await?;
            let advising = some.iter_mut().filter_map(|(names, findings)| {
                Some(self.advise_release(records.get(*names)?, address(names), findings))
            });
            let advising = stream::iter(Vec::from_iter(advising));
            advising.buffer_unordered(PLANNED_AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    fn address<'a>(&'a self, names: &'a Names, is_among_several_clusters: bool) -> Address<'a> {
        let ([cluster, namespace, release], setup) = (names, &self.setup);
        Address { cluster, namespace, release, is_among_several_clusters, setup }
    }

    /// The ids of the findings that page, for at least these releases.
    async fn paging_among(
        &self,
        releases: impl Iterator<Item = &Names>,
    ) -> Result<HashMap<Names, Vec<String>>> {
        let releases = match releases.take(2).collect::<Vec<_>>()[..] {
            [] => return Ok(HashMap::new()),
            [[cluster, namespace, release]] => ReleaseFilter {
                cluster: Some(cluster),
                namespace: Some(namespace),
                release: Some(release),
            },
            _ => ReleaseFilter::default(),
        };
        let critical = FindingFilter { releases, ..FindingFilter::open_critical() };
        let mut paging = HashMap::<_, Vec<_>>::new();
        for finding in self.findings(critical).await?.into_iter().filter(Finding::is_paging) {
            paging.entry(finding.names()).or_default().push(finding.id);
        }
        Ok(paging)
    }

    async fn advise_release(
        &self,
        records: &Records,
        address: Address<'_>,
        unresolved: &mut [&mut Finding],
    ) -> Result<()> {
        let setup = self.vantage_on(&address).await;
        let address = Address { setup: &setup, ..address };
        let shared = self.plan(records, &address, None).await?;
        for finding in unresolved {
            if let Some(plan) = &shared {
                finding.follow(plan);
            } else if let Some(plan) = self.plan(records, &address, Some(finding)).await? {
                finding.follow(&plan);
            }
        }
        Ok(())
    }

    /// With the caller's rights in that namespace, so that no command is offered in vain.
    async fn vantage_on(&self, Address { cluster, namespace, .. }: &Address<'_>) -> ClientSetup {
        let mut setup = ClientSetup::clone(&self.setup);
        if let (LogbookLocation::Daemon { may_reveal, .. }, Some(ask)) =
            (&mut setup.logbook, &self.may_reveal)
        {
            *may_reveal =
                ask(Namespace { cluster: cluster.to_string(), namespace: namespace.to_string() })
                    .await;
        }
        setup
    }

    /// The plan for a release once a revision that is not on record has had this `verdict`.
    pub async fn plan_after(
        &self,
        names: [&str; 3],
        verdict: &Verdict,
        driver: Driver,
    ) -> Result<Option<Plan>> {
        let [cluster, namespace, release] = names.map(Some);
        let mut found = self.reader.releases(ReleaseFilter { cluster, namespace, release }).await?;
        let Some(release) = found.pop() else { return Ok(None) };
        let mut situation = self.situation(&release).await?;
        situation.follow(verdict, driver);
        let names = names.map(String::from);
        Ok(situation.plan(&self.address(&names, self.has_several_clusters().await?), &[]))
    }

    pub(super) async fn situation(&self, release: &StoredRelease) -> Result<Situation> {
        let records = self.records(vec![release.clone()]).await?.into_values().next();
        Ok(records.map(|records| records.situation(None)).unwrap_or_default())
    }

    async fn records(&self, releases: Vec<StoredRelease>) -> Result<HashMap<Names, Records>> {
        let (among, severity) = (Some(&releases[..]), Some(Severity::Critical));
        let mut critical = HashMap::<_, Vec<_>>::new();
        for finding in
            self.findings(FindingFilter { among, severity, ..Default::default() }).await?
        {
            critical.entry(finding.names()).or_default().push(finding);
        }
        let ancestries = self.reader.ancestries(&releases).await?;
        let records = |(release, revisions): (StoredRelease, Vec<Ancestor>)| {
            let names = [&release.cluster, &release.namespace, &release.release].map(String::clone);
            let critical = critical.remove(&names).unwrap_or_default();
            let positions = revisions.iter().map(|it| it.id.clone()).zip(0..).collect();
            (names, Records { release, revisions, critical, positions })
        };
        Ok(releases.into_iter().zip(ancestries).map(records).collect())
    }

    async fn plan(
        &self,
        records: &Records,
        address: &Address<'_>,
        wanted: Option<&Finding>,
    ) -> Result<Option<Plan>> {
        let situation = records.situation(wanted);
        let Some((target, running)) = situation.target().zip(situation.running()) else {
            return Ok(None);
        };
        let positions = [target, running].map(|index| records.revisions[index].position);
        let [then, now] = self.reader.differing_leaves(&records.release, positions).await?;
        Ok(situation.plan(address, &edits(&then, &now, &situation)))
    }
}

impl Records {
    /// With `wanted`, which does not page, as one more loss to undo.
    fn situation(&self, wanted: Option<&Finding>) -> Situation {
        let accidents = self.critical.iter().filter(|finding| finding.is_accident());
        let critical = accidents.filter_map(|finding| self.loss(finding, true));
        let losses = critical.chain(wanted.and_then(|finding| self.loss(finding, false))).collect();
        Situation { timeline: self.revisions.iter().map(entry).collect(), losses }
    }

    fn loss(&self, finding: &Finding, is_critical: bool) -> Option<Loss> {
        let position = *self.positions.get(&finding.revision_id)?;
        let ends_it = |revision: &Ancestor| {
            revision.installation != finding.installation
                || Some(revision.number) == finding.resolved_revision
        };
        let later = &self.revisions[position + 1..];
        let ended_at = finding
            .resolved_at
            .map(|_| position + 1 + later.iter().position(ends_it).unwrap_or(later.len()));
        Some(Loss {
            id: finding.id.clone(),
            kind: finding.kind,
            position,
            ended_at,
            is_critical,
            detail: finding.detail.clone(),
        })
    }
}

fn entry(revision: &Ancestor) -> PastRevision {
    PastRevision {
        id: revision.id.clone(),
        number: revision.number,
        installation: revision.installation,
        was_deployed: revision.was_deployed,
        in_cluster: revision.in_cluster,
        controller: revision.client.as_deref().and_then(ControllerKind::of_client),
        driver: revision.driver,
        chart_version: revision.chart_version.clone(),
        app_version: revision.app_version.clone(),
    }
}

/// What the user has changed since the target, other than by the open losses. Versions come first.
fn edits(then: &Leaves, now: &Leaves, situation: &Situation) -> Vec<Edit> {
    let keys = situation.open().flat_map(|loss| loss.detail.counted());
    let mut lost = HashMap::new();
    let mut strays = HashSet::new();
    for key in keys {
        lost.insert(&key.path, &key.after);
        strays.extend(&key.slipped_to);
    }
    let chosen = then.iter().chain(now).filter(|(_, (_, leaf))| leaf.origin != Origin::Default);
    let paths: BTreeSet<&Path> =
        chosen.map(|(path, _)| path).filter(|path| !strays.contains(path)).collect();
    let edit = |path: &Path| {
        let [then, now] =
            [then, now].map(|leaves| leaves.get(path).and_then(|(_, leaf)| leaf.computed.as_ref()));
        let [then, now] = [then, now].map(|value| value.filter(|value| !is_empty_map(value)));
        let is_as_lost = lost.get(path).is_some_and(|after| {
            same_or_absent(Some(*after).filter(|after| !is_empty_map(after)), now)
        });
        let [then, now] = [then, now].map(|value| value.cloned().unwrap_or_default());
        (!is_as_lost && !same_or_absent(Some(&then), Some(&now))).then(|| Edit {
            path: path.clone(),
            then,
            now,
        })
    };
    let mut edits: Vec<_> = paths.into_iter().filter_map(edit).collect();
    edits.sort_by_key(|edit| !names_version(&edit.path));
    edits
}

impl Finding {
    fn follow(&mut self, plan: &Plan) {
        self.detail.advice = plan.advice.clone();
        self.steps = plan.steps.clone();
        self.route = Some(plan.route);
        self.outcome = Some(plan.outcome.clone());
        self.target = Some(plan.target.number);
        self.target_id = Some(plan.target.id.clone());
    }
}

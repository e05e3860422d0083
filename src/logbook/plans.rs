//! Giving findings the plan for their release, from what is on record now.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::{Finding, Logbook, Namespace, Release, Result, State};
use crate::audit::{ControllerKind, Kind, Origin, Severity, Verdict, names_version};
use crate::recovery::{
    Address, ClientSetup, Edit, LogbookLocation, Loss, PastRevision, Plan, Situation,
    deleted_claims,
};
use crate::release::Driver;
use crate::store::{Ancestor, FindingFilter, Leaves};
use crate::values::{Path, is_empty_map, same_or_absent};

const PLANNED_AT_ONCE: usize = 100;
/// A plan holds several copies of each lost key, so larger losses take turns.
const MANY_KEYS: usize = 5000;

impl Finding {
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

    pub(super) fn names(&self) -> [&str; 3] {
        [&self.cluster, &self.namespace, &self.release]
    }

    fn follow(&mut self, plan: &Plan) {
        (self.detail.advice, self.steps) = (plan.advice.clone(), plan.steps.clone());
        (self.route, self.outcome) = (Some(plan.route), Some(plan.outcome.clone()));
        (self.target, self.target_id) = (Some(plan.target.number), Some(plan.target.id.clone()));
    }

    pub fn is_paging(&self) -> bool {
        (self.severity, self.state) == (Severity::Critical, State::Open)
    }

    /// Whether its advice is a way back. A chart's lesser effects are better met with a value.
    pub fn has_plan(&self) -> bool {
        self.kind == Kind::ValuesLost || self.severity == Severity::Critical
    }

    /// Once a loss is over, its advice only shows what happened.
    pub fn advice_heading(&self) -> &'static str {
        if self.state == State::Resolved && self.has_plan() { "See" } else { "Fix" }
    }
}

impl Logbook {
    /// Gives each finding the advice that works now.
    pub(super) async fn advise(&self, findings: &mut [Finding]) -> Result<()> {
        let is_among_several_clusters = self.has_several_clusters().await?;
        let is_large = findings.iter().any(|finding| finding.detail.keys.len() > MANY_KEYS);
        let resolved = findings.iter().filter(|finding| finding.state == State::Resolved);
        let paging = self.paging_among(&resolved.map(|it| it.release_pk).collect_vec()).await?;

        let mut unresolved = Vec::new();
        for finding in findings.iter_mut().filter(|finding| finding.has_plan()) {
            let baseline = finding.baseline_id.as_deref().unwrap_or_default();
            let address = address(finding.names(), &self.setup, is_among_several_clusters);
            finding.detail.advice = address.diff(baseline, &finding.revision_id);
            if finding.state == State::Resolved {
                finding.also_open = paging.get(&finding.release_pk).cloned().unwrap_or_default();
                // A rollback ends the finding, and leaves the claim terminating.
                finding.steps.extend(deleted_claims(&finding.detail.deleted_claims));
            } else {
                unresolved.push(finding);
            }
        }
        unresolved.sort_by_key(|finding| finding.release_pk);
        for some in unresolved.chunks_mut(if is_large { 1 } else { PLANNED_AT_ONCE }) {
            self.plan_for(some, is_among_several_clusters).await?;
        }
        Ok(())
    }

    /// The ids of the findings that page, by the keys of their releases.
    async fn paging_among(&self, releases: &[i64]) -> Result<HashMap<i64, Vec<String>>> {
        let (state, severity) = (Some(State::Open), Some(Severity::Critical));
        let filter = FindingFilter { among: Some(releases), state, severity, ..Default::default() };
        let paging = self.reader.finding_refs(filter, usize::MAX).await?;
        Ok(paging.into_iter().map(|it| (it.release_pk, it.id)).into_group_map())
    }

    /// `findings` are unresolved, and those of a release are together.
    async fn plan_for(&self, findings: &mut [&mut Finding], is_among_several: bool) -> Result<()> {
        let releases = findings.iter().map(|finding| finding.release_pk).dedup().collect_vec();
        let mut records = self.records(&releases).await?;
        // While a critical loss is open, every unresolved loss of the release has the plan for that.
        let share_a_plan = |a: &&mut Finding, b: &&mut Finding| {
            a.release_pk == b.release_pk && records[&a.release_pk].has_accident_to_undo
        };
        let groups = findings.chunk_by_mut(share_a_plan).collect_vec();
        let (mut planned, mut pairs) = (Vec::new(), Vec::new());
        for group in groups {
            let Some(records) = records.get_mut(&group[0].release_pk) else { continue };
            let situation = records.situation_of(group[0]);
            if let Some((target, running)) = situation.target().zip(situation.running()) {
                pairs.push([
                    group[0].release_pk,
                    records.positions[target],
                    records.positions[running],
                ]);
                planned.push(group);
            }
        }
        let leaves = self.reader.differing_leaves(&pairs).await?;
        for (group, [then, now]) in planned.into_iter().zip(leaves) {
            let Some(records) = records.get_mut(&group[0].release_pk) else { continue };
            let setup = self.setup_in(group[0].names()).await;
            let address = address(group[0].names(), &setup, is_among_several);
            let situation = records.situation_of(group[0]);
            if let Some(plan) = situation.plan(&address, &edits(&then, &now, situation)) {
                group.iter_mut().for_each(|finding| finding.follow(&plan));
            }
        }
        Ok(())
    }

    /// With the caller's rights in that namespace, so that no command is offered in vain.
    async fn setup_in(&self, [cluster, namespace, _]: [&str; 3]) -> ClientSetup {
        let mut setup = ClientSetup::clone(&self.setup);
        if let (LogbookLocation::Daemon { may_reveal, .. }, Some(ask)) =
            (&mut setup.logbook, &self.may_reveal)
        {
            *may_reveal =
                ask(Namespace { cluster: cluster.into(), namespace: namespace.into() }).await;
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
        let Some(release) = self.reader.releases(names.into()).await?.pop() else {
            return Ok(None);
        };
        let mut situation = self.situation(&release).await?;
        situation.follow(verdict, driver);
        Ok(situation.plan(&address(names, &self.setup, self.has_several_clusters().await?), &[]))
    }

    pub(super) async fn situation(&self, release: &Release) -> Result<Situation> {
        let records = self.records(&[release.pk]).await?.remove(&release.pk);
        Ok(records.map(|records| records.situation).unwrap_or_default())
    }

    /// One for each of `releases`, by its key.
    async fn records(&self, releases: &[i64]) -> Result<BTreeMap<i64, Records>> {
        let (losses, ancestries) =
            futures::try_join!(self.reader.losses(releases), self.reader.ancestries(releases))?;
        let accidents = losses.into_iter().filter(Finding::is_accident);
        let mut accidents = accidents.into_group_map_by(|finding| finding.release_pk);
        let records = |(release, revisions): (&i64, _)| {
            (*release, Records::new(revisions, accidents.remove(release).unwrap_or_default()))
        };
        Ok(releases.iter().zip(ancestries).map(records).collect())
    }
}

fn address<'a>(
    [cluster, namespace, release]: [&'a str; 3],
    setup: &'a ClientSetup,
    is_among_several_clusters: bool,
) -> Address<'a> {
    Address { cluster, namespace, release, is_among_several_clusters, setup }
}

/// What is on record of one release.
struct Records {
    situation: Situation,
    /// The stored position of each revision in the situation's timeline.
    positions: Vec<i64>,
    has_accident_to_undo: bool,
}

impl Records {
    fn new(revisions: Vec<Ancestor>, accidents: Vec<Finding>) -> Self {
        let positions = revisions.iter().map(|revision| revision.position).collect();
        let timeline = revisions.into_iter().map(past_revision).collect_vec();
        let losses = accidents.into_iter().filter_map(|it| loss(&timeline, it, true)).collect();
        let situation = Situation { timeline, losses };
        Self { has_accident_to_undo: situation.target().is_some(), situation, positions }
    }

    /// With `finding` as the loss to undo, unless an accident comes first.
    fn situation_of(&mut self, finding: &Finding) -> &Situation {
        if !self.has_accident_to_undo {
            let Situation { timeline, losses } = &mut self.situation;
            losses.retain(|loss| loss.is_critical);
            losses.extend(loss(timeline, finding.clone(), false));
        }
        &self.situation
    }
}

fn loss(timeline: &[PastRevision], finding: Finding, is_critical: bool) -> Option<Loss> {
    let position = timeline.iter().rposition(|revision| revision.id == finding.revision_id)?;
    let ends_it = |revision: &PastRevision| {
        revision.installation != finding.installation
            || Some(revision.number) == finding.resolved_revision
    };
    let later = &timeline[position + 1..];
    let end = || position + 1 + later.iter().position(ends_it).unwrap_or(later.len());
    let ended_at = finding.resolved_at.map(|_| end());
    let Finding { id, kind, detail, .. } = finding;
    Some(Loss { id, kind, position, ended_at, is_critical, detail })
}

fn past_revision(revision: Ancestor) -> PastRevision {
    PastRevision {
        id: revision.id,
        number: revision.number,
        installation: revision.installation,
        was_deployed: revision.was_deployed,
        in_cluster: revision.in_cluster,
        controller: revision.client.as_deref().and_then(ControllerKind::of_client),
        driver: revision.driver,
        chart_version: revision.chart_version,
        app_version: revision.app_version,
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

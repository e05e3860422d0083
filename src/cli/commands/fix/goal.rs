//! Which revision a release is to get back to, from the findings and from what Helm has.

use anyhow::{Context, bail, ensure};

use super::source::Source;
use super::{Args, Release};
use crate::audit::Severity;
use crate::cli::{Options, output};
use crate::logbook::{Finding, Revision, RevisionRef, State};
use crate::recovery::Route;
use crate::release::Status;
use crate::store::revision_id;

pub struct Goal<'a> {
    /// An up-to-date logbook. If the real one is behind or out of reach, a temporary one.
    pub judge: Source<'a>,
    /// The real logbook, if `judge` is a temporary one.
    pub lasting: Option<Source<'a>>,
    /// The release's findings that can be undone, oldest first.
    pub losses: Vec<Finding>,
    /// `None` if there is nothing to undo.
    pub target: Option<Target>,
}

#[derive(Clone)]
pub struct Target {
    pub number: u32,
    /// Its id in the real logbook, if Helm has pruned it.
    pub pruned: Option<RevisionRef>,
    pub route: Route,
    /// What else going back to it undoes, if a finding says.
    pub outcome: Option<String>,
}

impl Target {
    /// The description that Helm records for an upgrade with its values.
    pub fn description(&self) -> String {
        format!("Recovered the values of revision {}", self.number)
    }
}

/// What a logbook has on the release.
struct OnRecord {
    history: Vec<Revision>,
    losses: Vec<Finding>,
}

impl OnRecord {
    async fn of(source: &Source<'_>) -> anyhow::Result<Self> {
        let (history, mut losses) = (source.history().await?, source.findings().await?);
        losses.retain(Finding::has_plan);
        losses.sort_by_key(|finding| (finding.installation, finding.revision));
        Ok(Self { history, losses })
    }

    /// The latest loss that is to be undone.
    fn loss(&self, named: Option<&str>) -> Option<&Finding> {
        self.losses.iter().rfind(|finding| finding.is_undone_by(named))
    }

    fn target(&self, loss: &Finding, release: &Release) -> anyhow::Result<Target> {
        let revision = self.history.iter().find(|it| Some(&it.id) == loss.target_id.as_ref());
        let revision = revision.with_context(|| {
            format!("no revision from before the loss of finding {} is on record", loss.id)
        })?;
        Ok(Target {
            number: revision.revision,
            pruned: (!release.has(revision)).then(|| RevisionRef::Id(revision.id.clone())),
            route: loss.route.unwrap_or(Route::Rollback),
            outcome: loss.outcome.clone(),
        })
    }
}

impl Args {
    pub(super) async fn goal<'a>(
        &'a self,
        options: &'a Options,
        release: &'a Release,
    ) -> anyhow::Result<Goal<'a>> {
        let Release { access, cluster, namespace, .. } = release;
        let named = self.finding.as_deref();
        let found = Source::find(options, (access, cluster), namespace, &self.release).await?;
        let (mut lasting, mut advised) = (None, None);
        if let Some(source) = found {
            match OnRecord::of(&source).await {
                Ok(known) => {
                    self.ensure_same_release(&known, release)?;
                    let target =
                        known.loss(named).map(|it| known.target(it, release)).transpose()?;
                    if release.is_as_in(&known.history) {
                        self.ensure_as_asked(&known)?;
                        let losses = known.losses;
                        return Ok(Goal { judge: source, lasting: None, losses, target });
                    }
                    // The logbook is behind Helm, but still has the acknowledgements and the pruned
                    // revisions.
                    let latest = known.history.iter().rfind(|it| it.status == Status::Deployed);
                    let floor = latest.filter(|it| release.has(it)).map(|it| it.revision);
                    advised = Some((target, floor));
                    lasting = Some(source);
                }
                // Only the logbook or the target can tell that this is the cluster that was named.
                Err(error) if options.cluster.is_none() || self.to.is_some() => {
                    output::remark(&format!("Going by Helm's own history, since {error:#}."))
                }
                Err(error) => return Err(error),
            }
        }

        let judge = Source::temporary(options, cluster, namespace, &self.release).await?;
        let mut known = OnRecord::of(&judge).await?;
        let target = match advised {
            Some((Some(target), _)) => unless_repaired(target, &known, release),
            Some((None, Some(floor))) => {
                known.losses.retain(|loss| loss.revision > floor);
                self.judged_alone(&known, release, floor)?
            }
            _ => match self.pinned(release)? {
                Some(target) => unless_repaired(target, &known, release),
                None => self.judged_alone(&known, release, 0)?,
            },
        };
        // Losses from before the target count as intended, so that their values are not recovered
        // too.
        if let Some(target) = target.as_ref().filter(|it| it.route == Route::Rollback) {
            let is_before = |loss: &mut Finding| loss.revision <= target.number;
            for loss in known.losses.extract_if(.., is_before).collect::<Vec<_>>() {
                judge.accept(&loss).await?;
            }
        }
        Ok(Goal { judge, lasting, losses: known.losses, target })
    }

    fn ensure_same_release(&self, known: &OnRecord, release: &Release) -> anyhow::Result<()> {
        ensure!(
            known.history.iter().any(|revision| release.has(revision)),
            "none of the revisions of {} in cluster {} is in the logbook, so this is another \
             cluster or a later installation: name the finding's cluster with --context",
            self.release,
            release.access.context_name().unwrap_or(release.cluster.name.clone()),
        );
        Ok(())
    }

    fn ensure_as_asked(&self, known: &OnRecord) -> anyhow::Result<()> {
        if let Some(id) = &self.finding {
            let is_known = known.losses.iter().any(|loss| loss.id == *id);
            ensure!(is_known, "{} has no values-lost or critical finding {id}", self.release);
        }
        let Some((to, loss)) = self.to.as_ref().zip(known.loss(self.finding.as_deref())) else {
            return Ok(());
        };
        let is_target = match to {
            RevisionRef::Number(number) => loss.target == Some(*number),
            RevisionRef::Id(id) => loss.target_id.as_ref() == Some(id),
        };
        ensure!(
            is_target,
            "finding {} now leads back to revision {}, and not to {to}: leave out --to",
            loss.id,
            loss.target.unwrap_or_default()
        );
        Ok(())
    }

    /// The revision that `--to` names.
    fn pinned(&self, release: &Release) -> anyhow::Result<Option<Target>> {
        let Some(to) = &self.to else { return Ok(None) };
        let Release { cluster, namespace, records, .. } = release;
        let record = records.iter().find(|record| match to {
            RevisionRef::Number(number) => record.revision == *number,
            RevisionRef::Id(id) => revision_id(&cluster.name, namespace, record) == *id,
        });
        let Some(record) = record else {
            bail!(
                "Helm has no revision {to} of {} here. If this is not the finding's cluster, name \
                 that with --context. If Helm has pruned the revision, name the logbook with \
                 --server, --runs-in or --db",
                self.release
            )
        };
        let (number, route) = (record.revision, Route::Rollback);
        Ok(Some(Target { number, pruned: None, route, outcome: None }))
    }

    /// The target by Helm's history alone, which has no acknowledgements. The logbook knows of no
    /// open loss up to revision `floor`.
    fn judged_alone(
        &self,
        known: &OnRecord,
        release: &Release,
        floor: u32,
    ) -> anyhow::Result<Option<Target>> {
        let Some(loss) = known.loss(self.finding.as_deref()) else {
            let is_whole = floor > 0 || release.records[0].revision == 1;
            let shows_a_repair = known.losses.iter().any(|it| it.severity == Severity::Critical);
            ensure!(
                self.finding.is_none() && (is_whole || shows_a_repair),
                "the revisions of {} that Helm still has show no such loss: name the logbook with \
                 --server, --runs-in or --db",
                self.release
            );
            return Ok(None);
        };
        let target = known.target(loss, release)?;
        if target.number < floor {
            return Ok(Some(Target { number: floor, outcome: None, ..target }));
        }
        // A repaired loss in between may have been intended, and then the target would be too
        // early.
        let passed = known.losses.iter().find(|it| {
            (it.severity, it.state) == (Severity::Critical, State::Resolved)
                && it.acknowledgement.is_none()
                && it.revision > target.number
                && it.revision < loss.revision
        });
        if let Some(Finding { revision, .. }) = passed {
            bail!(
                "only the logbook knows whether revision {revision} was meant: name it with \
                 --server, --runs-in or --db, or name the revision to go back to with --to"
            );
        }
        Ok(Some(target))
    }
}

/// Keeps a target that a finding gave earlier, unless Helm's history shows that the losses since
/// have been repaired.
fn unless_repaired(target: Target, known: &OnRecord, release: &Release) -> Option<Target> {
    let is_since =
        |loss: &&Finding| target.route != Route::Rollback || loss.revision > target.number;
    let since = known.losses.iter().filter(is_since).filter(|it| it.severity == Severity::Critical);
    let since: Vec<_> = since.collect();
    let is_over = !since.is_empty() && since.iter().all(|loss| loss.state != State::Open);
    let was_reached = release.records.iter().any(|record| {
        [format!("Rollback to {}", target.number), target.description()]
            .contains(&record.description)
            && !record.status.is_pending()
            && since.iter().all(|loss| loss.revision <= record.revision)
    });
    let same = since.iter().rfind(|loss| loss.target == Some(target.number));
    let outcome = target.outcome.clone().or_else(|| same?.outcome.clone());
    (!is_over && !was_reached).then_some(Target { outcome, ..target })
}

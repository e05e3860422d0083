//! A values file that undoes an accident, and keeps what the upgrade was for and whatever has been
//! supplied since.

mod file;
mod lists;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::file::{File, Sides};
use super::{
    Finding, Layer, Logbook, LogbookError, Masking, Question, Release, Result, Revision,
    RevisionRef, Selector,
};
use crate::audit::{Kind, NotRead, Origin, Outcome};
use crate::large_numbers;
use crate::mask::holds_mask;
use crate::release::{Record, Status};
use crate::store::{FindingFilter, Which};
use crate::text::enumerate;
use crate::values::{Path, Tree, Value, insert, leaves, remove};
use crate::words::words;

/// Undoes the release's open critical losses, or the one finding that is named. It refuses rather
/// than hold a mask.
#[derive(Default, Serialize, Deserialize, ToSchema, clap::Args)]
pub struct RecoverValues {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The release; it needs a namespace only if several have one of that name
    pub release: String,
    /// Undo this values-lost finding, whatever its severity and state [default: the open critical
    /// ones]
    #[arg(long, value_name = "ID")]
    pub finding: Option<String>,
    #[serde(default)]
    #[arg(skip)]
    pub undo: Undo,
}

words! {
    #[derive(Default)]
    pub enum Undo {
        /// The whole accident.
        #[default]
        All = "all",
        /// Replaced and blanked values stay as they are now.
        LostOnly = "lost-only",
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Recovery {
    pub release: Release,
    /// The revision that it starts from: the latest or, if that failed, the one that runs.
    pub base: u32,
    /// The ids of the findings that it undoes.
    pub findings: Vec<String>,
    /// For `helm upgrade -f`: what that supplies or carries, and what was lost.
    #[schema(value_type = Object)]
    pub values: Tree,
    /// The paths that were put back.
    pub restored: Vec<Path>,
    /// Values that gave way to another one, which stays: it was set since, or was what the upgrade
    /// was for.
    pub replaced: Vec<Replaced>,
    /// The paths that the accident brought in, and that were taken out.
    pub removed: Vec<Path>,
    /// The keys that the present chart does not read. Those with a new path were moved there.
    pub not_read: Vec<NotRead>,
    /// Numbers of a million or more that may render as they did only if `--set` gives them too.
    pub needs_set: Vec<Path>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Replaced {
    pub path: Path,
    pub before: Value,
}

impl Question for RecoverValues {
    type Answer = Recovery;

    async fn answer(&self, logbook: &Logbook) -> Result<Recovery> {
        let recovery = self.recover(logbook, Masking::On).await?;
        let masked: Vec<_> =
            leaves(&recovery.values).into_iter().filter(|(_, value)| holds_mask(value)).collect();
        if masked.is_empty() {
            return Ok(recovery);
        }
        Err(LogbookError::Invalid(format!(
            "the values of {} are sensitive at {}, and Helm would deploy a mask as it is: \
             run `helm-logbook recover-values` with --reveal",
            recovery.release,
            enumerate(masked.iter().map(|(path, _)| path), 3),
        )))
    }
}

impl RecoverValues {
    pub(super) async fn recover(&self, logbook: &Logbook, masking: Masking) -> Result<Recovery> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let findings = self.findings(logbook, &release).await?;
        let reader = Reader { logbook, release: &release, masking };
        let latest = logbook.revision(&release, None).await?;
        // What made an upgrade fail would make this one fail too.
        let has_failed = latest.status == Status::Failed && self.undo == Undo::All;
        let running = logbook.reader.revision(&release, Which::BaselineOf(&latest)).await?;
        let running = running.filter(|it| has_failed && it.installation == latest.installation);
        let base = running.unwrap_or(latest);
        let mut file = File::new(reader.chosen(&base).await?);
        for (index, finding) in findings.iter().enumerate() {
            let Some(sides) = reader.sides(finding).await? else { continue };
            if self.undo == Undo::All && self.finding.is_none() && index == 0 {
                let running = logbook.reader.leaves(&release, &base).await?;
                file.clear_later_files(finding, &sides, &running);
            }
            file.undo(finding, &sides, self.undo);
            if self.undo == Undo::All {
                file.clear_away(finding, &sides);
            }
        }
        let mut recovery = file.finish(release.clone(), base.revision, &findings);
        if large_numbers::are_among(&recovery.values) {
            let sources = match reader.records(&base, &findings).await {
                // The archive has no key to open them with.
                Err(_) if masking == Masking::On => Vec::new(),
                records => records?,
            };
            recovery.needs_set = large_numbers::keep_rendering(&mut recovery.values, &sources);
        }
        Ok(recovery)
    }

    /// The latest first, so that they are undone in turn.
    async fn findings(&self, logbook: &Logbook, release: &Release) -> Result<Vec<Finding>> {
        let Some(id) = &self.finding else {
            let filter = FindingFilter { releases: release.filter(), ..FindingFilter::default() };
            let mut findings = logbook.reader.findings(filter).await?;
            findings.retain(|it| it.kind == Kind::ValuesLost && it.is_undone_by(None));
            findings
                .sort_by_key(|finding| std::cmp::Reverse((finding.installation, finding.revision)));
            return Ok(findings);
        };
        let finding = logbook.headline(id).await?;
        let Finding { id, kind, namespace, release: name, .. } = &finding;
        if (*kind, finding.release_pk) != (Kind::ValuesLost, release.pk) {
            return Err(LogbookError::Invalid(format!(
                "finding {id} is {kind} of {name} in {namespace}: name a values-lost finding of {release}"
            )));
        }
        Ok(vec![finding])
    }
}

struct Reader<'a> {
    logbook: &'a Logbook,
    release: &'a Release,
    masking: Masking,
}

impl Reader<'_> {
    async fn sides(&self, finding: &Finding) -> Result<Option<Sides>> {
        let Some(baseline) = &finding.baseline_id else { return Ok(None) };
        let (baseline, accident) =
            (self.revision(baseline).await?, self.revision(&finding.revision_id).await?);
        let mut before_losses = Vec::new();
        for loss in self.logbook.reader.findings_with_ids(&finding.detail.returns_to).await? {
            let Some(sound) = &loss.baseline_id else { continue };
            let mut chosen = self.chosen(&self.revision(sound).await?).await?;
            for key in loss.detail.keys.iter().filter(|key| key.outcome == Some(Outcome::Ignored)) {
                remove(&mut chosen, &key.path);
            }
            before_losses.push(chosen);
        }
        Ok(Some(Sides {
            before_losses,
            baseline: self.chosen(&baseline).await?,
            computed: self.values(&baseline, Layer::Computed).await?,
            accident: self.chosen(&accident).await?,
            changes_chart: baseline.chart_version != accident.chart_version,
        }))
    }

    /// Those that the values come from: of `base`, and of each finding's baseline.
    async fn records(&self, base: &Revision, findings: &[Finding]) -> Result<Vec<Record>> {
        let mut records = vec![self.logbook.record(base).await?];
        for id in findings.iter().filter_map(|finding| finding.baseline_id.as_ref()) {
            records.push(self.logbook.record(&self.revision(id).await?).await?);
        }
        Ok(records)
    }

    async fn revision(&self, id: &str) -> Result<Revision> {
        self.logbook.revision(self.release, Some(&RevisionRef::Id(id.into()))).await
    }

    async fn values(&self, revision: &Revision, layer: Layer) -> Result<Tree> {
        self.logbook.values(self.release, revision, layer, self.masking).await
    }

    /// What the user chose for a revision: what was supplied, and what `--reuse-values` carried,
    /// which a file must now say.
    async fn chosen(&self, revision: &Revision) -> Result<Tree> {
        let leaves = self.logbook.reader.leaves(self.release, revision).await?;
        let mut values = self.values(revision, Layer::Supplied).await?;
        let carried = leaves.iter().filter(|(_, (_, leaf))| leaf.origin == Origin::Carried);
        let carried: Vec<_> = carried.collect();
        if !carried.is_empty() {
            let computed = self.values(revision, Layer::Computed).await?;
            for (path, _) in carried {
                insert(&mut values, path, path.get(&computed).cloned().unwrap_or_default());
            }
        }
        Ok(values)
    }
}

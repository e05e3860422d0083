//! The questions whose answers hold sensitive values. Each needs the key and [`Verb::Reveal`], and
//! is recorded as an event before it is answered.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Comparison, Diff, EventKind, Export, Logbook, LogbookError, Masking, Question, RecoverValues,
    Recovery, Release, Result, Revision, RevisionRef, Right, Selector, Values,
};
use crate::policy::Verb;
use crate::store::Act;
use crate::values::{Path, Value};

/// [`Values`] without masks.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct RevealValues {
    #[serde(flatten)]
    pub values: Values,
    /// Only the value at this path, as for `--set`.
    pub path: Option<Path>,
}

impl Question for RevealValues {
    type Answer = Value;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        logbook.right_to_reveal(&self.values.of.selector, &self.values.of.release).await
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Value> {
        let (release, revision) = self.values.of.find(logbook).await?;
        let tree = self.values.layer.of(logbook.record(&revision).await?);
        let (what, value) = match &self.path {
            None => (format!("the {} values", self.values.layer), tree.into()),
            Some(path) => {
                let value = path.get(&tree).ok_or_else(|| LogbookError::NoPath {
                    path: path.to_string(),
                    release: release.to_string(),
                    revision: revision.revision,
                })?;
                (format!("the value of {path}"), value.clone())
            }
        };
        logbook.note_reveal(&release, &revision, &what).await?;
        Ok(value)
    }
}

/// A [`Diff`] of two revisions of one release, without masks.
pub struct RevealDiff(pub Diff);

impl Question for RevealDiff {
    type Answer = Comparison;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        logbook.right_to_reveal(&self.0.selector, &self.0.release).await
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Comparison> {
        let comparison = self.0.compare(logbook, Masking::Off).await?;
        if comparison.from_release.is_some() {
            return Err(LogbookError::Invalid(
                "only a diff within one release can be revealed".into(),
            ));
        }
        let from = comparison.from.as_ref().map(|from| format!("revision {}", from.revision));
        let what =
            format!("the diff ({}) from {}", self.0.layer, from.as_deref().unwrap_or("nothing"));
        logbook.note_reveal(&comparison.release, &comparison.to, &what).await?;
        Ok(comparison)
    }
}

/// [`RecoverValues`] with its sensitive values.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct RevealRecovery {
    #[serde(flatten)]
    pub recover: RecoverValues,
}

impl Question for RevealRecovery {
    type Answer = Recovery;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        logbook.right_to_reveal(&self.recover.selector, &self.recover.release).await
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Recovery> {
        let recovery = self.recover.recover(logbook, Masking::Off).await?;
        let base =
            logbook.revision(&recovery.release, Some(&RevisionRef::Number(recovery.base))).await?;
        logbook.note_reveal(&recovery.release, &base, "the recovered values").await?;
        Ok(recovery)
    }
}

/// A revision as the Secret or ConfigMap that Helm keeps it in.
#[derive(Serialize, Deserialize, ToSchema, clap::Args)]
pub struct ExportSecret {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The release; it needs a namespace only if several have one of that name
    pub release: String,
    /// A revision's number, or its id from `history`
    #[schema(value_type = String)]
    #[arg(long, value_name = "N")]
    pub revision: RevisionRef,
}

impl Question for ExportSecret {
    type Answer = Export;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        logbook.right_to_reveal(&self.selector, &self.release).await
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Export> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let revision = logbook.revision(&release, Some(&self.revision)).await?;
        let object = logbook.export(&release, &revision).await?;
        logbook.note_reveal(&release, &revision, "the whole record").await?;
        Ok(Export { release, revision, object })
    }
}

impl Logbook {
    async fn right_to_reveal(&self, selector: &Selector, release: &str) -> Result<Option<Right>> {
        Ok(Some((Verb::Reveal, self.release(selector, release).await?.place())))
    }

    /// Records that the caller is shown `what`, and fails if it cannot. It only warns somebody who
    /// has the database and its key, since they may be reading a backup that cannot be written.
    async fn note_reveal(&self, release: &Release, revision: &Revision, what: &str) -> Result<()> {
        let reveal = Act::new(EventKind::Reveal, self.user.as_deref());
        let act = Act { revision_id: Some(&revision.id), reason: Some(what), ..reveal };
        match self.note(release.filter(), act).await {
            Err(error) if self.user.is_none() || self.may_reveal.is_none() => {
                tracing::warn!("cannot note this reveal in the database: {error}");
                Ok(())
            }
            noted => noted,
        }
    }
}

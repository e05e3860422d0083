//! The questions whose answers hold sensitive values. Each needs the key and [`Verb::Reveal`], and
//! is in the trail before it is answered.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::recover::Sight;
use super::{
    Comparison, Diff, Export, Logbook, LogbookError, Namespace, Question, RecoverValues, Recovery,
    Result, RevisionRef, Right, Selector, Values,
};
use crate::policy::Verb;
use crate::store::{StoredRelease, StoredRevision};
use crate::values::{Path, Value};

/// [`Values`] without masks.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct RevealValues {
    #[serde(flatten)]
    pub values: Values,
    /// Only the value at this path, as for `--set`.
    #[schema(value_type = Option<String>)]
    pub path: Option<Path>,
}

impl Question for RevealValues {
    type Answer = Value;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        logbook.right_to_reveal(&self.values.selector, &self.values.release).await
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Value> {
        let (release, revision) = self.values.locate(logbook).await?;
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
        logbook.before_revealing(&release, &revision, &what).await?;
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
        let comparison = self.0.compare(logbook, Sight::Revealed).await?;
        if comparison.from_release.is_some() {
            return Err(LogbookError::Invalid(
                "only a diff within one release can be revealed".into(),
            ));
        }
        let release = logbook.release(&self.0.selector, &self.0.release).await?;
        let to = RevisionRef::Id(comparison.to.id.clone());
        let to = logbook.revision(&release, Some(&to)).await?;
        let from = comparison.from.as_ref().map(|from| format!("revision {}", from.revision));
        let what =
            format!("the diff ({}) from {}", self.0.layer, from.as_deref().unwrap_or("nothing"));
        logbook.before_revealing(&release, &to, &what).await?;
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
        let recovery = self.recover.recover(logbook, Sight::Revealed).await?;
        let release = logbook.release(&self.recover.selector, &self.recover.release).await?;
        let base = logbook.revision(&release, Some(&RevisionRef::Number(recovery.base))).await?;
        logbook.before_revealing(&release, &base, "the recovered values").await?;
        Ok(recovery)
    }
}

/// A revision as the Secret or ConfigMap that Helm keeps it in.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct ExportSecret {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    #[schema(value_type = String)]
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
        logbook.before_revealing(&release, &revision, "the whole record").await?;
        Ok(Export { release: release.into(), revision: revision.into(), object })
    }
}

impl Logbook {
    async fn right_to_reveal(&self, selector: &Selector, release: &str) -> Result<Option<Right>> {
        let StoredRelease { cluster, namespace, .. } = self.release(selector, release).await?;
        Ok(Some((Verb::Reveal, Namespace { cluster, namespace })))
    }

    /// A user is shown nothing that the trail does not have. Whoever has the database and its key
    /// needs no leave, and may be reading a backup that cannot be written.
    async fn before_revealing(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
        what: &str,
    ) -> Result<()> {
        match self.note_reveal(release, revision, what).await {
            Err(error) if self.user.is_none() => {
                tracing::warn!("cannot note this reveal in the database: {error}");
                Ok(())
            }
            noted => noted,
        }
    }
}

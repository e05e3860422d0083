//! The values of one revision.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Logbook, Question, Result, RevisionRef, Selector};
use crate::mask::{Masker, Reasons};
use crate::release::Record;
use crate::store::{Leaves, StoredRelease, StoredRevision};
use crate::values::{Tree, insert};
use crate::words::words;

words! {
    #[derive(Default)]
    pub enum Layer {
        /// What was given to Helm.
        #[default]
        Supplied = "supplied",
        /// That, merged over the chart's defaults.
        Computed = "computed",
    }
}

impl Layer {
    pub(super) fn of(self, record: Record) -> Tree {
        match self {
            Self::Supplied => record.supplied,
            Self::Computed => record.computed(),
        }
    }
}

/// What `helm get values` prints, of the latest revision unless one is named by number, id or time.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Values {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    #[schema(value_type = Option<String>)]
    pub revision: Option<RevisionRef>,
    /// The revision that was the deployed one then.
    #[schema(value_type = Option<String>, format = DateTime)]
    #[serde(default, deserialize_with = "crate::time::optional")]
    pub at: Option<Timestamp>,
    #[serde(default)]
    pub layer: Layer,
}

impl Question for Values {
    type Answer = Tree;

    async fn answer(&self, logbook: &Logbook) -> Result<Tree> {
        let (release, revision) = self.locate(logbook).await?;
        Ok(tree_of(logbook.reader.leaves(&release, &revision).await?, self.layer))
    }
}

impl Values {
    /// For comparing with, and never for showing: it leaves no trace in the trail.
    pub async fn unmasked(&self, logbook: &Logbook) -> Result<Tree> {
        Ok(self.layer.of(logbook.record(&self.locate(logbook).await?.1).await?))
    }

    pub(super) async fn locate(
        &self,
        logbook: &Logbook,
    ) -> Result<(StoredRelease, StoredRevision)> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let revision = logbook.revision_or_at(&release, self.revision.as_ref(), self.at).await?;
        Ok((release, revision))
    }
}

/// Why the values of a release are masked. Without the key there is no telling.
pub struct WhyMasked {
    pub selector: Selector,
    pub release: String,
}

impl Question for WhyMasked {
    type Answer = Option<Reasons>;

    async fn answer(&self, logbook: &Logbook) -> Result<Option<Reasons>> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let Ok(store) = logbook.store() else { return Ok(None) };
        let Ok(key) = store.key().await else { return Ok(None) };
        let (secrets, policy) = (store.secrets(&key, &release).await.ok(), Default::default());
        Ok(secrets.map(|it| Masker::new(&key, &release.namespace, &it, &policy).reasons()))
    }
}

impl Logbook {
    /// Unmasked.
    pub(super) async fn record(&self, revision: &StoredRevision) -> Result<Record> {
        let store = self.store()?;
        let stored = store.stored(&store.key().await?, revision).await?;
        Ok(stored.record()?)
    }
}

pub(super) fn tree_of(leaves: Leaves, layer: Layer) -> Tree {
    let mut tree = Tree::new();
    for (path, (_, leaf)) in leaves {
        if let Some(value) = if layer == Layer::Supplied { leaf.supplied } else { leaf.computed } {
            insert(&mut tree, &path, value);
        }
    }
    tree
}

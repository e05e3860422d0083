//! The values of one revision.

use serde::{Deserialize, Serialize};

use super::{Logbook, Masking, Question, Release, Result, Revision, RevisionSelector};
use crate::mask::{Masker, Reasons};
use crate::release::Record;
use crate::store::Leaves;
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

/// What `helm get values` prints.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Values {
    #[serde(flatten)]
    pub of: RevisionSelector,
    #[serde(default)]
    pub layer: Layer,
}

impl Question for Values {
    type Answer = Tree;

    async fn answer(&self, logbook: &Logbook) -> Result<Tree> {
        let (release, revision) = self.of.find(logbook).await?;
        logbook.values(&release, &revision, self.layer, Masking::On).await
    }
}

impl Values {
    /// For comparing with, and never for showing: no event records it.
    pub async fn unmasked(&self, logbook: &Logbook) -> Result<Tree> {
        Ok(self.layer.of(logbook.record(&self.of.find(logbook).await?.1).await?))
    }
}

/// Why the values of a release are masked. Without the key there is no telling.
pub struct WhyMasked<'a>(pub &'a Release);

impl Question for WhyMasked<'_> {
    type Answer = Option<Reasons>;

    async fn answer(&self, logbook: &Logbook) -> Result<Option<Reasons>> {
        let Ok(store) = logbook.store() else { return Ok(None) };
        let Ok(key) = store.key().await else { return Ok(None) };
        let (secrets, policy) = (store.secrets(&key, self.0).await.ok(), Default::default());
        Ok(secrets.map(|it| Masker::new(&key, &self.0.namespace, &it, &policy).reasons()))
    }
}

impl Logbook {
    pub(super) async fn values(
        &self,
        release: &Release,
        revision: &Revision,
        layer: Layer,
        masking: Masking,
    ) -> Result<Tree> {
        Ok(match masking {
            Masking::On => tree_of(self.reader.leaves(release, revision).await?, layer),
            Masking::Off => layer.of(self.record(revision).await?),
        })
    }

    /// Unmasked.
    pub(super) async fn record(&self, revision: &Revision) -> Result<Record> {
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

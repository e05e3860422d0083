//! What differs between two revisions.

use serde::{Deserialize, Serialize};

use super::{Logbook, LogbookError, Question, Result, Revision, RevisionRef, Selector};
use crate::store::Which;
use crate::values::{Difference, Tree, diff, is_blank};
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

/// By default, the latest revision against its baseline.
#[derive(Serialize, Deserialize)]
pub struct Diff {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    pub from: Option<RevisionRef>,
    pub to: Option<RevisionRef>,
    #[serde(default)]
    pub layer: Layer,
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// `None` for an install, which is compared with nothing.
    pub from: Option<Revision>,
    pub to: Revision,
    pub differences: Vec<Difference>,
}

impl Question for Diff {
    type Answer = Comparison;

    async fn answer(&self, logbook: &Logbook) -> Result<Comparison> {
        let release = logbook.release(&self.selector, &self.release).await?;
        let to = logbook.revision(&release, self.to.as_ref()).await?;
        let from = match &self.from {
            Some(from) => Some(logbook.revision(&release, Some(from)).await?),
            None => logbook.store.revision(&release, Which::BaselineOf(&to)).await?,
        };
        let before = match &from {
            Some(from) => logbook.masked_values(&release, from, self.layer).await?,
            None if to.revision == 1 => Tree::new(),
            None => {
                let message = format!(
                    "no deployed revision of {release} before {} is on record: name two to compare",
                    to.revision
                );
                return Err(LogbookError::Invalid(message));
            }
        };
        let mut differences = diff(&before, &logbook.masked_values(&release, &to, self.layer).await?);
        if self.layer == Layer::Computed {
            // Helm's versions disagree about which nulls survive the merge, and so about which maps end up empty.
            let is_nothing =
                |value: &crate::values::Value| value.is_null() || (value.is_object() && is_blank(Some(value)));
            differences.retain(|difference| !is_nothing(&difference.before) || !is_nothing(&difference.after));
        }
        Ok(Comparison { from, to, differences })
    }
}

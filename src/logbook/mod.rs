//! The questions that people ask of the record. Whatever presents an answer asks here, and adds no
//! logic of its own.

mod blame;
mod changes;
mod coverage;
mod delta;
mod diff;
mod export;
mod files;
mod findings;
mod history;
mod model;
mod plans;
mod query;
mod recent;
mod recover;
mod resources;
mod selector;
mod values;

use std::sync::Arc;

use jiff::Timestamp;

pub use blame::{Attribution, Blame, Blamed, Holding};
pub use changes::{Changes, Timeline, ValueChange};
pub use coverage::{Coverage, Gap};
pub use delta::{Delta, Hunk};
pub use diff::{Compared, Comparison, Diff};
pub use files::{Agreement, Subject, Supplied, Traced, ValuesFiles};
pub use findings::{Acknowledge, Findings, Headlines};
pub use history::{History, Releases};
pub use model::{Finding, Release, Revision};
pub use query::{Query, Rows};
pub use recent::{Recent, RecentRevisions};
pub use recover::{RecoverValues, Recovery, Undo};
pub use selector::{RevisionRef, Selector};
pub use values::{Layer, Values};

use crate::policy::Policy;
use crate::recovery::Vantage;
pub use crate::review::Source;
pub use crate::store::State;
use crate::store::{Store, StoreError};
use crate::values::Path;

/// A question holds all that is needed to answer it, and its answer is masked.
pub trait Question {
    type Answer;

    fn answer(&self, logbook: &Logbook) -> impl Future<Output = Result<Self::Answer>> + Send;
}

#[derive(Clone)]
pub struct Logbook {
    store: Store,
    policy: Arc<Policy>,
    vantage: Arc<Vantage>,
}

#[derive(Debug, thiserror::Error)]
pub enum LogbookError {
    #[error("no release {name} in {scope}{hint}")]
    NoRelease { name: String, scope: String, hint: String },
    #[error("there are several releases named {name} ({places}): choose one with -n or --cluster")]
    AmbiguousRelease { name: String, places: String },
    #[error("no revision {wanted} of {release} (on record: {on_record})")]
    NoRevision { wanted: RevisionRef, release: String, on_record: String },
    #[error("no revision of {release} on record was the deployed one at {time}: see its `history`")]
    NotDeployed { release: String, time: Timestamp },
    #[error(
        "{release} has had no value at {path} up to revision {revision}: `blame` without a path lists them all"
    )]
    NoPath { path: Path, release: String, revision: u32 },
    #[error("no finding {0}: see `helm-logbook findings --state all`")]
    NoFinding(String),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub type Result<T, E = LogbookError> = std::result::Result<T, E>;

impl Logbook {
    pub fn new(store: Store) -> Self {
        Self { store, policy: Arc::default(), vantage: Arc::default() }
    }

    /// Also hides, in rendered resources, what `policy` calls sensitive and the one that recorded
    /// them did not.
    pub fn with_policy(self, policy: Arc<Policy>) -> Self {
        Self { policy, ..self }
    }

    /// Has the commands in its advice work from there.
    pub fn seen_from(self, vantage: Vantage) -> Self {
        Self { vantage: Arc::new(vantage), ..self }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub async fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer> {
        question.answer(self).await
    }
}

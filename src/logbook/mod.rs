//! The questions that people ask of the record. Whatever presents an answer asks here, and adds no logic of its own.

mod diff;
mod findings;
mod history;
mod selector;
mod values;

use jiff::Timestamp;

pub use diff::{Diff, Layer};
pub use findings::{Acknowledge, Finding, Findings};
pub use history::{History, Releases};
pub use selector::{RevisionRef, Selector};
pub use values::Values;

pub use crate::store::{Release, Revision, State};
use crate::store::{Store, StoreError};

/// A question holds all that is needed to answer it, and its answer is masked.
pub trait Question {
    type Answer;

    fn answer(&self, logbook: &Logbook) -> impl Future<Output = Result<Self::Answer>> + Send;
}

#[derive(Clone)]
pub struct Logbook {
    store: Store,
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
        Self { store }
    }

    pub async fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer> {
        question.answer(self).await
    }
}

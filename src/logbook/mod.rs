//! The questions that people ask of the record. Whatever presents an answer asks here, and adds no
//! logic of its own.

mod acts;
mod blame;
mod brief;
mod changes;
mod check;
mod coverage;
mod delta;
mod diff;
mod drift;
mod events;
mod export;
mod files;
mod finding_events;
mod findings;
mod history;
mod journal;
mod likeness;
mod matches;
mod overview;
mod paging;
mod period;
mod places;
mod plans;
mod query;
mod recover;
mod resources;
mod reveal;
mod selector;
mod values;

use std::sync::Arc;

use futures::future::BoxFuture;
use jiff::Timestamp;

pub use acts::Acknowledge;
pub use blame::{Attribution, Blame, Blamed, Holding};
pub use brief::Keys;
pub use changes::{ChangeList, Changes, ValueChange};
pub use check::{Check, Forecast, Forecaster, PriorHistory, RecentHistory};
pub use coverage::Coverage;
pub use delta::{Delta, Hunk};
pub use diff::{Compared, Comparison, Diff};
pub use drift::{Drift, DriftCell, DriftColumn, DriftRow, DriftTable};
pub use events::{EventList, Events};
pub use export::Export;
pub use files::{Agreement, Subject, Supplied, Traced, ValuesFiles};
pub use findings::{FindingRefs, Findings, Headlines, StateFilter, Unjudged};
pub use history::{FullHistory, History, Releases};
pub use journal::{Journal, JournalPage};
pub use overview::{CountReleases, LatestReleases, Namesakes};
pub use paging::{Listing, Page, PageOf, Paged};
pub use period::TypedPeriod;
pub use places::{Clusters, Namespaces};
pub use query::Query;
pub use recover::{RecoverValues, Recovery, Undo};
pub use reveal::{ExportSecret, RevealDiff, RevealRecovery, RevealValues};
pub use selector::{RevisionRef, RevisionSelector, Selector};
pub use values::{Layer, Values, WhyMasked};

use crate::policy::{Policy, Verb};
use crate::recovery::{ClientSetup, LogbookLocation};
pub use crate::review::Source;
pub use crate::store::{
    ChangedIn, Cluster, Event, Finding, FindingRef, Gap, Namespace, Recent, Release, Revision,
    Rows, State, UnjudgedRelease, Visibility,
};
use crate::store::{Reader, Sessions, Store, StoreError};
use crate::text::enumerate;
pub use crate::timeline::EventKind;

/// A question holds all that is needed to answer it. Its answer is masked, unless it needs
/// [`Verb::Reveal`].
pub trait Question {
    type Answer;

    fn answer(&self, logbook: &Logbook) -> impl Future<Output = Result<Self::Answer>> + Send;

    /// What a caller must be allowed, besides seeing the namespace.
    fn needs(&self, _: &Logbook) -> impl Future<Output = Result<Option<Right>>> + Send {
        async { Ok(None) }
    }
}

pub type Right = (Verb, Namespace);

#[derive(Clone, Copy, PartialEq)]
enum Masking {
    On,
    Off,
}

#[derive(Clone)]
pub struct Logbook {
    reader: Reader,
    /// What holds the key. An archive has none.
    store: Option<Store>,
    /// Who asks, where that is known.
    user: Option<Arc<str>>,
    policy: Arc<Policy>,
    setup: Arc<ClientSetup>,
    /// Whether the caller has [`Verb::Reveal`] in a namespace, where a server decides that.
    may_reveal: Option<Arc<MayReveal>>,
}

type MayReveal = dyn Fn(Namespace) -> BoxFuture<'static, bool> + Send + Sync;

#[derive(Debug, thiserror::Error)]
pub enum LogbookError {
    #[error("no release {name} in {scope}{}", instead(elsewhere, nearest))]
    NoRelease { name: String, scope: String, elsewhere: Vec<Namespace>, nearest: Vec<String> },
    #[error(
        "there are several releases named {name} ({}): choose one with -n or --cluster",
        enumerate(places, 5)
    )]
    AmbiguousRelease { name: String, places: Vec<Namespace> },
    #[error("cluster {name} is unknown: nothing on record has that name{}", offer(nearest))]
    NoCluster { name: String, nearest: Vec<String> },
    #[error(
        "no cluster on record is named {context}: if that context's cluster is recorded under another name, give it with --cluster{}",
        offer(nearest)
    )]
    NoClusterForContext { context: String, nearest: Vec<String> },
    #[error(
        "namespace {name} is unknown or was never watched: no release in it is on record{}",
        offer(nearest)
    )]
    NoNamespace { name: String, nearest: Vec<String> },
    #[error("no revision {wanted} of {release} (on record: {on_record})")]
    NoRevision { wanted: RevisionRef, release: String, on_record: String },
    #[error("no revision of {release} on record was the deployed one at {time}: see its `history`")]
    NotDeployed { release: String, time: Timestamp },
    #[error(
        "{release} has had no value at {path} up to revision {revision}: `blame` without a path lists them all"
    )]
    NoPath { path: String, release: String, revision: u32 },
    #[error("no finding {0}: see `helm-logbook findings --state all`")]
    NoFinding(String),
    #[error("{0}")]
    Unjudged(UnjudgedRelease),
    #[error("the list has changed since its first page: start again")]
    ListChanged,
    #[error(
        "this needs a cluster's key, which an archive does not have: ask that cluster's daemon"
    )]
    NeedsKey,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub type Result<T, E = LogbookError> = std::result::Result<T, E>;

fn offer(nearest: &[String]) -> String {
    match nearest {
        [] => String::new(),
        [name] => format!(". The nearest name is {name}"),
        names => format!(". The nearest names are {}", enumerate(names, names.len())),
    }
}

fn instead(elsewhere: &[Namespace], nearest: &[String]) -> String {
    match elsewhere {
        [] => format!(": see `helm-logbook releases -A`{}", offer(nearest)),
        _ => format!(
            ", but there is one in {}: name that with -n or --cluster",
            enumerate(elsewhere, 5)
        ),
    }
}

impl Logbook {
    pub fn new(store: Store) -> Self {
        Self { store: Some(store.clone()), ..Self::without_key(store.reader()) }
    }

    pub fn without_key(reader: Reader) -> Self {
        let (policy, setup) = Default::default();
        Self { reader, store: None, user: None, policy, setup, may_reveal: None }
    }

    /// The logbook as one caller may see it, and in whose name it acts.
    pub fn for_caller(&self, user: Option<String>, visibility: Visibility) -> Self {
        let reader = self.reader.clone().limited_to(visibility);
        Self { reader, user: user.map(Arc::from), ..self.clone() }
    }

    /// Also hides, in rendered resources, what `policy` calls sensitive and the one that recorded
    /// them did not. The commands in its advice then work with `setup`.
    pub fn with(self, policy: Arc<Policy>, setup: ClientSetup) -> Self {
        Self { policy, setup: Arc::new(setup), ..self }
    }

    /// Has its advice reveal values from there, where the caller may. An archive has none to reveal.
    pub fn reached_at(self, logbook: LogbookLocation, may_reveal: Arc<MayReveal>) -> Self {
        if self.store.is_none() {
            return self;
        }
        let setup = Arc::new(ClientSetup { logbook, contexts: self.setup.contexts.clone() });
        Self { may_reveal: Some(may_reveal), setup, ..self }
    }

    pub fn store(&self) -> Result<&Store> {
        self.store.as_ref().ok_or(LogbookError::NeedsKey)
    }

    pub fn sessions(&self) -> Sessions<'_> {
        self.reader.sessions()
    }

    pub async fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer> {
        question.answer(self).await
    }
}

//! Helm's release record, and the Secret or ConfigMap that carries it.
//!
//! An [`Object`] unpacks to JSON, whose [`RawRecord`] says where the large fields lie and parses into
//! a [`Record`].

mod dry_run;
#[cfg(test)]
pub mod fixture;
mod images;
mod in_use;
mod limits;
mod manifest;
mod object;
mod raw;
mod record;
mod scope;
mod status;
mod yaml_size;

pub use dry_run::DryRuns;
pub use images::Container;
pub use limits::Size;
pub use manifest::{Document, Manifest, Resource};
pub use object::{Data, Driver, HELMS_LABELS, Labels, Manager, Metadata, Object, base64, pack};
pub use raw::{ChartSpan, RawRecord};
pub use record::{Chart, ChartFile, Dependency, Digest, Record, digest_of, plain_version};
pub use scope::Scope;
pub use status::Status;

/// Why a record cannot be read. No variant quotes the record, which may hold credentials.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("it has no text under the key `release`")]
    NoData,
    #[error("its data is not base64")]
    Base64,
    #[error("its gzip stream is damaged or cut short")]
    Gzip,
    #[error("it does not hold a JSON object")]
    Json,
    #[error("its field `{0}` is missing or of the wrong type")]
    Field(&'static str),
    #[error("it is past the limit of {0} {1}")]
    Limit(usize, &'static str),
    #[error("helm-logbook failed on it: please report this as a bug")]
    Panic,
    #[error("it is past the limit of {0} MiB of memory for judging it, mostly by {1}")]
    Memory(usize, &'static str),
}

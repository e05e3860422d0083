//! Keeps every Helm revision and pages when an upgrade loses values by accident.
//!
//! This library is the inside of the `helm-logbook` command, whose interface is the command line,
//! JSON, metrics and SQL. `docs/architecture.md` is a map of it.

#![forbid(unsafe_code)]

mod blocking;
mod cli;
mod cluster;
mod daemon;
mod fix;
mod guard;
mod logbook;
mod markdown;
mod metrics;
mod publisher;
mod recorder;
mod recovery;
mod server;
mod store;
mod web;

pub use cli::run;
use helm_logbook_core::{
    audit, bom, large_numbers, mask, policy, release, review, seal, text, time, timeline, values,
    words,
};

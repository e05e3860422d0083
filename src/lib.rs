//! Keeps every Helm revision and pages when an upgrade loses values by accident.
//!
//! This library is the inside of the `helm-logbook` command, whose interface is the command line,
//! JSON, metrics and SQL. `docs/architecture.md` is a map of it.

#![forbid(unsafe_code)]

mod audit;
mod blocking;
mod cli;
mod cluster;
mod daemon;
mod guard;
mod logbook;
mod markdown;
mod metrics;
mod policy;
mod publisher;
mod recorder;
mod recovery;
mod release;
mod review;
mod seal;
mod server;
mod store;
mod template;
mod text;
mod time;
mod timeline;
mod values;
mod web;
mod words;

pub use cli::run;

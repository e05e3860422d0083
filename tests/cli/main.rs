//! Tests of the built binary that need nothing but Rust: it is fed dumps and generated records.

// Public, since each test binary uses only a part of it.
#[path = "../support/mod.rs"]
pub mod support;

mod access;
mod api;
mod archive;
mod blame;
mod changes;
mod clusters;
mod commands;
mod demo;
mod deployers;
mod diff;
mod docs;
mod drift;
mod dumps;
mod events;
mod findings;
mod help;
mod links;
mod markdown;
mod masking;
mod order;
mod pages;
mod paging;
mod progress;
mod query;
mod recovery;
mod unjudged;

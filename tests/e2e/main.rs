//! Tests against a real API server, real Helm and other real programs.
//!
//! Each is marked `#[ignore = "needs tests/run"]`, so that `cargo test` passes with only Rust.

// Public, since each test binary uses only a part of it.
#[path = "../support/mod.rs"]
pub mod support;

mod alerts;
mod archive;
mod browser;
mod chart;
mod check;
mod connecting;
mod files;
mod fix;
mod fixtures;
mod fleet;
mod gaps;
mod guard;
mod guide;
mod merge;
mod pipelines;
mod recovery;
mod scenarios;
mod teams;
mod terraform;
mod timeline;
mod watching;
mod workflows;

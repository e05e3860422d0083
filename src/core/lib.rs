//! What helm-logbook knows of Helm's records, and the rules by which it judges and masks them.
//!
//! Nothing here reaches a cluster or a database. The crate serves the `helm-logbook` command alone,
//! and has no stable interface.

#![forbid(unsafe_code)]

pub mod audit;
pub mod bom;
#[cfg(test)]
mod expected;
pub mod large_numbers;
pub mod mask;
pub mod policy;
pub mod release;
pub mod review;
pub mod seal;
mod template;
pub mod text;
pub mod time;
pub mod timeline;
pub mod values;
pub mod words;

//! Keeping sensitive values out of sight.
//!
//! Whole records are sealed with the [`Key`], so nothing in them depends on recognition. What is
//! shown or kept in the clear passes through a [`Masker`], which hides what it recognises and the
//! [`Secrets`] learned from the release.

mod appearance;
mod command;
mod extent;
mod key;
mod learn;
mod mask;
mod names;
mod needles;
mod random;
mod rendered;
mod secrets;
mod shapes;
mod spelling;
mod taint;
mod walk;

pub use appearance::{around_masks, is_distinctive};
pub use key::{ContentId, Key, KeyError, Tampered, random_material};
pub use learn::holds_credential;
pub use mask::{Masker, holds_mask};
pub use names::names_credential;
pub use needles::Needles;
pub use secrets::Secrets;

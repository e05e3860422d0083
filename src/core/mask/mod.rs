//! Keeping sensitive values out of sight.
//!
//! Whatever is shown or stored in the clear passes through a [`Masker`]. It leaves a text readable
//! only on evidence that it is no secret, and then still hides what it recognises as a credential.
//! [`Secrets`] holds what a release's records have shown of both.

mod appearance;
mod command;
mod evidence;
mod extent;
mod guesses;
mod learn;
mod masker;
mod names;
mod needles;
mod quotes;
mod random;
mod resources;
mod secrets;
mod shapes;
mod spelling;
mod taint;
mod walk;

pub use appearance::{around_masks, is_distinctive};
pub use guesses::{Blinder, align_masks, blinded};
pub use learn::holds_credential;
pub use masker::{Masker, Reasons, holds_mask};
pub use names::names_credential;
pub use needles::Needles;
pub use quotes::without_values;
pub use secrets::Secrets;

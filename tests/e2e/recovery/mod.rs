//! Getting lost values back, by running what helm-logbook prints with real Helm and kubectl.

mod advice;
pub mod app;
pub mod charts;
mod history;
mod outputs;
mod property;
pub mod source;
mod values;

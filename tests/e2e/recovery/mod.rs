//! Getting lost values back, by running what helm-logbook prints with real Helm and kubectl.

mod advice;
mod app;
mod charts;
mod flux;
mod history;
mod outputs;
mod property;
mod source;
mod values;

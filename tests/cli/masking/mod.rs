//! What is masked, and what stays readable.

mod forms;
mod guesses;
mod property;
mod rendered;
mod strict;

use serde_json::Value;

use crate::support::Logbook;

fn is_masked(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with("<masked:"))
}

fn with_masking(logbook: Logbook, rule: &str) -> Logbook {
    logbook.write("policy.yaml", format!("rules: [{{{rule}}}]"));
    logbook.env("HELM_LOGBOOK_CONFIG", "policy.yaml")
}

fn stores(logbook: &Logbook, text: &str) -> bool {
    memchr::memmem::find(&logbook.stored_bytes(), text.as_bytes()).is_some()
}

//! Noticing that the API server does not call the guard.
//!
//! The webhook fails open, so a firewall or a bad certificate stops nothing and tells nobody. But
//! the watch still brings each new revision, and the guard should have seen it first.

use prometheus::IntCounter;

use crate::recorder::Recorder;
use crate::text::printable;

/// Counts and logs each such revision, except in the namespaces that the webhook leaves out.
pub fn report_bypasses(recorder: &Recorder, exempt_namespaces: Vec<String>) {
    let bypasses = recorder.health().counters.add(IntCounter::new(
        "guard_bypassed_total",
        "New revisions that the API server did not show to the guard.",
    ));
    recorder.actors().on_unexpected(move |object| {
        if exempt_namespaces.contains(&object.metadata.namespace) {
            return;
        }
        bypasses.inc();
        let (namespace, name) = (&object.metadata.namespace, &object.metadata.name);
        tracing::warn!(
            "the guard was bypassed: the API server did not call it for {}",
            printable(&format!("{namespace}/{name}"))
        );
    });
}

//! What to tell someone whose release has lost a PersistentVolumeClaim.
//!
//! Kubernetes keeps a deleted claim `Terminating` while a pod uses it. Then the claim goes, and with
//! the usual reclaim policy its volume too. A deletion cannot be taken back.

use crate::text::enumerate;

/// For a finding, which cannot see whether the claims are still there.
pub fn deleted_claims(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| {
        format!(
            "Do not restart the pod that uses the deleted claim {}, even after a rollback, until \
             `helm-logbook fix` or `kubectl edit pv` has set its volume to Retain. If that is \
             already gone, the new claim is empty.",
            enumerate(names, 3)
        )
    })
}

pub fn terminating_claim(name: &str) -> String {
    format!(
        "PersistentVolumeClaim/{name} is Terminating. Do not restart its pod until its PersistentVolume's \
         reclaim policy is Retain, or the data is destroyed. Then delete the pod, wait until the \
         claim is gone, and run this again: it binds a new claim to that volume."
    )
}

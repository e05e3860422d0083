//! The kinds of finding. A policy names them to switch them off, and the auditor obeys the policy.
//!
//! `--help` and the table in `docs/findings.md` are written from their doc comments.

use crate::words::words;

words! {
    pub enum Kind {
        /// Values that someone had set stopped being in force.
        /// Severity: any.
        ValuesLost = "values-lost",
        /// `--reuse-values` made a new chart run on the old chart's defaults.
        /// Severity: `warning`.
        StaleDefaults = "stale-defaults",
        /// The chart does not read a supplied key, such as `image.tga`. The finding suggests what
        /// was meant.
        /// Severity: `warning`.
        UnreadKey = "unread-key",
        /// A value changes nothing, such as `{}` over a default map, or a `0` that a template's
        /// `default` swallows.
        /// Severity: `warning` or `info`.
        NoEffect = "no-effect",
        /// A supplied list drops entries of the default list.
        /// Severity: `info`.
        ListReplaced = "list-replaced",
        /// A value is probably of the wrong type: `1.10` arrives as `1.1`, `NO` as `false`, and
        /// `"false"` counts as true.
        /// Severity: `warning` or `info`.
        TypeTrap = "type-trap",
        /// Data or a workload went, or a generated password changed, and no lost value explains it.
        /// Severity: `critical` if data went and no edit explains that, else `warning`.
        ChartEffect = "chart-effect",
    }
}

impl Kind {
    /// Whether an upgrade took something away, which going back undoes. Only these can page.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::ValuesLost | Self::ChartEffect)
    }
}

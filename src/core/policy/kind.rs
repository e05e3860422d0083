//! The kinds of finding. A policy names them to switch them off, and the auditor obeys the policy.

use crate::words::words;

words! {
    pub enum Kind {
        ValuesLost = "values-lost",
        StaleDefaults = "stale-defaults",
        UnreadKey = "unread-key",
        NoEffect = "no-effect",
        ListReplaced = "list-replaced",
        TypeTrap = "type-trap",
        ChartEffect = "chart-effect",
    }
}

impl Kind {
    /// Whether an upgrade took something away, which going back undoes. Only these can page.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::ValuesLost | Self::ChartEffect)
    }
}

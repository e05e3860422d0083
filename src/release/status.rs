//! Where a revision is in its life.

use crate::words::words;

words! {
    /// In the order in which a revision goes through them.
    pub enum Status {
        PendingInstall = "pending-install",
        PendingUpgrade = "pending-upgrade",
        PendingRollback = "pending-rollback",
        Unknown = "unknown",
        Failed = "failed",
        Deployed = "deployed",
        Uninstalling = "uninstalling",
        Uninstalled = "uninstalled",
        Superseded = "superseded",
    }
}

impl Status {
    pub fn is_pending(self) -> bool {
        self <= Self::PendingRollback
    }

    /// Whether Helm brought a revision to `deployed`, given each status that it was seen in, with its description.
    ///
    /// A failed or pending revision can later read `superseded` too. Where the earlier status was missed,
    /// the description that Helm left behind still tells.
    pub fn was_deployed<'a>(seen: impl IntoIterator<Item = (Self, &'a str)>) -> bool {
        let (mut failed, mut retired) = (false, false);
        for (status, description) in seen {
            match status {
                Self::Deployed => return true,
                Self::Failed => failed = true,
                Self::Uninstalling | Self::Uninstalled | Self::Superseded => retired |= !is_unfinished(description),
                _ => {}
            }
        }
        retired && !failed
    }
}

fn is_unfinished(description: &str) -> bool {
    let action = ["Release \"", "Upgrade \"", "Rollback \""].iter().any(|action| description.starts_with(action));
    (action && description.contains("\" failed"))
        || matches!(description, "Preparing upgrade" | "Initial install underway")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Status::{self, *};

    #[rstest]
    #[case(&[(Superseded, "Upgrade complete")], true)]
    #[case(&[(Superseded, "retry of what failed on Monday")], true)]
    #[case(&[(Failed, "x"), (Deployed, "x")], true)]
    #[case(&[(Failed, "x"), (Superseded, "x")], false)]
    #[case(&[(Superseded, "Upgrade \"app\" failed: timed out")], false)]
    #[case(&[(Superseded, "Preparing upgrade")], false)]
    #[case(&[(PendingUpgrade, "Preparing upgrade")], false)]
    fn superseded_does_not_always_mean_deployed(#[case] seen: &[(Status, &str)], #[case] expected: bool) {
        assert_eq!(Status::was_deployed(seen.iter().copied()), expected);
    }
}

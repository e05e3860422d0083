//! Where a revision is in its life.

use crate::words::words;

const OWN_DESCRIPTION: &str = ", described as: ";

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

    /// Whether Helm brought a revision to `deployed`, given each status that it was seen in, with
    /// its description.
    ///
    /// A failed or pending revision can later read `superseded` too. Where the earlier status was
    /// missed, the description that Helm left behind still tells.
    pub fn was_deployed<'a>(seen: impl IntoIterator<Item = (Self, &'a str)>) -> bool {
        let (mut failed, mut retired) = (false, false);
        for (status, description) in seen {
            match status {
                Self::Deployed => return true,
                Self::Failed => failed = true,
                Self::Uninstalling | Self::Uninstalled | Self::Superseded => {
                    retired |= !is_unfinished(description)
                }
                _ => {}
            }
        }
        retired && !failed
    }

    /// Whether a revision is a rollback, given the same. An upgrade's `--description` may well
    /// begin with that word.
    pub fn is_rollback<'a>(seen: impl IntoIterator<Item = (Self, &'a str)>) -> bool {
        let mut is_described_so = false;
        for (status, description) in seen {
            if status.is_pending() {
                return status == Self::PendingRollback;
            }
            is_described_so |= names_rollback_target(description)
                || (description.starts_with("Rollback ") && is_unfinished(description));
        }
        is_described_so
    }

    /// Whether Helm applied all of a revision and then gave up waiting for it. It says so only of
    /// an install or a rollback: an upgrade fails with the same words whatever the cause.
    pub fn timed_out<'a>(seen: impl IntoIterator<Item = (Self, &'a str)>) -> bool {
        let mut descriptions = seen.into_iter().map(|(_, description)| description);
        descriptions.any(|it| it.starts_with("Release \"") && is_unfinished(it))
    }
}

/// `rollback --description` replaces the words by which a rollback is known, so this puts them
/// back in front. `target` is `info.rollback_revision`, which is 0 for any other revision.
pub(super) fn with_rollback_target(description: String, target: u32) -> String {
    if target == 0 || names_rollback_target(&description) || is_unfinished(&description) {
        return description;
    }
    format!("Rollback to {target}{OWN_DESCRIPTION}{description}")
}

fn names_rollback_target(description: &str) -> bool {
    let helms_own = description.split(OWN_DESCRIPTION).next().unwrap_or_default();
    helms_own.strip_prefix("Rollback to ").is_some_and(|to| to.parse::<u32>().is_ok())
}

fn is_unfinished(description: &str) -> bool {
    let action = ["Release \"", "Upgrade \"", "Rollback \""]
        .iter()
        .any(|action| description.starts_with(action));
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
    fn superseded_does_not_always_mean_deployed(
        #[case] seen: &[(Status, &str)],
        #[case] expected: bool,
    ) {
        assert_eq!(Status::was_deployed(seen.iter().copied()), expected);
    }

    #[rstest]
    #[case(&[(PendingRollback, "Rollback to 3")], true)]
    #[case(&[(Superseded, "Rollback to 3")], true)]
    #[case(&[(Failed, "Rollback \"app\" failed: timed out")], true)]
    #[case(&[(Deployed, "Rollback to 1.3")], false)]
    #[case(&[(PendingUpgrade, "Preparing upgrade"), (Deployed, "Rollback to 3")], false)]
    fn a_description_does_not_make_an_upgrade_a_rollback(
        #[case] seen: &[(Status, &str)],
        #[case] expected: bool,
    ) {
        assert_eq!(Status::is_rollback(seen.iter().copied()), expected);
    }
}

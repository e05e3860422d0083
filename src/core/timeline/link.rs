//! How a revision goes on from the one before it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A revision's place in its installation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub first_deployed: Timestamp,
    pub number: u32,
    pub installation: u32,
    /// Whether revisions just before this one are not on record.
    pub follows_gap: bool,
}

impl Link {
    /// The link of a revision that comes after `parent`. If it begins an installation, that is the
    /// next after `installations`.
    pub fn after(
        parent: Option<Self>,
        installations: u32,
        first_deployed: Timestamp,
        number: u32,
    ) -> Self {
        let continued = parent.filter(|parent| parent.first_deployed == first_deployed);
        let installation = continued.map_or(installations + 1, |parent| parent.installation);
        let follows_gap = number.saturating_sub(parent.map_or(0, |parent| parent.number)) > 1;
        Self { first_deployed, number, installation, follows_gap }
    }
}

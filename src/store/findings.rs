//! Reading and acknowledging findings.

use jiff::Timestamp;
use sqlx::{ConnectOptions, Connection, QueryBuilder};

use super::sql::Stamp;
use super::{ReleaseFilter, Result, Store};
use crate::audit::{Acknowledgement, Detail, Kind, Severity};
use crate::values::Path;
use crate::words::words;

words! {
    pub enum State {
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
    }
}

#[derive(Clone, sqlx::FromRow)]
pub struct StoredFinding {
    pub id: String,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    pub baseline: Option<u32>,
    pub baseline_id: Option<String>,
    #[sqlx(try_from = "String")]
    pub kind: Kind,
    #[sqlx(try_from = "String")]
    pub severity: Severity,
    #[sqlx(try_from = "String")]
    pub first_severity: Severity,
    #[sqlx(try_from = "String")]
    pub state: State,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub detected_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub resolved_at: Option<Timestamp>,
    pub resolved_revision: Option<u32>,
    #[sqlx(json(nullable))]
    pub acknowledgement: Option<Acknowledgement>,
    pub actor: Option<String>,
    #[sqlx(json)]
    pub detail: Detail,
    #[sqlx(json)]
    pub outstanding: Vec<Path>,
}

/// `None` matches any.
#[derive(Clone, Copy, Default)]
pub struct FindingFilter<'a> {
    pub releases: ReleaseFilter<'a>,
    pub id: Option<&'a str>,
    pub state: Option<State>,
}

impl Store {
    /// Worst first, and the latest first among equals.
    pub async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<StoredFinding>> {
        let mut query = QueryBuilder::new(
            "SELECT id, cluster, namespace, release, installation, revision, revision_id, baseline, baseline_id, kind, severity,
                    first_severity, state, deployed_at, detected_at, resolved_at, resolved_revision, acknowledgement, actor,
                    (SELECT detail FROM finding WHERE id = v.id) AS detail,
                    (SELECT outstanding FROM finding WHERE id = v.id) AS outstanding
             FROM findings v WHERE true",
        );
        filter.releases.push_to(&mut query, "release");
        if let Some(id) = filter.id {
            query.push(" AND id = ").push_bind(id);
        }
        if let Some(state) = filter.state {
            // Implied by the state, but this is what the index knows.
            query.push(if state == State::Resolved { "" } else { " AND resolved_at IS NULL" });
            query.push(" AND state = ").push_bind(state.as_str());
        }
        query.push(" ORDER BY severity <> 'critical', severity <> 'warning', deployed_at DESC, id");
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    /// Gives a finding a person's `reason`, or with `None` takes that back. This is the one write
    /// that needs no [`super::Writer`].
    pub async fn acknowledge(&self, finding: &str, reason: Option<&str>) -> Result<()> {
        let now = Stamp::now();
        // A database in an earlier format is answered from a copy, which must show it too.
        let mut files = vec![self.location.database.clone(), self.file()];
        files.dedup();
        for file in files {
            let query = match reason {
                Some(reason) => {
                    let sql = "INSERT OR REPLACE INTO acknowledgement VALUES (?, ?, ?)";
                    sqlx::query(sql).bind(finding).bind(reason).bind(now)
                }
                None => sqlx::query("DELETE FROM acknowledgement WHERE finding = ?").bind(finding),
            };
            let mut connection = self.location.options().filename(file).connect().await?;
            query.execute(&mut connection).await?;
            connection.close().await?;
        }
        Ok(())
    }
}

//! Reading and acknowledging findings.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{ConnectOptions, Connection, QueryBuilder};
use utoipa::ToSchema;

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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[schema(as = Finding)]
pub struct FindingRow {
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
    /// The severity when the revision was first judged. Later rules or another policy do not
    /// change it.
    #[sqlx(try_from = "String")]
    pub first_severity: Severity,
    #[sqlx(try_from = "String")]
    pub state: State,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = String, format = DateTime)]
    pub detected_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub resolved_at: Option<Timestamp>,
    /// Null also for a finding that an uninstall, or a change of the rules or the policy,
    /// resolved.
    pub resolved_revision: Option<u32>,
    #[sqlx(json(nullable))]
    pub acknowledgement: Option<Acknowledgement>,
    pub actor: Option<String>,
    #[serde(flatten)]
    #[sqlx(json)]
    pub detail: Detail,
    /// The paths among `keys` that are not yet put right.
    #[sqlx(json)]
    #[schema(value_type = Vec<String>)]
    pub outstanding: Vec<Path>,
    /// The longer form of the advice: sentences, and commands on their own.
    #[serde(default)]
    #[sqlx(skip)]
    pub steps: Vec<String>,
    /// The revision whose values the advice brings back.
    #[sqlx(skip)]
    pub target: Option<u32>,
    #[sqlx(skip)]
    pub target_id: Option<String>,
    /// Of a resolved loss: the ids of the critical ones that the release still has.
    #[serde(default)]
    #[sqlx(skip)]
    pub also_open: Vec<String>,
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
    pub async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<FindingRow>> {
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

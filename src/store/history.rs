//! Reading revisions.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::sql::{JsonText, Number, Stamp};
use super::{Reader, Release, Result};
use crate::release::{Driver, Labels, Status};

const REVISIONS: &str = "
    SELECT id, number AS revision, installation, shown_status AS status, chart, chart_version,
           app_version, deployed_at, recorded_at, description, actor, client, uid,
           deleted_at IS NULL AS in_cluster, driver, is_rollback, overrides, position,
           was_deployed, has_known_past, missing_from, labels,
           (SELECT id FROM revision b WHERE b.pk = r.baseline) AS baseline_id
    FROM revision r WHERE position IS NOT NULL AND release = $1";

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct Revision {
    pub id: String,
    #[sqlx(try_from = "i64")]
    pub revision: u32,
    /// Counts from 1, and goes up when the release is installed anew.
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub recorded_at: Timestamp,
    pub description: String,
    /// The user who wrote it, where the guard saw that.
    pub actor: Option<String>,
    /// The program that wrote it.
    pub client: Option<String>,
    /// Of the Secret or ConfigMap that held it.
    pub uid: Option<String>,
    /// False once Helm has deleted it.
    pub in_cluster: bool,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub is_rollback: bool,
    /// How many values it set against the chart's defaults.
    #[sqlx(try_from = "i64")]
    pub overrides: u32,
    /// Orders the revisions of a release, from 0 and across installations.
    pub position: i64,
    #[serde(skip)]
    pub was_deployed: bool,
    /// The revision that was running when it was written.
    pub baseline_id: Option<String>,
    /// Whether it is known what ran before it. For the first install, that is nothing.
    pub has_known_past: bool,
    /// The first of the revisions just before it that are not on record.
    #[sqlx(try_from = "Number")]
    pub missing_from: Option<u32>,
    /// What `--labels` gave it, without Helm's own.
    #[schema(value_type = Object)]
    #[sqlx(try_from = "JsonText<Labels>")]
    pub labels: Labels,
}

/// A way to name one revision of a release.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Id(&'a str),
    /// The record with this number that Helm has, or else the latest that it had.
    Number(u32),
    DeployedAt(Timestamp),
    /// The last of the release's [`Reader::ancestries`].
    Current,
    /// The revision that was running when this one was written.
    BaselineOf(&'a Revision),
    FirstOfInstallation(u32),
}

impl Reader {
    /// Oldest first.
    pub async fn revisions(&self, release: &Release) -> Result<Vec<Revision>> {
        self.statement(REVISIONS).with(release.pk).push(" ORDER BY position").all().await
    }

    /// Those at `positions`, in no order.
    pub async fn revisions_at(
        &self,
        release: &Release,
        positions: &[i64],
    ) -> Result<Vec<Revision>> {
        self.statement(REVISIONS)
            .with(release.pk)
            .and_among("position", Some(positions))
            .all()
            .await
    }

    pub async fn revision(&self, release: &Release, which: Which<'_>) -> Result<Option<Revision>> {
        let mut select = self.statement(REVISIONS).with(release.pk);
        match which {
            Which::Id(id) => select.push(" AND id = ").bind(id),
            Which::Number(number) => {
                select.push(" AND number = ").bind(number);
                select.push(" ORDER BY in_cluster DESC, position DESC")
            }
            Which::DeployedAt(time) => select.push(" AND pk = (SELECT revision FROM deployment WHERE since <= ").bind(time).push(
                " AND coalesce(until, '~') > $2 AND release = $1 ORDER BY ordinal DESC LIMIT 1)",
            ),
            Which::Current => select.push(" AND pk = (SELECT current FROM release WHERE pk = $1)"),
            Which::BaselineOf(revision) => {
                select.push(" AND id = ").bind(revision.baseline_id.as_deref())
            }
            Which::FirstOfInstallation(number) => {
                select.push(" AND installation = ").bind(number).push(" ORDER BY position")
            }
        };
        select.first().await
    }

    /// The major version of the Helm that wrote `revision`, and the top-level keys that hold the
    /// values of its enabled subcharts.
    pub async fn helm_and_subcharts(&self, revision: &Revision) -> Result<(u8, Vec<String>)> {
        let select = self.statement("SELECT helm, subcharts FROM revision WHERE id = $1");
        let (helm, subcharts): (i64, JsonText<Vec<_>>) = select.with(&*revision.id).one().await?;
        Ok((helm as u8, subcharts.into()))
    }

    /// The resource, name and image of each container that `revision` rendered.
    pub async fn images(&self, revision: &Revision) -> Result<Vec<[String; 3]>> {
        let select = self.statement("SELECT images FROM revision WHERE id = $1");
        let (JsonText(images),) = select.with(&*revision.id).one().await?;
        Ok(images.unwrap_or_default())
    }
}

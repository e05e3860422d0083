//! Reading releases, revisions and their values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::types::{Json, Text};
use utoipa::ToSchema;

use super::parts::{Layer, assemble};
use super::sql::{Stamp, json_text};
use super::{Result, Sealed, Store, Stored};
use crate::audit::Origin;
use crate::release::{Driver, Status};
use crate::seal::{Key, Secrets, Tampered};
use crate::values::{Path, Value};

/// From here on, looking up every path that any release has is quicker than reading every change of
/// this one.
const LONG_HISTORY: i64 = 1000;

/// A release with its latest revision.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Release {
    #[serde(skip)]
    pub(super) pk: i64,
    pub cluster: String,
    /// Where Helm stores it.
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub uninstalled_at: Option<Timestamp>,
    /// How many revisions are on record.
    pub revisions: u32,
    pub open_findings: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Revision {
    #[sqlx(rename = "revision_id")]
    pub id: String,
    pub revision: u32,
    /// Counts from 1, and goes up when the release is installed anew.
    pub installation: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    #[schema(value_type = String, format = DateTime)]
    pub recorded_at: Timestamp,
    pub description: String,
    /// The user who wrote it, where the guard saw that.
    pub actor: Option<String>,
    /// The program that wrote it.
    pub client: Option<String>,
    /// False once Helm has deleted it.
    pub in_cluster: bool,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub is_rollback: bool,
    /// How many values it set against the chart's defaults.
    pub overrides: u32,
    #[serde(skip)]
    pub position: i64,
    #[serde(skip)]
    pub was_deployed: bool,
}

/// Every leaf of a revision, with the position since which it has been so.
pub type Leaves = BTreeMap<Path, (i64, Leaf)>;

/// The state of one leaf path, masked.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub origin: Origin,
    /// `None` where a null deleted it, or where `{}` was supplied over a map.
    pub computed: Option<Value>,
    pub supplied: Option<Value>,
    /// The default that a supplied or carried value hides.
    pub chart_default: Option<Value>,
}

impl Leaf {
    /// `origin`, `value`, `supplied` and `chart_default`.
    pub(super) fn columns(&self) -> [Option<String>; 4] {
        let supplied = self.supplied.as_ref().filter(|_| self.supplied != self.computed);
        let [value, supplied, default] =
            [self.computed.as_ref(), supplied, self.chart_default.as_ref()]
                .map(|value| value.map(json_text));
        [Some(self.origin.to_string()), value, supplied, default]
    }
}

/// A path's state from one position on. `leaf` is `None` where it ceased to be a leaf.
pub struct LeafAt {
    pub path: Path,
    pub position: i64,
    pub leaf: Option<Leaf>,
}

impl sqlx::FromRow<'_, sqlx::sqlite::SqliteRow> for LeafAt {
    fn from_row(row: &sqlx::sqlite::SqliteRow) -> sqlx::Result<Self> {
        use sqlx::Row;
        let value = |column| {
            row.try_get::<Option<Json<Value>>, _>(column).map(|json| json.map(|json| json.0))
        };
        let origin = row.try_get::<Option<String>, _>("origin")?.map(Origin::try_from).transpose();
        let (computed, supplied, chart_default) =
            (value("value")?, value("supplied")?, value("chart_default")?);
        let leaf = origin.map_err(|error| sqlx::Error::Decode(error.into()))?.map(|origin| {
            let supplied =
                supplied.or_else(|| computed.clone().filter(|_| origin == Origin::Supplied));
            Leaf { origin, computed, supplied, chart_default }
        });
        Ok(Self {
            path: row.try_get::<Text<Path>, _>("path")?.0,
            position: row.try_get("position")?,
            leaf,
        })
    }
}

/// `None` matches any.
#[derive(Clone, Copy, Default)]
pub struct ReleaseFilter<'a> {
    pub cluster: Option<&'a str>,
    /// Stands for `cluster` if one is on record by that name.
    pub context: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub release: Option<&'a str>,
}

/// A way to name one revision of a release.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Id(&'a str),
    /// The latest record that has this number.
    Number(u32),
    DeployedAt(Timestamp),
    /// The latest earlier revision of the same installation that was deployed.
    BaselineOf(&'a Revision),
}

impl Store {
    pub async fn releases(&self, filter: ReleaseFilter<'_>) -> Result<Vec<Release>> {
        let mut query = sqlx::QueryBuilder::new(
            "SELECT l.pk, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision, r.id AS revision_id,
                    iif(l.uninstalled_at IS NULL, r.status, 'uninstalled') AS status, r.chart, r.chart_version, r.app_version,
                    r.deployed_at, l.uninstalled_at,
                    (SELECT max(position) + 1 FROM revision WHERE release = l.pk) AS revisions,
                    (SELECT count(*) FROM finding f WHERE f.release = l.pk AND resolved_at IS NULL AND declaration IS NULL
                        AND f.id NOT IN (SELECT finding FROM acknowledgement)) AS open_findings
             FROM release l CROSS JOIN revision r ON r.pk = l.head WHERE true",
        );
        filter.push_to(&mut query, "l.name");
        query.push(" ORDER BY l.cluster, l.namespace, l.name");
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    pub async fn has_several_clusters(&self) -> Result<bool> {
        let sql = "SELECT coalesce(min(cluster) < max(cluster), false) FROM release";
        Ok(sqlx::query_scalar(sql).fetch_one(&self.readers).await?)
    }

    /// Oldest first.
    pub async fn revisions(&self, release: &Release) -> Result<Vec<Revision>> {
        Ok(revisions_of(release)
            .push(" ORDER BY position")
            .build_query_as()
            .fetch_all(&self.readers)
            .await?)
    }

    pub async fn revision(&self, release: &Release, which: Which<'_>) -> Result<Option<Revision>> {
        let mut query = revisions_of(release);
        match which {
            Which::Id(id) => query.push(" AND revision_id = ").push_bind(id),
            Which::Number(number) => query.push(" AND revision = ").push_bind(number),
            Which::DeployedAt(time) => {
                query.push(" AND deployed_from <= ").push_bind(Stamp::from(time));
                query.push(" AND coalesce(deployed_until, '~') > ").push_bind(Stamp::from(time))
            }
            Which::BaselineOf(revision) => {
                query
                    .push(" AND deployed_from IS NOT NULL AND position < ")
                    .push_bind(revision.position);
                query.push(" AND installation = ").push_bind(revision.installation)
            }
        };
        Ok(query
            .push(" ORDER BY position DESC LIMIT 1")
            .build_query_as()
            .fetch_optional(&self.readers)
            .await?)
    }

    pub async fn leaves(&self, release: &Release, revision: &Revision) -> Result<Leaves> {
        // With `max()`, SQLite takes the other columns from the row that has the maximum.
        let by_row = "SELECT path.path, position, origin, value, supplied, chart_default FROM (
                       SELECT path AS pk, max(position) AS position, origin, value, supplied, chart_default
                       FROM leaf WHERE release = ? AND position <= ? GROUP BY +path
                   ) CROSS JOIN path USING (pk)";
        let by_path = "SELECT path.path, position, origin, value, supplied, chart_default
                       FROM path CROSS JOIN leaf ON release = $1 AND leaf.path = pk AND position =
                           (SELECT max(position) FROM leaf WHERE path = pk AND release = $1 AND position <= $2)";
        let sql = if revision.position < LONG_HISTORY { by_row } else { by_path };
        let rows: Vec<LeafAt> = sqlx::query_as(sql)
            .bind(release.pk)
            .bind(revision.position)
            .fetch_all(&self.readers)
            .await?;
        Ok(rows.into_iter().filter_map(|row| Some((row.path, (row.position, row.leaf?)))).collect())
    }

    /// The sensitive values that all revisions of `release` have shown.
    pub async fn secrets(&self, key: &Key, release: &Release) -> Result<Secrets> {
        let query =
            sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?").bind(release.pk);
        let sealed: Option<Sealed> = query.fetch_optional(&self.readers).await?;
        Ok(sealed.ok_or(Tampered)?.open(key)?)
    }

    /// The whole record of `revision`, unmasked.
    pub async fn stored(&self, key: &Key, revision: &Revision) -> Result<Stored> {
        let query =
            sqlx::query_scalar("SELECT record FROM revision WHERE id = ?").bind(&revision.id);
        let root: Vec<u8> = query.fetch_one(&self.readers).await?;
        let fetch = |ids| async { Layer::fetch(&mut *self.readers.acquire().await?, ids).await };
        Ok(assemble(key, &[root.try_into().map_err(|_| Tampered)?], fetch)
            .await?
            .pop()
            .ok_or(Tampered)?)
    }
}

impl Release {
    /// Matches this release alone.
    pub fn filter(&self) -> ReleaseFilter<'_> {
        let Self { cluster, namespace, release, .. } = self;
        ReleaseFilter {
            cluster: Some(cluster),
            context: None,
            namespace: Some(namespace),
            release: Some(release),
        }
    }
}

impl ReleaseFilter<'_> {
    /// Adds its conditions to a `WHERE` clause in which `name` is the column of the release's name.
    pub(super) fn push_to(&self, query: &mut sqlx::QueryBuilder<sqlx::Sqlite>, name: &'static str) {
        for (column, wanted) in
            [("cluster", self.cluster), ("namespace", self.namespace), (name, self.release)]
        {
            if let Some(wanted) = wanted {
                query.push(format_args!(" AND {column} = ")).push_bind(wanted);
            }
        }
        if let (None, Some(context)) = (self.cluster, self.context) {
            query.push(" AND cluster = coalesce((SELECT known.cluster FROM release known WHERE known.cluster = ");
            query.push_bind(context).push("), cluster)");
        }
    }
}

fn revisions_of(release: &Release) -> sqlx::QueryBuilder<sqlx::Sqlite> {
    let mut query = sqlx::QueryBuilder::new(
        "SELECT revision_id, revision, installation, status, chart, chart_version, app_version, deployed_at, recorded_at,
                description, actor, client, in_cluster, driver, is_rollback, overrides, position,
                deployed_from IS NOT NULL AS was_deployed
         FROM revisions WHERE true",
    );
    release.filter().push_to(&mut query, "release");
    query
}

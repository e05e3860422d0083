//! Reading the path that each of many releases has taken, with just enough to plan a way back.

use std::collections::HashMap;

use super::{Reader, Result};
use crate::release::Driver;

#[derive(sqlx::FromRow)]
pub struct Ancestor {
    /// The archive's keys of revisions are texts.
    pk: String,
    parent: Option<String>,
    /// The release's key, if this is its current revision.
    current_of: Option<i64>,
    pub id: String,
    #[sqlx(try_from = "i64")]
    pub number: u32,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    pub position: i64,
    pub was_deployed: bool,
    pub in_cluster: bool,
    pub client: Option<String>,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub chart_version: String,
    pub app_version: String,
}

impl Reader {
    /// For each release, oldest first. It leaves out what a restore has undone.
    pub async fn ancestries(&self, releases: &[i64]) -> Result<Vec<Vec<Ancestor>>> {
        let mut select = self.statement(
            "SELECT CAST(r.pk AS TEXT) AS pk, CAST(parent AS TEXT) AS parent,
                    CASE WHEN r.pk = l.current THEN l.pk END AS current_of, id, number,
                    installation, position, was_deployed, deleted_at IS NULL AS in_cluster, client,
                    r.driver, chart_version, app_version
             FROM release l JOIN revision r ON r.release = l.pk WHERE position IS NOT NULL",
        );
        select.and_among("l.pk", Some(releases));
        let rows: Vec<Ancestor> = select.all().await?;
        let current: HashMap<_, _> =
            rows.iter().filter_map(|row| Some((row.current_of?, row.pk.clone()))).collect();
        let mut by_key: HashMap<_, _> = rows.into_iter().map(|row| (row.pk.clone(), row)).collect();

        let ancestry = |release| {
            let mut take = |pk: Option<&String>| by_key.remove(pk?);
            let latest = take(current.get(release));
            let mut ancestry =
                Vec::from_iter(std::iter::successors(latest, |it| take(it.parent.as_ref())));
            ancestry.reverse();
            ancestry
        };
        Ok(releases.iter().map(ancestry).collect())
    }
}

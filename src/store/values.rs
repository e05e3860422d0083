//! Reading the values of revisions. A row holds a leaf's state from one position until another.

use std::collections::BTreeMap;

use sqlx::types::Text;

use super::sql::JsonText;
use super::{Reader, Release, Result, Revision};
use crate::audit::Origin;
use crate::review::Leaf;
use crate::values::{Path, Value};

/// Every leaf of a revision, with the position since which it has been so.
pub type Leaves = BTreeMap<Path, (i64, Leaf)>;

const COLUMNS: &str = "p.path, position, until, origin, value, supplied, chart_default";

/// Matches the rows of the release `$1` that hold at the position `$2`.
const IN_FORCE: &str =
    "release = $1 AND position <= $2 AND coalesce(until > $2, true) AND origin IS NOT NULL";

#[derive(sqlx::FromRow)]
pub struct LeafState {
    pub path: Text<Path>,
    pub position: i64,
    pub until: Option<i64>,
    /// `None` where the path ceased to be a leaf.
    #[sqlx(flatten, try_from = "LeafColumns")]
    pub leaf: Option<Leaf>,
}

#[derive(sqlx::FromRow)]
struct LeafColumns {
    origin: Option<String>,
    value: JsonText<Value>,
    supplied: JsonText<Value>,
    chart_default: JsonText<Value>,
}

impl From<LeafColumns> for Option<Leaf> {
    fn from(row: LeafColumns) -> Self {
        let (origin, computed) = (Origin::try_from(row.origin?).ok()?, row.value.0);
        let supplied =
            row.supplied.0.or_else(|| computed.clone().filter(|_| origin == Origin::Supplied));
        Some(Leaf { origin, computed, supplied, chart_default: row.chart_default.0 })
    }
}

impl LeafState {
    fn entry(self) -> Option<(Path, (i64, Leaf))> {
        Some((self.path.0, (self.position, self.leaf?)))
    }
}

impl Reader {
    pub async fn leaves(&self, release: &Release, revision: &Revision) -> Result<Leaves> {
        let sql =
            format!("SELECT {COLUMNS} FROM leaf JOIN path p ON p.pk = leaf.path WHERE {IN_FORCE}");
        let rows = self.statement(sql).with(release.pk).with(revision.position).all().await?;
        Ok(rows.into_iter().filter_map(LeafState::entry).collect())
    }

    /// The states up to `revision`, by path and then oldest first: all those at `paths`, or else
    /// at each of its paths those with the value that it has there.
    pub async fn leaf_states(
        &self,
        release: &Release,
        revision: &Revision,
        paths: Option<&[i64]>,
    ) -> Result<Vec<LeafState>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM leaf JOIN path p ON p.pk = leaf.path
             WHERE release = $1 AND position <= $2"
        );
        let mut select = self.statement(sql).with(release.pk).with(revision.position);
        if paths.is_none() {
            let state = "concat(leaf.path, ' ', leaf.value)";
            select
                .push(format_args!(" AND {state} IN (SELECT {state} FROM leaf WHERE {IN_FORCE})"));
        }
        select.and_among("leaf.path", paths).push(" ORDER BY leaf.path, position").all().await
    }

    /// For each release's key and two of its positions, the earlier first: the leaves at each
    /// position that the other does not have as they are.
    pub async fn differing_leaves(&self, pairs: &[[i64; 3]]) -> Result<Vec<[Leaves; 2]>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            pair: i64,
            is_later: bool,
            #[sqlx(flatten)]
            state: LeafState,
        }
        let mut sides = vec![<[Leaves; 2]>::default(); pairs.len()];
        if pairs.is_empty() {
            return Ok(sides);
        }
        let mut select = self.statement("WITH wanted (pair, pk, earlier, later) AS (VALUES ");
        for (index, [release, earlier, later]) in pairs.iter().enumerate() {
            select.push(if index == 0 { "(" } else { ", (" }).bind(index);
            select.push(format_args!(", {release}, {earlier}, {later})"));
        }
        select.push(format_args!(
            ") SELECT pair, position > earlier AS is_later, {COLUMNS} FROM (
                 SELECT * FROM wanted JOIN leaf ON release = pk
                 WHERE position <= earlier AND until > earlier AND until <= later
                 UNION ALL
                 SELECT * FROM wanted JOIN leaf ON release = pk
                 WHERE position > earlier AND position <= later AND coalesce(until > later, true)
             ) leaf JOIN path p ON p.pk = leaf.path"
        ));
        for Row { pair, is_later, state } in select.all().await? {
            sides[pair as usize][usize::from(is_later)].extend(state.entry());
        }
        Ok(sides)
    }
}

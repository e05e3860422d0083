//! Publishing a release's values. A leaf holds from its position until it is replaced, so those
//! that begin before the overlap and last into it need care.

use super::Result;
use super::columns::LEAF;
use super::overlap::Overlap;
use super::step::Step;

const ROWS: &str = "
    json_to_recordset($1::json) t (release bigint, position bigint, written text, until bigint,
        changed_at bigint, changes bigint, origin text, value text, supplied text,
        chart_default text, change text, before text, source text)";

impl Step<'_> {
    /// If the logbook `may_mask_otherwise` than it did, the leaves that last are sent again.
    pub(super) async fn leaves(&mut self, may_mask_otherwise: bool) -> Result<()> {
        let Overlap { from, is_continuous, position_offset, .. } = self.overlap;
        let archived_from = self.overlap.archived_from();
        self.execute("DELETE FROM leaf WHERE release = $1 AND position >= $2", archived_from)
            .await?;
        let ending = if is_continuous { "NULL::bigint" } else { "$2" };
        let sql = format!(
            "UPDATE leaf SET until = {ending} WHERE release = $1 AND origin IS NOT NULL
             AND coalesce(until, $2) >= $2 AND until IS DISTINCT FROM {ending}"
        );
        self.execute(&sql, archived_from).await?;

        let select = LEAF.select_as_json(&format!(
            "'release', $2, 'position', t.position + {position_offset},
             'until', t.until + {position_offset}, 'written', p.path"
        ));
        let select =
            format!("{select} FROM leaf t CROSS JOIN path p ON p.pk = t.path WHERE release = $1");
        let earlier = format!("{select} AND +position < $3 AND origin IS NOT NULL");
        if is_continuous {
            let which =
                if may_mask_otherwise { "coalesce(until, $3) >= $3" } else { "until >= $3" };
            let update = format!(
                "UPDATE leaf v SET (until, origin, value, supplied, chart_default) =
                     (t.until, t.origin, t.value, t.supplied, t.chart_default)
                 FROM {ROWS} WHERE v.release = t.release AND v.path = key_of(t.written)
                 AND v.until IS NULL AND v.origin IS NOT NULL"
            );
            self.copy(&format!("{earlier} AND {which}"), from, &update).await?;
        } else {
            let carry_over = format!(
                "INSERT INTO leaf (release, position, path, until, origin, value, supplied, chart_default)
                 SELECT release, {archived_from}, key_of(written), until, origin, value, supplied,
                        chart_default FROM {ROWS}"
            );
            self.copy(&format!("{earlier} AND coalesce(until > $3, true)"), from, &carry_over)
                .await?;
        }
        let insert = format!(
            "INSERT INTO leaf SELECT release, position, key_of(written), until, changed_at, changes,
                 origin, value, supplied, chart_default, change, before, source FROM {ROWS}"
        );
        self.copy(&format!("{select} AND position >= $3"), from, &insert).await
    }
}

//! The browsers that are signed in. Every server on one database shares them.

use jiff::Timestamp;

use super::{Reader, Result};

pub struct Sessions<'a>(&'a Reader);

impl Reader {
    pub fn sessions(&self) -> Sessions<'_> {
        Sessions(self)
    }
}

impl Sessions<'_> {
    /// Also clears away those that have expired.
    pub async fn open(&self, id: &str, sealed: &[u8], expires_at: Timestamp) -> Result<()> {
        let sweep = self.0.statement("DELETE FROM session WHERE expires_at <= $1");
        sweep.with(Timestamp::now()).execute().await?;
        let insert = self.0.statement("INSERT INTO session VALUES ($1, $2, $3)");
        insert.with(id).with(sealed.to_vec()).with(expires_at).execute().await
    }

    /// What it holds, unless it has ended or expired.
    pub async fn find(&self, id: &str) -> Result<Option<Vec<u8>>> {
        let select =
            self.0.statement("SELECT sealed FROM session WHERE id = $1 AND expires_at > $2");
        Ok(select.with(id).with(Timestamp::now()).first().await?.map(|(sealed,)| sealed))
    }

    pub async fn end(&self, id: &str) -> Result<()> {
        self.0.statement("DELETE FROM session WHERE id = $1").with(id).execute().await
    }
}

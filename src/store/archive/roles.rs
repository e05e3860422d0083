//! Making the roles that use an archive.

use sqlx::{AssertSqlSafe, Connection};

use super::{Archive, Result};

pub enum Duty {
    /// Writes, and reads back, the rows of this cluster.
    Publish(String),
    /// Answers questions, keeps sessions and applies the retention.
    Serve,
    /// Sees the views.
    Read,
}

impl Archive {
    /// Makes `role` unless it is there, and gives it one more duty.
    pub async fn admit(&self, role: &str, password: Option<&str>, duty: &Duty) -> Result<()> {
        let mut connection = self.connect_and_set_up().await?;
        let mut transaction = connection.begin().await?;
        // These statements take no arguments, so PostgreSQL is asked to quote them.
        let write = "
            SELECT CASE WHEN NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $1::name)
                        THEN format('CREATE ROLE %I LOGIN PASSWORD %L', $1, $2)
                        WHEN $2 IS NOT NULL THEN format('ALTER ROLE %I PASSWORD %L', $1, $2) END";
        let query = sqlx::query_scalar(write).bind(role).bind(password);
        let statement: Option<String> = query.fetch_one(&mut *transaction).await?;
        if let Some(statement) = statement {
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut *transaction).await?;
        }
        let (duty, cluster) = match duty {
            Duty::Publish(cluster) => ("publish", Some(cluster)),
            Duty::Serve => ("serve", None),
            Duty::Read => ("read", None),
        };
        let admit = sqlx::query("CALL admit($1::name, $2, $3)").bind(role).bind(duty).bind(cluster);
        admit.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

//! Where the archive is, and how to get in. Nothing here prints a password.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use reqwest::Url;
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

use crate::bom;

#[derive(Clone)]
pub struct ArchiveAddress(Arc<PgConnectOptions>);

impl ArchiveAddress {
    pub fn is_url(text: &str) -> bool {
        let scheme = text.trim_start().split_once(':').map(|(scheme, _)| scheme.to_lowercase());
        matches!(scheme.as_deref(), Some("postgres" | "postgresql"))
    }

    /// What the URL leaves out comes from `PGPASSWORD`, `~/.pgpass` and the like, as for `psql`.
    pub fn new(url: &str, password_file: Option<&Path>) -> anyhow::Result<Self> {
        const EXPECTED: &str = "an archive is a URL such as postgres://user@db.example.org/logbook";
        ensure!(Self::is_url(url), EXPECTED);
        let url: Url = url.trim().parse().ok().context(EXPECTED)?;
        // The rest of such a password would be taken for the database's name, and printed.
        let has_stray_user = url.path().contains('@')
            || url.fragment().is_some()
            || url.query_pairs().any(|(name, _)| name.contains('@'));
        ensure!(
            !has_stray_user,
            "{EXPECTED}, with any / ? or # of a password written as %2F %3F or %23"
        );
        let mut options = PgConnectOptions::from_url(&url).ok().context(EXPECTED)?;
        if let Some(file) = password_file {
            options = options.password(&read_password(file)?);
        }
        let host = options.get_host().trim_matches(['[', ']']);
        let is_local = options.get_socket().is_some()
            || host.starts_with('/')
            || host == "localhost"
            || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback());
        // `require` would encrypt to whoever answers, and `prefer` not even that.
        let mode = match options.get_ssl_mode() {
            PgSslMode::Allow | PgSslMode::Prefer if is_local => PgSslMode::Disable,
            PgSslMode::Allow | PgSslMode::Prefer | PgSslMode::Require => PgSslMode::VerifyFull,
            chosen => chosen,
        };
        // PgBouncer refuses `extra_float_digits`, and PostgreSQL's default is exact.
        let options =
            options.ssl_mode(mode).application_name("helm-logbook").extra_float_digits(None);
        Ok(Self(Arc::new(options.disable_statement_logging())))
    }

    pub(super) fn options(&self) -> PgConnectOptions {
        (*self.0).clone()
    }

    pub(super) fn explain(&self, cause: String) -> String {
        if cause.contains("certificate") {
            format!("{cause}. Name the server's authority with sslrootcert=FILE in the URL")
        } else if cause.contains("TLS") {
            format!("{cause}. To connect without TLS, say so with sslmode=disable in the URL")
        } else {
            cause
        }
    }
}

/// The one line of a file, as an editor or `echo` saved it.
pub fn read_password(file: &Path) -> anyhow::Result<String> {
    let text = bom::read_to_string(file)
        .with_context(|| format!("cannot read the password in {}", file.display()))?;
    let password = text.trim_matches(['\r', '\n']);
    ensure!(
        !password.is_empty() && !password.contains(['\r', '\n', '\0']),
        "{} must hold a password on one line",
        file.display()
    );
    Ok(password.into())
}

impl fmt::Display for ArchiveAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (host, port) = (self.0.get_host(), self.0.get_port());
        write!(f, "{host}:{port}/{}", self.0.get_database().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case("postgres://app:/hunter@db/logbook")]
    #[case("postgres://app:12?hunter@db/logbook")]
    #[case("postgres://app:12#hunter@db/logbook")]
    #[case("postgres://app:x/hunter@db/logbook")]
    #[case("postgres:/app:hunter@db/logbook")]
    fn a_mistyped_url_is_refused_and_not_repeated(#[case] url: &str) {
        assert!(ArchiveAddress::is_url(url));
        let error = format!("{:#}", ArchiveAddress::new(url, None).err().unwrap());
        assert!(error.contains("a URL such as") && !error.contains("hunter"), "{error}");
    }
}

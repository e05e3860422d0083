use std::path::PathBuf;

use crate::cli::{Exit, Options, output};
use crate::store::{Archive, Duty, read_password};

/// Make a role in the archive for a cluster, a server or a reader
#[derive(clap::Args)]
#[command(after_help = "Example:
  helm-logbook archive-role prod-eu --publishes prod-eu --password-file prod-eu.password \\
    --archive postgres://owner@db.example.org/logbook")]
pub struct Args {
    /// The role's name. If it exists, it gets this duty as well
    role: String,

    /// The archive, as its owner. It is set up if it is empty
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL")]
    archive: String,

    /// The password to give the role
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,

    #[command(flatten)]
    duty: DutyFlags,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct DutyFlags {
    /// It writes, and reads back, the rows of this cluster alone
    #[arg(long, value_name = "CLUSTER")]
    publishes: Option<String>,

    /// It answers for the whole fleet, with --db
    #[arg(long)]
    serves: bool,

    /// It sees only the views, as for Grafana
    #[arg(long)]
    reads: bool,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let password = self.password_file.as_deref().map(read_password).transpose()?;
        let (duty, what) = match self.duty.publishes {
            Some(cluster) => (Duty::Publish(cluster.clone()), format!("publish cluster {cluster}")),
            None if self.duty.serves => (Duty::Serve, "serve the archive".into()),
            None => (Duty::Read, "read the views".into()),
        };
        let archive = Archive::new(options.archive_address(&self.archive)?);
        archive.admit(&self.role, password.as_deref(), &duty).await?;
        output::note(&format!("The role {} may {what}.", self.role));
        Ok(Exit::Clean)
    }
}

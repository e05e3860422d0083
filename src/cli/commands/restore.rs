use std::collections::BTreeSet;

use anyhow::ensure;

use crate::cli::{Exit, Options, output};
use crate::review::had_policy;
use crate::seal::Key;
use crate::store::{Archive, Location};
use crate::text::{count, enumerate};

/// Make a cluster's database anew from the archive, with that cluster's key
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook restore --archive postgres://prod-eu@db.example.org/logbook --cluster prod-eu \\
    --db logbook.db --key-file logbook.key --config policy.yaml
  helm-logbook restore --archive postgres://staging@db.example.org/logbook staging-eu staging-us")]
pub struct Args {
    /// The clusters that shared the database, beside any that --cluster names
    #[arg(value_name = "CLUSTER")]
    clusters: Vec<String>,

    /// The archive
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL", hide_env_values = true)]
    archive: String,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let named = options.named_place()?.cluster;
        let clusters: BTreeSet<_> = self.clusters.into_iter().chain(named).collect();
        ensure!(!clusters.is_empty(), "name the cluster with --cluster, or several as arguments");
        let location = options.location()?;
        let file = &location.database;
        // SQLite would lay an old log over the new file.
        for taken in [file.clone(), location.companion("-wal")] {
            ensure!(
                !taken.exists(),
                "{} exists: move it aside, or name another --db",
                taken.display()
            );
        }
        let key = Key::read(&location.key)?;
        let archive = Archive::open(options.archive_address(&self.archive)?).await?;
        for cluster in &clusters {
            archive.check_key(cluster, &key).await?;
            // Its history is judged again, and without its policy a page could end for good.
            ensure!(
                options.config.is_some()
                    || !archive.rules(cluster).await?.iter().any(|rules| had_policy(rules)),
                "cluster {cluster} was judged with a policy file: name that with --config, or an empty file to do without"
            );
        }

        // The file gets its name only once it is whole.
        std::fs::create_dir_all(location.folder())?;
        let scratch =
            tempfile::Builder::new().prefix("restoring-").tempdir_in(location.folder())?;
        let draft = Location { database: scratch.path().join("logbook.db"), ..location.clone() };
        let recorder = options.recorder(draft.clone()).await?;
        let mut revisions = 0;
        for cluster in &clusters {
            revisions += archive.restore(cluster, recorder.writer()).await?;
        }
        recorder.review_all().await?;
        recorder.writer().close().await;
        ensure!(!draft.companion("-wal").exists(), "the new database could not be closed");
        std::fs::rename(&draft.database, file)?;
        output::note(&format!(
            "Restored {} of {} to {}.",
            count(revisions, "revision"),
            enumerate(&clusters, 10),
            file.display()
        ));
        Ok(Exit::Clean)
    }
}

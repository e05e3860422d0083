use std::collections::BTreeSet;
use std::fs::File;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::open_input;
use crate::cli::{Exit, Options, output};
use crate::daemon::stop_on_signal;
use crate::seal::Key;
use crate::store::{Archive, Location};
use crate::text::{count, enumerate};

/// Put a backup in place of the database, or rebuild it from the archive
#[derive(clap::Args)]
#[command(after_help = "Examples:
  helm-logbook restore logbook-2026-03-02.db --db logbook.db --key-file logbook.key
  helm-logbook restore --archive postgres://prod-eu@db.example.org/logbook --cluster prod-eu
  helm-logbook restore --archive postgres://staging@db.example.org/logbook staging-eu staging-us")]
pub struct Args {
    /// What `backup` wrote; - is standard input. With --archive: the clusters that shared the
    /// database, beside any that --cluster names
    #[arg(value_name = "FILE|CLUSTER")]
    sources: Vec<PathBuf>,

    /// Rebuild the database from the archive at this postgres:// URL
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL")]
    archive: Option<String>,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        // A daemon's environment names its archive also when a file is to be restored.
        let is_backup =
            |file: &Path| !options.is_flag("archive") && (file == Path::new("-") || file.is_file());
        match (&self.sources[..], &self.archive) {
            ([file], archive) if archive.is_none() || is_backup(file) => {
                from_backup(file, options).await?
            }
            (clusters, Some(archive)) => from_archive(archive, clusters, options).await?,
            (_, None) => bail!("name one backup file, or the archive with --archive"),
        }
        Ok(Exit::Clean)
    }
}

async fn from_backup(file: &Path, options: &Options) -> anyhow::Result<()> {
    let (location, backup) = (options.location()?, open(file)?);
    // Cancelling the work on a signal removes the unfinished copy.
    let restored = stop_on_signal()?.run_until_cancelled(location.restore(Box::new(backup))).await;
    let restored = restored
        .context("interrupted: the database is as it was")?
        .context("cannot restore the backup")?;
    output::note(&format!(
        "Restored {} to {}.",
        count(restored.revisions as usize, "revision"),
        location.database.display()
    ));
    restored.problems.iter().for_each(|problem| output::note(problem));
    Ok(())
}

fn open(file: &Path) -> anyhow::Result<File> {
    let log = Location::new(file.into(), None).companion("-wal");
    ensure!(
        !log.metadata().is_ok_and(|log| log.len() > 0),
        "{} is not a backup, since its latest changes are in {}: make one with `helm-logbook backup`",
        file.display(),
        log.display()
    );
    let backup =
        open_input(file).with_context(|| format!("cannot open the backup {}", file.display()))?;
    ensure!(!backup.is_terminal(), "a backup is not text: pipe it in, or name a file");
    Ok(backup)
}

async fn from_archive(url: &str, clusters: &[PathBuf], options: &Options) -> anyhow::Result<()> {
    let clusters = clusters.iter().map(|name| name.to_string_lossy().into_owned());
    let clusters: BTreeSet<_> = clusters.chain(options.cluster.clone()).collect();
    ensure!(!clusters.is_empty(), "name the cluster with --cluster, or several as arguments");
    let location = options.location()?;
    let file = &location.database;
    // SQLite would apply an old write-ahead log to the new file.
    for taken in [file.clone(), location.companion("-wal")] {
        ensure!(!taken.exists(), "{} exists: move it aside, or name another --db", taken.display());
    }
    let key = Key::read(&location.key)?;
    let archive = Archive::open(options.archive_address(url)?).await?;
    for cluster in &clusters {
        archive.check_key(cluster, &key).await?;
    }

    // The file gets its name only once it is whole.
    std::fs::create_dir_all(location.folder())?;
    let scratch = tempfile::Builder::new().prefix("restoring-").tempdir_in(location.folder())?;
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
    Ok(())
}

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::cli::{Exit, Options, output};
use crate::daemon::stop_on_signal;
use crate::store::Store;
use crate::text::count;

/// Copy the database, also while the daemon writes to it
#[derive(clap::Args)]
#[command(after_help = "\
It exits with 2, after writing the copy, if the database is damaged or its key is missing. The \
key is not in the copy.

Example:\n  helm-logbook backup logbook-2026-03-02.db")]
pub struct Args {
    /// A file that does not exist yet; - is standard output
    file: PathBuf,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let (location, logbook) = (options.location()?, options.logbook().await?);
        let store = logbook.store()?;
        // Cancelling the work on a signal removes the unfinished copy.
        let stop = stop_on_signal()?;
        let interrupted = "interrupted: no backup was written";
        if self.file == Path::new("-") {
            let mut out = std::io::stdout();
            ensure!(
                !out.is_terminal(),
                "a backup is not text: redirect standard output, or name a file"
            );
            let mut copy =
                stop.run_until_cancelled(store.unnamed_copy()).await.context(interrupted)??;
            let send = tokio::task::spawn_blocking(move || std::io::copy(&mut copy, &mut out));
            let sent = stop.run_until_cancelled(send).await;
            // Unlike an answer that `head` cuts off, a backup that is cut off is a failure.
            let sent = sent.context("interrupted: the backup is cut short")??;
            sent.map_err(|error| anyhow::anyhow!("the backup is cut short: {error}"))?;
        } else {
            stop.run_until_cancelled(store.back_up(&self.file)).await.context(interrupted)??;
        }
        output::note(&format!(
            "Backed up {}. The key is not in the backup: keep a copy of {} somewhere else.",
            location.database.display(),
            location.key.display(),
        ));
        stop.run_until_cancelled(ensure_sound(store))
            .await
            .context("interrupted: the backup is written, but not checked for damage")??;
        Ok(Exit::Clean)
    }
}

/// A damaged logbook is still worth a backup, but the command must fail, so that nobody deletes the
/// earlier ones.
async fn ensure_sound(store: &Store) -> anyhow::Result<()> {
    let key = store.key().await.context("the backup is written, but not checked for damage")?;
    let damage = store.damage(&key).await?;
    damage.iter().for_each(|release| output::note(&release.to_string()));
    ensure!(
        damage.is_empty(),
        "the backup is written, but it holds the damage of {}: keep the earlier backups",
        count(damage.len(), "release")
    );
    Ok(())
}

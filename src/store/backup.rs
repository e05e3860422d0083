//! Copying the database while it is in use, and putting such a copy back.

mod restore;

use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Store;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("{0} exists, and a backup never replaces a file: name another")]
    Exists(PathBuf),
    #[error("cannot write a backup in {0}")]
    Write(PathBuf, #[source] io::Error),
}

impl Store {
    /// Writes a copy that only its owner can read. It appears whole or not at all, and never
    /// replaces a file.
    pub async fn back_up(&self, file: &Path) -> Result<(), BackupError> {
        if file.symlink_metadata().is_ok() {
            return Err(BackupError::Exists(file.into()));
        }
        let folder = folder_of(file);
        let copy = self.copy_into(folder).await?;
        let publish = || {
            copy.as_file().sync_all()?;
            copy.persist_noclobber(file)?;
            std::fs::File::open(folder)?.sync_all()
        };
        publish().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => BackupError::Exists(file.into()),
            _ => BackupError::Write(folder.into(), error),
        })
    }

    /// A copy without a name, to be read once. It is made beside the database, since a pod may
    /// write nowhere else.
    pub async fn unnamed_copy(&self) -> Result<std::fs::File, BackupError> {
        Ok(self.copy_into(self.location.folder()).await?.into_file())
    }

    /// The copy is built anew from the rows of one moment, so nothing that was deleted or
    /// overwritten is in it.
    pub(super) async fn copy_into(&self, folder: &Path) -> Result<NamedTempFile, BackupError> {
        let copy = async {
            let draft = tempfile::Builder::new()
                .prefix(".helm-logbook-")
                .suffix(".partial")
                .tempfile_in(folder)?;
            // The path is absolute, so SQLite cannot take it for a URI.
            let vacuum = sqlx::query("VACUUM INTO CAST(? AS TEXT)")
                .bind(draft.path().as_os_str().as_encoded_bytes());
            vacuum
                .execute(&self.readers)
                .await
                .map_err(|error| io::Error::other(error.to_string()))?;
            Ok(draft)
        };
        copy.await.map_err(|error| BackupError::Write(folder.into(), error))
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

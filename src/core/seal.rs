//! The key that seals records, and everything derived from it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aes_gcm_siv::aead::{Aead, KeyInit, Payload};
use aes_gcm_siv::{Aes256GcmSiv, Nonce};

use crate::bom;
use crate::text::hex;

/// The name of some content: a keyed hash, so that nobody without the key can confirm a guess.
pub type ContentId = [u8; 16];

pub struct Key {
    cipher: Aes256GcmSiv,
    naming: [u8; 32],
    fingerprinting: [u8; 32],
}

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("there is no key at {0}: restore it from your backup, or name it with --key-file")]
    Missing(PathBuf),
    #[error("cannot read the key at {0}")]
    Read(PathBuf, #[source] io::Error),
    #[error("cannot create the key at {0}")]
    Create(PathBuf, #[source] io::Error),
    #[error(
        "{0} is not a key: a key is at least {SHORTEST} random characters, as from `openssl rand -hex 32`"
    )]
    TooShort(PathBuf),
    #[error(
        "the key at {0} is not the one that sealed this database: name the right one with --key-file"
    )]
    Wrong(PathBuf),
}

#[derive(Debug, thiserror::Error)]
#[error("sealed content in the database is damaged or missing")]
pub struct Tampered;

const SHORTEST: usize = 32;

impl Key {
    pub fn read(file: &Path) -> Result<Self, KeyError> {
        let content = std::fs::read(file).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => KeyError::Missing(file.into()),
            _ => KeyError::Read(file.into(), error),
        })?;
        // An editor may add a byte order mark or a line break. A key may be binary, so it is never
        // converted.
        let material = bom::strip(&content).trim_ascii();
        if material.len() < SHORTEST {
            return Err(KeyError::TooShort(file.into()));
        }
        Ok(Self::derive(material))
    }

    /// Writes a new key that only its owner can read. It appears whole or not at all, and never
    /// replaces a file.
    pub fn create(file: &Path) -> Result<Self, KeyError> {
        let write = || -> io::Result<()> {
            let absolute = std::path::absolute(file)?;
            let folder = absolute.parent().unwrap_or(&absolute);
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(draft, "{}", random_material()?)?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(file)?;
            std::fs::File::open(folder)?.sync_all()
        };
        write().map_err(|error| KeyError::Create(file.into(), error))?;
        Self::read(file)
    }

    /// `material` must be random.
    pub fn derive(material: &[u8]) -> Self {
        Self {
            cipher: Aes256GcmSiv::new(
                &blake3::derive_key("helm-logbook v1 sealing", material).into(),
            ),
            naming: blake3::derive_key("helm-logbook v1 content ids", material),
            fingerprinting: blake3::derive_key("helm-logbook v1 fingerprints", material),
        }
    }

    /// A key for masking when there is no database.
    pub fn ephemeral() -> io::Result<Self> {
        Ok(Self::derive(random_material()?.as_bytes()))
    }

    pub fn name(&self, content: &[u8]) -> ContentId {
        first_bytes(blake3::keyed_hash(&self.naming, content).as_bytes())
    }

    /// Eight hex digits that tell whether a masked value changed. They differ between namespaces, so
    /// that deploying guesses in one says nothing about the masks of another.
    pub fn fingerprint(&self, namespace: &str, text: &str) -> String {
        let mut hasher = blake3::Hasher::new_keyed(&self.fingerprinting);
        // No text has this byte.
        hasher.update(namespace.as_bytes()).update(&[0xff]).update(text.as_bytes());
        hasher.finalize().to_hex()[..8].to_owned()
    }

    /// The fingerprint of formats 1 and 2, by which their masks are recognised and replaced.
    pub fn former_fingerprint(&self, text: &str) -> String {
        blake3::keyed_hash(&self.fingerprinting, text.as_bytes()).to_hex()[..8].to_owned()
    }

    /// Encrypts `content` so that it opens under `id` alone. The nonce comes from the id, which
    /// GCM-SIV makes safe.
    pub fn seal(&self, id: &ContentId, content: &[u8]) -> Vec<u8> {
        let sealed =
            self.cipher.encrypt(&Nonce::from(first_bytes(id)), Payload { msg: content, aad: id });
        sealed.expect("content is far below the cipher's limit of 64 GiB")
    }

    pub fn open(&self, id: &ContentId, sealed: &[u8]) -> Result<Vec<u8>, Tampered> {
        self.cipher
            .decrypt(&Nonce::from(first_bytes(id)), Payload { msg: sealed, aad: id })
            .map_err(|_| Tampered)
    }
}

pub fn random_material() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(hex(&bytes))
}

fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|position| bytes[position])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sealed_content_opens_only_whole_under_its_own_id_and_key() {
        let (key, other) = (Key::ephemeral().unwrap(), Key::ephemeral().unwrap());
        let id = key.name(b"content");
        let sealed = key.seal(&id, b"content");
        assert_eq!(key.open(&id, &sealed).unwrap(), b"content");
        assert!(key.open(&id, &sealed[1..]).is_err());
        assert!(key.open(&key.name(b"other"), &sealed).is_err());
        assert!(other.open(&id, &sealed).is_err());
    }

    #[test]
    fn a_key_is_never_replaced_and_survives_an_editor() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("logbook.key");
        let key = Key::create(&file).unwrap();
        assert!(matches!(Key::create(&file), Err(KeyError::Create(..))));

        let text = std::fs::read_to_string(&file).unwrap();
        std::fs::write(&file, format!("\u{feff}{}\r\n\r\n", text.trim())).unwrap();
        assert_eq!(Key::read(&file).unwrap().name(b"x"), key.name(b"x"));

        let binary = [&[0xff, 0xfe][..], &[7; 64]].concat();
        std::fs::write(&file, &binary).unwrap();
        assert_eq!(Key::read(&file).unwrap().name(b"x"), Key::derive(&binary).name(b"x"));
    }
}

//! A token that a daemon demands, or that a client sends.

use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::bom;

const SHARED_LENGTHS: RangeInclusive<usize> = 16..=1024;
/// An ID token lists its user's groups, so it can be long.
const LENGTHS: RangeInclusive<usize> = 1..=32_768;

/// Not `Debug`, so that it cannot reach a log.
pub struct Token(String);

impl From<String> for Token {
    fn from(token: String) -> Self {
        Self(token)
    }
}

impl Token {
    /// For a client, which cannot know what kind of token the daemon takes.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Self::read_within(path, LENGTHS, "")
    }

    /// For `--auth token`, which needs one that cannot be guessed.
    pub fn read_shared(path: &Path) -> anyhow::Result<Self> {
        Self::read_within(path, SHARED_LENGTHS, ": make one with `openssl rand -hex 32`")
    }

    fn read_within(
        path: &Path,
        lengths: RangeInclusive<usize>,
        remedy: &str,
    ) -> anyhow::Result<Self> {
        let token = read_text(path).context("cannot use the token file")?;
        ensure!(
            lengths.contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{} must hold one token of {} to {} ASCII characters without spaces{remedy}",
            path.display(),
            lengths.start(),
            lengths.end(),
        );
        Ok(Self(token))
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }

    /// In constant time, which is how `blake3::Hash` compares.
    pub(super) fn is(&self, offered: &str) -> bool {
        blake3::hash(offered.as_bytes()) == blake3::hash(self.0.as_bytes())
    }
}

/// Without the byte order mark and the line breaks that an editor may add.
pub(super) fn read_text(path: &Path) -> anyhow::Result<String> {
    let text =
        File::open(path).and_then(|file| io::read_to_string(bom::decode(file.take(1 << 20))));
    Ok(text.with_context(|| format!("cannot read {}", path.display()))?.trim().into())
}

//! The shared token, and the browser sessions that stand for it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytes;
use jiff::{SignedDuration, Timestamp};

const LENGTHS: std::ops::RangeInclusive<usize> = 16..=1024;
pub const SESSION: SignedDuration = SignedDuration::from_hours(12);

/// Not `Debug`, so that it cannot reach a log.
pub struct Token(String);

impl Token {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut text = String::new();
        File::open(path)
            .and_then(|file| DecodeReaderBytes::new(file.take(1 << 16)).read_to_string(&mut text))
            .with_context(|| format!("cannot read the token file {}", path.display()))?;
        let token = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            LENGTHS.contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{} must hold one token of {} to {} ASCII characters without spaces: make one with `openssl rand -hex 32`",
            path.display(),
            LENGTHS.start(),
            LENGTHS.end(),
        );
        Ok(Self(token.into()))
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }

    /// In constant time, which is how `blake3::Hash` compares.
    pub(super) fn is(&self, offered: &str) -> bool {
        blake3::hash(offered.trim().as_bytes()) == blake3::hash(self.0.as_bytes())
    }

    /// A cookie's value: its end, signed. It needs no state, so it outlasts a restart, but not a
    /// new token.
    pub(super) fn session(&self, now: Timestamp) -> String {
        let end = (now + SESSION).as_second();
        format!("{end}.{}", self.signature(end))
    }

    pub(super) fn has_session(&self, cookie: &str, now: Timestamp) -> bool {
        let parts = cookie
            .split_once('.')
            .and_then(|(end, hash)| Some((end.parse().ok()?, hash.parse().ok()?)));
        parts.is_some_and(|(end, hash): (i64, blake3::Hash)| {
            hash == self.signature(end) && now.as_second() < end
        })
    }

    fn signature(&self, end: i64) -> blake3::Hash {
        blake3::keyed_hash(
            &blake3::derive_key("helm-logbook browser session", self.0.as_bytes()),
            &end.to_be_bytes(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_holds_only_for_its_token_and_until_its_end() {
        let (token, now) = (Token("one".into()), Timestamp::UNIX_EPOCH);
        let session = token.session(now);
        assert!(token.has_session(&session, now + SESSION / 2));
        assert!(!token.has_session(&session, now + SESSION));
        assert!(!token.has_session(&format!("9{session}"), now));
        assert!(!Token("another".into()).has_session(&session, now));
    }
}

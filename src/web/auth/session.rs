//! Browser sessions, each of which stands for a token.
//!
//! They are kept in the database, so that all servers on one archive share them. The cookie is a
//! key. A row holds the token sealed with that key, under a hash of it, so whoever reads the
//! database gets neither a cookie nor a token.

use std::time::Duration;

use axum::http::{HeaderName, StatusCode};
use jiff::Timestamp;

use super::Cookie;
use crate::logbook::Logbook;
use crate::seal::{ContentId, Key, random_material};
use crate::text::hex;
use crate::web::Problem;

pub const LIFETIME: Duration = Duration::from_hours(12);

pub struct Sessions(pub Logbook);

impl Sessions {
    /// Ends the session that the browser had, and gives the header for its new one.
    pub async fn open(
        &self,
        cookie: &Cookie,
        token: &str,
    ) -> Result<(HeaderName, String), Problem> {
        self.end(cookie).await?;
        let secret = random_material().map_err(|error| {
            Problem::new(StatusCode::INTERNAL_SERVER_ERROR, format!("no random numbers: {error}"))
        })?;
        let (key, id) = derive(&secret);
        let sealed = key.seal(&id, token.as_bytes());
        self.0.sessions().open(&hex(&id), &sealed, Timestamp::now() + LIFETIME).await?;
        Ok(cookie.set(&secret, LIFETIME))
    }

    pub async fn token(&self, cookie: &Cookie) -> Result<Option<String>, Problem> {
        let Some((key, id)) = cookie.value.as_deref().map(derive) else { return Ok(None) };
        let sealed = self.0.sessions().find(&hex(&id)).await?;
        Ok(sealed.and_then(|sealed| String::from_utf8(key.open(&id, &sealed).ok()?).ok()))
    }

    pub async fn end(&self, cookie: &Cookie) -> Result<(), Problem> {
        // Anybody may ask for this, so a made-up cookie must not cost a write.
        if let Some((_, id)) = cookie.value.as_deref().map(derive)
            && self.token(cookie).await?.is_some()
        {
            self.0.sessions().end(&hex(&id)).await?;
        }
        Ok(())
    }
}

fn derive(secret: &str) -> (Key, ContentId) {
    let key = Key::derive(secret.as_bytes());
    let id = key.name(b"session");
    (key, id)
}

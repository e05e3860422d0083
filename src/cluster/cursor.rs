//! How far a list has come, and how large its next page should be.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;

use super::ClusterError;
use crate::release::Object;

/// The API server cuts a page off after a minute. This leaves room for the link to slow down, and
/// for the next records to be larger.
const TIME_PER_PAGE: Duration = Duration::from_secs(10);

/// A place in a list. It outlives a failure, so that the list can go on from there.
pub struct Cursor {
    pub(super) page_size: u32,
    largest_page: u32,
    /// The resource version of the first page, once that has arrived whole.
    version: Option<String>,
    /// The server's token for the page that is being read.
    pub(super) token: Option<String>,
    /// The key of the last object that was handed on.
    last_key: String,
    /// Whether the objects that come next may have been handed on already.
    is_rereading: bool,
}

impl Cursor {
    /// Nothing is known of the link yet, so the first page is small.
    pub(super) fn new(largest_page: u32) -> Self {
        Self {
            page_size: largest_page.div_ceil(16),
            largest_page,
            version: None,
            token: None,
            last_key: String::new(),
            is_rereading: false,
        }
    }

    /// Until the first page is whole there is no token, so a failure leads back to the start.
    pub fn is_at_start(&self) -> bool {
        self.token.is_none()
    }

    /// Moves past `object`, and tells whether this is the first time.
    pub(super) fn advance(&mut self, object: &Object) -> bool {
        // The server sorts by this text, so `a-b/x` comes before `a/x`.
        let key = format!("{}/{}", object.metadata.namespace, object.metadata.name);
        self.is_rereading &= key <= self.last_key;
        if !self.is_rereading {
            self.last_key = key;
        }
        !self.is_rereading
    }

    /// Moves past a whole page. After the last one, returns the version from which to watch.
    pub(super) fn turn_page(
        &mut self,
        page: ListMeta,
        took: Duration,
    ) -> Result<Option<String>, ClusterError> {
        // Later pages may be of a later version. A watch from the earliest misses nothing.
        let version = self.version.take().or(page.resource_version);
        let version = version.ok_or(ClusterError::Garbled)?;
        self.token = page.continue_.filter(|token| !token.is_empty());
        if self.token.is_none() {
            return Ok(Some(version));
        }
        self.version = Some(version);

        let growth = TIME_PER_PAGE.div_duration_f64(took).min(2.0);
        let page_size = (f64::from(self.page_size) * growth) as u32;
        self.page_size = page_size.clamp(1, self.largest_page);
        Ok(None)
    }

    /// Notes that a page failed after `received` objects. Returns the error, unless asking again at
    /// once will lead on from the same place.
    pub(super) fn recover(
        &mut self,
        error: ClusterError,
        received: u32,
    ) -> Result<(), ClusterError> {
        self.is_rereading = !self.is_at_start();
        match error {
            ClusterError::Expired { fresh_token: Some(token) }
                if self.token.as_deref().is_some_and(|expired| expired != token) =>
            {
                self.token = Some(token);
                Ok(())
            }
            ClusterError::Unreachable { .. } | ClusterError::Garbled if received > 0 => {
                let failed_size = self.page_size;
                self.page_size = (received.min(failed_size) / 2).max(1);
                let can_go_on = self.page_size < failed_size && !self.is_at_start();
                if can_go_on { Ok(()) } else { Err(error) }
            }
            // The server may have run out of time before its first object.
            ClusterError::Unreachable { .. }
            | ClusterError::Garbled
            | ClusterError::Refused(504, _) => {
                self.page_size = self.page_size.div_ceil(2);
                Err(error)
            }
            _ => Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(version: &str, token: &str) -> ListMeta {
        ListMeta {
            resource_version: Some(version.into()),
            continue_: Some(token.into()),
            ..ListMeta::default()
        }
    }

    fn on_second_page() -> Cursor {
        let mut cursor = Cursor::new(250);
        cursor.turn_page(page("7", "second"), Duration::ZERO).unwrap();
        cursor
    }

    /// Those of `keys` that are handed on.
    fn read<'a>(cursor: &mut Cursor, keys: &[&'a str]) -> Vec<&'a str> {
        let is_new = |key: &&str| {
            let (namespace, name) = key.split_once('/').unwrap();
            let mut object = Object::default();
            object.metadata.namespace = namespace.into();
            object.metadata.name = name.into();
            cursor.advance(&object)
        };
        keys.iter().copied().filter(is_new).collect()
    }

    #[test]
    fn pages_grow_on_a_fast_link_and_shrink_on_a_slow_one() {
        let mut cursor = Cursor::new(250);
        let sizes = [1, 1, 1, 1, 1, 50, 10, 3600].map(|seconds| {
            cursor.turn_page(page("7", "next"), Duration::from_secs(seconds)).unwrap();
            cursor.page_size
        });
        assert_eq!(sizes, [32, 64, 128, 250, 250, 50, 50, 1]);
    }

    #[test]
    fn a_page_that_broke_off_is_read_again_in_smaller_ones_and_nothing_comes_twice() {
        let mut cursor = on_second_page();
        assert_eq!(read(&mut cursor, &["a-b/x", "a-b/y", "a-b/z", "a/v1"]).len(), 4);
        cursor.recover(ClusterError::Garbled, 4).unwrap();
        assert_eq!((cursor.token.as_deref(), cursor.page_size), (Some("second"), 2));

        assert!(read(&mut cursor, &["a-b/x", "a-b/y"]).is_empty());
        cursor.turn_page(page("7", "third"), Duration::ZERO).unwrap();
        assert_eq!(read(&mut cursor, &["a-b/z", "a/v1", "a/v10", "a/v2"]), ["a/v10", "a/v2"]);
    }

    #[test]
    fn a_first_page_that_broke_off_leads_back_to_the_start() {
        let mut cursor = Cursor::new(250);
        read(&mut cursor, &["a/x", "a/y"]);
        assert!(cursor.recover(ClusterError::Garbled, 2).is_err());
        assert!(cursor.is_at_start());
        assert_eq!(read(&mut cursor, &["a/w", "a/x"]), ["a/w", "a/x"]);
    }

    #[test]
    fn a_page_that_always_breaks_off_ends_in_an_error() {
        let mut cursor = on_second_page();
        let retries = (0..100).take_while(|_| cursor.recover(ClusterError::Garbled, 32).is_ok());
        assert_eq!(retries.count(), 5);
    }

    #[test]
    fn after_an_expired_token_the_watch_still_starts_from_the_first_page() {
        let mut cursor = on_second_page();
        let expired = || ClusterError::Expired { fresh_token: Some("fresh".into()) };
        cursor.recover(expired(), 0).unwrap();
        assert_eq!(cursor.token.as_deref(), Some("fresh"));
        assert!(cursor.recover(expired(), 0).is_err(), "the same token is not tried twice");

        let version = cursor.turn_page(page("900", ""), Duration::ZERO).unwrap();
        assert_eq!(version.as_deref(), Some("7"));
    }
}

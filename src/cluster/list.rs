//! Listing Helm's objects, one at a time.

use std::io::BufReader;

use kube::api::ListParams;
use serde::de::DeserializeSeed;
use tokio::sync::mpsc;
use tokio_util::io::SyncIoBridge;

use super::dump::Document;
use super::{Cluster, ClusterError, LABEL_SELECTOR, field_selector, requests_for};
use crate::release::{Object, Scope};

/// The API server holds a page in memory, and gives it a minute to be read.
const RECORDS_PER_PAGE: u32 = 250;
const NAMES_PER_PAGE: u32 = 5000;
/// How far the parser may run ahead. An object can be 2 MiB.
const OBJECTS_AHEAD: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Listing<'a> {
    Whole,
    /// Without the records.
    Metadata,
    /// The one object of this name, if it is still there. A list, unlike a get, keeps the selectors.
    Named(&'a str),
    /// The revisions of the release of this name.
    Release(&'a str),
}

impl Cluster {
    /// Hands each object in `scope` to `each`, and returns the resource version from which to watch.
    pub async fn list<F: Future<Output = ()>>(
        &self,
        scope: &Scope,
        listing: Listing<'_>,
        mut each: impl FnMut(Object) -> F,
    ) -> Result<String, ClusterError> {
        let (limit, name) = match listing {
            Listing::Whole | Listing::Release(_) => (RECORDS_PER_PAGE, None),
            Listing::Metadata => (NAMES_PER_PAGE, None),
            Listing::Named(name) => (1, Some(format!("metadata.name={name}"))),
        };
        let fields: Vec<_> = field_selector(scope.driver).into_iter().chain(name).collect();
        let labels = match listing {
            Listing::Release(name) => format!("{LABEL_SELECTOR},name={name}"),
            _ => LABEL_SELECTOR.into(),
        };
        let mut params = ListParams::default().labels(&labels).fields(&fields.join(",")).limit(limit);
        loop {
            let requests = requests_for(scope);
            let request =
                if listing == Listing::Metadata { requests.list_metadata(&params) } else { requests.list(&params) };
            let body = SyncIoBridge::new(self.stream(request.map_err(|error| self.unreachable(&error))?).await?);

            let (sender, mut objects) = mpsc::channel(OBJECTS_AHEAD);
            let parser = tokio::task::spawn_blocking(move || {
                let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(64 << 10, body));
                Document(&mut |object| sender.blocking_send(object).is_ok()).deserialize(&mut json)
            });
            while let Some(object) = objects.recv().await {
                each(object).await;
            }
            let page = match parser.await.map_err(|error| self.unreachable(&error))? {
                Ok(page) => page,
                Err(error) if error.is_io() || error.is_eof() => {
                    return Err(self.unreachable(&std::io::Error::from(error)));
                }
                Err(_) => return Err(ClusterError::Garbled),
            };
            match page.continue_.filter(|token| !token.is_empty()) {
                Some(token) => params = params.continue_token(&token),
                None => return page.resource_version.ok_or(ClusterError::Garbled),
            }
        }
    }
}

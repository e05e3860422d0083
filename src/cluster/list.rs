//! Listing Helm's objects, one at a time.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use tokio::io::AsyncBufReadExt;

use super::splitter::{Piece, Splitter};
use super::{Cluster, ClusterError, LABEL_SELECTOR, field_selector, requests_for};
use crate::release::{Object, Scope};

/// The API server holds a page in memory, and gives it a minute to be read.
const RECORDS_PER_PAGE: u32 = 250;
const NAMES_PER_PAGE: u32 = 5000;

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
            let page = self.read_page(request.map_err(|error| self.unreachable(&error))?, &mut each).await?;
            match page.continue_.filter(|token| !token.is_empty()) {
                Some(token) => params = params.continue_token(&token),
                None => return page.resource_version.ok_or(ClusterError::Garbled),
            }
        }
    }

    async fn read_page<F: Future<Output = ()>>(
        &self,
        request: http::Request<Vec<u8>>,
        each: &mut impl FnMut(Object) -> F,
    ) -> Result<ListMeta, ClusterError> {
        let (mut body, mut splitter, mut page) = (self.stream(request).await?, Splitter::default(), None);
        loop {
            let mut chunk = body.fill_buf().await.map_err(|error| self.unreachable(&error))?;
            let length = chunk.len();
            if length == 0 {
                return page.ok_or(ClusterError::Garbled);
            }
            while let Some(piece) = splitter.next(&mut chunk).map_err(|_| ClusterError::Garbled)? {
                match piece {
                    Piece::Object(object) => each(*object).await,
                    Piece::EndOfList(list) => page = Some(list),
                }
            }
            body.consume(length);
        }
    }
}

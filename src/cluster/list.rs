//! Listing Helm's objects, one at a time.

use std::io::ErrorKind;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

use super::splitter::{Piece, Splitter};
use super::{Cluster, ClusterError, LABEL_SELECTOR, field_selector, protobuf, requests_for};
use crate::release::{Object, Scope};

/// The API server holds a page in memory, and gives it a minute to be read.
const RECORDS_PER_PAGE: u32 = 250;
const NAMES_PER_PAGE: u32 = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Listing<'a> {
    Whole,
    /// Without the records.
    Metadata,
    /// The one object of this name, if it is still there. A list, unlike a get, keeps the
    /// selectors.
    Named(&'a str),
    /// The revisions of the release of this name.
    Release(&'a str),
}

impl Cluster {
    /// Hands each object in `scope` to `each`, and returns the resource version from which to
    /// watch.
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
        let mut params =
            ListParams::default().labels(&labels).fields(&fields.join(",")).limit(limit);
        loop {
            let requests = requests_for(scope);
            let request = match listing {
                Listing::Metadata => requests.list_metadata(&params),
                _ => requests.list(&params).map(protobuf::prefer),
            };
            let page = self
                .read_page(request.map_err(|error| self.unreachable(&error))?, &mut each)
                .await?;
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
        let response = self.stream(request).await?;
        if !protobuf::is_in(&response) {
            return self.read_json(response.into_body(), each).await;
        }
        protobuf::read_list(response.into_body(), each).await.map_err(|error| match error.kind() {
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => ClusterError::Garbled,
            _ => self.unreachable(&error),
        })
    }

    async fn read_json<F: Future<Output = ()>>(
        &self,
        mut body: impl AsyncBufRead + Unpin,
        each: &mut impl FnMut(Object) -> F,
    ) -> Result<ListMeta, ClusterError> {
        let (mut splitter, mut page) = (Splitter::default(), None);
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

//! Listing Helm's objects, one at a time.

use std::io::ErrorKind;
use std::time::Instant;

use futures::FutureExt;
use futures::future::OptionFuture;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use tokio::io::{AsyncBufRead, AsyncBufReadExt};

use super::splitter::{Piece, Splitter};
use super::{
    Cluster, ClusterError, Cursor, LABEL_SELECTOR, field_selector, protobuf, requests_for,
};
use crate::release::{Object, Scope};

/// The API server holds a page in memory.
const MOST_RECORDS_PER_PAGE: u32 = 250;
const MOST_NAMES_PER_PAGE: u32 = 5000;
/// No object needs to have this name. It explains the request in the cluster's audit log.
const PROBE_NAME: &str = "helm-logbook-probe";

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

impl Listing<'_> {
    /// The start of such a list.
    pub fn cursor(self) -> Cursor {
        Cursor::new(match self {
            Self::Whole | Self::Release(_) => MOST_RECORDS_PER_PAGE,
            Self::Metadata => MOST_NAMES_PER_PAGE,
            Self::Named(_) => 1,
        })
    }

    fn request(
        self,
        scope: &Scope,
        cursor: &Cursor,
    ) -> Result<http::Request<Vec<u8>>, kube::core::request::Error> {
        let mut labels = vec![LABEL_SELECTOR.to_owned()];
        let mut fields = Vec::from_iter(field_selector(scope.driver));
        match self {
            Self::Named(name) => fields.push(format!("metadata.name={name}")),
            Self::Release(name) => labels.push(format!("name={name}")),
            Self::Whole | Self::Metadata => {}
        }
        let params = ListParams {
            label_selector: Some(labels.join(",")),
            field_selector: Some(fields.join(",")),
            limit: Some(cursor.page_size),
            continue_token: cursor.token.clone(),
            ..ListParams::default()
        };
        match self {
            Self::Metadata => requests_for(scope).list_metadata(&params),
            _ => requests_for(scope).list(&params).map(protobuf::prefer),
        }
    }
}

impl Cluster {
    /// Hands each object in `scope` to `each`, once and in the server's order, and returns the
    /// resource version from which to watch.
    pub async fn list<F: Future<Output = ()>>(
        &self,
        scope: &Scope,
        listing: Listing<'_>,
        each: impl FnMut(Object) -> F,
    ) -> Result<String, ClusterError> {
        self.list_from(scope, listing, &mut listing.cursor(), each).await
    }

    /// The same from `cursor` on. After an error, the same cursor leads on through the rest.
    pub async fn list_from<F: Future<Output = ()>>(
        &self,
        scope: &Scope,
        listing: Listing<'_>,
        cursor: &mut Cursor,
        mut each: impl FnMut(Object) -> F,
    ) -> Result<String, ClusterError> {
        loop {
            let request = listing.request(scope, cursor);
            let request = request.map_err(|error| self.unreachable(&error))?;
            let started = Instant::now();
            let mut received = 0;
            let mut each_new = |object: Object| {
                received += 1;
                let handed_on = cursor.advance(&object).then(|| each(object));
                OptionFuture::from(handed_on).map(drop)
            };
            match self.read_page(request, &mut each_new).await {
                Ok(page) => {
                    if let Some(version) = cursor.turn_page(page, started.elapsed())? {
                        return Ok(version);
                    }
                }
                Err(error) => cursor.recover(error, received)?,
            }
        }
    }

    /// Fails if the cluster has yet to reach `version`, as after etcd is restored. A watch from
    /// such a version gets no error and no events.
    pub async fn check_reached(&self, scope: &Scope, version: &str) -> Result<(), ClusterError> {
        // A list of one name in one namespace costs etcd the look-up of a single key.
        let namespace = scope.namespace.clone().or_else(|| Some("default".into()));
        let scope = Scope { namespace, ..scope.clone() };
        let current = self.list(&scope, Listing::Named(PROBE_NAME), |_| async {}).await?;
        // Another implementation of the API need not use numbers.
        match (current.parse::<u128>(), version.parse::<u128>()) {
            (Ok(current), Ok(version)) if current < version => Err(ClusterError::Diverged),
            _ => Ok(()),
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

//! Getting Helm's objects: by listing and watching an API server, or from a dump.
//!
//! kube's own watcher is not used. It holds each page of a list whole, which for release Secrets
//! can be 500 MiB, and it cannot skip the objects that are already on record.

mod connect;
mod cursor;
mod dump;
mod list;
mod protobuf;
mod reviews;
mod splitter;
mod watch;

pub use connect::Access;
pub use cursor::Cursor;
pub use dump::{DumpError, read_dump};
pub use list::Listing;
pub use watch::WATCH_SECONDS;

use std::time::Duration;

use http_body_util::BodyExt;
use kube::core::Status;
use tokio::io::AsyncBufRead;
use tokio_util::io::StreamReader;

use crate::release::{Driver, Scope};

const LABEL_SELECTOR: &str = "owner=helm";

#[derive(Clone)]
pub struct Cluster {
    pub name: String,
    client: kube::Client,
    url: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error(
        "cannot reach {url}: {cause}. Check that the cluster is up, and that --context names the \
         right one"
    )]
    Unreachable { url: String, cause: String },
    #[error(
        "the API server does not accept the credentials: log in again, or name others with \
         --kubeconfig"
    )]
    Unauthorized,
    #[error("{0}. Grant list and watch on them, or name the namespaces that you may read with -n")]
    Forbidden(String),
    #[error("the API server no longer has the changes since the last list")]
    Expired {
        /// Leads on from the same object, in a list of the cluster as it is now.
        fresh_token: Option<String>,
    },
    #[error("the cluster is not as the watch has reported it, as happens when etcd is restored")]
    Diverged,
    #[error("the API server is too busy (429)")]
    Busy { retry_after: Duration },
    #[error("the API server answered {0}: {1}")]
    Refused(u16, String),
    #[error("the API server's answer is not a list or watch of objects")]
    Garbled,
}

impl From<Status> for ClusterError {
    fn from(status: Status) -> Self {
        match status.code {
            401 => Self::Unauthorized,
            403 => Self::Forbidden(status.message),
            410 => {
                let token = status.metadata.and_then(|metadata| metadata.continue_);
                Self::Expired { fresh_token: token.filter(|token| !token.is_empty()) }
            }
            // What the API server and etcd say of a version from before etcd was restored.
            504 if status.message.contains("Too large resource version") => Self::Diverged,
            500 if status.message.contains("future revision") => Self::Diverged,
            code => Self::Refused(code, status.message),
        }
    }
}

impl Cluster {
    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// Sends a request, and returns the response with its body as that arrives.
    async fn stream(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> Result<http::Response<impl AsyncBufRead + Unpin + Send + use<>>, ClusterError> {
        let response = self
            .client
            .send(request.map(Into::into))
            .await
            .map_err(|error| self.unreachable(&error))?;
        let code = response.status();
        if code == http::StatusCode::TOO_MANY_REQUESTS {
            let seconds =
                || response.headers().get(http::header::RETRY_AFTER)?.to_str().ok()?.parse().ok();
            return Err(ClusterError::Busy {
                retry_after: Duration::from_secs(seconds().unwrap_or(0)),
            });
        }
        if !code.is_success() {
            let body = response.into_body().collect_bytes().await.unwrap_or_default();
            let status = (serde_json::from_slice(&body).ok().or_else(|| protobuf::status(&body)))
                .unwrap_or_else(|| Status::failure(code.canonical_reason().unwrap_or(""), ""));
            return Err(Status { code: code.as_u16(), ..status }.into());
        }
        Ok(response
            .map(|body| StreamReader::new(body.map_err(std::io::Error::other).into_data_stream())))
    }

    fn unreachable(&self, error: &(dyn std::error::Error + 'static)) -> ClusterError {
        let root =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        ClusterError::Unreachable { url: self.url.clone(), cause: root.to_string() }
    }
}

fn requests_for(scope: &Scope) -> kube::core::Request {
    let namespace =
        scope.namespace.as_ref().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    kube::core::Request::new(format!("/api/v1{namespace}/{}s", scope.driver))
}

/// With the label selector, this keeps any other Secret from ever being sent to us.
fn field_selector(driver: Driver) -> Option<String> {
    (driver == Driver::Secret).then(|| format!("type={}", Driver::SECRET_TYPE))
}

//! Watching Helm's objects.

use futures::{Stream, StreamExt};
use kube::api::WatchParams;
use kube::core::Status;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::{Cluster, ClusterError, LABEL_SELECTOR, field_selector, requests_for};
use crate::release::{Object, Scope};

/// Short, because a watch that ends on time is the only proof that a quiet connection is alive.
pub const WATCH_SECONDS: u32 = 20;
const LONGEST_EVENT: usize = 8 << 20;

/// Each carries the object whole, so a record that Helm prunes at once is still seen.
pub enum WatchEvent {
    Added(Object),
    Modified(Object),
    Deleted(Object),
    /// Only its resource version means anything.
    Bookmark(Object),
}

impl WatchEvent {
    /// From where to go on after this event.
    pub fn resource_version(&self) -> Option<&String> {
        let (Self::Added(object)
        | Self::Modified(object)
        | Self::Deleted(object)
        | Self::Bookmark(object)) = self;
        object.metadata.resource_version.as_ref()
    }

    fn parse(line: &str) -> Result<Self, ClusterError> {
        #[derive(Deserialize)]
        struct Line<'a> {
            r#type: &'a str,
            object: &'a RawValue,
        }
        let Line { r#type, object } =
            serde_json::from_str(line).map_err(|_| ClusterError::Garbled)?;
        let event = match r#type {
            "ADDED" => Self::Added,
            "MODIFIED" => Self::Modified,
            "DELETED" => Self::Deleted,
            "BOOKMARK" => Self::Bookmark,
            _ => {
                return Err(serde_json::from_str::<Status>(object.get())
                    .map_or(ClusterError::Garbled, Into::into));
            }
        };
        serde_json::from_str(object.get()).map(event).map_err(|_| ClusterError::Garbled)
    }
}

impl Cluster {
    /// The changes after `version`. The stream ends after a while, and the caller then watches
    /// again.
    pub async fn watch(
        &self,
        scope: &Scope,
        version: &str,
    ) -> Result<impl Stream<Item = Result<WatchEvent, ClusterError>> + use<'_>, ClusterError> {
        let params =
            WatchParams { field_selector: field_selector(scope.driver), ..WatchParams::default() };
        let request = requests_for(scope)
            .watch(&params.labels(LABEL_SELECTOR).timeout(WATCH_SECONDS), version);
        let body =
            self.stream(request.map_err(|error| self.unreachable(&error))?).await?.into_body();
        let lines = FramedRead::new(body, LinesCodec::new_with_max_length(LONGEST_EVENT));
        Ok(lines.map(|line| WatchEvent::parse(&line.map_err(|error| self.unreachable(&error))?)))
    }
}

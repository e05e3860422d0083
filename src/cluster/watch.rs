//! Watching Helm's objects.

use futures::{Stream, StreamExt};
use kube::api::{WatchEvent, WatchParams};
use tokio_util::codec::{FramedRead, LinesCodec};

use super::{Cluster, ClusterError, LABEL_SELECTOR, field_selector, requests_for};
use crate::release::{Object, Scope};

/// Short, because a watch that ends on time is the only proof that a quiet connection is alive.
pub const WATCH_SECONDS: u32 = 20;
const LONGEST_EVENT: usize = 8 << 20;

impl Cluster {
    /// The changes after `version`. The stream ends after a while, and the caller then watches
    /// again. Each carries its object whole, so a record that Helm prunes at once is still seen.
    pub async fn watch(
        &self,
        scope: &Scope,
        version: &str,
    ) -> Result<impl Stream<Item = Result<WatchEvent<Object>, ClusterError>> + use<'_>, ClusterError>
    {
        let params =
            WatchParams { field_selector: field_selector(scope.driver), ..WatchParams::default() };
        let request = requests_for(scope)
            .watch(&params.labels(LABEL_SELECTOR).timeout(WATCH_SECONDS), version);
        let body =
            self.stream(request.map_err(|error| self.unreachable(&error))?).await?.into_body();
        let lines = FramedRead::new(body, LinesCodec::new_with_max_length(LONGEST_EVENT));
        Ok(lines.map(|line| {
            let line = line.map_err(|error| self.unreachable(&error))?;
            serde_json::from_str(&line).or(Err(ClusterError::Garbled))
        }))
    }
}

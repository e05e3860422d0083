//! Sending objects into the pipeline, and reading them from a dump.

use std::io::Read;
use std::sync::Arc;

use super::{Event, Packed, RecordError, queue};
use crate::cluster::read_dump;
use crate::release::{Object, Scope};
use crate::store::SeenIn;

pub type Events = queue::Sender<Event<Packed>>;

pub async fn send(events: &Events, scope: &Arc<Scope>, seen_in: SeenIn, object: Object) -> bool {
    let size = object.packed_size();
    events.send(Event::Seen(Packed { scope: scope.clone(), seen_in, object }), size).await
}

/// Sends on those objects of `dump` that are Helm's and lie in one of `scopes`.
pub async fn dump(
    dump: impl Read + Send + 'static,
    scopes: Vec<Arc<Scope>>,
    events: Events,
) -> Result<(), RecordError> {
    let runtime = tokio::runtime::Handle::current();
    let read = move || {
        read_dump(dump, &mut |object| {
            let holds = |scope: &&Arc<Scope>| {
                object.driver().is_some_and(|driver| {
                    scope.holds(&scope.cluster, driver, &object.metadata.namespace)
                })
            };
            scopes
                .iter()
                .find(holds)
                .is_none_or(|scope| runtime.block_on(send(&events, scope, SeenIn::Dump, object)))
        })?;
        for scope in scopes {
            runtime.block_on(events.send(Event::Listed { scope, present: None }, 0));
        }
        Ok(())
    };
    tokio::task::spawn_blocking(read)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

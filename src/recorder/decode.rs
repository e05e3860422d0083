//! Turning objects into sightings, in parallel and in their order.

use std::sync::{Arc, Mutex};

use futures::StreamExt;

use super::{Actors, Event, Packed, queue, workers};
use crate::release::{Outline, Unreadable};
use crate::seal::Key;
use crate::store::{Cut, ObjectState, Sighting, Witness};

/// Larger records are decoded one at a time, so that a run of gzip bombs takes no more memory than
/// one.
const ORDINARY_MEBIBYTES: usize = 8;
static LARGE_RECORD: Mutex<()> = Mutex::new(());

pub struct Decoded {
    pub witness: Witness,
    pub state: ObjectState,
    /// `None` if the state has a problem.
    pub sighting: Option<Sighting>,
}

pub async fn run(
    mut packed: queue::Receiver<Event<Packed>>,
    decoded: queue::Sender<Event<Box<Decoded>>>,
    key: Arc<Key>,
    actors: Arc<Actors>,
) {
    let events =
        futures::stream::poll_fn(|context| packed.poll_recv(context)).map(|(event, _share)| {
            let (key, actors) = (key.clone(), actors.clone());
            async move {
                match event {
                    Event::Seen(packed) => {
                        let decoded =
                            tokio::task::spawn_blocking(move || decode(&packed, &key, &actors))
                                .await;
                        decoded.ok().map(|decoded| Event::Seen(Box::new(decoded)))
                    }
                    Event::Deleted { scope, namespace, name } => {
                        Some(Event::Deleted { scope, namespace, name })
                    }
                    Event::Listing(scope) => Some(Event::Listing(scope)),
                    Event::Listed { scope, present } => Some(Event::Listed { scope, present }),
                    Event::Watched { scope, since, until } => {
                        Some(Event::Watched { scope, since, until })
                    }
                }
            }
        });
    let mut events = events.buffered(workers());
    while let Some(event) = events.next().await {
        // Only a panic loses an event, and the panic has been logged.
        let Some(event) = event else { continue };
        let size = if let Event::Seen(seen) = &event {
            seen.sighting.as_ref().map_or(0, Sighting::size)
        } else {
            0
        };
        if !decoded.send(event, size).await {
            return;
        }
    }
}

fn decode(packed: &Packed, key: &Key, actors: &Actors) -> Decoded {
    let Packed { scope, witness, object } = packed;
    let sighting = sight(packed, key, actors);
    let state = ObjectState {
        cluster: scope.cluster.clone(),
        driver: scope.driver,
        namespace: object.metadata.namespace.clone(),
        name: object.metadata.name.clone(),
        version: object.version(),
        revision: sighting.as_ref().ok().map(|sighting| sighting.id().to_owned()),
        problem: sighting.as_ref().err().map(Unreadable::to_string),
    };
    Decoded { witness: *witness, state, sighting: sighting.ok() }
}

fn sight(
    Packed { scope, witness, object }: &Packed,
    key: &Key,
    actors: &Actors,
) -> Result<Sighting, Unreadable> {
    let (_turn, json) = match object.unpack_within(scope.driver, ORDINARY_MEBIBYTES) {
        Err(Unreadable::Limit(..)) => (Some(LARGE_RECORD.lock()), object.unpack(scope.driver)?),
        ordinary => (None, ordinary?),
    };
    let outline = Outline::new(&json)?;
    let (record, spans) = (outline.record()?, outline.spans());
    let cut =
        Cut::new(key, object.metadata.labels.as_ref().unwrap_or(&Default::default()), json, spans);
    let actor = object.metadata.uid.as_ref().and_then(|uid| actors.of(uid, &record));
    Ok(Sighting::new(scope, *witness, object, record, cut).by(actor))
}

//! Turning objects into observations, in parallel and in their order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures::StreamExt;

use super::memory::{ORDINARY_MEBIBYTES, Reservation};
use super::{Event, Packed, Shared, queue, workers};
use crate::blocking;
use crate::release::{RawRecord, Unreadable};
use crate::review::Parsed;
use crate::store::{ObjectState, Observation, SeenIn, SplitRecord};

pub struct Decoded {
    pub seen_in: SeenIn,
    pub state: ObjectState,
    /// `None` if the state has a problem.
    pub observation: Option<Observation>,
    /// Kept for the review, if there is room.
    pub parsed: Option<(Parsed, Reservation)>,
}

pub async fn run(
    mut packed: queue::Receiver<Event<Packed>>,
    decoded: queue::Sender<Event<Box<Decoded>>>,
    shared: Arc<Shared>,
) {
    let events = futures::stream::poll_fn(|context| packed.poll_recv(context));
    let decode_seen = |(event, _share)| {
        let shared = shared.clone();
        tokio::spawn(async move {
            match event {
                Event::Seen(packed) => Event::Seen(Box::new(decode(packed, shared).await)),
                Event::Deleted { scope, namespace, name } => {
                    Event::Deleted { scope, namespace, name }
                }
                Event::Listing(scope) => Event::Listing(scope),
                Event::Listed { scope, present } => Event::Listed { scope, present },
                Event::Watched { scope, since, until } => Event::Watched { scope, since, until },
            }
        })
    };
    let mut events = events.map(decode_seen).buffered(workers());
    while let Some(event) = events.next().await {
        // Only a panic loses an event, and the panic has been logged.
        let Ok(event) = event else { continue };
        let observation = event.seen().and_then(|seen| seen.observation.as_ref());
        let bytes = observation.map_or(0, |observation| observation.size().bytes as usize);
        if !decoded.send(event, bytes).await {
            return;
        }
    }
}

async fn decode(packed: Packed, shared: Arc<Shared>) -> Decoded {
    let pipeline = shared.clone();
    let ordinary = blocking::run(move || {
        match packed.object.unpack_within(packed.scope.driver, ORDINARY_MEBIBYTES) {
            Err(Unreadable::Limit(..)) => Err(Box::new(packed)),
            json => Ok(Decoded::new(&packed, json, &pipeline)),
        }
    });
    let packed = match ordinary.await {
        Ok(decoded) => return decoded,
        Err(large) => large,
    };
    let _room = shared.memory.for_large_decoding().await;
    blocking::run(move || Decoded::new(&packed, packed.object.unpack(packed.scope.driver), &shared))
        .await
}

impl Decoded {
    fn new(packed: &Packed, json: Result<Vec<u8>, Unreadable>, shared: &Shared) -> Self {
        let Packed { scope, seen_in, object } = packed;
        let read = json.and_then(|json| {
            let read = catch_unwind(AssertUnwindSafe(|| read(packed, json, shared)));
            read.unwrap_or(Err(Unreadable::Panic))
        });
        let state = ObjectState {
            cluster: scope.cluster.clone(),
            driver: scope.driver,
            namespace: object.metadata.namespace.clone(),
            name: object.metadata.name.clone(),
            version: object.version(),
            size: object.counted_size(scope.driver),
            revision: read.as_ref().ok().map(|(observation, _)| observation.id().to_owned()),
            problem: read.as_ref().err().map(Unreadable::to_string),
        };
        let (observation, parsed) = read.ok().unzip();
        let room = observation.as_ref().and_then(|it| shared.memory.for_parsed(it.size()));
        Self { seen_in: *seen_in, state, observation, parsed: parsed.zip(room) }
    }
}

fn read(
    packed: &Packed,
    json: Vec<u8>,
    shared: &Shared,
) -> Result<(Observation, Parsed), Unreadable> {
    let Packed { scope, seen_in, object } = packed;
    let (raw, size) = RawRecord::new(&json)?;
    let record = raw.record(&shared.charts)?;
    let spans = raw.spans();
    let labels = object.metadata.labels.clone().unwrap_or_default();
    let split = SplitRecord::new(shared.writer.key(), &labels, json, spans, size);
    let uid = object.metadata.uid.as_deref().unwrap_or_default();
    let observation = Observation::new(scope, *seen_in, object, &record, split)
        .by(shared.actors.of(uid, &record))
        .uninstalled_by(shared.actors.uninstaller_of(uid, &record));
    Ok((observation, Parsed { record, labels }))
}

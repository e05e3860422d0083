//! Turning objects into observations.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::intake::Intake;
use super::memory::ORDINARY_MEBIBYTES;
use crate::release::{Object, RawRecord, Unreadable};
use crate::review::Parsed;
use crate::store::{ObjectState, Observation, SplitRecord};

/// How much JSON is stored in one transaction.
const BYTES_AT_ONCE: usize = 1 << 20;

pub struct Sighting {
    pub object: Object,
    /// Whether this is how the object was when it was deleted.
    pub is_deleted: bool,
}

pub struct Decoded {
    pub state: ObjectState,
    pub is_deleted: bool,
    /// Both are `None` if the state has a problem.
    pub observation: Option<Observation>,
    pub parsed: Option<Parsed>,
}

impl Intake {
    /// Takes the first few of `sightings`, and stops at a large one.
    pub fn decode_ordinary(&self, sightings: &mut VecDeque<Sighting>) -> Vec<Decoded> {
        let (mut decoded, mut bytes) = (Vec::new(), 0);
        while let Some(next) = sightings.front().filter(|_| bytes < BYTES_AT_ONCE) {
            let json = next.object.unpack_within(self.scope.driver, ORDINARY_MEBIBYTES);
            if matches!(json, Err(Unreadable::Limit(..))) {
                break;
            }
            bytes += json.as_ref().map_or(0, Vec::len);
            decoded.push(self.decode(next, json));
            sightings.pop_front();
        }
        decoded
    }

    pub fn decode_one_of_any_size(&self, sightings: &mut VecDeque<Sighting>) -> Vec<Decoded> {
        let decode = |it: Sighting| self.decode(&it, it.object.unpack(self.scope.driver));
        sightings.pop_front().map(decode).into_iter().collect()
    }

    fn decode(&self, sighting: &Sighting, json: Result<Vec<u8>, Unreadable>) -> Decoded {
        let &Sighting { ref object, is_deleted } = sighting;
        let read = json.and_then(|json| {
            let read = catch_unwind(AssertUnwindSafe(|| self.read(object, json)));
            read.unwrap_or(Err(Unreadable::Panic))
        });
        let state = ObjectState {
            cluster: self.scope.cluster.clone(),
            driver: self.scope.driver,
            namespace: object.metadata.namespace.clone(),
            name: object.metadata.name.clone(),
            version: object.version(),
            size: object.counted_size(self.scope.driver),
            revision: read.as_ref().ok().map(|(observation, _)| observation.id().to_owned()),
            problem: read.as_ref().err().map(Unreadable::to_string),
        };
        let (observation, parsed) = read.ok().unzip();
        Decoded { state, is_deleted, observation, parsed }
    }

    fn read(&self, object: &Object, json: Vec<u8>) -> Result<(Observation, Parsed), Unreadable> {
        let Self { run, scope, seen_in, .. } = self;
        let (raw, size) = RawRecord::new(&json)?;
        let (chart, record) = (raw.chart_span(), raw.record()?);

        let labels = object.metadata.labels.clone().unwrap_or_default();
        let split = SplitRecord::new(run.writer.key(), &labels, json, chart, size);
        let uid = object.metadata.uid.as_deref().unwrap_or_default();
        let observation = Observation::new(scope, *seen_in, object, &record, split)
            .by(run.actors.of(uid, &record))
            .uninstalled_by(run.actors.uninstaller_of(uid, &record));
        Ok((observation, Parsed { record, labels }))
    }
}

//! Real records, damaged at random, through the whole pipeline. `PROPTEST_CASES=20000 cargo test
//! fuzz` runs for longer.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use serde_json::json;

use super::Recorder;
use crate::release::{Driver, Object, Record, base64};
use crate::store::{Location, ReleaseFilter, Writer};
use crate::values::Value;

/// What Helm 3 and 4 wrote for the demo.
static SECRETS: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let recording: Value =
        serde_json::from_slice(include_bytes!("../demo/recording.json")).unwrap();
    serde_json::from_value(recording["items"].clone()).unwrap()
});

/// Texts that mean something to JSON, YAML, base64, the cutting of a record or the masking.
const PIECES: &[&str] = &[
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    " ",
    "=",
    "==",
    "\\n---\\n",
    "\\r",
    "\\/",
    "\\u0000",
    "\\u0041",
    "\\ud800",
    "é",
    "\u{feff}",
    "null",
    "-0",
    "1e999",
    "kind: Secret\\n",
    "password: ",
    "password: |\\n",
    "://a:é@",
    "<masked:",
];

#[derive(Clone, Debug)]
enum Damage {
    Insert(Index, &'static str),
    Overwrite(Index, u8),
    Remove(Index, usize),
    Repeat(Index, usize, usize),
    /// Puts a value in the place of another.
    Swap(Index, Value),
}

fn damage() -> impl Strategy<Value = Damage> {
    let values = json!([
        null, true, 0, -1, 1.5, u32::MAX, u64::MAX, "", "\0", "é".repeat(20_000), "9999-12-30T00:00:00Z", "uninstalled",
        [], [null], [[{}]], {}, {"": {"": null}}, {"password": "é\n4711"}, [{"name": "TOKEN", "value": 1}],
    ]);
    let place = any::<Index>;
    prop_oneof![
        3 => (place(), select(PIECES)).prop_map(|(at, piece)| Damage::Insert(at, piece)),
        1 => (place(), any::<u8>()).prop_map(|(at, byte)| Damage::Overwrite(at, byte)),
        1 => (place(), 1..200_usize).prop_map(|(at, length)| Damage::Remove(at, length)),
        1 => (place(), 1..100_usize, 1..1000_usize).prop_map(|(at, length, times)| Damage::Repeat(at, length, times)),
        4 => (place(), select(values.as_array().unwrap().clone())).prop_map(|(at, value)| Damage::Swap(at, value)),
    ]
}

impl Damage {
    fn apply(self, bytes: &mut Vec<u8>) {
        let size = bytes.len();
        let range =
            |at: Index, length: usize| at.index(size + 1)..size.min(at.index(size + 1) + length);
        let (range, replacement) = match self {
            Self::Insert(at, piece) => (range(at, 0), piece.into()),
            Self::Overwrite(at, byte) => (range(at, 1), vec![byte]),
            Self::Remove(at, length) => (range(at, length), Vec::new()),
            Self::Repeat(at, length, times) => {
                (range(at, 0), bytes[range(at, length)].repeat(times))
            }
            Self::Swap(at, value) => {
                let Ok(mut json) = serde_json::from_slice(bytes) else { return };
                let pointers = pointers(&json, "");
                *json.pointer_mut(at.get::<String>(&pointers)).unwrap() = value;
                (0..size, json.to_string().into())
            }
        };
        bytes.splice(range, replacement);
    }
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child))
            .collect(),
        Value::Array(list) => {
            list.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    children
        .iter()
        .flat_map(|(step, child)| pointers(child, &format!("{at}/{step}")))
        .chain([at.to_owned()])
        .collect()
}

fn runner(cases: u32) -> TestRunner {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(contextualize_config(config))
}

fn config_map(packed: &[u8]) -> Value {
    let metadata = json!({"name": "record", "namespace": "fuzz", "labels": {"owner": "helm"}});
    json!({"kind": "ConfigMap", "metadata": metadata, "data": {"release": base64().encode(packed)}})
}

/// Records `damaged` beside the revision before it, and gives back all that is then on record.
async fn record(recorder: &Recorder, cluster: &str, before: &[u8], damaged: &[u8]) -> Vec<Vec<u8>> {
    let dump = json!([config_map(damaged), config_map(before)]).to_string();
    recorder.read_dump(cluster, &[], std::io::Cursor::new(dump)).await.unwrap();
    let (store, mut records) = (recorder.writer().store(), Vec::new());
    for release in store
        .reader()
        .releases(ReleaseFilter { cluster: Some(cluster), ..ReleaseFilter::default() })
        .await
        .unwrap()
    {
        for revision in store.reader().revisions(&release).await.unwrap() {
            records.push(store.stored(recorder.writer().key(), &revision).await.unwrap().json);
        }
    }
    records
}

#[test]
fn a_damaged_record_is_refused_or_else_judged_and_given_back_byte_for_byte() {
    let (runtime, folder) = (tokio::runtime::Runtime::new().unwrap(), tempfile::tempdir().unwrap());
    let writer = runtime
        .block_on(Writer::open(Location::new(folder.path().join("logbook.db"), None)))
        .unwrap();
    let recorder = Recorder::new(writer, Arc::default());
    let [tried, accepted] = [0, 0].map(std::cell::Cell::new);

    let result = runner(40).run(&(1..SECRETS.len(), vec(damage(), 1..4)), |(chosen, damages)| {
        let [before, mut json] =
            [chosen - 1, chosen].map(|index| SECRETS[index].unpack(Driver::Secret).unwrap());
        damages.into_iter().for_each(|damage| damage.apply(&mut json));
        tried.update(|count| count + 1);
        let on_record =
            runtime.block_on(record(&recorder, &tried.get().to_string(), &before, &json));
        let is_accepted = Record::parse(&json).is_ok();
        accepted.update(|count| count + u32::from(is_accepted));
        prop_assert_eq!(on_record.contains(&json), is_accepted);
        prop_assert!(
            !on_record.is_empty()
                && on_record.iter().all(|record| [&before, &json].contains(&record))
        );
        Ok(())
    });
    result.unwrap();
    assert_eq!(recorder.health().counters.store_errors.get(), 0);
    println!("{} of {} were accepted", accepted.get(), tried.get());
    assert!(
        (tried.get() / 5..tried.get()).contains(&accepted.get()),
        "the damage is too heavy or too light to test much"
    );
}

#[test]
fn a_damaged_gzip_stream_is_refused_or_else_holds_the_same_record() {
    let result = runner(200).run(&(0..SECRETS.len(), damage()), |(chosen, damage)| {
        let json = SECRETS[chosen].unpack(Driver::Secret).unwrap();
        let mut gzip = Vec::new();
        std::io::copy(
            &mut flate2::read::GzEncoder::new(&json[..], flate2::Compression::fast()),
            &mut gzip,
        )
        .unwrap();
        damage.apply(&mut gzip);
        let object: Object = serde_json::from_value(config_map(&gzip)).unwrap();
        if let Ok(unpacked) = object.unpack(Driver::ConfigMap) {
            prop_assert!(unpacked == json || Record::parse(&unpacked).is_err());
        }
        Ok(())
    });
    result.unwrap();
}

//! Reading what `kubectl get secrets -o json` or `-o yaml` printed.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::release::Object;
use crate::values::{Tree, Value};

/// The parsers' own messages quote the input, so these give only the place.
#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is cut short at line {0}")]
    CutShort(usize),
    #[error("it is not valid {0} at line {1}")]
    Syntax(&'static str, u64),
    #[error("it does not hold Kubernetes objects, as `kubectl get secrets -o json` or `-o yaml` prints them")]
    Shape,
}

/// Hands each object in `dump` to `each`, for as long as that returns true. JSON is read one object at a time.
pub fn read_dump(dump: impl Read, each: &mut dyn FnMut(Object) -> bool) -> Result<(), DumpError> {
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(dump);
    let mut text = BufReader::with_capacity(64 << 10, text);
    let mut blank_lines = Vec::new();
    let first = loop {
        let buffer = text.fill_buf()?;
        match buffer.trim_ascii_start().first() {
            Some(&first) => break first,
            None if buffer.is_empty() => return Err(DumpError::Empty),
            None => blank_lines.extend_from_slice(buffer),
        }
        let length = text.buffer().len();
        text.consume(length);
    };
    let text = BufReader::new(blank_lines.as_slice().chain(text));
    if matches!(first, b'{' | b'[') { read_json(text, each) } else { read_yaml(text, each) }
}

fn read_json(text: impl Read, each: &mut dyn FnMut(Object) -> bool) -> Result<(), DumpError> {
    let mut json = serde_json::Deserializer::from_reader(text);
    // The output of several commands may stand in one file.
    while json.end().is_err() {
        Document(each).deserialize(&mut json).map_err(|error| match error.classify() {
            serde_json::error::Category::Io => DumpError::Read(error.into()),
            serde_json::error::Category::Eof => DumpError::CutShort(error.line()),
            serde_json::error::Category::Syntax => DumpError::Syntax("JSON", error.line() as u64),
            serde_json::error::Category::Data => DumpError::Shape,
        })?;
    }
    Ok(())
}

fn read_yaml(mut text: impl Read, each: &mut dyn FnMut(Object) -> bool) -> Result<(), DumpError> {
    // The default budget is for settings files. Nesting and aliases stay limited.
    let budget = serde_saphyr::budget! {
        max_reader_input_bytes: None,
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_documents: usize::MAX,
        max_total_scalar_bytes: usize::MAX,
    };
    let options = serde_saphyr::options! { budget: budget, with_snippet: false, strict_booleans: true };
    for document in serde_saphyr::read_with_options::<_, Value>(&mut text, options) {
        let document =
            document.map_err(|error| DumpError::Syntax("YAML", error.location().map_or(1, |at| at.line())))?;
        if !document.is_null() {
            Document(each).deserialize(document).map_err(|_| DumpError::Shape)?;
        }
    }
    Ok(())
}

/// A list, a bare array or a single object. It hands on each object as soon as it is read.
pub(super) struct Document<'a>(pub &'a mut dyn FnMut(Object) -> bool);

impl Document<'_> {
    fn hand_on<E: de::Error>(&mut self, object: Object) -> Result<(), E> {
        match object.metadata.name.is_empty() {
            true => Err(E::missing_field("metadata.name")),
            false => (self.0)(object).then_some(()).ok_or_else(|| E::custom("nobody is listening any more")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Document<'_> {
    type Value = ListMeta;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<ListMeta, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Document<'_> {
    type Value = ListMeta;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Kubernetes objects")
    }

    /// Go writes an empty list as null.
    fn visit_unit<E: de::Error>(self) -> Result<ListMeta, E> {
        Ok(ListMeta::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<ListMeta, A::Error> {
        while let Some(object) = items.next_element()? {
            self.hand_on(object)?;
        }
        Ok(ListMeta::default())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<ListMeta, A::Error> {
        let (mut fields, mut is_list) = (Tree::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            if key == "items" {
                map.next_value_seed(Document(self.0))?;
                is_list = true;
            } else {
                fields.insert(key, map.next_value()?);
            }
        }
        if is_list {
            let metadata = Option::deserialize(fields.remove("metadata").unwrap_or_default());
            return metadata.map(Option::unwrap_or_default).map_err(de::Error::custom);
        }
        self.hand_on(Object::deserialize(fields).map_err(de::Error::custom)?)?;
        Ok(ListMeta::default())
    }
}

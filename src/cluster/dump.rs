//! Reading what `kubectl get secrets -o json` or `-o yaml` printed.

use std::io::{self, BufRead, BufReader, Read};

use super::splitter::{MOST_MEBIBYTES, Piece, Splitter};
use crate::bom;
use crate::release::Object;
use crate::values::Value;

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
    Syntax(&'static str, usize),
    #[error("the object at line {0} is past the limit of {MOST_MEBIBYTES} MiB")]
    TooLarge(usize),
    #[error(
        "it does not hold Kubernetes objects, as `kubectl get secrets -o json` or `-o yaml` prints them"
    )]
    Shape,
}

/// Hands each object in `dump` to `each`, for as long as that returns true. JSON is read one object
/// at a time.
pub fn read_dump(dump: impl Read, each: &mut dyn FnMut(Object) -> bool) -> Result<(), DumpError> {
    let mut text = BufReader::with_capacity(64 << 10, bom::decode(dump));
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
    let text = blank_lines.as_slice().chain(text);
    if matches!(first, b'{' | b'[') { read_json(text, each) } else { read_yaml(text, each) }
}

fn read_json(
    mut text: impl BufRead,
    each: &mut dyn FnMut(Object) -> bool,
) -> Result<(), DumpError> {
    let mut splitter = Splitter::default();
    loop {
        let mut chunk = text.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return splitter.finish();
        }
        while let Some(piece) = splitter.next(&mut chunk)? {
            if let Piece::Object(object) = piece {
                hand_on(*object, each)?;
            }
        }
        text.consume(length);
    }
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
    let options =
        serde_saphyr::options! { budget: budget, with_snippet: false, strict_booleans: true };
    for document in serde_saphyr::read_with_options::<_, Value>(&mut text, options) {
        let document = document.map_err(|error| {
            DumpError::Syntax("YAML", error.location().map_or(1, |at| at.line() as usize))
        })?;
        let items = match document {
            Value::Object(mut list) if list.contains_key("items") => {
                list.remove("items").unwrap_or_default()
            }
            object @ Value::Object(_) => vec![object].into(),
            other => other,
        };
        let objects: Option<Vec<Object>> =
            serde_json::from_value(items).map_err(|_| DumpError::Shape)?;
        objects.into_iter().flatten().try_for_each(|object| hand_on(object, each))?;
    }
    Ok(())
}

fn hand_on(object: Object, each: &mut dyn FnMut(Object) -> bool) -> Result<(), DumpError> {
    if object.metadata.name.is_empty() {
        return Err(DumpError::Shape);
    }
    if each(object) { Ok(()) } else { Err(io::Error::from(io::ErrorKind::Interrupted).into()) }
}

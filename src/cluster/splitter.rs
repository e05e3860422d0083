//! Cutting a stream of JSON into Kubernetes objects, so that a list of any length takes the memory
//! of one.
//!
//! serde_json can stream too, but only a byte at a time, which made it the slowest part of a sync.
//! This only follows brackets and quotes; serde_json parses every piece that it cuts.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

use super::DumpError;
use crate::release::Object;

/// Above any record that can be read, so that one of those is refused alone and not with its whole
/// dump.
pub const MOST_MEBIBYTES: usize = 48;

/// Takes lists, bare arrays and single objects, any number of them.
#[derive(Default)]
pub struct Splitter {
    /// The current document, with `null` in place of each item that has been cut out.
    frame: Vec<u8>,
    item: Vec<u8>,
    depth: usize,
    /// The depth of the array of items, while in it.
    items_depth: Option<usize>,
    is_list: bool,
    in_string: bool,
    is_escaped: bool,
    /// Those read so far.
    line_breaks: usize,
}

pub enum Piece {
    Object(Box<Object>),
    EndOfList(ListMeta),
}

#[derive(Deserialize)]
struct List {
    metadata: Option<ListMeta>,
    #[serde(rename = "items")]
    _items: Option<Vec<()>>,
}

impl Splitter {
    /// Consumes `text` up to the end of the next piece, or all of it.
    pub fn next(&mut self, text: &mut &[u8]) -> Result<Option<Piece>, DumpError> {
        while !text.is_empty() {
            let stop = match (self.in_string, self.is_escaped) {
                (true, true) => Some(0),
                (true, false) => memchr::memchr2(b'"', b'\\', text),
                (false, _) => {
                    text.iter().position(|byte| matches!(byte, b'"' | b'{' | b'}' | b'[' | b']'))
                }
            };
            let (plain, rest) = text.split_at(stop.unwrap_or(text.len()));
            if !self.in_string {
                self.line_breaks += plain.iter().filter(|&&byte| byte == b'\n').count();
            }
            self.current().extend_from_slice(plain);
            if self.current().len() > MOST_MEBIBYTES << 20 {
                return Err(DumpError::TooLarge(self.line_breaks + 1));
            }
            *text = rest.get(1..).unwrap_or_default();
            if let Some(piece) = rest.first().map(|&byte| self.step(byte)).transpose()?.flatten() {
                return Ok(Some(piece));
            }
        }
        Ok(None)
    }

    /// Checks that the text did not end in the middle of something.
    pub fn finish(&self) -> Result<(), DumpError> {
        match (self.depth, self.frame.trim_ascii()) {
            (0, []) => Ok(()),
            (0, _) => Err(DumpError::Syntax("JSON", self.line_breaks + 1)),
            _ => Err(DumpError::CutShort(self.line_breaks + 1)),
        }
    }

    fn current(&mut self) -> &mut Vec<u8> {
        if self.item.is_empty() { &mut self.frame } else { &mut self.item }
    }

    fn step(&mut self, byte: u8) -> Result<Option<Piece>, DumpError> {
        let is_syntax = !self.in_string;
        if is_syntax
            && byte == b'['
            && (self.depth == 0 || (self.depth == 1 && self.is_after_items_key()))
        {
            (self.items_depth, self.is_list) = (Some(self.depth + 1), true);
        }
        if is_syntax && byte == b'{' && self.items_depth == Some(self.depth) {
            self.frame.extend(b"null");
            self.item.push(byte);
        } else {
            self.current().push(byte);
        }
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = true,
            b'"' => self.in_string = !self.in_string,
            b'{' | b'[' => self.depth += 1,
            _ => return self.close(),
        }
        Ok(None)
    }

    fn is_after_items_key(&self) -> bool {
        self.frame
            .trim_ascii_end()
            .strip_suffix(b":")
            .is_some_and(|key| key.trim_ascii_end().ends_with(br#""items""#))
    }

    fn close(&mut self) -> Result<Option<Piece>, DumpError> {
        self.items_depth.take_if(|depth| *depth == self.depth);
        self.depth = self.depth.saturating_sub(1);
        if !self.item.is_empty() && self.items_depth == Some(self.depth) {
            let object = self.parse(&self.item)?;
            self.item.clear();
            return Ok(Some(Piece::Object(object)));
        }
        if self.depth > 0 {
            return Ok(None);
        }
        let (frame, is_list) = (std::mem::take(&mut self.frame), std::mem::take(&mut self.is_list));
        if frame.ends_with(b"]") {
            return self.parse::<Vec<()>>(&frame).map(|_| None);
        }
        let object: Box<Object> = self.parse(&frame)?;
        // Go writes an empty list as null, which opens no array.
        if is_list || object.kind.as_ref().is_some_and(|kind| kind.ends_with("List")) {
            return Ok(Some(Piece::EndOfList(
                self.parse::<List>(&frame)?.metadata.unwrap_or_default(),
            )));
        }
        Ok(Some(Piece::Object(object)))
    }

    /// Parses a piece that ends where reading has got to.
    fn parse<T: DeserializeOwned>(&self, piece: &[u8]) -> Result<T, DumpError> {
        serde_json::from_slice(piece).map_err(|error| match error.classify() {
            Category::Data => DumpError::Shape,
            _ => {
                let first_line = (self.line_breaks + 1)
                    .saturating_sub(memchr::memchr_iter(b'\n', piece).count());
                DumpError::Syntax("JSON", first_line + error.line() - 1)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn split(text: &str, chunk_size: usize) -> Result<Vec<String>, DumpError> {
        let (mut splitter, mut pieces) = (Splitter::default(), Vec::new());
        for mut chunk in text.as_bytes().chunks(chunk_size) {
            while let Some(piece) = splitter.next(&mut chunk)? {
                pieces.push(match piece {
                    Piece::Object(object) => object.metadata.name,
                    Piece::EndOfList(list) => {
                        format!("end {}", list.resource_version.unwrap_or_default())
                    }
                });
            }
        }
        splitter.finish().map(|()| pieces)
    }

    #[test]
    fn the_pieces_are_the_same_wherever_the_stream_is_cut() {
        let text = r#"{"note": ["}"], "items" : [{"metadata": {"name": "a\"]\\"}, "items": [{}]}, {"metadata": {"name": "b"}}],
                       "metadata": {"resourceVersion": "7"}}
                      [{"metadata": {"name": "c"}}] {"metadata": {"name": "d"}} {"kind": "SecretList", "items": null}"#;
        for chunk_size in 1..=text.len() {
            assert_eq!(
                split(text, chunk_size).unwrap(),
                ["a\"]\\", "b", "end 7", "c", "d", "end "]
            );
        }
    }

    #[rstest]
    #[case("{\"items\": [\n{},\n{\"a\":\n1 2,\n\"b\": 3}]}", "it is not valid JSON at line 4")]
    #[case("{\"items\": [{} {}]}", "it is not valid JSON at line 1")]
    #[case("{\"items\": [{},\n{", "it is cut short at line 2")]
    #[case("[{}]\nmore", "it is not valid JSON at line 2")]
    #[case("[{}]]", "it is not valid JSON at line 1")]
    #[case("{\"items\": [1]}", "it does not hold Kubernetes objects")]
    fn a_fault_is_named(#[case] text: &str, #[case] expected: &str) {
        let error = split(text, 5).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

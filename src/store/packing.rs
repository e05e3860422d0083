//! Compressing a part with zstd, against the part before it or else against a dictionary. One byte
//! in front says how its base64 was taken off first, since base64 compresses badly.

use std::sync::LazyLock;

use base64::Engine;
use zstd::zstd_safe::{CCtx, CParameter, DCtx, compress_bound, get_frame_content_size};

use super::sql::json_text;
use crate::release::{ChartSpan, base64};
use crate::seal::Tampered;

const PLAIN: u8 = 0;
/// One file of a chart, as formats 1 and 2 stored it.
const BASE64: u8 = 1;
/// Counted pieces: a literal and a decoded file in turns.
const CHART: u8 = 2;

/// Beyond this distance, zstd finds a match only if it is told to look.
const NEAR: usize = 1 << 20;

/// Text that charts and manifests tend to hold, as it is and as a JSON string spells it. It is part
/// of the format: other text needs other values of the first byte.
static DICTIONARY: LazyLock<String> = LazyLock::new(|| {
    let text = include_str!("dictionary.txt");
    json_text(&text) + text
});

/// A part as it is compressed.
pub struct Content {
    form: u8,
    pub bytes: Vec<u8>,
}

impl Content {
    pub fn plain(bytes: Vec<u8>) -> Self {
        Self { form: PLAIN, bytes }
    }

    pub fn of_chart(json: &[u8], ChartSpan { range, files }: &ChartSpan) -> Self {
        let (mut bytes, mut done) = (Vec::with_capacity(range.len()), range.start);
        for file in files {
            // The decoder accepts only canonical base64, so encoding gives the same text back.
            let Ok(decoded) = base64().decode(&json[file.clone()]) else { continue };
            push_counted(&mut bytes, &json[done..file.start]);
            push_counted(&mut bytes, &decoded);
            done = file.end;
        }
        push_counted(&mut bytes, &json[done..range.end]);
        Self { form: CHART, bytes }
    }

    /// The part as it stood in the record.
    pub fn original(&self) -> Vec<u8> {
        match self.form {
            BASE64 => base64().encode(&self.bytes).into_bytes(),
            CHART => {
                let (mut original, mut rest) =
                    (Vec::with_capacity(self.bytes.len() / 2 * 3), &self.bytes[..]);
                while let Some((literal, after)) = split_counted(rest) {
                    let file;
                    (file, rest) = split_counted(after).unwrap_or_default();
                    original.extend(literal);
                    original.extend(base64().encode(file).as_bytes());
                }
                original
            }
            _ => self.bytes.clone(),
        }
    }

    pub fn pack(&self, base: Option<&Self>) -> Vec<u8> {
        let (prefix, mut context) = (prefix(base), CCtx::create());
        let reach = prefix.len() + self.bytes.len();
        let mut compressed = Vec::with_capacity(compress_bound(self.bytes.len()));
        let mut compress = || {
            if reach > NEAR {
                context.set_parameter(CParameter::WindowLog(reach.ilog2() + 1))?;
                context.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
            }
            context.ref_prefix(prefix)?;
            context.compress2(&mut compressed, &self.bytes)
        };
        compress().expect("the parameters are valid, and the buffer is large enough");
        [&[self.form], &compressed[..]].concat()
    }

    pub fn unpack(packed: &[u8], base: Option<&Self>) -> Result<Self, Tampered> {
        let (&form, compressed) = packed.split_first().ok_or(Tampered)?;
        let size = get_frame_content_size(compressed).ok().flatten().ok_or(Tampered)?;
        let (mut bytes, mut context) = (Vec::with_capacity(size as usize), DCtx::create());
        context.ref_prefix(prefix(base)).or(Err(Tampered))?;
        context.decompress(&mut bytes, compressed).or(Err(Tampered))?;
        Ok(Self { form, bytes })
    }
}

fn prefix(base: Option<&Content>) -> &[u8] {
    base.map_or(DICTIONARY.as_bytes(), |base| &base.bytes)
}

/// Adds the length of `piece` as a little-endian `u32`, and then `piece`.
pub fn push_counted(bytes: &mut Vec<u8>, piece: &[u8]) {
    let length = u32::try_from(piece.len()).expect("a record is limited to far less than 4 GiB");
    bytes.extend(length.to_le_bytes());
    bytes.extend(piece);
}

/// The first piece, and what follows it.
pub fn split_counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}
